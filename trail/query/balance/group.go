package balance

import (
	"cmp"
	"maps"
	"slices"
)

// Group is tables that stay in one process. A field called Group, though, is one of GoldenGate's: a Replicat or an Extract.
type Group struct {
	Tables []*Table
	Weight int64
	// Ties counts the transactions that change more than one of them.
	Ties int64

	followers []*Table
	hours     []hourBytes
	maxRanges int
	noRanges  string
}

// hourBytes is a load in an hour that is known by its place in planner.hours.
type hourBytes struct {
	place int
	bytes int64
}

// planner holds the groups of tables that a plan must place.
type planner struct {
	Request
	groups  []*Group // heaviest first
	leftOut []*Table
	idle    [][]*Table
	hours   []int64
	total   int64
}

func newPlanner(load Load, request Request) *planner {
	p := &planner{Request: request}
	tables := slices.SortedFunc(slices.Values(load.Tables), func(a, b *Table) int {
		return cmp.Or(cmp.Compare(p.By.Of(b.Bytes, b.Records), p.By.Of(a.Bytes, a.Records)), cmp.Compare(a.Name, b.Name))
	})
	sets := p.tie(tables)
	hours := map[int64]bool{}
	members := make([][]*Table, len(tables))
	for i, table := range tables {
		members[sets.Find(i)] = append(members[sets.Find(i)], table)
		if !table.Weighed() && !table.Unseen && !table.OnlyDDL {
			p.leftOut = append(p.leftOut, table)
		}
		for _, h := range table.Hours {
			hours[h.Hour] = true
		}
	}
	p.hours = slices.Sorted(maps.Keys(hours))
	for _, set := range members {
		if slices.ContainsFunc(set, (*Table).Weighed) {
			g := p.newGroup(set, load.Ties)
			p.groups, p.total = append(p.groups, g), p.total+g.Weight
		} else if len(set) > 0 {
			p.idle = append(p.idle, set)
		}
	}
	slices.SortStableFunc(p.groups, func(a, b *Group) int { return cmp.Compare(b.Weight, a.Weight) })
	return p
}

// tie joins the tables that must share a process.
func (p *planner) tie(tables []*Table) *Sets {
	sets := &Sets{}
	places, couplings, schemas := make(map[*Table]int, len(tables)), map[int]int{}, map[string]int{}
	for i, table := range tables {
		places[table] = i
		if table.Coupling != 0 && !p.Uncoupled {
			joinFirst(sets, couplings, table.Coupling, i)
		}
		if p.Schemas {
			joinFirst(sets, schemas, table.schema(), i)
		}
	}
	asked := map[int]int{}
	for n, together := range p.Together {
		for _, table := range together {
			if place, planned := places[table]; planned {
				joinFirst(sets, asked, n, place)
			}
		}
	}
	return sets
}

func (p *planner) newGroup(set []*Table, ties map[int]int64) *Group {
	g := &Group{maxRanges: 1}
	couplings, hours := map[int]bool{}, map[int64]int64{}
	for _, table := range set {
		if !couplings[table.Coupling] && !p.Uncoupled {
			couplings[table.Coupling], g.Ties = true, g.Ties+ties[table.Coupling]
		}
		if !table.Weighed() {
			g.followers = append(g.followers, table)
			continue
		}
		g.Tables, g.Weight = append(g.Tables, table), g.Weight+p.By.Of(table.Bytes, table.Records)
		for _, h := range table.Hours {
			hours[h.Hour] += h.Bytes
		}
	}
	for _, hour := range slices.Sorted(maps.Keys(hours)) {
		place, _ := slices.BinarySearch(p.hours, hour)
		g.hours = append(g.hours, hourBytes{place, hours[hour]})
	}
	switch {
	case len(set) != 1:
		g.noRanges = "it must stay with other tables"
	case p.NoRange || p.Target == Extract:
		g.noRanges = "ranges are not to be used"
	case p.Schemas:
		g.noRanges = "its schema is to stay in one process"
	case set[0].NoRanges != "":
		g.noRanges = set[0].NoRanges
	default:
		g.maxRanges = max(set[0].MaxRanges, 1)
		if limit, ok := p.Caps[set[0]]; ok && limit.Ranges < g.maxRanges {
			g.maxRanges, g.noRanges = limit.Ranges, limit.Why
		}
	}
	return g
}

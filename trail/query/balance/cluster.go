package balance

import (
	"cmp"
	"slices"
)

// Cluster is tables that stay together. It is what a plan places.
type Cluster struct {
	Tables []*Table
	Weight int64
	// Ties counts the transactions that change more than one of them.
	Ties  int64
	Limit RangeLimit

	// followers is its tables with no weight.
	followers []*Table
	hours     []hourBytes
	// peak is the bytes of its busiest hour.
	peak int64
}

// Names returns those of its tables.
func (c *Cluster) Names() (names []string) {
	for _, t := range c.Tables {
		names = append(names, t.Name)
	}
	return names
}

// RangeLimit is the most ranges that something may have.
type RangeLimit struct {
	Ranges int
	// Why is "" where the number of its keys is the reason. AsAsked says that the request is.
	Why     string
	AsAsked bool
}

// hourBytes is a load in an hour that is known by its place in planner.hours.
type hourBytes struct {
	place int
	bytes int64
}

// planner holds the clusters that a plan must place.
type planner struct {
	Request
	clusters []*Cluster // heaviest first
	idle     [][]*Table
	hours    []HourLoad // of all tables
	total    int64
	// named marks the tables of Request.Together.
	named map[*Table]bool
}

func newPlanner(load Load, request Request) *planner {
	p := &planner{Request: request, named: map[*Table]bool{}}
	tables := slices.SortedFunc(slices.Values(load.Tables), func(a, b *Table) int {
		if a.Weight(p.By) == b.Weight(p.By) {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(b.Weight(p.By), a.Weight(p.By))
	})
	tied := p.tie(tables)
	p.hours = sumHours(sharesOf(tables, 1, 1))
	members := make([][]*Table, len(tables))
	for i, table := range tables {
		set := tied.find(i)
		members[set] = append(members[set], table)
	}
	for _, set := range members {
		if slices.ContainsFunc(set, (*Table).Weighed) {
			c := p.newCluster(set, load.Ties)
			p.clusters = append(p.clusters, c)
			p.total += c.Weight
		} else if len(set) > 0 {
			p.idle = append(p.idle, set)
		}
	}
	slices.SortStableFunc(p.clusters, func(a, b *Cluster) int { return cmp.Compare(b.Weight, a.Weight) })
	return p
}

// tie joins the tables that must share a process, by their places in the list.
func (p *planner) tie(tables []*Table) *sets {
	tied := &sets{}
	places := make(map[*Table]int, len(tables))
	couplings := map[int]int{}
	schemas := map[string]int{}
	for i, table := range tables {
		places[table] = i
		if table.Coupling != 0 && !p.Uncoupled {
			joinFirst(tied, couplings, table.Coupling, i)
		}
		if p.Schemas {
			joinFirst(tied, schemas, table.schema(), i)
		}
	}
	asked := map[int]int{}
	for n, together := range p.Together {
		for _, table := range together {
			if place, planned := places[table]; planned {
				joinFirst(tied, asked, n, place)
				p.named[table] = true
			}
		}
	}
	return tied
}

func (p *planner) newCluster(set []*Table, ties map[int]int64) *Cluster {
	c := &Cluster{Limit: p.rangesFor(set)}
	counted := map[int]bool{}
	for _, table := range set {
		if !counted[table.Coupling] && !p.Uncoupled {
			counted[table.Coupling] = true
			c.Ties += ties[table.Coupling]
		}
		if !table.Weighed() {
			c.followers = append(c.followers, table)
			continue
		}
		c.Tables = append(c.Tables, table)
		c.Weight += table.Weight(p.By)
	}
	for _, h := range sumHours(sharesOf(c.Tables, 1, 1)) {
		place, _ := slices.BinarySearchFunc(p.hours, h, compareHours)
		c.hours = append(c.hours, hourBytes{place, h.Bytes})
		c.peak = max(c.peak, h.Bytes)
	}
	return c
}

// rangesFor returns the most ranges that a cluster may have.
//
// Tables that transactions tie are spread only if the site spreads them all today: it has then chosen
// columns that keep related rows in one range, and the plan keeps those columns. Likewise, what the
// trail shows against a table's ranges allows no more than the site has, and takes none away.
func (p *planner) rangesFor(set []*Table) RangeLimit {
	staysWhole := func(t *Table) bool { return t.rangesToday() == 1 || p.named[t] }
	switch {
	case len(set) > 1 && slices.ContainsFunc(set, staysWhole):
		return RangeLimit{Ranges: 1, Why: "it must stay with other tables", AsAsked: true}
	case p.NoRange || p.Target == Extract:
		return RangeLimit{Ranges: 1, Why: "ranges are not to be used", AsAsked: true}
	case p.Schemas:
		return RangeLimit{Ranges: 1, Why: "its schema is to stay in one process", AsAsked: true}
	}
	lowest := RangeLimit{Ranges: MaxProcesses}
	for _, t := range set {
		limit := RangeLimit{Ranges: max(t.MaxRanges, t.rangesToday())}
		if t.NoRanges != "" {
			limit = RangeLimit{Ranges: t.rangesToday(), Why: t.NoRanges}
		}
		if lower, ok := p.caps[t]; ok && lower.Ranges < limit.Ranges {
			limit = lower
		}
		if limit.Ranges <= lowest.Ranges {
			lowest = limit
		}
	}
	return lowest
}

// sets is a union-find structure over the numbers from 0 on.
type sets struct{ parents []int }

// find returns the number that stands for n's set, which is its lowest.
func (s *sets) find(n int) int {
	for n >= len(s.parents) {
		s.parents = append(s.parents, len(s.parents))
	}
	for s.parents[n] != n {
		s.parents[n] = s.parents[s.parents[n]]
		n = s.parents[n]
	}
	return n
}

func (s *sets) join(a, b int) {
	a, b = s.find(a), s.find(b)
	s.parents[max(a, b)] = min(a, b)
}

// joinFirst joins n to the first number that came with the same key.
func joinFirst[K comparable](s *sets, firsts map[K]int, key K, n int) {
	if first, ok := firsts[key]; ok {
		s.join(first, n)
	} else {
		firsts[key] = n
	}
}

package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/query/balance"
)

// Proposal is a plan for a site, with what it takes to get there.
type Proposal struct {
	*balance.Plan
	Site *Site
	// Moves is heaviest first, and Moved the sum of their weights.
	Moves []Move
	Moved int64
	// Kept, Added and Retired name the groups that the plan keeps, needs and can do without.
	Kept, Added, Retired []string
	// Notes is what its user must know.
	Notes []string

	tables []*table
	blocks []*block
	// loneWildcards is the wildcards that no group with a load can hold.
	loneWildcards []*wildcard
}

// Move is a table, or some of its ranges, going to other groups.
type Move struct {
	Table    string
	From, To []string
	Weight   int64
}

// Replan plans for the tables that the site maps. The load must give no weight to others.
func (s *Site) Replan(load balance.Load, request balance.Request) (*Proposal, error) {
	tables, err := s.tables(load)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkTarget(request.Target), s.checkTables(tables)); err != nil {
		return nil, err
	}
	for _, t := range tables {
		if t.isPlanned() {
			t.Today, t.NoRanges = t.holders(), cmp.Or(t.NoRanges, t.whyNoRanges())
		}
	}
	request.Today, request.Target = len(s.Files), cmp.Or(request.Target, balance.Target(s.Kind))
	request.Together = slices.Concat(request.Together, sharingATarget(tables))
	p, err := s.propose(tables, load, request)
	if err == nil && request.Processes > 0 && p.size() > request.Processes {
		p, err = p.makeRoom()
	}
	if err != nil {
		return nil, err
	}
	p.listMoves()
	return p, cmp.Or(p.checkDDL(), p.compareSettings())
}

func (s *Site) propose(tables []*table, load balance.Load, request balance.Request) (p *Proposal, err error) {
	load.Tables = nil
	for _, t := range tables {
		if t.isPlanned() {
			load.Tables = append(load.Tables, t.Table)
		}
	}
	p = &Proposal{Site: s, tables: tables}
	if p.Plan, err = balance.Make(load, request); err != nil {
		return nil, err
	}
	p.LeftOut = nil // they stay mapped
	p.arrange()
	return p, nil
}

// Named returns the mapped tables that the files name in full, and the trail does not have.
func (s *Site) Named(load balance.Load) (named []*balance.Table, err error) {
	tables, err := s.tables(load)
	for _, t := range tables {
		if t.name != nil && !t.name.IsPattern() && t.isMapped() {
			named = append(named, t.Table)
		}
	}
	return named, err
}

func (s *Site) checkTarget(target balance.Target) error {
	if target != "" && (target == balance.Extract) != (s.Kind == ogg.Extract) {
		return fmt.Errorf("%s is a file for %s, so the plan must be AS %s", s.Files[0].Paths[0], s.Kind, s.Kind)
	}
	for _, f := range s.Files {
		if f.Trails > 1 {
			return fmt.Errorf("%s writes %d trails, and a table that moves would have to keep its own: plan it by hand", f.Paths[0], f.Trails)
		}
	}
	return nil
}

// checkTables refuses what is wrong today, and what one file could not say.
func (s *Site) checkTables(tables []*table) error {
	var today Survey
	spellings := make(map[string]*table, len(tables))
	for _, t := range tables {
		if s.checkRows(t, &today); len(today.Faults) > 0 {
			return fmt.Errorf("%s; fix that first, or name the file that is missing", today.Faults[0])
		}
		upper := strings.ToUpper(strings.Join(t.Parts, "\x00"))
		if twin := spellings[upper]; twin != nil && len(twin.mappings)+len(t.mappings) > 0 {
			return fmt.Errorf("the names %s and %s differ only in case, so cannot tell which of them a statement means", twin.Name, t.Name)
		}
		spellings[upper] = t
		if len(t.mappings) < 2 {
			continue
		}
		kept := t.statements()
		for _, same := range t.byTarget(func(m mapping) bool { return !m.OnlyEvents && slices.Contains(kept, m) }) {
			if a, b := same[0], same[len(same)-1]; a.group != b.group {
				return fmt.Errorf("%s and %s map %s to %s through different clauses or switches, which one group cannot take over: make them alike, or plan without one of these files",
					s.describe(a), s.describe(b), t.Name, t.targetKey(a))
			}
		}
	}
	return nil
}

// sharingATarget finds the tables that one group writes into one table, where the order of their changes may matter.
func sharingATarget(tables []*table) (sets [][]*balance.Table) {
	type target struct {
		name  string
		group int
	}
	firsts := make(map[target]*balance.Table, len(tables))
	for _, t := range tables {
		for _, m := range t.mappings {
			if !m.appliesRows() || m.Target == nil || t.name.IsPattern() {
				continue
			}
			if key := (target{t.targetKey(m), m.group}); firsts[key] == nil {
				firsts[key] = t.Table
			} else if firsts[key] != t.Table {
				sets = append(sets, []*balance.Table{firsts[key], t.Table})
			}
		}
	}
	return sets
}

package balance

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
)

// Proposal is a plan for a site, with what it takes to get there.
type Proposal struct {
	*Plan
	Site  *Site
	Moves []Move
	// Kept and Retired name the groups that the plan keeps, and can do without.
	Kept, Retired []string
	Added         []NewGroup

	tables    []*Table
	wildcards []*wildcard
	blocks    []*block
	// lone is a wildcard that no group with a load can hold.
	lone *wildcard
	// taken is the names that a new group cannot have.
	taken map[string]bool
	notes []string
}

// NewGroup is a group to add. Its file starts as a copy of its parent's.
type NewGroup struct {
	Name   string
	Parent *params.File
}

// RiskError refuses a plan that may be right for all that the files and the trail show. Request.Anyway accepts it.
type RiskError string

func (e RiskError) Error() string { return string(e) }

// replan plans for the tables that the site, which is today's groups, maps. The load must give no weight to others.
// It ends with a block for each group: the statements that are to replace those in its parameter file.
//
// Each parameter of today's files is dealt with in one of three ways. Statements, exclusions, switches and
// DDL are written again, into the blocks. Settings stay in their files, so a table may move only
// between files with the same ones, harmless ones apart. Where neither is sure to be right, there is no plan.
func replan(ctx context.Context, q Question, load Load, today *Survey) (p *Proposal, err error) {
	s, request := q.Site, q.Request
	p = &Proposal{Site: s, tables: load.Tables}
	if err := s.checkFiles(); err != nil {
		return nil, err
	}
	if err := s.checkTables(p.tables, today); err != nil {
		return nil, err
	}
	load.Tables = only(p.tables, (*Table).isPlanned)
	for _, t := range load.Tables {
		t.NoRanges = cmp.Or(t.NoRanges, t.whyNoRanges())
		if doubt := t.rangeDoubt(); doubt != "" {
			p.notes = append(p.notes, "Today "+doubt)
		}
	}
	request.groups = len(s.Files)
	request.together = slices.Concat(request.together, sharingATarget(load.Tables))
	request.Target = cmp.Or(request.Target, Target(s.Kind))
	if p.wildcards, err = s.findWildcards(ctx, p.tables); err != nil {
		return nil, err
	}
	if err := p.arrange(ctx, load, request); err != nil {
		return nil, err
	}
	if p.Count > 0 && p.size() > p.Count {
		if p, err = p.makeRoom(ctx); err != nil {
			return nil, err
		}
	}
	p.listMoves()
	return p, p.checkPlan(today, len(q.Selections))
}

// size counts the processes that the plan takes: its groups, or its threads and the groups beside them.
func (p *Proposal) size() int {
	if p.Target == Coordinated {
		return len(p.Processes) + len(p.blocks) - 1
	}
	return len(p.blocks)
}

// checkFiles refuses the files whose parameters cannot be divided among groups.
func (s *Site) checkFiles() error {
	for _, f := range s.Files {
		if f.Trails > 1 {
			return fmt.Errorf("%s writes %d trails, and a table that moves would have to keep its own: plan it by hand", f.Paths[0], f.Trails)
		}
		if f.DDL.Unclear {
			return f.DDL.Errorf("cannot tell how to divide this DDL parameter: it needs an INCLUDE, one scope at most in each, and no stray word or character")
		}
		if setting := f.Between(); setting != nil {
			return fmt.Errorf("%s stands between statements, so it may hold only for those after it, and cannot go with them: "+
				"if it holds for all, move it above the first", setting)
		}
	}
	return nil
}

// checkTables refuses what is wrong today, and tables whose statements could not be put into one file.
func (s *Site) checkTables(tables []*Table, today *Survey) error {
	if wrong := slices.Concat(today.Faults, today.duplicates); len(wrong) > 0 {
		return fmt.Errorf("%s; fix that first, or name just the files that share the load", wrong[0])
	}
	byName := make(map[string]*Table, len(tables))
	for _, t := range tables {
		key := t.upperName()
		if namesake := byName[key]; namesake != nil && len(namesake.mappings)+len(t.mappings) > 0 {
			return fmt.Errorf("the names %s and %s differ only in case, so cannot tell which of them a statement means", namesake.Name, t.Name)
		}
		byName[key] = t
		if len(t.mappings) < 2 {
			continue
		}
		for _, same := range t.byTarget(only(t.statements(), func(m mapping) bool { return !m.OnlyEvents })) {
			if a, b := same[0], same[len(same)-1]; a.group != b.group {
				return fmt.Errorf("%s and %s map %s to %s through different clauses or switches, which one group cannot take over: "+
					"make them alike, or plan without one of these files", s.describe(a), s.describe(b), t.Name, t.targetKey(a))
			}
		}
	}
	return nil
}

// sharingATarget finds the tables that one group writes into one table, where the order of their changes may matter.
func sharingATarget(tables []*Table) (pairs [][]*Table) {
	type target struct {
		name  string
		group int
	}
	firsts := make(map[target]*Table, len(tables))
	for _, t := range tables {
		for _, m := range t.mappings {
			if !m.appliesRows() || m.Target == nil {
				continue
			}
			key := target{t.targetKey(m), m.group}
			if firsts[key] == nil {
				firsts[key] = t
			} else if firsts[key] != t {
				pairs = append(pairs, []*Table{firsts[key], t})
			}
		}
	}
	return pairs
}

// checkPlan refuses a plan that would change which DDL runs and, unless Anyway is set, one with a risk. It adds the plan's notes.
func (p *Proposal) checkPlan(today *Survey, trails int) error {
	var risks []string
	for _, b := range p.blocks {
		if err := p.checkTruncates(b); err != nil {
			return err
		}
		to := p.Site.Files[b.parent]
		for _, group := range b.sources() {
			from := p.Site.Files[group]
			if p.writesDDL() && !from.DDL.TakesSame(&to.DDL) {
				return fmt.Errorf("tables would go from %s to %s, which take different DDL: make the DDL parameters of %s and %s alike",
					from.Group, b.name, from.Paths[0], to.Paths[0])
			}
			readsTrail := p.Site.Kind == ogg.Replicat || p.Site.Source() == params.FromTrail
			if trails > 1 && readsTrail {
				risks = append(risks, fmt.Sprintf("the plan moves tables from %s to %s, which may read different trails, as several were weighed", from.Group, b.name))
			}
			if differences := params.Differences(from, to); differences != nil {
				risks = append(risks, fmt.Sprintf("the plan moves tables from %s to %s, whose files differ in %s",
					from.Group, b.name, firstFew(differences, 10)))
			}
		}
		if hasThreads(to) && p.Target != Coordinated {
			p.notes = append(p.notes, b.name+" gets no THREAD or THREADRANGE, so it runs as one thread")
		}
	}
	isMerge := max(p.Count, p.size()) < len(p.Site.Files) // whose groups are bound to be heavier
	if !isMerge && p.Heaviest > today.heaviest {
		percent := func(weight int64) float64 { return 100 * float64(weight) / float64(p.Total) }
		risks = append(risks, fmt.Sprintf("the best plan is less even than today's layout: its heaviest group has %.1f%% of the load, and today's has %.1f%%",
			percent(p.Heaviest), percent(today.heaviest)))
	}
	for _, risk := range risks {
		if !p.Anyway {
			return RiskError(risk)
		}
		p.notes = append(p.notes, "As asked, "+risk)
	}
	takesUnmapped := slices.ContainsFunc(p.Site.Files, func(f *params.File) bool { return f.DDL.Unmapped != nil })
	if takesUnmapped && p.writesDDL() && len(p.blocks) > 1 {
		p.notes = append(p.notes, "Each group now takes the DDL of its own tables, so that of tables which nobody maps is no longer applied")
	}
	return nil
}

// writesDDL reports whether the blocks must say which DDL they take.
func (p *Proposal) writesDDL() bool {
	given := slices.ContainsFunc(p.Site.Files, func(f *params.File) bool { return f.DDL.Given() })
	return given || p.load.HasDDL && p.Site.Kind == ogg.Replicat
}

// checkTruncates refuses to add a DDL parameter to statements under GETTRUNCATES, as GoldenGate forbids the two together.
func (p *Proposal) checkTruncates(b *block) error {
	if !p.writesDDL() || p.Site.Files[b.parent].DDL.Mapped == nil {
		return nil
	}
	for _, group := range append(b.sources(), b.parent) {
		f := p.Site.Files[group]
		i := slices.IndexFunc(f.Statements, func(s *params.Statement) bool { return s.IsUnder("GETTRUNCATES") })
		if i >= 0 {
			return f.Statements[i].Errorf("this statement is under GETTRUNCATES, and %s would have a DDL parameter, which GoldenGate forbids beside it: "+
				"take GETTRUNCATES out, as DDL carries truncates too", b.name)
		}
	}
	return nil
}

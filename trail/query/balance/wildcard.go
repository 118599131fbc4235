package balance

import (
	"context"
	"fmt"
	"slices"

	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
)

// wildcard is a file's statements with wildcards over one schema, or all of them if any spans schemas.
//
// They must go on covering the tables that nobody has seen or named, so one block keeps them, with
// an exclusion for each known table that is elsewhere. Not every block can. An exclusion holds for
// the whole file, so it may cancel another statement there. And a table that the block maps in
// another way, as by a range, can neither be excluded nor be mapped a second time.
type wildcard struct {
	// scope is schema.* or, if it may be in any schema, *.*.
	scope      tablename.Name
	statements params.Index[mapping]
	// exclusions is those with wildcards that limit it.
	exclusions []*exclusion
	// covers gives the known tables that it would take, and through which statements.
	covers map[*Table][]mapping
}

func (w *wildcard) String() string {
	first := w.statements.All[0]
	return fmt.Sprintf("%s %s (%s)", first.Keyword, first.Source, first.Place)
}

func (w *wildcard) mayTake(name tablename.Name) bool {
	return slices.ContainsFunc(w.statements.Near(name), func(m mapping) bool { return m.Source.MayOverlap(name) })
}

// exclusion is a pattern that files exclude, with the known tables that match it. All files share one for each pattern.
type exclusion struct {
	name   tablename.Name
	tables []*Table
}

func (s *Site) findWildcards(ctx context.Context, tables []*Table) (all []*wildcard, err error) {
	var known params.Index[*Table]
	for _, t := range tables {
		known.Add(params.AnyCase(t.Parts), t)
	}
	repeated := repeatedForRanges(tables)
	exclusions := map[string]*exclusion{}
	for group, f := range s.Files {
		wildcards := wildcardsOf(f, group, repeated)
		for _, written := range f.Exclusions {
			name := written.Tables
			if !name.IsPattern() {
				continue
			}
			if exclusions[name.Key()] == nil {
				others := func(t *Table) bool { return !name.MatchEnd(t.Parts) }
				exclusions[name.Key()] = &exclusion{name, slices.DeleteFunc(slices.Clone(known.Near(name)), others)}
			}
			for _, w := range wildcards.Near(name) {
				if w.mayTake(name) {
					w.exclusions = append(w.exclusions, exclusions[name.Key()])
				}
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		for _, w := range wildcards.All {
			if err := w.findCovered(ctx, &known); err != nil {
				return nil, err
			}
		}
		all = append(all, wildcards.All...)
	}
	return all, nil
}

func (w *wildcard) findCovered(ctx context.Context, known *params.Index[*Table]) error {
	w.covers = map[*Table][]mapping{}
	for _, m := range w.statements.All {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, t := range known.Near(m.Source) {
			if m.Source.MatchParts(t.Parts) && !t.written.IsPattern() && t.isKindOf(m.Statement) {
				w.covers[t] = append(w.covers[t], m)
			}
		}
	}
	for _, e := range w.exclusions {
		for _, t := range e.tables {
			delete(w.covers, t)
		}
	}
	return nil
}

// repeatedForRanges finds the statements with wildcards that only repeat another's, for a further range.
func repeatedForRanges(tables []*Table) map[*params.Statement]bool {
	repeated := map[*params.Statement]bool{}
	for _, t := range tables {
		if !t.written.IsPattern() {
			continue
		}
		kept := t.statements()
		for _, m := range t.mappings {
			if m.Source.Key() == t.written.Key() && !m.OnlyEvents && !slices.Contains(kept, m) {
				repeated[m.Statement] = true
			}
		}
	}
	return repeated
}

func wildcardsOf(f *params.File, group int, repeated map[*params.Statement]bool) (wildcards params.Index[*wildcard]) {
	statements := slices.DeleteFunc(slices.Clone(f.Statements), func(s *params.Statement) bool { return !s.Source.IsPattern() || repeated[s] })
	spanning := slices.ContainsFunc(statements, func(s *params.Statement) bool { return params.Schema(s.Source) == "" })
	bySchema := map[string]*wildcard{}
	for _, s := range statements {
		schema := "*"
		if !spanning {
			schema = params.Schema(s.Source)
		}
		if bySchema[schema] == nil {
			bySchema[schema] = &wildcard{scope: tablename.Name{{Text: schema}, {Text: "*"}}}
			wildcards.Add(bySchema[schema].scope, bySchema[schema])
		}
		bySchema[schema].statements.Add(s.Source, mapping{s, group})
	}
	return wildcards
}

// hold gives the block a wildcard, in a thread or with 0.
func (b *block) hold(w *wildcard, thread int) {
	b.wildcards.Add(w.scope, w)
	b.threads[w] = thread
	for _, e := range w.exclusions {
		if !b.excludes[e] {
			b.excludes[e] = true
			b.exclusions.Add(e.name, e)
		}
	}
	for t, taken := range w.covers {
		b.covered[t] = append(b.covered[t], taken...)
	}
}

// clashes reports whether an exclusion of the new wildcard may take a table from one that is held, or the reverse.
func (b *block) clashes(w *wildcard) bool {
	cancels := func(e *exclusion, other *wildcard) bool {
		return other.mayTake(e.name) && !slices.Contains(other.exclusions, e)
	}
	for _, e := range w.exclusions {
		if !b.excludes[e] && slices.ContainsFunc(b.wildcards.Near(e.name), func(held *wildcard) bool { return cancels(e, held) }) {
			return true
		}
	}
	return slices.ContainsFunc(b.exclusions.Near(w.scope), func(e *exclusion) bool { return cancels(e, w) })
}

// placeWildcard tries first the blocks with most of the tables that it takes today, and of equals its own.
// If none can hold it, a group with no load must.
func (p *Proposal) placeWildcard(w *wildcard, names groupNames) {
	group := w.statements.All[0].group
	own := p.blockOf(group)
	scores := map[*block]int{own: 1}
	for t, taken := range w.covers {
		for _, b := range p.blocks {
			if b.has(t) && slices.Contains(t.mappings, taken[0]) {
				scores[b] += 2
			}
		}
	}
	for _, b := range slices.SortedStableFunc(slices.Values(p.blocks), func(a, b *block) int { return scores[b] - scores[a] }) {
		if b.clashes(w) {
			continue
		}
		thread, fits := b.fits(w)
		if !fits && p.Site.sparesNamed() {
			thread, fits = p.thread(0), true
		}
		if fits {
			b.hold(w, thread)
			return
		}
	}
	spare := p.addBlock(p.Site.Files[group].Group, group, group)
	if own != nil {
		spare.name = names.after(own.name, maxName)
		spare.today = isNew
	}
	spare.hold(w, 0)
	p.loneWildcards = append(p.loneWildcards, w)
	p.notes = append(p.notes, fmt.Sprintf("%s has no load: it keeps %s for the tables that the sample never saw. "+
		"In any other group that would map a table twice, or its exclusions would cancel a statement. To do without it, name the tables in that file", spare.name, w))
}

// sparesNamed reports whether a table can be excluded from a wildcard and still be mapped by its name. Then any block fits.
func (s *Site) sparesNamed() bool {
	return !slices.ContainsFunc(s.Files, func(f *params.File) bool { return f.Globals != params.SparesNamed })
}

// fits reports whether the wildcard leaves each of the block's tables mapped as planned, and in which thread it does.
func (b *block) fits(w *wildcard) (thread int, ok bool) {
	for _, e := range w.exclusions {
		if !b.excludes[e] && slices.ContainsFunc(e.tables, b.has) {
			return 0, false
		}
	}
	for t, taken := range w.covers {
		slot, here := b.tables[t]
		if !here {
			continue
		}
		if thread == 0 {
			thread = slot.thread
		}
		_, fits := t.neededBeside(slices.Concat(b.covered[t], taken))
		if !fits || slot.Spread() || slot.thread != thread {
			return 0, false
		}
	}
	return thread, true
}

// neededBeside returns the statements that the table needs in addition to the wildcards that take it, and whether any will do.
func (t *Table) neededBeside(wildcards []mapping) (needed []mapping, ok bool) {
	own := t.statements()
	needed = slices.DeleteFunc(slices.Clone(own), func(m mapping) bool { return slices.Contains(wildcards, m) })
	if len(needed) == len(own)-len(wildcards) {
		return needed, true
	}
	return nil, slices.EqualFunc(own, wildcards, func(a, b mapping) bool { return t.signature(a) == t.signature(b) })
}

// size counts the processes that the plan takes: its groups, or its threads and the groups beside them.
func (p *Proposal) size() int {
	if p.Target == Coordinated {
		return len(p.Processes) + len(p.blocks) - 1
	}
	return len(p.blocks)
}

// makeRoom plans again where wildcards need more groups than were asked for. To drop one would
// lose the tables that the sample never saw, so the plan gives up as little balance as it can.
func (p *Proposal) makeRoom(ctx context.Context) (*Proposal, error) {
	asked := p.Request.Processes
	fewerRanges := p.withRangeCaps(max(asked-1, 1))
	noRanges := p.withRangeCaps(1)
	fewerProcesses := p.Request
	fewerProcesses.Processes -= p.size() - asked
	// As a last resort each wildcard keeps today's tables, and so can stand beside them as it does today.
	asToday := noRanges
	asToday.Together = slices.Clone(asToday.Together)
	for _, w := range p.wildcards {
		asToday.Together = append(asToday.Together, w.takenToday())
	}
	var best *Proposal
	for _, request := range []Request{fewerRanges, noRanges, fewerProcesses, asToday} {
		if request.Processes < 1 {
			continue
		}
		other := &Proposal{Site: p.Site, tables: p.tables, wildcards: p.wildcards}
		if err := other.arrange(ctx, p.Load, request); err != nil {
			return nil, err
		}
		if other.size() <= asked && (best == nil || other.Heaviest < best.Heaviest) {
			best = other
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s needs a group of its own, as in any other it would map a table twice, or its exclusions would cancel a statement: "+
			"ask for %d processes, or name its tables in that file", p.loneWildcards[0], p.size())
	}
	if best.loneWildcards == nil {
		best.notes = append(best.notes, fmt.Sprintf("The plan leaves room for %s, which maps the tables that the sample never saw, and so may be less even. "+
			"To do without it, name the tables in that file", p.loneWildcards[0]))
	}
	return best, nil
}

// withRangeCaps returns the request with so many ranges at most for the tables that a wildcard would take.
func (p *Proposal) withRangeCaps(ranges int) Request {
	request := p.Request
	request.caps = map[*Table]RangeLimit{}
	for _, w := range p.wildcards {
		limit := RangeLimit{Ranges: ranges, Why: fmt.Sprintf("a group with a range of it could not keep %s", w)}
		for t := range w.covers {
			request.caps[t] = limit
		}
	}
	return request
}

// takenToday lists the tables that the wildcard maps today, in no order.
func (w *wildcard) takenToday() (tables []*Table) {
	for t, taken := range w.covers {
		if slices.ContainsFunc(taken, func(m mapping) bool { return slices.Contains(t.mappings, m) }) {
			tables = append(tables, t)
		}
	}
	return tables
}

package balance

import (
	"cmp"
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
	// schema is "" if it may be in any.
	schema string
	// reach is schema.* or, if a statement or an exclusion may bear on other schemas, *.*.
	reach      tablename.Name
	statements []mapping
	exclusions []*exclusion
	// covers gives the known tables that it would take, and through which statements.
	covers map[*Table][]mapping
}

type heldWildcard struct {
	*wildcard
	thread int
}

// exclusion is one that goes with a wildcard as it is written, with the known tables that match it. All files share one for each name.
type exclusion struct {
	name   tablename.Name
	schema string
	tables []*Table
}

func (w *wildcard) String() string {
	first := w.statements[0]
	return fmt.Sprintf("%s %s (%s)", first.Keyword, first.Source, first.Place)
}

// losesTo reports whether an exclusion may take a table from the wildcard. An exclusion of one table, with as many
// parts as the statement, does not count: that table is a known one, and gets an exclusion of its own where it needs one.
func (w *wildcard) losesTo(e *exclusion) bool {
	if e.schema != w.schema && e.schema != "" && w.schema != "" {
		return false
	}
	return slices.ContainsFunc(w.statements, func(m mapping) bool {
		return (e.name.IsPattern() || len(e.name) != len(m.Source)) && m.Source.MayOverlap(e.name)
	})
}

// cancels reports whether it has an exclusion that the other one lacks, and would lose a table to.
func (w *wildcard) cancels(other *wildcard) bool {
	return slices.ContainsFunc(w.exclusions, func(e *exclusion) bool { return !slices.Contains(other.exclusions, e) && other.losesTo(e) })
}

func (s *Site) findWildcards(ctx context.Context, tables []*Table) (all []*wildcard, err error) {
	var known params.Index[*Table]
	repeated := map[*params.Statement]bool{} // those that only repeat another wildcard, for a further range
	for _, t := range tables {
		known.Add(params.AnyCase(t.parts), t)
		if t.isWildcard() {
			kept := t.statements()
			for _, m := range only(t.mappings, func(m mapping) bool { return m.Source.Key() == t.written.Key() }) {
				repeated[m.Statement] = !m.OnlyEvents && !slices.Contains(kept, m)
			}
		}
	}
	shared := map[string]*exclusion{}
	for group, f := range s.Files {
		var exclusions params.Index[*exclusion]
		for _, written := range f.Exclusions {
			name := written.Tables
			if shared[name.Key()] == nil {
				matches := func(t *Table) bool { return name.MatchEnd(t.parts) }
				shared[name.Key()] = &exclusion{name, params.Schema(name), only(known.Near(name), matches)}
			}
			exclusions.Add(name, shared[name.Key()])
		}
		for _, w := range wildcardsOf(f, group, repeated) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			w.reach = tablename.Name{{Text: cmp.Or(w.schema, "*")}, {Text: "*"}}
			w.exclusions = only(exclusions.Near(w.reach), w.losesTo)
			if slices.ContainsFunc(w.exclusions, func(e *exclusion) bool { return e.schema == "" }) {
				w.reach[0].Text = "*"
			}
			w.findCovered(&known)
			all = append(all, w)
		}
	}
	return all, nil
}

func wildcardsOf(f *params.File, group int, repeated map[*params.Statement]bool) (wildcards []*wildcard) {
	var statements []mapping
	schemaOf := func(m mapping) string { return params.Schema(m.Source) }
	for _, s := range f.Statements {
		if s.Source.IsPattern() && !repeated[s] {
			statements = append(statements, mapping{s, group})
		}
	}
	if slices.ContainsFunc(statements, func(m mapping) bool { return schemaOf(m) == "" }) {
		return []*wildcard{{statements: statements}}
	}
	for _, inSchema := range groupBy(statements, schemaOf) {
		wildcards = append(wildcards, &wildcard{schema: schemaOf(inSchema[0]), statements: inSchema})
	}
	return wildcards
}

func (w *wildcard) findCovered(known *params.Index[*Table]) {
	w.covers = map[*Table][]mapping{}
	for _, m := range w.statements {
		for _, t := range known.Near(m.Source) {
			if m.Source.MatchParts(t.parts) && !t.isWildcard() && t.isKindOf(m.Statement) {
				w.covers[t] = append(w.covers[t], m)
			}
		}
	}
	for _, e := range w.exclusions {
		for _, t := range e.tables {
			delete(w.covers, t)
		}
	}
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

// placeWildcard tries first the blocks with most of the tables that it takes today, and of equals its own.
// If none can hold it, a group with no load must.
func (p *Proposal) placeWildcard(w *wildcard) {
	group := w.statements[0].group
	own := p.blockOf(group)
	tables := w.takenToday()
	scores := map[*block]int{own: 1}
	for _, b := range p.blocks {
		scores[b] += 2 * len(only(tables, b.has)) // doubled, so that own's point only breaks a tie
	}
	// Where a table can be excluded from a wildcard and still be mapped by its name, any block fits.
	sparesNamed := !slices.ContainsFunc(p.Site.Files, func(f *params.File) bool { return f.Globals != params.SparesNamed })
	for _, b := range slices.SortedStableFunc(slices.Values(p.blocks), func(a, b *block) int { return scores[b] - scores[a] }) {
		thread, fits := b.fits(w)
		if !fits && sparesNamed {
			thread, fits = p.thread(0), true
		}
		clashes := func(held heldWildcard) bool { return w.cancels(held.wildcard) || held.cancels(w) }
		if fits && !slices.ContainsFunc(b.wildcards.Near(w.reach), clashes) {
			b.hold(w, thread)
			return
		}
	}
	spare := p.addBlock(group, own != nil)
	spare.hold(w, 0)
	p.lone = w
	p.notes = append(p.notes, fmt.Sprintf("%s has no load: it keeps %s for the tables that the sample never saw, as no other group can", spare.name, w))
}

// hold gives the block a wildcard. Thread is 0 outside a coordinated Replicat.
func (b *block) hold(w *wildcard, thread int) {
	b.wildcards.Add(w.reach, heldWildcard{w, thread})
	for t, taken := range w.covers {
		b.covered[t] = append(b.covered[t], taken...)
	}
}

// fits reports whether the wildcard leaves each of the block's tables mapped as planned, and in which thread it does.
func (b *block) fits(w *wildcard) (thread int, ok bool) {
	if slices.ContainsFunc(w.exclusions, func(e *exclusion) bool { return slices.ContainsFunc(e.tables, b.has) }) {
		return 0, false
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

// neededBeside returns the statements that the table needs in addition to the wildcards that take it.
// Ok is false if those wildcards would do something to it that its own statements do not.
func (t *Table) neededBeside(wildcards []mapping) (needed []mapping, ok bool) {
	own := t.statements()
	needed = only(own, func(m mapping) bool { return !slices.Contains(wildcards, m) })
	if len(needed) == len(own)-len(wildcards) { // each wildcard is one of its own statements
		return needed, true
	}
	return nil, slices.EqualFunc(own, wildcards, func(a, b mapping) bool { return t.signature(a) == t.signature(b) })
}

// makeRoom plans again where wildcards need more groups than were asked for. To drop one would
// lose the tables that the sample never saw, so the plan gives up as little balance as it can.
func (p *Proposal) makeRoom(ctx context.Context) (best *Proposal, err error) {
	fewerProcesses := p.Request
	fewerProcesses.Count = max(p.Count-(p.size()-p.Count), 1)
	// As a last resort each wildcard keeps today's tables, and so can stand beside them as it does today.
	asToday := p.withRangeCaps(1)
	for _, w := range p.wildcards {
		asToday.together = append(slices.Clip(asToday.together), w.takenToday())
	}
	for _, request := range []Request{p.withRangeCaps(max(p.Count-1, 1)), p.withRangeCaps(1), fewerProcesses, asToday} {
		other := &Proposal{Site: p.Site, tables: p.tables, wildcards: p.wildcards}
		if err := other.arrange(ctx, p.load, request); err != nil {
			return nil, err
		}
		if other.size() <= p.Count && (best == nil || other.Heaviest < best.Heaviest) {
			best = other
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s needs a group of its own, as in any other it would map a table twice, or its exclusions would cancel a statement: "+
			"ask for %d processes, or name its tables in that file", p.lone, p.size())
	}
	best.notes = append(best.notes, fmt.Sprintf("The plan leaves room for %s, and so may be less even. To do without it, name the tables in that file", p.lone))
	return best, nil
}

// withRangeCaps returns the request with so many ranges at most for the tables that a wildcard would take.
func (p *Proposal) withRangeCaps(ranges int) Request {
	request := p.Request
	request.caps = map[*Table]int{}
	for _, w := range p.wildcards {
		for t := range w.covers {
			request.caps[t] = ranges
		}
	}
	return request
}

package balance

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// Replaced lists what a block stands in place of.
const Replaced = "statements, exclusions, switches, REPERROR, SOURCECATALOG and DDL"

// Parameters returns a block for each group, to stand in place of the mapping in its file.
func (p *Proposal) Parameters() (string, error) {
	w := &rewriter{Proposal: p, withoutDDL: p.neverApplied(), order: make(map[*Table]int, len(p.tables))}
	for i, t := range p.tables {
		w.order[t] = i
	}
	w.line("-- Each block replaces the %s of its group's file.", Replaced)
	for i, b := range p.blocks {
		w.line("\n-- Process %d of %d: %s %s, %d bytes, %s", i+1, len(p.blocks), p.Site.Kind, b.name, b.bytes, text.Count(b.changes, "change"))
		if i == 0 && p.Target == Coordinated {
			w.line("-- It needs: COORDINATED MAXTHREADS %d", len(p.Processes))
		}
		w.block(b)
	}
	return w.text.String(), w.err
}

// rewriter writes today's statements into their new blocks.
type rewriter struct {
	*Proposal
	output
	order map[*Table]int
	// withoutDDL names the objects whose DDL nobody applies today.
	withoutDDL []string
}

func (w *rewriter) nameOf(t *Table) tablename.Name {
	if t.written != nil {
		return t.written
	}
	return w.name(t.parts...)
}

var excludeKeyword = map[ogg.Kind]string{ogg.Replicat: "MAPEXCLUDE", ogg.Extract: "TABLEEXCLUDE"}

// block writes the statements in the order that they have today, which decides between two for one table.
func (w *rewriter) block(b *block) {
	statements, excluded := w.contents(b)
	w.ddl(b)
	slices.Sort(excluded)
	for _, name := range slices.Compact(excluded) {
		w.line("%s %s", excludeKeyword[w.Site.Kind], name)
	}
	slices.SortStableFunc(statements, func(a, b mapping) int { return cmp.Or(a.group-b.group, a.Number-b.Number) })
	var inForce []params.Switch
	for _, m := range statements {
		w.switchTo(inForce, m.Switches)
		inForce = m.Switches
		statement, err := m.Text()
		w.check(err)
		w.line("%s", statement)
	}
}

// contents returns a block's statements, and the names that it must exclude.
func (w *rewriter) contents(b *block) (statements []mapping, excluded []string) {
	threads := map[mapping]int{}
	for _, held := range b.wildcards.All {
		for _, m := range held.statements {
			threads[m] = held.thread
			statements = append(statements, w.rewrite(m, nil, slot{allRows, held.thread}))
		}
		for _, e := range held.exclusions {
			excluded = append(excluded, e.name.String())
		}
	}
	for t := range b.covered {
		if !b.has(t) {
			excluded = append(excluded, w.nameOf(t).String())
		}
	}
	for _, t := range slices.SortedFunc(maps.Keys(b.tables), func(a, b *Table) int { return w.order[a] - w.order[b] }) {
		at := b.tables[t]
		needed, fits := t.neededBeside(b.covered[t])
		misplaces := func(m mapping) bool { return at.Spread() || threads[m] != at.thread }
		if !fits || slices.ContainsFunc(b.covered[t], misplaces) {
			// This happens only where GLOBALS lets a table be both excluded and named.
			excluded = append(excluded, w.nameOf(t).String())
			needed = t.statements()
		}
		for _, m := range needed {
			statements = append(statements, w.rewrite(m, t, at))
		}
	}
	return statements, excluded
}

// switchTo turns off the switches that no longer hold, and turns on the new ones.
func (w *rewriter) switchTo(from, to []params.Switch) {
	kept := map[string]string{} // by Reset, the lines that are in force
	for _, old := range from {
		// Rules add up, so those that only gain more need no reset.
		goesOn := func(s params.Switch) bool { return s.Set == old.Set || strings.HasPrefix(s.Set, old.Set+"\n") }
		if slices.ContainsFunc(to, goesOn) {
			kept[old.Reset] = old.Set
		} else {
			w.line("%s", old.Reset)
		}
	}
	for _, s := range to {
		if added := s.Set[len(kept[s.Reset]):]; added != "" {
			w.line("%s", strings.TrimPrefix(added, "\n"))
		}
	}
}

// rewrite gives a statement its new range or thread and, unless t is nil, that table in place of a wildcard.
func (w *rewriter) rewrite(m mapping, t *Table, at slot) mapping {
	s := *m.Statement
	s.Clauses = withoutThreads(s.Clauses)
	s.Range = params.Range{}
	if t != nil && s.Source.IsPattern() {
		s.Source = w.nameOf(t)
		s.Target = t.target(m)
	}
	columns, divides := m.RangeColumns()
	if !divides {
		columns = w.keys(Share{t, at.Portion})
	}
	switch {
	case s.Keyword != "MAP":
	case at.thread > 0:
		s.Clauses = append(s.Clauses, params.Threads(at.thread, at.Ranges, columns))
	case at.Spread() && m.appliesRows():
		s.Range = params.Range{Number: at.Range, Of: at.Ranges, Columns: columns}
	}
	return mapping{&s, m.group}
}

// ddl writes the DDL parameter, so that each statement that runs today runs once. Every block takes the DDL of its own
// tables. Each INCLUDE OTHER goes to one block. INCLUDE UNMAPPED would take the DDL
// of the other blocks' tables too, so it is kept only if there is just one block.
func (w *rewriter) ddl(b *block) {
	if !w.writesDDL() {
		return
	}
	today := w.Site.Files[b.parent].DDL
	options := slices.Clone(today.Mapped)
	given := map[string]bool{}
	for group, f := range w.Site.Files {
		shared := f.DDL.Other
		if len(w.blocks) == 1 {
			shared = slices.Concat(shared, f.DDL.Unmapped)
		}
		taker := cmp.Or(w.blockOf(group), w.blocks[0])
		for _, option := range shared {
			if !given[strings.ToUpper(option)] && taker == b {
				options = append(options, option)
			}
			given[strings.ToUpper(option)] = true
		}
	}
	if len(options) == 0 {
		if today.Given() || w.Site.Kind == ogg.Replicat {
			w.line("DDL EXCLUDE ALL")
		}
		return
	}
	options = append(options, today.Exclusions...)
	for _, name := range w.ddlExclusions(b) {
		options = append(options, "EXCLUDE OBJNAME "+name)
	}
	w.line("%s %s", strings.TrimSpace("DDL "+today.Mode), strings.Join(options, " &\n  "))
}

// ddlExclusions names the objects whose DDL nobody applies today, and the tables whose first range is elsewhere.
// OBJNAME may be read as the source's name or the target's, so a renamed table gets both.
func (w *rewriter) ddlExclusions(b *block) []string {
	names := slices.Clone(w.withoutDDL)
	for t, at := range b.tables {
		if at.Range == 1 || at.thread > 0 {
			continue
		}
		names = append(names, w.nameOf(t).String())
		for _, m := range t.statements() {
			if m.appliesRows() && m.Target != nil {
				names = append(names, t.target(m).String())
			}
		}
	}
	slices.Sort(names)
	return slices.CompactFunc(names, strings.EqualFold)
}

// neverApplied returns the objects that DDL parameters exclude, unless another group applies their DDL.
func (p *Proposal) neverApplied() (names []string) {
	type groupObject struct {
		group int
		object
	}
	excluded := map[groupObject]bool{}
	for group, f := range p.Site.Files {
		for _, name := range f.DDL.Excluded {
			excluded[groupObject{group, objectOf(name.Folded())}] = true
		}
	}
	if len(excluded) == 0 {
		return nil
	}
	applied := map[object]bool{}
	for _, t := range p.tables {
		for _, m := range t.mappings {
			source := objectOf(t.parts)
			target := objectOf(tablename.Split(t.targetKey(m)))
			if m.appliesRows() && !excluded[groupObject{m.group, source}] && !excluded[groupObject{m.group, target}] {
				applied[source] = true
				applied[target] = true
			}
		}
	}
	for _, f := range p.Site.Files {
		for _, name := range f.DDL.Excluded {
			if !applied[objectOf(name.Folded())] {
				names = append(names, name.String())
			}
		}
	}
	return names
}

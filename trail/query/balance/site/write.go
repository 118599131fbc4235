package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
	"logdump/trail/tablename"
)

// Parameters returns a block for each group, to stand in place of the mapping in its file.
func (p *Proposal) Parameters() (string, error) {
	w := &writer{Proposal: p, withoutDDL: p.neverApplied()}
	w.line("-- Each block replaces the statements, exclusions, switches, SOURCECATALOG and DDL of its group's file.")
	for i, b := range p.blocks {
		w.line("\n-- Process %d of %d: %s %s, %d bytes, %d records", i+1, len(p.blocks), p.Site.Kind, b.name, b.bytes, b.records)
		if i == 0 && p.Target == balance.Coordinated {
			w.line("-- It needs: COORDINATED MAXTHREADS %d", len(p.Processes))
		}
		w.block(b)
	}
	return w.out.String(), w.err
}

type writer struct {
	*Proposal
	withoutDDL []string
	out        strings.Builder
	err        error
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

func (w *writer) check(err error) { w.err = cmp.Or(w.err, err) }

func (w *writer) name(t *table) tablename.Name {
	if t.name != nil {
		return t.name
	}
	name, err := params.NameOf(t.Parts...)
	w.check(err)
	return name
}

var excludeKeyword = map[ogg.Kind]string{ogg.Replicat: "MAPEXCLUDE", ogg.Extract: "TABLEEXCLUDE"}

// block writes the statements in the order that they have today, which decides between two for one table.
func (w *writer) block(b *block) {
	var statements []mapping
	var excluded []string
	covers := map[*table][]mapping{}
	for _, wild := range b.wildcards {
		for _, m := range wild.statements {
			statements = append(statements, w.rewrite(m, nil, slot{thread: wild.thread}))
		}
		for t, taken := range wild.covers {
			covers[t] = append(covers[t], taken...)
		}
		for _, name := range wild.exclusions {
			excluded = append(excluded, name.String())
		}
	}
	var own []*table
	for _, t := range w.tables {
		if slot, here := b.tables[t]; here {
			own = append(own, t)
			needed, _ := t.neededBeside(covers[t])
			for _, m := range needed {
				statements = append(statements, w.rewrite(m, t, slot))
			}
		} else if covers[t] != nil {
			excluded = append(excluded, w.name(t).String())
		}
	}
	w.ddl(b, own)
	slices.Sort(excluded)
	for _, name := range slices.Compact(excluded) {
		w.line("%s %s", excludeKeyword[w.Site.Kind], name)
	}
	slices.SortStableFunc(statements, inFileOrder)
	var inForce []params.Switch
	for _, m := range statements {
		w.switchTo(inForce, m.Switches)
		text, err := m.Text()
		w.check(err)
		w.out.WriteString(text + "\n")
		inForce = m.Switches
	}
}

func (w *writer) switchTo(from, to []params.Switch) {
	for _, s := range from {
		if !slices.Contains(to, s) {
			w.line("%s", s.Reset)
		}
	}
	for _, s := range to {
		if !slices.Contains(from, s) {
			w.line("%s", s.Set)
		}
	}
}

// rewrite gives a statement its new range or thread and, unless t is nil, that table in place of a wildcard.
func (w *writer) rewrite(m mapping, t *table, at slot) mapping {
	s := *m.Statement
	s.Clauses, s.Range = withoutThreads(s.Clauses), params.Range{}
	if t != nil && s.Source.IsPattern() {
		if s.Source = w.name(t); s.Target != nil {
			s.Target = s.Target.For(t.Parts)
		}
	}
	var keys []string
	if at.Spread() {
		var err error
		keys, err = at.KeyNames()
		w.check(err)
	}
	switch {
	case s.Keyword != "MAP":
	case at.thread > 0:
		s.Clauses = append(s.Clauses, balance.Threads(at.thread, at.Ranges, keys))
	case at.Spread() && m.appliesRows():
		if s.Range = (params.Range{Number: at.Range, Of: at.Ranges, Columns: keys}); m.Range.Of == at.Ranges {
			s.Range.Columns = m.Range.Columns // so that each range keeps its rows
		}
	}
	return mapping{&s, m.group}
}

package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
)

// wildcard is a file's statements with wildcards over one schema. They go on
// covering the tables that nobody has seen or named, in whichever group can hold them.
type wildcard struct {
	statements []mapping
	exclusions []tablename.Name // those with wildcards
	// covers gives the known tables that it would take, and through which statements.
	covers map[*table][]mapping
	// excluded lists the known tables that its exclusions would take away from any statement.
	excluded []*table
	thread   int
}

func (p *Proposal) findWildcards() (wildcards []*wildcard) {
	bySchema := map[string][]*table{"": p.tables}
	for _, t := range p.tables {
		if n := len(t.Parts); n > 1 {
			key := strings.ToUpper(t.Parts[n-2])
			bySchema[key] = append(bySchema[key], t)
		}
	}
	inSchemaOf := func(name tablename.Name) []*table { return bySchema[schemaKey(name)] }
	repeated := p.repeated()
	for group, f := range p.Site.Files {
		for _, w := range wildcardsOf(f, group, repeated) {
			for _, e := range f.Exclusions {
				if e.Tables.IsPattern() && w.mayTake(e.Tables) {
					w.exclusions = append(w.exclusions, e.Tables)
					w.excluded = append(w.excluded, slices.DeleteFunc(slices.Clone(inSchemaOf(e.Tables)), func(t *table) bool { return !e.Tables.MatchEnd(t.Parts) })...)
				}
			}
			for _, m := range w.statements {
				for _, t := range inSchemaOf(m.Source) {
					if !t.name.IsPattern() && m.Source.MatchParts(t.Parts) {
						w.covers[t] = append(w.covers[t], m)
					}
				}
			}
			for _, t := range w.excluded {
				delete(w.covers, t)
			}
			wildcards = append(wildcards, w)
		}
	}
	return wildcards
}

// repeated finds the statements with wildcards that only repeat another's, for a further range.
func (p *Proposal) repeated() map[*params.Statement]bool {
	repeated := map[*params.Statement]bool{}
	for _, t := range p.tables {
		if !t.name.IsPattern() {
			continue
		}
		kept := t.statements()
		for _, m := range t.mappings {
			if m.Source.Key() == t.name.Key() && !m.OnlyEvents && !slices.Contains(kept, m) {
				repeated[m.Statement] = true
			}
		}
	}
	return repeated
}

// schemaKey returns the schema that a name is in, or "" if it may be any.
func schemaKey(name tablename.Name) string {
	if len(name) < 2 || name[len(name)-2].IsPattern() {
		return ""
	}
	return strings.ToUpper(name[len(name)-2].Text)
}

// wildcardsOf sorts a file's wildcards by schema, or keeps them as one if any spans schemas.
func wildcardsOf(f *params.File, group int, repeated map[*params.Statement]bool) (wildcards []*wildcard) {
	statements := slices.DeleteFunc(slices.Clone(f.Statements), func(s *params.Statement) bool { return !s.Source.IsPattern() || repeated[s] })
	spanning := slices.ContainsFunc(statements, func(s *params.Statement) bool { return schemaKey(s.Source) == "" })
	bySchema := map[string]*wildcard{}
	for _, s := range statements {
		key := schemaKey(s.Source)
		if spanning {
			key = ""
		}
		if bySchema[key] == nil {
			bySchema[key] = &wildcard{covers: map[*table][]mapping{}}
			wildcards = append(wildcards, bySchema[key])
		}
		bySchema[key].statements = append(bySchema[key].statements, mapping{s, group})
	}
	return wildcards
}

func (w *wildcard) mayTake(name tablename.Name) bool {
	return slices.ContainsFunc(w.statements, func(m mapping) bool { return m.Source.MayOverlap(name) })
}

// placeWildcard tries first the groups with most of the tables that it takes today, and of equals its own.
// If none can hold it, a group with no load must.
func (p *Proposal) placeWildcard(w *wildcard) {
	first := w.statements[0]
	own := p.blockOf(first.group)
	scores := map[*block]int{own: 1}
	for t, taken := range w.covers {
		for _, b := range p.blocks {
			if _, here := b.tables[t]; here && slices.Contains(t.mappings, taken[0]) {
				scores[b] += 2
			}
		}
	}
	for _, b := range slices.SortedStableFunc(slices.Values(p.blocks), func(a, b *block) int { return scores[b] - scores[a] }) {
		if b.canHold(w) {
			b.wildcards = append(b.wildcards, w)
			return
		}
	}
	spare := p.addBlock(p.Site.Files[first.group].Group, first.group, first.group)
	if own != nil {
		spare.name, spare.today = p.newName(first.group, maxName), -1
	}
	spare.wildcards, w.thread = []*wildcard{w}, 0
	p.loneWildcards = append(p.loneWildcards, w)
	p.Notes = append(p.Notes, fmt.Sprintf("%s has no load: it keeps %s for the tables that the sample never saw. "+
		"In any other group that would map a table twice, or its exclusions would cancel a statement. To do without it, name the tables in that file", spare.name, w))
}

func (w *wildcard) String() string {
	first := w.statements[0]
	return fmt.Sprintf("%s %s (%s)", first.Keyword, first.Source, first.Place)
}

// canHold reports whether the wildcard leaves each of the block's tables mapped as planned. It sets the wildcard's thread.
func (b *block) canHold(w *wildcard) bool {
	if slices.ContainsFunc(w.excluded, func(t *table) bool { _, here := b.tables[t]; return here }) ||
		slices.ContainsFunc(b.wildcards, func(other *wildcard) bool { return w.cancels(other) || other.cancels(w) }) {
		return false
	}
	w.thread = 0
	for t, taken := range w.covers {
		slot, here := b.tables[t]
		if !here {
			continue
		}
		for _, other := range b.wildcards {
			taken = slices.Concat(other.covers[t], taken)
		}
		_, fits := t.neededBeside(taken)
		if w.thread = cmp.Or(w.thread, slot.thread); !fits || slot.Spread() || slot.thread != w.thread {
			return false
		}
	}
	return true
}

// cancels reports whether the exclusions of w may take a table from the other.
func (w *wildcard) cancels(other *wildcard) bool {
	return slices.ContainsFunc(w.exclusions, func(e tablename.Name) bool {
		return other.mayTake(e) && !slices.ContainsFunc(other.exclusions, func(own tablename.Name) bool { return own.Key() == e.Key() })
	})
}

// neededBeside returns the statements that the table needs in addition to the wildcards that take it, and whether any will do.
func (t *table) neededBeside(wildcards []mapping) (needed []mapping, ok bool) {
	own := t.statements()
	needed = slices.DeleteFunc(slices.Clone(own), func(m mapping) bool { return slices.Contains(wildcards, m) })
	if len(needed) == len(own)-len(wildcards) {
		return needed, true
	}
	return nil, slices.EqualFunc(own, wildcards, func(a, b mapping) bool { return t.signature(a) == t.signature(b) })
}

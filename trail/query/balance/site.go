package balance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
)

// Each table is tried against each wildcard of its schema. A table's statements are tried against
// each other, and so are the wildcards of a block. These limits bound the time that takes.
const (
	maxWildcardsInSchema  = 1000
	maxWildcards          = 20_000
	maxStatementsForTable = 2 * MaxProcesses
	maxMatches            = 2_000_000
)

// Site is the groups that share one load: Replicats, Extracts or pumps.
type Site struct {
	Files []*params.File
	Kind  ogg.Kind
	// Paths lists every file that was read.
	Paths []string

	leftOut []*params.File
}

// ReadSite reads parameter files. Where there are Replicats and Extracts it takes the Replicats, unless the
// target is Extract. It leaves out pumps where there are other Extracts, as a pump carries its Extract's rows again.
func ReadSite(ctx context.Context, target Target, paths ...string) (*Site, error) {
	kind := ogg.Replicat
	if target == Extract {
		kind = ogg.Extract
	}
	files, leftOut, err := params.ReadAll(ctx, kind, paths...)
	if err != nil {
		return nil, err
	}
	if target != "" && files[0].Kind != kind {
		return nil, fmt.Errorf("%s is a file for %s, and the plan is for %s", files[0].Paths[0], files[0].Kind, kind)
	}
	s := &Site{Files: files, Kind: files[0].Kind, leftOut: leftOut}
	for _, f := range slices.Concat(files, leftOut) {
		s.Paths = append(s.Paths, f.Paths...)
	}
	// It is safe to take a primary Extract for a pump here, as a group that is left out stays as it is.
	s = s.without("seems to be for a pump", func(group int) bool {
		f := files[group]
		return f.Source() == params.FromTrail || f.Source() == params.FromEither && f.Has("RMTTRAIL")
	})
	return s, s.checkWildcards()
}

// without returns the site without some groups, unless that would leave none.
func (s *Site) without(why string, isLeftOut func(group int) bool) *Site {
	rest := &Site{Kind: s.Kind, Paths: s.Paths, leftOut: slices.Clone(s.leftOut)}
	for group, f := range s.Files {
		if isLeftOut(group) {
			rest.leftOut = append(rest.leftOut, &params.File{Paths: f.Paths, Group: f.Group, LeftOut: why})
		} else {
			rest.Files = append(rest.Files, f)
		}
	}
	if len(rest.Files) == 0 {
		return s
	}
	return rest
}

// withoutOtherTrails leaves out the groups that map no table of the trail. A file does not say
// which trail its group reads, and tables that moved between the readers of two would get no more rows.
func (s *Site) withoutOtherTrails(seen []*Table) *Site {
	readsTrail := map[int]bool{}
	for _, t := range seen {
		for _, h := range t.today {
			readsTrail[h.group] = true
		}
	}
	// Groups that share a table by ranges read one trail.
	var ranged []mapping
	for group, f := range s.Files {
		for _, statement := range f.Statements {
			if statement.Range.Of > 1 {
				ranged = append(ranged, mapping{statement, group})
			}
		}
	}
	for _, set := range groupBy(ranged, func(m mapping) string { return m.Source.Key() }) {
		if slices.ContainsFunc(set, func(m mapping) bool { return readsTrail[m.group] }) {
			for _, m := range set {
				readsTrail[m.group] = true
			}
		}
	}
	return s.without("maps no table of this trail, so it may be for another", func(group int) bool { return !readsTrail[group] })
}

// Source says what the site's Extracts read, if all their files tell the same.
func (s *Site) Source() params.Source {
	source := s.Files[0].Source()
	if slices.ContainsFunc(s.Files, func(f *params.File) bool { return f.Source() != source }) {
		return params.FromEither
	}
	return source
}

func (s *Site) checkWildcards() error {
	wildcards := only(s.names(), (*Table).isWildcard)
	bySchema := map[string]int{} // with "" for those that may be in any
	most := 0
	for _, t := range wildcards {
		schema := params.Schema(t.written)
		bySchema[schema]++
		if schema != "" {
			most = max(most, bySchema[schema])
		}
	}
	if most+bySchema[""] > maxWildcardsInSchema || len(wildcards) > maxWildcards {
		return fmt.Errorf("the parameter files pass the limit of %d wildcards for one schema, or %d in all", maxWildcardsInSchema, maxWildcards)
	}
	return nil
}

// lookUp finds the statements that take a table, and so who has it today.
func (s *Site) lookUp(t *Table) error {
	t.mappings = nil
	for group, f := range s.Files {
		statements, err := f.StatementsFor(t.parts)
		if err != nil {
			return err
		}
		for _, statement := range statements {
			if t.isKindOf(statement) {
				t.mappings = append(t.mappings, mapping{statement, group})
			}
		}
	}
	if len(t.mappings) > maxStatementsForTable {
		return t.mappings[0].Errorf("%s passes the limit of %d statements for one table", t.Name, maxStatementsForTable)
	}
	t.today = holdersOf(t.mappings)
	return nil
}

// homeOf says where a table's changes go today.
func (s *Site) homeOf(t *Table) (groups home, err error) {
	err = s.lookUp(t)
	for _, h := range t.today {
		if h.Spread() && h.group != t.mappings[0].group { // ranges within one group split no transaction
			return several, err
		}
		groups += home(s.Files[h.group].Group + " ")
	}
	return groups, err
}

// withNamed returns the trail's tables, then those that only the files name.
func (s *Site) withNamed(seen []*Table) []*Table {
	all := slices.Clone(seen)
	listed := map[string][]*Table{} // by name in upper case
	for _, t := range seen {
		listed[t.upperName()] = append(listed[t.upperName()], t)
	}
	for _, t := range s.names() {
		t.parts = t.written.Folded()
		t.Name = strings.Join(t.parts, ".")
		isSame := func(other *Table) bool {
			return slices.Equal(other.parts, t.parts) || !other.unseen && t.written.MatchParts(other.parts)
		}
		if key := t.upperName(); !slices.ContainsFunc(listed[key], isSame) {
			listed[key] = append(listed[key], t)
			all = append(all, t)
		}
	}
	return all
}

// names gives a table for each name or pattern in the files. Those of statements come first, as they tell a sequence from a table.
func (s *Site) names() (tables []*Table) {
	for _, f := range s.Files {
		for _, statement := range f.Statements {
			tables = append(tables, &Table{written: statement.Source, unseen: true, isSequence: statement.Keyword == "SEQUENCE"})
		}
	}
	for _, f := range s.Files {
		add := func(name tablename.Name) {
			// A name that has no catalog where the statements do, or the reverse, gets no table: StatementsFor judges it against the known ones.
			if len(name) == len(f.Statements[0].Source) {
				tables = append(tables, &Table{written: name, unseen: true})
			}
		}
		for _, e := range f.Exclusions {
			add(e.Tables)
		}
		for _, name := range f.DDL.Excluded {
			add(name)
		}
	}
	return tables
}

func (s *Site) describe(m mapping) string {
	return fmt.Sprintf("%s (%s)", s.Files[m.group].Group, m.Place)
}

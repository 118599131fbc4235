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

// Each table is tried against each wildcard of its schema, and its statements against each other.
// These limits keep the time in step with the size of the files.
const (
	maxWildcardsInSchema  = 1000
	maxStatementsForTable = 2 * MaxProcesses
	maxMatches            = 2_000_000
)

// Site is the groups that share one load: Replicats, Extracts or pumps.
type Site struct {
	Files   []*params.File
	Kind    ogg.Kind
	LeftOut []params.LeftOut
}

// ReadSite reads parameter files. Of both kinds it takes the Replicats, unless the
// target is Extract. An Extract and its pump carry the same rows, so of both it takes the Extracts.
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
	s := &Site{Files: files, Kind: files[0].Kind, LeftOut: leftOut}
	s = s.without(whyPump)
	return s, s.checkWildcards()
}

// whyPump says why an Extract is left out beside others, or returns "". It is safe to
// take a primary Extract for a pump here, as a group that is left out stays as it is.
func whyPump(f *params.File) string {
	switch source := f.Source(); {
	case f.Kind != ogg.Extract:
	case source == params.FromTrail:
		return "for a pump"
	case source == params.FromEither && f.Has("RMTTRAIL"):
		return "has RMTTRAIL, so it may be for a pump"
	}
	return ""
}

// without returns the site without the groups for which there is a reason, unless that would leave none.
func (s *Site) without(reason func(*params.File) string) *Site {
	rest := &Site{Kind: s.Kind, LeftOut: slices.Clone(s.LeftOut)}
	for _, f := range s.Files {
		if why := reason(f); why != "" {
			rest.LeftOut = append(rest.LeftOut, params.LeftOut{Path: f.Paths[0], Why: why, Group: f.Group})
		} else {
			rest.Files = append(rest.Files, f)
		}
	}
	if len(rest.Files) == 0 {
		return s
	}
	return rest
}

// withoutStrangers leaves out the groups that map no table of the trail. A file does not say
// which trail its group reads, and tables that moved between the readers of two would get no more rows.
func (s *Site) withoutStrangers(seen []*Table) *Site {
	// Groups that share a table by ranges read one trail. The number after the last group's stands for this trail.
	var sameTrail sets
	thisTrail := len(s.Files)
	firsts := map[string]int{}
	for group, f := range s.Files {
		for _, statement := range f.Statements {
			if statement.Range.Of > 1 {
				joinFirst(&sameTrail, firsts, statement.Source.Key(), group)
			}
		}
	}
	for _, t := range seen {
		for _, h := range t.Today {
			sameTrail.join(h.Group, thisTrail)
		}
	}
	return s.without(func(f *params.File) string {
		if sameTrail.find(slices.Index(s.Files, f)) == sameTrail.find(thisTrail) {
			return ""
		}
		return "maps no table of this trail, so it may be for another"
	})
}

// Source says what the site's Extracts read, if all their files tell the same.
func (s *Site) Source() params.Source {
	source := s.Files[0].Source()
	if slices.ContainsFunc(s.Files, func(f *params.File) bool { return f.Source() != source }) {
		return params.FromEither
	}
	return source
}

// Paths returns every file that was read.
func (s *Site) Paths() (paths []string) {
	for _, f := range s.Files {
		paths = append(paths, f.Paths...)
	}
	for _, f := range s.LeftOut {
		paths = append(paths, f.Path)
	}
	return paths
}

func (s *Site) checkWildcards() error {
	counts := map[string]int{} // by schema, with "" for those that may be in any
	most := 0
	for _, n := range s.names() {
		if !n.name.IsPattern() {
			continue
		}
		schema := params.Schema(n.name)
		counts[schema]++
		if schema != "" {
			most = max(most, counts[schema])
		}
		if most+counts[""] > maxWildcardsInSchema {
			return n.Errorf("the statements and exclusions pass the limit of %d wildcards for one schema", maxWildcardsInSchema)
		}
	}
	return nil
}

// lookUp finds the statements that take a table, and so who has it today.
func (s *Site) lookUp(t *Table) error {
	t.mappings = nil
	for group, f := range s.Files {
		statements, err := f.StatementsFor(t.Parts)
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
		return t.mappings[maxStatementsForTable].Errorf("%s passes the limit of %d statements for one table", t.Name, maxStatementsForTable)
	}
	t.Today = holdersOf(t.mappings)
	return nil
}

// homes says where each table's changes go today. Tables that go to the same groups have the same home.
func (s *Site) homes() homeFinder {
	homes := map[string]home{"": nowhere}
	return func(t *Table) (home, error) {
		if err := s.lookUp(t); err != nil {
			return nowhere, err
		}
		groups := ""
		for _, h := range t.Today {
			if h.Ranges > 1 && h.Group != t.mappings[0].group {
				return several, nil
			}
			groups += s.Files[h.Group].Group + " "
		}
		if _, known := homes[groups]; !known {
			homes[groups] = home(len(homes))
		}
		return homes[groups], nil
	}
}

// withNamed returns the trail's tables, then those that only the files name, all looked up.
func (s *Site) withNamed(ctx context.Context, seen []*Table) ([]*Table, error) {
	all := slices.Clone(seen)
	listed := map[string][]*Table{} // by name in upper case
	for _, t := range seen {
		listed[t.upperName()] = append(listed[t.upperName()], t)
	}
	for _, n := range s.names() {
		parts := n.name.Folded()
		t := &Table{Name: strings.Join(parts, "."), Parts: parts, Unseen: true, Sequence: n.isSequence, written: n.name}
		isSame := func(other *Table) bool {
			return slices.Equal(other.Parts, parts) || !other.Unseen && n.name.MatchParts(other.Parts)
		}
		if key := t.upperName(); !slices.ContainsFunc(listed[key], isSame) {
			listed[key] = append(listed[key], t)
			all = append(all, t)
		}
	}
	return all, s.lookUpAll(ctx, all)
}

func (s *Site) lookUpAll(ctx context.Context, tables []*Table) error {
	matches := 0
	for _, t := range tables {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.lookUp(t); err != nil {
			return err
		}
		matches += len(t.mappings)
		if matches > maxMatches {
			return t.mappings[0].Errorf("the statements pass the limit of %d matches with tables", maxMatches)
		}
	}
	return nil
}

// writtenName is a name or a pattern in a file.
type writtenName struct {
	params.Place
	name       tablename.Name
	isSequence bool
}

// names lists those of statements first, as they tell a sequence from a table.
func (s *Site) names() (names []writtenName) {
	for _, f := range s.Files {
		for _, statement := range f.Statements {
			names = append(names, writtenName{statement.Place, statement.Source, statement.Keyword == "SEQUENCE"})
		}
	}
	for _, f := range s.Files {
		// A name that has no catalog where the statements do, or the reverse, is judged on the tables that it meets.
		parts := len(f.Statements[0].Source)
		for _, e := range f.Exclusions {
			if len(e.Tables) == parts {
				names = append(names, writtenName{Place: e.Place, name: e.Tables})
			}
		}
		for _, name := range f.DDL.Excluded {
			if len(name) == parts {
				names = append(names, writtenName{Place: f.DDL.Place, name: name})
			}
		}
	}
	return names
}

func (s *Site) describe(m mapping) string {
	return fmt.Sprintf("%s (%s)", s.Files[m.group].Group, m.Place)
}

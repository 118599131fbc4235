package balance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
	"logdump/trail/text"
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

	known map[string]*siteTable // by name in the trail
	homes map[string]home       // by the names of groups
	named func() ([]namedTable, error)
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
	s = s.without(IsPump, "for a pump")
	if err := s.checkWildcards(); err != nil {
		return nil, err
	}
	s.start(ctx)
	return s, nil
}

// IsPump reports whether an Extract seems to read a trail, which its file does not say:
// it has PASSTHRU, or it sends to another host and has nothing to say of a database's log.
func IsPump(f *params.File) bool {
	sends := f.Has("RMTTRAIL") && !f.Has("TRANLOGOPTIONS", "LOGALLSUPCOLS", "VAM")
	return f.Kind == ogg.Extract && (sends || f.Statements[0].IsUnder("PASSTHRU"))
}

// without returns the site without some groups, unless that would leave none.
func (s *Site) without(drop func(*params.File) bool, why string) *Site {
	rest := &Site{Kind: s.Kind, LeftOut: slices.Clone(s.LeftOut)}
	for _, f := range s.Files {
		if drop(f) {
			rest.LeftOut = append(rest.LeftOut, params.LeftOut{Path: f.Paths[0], Why: why, Group: f.Group})
		} else {
			rest.Files = append(rest.Files, f)
		}
	}
	if len(rest.Files) == 0 || len(rest.Files) == len(s.Files) {
		return s
	}
	return rest
}

// withoutStrangers leaves out the groups that map no table of the trail. A file does not say
// which trail its group reads, and tables that moved between the readers of two would get no more rows.
func (s *Site) withoutStrangers(ctx context.Context, load Load) (*Site, error) {
	// Groups that share a table by ranges read one trail. The number after the last group's stands for this trail.
	var sameTrail sets
	thisTrail := len(s.Files)
	named, err := s.named()
	if err != nil {
		return nil, err
	}
	for _, t := range named {
		for _, m := range t.mappings {
			if m.Range.Of > 1 {
				sameTrail.join(m.group, t.mappings[0].group)
			}
		}
	}
	for _, seen := range load.Tables {
		t, err := s.tableOf(seen)
		if err != nil {
			return nil, err
		}
		for _, h := range t.holders() {
			sameTrail.join(h.Group, thisTrail)
		}
	}
	isStranger := func(f *params.File) bool {
		return sameTrail.find(slices.Index(s.Files, f)) != sameTrail.find(thisTrail)
	}
	rest := s.without(isStranger, "maps no table of this trail, so it may be for another")
	if rest != s {
		rest.start(ctx)
	}
	return rest, nil
}

func (s *Site) noteOnLeftOut() string {
	var files []string
	for _, f := range s.LeftOut {
		files = append(files, f.String())
	}
	return "Left out: " + text.FirstFew(files, 25)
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

// start looks up the files' own names while the trail is read.
func (s *Site) start(ctx context.Context) {
	s.known = map[string]*siteTable{}
	s.homes = map[string]home{}
	s.named = sync.OnceValues(func() ([]namedTable, error) { return s.lookUpNames(ctx) })
	go func() { _, _ = s.named() }() // the next call gets the same result
}

// lookUp finds the statements that take a table.
func (s *Site) lookUp(t *siteTable) error {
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
	return nil
}

// tableOf returns a table of the trail with its statements.
func (s *Site) tableOf(seen *Table) (*siteTable, error) {
	t := s.known[seen.Name]
	if t == nil {
		t = &siteTable{Table: seen}
		if err := s.lookUp(t); err != nil {
			return nil, err
		}
		s.known[seen.Name] = t
	}
	t.Table = seen
	return t, nil
}

// homeOf says where a table's changes go today. Tables that go to the same groups have the same home.
func (s *Site) homeOf(seen *Table) (home, error) {
	t, err := s.tableOf(seen)
	if err != nil {
		return nowhere, err
	}
	var groups []string
	for _, holder := range t.holders() {
		if holder.Ranges > 1 && holder.Group != t.mappings[0].group {
			return several, nil
		}
		groups = append(groups, s.Files[holder.Group].Group)
	}
	key := strings.Join(groups, " ")
	if key != "" && s.homes[key] == nowhere {
		s.homes[key] = home(len(s.homes) + 1)
	}
	return s.homes[key], nil
}

// tables returns those of the trail, then those that only the files name.
func (s *Site) tables(load Load) (all []*siteTable, err error) {
	seen := make(map[string][]*siteTable, len(load.Tables)) // by name in upper case
	for _, table := range load.Tables {
		t, err := s.tableOf(table)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
		key := t.upperName()
		seen[key] = append(seen[key], t)
	}
	named, err := s.named()
	if err != nil {
		return nil, err
	}
	for _, n := range named {
		switch {
		case slices.ContainsFunc(seen[n.upperName()], func(t *siteTable) bool { return n.name.MatchParts(t.Parts) }):
		case n.err != nil:
			return nil, n.err
		default:
			all = append(all, n.siteTable)
		}
	}
	return all, nil
}

// unseenTables returns the mapped tables that the files name in full, and the trail does not have.
func (s *Site) unseenTables(load Load) (unseen []*Table, err error) {
	tables, err := s.tables(load)
	for _, t := range tables {
		if t.name != nil && t.isPlanned() {
			unseen = append(unseen, t.Table)
		}
	}
	return unseen, err
}

// namedTable is a name in the files. Its error counts only if the trail has no table for it.
type namedTable struct {
	*siteTable
	err error
}

func (s *Site) lookUpNames(ctx context.Context) ([]namedTable, error) {
	var named []namedTable
	listed := map[string]bool{}
	matches := 0
	for _, n := range s.names() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		parts := n.name.Folded()
		key := strings.Join(parts, "\x00")
		if listed[key] {
			continue
		}
		listed[key] = true
		table := &Table{Name: strings.Join(parts, "."), Parts: parts, Unseen: true, Sequence: n.isSequence}
		t := &siteTable{Table: table, name: n.name}
		named = append(named, namedTable{t, s.lookUp(t)})
		matches += len(t.mappings)
		if matches > maxMatches {
			return nil, n.Errorf("the statements pass the limit of %d matches with tables", maxMatches)
		}
	}
	return named, nil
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

package params

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/tablename"
)

// Maps reports whether the group acts on changes to a table, named as in the trail,
// if only on a part of its rows. The error says why that cannot be told.
func (f *File) Maps(table string) (bool, error) {
	statements, err := f.StatementsFor(tablename.Split(table))
	return len(statements) > 0, err
}

// StatementsFor returns the statements that take a table, in the file's order. It fails if that
// depends on a catalog that only one of the two names has, or on a GLOBALS that was not found.
func (f *File) StatementsFor(table []string) ([]*Statement, error) {
	var found []*Statement
	for _, s := range f.statements.Candidates(table) {
		if !s.Source.MatchEnd(table) {
			continue
		}
		excluded, err := f.excludes(s, table)
		switch {
		case err != nil:
			return nil, err
		case excluded:
		case len(s.Source) != len(table):
			return nil, unlikeNames(s.Place, s.Source, table)
		default:
			found = append(found, s)
		}
	}
	return found, nil
}

// excludes reports whether an exclusion takes the table away from the statement.
func (f *File) excludes(s *Statement, table []string) (excluded bool, doubt error) {
	namedInFull := !s.Source.IsPattern()
	if namedInFull && f.Globals == SparesNamed {
		return false, nil
	}
	for _, e := range f.exclusions.Candidates(table) {
		switch {
		case e.Trail != 0 && e.Trail != s.Trail:
		case len(e.Tables) > len(table) || !e.Tables.MatchEnd(table):
		case len(e.Tables) < len(table):
			doubt = unlikeNames(e.Place, e.Tables, table)
		case namedInFull && f.Globals == NoGlobals:
			return false, e.Errorf("cannot tell whether this exclusion holds for %s, which %s names in full: that depends on "+
				"EXCLUDEWILDCARDOBJECTSONLY in GLOBALS. Put the site's GLOBALS, or an empty one, in this folder or the one above",
				strings.Join(table, "."), s.Place)
		default:
			return true, nil
		}
	}
	return false, doubt
}

func unlikeNames(at Place, name tablename.Name, table []string) error {
	part := "catalog"
	if min(len(name), len(table)) == 1 {
		part = "schema"
	}
	return at.Errorf("cannot tell whether %s stands for %s, as only one of them names a %s: write the name as the trail has it",
		name, strings.Join(table, "."), part)
}

// Globals is what the site's GLOBALS file says of a table that is both excluded and named in full.
type Globals int

const (
	// NoGlobals says that none was found, that it cannot be read, or that two disagree.
	NoGlobals Globals = iota
	// ExcludesNamed is GoldenGate's default.
	ExcludesNamed
	// SparesNamed is EXCLUDEWILDCARDOBJECTSONLY.
	SparesNamed
)

// readGlobals looks beside the file, as in a deployment's etc/conf/ogg, and in the folder above, as in a classic home.
func (f *File) readGlobals(ctx context.Context) {
	folder := filepath.Dir(f.Paths[0])
	var answers []Globals
	for _, path := range []string{filepath.Join(folder, "GLOBALS"), filepath.Join(folder, "..", "GLOBALS")} {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		answer := ExcludesNamed
		r := newReader(ctx, path, func(_ Place, keyword, value string) error {
			if keyword == "EXCLUDEWILDCARDOBJECTSONLY" {
				answer = SparesNamed
			} else if strings.Contains(keyword+strings.ToUpper(value), "WILDCARD") && answer != SparesNamed {
				answer = NoGlobals // it is misspelt, or lines have run together
			}
			return nil
		})
		if r.readFile(path) != nil {
			answer = NoGlobals
		}
		answers = append(answers, answer)
		f.Paths = append(f.Paths, r.paths...)
	}
	if len(slices.Compact(answers)) == 1 {
		f.Globals = answers[0]
	}
}

// Index finds, among thousands of values that each have a name or a pattern, the few that may match a table.
type Index[V any] struct {
	values []V
	// numbers is by schema and table in upper case, with "" for a part that may be any.
	numbers map[[2]string][]int
}

// Add adds a value under its name.
func (x *Index[V]) Add(name tablename.Name, value V) {
	key := [2]string{Schema(name)}
	if last := name[len(name)-1]; !last.IsPattern() {
		key[1] = strings.ToUpper(last.Text)
	}
	if x.numbers == nil {
		x.numbers = map[[2]string][]int{}
	}
	x.numbers[key] = append(x.numbers[key], len(x.values))
	x.values = append(x.values, value)
}

// Candidates returns the values whose names may end as the table's does, in the order in which they were added.
func (x *Index[V]) Candidates(table []string) []V {
	if len(table) < 2 || len(x.values) == 0 {
		return x.values
	}
	schema := strings.ToUpper(table[len(table)-2])
	name := strings.ToUpper(table[len(table)-1])
	var numbers []int
	for _, key := range [][2]string{{schema, name}, {schema, ""}, {"", name}, {"", ""}} {
		numbers = append(numbers, x.numbers[key]...)
	}
	slices.Sort(numbers)
	var values []V
	for _, number := range slices.Compact(numbers) {
		values = append(values, x.values[number])
	}
	return values
}

// Schema returns the schema that a name is in, in upper case, or "" if it may be in any.
func Schema(name tablename.Name) string {
	if len(name) < 2 || name[len(name)-2].IsPattern() {
		return ""
	}
	return strings.ToUpper(name[len(name)-2].Text)
}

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
	for _, s := range f.statements.Near(AnyCase(table)) {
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

// excludes reports whether an exclusion takes the table away from the statement. Doubt says why that cannot be told.
func (f *File) excludes(s *Statement, table []string) (excluded bool, doubt error) {
	namedInFull := !s.Source.IsPattern()
	if namedInFull && f.Globals == SparesNamed {
		return false, nil
	}
	for _, e := range f.exclusions.Near(AnyCase(table)) {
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
	return at.Errorf("cannot tell whether %s stands for %s, as one has more parts: write the name as the trail has it", name, strings.Join(table, "."))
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
		paths, err := readParameters(ctx, path, func(_ Place, keyword, value string) error {
			if keyword == "EXCLUDEWILDCARDOBJECTSONLY" {
				answer = SparesNamed
			} else if strings.Contains(keyword+strings.ToUpper(value), "WILDCARD") && answer != SparesNamed {
				answer = NoGlobals // it is misspelt, or lines have run together
			}
			return nil
		})
		if err != nil {
			answer = NoGlobals
		}
		answers = append(answers, answer)
		f.Paths = append(f.Paths, paths...)
	}
	if len(slices.Compact(answers)) == 1 { // there is one file, or the two agree
		f.Globals = answers[0]
	}
}

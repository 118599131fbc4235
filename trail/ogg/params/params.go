// Package params reads what the parameter file of a Replicat or an Extract
// says about mapping: which tables it takes, to where, and through which clauses.
//
// Other parameters are passed over. What might bear on mapping and is not
// understood is refused. Any word of a file may be a password, so an error
// gives the file and line, and quotes only keywords that this package knows.
package params

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"logdump/trail"
	"logdump/trail/ogg"
)

// File is one group's parameters, with includes followed and macros expanded.
type File struct {
	// Paths lists the file itself, then those that it includes.
	Paths []string
	// Group is in upper case. Where no line names it, the file's name does.
	Group      string
	Kind       ogg.Kind
	Statements []*Statement
	Exclusions []*Exclusion
	// Trails counts the trails that an Extract writes.
	Trails   int
	DDL      DDL
	Settings []Setting

	statements, exclusions index
}

// Place is a line of a file. For the text of a macro, it is the line that calls it.
type Place struct {
	Path string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// Errorf returns an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Exclusion is a MAPEXCLUDE or one of its relatives.
type Exclusion struct {
	Place
	Tables Name
	// Trail is the number, from 1, of the one trail for which it holds, or 0 for all.
	Trail int
}

var errNoMapping = errors.New("it has no MAP, TABLE or SEQUENCE statement")

// Read reads one parameter file.
func Read(path string) (*File, error) {
	r := newReader(path)
	if err := r.readFile(path); err != nil {
		return nil, err
	}
	return r.finish()
}

// ReadAll reads the files of several groups. Of those that a pattern such as
// dirprm/*.prm matches, it leaves out Manager's and those that others include.
func ReadAll(patterns ...string) (files []*File, err error) {
	attempts, included := readEach(patterns), map[string]bool{}
	for _, a := range attempts {
		if a.err == nil {
			for _, include := range a.file.Paths[1:] {
				included[absolute(include)] = true
			}
		}
	}
	for _, a := range attempts {
		if a.matched && (included[absolute(a.path)] || errors.Is(a.err, errNoMapping)) {
			continue
		}
		if a.err != nil {
			return nil, a.err
		}
		if i := slices.IndexFunc(files, func(f *File) bool { return f.Group == a.file.Group }); i < 0 {
			files = append(files, a.file)
		} else if other := files[i].Paths[0]; absolute(other) != absolute(a.path) {
			return nil, fmt.Errorf("%s and %s are both for the group %s: name only one", other, a.path, a.file.Group)
		}
	}
	if files == nil && len(patterns) > 0 {
		return nil, fmt.Errorf("no file that %s matches has a MAP, TABLE or SEQUENCE statement", strings.Join(patterns, " or "))
	}
	return files, nil
}

type attempt struct {
	path    string
	matched bool // by a pattern, and not named
	file    *File
	err     error
}

func readEach(patterns []string) (attempts []attempt) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			paths = []string{pattern}
		}
		for _, path := range paths {
			attempts = append(attempts, attempt{path: path, matched: path != pattern})
		}
	}
	var readers sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i := range attempts {
		cores <- struct{}{}
		readers.Go(func() {
			attempts[i].file, attempts[i].err = Read(attempts[i].path)
			<-cores
		})
	}
	readers.Wait()
	return attempts
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // without a working folder, no file has been read
	return abs
}

// Maps reports whether the group may act on changes to a table, named as in
// the trail. It is true also for a part of the rows, and where there is doubt.
func (f *File) Maps(table string) bool {
	statements, err := f.StatementsFor(trail.SplitName(table))
	return len(statements) > 0 || err != nil
}

// StatementsFor returns the statements that take a table, in the file's order.
// It fails if that depends on a catalog that only one of the two names has.
func (f *File) StatementsFor(table []string) ([]*Statement, error) {
	var found []*Statement
	for _, i := range f.statements.candidates(table) {
		s := f.Statements[i]
		if !s.Source.MatchesEnd(table) {
			continue
		}
		excluded, err := f.excludes(table, s.Trail)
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

func (f *File) excludes(table []string, trail int) (excluded bool, doubt error) {
	for _, i := range f.exclusions.candidates(table) {
		switch e := f.Exclusions[i]; {
		case e.Trail != 0 && e.Trail != trail, len(e.Tables) > len(table), !e.Tables.MatchesEnd(table):
		case len(e.Tables) == len(table):
			return true, nil
		default:
			doubt = unlikeNames(e.Place, e.Tables, table)
		}
	}
	return false, doubt
}

func unlikeNames(at Place, name Name, table []string) error {
	return at.Errorf("cannot tell whether %s stands for %s, as only one of them names a %s: write the name as the trail has it",
		name, strings.Join(table, "."), map[bool]string{true: "schema", false: "catalog"}[min(len(name), len(table)) == 1])
}

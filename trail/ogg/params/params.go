// Package params reads the parameter file of a Replicat or an Extract: which tables
// it takes, to where, through which clauses, and under which other parameters.
//
// What might change which tables are mapped, and is not understood, is refused. Every
// other parameter is kept as a Setting, so that none is lost unseen. Any word of a file
// may be a password, so an error gives the file and line, and quotes no value.
package params

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/tablename"
)

// File is one group's parameters, with includes followed and macros expanded.
type File struct {
	// Paths lists the file itself, then the others that were read for it: its includes, and GLOBALS.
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
	Globals  Globals

	// purpose says what the file is for, if that is not a group that reads or writes a trail.
	purpose string
	// loaders names the Replicats that its RMTTASK starts for an initial load.
	loaders []string

	statements Index[*Statement]
	exclusions Index[*Exclusion]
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
	Tables tablename.Name
	// Trail is the number, from 1, of the one trail for which it holds, or 0 for all.
	Trail int
}

// LeftOut is a file that was named or matched, and is not taken.
type LeftOut struct {
	Path, Why string
	// Group is the group that it is for, if any.
	Group string
}

func (l LeftOut) String() string { return fmt.Sprintf("%s (%s)", l.Path, l.Why) }

// ReadAll reads the files of groups, from paths and from patterns such as dirprm/*.prm.
//
// A real folder holds more than those. Manager's file, and files that others include, are passed
// over. DEFGEN's, those of initial loads, old copies and those that map nothing are left out. If a kind is
// preferred and some file has it, so are those of the other kind. None of these need be readable.
func ReadAll(ctx context.Context, preferred ogg.Kind, patterns ...string) (files []*File, leftOut []LeftOut, err error) {
	attempts := readEach(ctx, patterns)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	attempts = withoutIncludes(attempts)
	markLoaders(attempts)
	markCopies(attempts)
	hasPreferred := slices.ContainsFunc(attempts, func(a attempt) bool { return a.Kind == preferred && a.purpose == "" }) && preferred != ""

	paths := map[string]string{} // by group
	for _, a := range attempts {
		path := a.Paths[0]
		switch {
		case a.purpose == forManager:
		case a.purpose != "":
			leftOut = append(leftOut, LeftOut{path, a.purpose, a.Group})
		case hasPreferred && a.Kind != "" && a.Kind != preferred:
			leftOut = append(leftOut, LeftOut{path, "for " + string(a.Kind), a.Group})
		case a.err != nil:
			return nil, nil, a.err
		case paths[a.Group] != "":
			return nil, nil, fmt.Errorf("%s and %s are both for the group %s: name only one", paths[a.Group], path, a.Group)
		default:
			paths[a.Group] = path
			files = append(files, a.File)
		}
	}
	if files == nil && len(patterns) > 0 {
		return nil, nil, noGroup(patterns, leftOut)
	}
	return files, leftOut, nil
}

// The purposes of files that are not a group's.
const (
	forManager     = "for Manager"
	forDefgen      = "for DEFGEN"
	forInitialLoad = "for an initial load"
	forNothing     = "with no MAP, TABLE or SEQUENCE statement"
)

func noGroup(patterns []string, leftOut []LeftOut) error {
	message := "no group that maps tables is in " + strings.Join(patterns, " or ")
	if len(leftOut) > 0 {
		message += fmt.Sprintf(": %s is a file %s", leftOut[0].Path, leftOut[0].Why)
	}
	return errors.New(message)
}

// attempt is a file as far as it could be read.
type attempt struct {
	*File
	err error
}

// readEach reads each file once.
func readEach(ctx context.Context, patterns []string) (attempts []attempt) {
	listed := map[string]bool{}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a bad pattern is tried as a path
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		for _, path := range matches {
			if !listed[absolute(path)] {
				listed[absolute(path)] = true
				attempts = append(attempts, read(ctx, path))
			}
		}
	}
	return attempts
}

func read(ctx context.Context, path string) attempt {
	in := newInterpreter(path)
	if strings.EqualFold(filepath.Base(path), "mgr.prm") {
		in.file.purpose = forManager
	}
	r := newReader(ctx, path, in.interpret)
	err := r.readFile(path)
	in.file.Paths = r.paths
	if err == nil {
		err = in.finish()
	}
	in.file.readGlobals(ctx)
	return attempt{in.file, err}
}

func withoutIncludes(attempts []attempt) []attempt {
	included := map[string]bool{}
	for _, a := range attempts {
		for _, path := range a.Paths[1:] {
			included[absolute(path)] = true
		}
	}
	// Files that include each other are kept, so that the loop is reported.
	return slices.DeleteFunc(attempts, func(a attempt) bool { return included[absolute(a.Paths[0])] && !errors.Is(a.err, errLoop) })
}

// markLoaders finds the Replicats of direct loads, whose own files look like any other.
func markLoaders(attempts []attempt) {
	var loaders []string
	for _, a := range attempts {
		loaders = append(loaders, a.loaders...)
	}
	for _, a := range attempts {
		if slices.Contains(loaders, a.Group) {
			a.purpose = forInitialLoad
		}
	}
}

// markCopies finds the files that name a group which also has a file of its own name, as GoldenGate reads that one.
func markCopies(attempts []attempt) {
	own := map[string]string{} // by folder and group, the path
	key := func(a attempt) string { return filepath.Join(filepath.Dir(a.Paths[0]), a.Group) }
	for _, a := range attempts {
		if strings.EqualFold(filepath.Base(a.Paths[0]), a.Group+".prm") {
			own[key(a)] = a.Paths[0]
		}
	}
	for _, a := range attempts {
		if path := own[key(a)]; path != "" && !strings.EqualFold(path, a.Paths[0]) {
			a.purpose = "for the same group as " + filepath.Base(path)
		}
	}
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // without a working folder, no file has been read
	return abs
}

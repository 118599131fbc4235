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

	// LeftOut says why the file is not taken as a group's, if it is not.
	LeftOut string

	// err is why it could not be read to its end.
	err error
	// loaders names the Replicats that its RMTTASK starts for an initial load.
	loaders []string

	statements Index[*Statement]
	exclusions Index[*Exclusion]
}

func (f *File) String() string { return fmt.Sprintf("%s (%s)", f.Paths[0], f.LeftOut) }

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

// ReadAll reads the files of groups, from paths and from patterns such as dirprm/*.prm.
//
// A real folder holds other files too. Manager's file, and files that others include, are skipped without a word.
// LeftOut lists DEFGEN's, those of initial loads, old copies and those that map nothing. If some file is of
// the preferred kind, it also lists those of the other kind. An error in a file that is left out is ignored.
func ReadAll(ctx context.Context, preferred ogg.Kind, patterns ...string) (files, leftOut []*File, err error) {
	all := readEach(ctx, patterns)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	leaveOutByOthers(all)
	hasPreferred := preferred != "" && slices.ContainsFunc(all, func(f *File) bool { return f.Kind == preferred && f.LeftOut == "" })
	paths := map[string]string{} // by group
	for _, f := range all {
		isOtherKind := hasPreferred && f.Kind != "" && f.Kind != preferred
		if isOtherKind && f.LeftOut == "" {
			f.LeftOut = "for " + string(f.Kind)
		}
		switch {
		case f.LeftOut != "":
			leftOut = append(leftOut, f)
		case f.err != nil:
			return nil, nil, f.err
		case paths[f.Group] != "":
			return nil, nil, fmt.Errorf("%s and %s are both for the group %s: name only one", paths[f.Group], f.Paths[0], f.Group)
		default:
			paths[f.Group] = f.Paths[0]
			files = append(files, f)
		}
	}
	if files == nil {
		return nil, nil, fmt.Errorf("no group that maps tables is in %s; left out: %v", strings.Join(patterns, " or "), leftOut)
	}
	return files, leftOut, nil
}

// readEach reads each file once, as far as it can, and passes over Manager's and those that others include.
func readEach(ctx context.Context, patterns []string) (files []*File) {
	listed, included := map[string]bool{}, map[string]bool{}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a bad pattern is tried as a path
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		for _, path := range matches {
			if listed[absolute(path)] || strings.EqualFold(filepath.Base(path), "mgr.prm") {
				continue
			}
			listed[absolute(path)] = true
			f := read(ctx, path)
			files = append(files, f)
			for _, other := range f.Paths[1:] {
				included[absolute(other)] = true
			}
		}
	}
	// Files that include each other are kept, so that the loop is reported.
	return slices.DeleteFunc(files, func(f *File) bool { return included[absolute(f.Paths[0])] && !errors.Is(f.err, errLoop) })
}

const forInitialLoad = "for an initial load"

// leaveOutByOthers sets LeftOut where only another file shows the reason: for the Replicats of direct loads,
// and copies of a group's file, as GoldenGate reads the one that has the group's name.
func leaveOutByOthers(files []*File) {
	var loaders []string
	own := map[string]string{} // by folder and group, the path
	key := func(f *File) string { return filepath.Join(filepath.Dir(f.Paths[0]), f.Group) }
	for _, f := range files {
		loaders = append(loaders, f.loaders...)
		if strings.EqualFold(filepath.Base(f.Paths[0]), f.Group+".prm") {
			own[key(f)] = f.Paths[0]
		}
	}
	for _, f := range files {
		if path := own[key(f)]; path != "" && !strings.EqualFold(path, f.Paths[0]) {
			f.LeftOut = "for the same group as " + filepath.Base(path)
		} else if slices.Contains(loaders, f.Group) {
			f.LeftOut = forInitialLoad
		}
	}
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // without a working folder, no file has been read
	return abs
}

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

package export

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/tablename"
)

// Rename gives the tables that match a pattern another name, as MAP does.
type Rename struct {
	from  string
	match func(name string) bool
	to    tablename.Name
}

// NewRename reads a target, in which * stands for the same part of the table's
// own name, counted from the end. Match is the test of the pattern from.
func NewRename(from string, match func(name string) bool, to string) (Rename, error) {
	parts := tablename.Parse(to)
	isBad := func(part tablename.Part) bool {
		return part.Text == "" || strings.ContainsAny(part.Text, `?"`) || strings.Count(part.Text, "*") > 1
	}
	if len(parts) > 3 || slices.ContainsFunc(parts, isBad) {
		return Rename{}, fmt.Errorf("%q is not a name to rename to; write one like DW.ORDERS, DW.* or DW.OLD_*", to)
	}
	return Rename{from, match, parts}, nil
}

// renamer applies the renames for all workers, and remembers which were of use.
type renamer struct {
	renames []Rename
	used    []atomic.Bool
	missed  atomic.Bool // a table has kept its name
}

func newRenamer(renames []Rename) *renamer {
	return &renamer{renames: renames, used: make([]atomic.Bool, len(renames))}
}

func (r *renamer) apply(name string) string {
	for i, rename := range r.renames {
		if name != "" && rename.match(name) {
			r.used[i].Store(true)
			return rename.to.For(tablename.Split(name)).InTrail()
		}
	}
	r.missed.Store(true)
	return name
}

func (r *renamer) unused() (patterns []string) {
	for i, rename := range r.renames {
		if !r.used[i].Load() {
			patterns = append(patterns, rename.from)
		}
	}
	return patterns
}

// checkPatterns fails if a pattern matches no table of the trail while some table keeps its name.
// The pattern is then likely mistyped, and the script would run on the source's own table.
func (r *renamer) checkPatterns(t *trail.Trail) error {
	for i, rename := range r.renames {
		matches := func(table *trail.Table) bool { return rename.match(table.Name) }
		if r.missed.Load() && !r.used[i].Load() && !slices.ContainsFunc(t.Tables(), matches) {
			return fmt.Errorf("the pattern %s matches no table that was read, and some would keep their names", rename.from)
		}
	}
	return nil
}

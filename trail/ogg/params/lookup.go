package params

import (
	"slices"
	"strings"

	"logdump/trail"
)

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
	part := "catalog"
	if min(len(name), len(table)) == 1 {
		part = "schema"
	}
	return at.Errorf("cannot tell whether %s stands for %s, as only one of them names a %s: write the name as the trail has it",
		name, strings.Join(table, "."), part)
}

// index finds, among thousands of names, the few that a table may match.
type index struct {
	// numbers is by schema and table in upper case, with "" for a table that has a wildcard.
	numbers map[[2]string][]int
	others  []int
}

func (x *index) add(n Name, number int) {
	last := len(n) - 1
	if last == 0 || n[last-1].IsPattern() {
		x.others = append(x.others, number)
		return
	}
	key := [2]string{strings.ToUpper(n[last-1].Text)}
	if !n[last].IsPattern() {
		key[1] = strings.ToUpper(n[last].Text)
	}
	if x.numbers == nil {
		x.numbers = map[[2]string][]int{}
	}
	x.numbers[key] = append(x.numbers[key], number)
}

// candidates returns their numbers in order.
func (x *index) candidates(table []string) []int {
	last := len(table) - 1
	if last < 1 || x.numbers == nil {
		return x.others
	}
	schema := strings.ToUpper(table[last-1])
	numbers := x.numbers[[2]string{schema, strings.ToUpper(table[last])}]
	if patterns := x.numbers[[2]string{schema}]; len(patterns)+len(x.others) > 0 {
		numbers = slices.Concat(numbers, patterns, x.others)
		slices.Sort(numbers)
	}
	return numbers
}

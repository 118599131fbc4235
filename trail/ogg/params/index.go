package params

import (
	"slices"
	"strings"

	"logdump/trail/tablename"
)

// Index holds thousands of values, each under a table's name or a pattern. It finds the few that may overlap a given name.
type Index[V any] struct {
	// All has the values in the order in which they were added.
	All []V
	// The places in All, by schema and table in upper case, with "" for a part that may be any.
	byTable  map[[2]string][]int
	bySchema map[string][]int
}

// Add adds a value under its name.
func (x *Index[V]) Add(name tablename.Name, value V) {
	if x.All == nil {
		x.byTable = map[[2]string][]int{}
		x.bySchema = map[string][]int{}
	}
	schema := Schema(name)
	key := [2]string{schema, fixedPart(name, tablePart)}
	x.byTable[key] = append(x.byTable[key], len(x.All))
	x.bySchema[schema] = append(x.bySchema[schema], len(x.All))
	x.All = append(x.All, value)
}

// Near returns, in order, the values whose names may end as that one does.
func (x *Index[V]) Near(name tablename.Name) (values []V) {
	if len(x.All) == 0 {
		return nil
	}
	var places []int
	switch schema, table := Schema(name), fixedPart(name, tablePart); {
	case schema == "":
		return x.All
	case table == "":
		places = slices.Concat(x.bySchema[schema], x.bySchema[""])
	default:
		for _, key := range [][2]string{{schema, table}, {schema, ""}, {"", table}, {"", ""}} {
			places = append(places, x.byTable[key]...)
		}
	}
	slices.Sort(places)
	for _, place := range places {
		values = append(values, x.All[place])
	}
	return values
}

// AnyCase returns a name from a trail as one that ignores case, as an Index does.
func AnyCase(table []string) tablename.Name {
	name := make(tablename.Name, len(table))
	for i, part := range table {
		name[i].Text = part
	}
	return name
}

// Schema returns the schema that a name is in, in upper case, or "" if it may be in any.
func Schema(name tablename.Name) string { return fixedPart(name, schemaPart) }

// The parts of a name, counted from its end.
const tablePart, schemaPart = 1, 2

// fixedPart returns the n-th part from the end in upper case, or "" if that is missing or has a wildcard.
func fixedPart(name tablename.Name, n int) string {
	if len(name) < n || name[len(name)-n].IsPattern() {
		return ""
	}
	return strings.ToUpper(name[len(name)-n].Text)
}

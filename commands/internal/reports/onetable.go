package reports

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/tablename"
)

// startOnWholeTrail starts a question that reads all of the open trail, whatever the cursor and the filter.
// It fails if none is open, and remarks on files that will not be read.
func startOnWholeTrail(c *call.Call) error {
	if _, err := c.Sources(nil); err != nil {
		return err
	}
	c.RemarkOnMissingNext(trail.All(c.Trail))
	c.RemarkOnOtherFiles(c.Trail)
	return nil
}

// tableMatcher matches as FILENAME does, and a name with no schema in any schema.
func tableMatcher(table syntax.Table) func(name string) bool {
	if strings.Contains(table.Text, ".") {
		return table.Name.Match
	}
	anySchema := tablename.Parse("*." + table.Text)
	return func(name string) bool { return table.Name.Match(name) || anySchema.Match(name) }
}

// noTable is the error for a name that a pass over the whole trail has not met.
func noTable(c *call.Call, table syntax.Table, coverage trail.Coverage) error {
	if c.Cover(coverage) != nil {
		return fmt.Errorf("cannot tell: no table %s was found, but part of the trail cannot be read", table.Text)
	}
	var names []string
	for _, known := range c.Trail.Tables() {
		names = append(names, known.Name)
	}
	slices.Sort(names)
	if nearest := filter.NearestTable(table.Text, names); nearest != "" {
		return fmt.Errorf("the trail has no table %s; did you mean %s?", table.Text, nearest)
	}
	return fmt.Errorf("the trail has no table %s; TABLES lists them", table.Text)
}

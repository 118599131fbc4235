package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

// asking is one run of a command that reads the open trail.
type asking struct {
	*call.Call
	source trail.Selection
	damage call.DamageReport
}

// wholeTrail is for a question that neither the cursor nor the filter bears on.
func wholeTrail(c *call.Call, paths ...string) (*asking, error) {
	sources, err := c.Sources(paths)
	if err != nil {
		return nil, err
	} else if len(sources) > 1 {
		return nil, fmt.Errorf("those are %d trails; name one, such as %s", len(sources), sources[0].Trail.Name())
	}
	return &asking{Call: c, source: sources[0], damage: c.NewDamageReport()}, nil
}

// wholeHistory is wholeTrail for a question whose answer the other files of a series could change.
func wholeHistory(c *call.Call, command string) (*asking, error) {
	if err := c.Script.CheckMistake(command); err != nil {
		return nil, err
	}
	a, err := wholeTrail(c)
	if err != nil {
		return nil, err
	}
	c.RemarkOnOtherFiles(c.Trail)
	return a, nil
}

// noteDamage tells of a chunk's damage.
func (a *asking) noteDamage(c *trail.Chunk) {
	if c.Damage != nil {
		a.damage.Add(c.Damage)
	}
	a.NoteUnfinishedAgain(c.Unfinished)
}

// report is Call.Report for a result that damage makes incomplete.
func (a *asking) report(d call.Destination, write func(call.Report) error) error {
	return a.Report(d, call.SourcePaths(a.source), func(out call.Report) error {
		err := write(out)
		return cmp.Or(err, out.Err(), a.Cover(trail.Coverage{}), a.damage.Err())
	})
}

// tableMatcher matches as FILENAME does, and a name with no schema in any schema.
func tableMatcher(table *syntax.Table) func(name string) bool {
	if table == nil {
		return func(string) bool { return true }
	} else if strings.Contains(table.Text, ".") {
		return table.Match
	}
	anySchema := filter.NewTablePattern("*." + table.Text)
	return func(name string) bool { return table.Match(name) || anySchema.Match(name) }
}

// noTable is the error for a name that a pass over the whole trail has not met.
func (a *asking) noTable(table syntax.Table) error {
	if a.damage.Any() {
		return fmt.Errorf("cannot tell: no table %s was found, but part of the trail cannot be read", table.Text)
	}
	var names []string
	for _, t := range a.Trail.Tables() {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	if nearest := filter.NearestTable(table.Text, names); nearest != "" {
		return fmt.Errorf("the trail has no table %s; did you mean %s?", table.Text, nearest)
	}
	return fmt.Errorf("the trail has no table %s; TABLES lists them", table.Text)
}

package call

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// NoteStart says that a command covers only the rest of the trail, if that is so.
func (c *Call) NoteStart(source trail.Selection) {
	if !source.IsFromStart() {
		c.Note("from the cursor at %s on; POS FIRST goes to the start", source.From.Position)
	}
}

// NoteOtherFiles gives the OtherFiles warning.
func (c *Call) NoteOtherFiles(t *trail.Trail) error {
	warning, err := OtherFiles(t)
	if warning != "" {
		c.Note("%s", warning)
	}
	return err
}

// OtherFiles says that a trail is only a part of its series, or returns "".
func OtherFiles(t *trail.Trail) (warning string, err error) {
	series, err := t.Whole()
	if err != nil || len(t.Paths()) >= len(series.Paths()) {
		return "", err
	}
	prefix, _ := series.Prefix()
	return fmt.Sprintf("this covers %d of the series' %d files; OPEN %s for the whole story", len(t.Paths()), len(series.Paths()), syntax.Quote(prefix)), nil
}

// CheckListed fails where LIST has moved the cursor over records that a filtered command would
// then leave out. People list what a filter finds in order to act on those very records.
func (c *Call) CheckListed(command string) error { return c.checkShown("LIST", c.ListedFrom, command) }

// CheckShown is CheckListed for NEXT too. It is not for SAVE, which follows NEXT in the original's scripts.
func (c *Call) CheckShown(command string) error {
	return cmp.Or(c.CheckListed(command), c.checkShown("NEXT", c.NextFrom, command))
}

func (c *Call) checkShown(by string, from *trail.Position, command string) error {
	if from == nil || *from == c.Cursor.Position || !c.Filter.Active() {
		return nil
	}
	return fmt.Errorf("%s has moved the cursor, so %s would leave out the records that it showed. "+
		"Type POS %s to take them too, or POS %s to start at the last one; LIST ALL leaves the cursor alone", by, command, from, c.Cursor.Position)
}

// Cover tells what an answer does not cover. It returns what the command is to return: a failure if there was damage.
func (c *Call) Cover(coverage trail.Coverage) error {
	c.NoteUnfinishedAgain(coverage.Unfinished)
	if coverage.Abandoned > 0 {
		c.Note("left out %s that a restart abandoned", text.Count(coverage.Abandoned, "change"))
	}
	for _, why := range slices.Sorted(maps.Keys(coverage.Untested)) {
		c.Note("could not test %s: %s", text.Count(coverage.Untested[why], "change"), why)
	}
	for _, why := range slices.Sorted(maps.Keys(coverage.Undecoded)) {
		c.Note("for %s, %s", text.Count(coverage.Undecoded[why], "change"), why)
	}
	damage := c.NewDamageReport()
	for _, d := range coverage.Damage {
		damage.Add(d)
	}
	damage.count = coverage.Damaged
	return damage.Err()
}

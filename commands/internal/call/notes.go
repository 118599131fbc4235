package call

import (
	"fmt"
	"maps"
	"slices"

	"logdump/commands/render"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/text"
)

// NoteSkipped names the files that a wildcard matched and that belong to no trail.
func (s *State) NoteSkipped(paths []string) {
	for _, path := range paths {
		s.Note("skipped %s, which is not named like a trail file", path)
	}
}

// NoteUnfinished says, once, that the newest record is still being written.
func (s *State) NoteUnfinished(d *trail.Damage) {
	if d != nil && (s.unfinished == nil || *s.unfinished != d.Position) {
		s.NoteUnfinishedAgain(d)
	}
}

// NoteUnfinishedAgain says so even if it has been said, for a result that lacks that record, as a count does.
func (s *State) NoteUnfinishedAgain(d *trail.Damage) {
	if d != nil {
		s.unfinished = &d.Position
		s.Note("%s", unfinishedText(d))
	}
}

// NoteNoDecoder says why some text is hex, if any is.
func (c *Call) NoteNoDecoder(problem string) {
	if problem != "" {
		c.Note("some text is written in hex: %s; %s", problem, render.CharsetHint)
	}
}

// NoteUntested counts, by cause, the records that a command of the original could not test.
func (c *Call) NoteUntested(untested map[trail.Doubt]int64) {
	for _, why := range slices.Sorted(maps.Keys(untested)) {
		c.Note("could not test %s: %s", text.Count(untested[why], "record"), why)
	}
}

// NoteNoTable is for a command of the original that has found nothing. It names the filter's tables that may be the cause.
func (c *Call) NoteNoTable(program *filter.Program, trails ...*trail.Trail) {
	for _, remark := range program.Unmatched(trails...) {
		c.Note("%s", remark)
	}
}

// NotePurged is for a plain LIST or SAVE. It says so if the filter asks for what lies before the oldest file.
func (c *Call) NotePurged(program *filter.Program) {
	if program.ReachesPurged(c.Ctx, trail.All(c.Trail)) {
		c.Note("%s", purgedText(c.Trail))
	}
}

func purgedText(t *trail.Trail) string {
	return fmt.Sprintf("the oldest file, number %d, starts later than what was asked for, so a part may be purged", t.Start().Seqno)
}

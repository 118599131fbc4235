package call

import (
	"fmt"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/text"
)

// NoteSkipped names the files that a wildcard matched beside a trail's.
func (s *State) NoteSkipped(paths []string) {
	for _, path := range paths {
		s.Note("skipped %s, which is not named like a trail file", path)
	}
}

// NoteUnfinished says, once, that the newest record is still being written.
func (s *State) NoteUnfinished(d *trail.Damage) {
	if d != nil && d.Position != s.unfinished {
		s.NoteUnfinishedAgain(d)
	}
}

// NoteUnfinishedAgain is NoteUnfinished for a result that is short by that record every time.
func (s *State) NoteUnfinishedAgain(d *trail.Damage) {
	if d != nil {
		s.unfinished = d.Position
		s.Note("%s ends in an unfinished record at RBA %d: it is still being written, or this is an early copy", d.Path, d.RBA)
	}
}

// NoteNoDecoder says why some text is hex, if any is.
func (c *Call) NoteNoDecoder(problem string) {
	if problem != "" {
		c.Note("some text is written in hex: %s", problem)
	}
}

// NoteNameless explains the changes that have no table, if there are any.
func (c *Call) NoteNameless(changes int64) {
	if changes > 0 {
		c.Note("cannot tell the table of %s: the file lacks the definition, as after damage; VERIFY says where", text.Count(changes, "change"))
	}
}

// NotePurged gives the PurgeWarnings.
func (c *Call) NotePurged(program *filter.Program, trails []*trail.Trail) {
	for _, warning := range c.PurgeWarnings(program, trails) {
		c.Note("%s", warning)
	}
}

// PurgeWarnings has a line for each trail that has lost files which the program asks about.
func (c *Call) PurgeWarnings(program *filter.Program, trails []*trail.Trail) (warnings []string) {
	for _, t := range trails {
		if program.ReachesPurged(c.Ctx, t) {
			warnings = append(warnings, fmt.Sprintf("the oldest file, number %d, starts later than the filter does, so what you asked for may be purged", t.Start().Seqno))
		}
	}
	return warnings
}

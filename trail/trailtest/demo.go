package trailtest

import (
	"strings"
	"testing"
)

// Demo is Oracle's demo trail, or its twin. The twin is built here, so a fresh clone has it. It has
// the real trail's tables, positions, lengths, times and CSNs, with invented rows and an invented host.
type Demo struct {
	Path  string
	words *strings.Replacer
}

// twinWords pairs what tests quote from the real trail with what stands in its place in the twin.
var twinWords = strings.NewReplacer(
	"WILL", "BELL", "JANE", "RUTH", "4a414e45", "52555448", "DAVE", "HUGO", "BILL", "JILL", "ANN", "IDA",
	"BG SOFTWARE", "QX HARDWARE", "ROCKY FLYER", "SUNNY BAKER", "NEW YORK", "NEW CITY", "new york", "new city",
	"1,752,000", "2,184,000", "2500000", "3100000", "14,000", "19,000", "]*600", "]*820",
	"1994-09-30 15:33:00", "2004-06-17 11:20:00", "1996/1/1", "2006/4/1",
	"AAKifQAAKAAAFDH", "AABcdeAAFAAAGhi", "ora1120i", "showroom", "ETEST", "EDEMO",
)

// Reword turns a test's command or expected text, which quotes the real trail, into that for this one.
func (d Demo) Reword(text string) string { return d.words.Replace(text) }

// OnDemoTrails runs a test on the twin, and on the real trail, which holds the twin to the truth.
func OnDemoTrails(t *testing.T, test func(*testing.T, Demo)) {
	t.Run("twin", func(t *testing.T) { test(t, Demo{twin().Save(t, t.TempDir()), twinWords}) })
	t.Run("real", func(t *testing.T) { test(t, Demo{RealTrail(t), strings.NewReplacer()}) })
}

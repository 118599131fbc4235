package trail

import (
	"fmt"
	"math"
	"time"

	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// This file finds what is lost between two files of a series. A missing file shows in their names. Two other
// losses leave every name and every record sound, and show only in the headers: a file that stands in another's
// place, and one that was copied before its writer was done. A walk returns all three as damage, so that
// whatever will not answer across a missing file will not answer across those.

// gap describes the files missing between two of a series, or returns nil.
func gap(earlier, later source.Member) *Damage {
	first, missing := earlier.MissingBefore(later)
	if missing == 0 {
		return nil
	}
	cause := "the file is missing"
	if missing > 1 {
		cause = fmt.Sprintf("this file and the next %d are missing", missing-1)
	}
	return &Damage{Kind: MissingFile, Path: first.Path, Position: Position{Seqno: first.Seqno}, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

// gapAfter returns what may be lost between the reader's file and the next, which must exist, or nil.
func (r *Reader) gapAfter() *Damage {
	files := r.trail.series.Files
	if d := gap(files[r.place], files[r.place+1]); d != nil {
		return d
	}
	d := hiddenGap(files, r.place)
	if d == nil || d.Kind != EarlyCopy {
		return d
	}
	endsInDamage := r.file.recordBefore(r.file.Size()) == NoRBA // which says that it is cut
	if endsInDamage || r.trail.trustsEnds {
		return nil
	}
	d.RBA = r.file.Size()
	return d
}

// TrustingEnds returns the same trail for a user who vouches that no file is an early copy, so that a transaction goes on across each.
func (t *Trail) TrustingEnds() *Trail {
	trusting := t.Fork()
	trusting.trustsEnds = true
	return trusting
}

// HiddenGaps returns the losses between files that only their headers show.
func (t *Trail) HiddenGaps() (all []*Damage) {
	for place := range len(t.series.Files) - 1 {
		if d := hiddenGap(t.series.Files, place); d != nil {
			all = append(all, d)
		}
	}
	return all
}

// CheckPlacesUpTo returns the first of the HiddenGaps before a file's start. A reader that stands
// there may not have had all that lies before it, as when the writer has begun again among old files.
func (t *Trail) CheckPlacesUpTo(seqno int) error {
	for _, d := range t.HiddenGaps() {
		if t.Compare(d.Position, Position{Seqno: seqno}) <= 0 {
			return d
		}
	}
	return nil
}

// EndsWithOlderFile reports whether the last file starts with a lower CSN than the first, which costs two headers.
func (t *Trail) EndsWithOlderFile() bool {
	step, ok := outlineOf(t.series.Newest().Path).FirstCSN.Compare(outlineOf(t.series.Files[0].Path).FirstCSN)
	return ok && step < 0
}

// CheckPlace returns damage if a file stands in another's place, and is not seen to come after the one before it.
// A walk that starts inside such a file meets nothing wrong, though what it reads may not be this trail's, or not its end.
func (t *Trail) CheckPlace(seqno int) error {
	place, err := t.series.Place(seqno)
	if err != nil || place == 0 {
		return nil // the walk says why
	}
	previous, file := t.series.Files[place-1], t.series.Files[place]
	earlier, own := outlineOf(previous.Path), outlineOf(file.Path)
	step, ok := own.FirstCSN.Compare(earlier.LastCSN)
	if ok && step >= 0 || gap(previous, file) != nil {
		return nil
	}
	if d := misplaced(earlier, own, file); d != nil {
		return d
	}
	return nil
}

// hiddenGap looks at the headers of a file and the next.
func hiddenGap(files []source.Member, place int) *Damage {
	file, next := files[place], files[place+1]
	own, later := outlineOf(file.Path), outlineOf(next.Path)
	if gap(file, next) != nil { // across which only the times can be held against each other
		return ofAnotherTrail(own, later, next)
	}
	if d := misplaced(own, later, next); d != nil {
		return d
	}
	if own.isClosed {
		return nil
	}
	// Two other causes must be ruled out: a writer that never closes its files, and a restart.
	earlier := outlineOf(files[max(place-1, 0)].Path)
	closesFiles := earlier.isClosed || later.isClosed
	if !closesFiles || ReadHeader(file.Path) == nil || !startsWithChange(next) {
		return nil
	}
	const cause = "the file may lack its last changes: the next one follows, but its header was never closed, as in an early copy or a saved piece"
	end := Position{file.Seqno, source.Shared.Size(file.Path)}
	return &Damage{Kind: EarlyCopy, Path: file.Path, Position: end, Cause: cause, Previous: NoRBA, Next: NoRBA, within: boundsBetween(earlier, later)}
}

// misplaced returns damage if the headers of a file and the next are not those of neighbours, or else nil.
func misplaced(own, later *outline, next source.Member) *Damage {
	if !own.isFollowedBy(later) {
		cause := fmt.Sprintf("by its header this is file %d, and the one before it is %d: a file was renamed or overwritten, so changes may be missing", later.seqno, own.seqno)
		return wrongFile(next, cause)
	}
	return ofAnotherTrail(own, later, next)
}

func ofAnotherTrail(own, later *outline, next source.Member) *Damage {
	if own.precedesAnother(later) && startsWithChange(next) {
		return wrongFile(next, "by its header it was begun long before the file before it ended: it may be of another trail, so changes may be missing")
	}
	return nil
}

// precedesAnother reports whether the next file is of another trail with the same name: both its first change and its
// creation come before this file's last change. A stretch that is sent again has only the first sign, and
// a source whose clock is ahead of the writer's only the second.
func (o *outline) precedesAnother(later *outline) bool {
	const tolerance = Timestamp(10 * time.Minute / time.Microsecond)
	if later.firstTime == 0 || later.created == 0 {
		return false
	}
	reached := o.firstTime // all that an open file tells, as that of a writer which has begun again among old files
	if o.hasBounds {
		reached = o.onward().Earliest
	}
	return max(later.firstTime, later.created)+tolerance < reached
}

func wrongFile(m source.Member, cause string) *Damage {
	return &Damage{Kind: WrongFile, Path: m.Path, Position: Position{Seqno: m.Seqno}, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

// isFollowedBy reports whether the numbers in two headers follow each other, as they also do in a
// series that was renumbered as a whole. It is true where either has none.
func (o *outline) isFollowedBy(later *outline) bool {
	const wrap = 1_000_000 // of a name with six digits
	return !o.hasSeqno || !later.hasSeqno || (o.seqno+1)%wrap == later.seqno%wrap
}

// boundsBetween bounds the changes between two files. An end that no header gives stays open.
func boundsBetween(earlier, later *outline) *Bounds {
	between := Bounds{Latest: math.MaxInt64}
	if earlier.hasBounds {
		between = earlier.onward()
	}
	if later.firstTime > 0 { // which a header has before it is closed
		between.LastCSN, between.Latest = later.FirstCSN, later.firstTime+ClockSlack
	}
	return &between
}

// startsWithChange reports whether a change, and not the record of a restart, follows a file's header and definitions.
func startsWithChange(m source.Member) bool {
	const startSize = 256 << 10
	f := startOf(m.Path, m.Seqno, startSize)
	if f.Header == nil {
		return false
	}
	f.order, _ = frame.OrderOf(f.data[f.Header.Size():])
	var rec Record
	for at := f.Header.Size(); f.read(at, &rec); at = rec.End().RBA {
		if rec.Type != Metadata {
			return rec.IsChange()
		}
	}
	return false
}

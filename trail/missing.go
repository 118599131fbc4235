package trail

import (
	"fmt"
	"math"

	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// MissingNext is a file after whose last byte the trail seems to go on in something that is not at hand.
// It is no damage, as a copy of a few closed files ends so. But no answer that reaches there is an all-clear.
type MissingNext struct {
	// After is the file's path, and Since its last time, or zero if the header has none that can be trusted.
	After string
	Since Timestamp
	Seqno int
	// IsEmpty says that the next file exists, with no bytes, and IsEarlyCopy that what is missing is the file's own end.
	IsEmpty, IsEarlyCopy bool
}

func (m *MissingNext) String() string {
	switch {
	case m.IsEarlyCopy:
		return fmt.Sprintf("file number %d seems to be an early copy, which may lack its last changes", m.Seqno)
	case m.IsEmpty:
		return fmt.Sprintf("the file after number %d is empty", m.Seqno)
	}
	return fmt.Sprintf("the file after number %d is missing", m.Seqno)
}

// MissingNext returns the first such place that the selection may reach beyond, or nil.
func (s Selection) MissingNext() *MissingNext {
	if missing := s.earlyCopy(); missing != nil {
		return missing
	}
	return s.missingEnd()
}

func (s Selection) endsIn(m source.Member) bool {
	return s.Until != nil && s.Trail.Compare(Position{Seqno: s.Until.Seqno}, Position{Seqno: m.Seqno}) <= 0
}

// earlyCopy finds a file that was copied before its writer had left it, and so is not closed, though the next one
// follows. Two things explain that otherwise: a restart, and a writer that closes no file, which its neighbours show.
func (s Selection) earlyCopy() *MissingNext {
	first, _ := s.Trail.series.Place(s.From.Seqno) // without that file it has none
	all := s.Trail.series.Files
	for i, o := range outlinesOf(s.files(true)) {
		place := first + i
		if o.isClosed || place == len(all)-1 || s.endsIn(all[place]) {
			continue
		}
		file, next := all[place], all[place+1]
		before, after := outlineOf(all[max(place-1, 0)].Path), outlineOf(next.Path)
		lost := Bounds{Latest: math.MaxInt64}
		if before.hasBounds {
			lost = before.onward()
		}
		if after.hasBounds {
			lost.LastCSN, lost.Latest = after.LastCSN, after.Latest
		}
		closesFiles := before.isClosed || after.isClosed
		if closesFiles && s.mayTake(lost) && followsWithNoRestart(file, next) {
			return &MissingNext{After: file.Path, Seqno: file.Seqno, IsEarlyCopy: true}
		}
	}
	return nil
}

// followsWithNoRestart is false also across a gap, where either file has no header, and where the next has no change at its start.
func followsWithNoRestart(file, next source.Member) bool {
	const start = 256 << 10
	f := startOf(next.Path, next.Seqno, start)
	if gap(file, next) != nil || f.Header == nil || ReadHeader(file.Path) == nil {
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

// missingEnd looks at the last file. A closed header shows that the writer has moved on from it, and so does an empty file after it.
func (s Selection) missingEnd() *MissingNext {
	files := s.Trail.series.Files
	last := files[len(files)-1]
	isEmpty := len(files) > 1 && source.Shared.Size(last.Path) == 0
	if isEmpty {
		last = files[len(files)-2]
	}
	if s.endsIn(last) {
		return nil
	}
	missing := &MissingNext{After: last.Path, Seqno: last.Seqno, IsEmpty: isEmpty}
	o := outlineOf(last.Path)
	if o.hasBounds {
		if !s.mayTake(o.onward()) {
			return nil
		}
		missing.Since = o.onward().Earliest
	}
	if !o.isClosed && !isEmpty {
		hasLater, hasLonger := last.Strays()
		if !hasLater && !hasLonger {
			return nil
		}
		missing.IsEarlyCopy = hasLonger
	}
	if s.Trail.HasLaterFile() {
		return nil
	}
	return missing
}

// HasLaterFile reports whether the series goes on, on disk, after the trail's newest file.
func (t *Trail) HasLaterFile() bool {
	// A fork, as the look adds new files. Where the folder cannot be listed, no later file is at hand.
	goesOn, _ := t.Fork().hasFileAfter(t.NewestSeqno())
	return goesOn
}

package trail

import (
	"fmt"
	"math"

	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// MissingNext says that the trail seems to go on after a file's last byte, though what follows is not on disk.
// It is no damage, as a copy of a few closed files ends so. But no answer that reaches there is an all-clear.
type MissingNext struct {
	// After is the file's path, and Since its last time, or zero if the header has none that can be trusted.
	After string
	Since Timestamp
	Seqno int
	// IsEmpty says that the next file exists, with no bytes, and IsEarlyCopy that what is missing is the file's own end.
	IsEmpty, IsEarlyCopy bool
	// IsReplaced says that another file has the next one's name.
	IsReplaced bool
}

// IsInside reports whether the files at hand lack changes, and not only the file after them. It is false of nil.
func (m *MissingNext) IsInside() bool { return m != nil && (m.IsEarlyCopy || m.IsReplaced) }

func (m *MissingNext) String() string {
	switch {
	case m.IsEarlyCopy:
		return fmt.Sprintf("file number %d seems to be an early copy, which may lack its last changes", m.Seqno)
	case m.IsReplaced:
		return fmt.Sprintf("by their headers, the file after number %d is not the one that follows it, as after a renaming", m.Seqno)
	case m.IsEmpty:
		return fmt.Sprintf("the file after number %d is empty", m.Seqno)
	}
	return fmt.Sprintf("the file after number %d is missing", m.Seqno)
}

// MissingNext returns the first such place that the selection may reach beyond, or nil.
func (s Selection) MissingNext() *MissingNext {
	files := s.filesOfStretch()
	outlines := outlinesOf(files)
	if missing := s.earlyCopy(outlines); missing != nil {
		return missing
	}
	if missing := s.replaced(files, outlines); missing != nil {
		return missing
	}
	return s.missingEnd()
}

func (s Selection) endsIn(m source.Member) bool {
	return s.Until != nil && s.Trail.Compare(Position{Seqno: s.Until.Seqno}, Position{Seqno: m.Seqno}) <= 0
}

// earlyCopy finds a file that was copied while it was still being written: its header is not closed, though the
// next file exists. Two other causes must be ruled out: a restart, and a writer that never closes its files.
func (s Selection) earlyCopy(outlines []*outline) *MissingNext {
	first, _ := s.Trail.series.Place(s.From.Seqno) // after an error, there are no files to loop over
	all := s.Trail.series.Files
	for i, o := range outlines {
		place := first + i
		if o.isClosed || place == len(all)-1 || s.endsIn(all[place]) {
			continue
		}
		file, next := all[place], all[place+1]
		earlier, later := outlineOf(all[max(place-1, 0)].Path), outlineOf(next.Path)
		closesFiles := earlier.isClosed || later.isClosed
		if closesFiles && s.mayTake(lostBetween(earlier, later)) && followsWithNoRestart(file, next) {
			return &MissingNext{After: file.Path, Seqno: file.Seqno, IsEarlyCopy: true}
		}
	}
	return nil
}

// replaced finds a gap that the names hide: they follow each other, and the numbers in the headers skip.
// A series that was renumbered as a whole has none.
func (s Selection) replaced(files []source.Member, outlines []*outline) *MissingNext {
	for i := 1; i < len(files); i++ {
		earlier, later := outlines[i-1], outlines[i]
		skips := earlier.hasSeqno && later.hasSeqno && later.seqno > earlier.seqno+1
		if !skips || gap(files[i-1], files[i]) != nil {
			continue
		}
		if s.mayTake(lostBetween(earlier, later)) {
			return &MissingNext{After: files[i-1].Path, Seqno: files[i-1].Seqno, IsReplaced: true}
		}
	}
	return nil
}

// lostBetween bounds the changes that may be missing between two files. A header with no bounds leaves its end open.
func lostBetween(earlier, later *outline) Bounds {
	lost := Bounds{Latest: math.MaxInt64}
	if earlier.hasBounds {
		lost = earlier.onward()
	}
	if later.hasBounds {
		lost.LastCSN, lost.Latest = later.LastCSN, later.Latest
	}
	return lost
}

// followsWithNoRestart reports whether next directly follows file and, after its definitions, starts with a change
// and not with the record of a restart. It is false where that cannot be told, as when either has no header.
func followsWithNoRestart(file, next source.Member) bool {
	const startSize = 256 << 10
	f := startOf(next.Path, next.Seqno, startSize)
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
	if !o.isClosed && !isEmpty { // only a stray file can show that there is more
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
	// hasFileAfter adds new files to its trail, so it gets a fork. Where the folder cannot be listed, no later file is at hand.
	goesOn, _ := t.Fork().hasFileAfter(t.NewestSeqno())
	return goesOn
}

package trail

import (
	"fmt"

	"logdump/trail/internal/source"
)

// MissingNext says that the trail seems to go on after its last file's last byte, though what follows is not on disk.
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

func (s Selection) endsIn(m source.Member) bool {
	return s.Until != nil && s.Trail.Compare(Position{Seqno: s.Until.Seqno}, Position{Seqno: m.Seqno}) <= 0
}

// MissingNext returns nil unless the selection may reach beyond the last file, and the trail goes on there.
// A closed header shows that the writer has moved on from it, and so does an empty file after it.
func (s Selection) MissingNext() *MissingNext {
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

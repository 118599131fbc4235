package trail

import (
	"context"
	"fmt"

	"logdump/trail/internal/source"
)

// fileDamage describes a fault of the file as a whole, which lies at its end.
func (f *File) fileDamage(kind DamageKind, length int64, cause string) *Damage {
	return &Damage{Kind: kind, Path: f.Path, Position: Position{f.Seqno, f.Size()}, Length: length, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

// endFault returns what is wrong with the file as a whole, or nil.
func (r *Reader) endFault(newest bool) *Damage {
	f := r.file
	unexplained := f.Shortfall() - r.index.lost - r.index.lostAtEnd
	switch {
	case f.source == nil:
		return f.fileDamage(Unreadable, 0, f.fault.Error())
	case f.fault != nil:
		return f.fileDamage(Compressed, 0, f.fault.Error())
	case f.Size() == 0 && !newest:
		return f.fileDamage(EmptyFile, 0, "the file is empty, though later ones exist")
	case unexplained > 0:
		return f.fileDamage(WrongSize, unexplained,
			fmt.Sprintf("%d bytes are lost without a trace: the file has %d, and its header says %d", unexplained, f.Size(), f.Size()+f.Shortfall()))
	}
	return nil
}

// isOpaque reports whether the file may hold records of which none can be read.
func (f *File) isOpaque() bool {
	if f.Header != nil || f.ordered {
		return false
	}
	return f.fault != nil || f.Size() > 0 && f.damage(0, f.Size()).Kind == Compressed
}

// wholeFault says why a file holds no record.
func (f *File) wholeFault() error {
	if f.fault != nil {
		return fmt.Errorf("%s: %w", f.Path, f.fault)
	}
	return fmt.Errorf("%s: %s", f.Path, f.damage(0, f.Size()).Cause)
}

// HiddenLoss returns the *Damage of a file from one position to another that
// has lost whole records. A walk sees that only at the file's end, but it may
// lie anywhere, and join the halves of two transactions.
func (t *Trail) HiddenLoss(ctx context.Context, from, to Position) error {
	place, err := t.series.Place(from.Seqno)
	if err != nil {
		return err
	}
	r := t.Reader(ctx, At(from))
	defer r.Close()
	for _, m := range t.series.Files[place:] {
		r.Seek(Between(Position{Seqno: m.Seqno}))
		_, err := r.File()
		if err == nil {
			err = r.hiddenLoss()
		}
		if err != nil || m.Seqno == to.Seqno {
			return err
		}
	}
	return nil
}

// hiddenLoss is HiddenLoss for the reader's file. It walks to the end only if the header shows a loss.
func (r *Reader) hiddenLoss() error {
	switch f := r.file; {
	case f.fault != nil && f.recordBefore(f.Size()) == NoRBA:
		return nil // the damage at its end names the fault
	case f.fault == nil && f.Shortfall() <= 0:
		return nil
	}
	if _, err := r.spanAt(r.file.Size() - 1); err != nil {
		return err
	}
	if d := r.endFault(false); d != nil {
		return d
	}
	return nil
}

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

// MissingNext is the end of a trail whose writer has moved on to a file that is not on disk, or is empty.
// It is no damage, as a copy of a few closed files ends so.
type MissingNext struct {
	// After is the path of the last file, and Since its last time, or zero if the header has none that can be trusted.
	After string
	Since Timestamp
	// Seqno is the number of the last file. IsEmpty says that the next exists, with no bytes.
	Seqno   int
	IsEmpty bool
}

func (m *MissingNext) String() string {
	if m.IsEmpty {
		return fmt.Sprintf("the file after number %d is empty", m.Seqno)
	}
	return fmt.Sprintf("the file after number %d is missing", m.Seqno)
}

// MissingNext returns nil unless the writer has moved on from the last file of the series, and the selection may reach
// beyond that. Three things show it: a closed header, an empty file, or a later name with something added, as aa000012.part.
func (s Selection) MissingNext() *MissingNext {
	files := s.Trail.series.Files
	last := files[len(files)-1]
	isEmpty := len(files) > 1 && source.Shared.Size(last.Path) == 0
	if isEmpty {
		last = files[len(files)-2]
	}
	if s.Until != nil && s.Trail.Compare(Position{Seqno: s.Until.Seqno}, Position{Seqno: last.Seqno}) <= 0 {
		return nil
	}
	missing := &MissingNext{After: last.Path, Seqno: last.Seqno, IsEmpty: isEmpty}
	if bounds, known := BoundsOnDisk(last.Path); known {
		rest := bounds.onward()
		if !s.mayTake(rest) {
			return nil
		}
		missing.Since = rest.Earliest
	}
	_, isClosed := ReadHeader(last.Path).FileSize()
	movedOn := isClosed || isEmpty || last.HasRenamedSuccessor()
	if !movedOn || s.Trail.HasLaterFile() {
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

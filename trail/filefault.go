package trail

import (
	"context"
	"fmt"

	"logdump/trail/format"
)

// fileDamage describes a fault of the file as a whole. Its position is the file's end.
func (f *File) fileDamage(kind DamageKind, length int64, cause string) *Damage {
	return &Damage{Kind: kind, Path: f.Path, Position: Position{f.Seqno, f.Size()}, Length: length, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

// endFault returns what is wrong with the file as a whole, or nil.
func (r *Reader) endFault(newest bool) *Damage {
	f := r.file
	unexplained := f.shortfall() - r.index.lost - r.index.lostAtEnd
	switch {
	case f.source == nil:
		return f.fileDamage(Unreadable, 0, f.fault.Error())
	case f.fault != nil:
		return f.fileDamage(Compressed, 0, f.fault.Error())
	case f.Size() == 0 && !newest:
		return f.fileDamage(EmptyFile, 0, "the file is empty, though later ones exist")
	case unexplained > 0:
		return f.fileDamage(WrongSize, unexplained,
			fmt.Sprintf("%d bytes are lost without a trace: the file has %d, and its header says %d", unexplained, f.Size(), f.Size()+f.shortfall()))
	}
	return nil
}

// isOpaque reports whether the file may hold records of which none can be read.
func (f *File) isOpaque() bool {
	if f.Header != nil || f.hasOrder {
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

// EndsLater reports whether a file's header says that it goes on after that CSN and time, so that a short file lacks its end.
// The time must agree: the last CSN is also missing where a hole has joined the end of its transaction to an earlier one.
func EndsLater(path string, csn format.ParsedCSN, at Timestamp) bool {
	h := ReadHeader(path)
	lastCSN, _ := h.Field(format.KeyLastCSN).Text()
	lastTime, hasTime := h.Field(format.KeyLastIOTime).Number()
	order, ok := csn.Compare(format.ParseCSN(lastCSN))
	isEarlier := hasTime && at < Timestamp(lastTime)
	return ok && order < 0 && isEarlier
}

// HiddenLoss checks the files from one position to another, and returns the *Damage of the first
// that has lost whole records. A walk reports such a loss only at the file's end, but the records
// may be missing anywhere, so that the start of one transaction runs into the end of another.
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
	case f.fault == nil && f.shortfall() <= 0:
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

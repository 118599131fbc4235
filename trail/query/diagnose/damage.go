package diagnose

import (
	"cmp"
	"context"
	"io"

	"logdump/trail"
	"logdump/trail/query/verify"
)

// maxFaults bounds the list that a FileCheck keeps.
const maxFaults = 3

// FileCheck is what a verification finds in the file that a message names.
type FileCheck struct {
	// Missing says why the trail has no such file, or is nil.
	Missing error
	// Faults is the first of the Count faults.
	Faults []*verify.Fault
	Count  int
}

// BadRecord is what lies where GoldenGate could read no record.
type BadRecord struct {
	// Damage is nil where this copy is sound. Its Kind is InsideRecord where only the position is wrong.
	Damage *trail.Damage
	// Unfinished says that Damage is a record at the trail's end which its writer may yet complete.
	Unfinished bool
	// Piece says that the record there is part of a large value.
	Piece bool
}

// IsDamage is false where the file is sound there, also if the position lies inside a record.
func (b *BadRecord) IsDamage() bool { return b.Damage != nil && b.Damage.Kind != trail.InsideRecord }

func (j *job) checkFile(ctx context.Context) error {
	if j.File == nil {
		return nil
	}
	check := &FileCheck{}
	j.FileCheck = check
	path, err := j.trail.Path(*j.File)
	if err != nil {
		check.Missing = err
		return nil
	}
	file, err := trail.Open(ctx, path)
	if err != nil {
		return err
	}
	file.SetKeys(j.settings.Keys)
	_, err = verify.Verify(ctx, file, j.settings, func(f *verify.Fault) error {
		check.Count++
		if check.Count <= maxFaults {
			check.Faults = append(check.Faults, new(*f))
		}
		return nil
	})
	return err
}

// readBadRecord tells damage from a position that is merely wrong.
func (j *job) readBadRecord(ctx context.Context) error {
	r, err := j.readerAt(ctx, j.At)
	if err != nil {
		return err
	}
	defer r.Close()
	b := &BadRecord{}
	j.BadRecord = b
	rec, err := r.Next()
	if inside := trail.AsDamage(err); inside != nil && inside.Kind == trail.InsideRecord {
		b.Damage = inside
		r.Seek(trail.At(trail.Position{Seqno: j.At.Seqno, RBA: inside.Previous}))
		if rec, err = r.Next(); err == nil {
			j.pointAt(rec)
		}
		return err
	}
	if err == nil && rec.Seqno != j.At.Seqno {
		return nil // the file ends there
	}
	if err == nil {
		j.pointAt(rec)
		b.Piece = rec.IsPiece()
		_, err = r.Next() // the message may give the last record that it could read
	}
	b.Damage = trail.AsDamage(err)
	if err == io.EOF {
		b.Damage = r.Unfinished()
		b.Unfinished = b.Damage != nil
	} else if b.Damage == nil {
		return err
	}
	if b.Damage != nil {
		j.Candidates, j.Count = nil, 0
	}
	return nil
}

func (j *job) pointAt(rec *trail.Record) {
	c := &Candidate{Cursor: rec.Cursor()}
	if rec.IsChange() {
		c.Transaction = rec.Transaction().Clone()
	}
	j.Candidates, j.Count = []*Candidate{c}, 1
}

// findDamage looks for the first damage, where the messages do not say where it is.
func (j *job) findDamage(ctx context.Context, cursor trail.Cursor) error {
	from, err := j.startSearch(ctx, cursor)
	if err != nil {
		return err
	}
	b := &BadRecord{}
	j.BadRecord = b
	err = trail.Walk(ctx, trail.Scan{Trail: j.trail, From: from}, func(c *trail.Chunk) error {
		b.Damage = cmp.Or(c.Damage, c.Unfinished)
		if b.Damage == nil {
			return nil
		}
		b.Unfinished = c.Damage == nil
		return trail.ErrStop
	})
	if damage := trail.AsDamage(err); damage != nil {
		b.Damage = damage
		return nil
	}
	return err
}

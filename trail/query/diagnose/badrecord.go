package diagnose

import (
	"cmp"
	"context"
	"io"

	"logdump/trail"
	"logdump/trail/ogg/report"
)

// BadRecord is what lies where GoldenGate could read no record.
type BadRecord struct {
	At trail.Position
	// Damage is nil where this copy is sound. Its Kind is InsideRecord where only the position is wrong.
	Damage *trail.Damage
	// Unfinished says that Damage is a record at the trail's end which its writer may yet complete.
	Unfinished bool
	// Piece says that the record there is part of a large value.
	Piece bool
}

// checkBadRecord tells damage from a position that is merely wrong.
func (j *job) checkBadRecord(ctx context.Context, cursor trail.Cursor) error {
	if j.Precision != report.AtRecord {
		return j.findDamage(ctx, cursor)
	}
	if err := j.checkFile(j.At); err != nil {
		return err
	}
	b := &BadRecord{At: j.At}
	j.BadRecord = b
	r := j.trail.Reader(ctx, trail.At(j.At))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	return trail.Guard(func() error {
		rec, err := r.Next()
		if b.Damage = trail.AsDamage(err); b.Damage != nil && b.Damage.Kind == trail.InsideRecord {
			r.Seek(trail.At(trail.Position{Seqno: j.At.Seqno, RBA: b.Damage.Previous}))
			rec, err = r.Next()
		}
		if err == nil && rec.Seqno != j.At.Seqno {
			return nil
		} else if err == nil {
			j.addRecord(rec)
			if b.Damage != nil {
				return nil
			}
			// The message may give the last record that it could read.
			_, err = r.Next()
			b.Damage = trail.AsDamage(err)
		}
		if err == io.EOF {
			b.Damage, b.Unfinished = r.Unfinished(), r.Unfinished() != nil
		} else if b.Damage == nil {
			return err
		}
		if b.Damage != nil {
			j.Candidates, j.Count = nil, 0
		}
		return nil
	})
}

func (j *job) addRecord(rec *trail.Record) {
	c := &Candidate{Cursor: rec.Cursor()}
	if rec.IsChange() {
		c.transaction = rec.Transaction().Clone()
	}
	j.Candidates, j.Count = []*Candidate{c}, 1
	j.BadRecord.Piece = rec.Type == trail.LargeObject || rec.Type == trail.RecordFragment
}

// findDamage looks for the first damage, where the messages do not say where it is.
func (j *job) findDamage(ctx context.Context, cursor trail.Cursor) error {
	from, start, err := j.searchStart(ctx, cursor)
	if err != nil {
		return err
	}
	b := &BadRecord{At: from.Position}
	j.BadRecord, j.Search = b, &Search{From: from.Position, Start: start}
	err = trail.Walk(ctx, trail.Scan{Trail: j.trail, From: from}, func(c *trail.Chunk) error {
		if b.Damage, b.Unfinished = cmp.Or(c.Damage, c.Unfinished), c.Damage == nil && c.Unfinished != nil; b.Damage != nil {
			return trail.ErrStop
		}
		return nil
	})
	if d := trail.AsDamage(err); d != nil {
		b.Damage, err = d, nil
	}
	return err
}

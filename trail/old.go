package trail

import (
	"context"
	"io"
)

// Visitor is the old way to a trail's transactions, for the jobs not yet on a Scan.
type Visitor struct {
	Record func(rec *Record, inside bool) error
	End    func(*Transaction) error
	Damage func(d *Damage, inside bool) error
}

// Transactions is the old walk, for the jobs not yet on a Scan.
func (t *Trail) Transactions(ctx context.Context, from Cursor, v Visitor) (unfinished *Damage, err error) {
	err = Walk(ctx, Scan{Trail: t, From: from.Before(), Need: NeedChanges}, func(c *Chunk) error {
		parts := c.Parts
		for i := range c.all {
			rec := &c.all[i]
			if err := v.Record(rec, !rec.Outside()); err != nil {
				return err
			}
			if len(parts) > 0 && rec == &parts[0].Records[len(parts[0].Records)-1] {
				if parts[0].Closes {
					if err := v.End(parts[0].Transaction); err != nil {
						return err
					}
				}
				parts = parts[1:]
			}
		}
		if unfinished = c.Unfinished; c.Damage != nil {
			return v.Damage(c.Damage, true)
		}
		return nil
	})
	return unfinished, err
}

// Walk is the old serial walk, for the jobs not yet on a Scan.
func (r *Reader) Walk(visit func(*Record) error, damaged func(*Damage) error) error {
	for {
		rec, err := r.Next()
		if err == nil {
			err = visit(rec)
		} else if d, ok := err.(*Damage); ok {
			err = damaged(d)
		} else if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// EachFile is the old walk by file, for the jobs not yet on a Scan.
func EachFile[T any](ctx context.Context, t *Trail, from Cursor, newWork func() func(*Reader) (T, error), merge func(T) error) error {
	first, err := t.series.Place(from.Seqno)
	work := newWork()
	for i := first; err == nil && i < len(t.series.Files); i++ {
		m := t.series.Files[i]
		r := t.Reader(ctx, boundary(Position{Seqno: m.Seqno}))
		r.Need, r.lastSeqno = NeedOutcomes, m.Seqno
		if i == first {
			r.Seek(from)
		}
		var result T
		if result, err = work(r); err == nil {
			err = merge(result)
		}
		r.Close()
		if err == nil && i+1 < len(t.series.Files) {
			if d := gap(m, t.series.Files[i+1]); d != nil {
				return d
			}
		}
	}
	return err
}

package row

import (
	"io"
	"slices"

	"logdump/trail"
)

// Reader yields a trail's changes. It is the one place where an update that
// was written as two records, a before and an after image, becomes one change.
type Reader struct {
	records  *trail.Reader
	decoder  *Decoder
	selector trail.Selector

	change, half Change
	merged       Row
}

// NewReader returns the changes of which the selector takes at least one record.
func NewReader(records *trail.Reader, decoder *Decoder, selector trail.Selector) *Reader {
	records.Need = trail.NeedOutcomes
	return &Reader{records: records, decoder: decoder, selector: selector}
}

// Next returns the next change, with the errors of trail.Reader.Next.
func (r *Reader) Next() (*Change, error) {
	for {
		rec, err := r.records.Next()
		if err != nil {
			return nil, err
		}
		if !rec.Type.IsChange() {
			continue
		}
		if taken, err := r.read(rec); taken || err != nil {
			return &r.change, err
		}
	}
}

// Prev returns the change before the cursor, and stands before it.
func (r *Reader) Prev() (*Change, error) {
	for {
		rec, err := r.records.Prev()
		if err != nil {
			return nil, err
		}
		if !rec.Type.IsChange() {
			continue
		}
		start := rec.Cursor().Before()
		if IsSecondHalf(rec) {
			table := rec.Table
			first, err := r.neighbour(true)
			if err != nil {
				return nil, err
			}
			if first != nil && isFirstHalf(first) && first.Table.ID == table.ID {
				start = first.Cursor().Before()
			}
		}
		r.records.Seek(start)
		if rec, err = r.records.Next(); err != nil {
			return nil, err
		}
		taken, err := r.read(rec)
		r.records.Seek(start)
		if taken || err != nil {
			return &r.change, err
		}
	}
}

func isFirstHalf(rec *trail.Record) bool {
	return rec.IsBefore() && (rec.Type == trail.Update || rec.Type == trail.FieldComp) && !rec.Ends() && rec.Table != nil
}

// IsSecondHalf reports whether rec may be the after image of an update whose before image is the previous change.
func IsSecondHalf(rec *trail.Record) bool {
	return !rec.IsBefore() && rec.Type.IsUpdate() && rec.Type != trail.UnifiedUpdate && rec.Type != trail.UnifiedPKUpdate &&
		!rec.Begins() && rec.Table != nil
}

// read decodes the change that starts with rec, if it is taken.
func (r *Reader) read(rec *trail.Record) (bool, error) {
	taken, err := r.selector.Takes(rec)
	firstHalf := isFirstHalf(rec)
	if err != nil || !taken && !firstHalf {
		return false, err
	}
	c := &r.change
	r.decoder.Decode(trail.Change{Record: rec}, c)
	if c.Transaction = rec.Transaction(); !firstHalf {
		return taken, nil
	}
	c.detach()
	alone := rec.Cursor()
	second, err := r.neighbour(false)
	if err != nil {
		return false, err
	}
	if second != nil && IsSecondHalf(second) && second.Table.ID == c.Table.ID {
		// Halves that cannot both be decoded stay apart, so that the bytes of each are shown.
		r.decoder.Decode(trail.Change{Record: second}, &r.half)
		if c.Op == Update && r.half.Op == Update && sameColumns(c.Schema, r.half.Schema) {
			r.join()
			if taken {
				return true, nil
			}
			return r.selector.Takes(second)
		}
	}
	r.records.Seek(alone)
	return taken, nil
}

func sameColumns(a, b *Schema) bool {
	return a == b || a != nil && b != nil && slices.EqualFunc(a.Columns, b.Columns, func(x, y Column) bool { return x.Name == y.Name })
}

func (r *Reader) join() {
	c, half := &r.change, &r.half
	r.merged = c.Before.Over(half.Before, r.merged[:0])
	c.Type, c.After = half.Type, half.After
	if len(r.merged) > 0 {
		c.Before = r.merged
	}
	if len(c.UserTokens) == 0 {
		c.UserTokens = half.UserTokens
	}
}

// neighbour steps to the nearest change. It returns nil where damage, a
// restart or the end comes first; the caller then seeks back.
func (r *Reader) neighbour(reverse bool) (*trail.Record, error) {
	for {
		rec, err := r.records.Step(reverse)
		if _, damaged := err.(*trail.Damage); damaged || err == io.EOF {
			return nil, nil
		}
		if err != nil || rec.Type.IsChange() {
			return rec, err
		}
		if rec.Type == trail.RestartAbend {
			return nil, nil
		}
	}
}

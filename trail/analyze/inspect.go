package analyze

import (
	"context"
	"fmt"
	"io"

	"logdump/trail"
)

// Inspection is one transaction, with its operations by table.
type Inspection struct {
	Summary
	Operations []*TableTally
}

// Inspect returns the transaction of the change at the cursor, or of the next
// change where the cursor is at a header or a definition. The trail should be Whole.
func Inspect(ctx context.Context, t *trail.Trail, at trail.Cursor) (*Inspection, error) {
	r := t.Reader(ctx, at.Before())
	defer r.Close()
	r.Need = trail.NeedOutcomes
	rec, err := r.Next()
	for err == nil && !rec.Type.IsChange() {
		rec, err = r.Next()
	}
	if err == io.EOF {
		return nil, fmt.Errorf("there is no change at or after %s", at.Position)
	} else if err != nil {
		return nil, err
	}
	tx := rec.Transaction()
	r.Need = trail.NeedRecords
	var tables tableSet
	var operations tableTallies
	for r.Seek(tx.Cursor()); r.Cursor().After().Position != tx.End; {
		if rec, err = r.Next(); err != nil {
			return nil, err
		}
		if rec.Type.IsChange() {
			tables.add(rec.Table)
			operations.add(rec)
		}
	}
	return &Inspection{Summary{tx.Clone(), tables.names}, operations.sorted()}, nil
}

package transactions

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/query/overview"
)

// Inspection is one transaction, with its operations by table.
type Inspection struct {
	Summary
	Operations []overview.Table
	// Nameless counts the changes whose table's definition is missing.
	Nameless int64
}

// Inspect returns the transaction of the change at the cursor, or of the next
// change where the cursor is at a header or a definition. The trail should be Whole.
func Inspect(ctx context.Context, t *trail.Trail, at trail.Cursor) (*Inspection, error) {
	var found *Inspection
	var whole largeTransaction
	var operations overview.ByTable
	err := trail.Walk(ctx, trail.Scan{Trail: t, From: at.Before(), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if part.Opens {
				operations = overview.ByTable{}
			}
			addChanges(&operations, part.Records)
			if whole.add(part, !part.Records[len(part.Records)-1].Outside()) {
				found = &Inspection{Summary{part.Clone(), whole.tables.names}, overview.Tables(&operations), operations.Nameless}
				return trail.ErrStop
			}
		}
		if c.Damage != nil {
			return c.Damage
		}
		return nil
	})
	if err == nil && found == nil {
		err = fmt.Errorf("there is no change at or after %s", at.Position)
	}
	return found, err
}

func addChanges(operations *overview.ByTable, records []trail.Record) {
	for i := range records {
		if records[i].IsChange() {
			operations.Add(&records[i])
		}
	}
}

package call

import (
	"logdump/trail"
	"logdump/trail/query/count"
	"logdump/trail/write/sheet"
)

// TallyColumns names the cells of WithTally.
func TallyColumns() []string {
	return []string{"records", "bytes", "insert", "delete", "update", "pk_update", "after", "before"}
}

// WithTally adds COUNT's numbers to a row.
func WithTally(row *sheet.Sheet, t *count.Tally) *sheet.Sheet {
	return WithOperations(row.Int(t.Records).Int(t.Bytes), t)
}

// WithOperations adds those of COUNT's numbers that follow the bytes.
func WithOperations(row *sheet.Sheet, t *count.Tally) *sheet.Sheet {
	return row.Int(t.Inserts()).Int(t.Of(trail.Delete)).Int(t.Updates()).Int(t.KeyUpdates()).Int(t.AfterImages).Int(t.BeforeImages)
}

package reports

import (
	"path/filepath"
	"slices"

	"logdump/commands/internal/call"
	"logdump/trail/query/cutover"
	"logdump/trail/write/sheet"
)

var readerColumns = []string{"name", "seqno", "rba", "records", "transactions", "mid_transaction"}

// writeSheet writes an object for each trail, or a CSV row for each reader.
func (a *cutoverAnswer) writeSheet(out call.Report) error {
	readers := []string{"readers"}
	if out.Format == sheet.CSV {
		readers = readerColumns
	}
	rows := out.Sheet(slices.Concat([]string{"trail"}, readers, []string{"consumed", "merge", "purgeable"})...)
	for _, r := range a.results {
		if out.Format == sheet.CSV {
			for _, reader := range r.Readers {
				addTrail(rows, r, func() { addReader(rows, reader) })
			}
		} else {
			addTrail(rows, r, func() { addReaders(rows, r.Readers) })
		}
		if _, doubt := r.Consumed(); doubt == nil && r.Unplaced.Doubt() != nil { // otherwise the command fails
			a.Note("cannot tell which files of %s can be purged: %s", r.Trail.Name(), r.Unplaced.Doubt())
		}
		if len(r.Unplaced.Possible) > 0 {
			a.Note("for %s: %s", r.Trail.Name(), possibleReaders(r))
		}
		for _, w := range r.Writers {
			if !w.Status.IsDown() {
				a.Note("the writer %s is running, so more may come at any time", w.Name)
			}
		}
	}
	return rows.Err()
}

func addTrail(rows *sheet.Sheet, r *cutover.Result, readers func()) {
	name, ok := r.Trail.Prefix()
	if !ok {
		name = r.Trail.Name()
	}
	rows.Text(name)
	readers()
	if consumed, doubt := r.Consumed(); doubt == nil {
		rows.Bool(consumed)
	} else {
		rows.Null()
	}
	if at := r.Merge(); at != nil {
		rows.PositionCell(*at)
	} else {
		rows.Null()
	}
	rows.List(func() {
		for _, path := range r.Purgeable {
			rows.Text(filepath.Base(path))
		}
	})
	_ = rows.End() // the sheet keeps its first error
}

func addReaders(rows *sheet.Sheet, readers []*cutover.Standing) {
	rows.List(func() {
		for _, r := range readers {
			rows.Object(readerColumns, func() { addReader(rows, r) })
		}
	})
}

func addReader(rows *sheet.Sheet, r *cutover.Standing) {
	// A count that may be short must not look like an answer.
	if rows.Text(r.Name).Position(r.Checkpoint); r.Hidden == nil {
		rows.Int(r.Records).Int(r.Transactions)
	} else {
		rows.Null().Null()
	}
	rows.Bool(r.Inside != nil)
}

package reports

import (
	"strings"

	"logdump/commands/internal/call"
	"logdump/trail"
	"logdump/trail/query/count"
	"logdump/trail/write/sheet"
)

// writeCounts writes COUNT for programs: a row for each slice, or for each table, or one of totals.
func writeCounts(out call.Report, counts *count.Counts, detail, sliced bool) error {
	// CSV has the headings of Oracle's sheet.
	heading := func(first ...string) []string {
		if out.Format == sheet.JSON {
			return append(first, call.TallyColumns()...)
		}
		for i, name := range first {
			first[i] = strings.ToUpper(name[:1]) + name[1:]
		}
		return append(first, "Records", "Bytes", "Insert", "Delete", "Update", "PKUpdate", "After", "Before")
	}
	var rows *sheet.Sheet
	switch {
	case sliced:
		rows = out.Sheet(heading("from", "to")...)
		for _, slice := range counts.Slices {
			_ = call.WithTally(rows.Time(slice.From).Time(slice.To), &slice.Changes).End() // rows keeps the error
		}
	case !detail:
		rows = out.Sheet(heading("files", "transactions")...)
		return call.WithTally(rows.Int(int64(counts.Files)).Int(counts.Transactions), &counts.Changes).End()
	case out.Format == sheet.JSON:
		rows = out.Sheet(heading("table")...)
		for _, table := range counts.Tables() {
			_ = call.WithTally(rows.Text(table.Name), table.Tally).End()
		}
	default:
		rows = out.Sheet("Ownername", "Tablename", "Bytes", "Insert", "Delete", "Update", "PKUpdate", "After", "Before", "%ofTotal", "RunTotal")
		writeBalancingSheet(rows, counts.Tables())
	}
	return rows.Err()
}

// writeBalancingSheet writes the sheet of Oracle's load-balancing method.
func writeBalancingSheet(rows *sheet.Sheet, tables []count.Block) {
	var total, running int64
	for _, table := range tables {
		total += table.Bytes
	}
	for _, table := range tables {
		running += table.Bytes
		parts := trail.SplitName(table.Name)
		rows.Text(strings.Join(parts[:len(parts)-1], ".")).Text(parts[len(parts)-1]).Int(table.Bytes)
		_ = call.WithOperations(rows, table.Tally).Percent(table.Bytes, total).Percent(running, total).End() // rows keeps the error
	}
}

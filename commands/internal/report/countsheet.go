package report

import (
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/export"
)

// writeCounts writes COUNT for programs: a row for each slice, or for each table, or one of totals.
func writeCounts(out call.Report, counts *analyze.Counts, detail, sliced bool) error {
	// CSV has the headings of Oracle's sheet.
	heading := func(first ...string) []string {
		if out.Format == export.AsJSON {
			return append(first, "records", "bytes", "insert", "delete", "update", "pk_update", "after", "before")
		}
		for i, name := range first {
			first[i] = strings.ToUpper(name[:1]) + name[1:]
		}
		return append(first, "Records", "Bytes", "Insert", "Delete", "Update", "PKUpdate", "After", "Before")
	}
	var sheet *export.Sheet
	switch {
	case sliced:
		sheet = out.Sheet(heading("from", "to")...)
		for _, slice := range counts.Slices {
			sheet.Row(tallyCells(&slice.Changes, export.Time(slice.From), export.Time(slice.To))...)
		}
	case !detail:
		sheet = out.Sheet(heading("files", "transactions")...)
		sheet.Row(tallyCells(&counts.Changes, export.Int(counts.Files), export.Int(counts.Transactions))...)
	case out.Format == export.AsJSON:
		sheet = out.Sheet(heading("table")...)
		for _, table := range counts.Tables() {
			sheet.Row(tallyCells(table.Tally, export.Text(table.Name))...)
		}
	default:
		sheet = out.Sheet("Ownername", "Tablename", "Bytes", "Insert", "Delete", "Update", "PKUpdate", "After", "Before", "%ofTotal", "RunTotal")
		writeBalancingSheet(sheet, counts.Tables())
	}
	return sheet.Err()
}

// writeBalancingSheet writes the sheet of Oracle's load-balancing method.
func writeBalancingSheet(sheet *export.Sheet, tables []analyze.Block) {
	var total, running int64
	for _, table := range tables {
		total += table.Bytes
	}
	for _, table := range tables {
		running += table.Bytes
		parts := trail.SplitName(table.Name)
		owner, name := strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
		numbers := tallyCells(table.Tally)[1:]
		sheet.Row(slices.Concat([]export.Cell{export.Text(owner), export.Text(name)}, numbers,
			[]export.Cell{export.Percent(table.Bytes, total), export.Percent(running, total)})...)
	}
}

func tallyCells(t *analyze.Tally, first ...export.Cell) []export.Cell {
	return append(first, export.Int(t.Records), export.Int(t.Bytes), export.Int(t.Of(trail.Insert)), export.Int(t.Of(trail.Delete)),
		export.Int(t.Of(trail.Update, trail.FieldComp, trail.UnifiedUpdate)),
		export.Int(t.Of(trail.PKUpdate, trail.PKUpdate32, trail.UnifiedPKUpdate)),
		export.Int(t.AfterImages), export.Int(t.BeforeImages))
}

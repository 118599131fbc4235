package reports

import (
	"cmp"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/tablename"
	"logdump/trail/write/tabular"
)

// writeCounts writes COUNT for programs: a row for each interval, or one of totals.
func writeCounts(out call.Report, counts *overview.Counts, files int, sliced bool) error {
	heading := asInJSON
	if out.Format == tabular.CSV {
		heading = asInOraclesSheet
	}
	totals := append(tallyColumns(heading, inRecords), tabular.Int(heading("changes"), func(t *overview.Tally) int64 { return t.Changes }))
	if sliced {
		return tabular.Columns[*overview.Interval]{
			tabular.Time(heading("from"), func(i *overview.Interval) trail.Timestamp { return i.From }),
			tabular.Time(heading("to"), func(i *overview.Interval) trail.Timestamp { return i.To }),
			tabular.Inline(func(i *overview.Interval) *overview.Tally { return &i.Tally }, totals),
		}.Write(out.Writer, out.Format, counts.Intervals...)
	}
	return tabular.Columns[*overview.Counts]{
		tabular.Int(heading("files"), func(*overview.Counts) int { return files }),
		tabular.Int(heading("transactions"), func(c *overview.Counts) int64 { return c.Transactions }),
		tabular.Inline(func(c *overview.Counts) *overview.Tally { return &c.Tally }, totals),
	}.Write(out.Writer, out.Format, counts)
}

// writeTableCounts is COUNT DETAIL AS JSON: the numbers of TABLES, heaviest first.
func writeTableCounts(q *call.Question, out call.Report) (trail.Coverage, error) {
	tables, coverage, err := overview.ListTables(q.Ctx, q.Decoding, q.Selections...)
	if err != nil {
		return coverage, err
	}
	slices.SortStableFunc(tables, func(a, b overview.Table) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return coverage, tabular.Columns[overview.Table]{
		tabular.OptionalText("table", func(t overview.Table) string { return t.Name }),
		tabular.Inline(func(t overview.Table) *overview.Tally { return t.Tally }, tallyColumns(asInJSON, inRecords)),
		tabular.Int("changes", func(t overview.Table) int64 { return t.Changes }),
	}.Write(out.Writer, out.Format, tables...)
}

// asInJSON and asInOraclesSheet give a column's heading.
func asInJSON(name string) string { return name }

func asInOraclesSheet(name string) string {
	if name == "pk_update" {
		return "PKUpdate"
	}
	return render.Capitalised(name)
}

func inRecords(v overview.Volume) int64 { return v.Records }
func inChanges(v overview.Volume) int64 { return v.Changes }

// tallyColumns is the numbers of COUNT and TABLES. Unit is what those of the operations count.
func tallyColumns(heading func(string) string, unit func(overview.Volume) int64) tabular.Columns[*overview.Tally] {
	return tabular.Columns[*overview.Tally]{
		tabular.Int(heading("records"), func(t *overview.Tally) int64 { return t.Records }),
		tabular.Int(heading("bytes"), func(t *overview.Tally) int64 { return t.Bytes }),
		tabular.Int(heading("insert"), func(t *overview.Tally) int64 { return unit(t.Inserts()) }),
		tabular.Int(heading("delete"), func(t *overview.Tally) int64 { return unit(t.Of(trail.Delete)) }),
		tabular.Int(heading("update"), func(t *overview.Tally) int64 { return unit(t.Updates()) }),
		tabular.Int(heading("pk_update"), func(t *overview.Tally) int64 { return unit(t.KeyUpdates()) }),
		tabular.Int(heading("after"), func(t *overview.Tally) int64 { return t.AfterImages }),
		tabular.Int(heading("before"), func(t *overview.Tally) int64 { return t.BeforeImages }),
	}
}

// writeBalancingSheet writes the sheet of Oracle's load-balancing method: the tables, heaviest first.
func writeBalancingSheet(out call.Report, blocks []overview.Block) error {
	type line struct {
		owner, table string
		*overview.Tally
		running int64 // the bytes up to here
	}
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b overview.Block) bool { return !b.IsTable })
	slices.SortStableFunc(blocks, func(a, b overview.Block) int { return cmp.Compare(b.Bytes, a.Bytes) })
	var lines []line
	var total int64
	for _, block := range blocks {
		total += block.Bytes
		parts := tablename.Split(block.Name)
		last := len(parts) - 1
		lines = append(lines, line{strings.Join(parts[:last], "."), parts[last], block.Tally, total})
	}
	allButRecords := tallyColumns(asInOraclesSheet, inRecords)[1:]
	return tabular.Columns[line]{
		tabular.Text("Ownername", func(l line) string { return l.owner }),
		tabular.Text("Tablename", func(l line) string { return l.table }),
		tabular.Inline(func(l line) *overview.Tally { return l.Tally }, allButRecords),
		tabular.Percent("%ofTotal", func(l line) (int64, int64) { return l.Bytes, total }),
		tabular.Percent("RunTotal", func(l line) (int64, int64) { return l.running, total }),
	}.Write(out.Writer, out.Format, lines...)
}

package reports

import (
	"slices"
	"strconv"
	"strings"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/tables"
	"logdump/trail/text"
)

// tablesLayout is what TABLES gives up to fit a terminal.
type tablesLayout uint8

const (
	fullTables   tablesLayout = iota
	shortTimes                // to the minute, with key updates among the updates
	twoLineTable              // the key and the times stand on a line of their own
)

// printTables writes TABLES.
func printTables(p *render.Printer, all []tables.Table, damaged bool) {
	defer p.Incomplete(damaged, "whether there are more changes or tables")
	if len(all) == 0 {
		p.Linef("No changes")
		return
	}
	first, last, records, bytes := all[0].First, all[0].Last, int64(0), int64(0)
	var altered []string
	var befores int64
	for _, t := range all {
		first, last, records, bytes = min(first, t.First), max(last, t.Last), records+t.Records, bytes+t.Bytes
		if befores += t.UpdateBefores; t.Definitions > 1 {
			altered = append(altered, t.Name)
		}
	}
	oneDay := p.Clock.Seconds(first)[:len("2006/01/02")] == p.Clock.Seconds(last)[:len("2006/01/02")]
	layout, g := fullTables, printTablesGrid(p, all, fullTables, oneDay)
	for ; layout < twoLineTable && !p.Fits(g); g = printTablesGrid(p, all, layout, oneDay) {
		layout++
	}
	p.PutGrid(g, func(i int) {
		if t := all[i]; layout == twoLineTable {
			items := append([]string{p.Clock.Seconds(t.First) + " to " + p.Clock.Seconds(t.Last)}, keyNames(t)...)
			items[1] = "key " + items[1]
			p.PutFlow(2, p.Colors.Faint, items)
		}
	})
	when := "; times in "
	if oneDay {
		when = " on " + p.Clock.Seconds(first)[:len("2006/01/02")] + when
	}
	p.Linef("%s, %s, %s%s%s", text.Count(len(all), "table"), text.Count(records, "record"), render.Size(bytes), when, p.ZoneName(last))
	if altered != nil {
		p.StyledParagraph(p.Colors.Hint, "", "The definition changes for "+text.FirstFew(altered, 5)+"; DESCRIBE shows how")
	}
	if befores > 0 {
		p.StyledParagraph(p.Colors.Hint, "", "The numbers are records, not changes: Update includes "+text.Count(befores, "before image"))
	}
}

func keyNames(t tables.Table) []string {
	switch {
	case t.Definitions == 0:
		return []string{"(not defined)"}
	case len(t.Key) == 0:
		return []string{"(none)"}
	}
	names := slices.Clone(t.Key)
	for i := range names {
		names[i] = text.Safe(names[i])
	}
	return names
}

func printTablesGrid(p *render.Printer, all []tables.Table, layout tablesLayout, oneDay bool) *render.Grid {
	updates := func(t tables.Table) int64 { return t.Updates() + t.Of(trail.UpdateComp) }
	other := func(t tables.Table) int64 {
		return t.Records - t.Inserts() - updates(t) - t.KeyUpdates() - t.Of(trail.Delete)
	}
	var columns []render.GridColumn
	var cells []func(tables.Table) string
	column := func(c render.GridColumn, cell func(tables.Table) string) {
		columns, cells = append(columns, c), append(cells, cell)
	}
	number := func(heading string, of func(tables.Table) int64) {
		column(render.GridColumn{Heading: heading, Right: true}, func(t tables.Table) string { return strconv.FormatInt(of(t), 10) })
	}
	clock := func(at trail.Timestamp) string {
		shown := p.Clock.Seconds(at)
		if layout == shortTimes {
			shown = shown[len("2006/") : len(shown)-len(":05")]
		}
		if oneDay {
			_, shown, _ = strings.Cut(shown, " ")
		}
		return shown
	}
	column(render.GridColumn{Heading: "Table", Wraps: true, Look: p.Colors.Table}, func(t tables.Table) string { return text.Safe(t.Name) })
	number("Insert", tables.Table.Inserts)
	if layout == fullTables {
		number("Update", updates)
		number("PKUpdate", tables.Table.KeyUpdates)
	} else {
		number("Update", func(t tables.Table) int64 { return updates(t) + t.KeyUpdates() })
	}
	number("Delete", func(t tables.Table) int64 { return t.Of(trail.Delete) })
	if slices.ContainsFunc(all, func(t tables.Table) bool { return other(t) > 0 }) {
		number("Other", other)
	}
	column(render.GridColumn{Heading: "Bytes", Right: true}, func(t tables.Table) string { return render.Size(t.Bytes) })
	if layout != twoLineTable {
		column(render.GridColumn{Heading: "First"}, func(t tables.Table) string { return clock(t.First) })
		column(render.GridColumn{Heading: "Last"}, func(t tables.Table) string { return clock(t.Last) })
		column(render.GridColumn{Heading: "Key"}, func(t tables.Table) string { return text.FirstFew(keyNames(t), 8) })
	}
	g := render.NewGrid(columns...)
	for _, t := range all {
		line := make([]string, len(cells))
		for i, cell := range cells {
			line[i] = cell(t)
		}
		g.Add(line...)
	}
	return g
}

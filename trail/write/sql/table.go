package sql

import (
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// table is what a script needs to know of a table. It holds no text for each
// column, so that thousands of tables take little memory.
type table struct {
	// zone is that of its times. It is nil if it has none, or the trail does not say.
	zone   *Zone
	name   string
	schema *row.Schema
	err    error
	quote  byte
	// With no database record the zone is that of each file's header.
	header   *format.Header
	zoneName string
	// quotesInNames says that a column's name holds the quote.
	quotesInNames bool
	uses          []use // by column
	hasTwins      bool  // it is among the Findings
	// into starts an insert of all columns. It is nil until there is one, and past maxKept.
	into []byte
}

// use is what a column can do in a WHERE.
type use struct {
	identifies bool // rows are found by it
	compares   bool // = works on it
}

func (w *Writer) tableOf(rec *trail.Record, c *row.Change) *table {
	t, known := w.tables.Get(c.Table)
	lacksColumns := known && c.Schema != nil && t.schema == nil // it was made for a truncate
	if !known || lacksColumns || !t.enterFile(rec) {
		t = w.newTable(rec, c)
		w.tables.Put(c.Table, t)
	}
	return t
}

// enterFile reports whether the table's zone is the same in the file of rec.
func (t *table) enterFile(rec *trail.Record) bool {
	if t.header == rec.File().Header {
		return true
	}
	t.header = rec.File().Header
	return sourceZone(rec) == t.zoneName
}

func (w *Writer) newTable(rec *trail.Record, c *row.Change) *table {
	d := w.Dialect
	t := &table{schema: c.Schema, quote: d.quote(), header: rec.File().Header, zoneName: sourceZone(rec)}
	parts := tablename.Split(c.Name)
	catalog := ""
	if len(parts) > 2 {
		catalog, parts = parts[0], parts[1:]
	}
	w.Catalogs[catalog] = true
	for i, part := range parts {
		t.checkName(d, part)
		parts[i] = string(appendName(nil, t.quote, part))
	}
	t.name = strings.Join(parts, ".")
	if c.Schema == nil {
		return t
	}
	hasTimes := false
	t.uses = make([]use, len(c.Schema.Columns))
	for i := range c.Schema.Columns {
		column, name := &c.Schema.Columns[i], c.Schema.Name(i)
		t.checkName(d, name)
		t.quotesInNames = t.quotesInNames || strings.IndexByte(name, t.quote) >= 0
		t.uses[i] = use{identifies: column.Key || len(c.Schema.Keys) == 0 && !column.IsLarge(), compares: column.Compares()}
		hasTimes = hasTimes || column.Kind == row.Time
	}
	if hasTimes && strings.TrimSpace(t.zoneName) != "" && t.err == nil {
		t.zone, t.err = parseZone(t.zoneName)
	}
	if t.zone != nil {
		w.Zones[t.zone.name] = t.zone
	}
	return t
}

func (t *table) checkName(d Dialect, name string) {
	if t.err == nil {
		t.err = checkName(d, name)
	}
}

func sourceZone(rec *trail.Record) string {
	if db := rec.Table.Database; db != nil && db.TimeZone != "" {
		return db.TimeZone
	}
	zone, _ := rec.File().Header.Field(format.KeyDatabaseZone).Text()
	return zone
}

func (t *table) appendColumn(b []byte, index int) []byte {
	if t.quotesInNames {
		return appendName(b, t.quote, t.schema.Name(index))
	}
	return append(append(append(b, t.quote), t.schema.Columns[index].Name...), t.quote)
}

// The most bytes in one of Oracle's VARCHAR2 and RAW values.
const (
	longestText   = 4000
	longestBinary = 2000
)

func isLong(v *row.Value) bool {
	return len(v.Bytes) > longestText || v.Kind == row.Binary && len(v.Bytes) > longestBinary
}

package sql

import (
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// table is what a script needs to know of a table. It holds one byte for each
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
	// into starts an insert of all columns. It is nil until there is one, and past maxKept.
	into []byte
}

// use is what a column can do in a WHERE.
type use uint8

const (
	identifies use = 1 << iota // rows are found by it
	compares                   // = works on it
)

func useOf(c *row.Column, hasKeys bool) (u use) {
	if c.Key || !hasKeys && !c.IsLarge() {
		u |= identifies
	}
	if c.Compares() {
		u |= compares
	}
	return u
}

func (t *table) identifies(index int) bool { return t.uses[index]&identifies != 0 }
func (t *table) compares(index int) bool   { return t.uses[index]&compares != 0 }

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
		t.uses[i] = useOf(column, len(c.Schema.Keys) > 0)
		hasTimes = hasTimes || column.Kind == row.Time
	}
	if name := strings.TrimSpace(t.zoneName); hasTimes && name != "" && t.err == nil {
		if w.Zones[name] == nil {
			w.Zones[name], t.err = parseZone(name)
		}
		t.zone = w.Zones[name]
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

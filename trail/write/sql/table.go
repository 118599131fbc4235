package sql

import (
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/write/tabular"
)

// table is what a script needs to know of a table. What it holds for each
// column is little or bounded, so that thousands of tables take little memory.
type table struct {
	// name is in quotes. update and remove are how its UPDATE and DELETE statements start.
	name, update, remove string
	// err is why it can have no statement.
	err error

	// zone is that of its times. It is nil if it has none, or the trail does not say.
	zone *Zone
	// With no database record, the zone comes from each file's header, and may change with the file.
	// header is the last that was seen to give zoneName.
	header   *format.Header
	zoneName string

	uses              []use // by column
	comparableColumns int   // how many columns = works on
	quotesInNames     bool  // a column's name holds the quote
	hasTwins          bool  // the table is in Findings.Twins

	// For Writer.Check: whether the last skim failed, and how many more changes go without one.
	lastSkimFailed bool
	skimPause      int

	// These save time, and may be nil: the columns' names, and the start of an insert of them all.
	names []tabular.Snippet
	into  []byte
}

func (t *table) comparesAll() bool { return t.comparableColumns == len(t.uses) }

// use is what a column can do in a WHERE.
type use struct {
	identifies bool // rows are found by it
	compares   bool // = works on it
}

// knownTable returns the record's table if a statement has used it, with this definition and zone. Otherwise it is nil.
func (w *Writer) knownTable(rec *trail.Record) *table {
	if rec.Table == nil {
		return nil
	}
	t, known := w.tables.Get(rec.Table)
	if !known || t.header != rec.File().Header && sourceZone(rec) != t.zoneName {
		return nil
	}
	t.header = rec.File().Header
	return t
}

func (w *Writer) newTable(rec *trail.Record, schema *row.Schema) *table {
	t := &table{header: rec.File().Header, zoneName: sourceZone(rec), uses: make([]use, len(schema.Columns))}
	w.tables.Put(rec.Table, t)
	t.name, t.err = w.tableName(rec.Name())
	t.update, t.remove = "UPDATE "+t.name+" SET ", "DELETE FROM "+t.name
	t.names = w.namer.Names(schema, w.Dialect.appendName)
	hasTimes := false
	for i := range schema.Columns {
		column := &schema.Columns[i]
		if t.err == nil {
			t.err = w.Dialect.checkName(column.Name)
		}
		t.quotesInNames = t.quotesInNames || strings.Contains(column.Name, w.Dialect.quote)
		t.uses[i] = use{identifies: column.Key || len(schema.Keys) == 0 && !column.IsLarge(), compares: column.Compares()}
		if column.Compares() {
			t.comparableColumns++
		}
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

// tableName spells a table's new name, and notes the catalog that it leaves out.
func (w *Writer) tableName(name string) (string, error) {
	if w.rename != nil {
		name = w.rename(name)
	}
	parts, catalog := tablename.Split(name), ""
	if len(parts) > 2 {
		catalog, parts = parts[0], parts[1:]
	}
	w.Catalogs[catalog] = true
	for i, part := range parts {
		if err := w.Dialect.checkName(part); err != nil {
			return "", err
		}
		parts[i] = string(w.Dialect.appendName(nil, part))
	}
	return strings.Join(parts, "."), nil
}

func sourceZone(rec *trail.Record) string {
	if db := rec.Table.Database; db != nil && db.TimeZone != "" {
		return db.TimeZone
	}
	zone, _ := rec.File().Header.Field(format.KeyDatabaseZone).Text()
	return zone
}

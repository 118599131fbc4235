package trailtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/format"
)

// The limits of the Mixed shape: a table's index and a record's length have two bytes.
const (
	maxTables  = 1<<16 - 1
	maxColumns = 500
)

// mixed spreads its changes unevenly over tables named MIX.T00001 and so on,
// of which the first is the busiest. All start with ID, STATUS, AMOUNT and UPDATED.
type mixed struct {
	*source
	all       []*liveTable
	untouched int      // the first table that has had no change
	texts     []string // in the database's character set
	dates     []string
}

func newMixed(o Options, s *source) (*mixed, error) {
	l, ok := languages[o.Form.Charset]
	badColumns := o.Columns != 0 && (o.Columns < 4 || o.Columns > maxColumns)
	switch {
	case !ok:
		return nil, fmt.Errorf("cannot write character set %d", o.Form.Charset)
	case o.Tables < 0 || o.Tables > maxTables || badColumns:
		return nil, fmt.Errorf("the mixed shape has up to %d tables, of 4 to %d columns", maxTables, maxColumns)
	}
	foreign, err := l.encoding.NewEncoder().String(l.words)
	if err != nil {
		return nil, err
	}
	w := &mixed{source: s}
	plain, others := strings.Split(asciiWords, " "), strings.Split(foreign, " ")
	for range 1 << 14 {
		words := make([]string, 1+s.random.IntN(2)+s.random.IntN(2)*s.random.IntN(7))
		for i := range words {
			words[i] = s.pick(plain...)
			if s.random.IntN(12) == 0 {
				words[i] = s.pick(others...)
			}
		}
		w.texts = append(w.texts, strings.Join(words, " "))
		w.dates = append(w.dates, Epoch.Add(-time.Duration(s.random.IntN(1e8))*time.Second).Format(time.DateTime))
	}
	for i := range cmp.Or(o.Tables, 60) {
		// This steps through 4 to 45 in an order that has nothing to do with the load.
		w.all = append(w.all, w.newTable(fmt.Sprintf("MIX.T%05d", i+1), cmp.Or(o.Columns, 4+(12+i*25)%42)))
	}
	return w, nil
}

func (w *mixed) newTable(name string, width int) *liveTable {
	columns := []format.Column{Key(Integer("ID", 0)), Varchar("STATUS", 12), Integer("AMOUNT", 2), Date("UPDATED")}
	for i := len(columns); i < width; i++ {
		kinds := [...]format.Column{
			Varchar("NAME", 200), Varchar("NOTE", 200), Varchar("ADDRESS", 200), Varchar("LABEL", 200), Char("CODE", 3),
			Integer("REF_ID", 0), Integer("PRICE", 2), Number("QUANTITY"), Number("RATE"), Date("CREATED"),
		}
		column := kinds[w.random.IntN(len(kinds))]
		column.Name += fmt.Sprint("_", i)
		columns = append(columns, column)
	}
	return &liveTable{Table: &Table{Name: name, Columns: columns}, lastID: 1000}
}

func (w *mixed) tables() []*Table {
	tables := make([]*Table, len(w.all))
	for i, t := range w.all {
		tables[i] = t.Table
	}
	return tables
}

func (w *mixed) act() {
	for range 1 + w.random.IntN(3) + w.random.IntN(2)*w.random.IntN(8) {
		share := w.random.Float64()
		t := w.all[int(float64(len(w.all))*share*share)]
		if w.untouched < len(w.all) { // so that even a small trail uses all its tables
			t = w.all[w.untouched]
			w.untouched++
		}
		w.change(t)
	}
}

func (w *mixed) change(t *liveTable) {
	const keptRows = 8
	n := w.random.IntN(10)
	if n < 5 || len(t.rows) == 0 {
		row := make(Row, len(t.Columns))
		row[0] = V(t.newID())
		for i := 1; i < len(row); i++ {
			row[i] = w.value(t, i)
		}
		w.emit(Record{Type: trail.Insert, Table: t.Table, After: row})
		t.rows = append(t.rows[max(len(t.rows)-keptRows, 0):], row)
		return
	}
	i := w.random.IntN(len(t.rows))
	before := t.rows[i]
	if n == 5 {
		w.emit(Record{Type: trail.Delete, Table: t.Table, Before: before})
		t.rows = slices.Delete(t.rows, i, i+1)
		return
	}
	row, after := slices.Clone(before), t.KeyOf(before)
	for range 1 + w.random.IntN(4) {
		column := 1 + w.random.IntN(len(row)-1)
		row[column] = w.value(t, column)
		after[column] = row[column]
	}
	t.rows[i] = row
	if !w.form.Metadata {
		w.emit(Record{Type: trail.FieldComp, Table: t.Table, Before: before})
		w.emit(Record{Type: trail.FieldComp, Table: t.Table, After: after})
		return
	}
	w.emit(Record{Type: trail.UnifiedUpdate, Table: t.Table, Before: before, After: after})
}

func (w *mixed) value(t *liveTable, column int) Value {
	const status, updated = 1, 3 // see newTable
	c := &t.Columns[column]
	switch {
	case column == status:
		return V(w.pick("NEW", "PAID", "SHIPPED", "CANCELLED", "ON HOLD"))
	case column > updated && w.random.IntN(7) == 0:
		return Null
	case c.Type == typeDatetime:
		return V(w.pick(w.dates...))
	case c.Type == typeChar:
		return V(w.pick("EUR", "USD", "GB", "N"))
	case c.Scale == 2 || c.SubType == subNumberAsText && column%2 == 0:
		return V(w.money())
	case c.SubType != subDefault:
		return V(w.number(0, 10<<w.random.IntN(24)))
	}
	return V(w.pick(w.texts...))
}

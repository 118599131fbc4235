//go:build unix

package export_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/sql"
)

// Three tables with the columns ID, A, B and DOC, of which the last cannot be compared.
var (
	withKey   = driftTable("S.WITH_KEY", 1)
	pseudoKey = driftTable("S.PSEUDO_KEY", 3)
	noKey     = driftTable("S.NO_KEY", 0)
	drifting  = []*trailtest.Table{withKey, pseudoKey, noKey}
)

const doc = 3

func driftTable(name string, keys int) *trailtest.Table {
	columns := []format.Column{trailtest.Integer("ID", 0), trailtest.Varchar("A", 9), trailtest.Varchar("B", 9), trailtest.Varchar("DOC", 4000)}
	columns[doc].NativeType = 112
	for i := range keys {
		columns[i].Key = true
	}
	return &trailtest.Table{Name: name, Columns: columns}
}

// edit is one change of the model. An insert has no from, and a delete no to.
type edit struct {
	table    *trailtest.Table
	from, to trailtest.Row
	upsert   bool
	rba      int64
}

func (e edit) record() trailtest.Record {
	rec := trailtest.Record{Type: trail.UnifiedUpdate, Table: e.table, Before: e.from, After: e.to, TransInd: trail.Middle}
	switch {
	case e.upsert:
		rec.Type, rec.Before = trail.Upsert, nil
	case e.from == nil:
		rec.Type = trail.Insert
	case e.to == nil:
		rec.Type = trail.Delete
	}
	return rec
}

// world makes few different values, so that twins are common.
type world struct {
	*rand.Rand
	rows      tableRows
	ids       int
	onlyKeyed bool
}

func (w *world) value(column int) trailtest.Value {
	if column == doc {
		return trailtest.V([]string{"<a/>", "<b/>"}[w.IntN(2)])
	}
	return []trailtest.Value{trailtest.V("a"), trailtest.V("A"), trailtest.V("a "), trailtest.Null}[w.IntN(4)]
}

// edit changes a row. Only where mayDouble is set does a key come twice.
func (w *world) edit(mayDouble, mayUpsert bool) edit {
	e := edit{table: drifting[w.IntN(len(drifting))]}
	if w.onlyKeyed {
		e.table = withKey
	}
	rows, kind := w.rows[e.table], w.IntN(8)
	w.ids++
	if len(rows) == 0 || kind == 0 {
		e.to = trailtest.Row{trailtest.V(fmt.Sprint(w.ids)), w.value(1), w.value(2), w.value(doc)}
		w.rows[e.table], e.upsert = append(rows, e.to), mayUpsert
		return e
	}
	i := w.IntN(len(rows))
	column, changed := 1+w.IntN(3), slices.Clone(rows[i])
	changed[column] = w.value(column)
	switch {
	case kind <= 2 && (mayDouble || e.table != withKey):
		e.to, w.rows[e.table] = changed, append(rows, changed)
	case kind <= 4:
		e.from = rows[i]
		w.rows[e.table] = slices.Delete(rows, i, i+1)
	default:
		e.from, e.to, rows[i] = rows[i], changed, changed
		e.upsert = mayUpsert && kind == 5 && (e.table == withKey || column == doc)
	}
	return e
}

func (r tableRows) clone() tableRows {
	clone := maps.Clone(r)
	for table, rows := range clone {
		clone[table] = slices.Clone(rows)
	}
	return clone
}

// apply is the rule. It reports whether the script must stop.
func (r tableRows) apply(e edit, o sql.Options) (stops bool) {
	from, to, rows := e.from, e.to, r[e.table]
	switch {
	case o.Undo && slices.Equal(from, to):
		return false
	case o.Undo:
		from, to = to, from
	case e.upsert:
		from = to
	}
	var found []int
	for i, row := range rows {
		matches := from != nil && row[0] == from[0]
		for column := 1; matches && column < doc; column++ {
			wasLeft := o.Undo && !o.Overwrite && (to == nil || to[column] != from[column])
			matches = row[column] == from[column] || e.table == withKey && !wasLeft
		}
		if matches {
			found = append(found, i)
		}
	}
	switch {
	case from == nil, e.upsert && found == nil:
		r[e.table] = append(rows, to)
		return false
	case len(found) == 0, len(found) > 1 && e.table == withKey:
		return true
	}
	i := found[max(0, slices.IndexFunc(found, func(i int) bool { return rows[i][doc] == from[doc] }))] // DOC has two values, so the others are alike
	if to == nil {
		r[e.table] = slices.Delete(rows, i, i+1)
		return false
	}
	rows[i] = slices.Clone(rows[i])
	for column := range to {
		if !o.Undo || to[column] != from[column] {
			rows[i][column] = to[column]
		}
	}
	return false
}

// testDrift runs scripts on rows that were changed, deleted and doubled behind
// the trail's back. Each must do what the rule says.
func (db database) testDrift(t *testing.T) {
	var reset string
	for _, table := range drifting {
		db.own(t, `CREATE TABLE "S"."`+table.Name[2:]+`" ("ID" bigint, "A" varchar(9), "B" varchar(9), "DOC" xml);`)
		reset += db.words.Replace(`DELETE FROM "S"."` + table.Name[2:] + `";` + "\n")
	}
	stopped := 0
	const trials = 42
	for seed := range uint64(trials) {
		options := sql.Options{Undo: seed%3 > 0, Overwrite: seed%6 == 5, CommitEach: seed%2 == 0}
		w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), rows: tableRows{}}
		for range 20 {
			w.edit(false, false)
		}
		start, b := w.rows.clone(), trailtest.NewBuilder(trailtest.Release19, 0)
		w.onlyKeyed = options.Overwrite // which is refused for a table with no key
		transactions := make([][]edit, 4)
		for i := range transactions {
			for _, place := range []trail.TransInd{trail.First, trail.Middle, trail.Last} {
				e := w.edit(false, !options.Undo)
				rec := e.record()
				rec.TransInd = place
				e.rba = b.Add(rec)
				transactions[i] = append(transactions[i], e)
			}
		}
		if !options.Undo {
			w.rows = start
		}
		for range w.IntN(7) {
			w.edit(true, false)
		}
		var fill []trailtest.Record
		for _, table := range drifting {
			for _, row := range w.rows[table] {
				fill = append(fill, trailtest.Record{Type: trail.Insert, Table: table, After: row, TransInd: trail.Only})
			}
		}

		want, stop := expect(w.rows, transactions, options)
		script := db.script(t, selection(t, b.Save(t, t.TempDir())), options)
		out, err := db.Database(reset + db.replay(t, trailtest.Release19, fill...) + script)
		if got := db.rows(t, drifting...); got != spellRows(want) || (err != nil) != (stop != nil) ||
			stop != nil && !strings.Contains(out[strings.LastIndex(out, "ERROR"):], fmt.Sprintf("the change at 0:%d finds", stop.rba)) {
			t.Fatalf("seed %d: want a stop at %+v, got %v: %s\nrows\n%swant\n%s\n%s", seed, stop, err, out, got, spellRows(want), script)
		}
		if stop != nil {
			stopped++
		}
	}
	if stopped < trials/5 || stopped > trials*4/5 {
		t.Errorf("%d of %d scripts stop, which tests one of the two outcomes too little", stopped, trials)
	}
}

// expect returns the rows that a script must leave, and the change at which it must stop, if any.
func expect(rows tableRows, transactions [][]edit, o sql.Options) (tableRows, *edit) {
	if o.Undo {
		slices.Reverse(transactions)
	}
	start := rows
	for _, edits := range transactions {
		if o.Undo {
			slices.Reverse(edits)
		}
		next := rows.clone()
		for _, e := range edits {
			stops := next.apply(e, o)
			if stops && o.Undo && !o.CommitEach {
				return start, &e
			} else if stops {
				return rows, &e
			}
		}
		rows = next
	}
	return rows, nil
}

// testLaterChanges runs each undo of the model that is not refused. It must succeed, and leave just the model's rows.
func (db database) testLaterChanges(t *testing.T) {
	db.own(t, `CREATE TABLE "S"."LEDGER" ("ID" bigint PRIMARY KEY, "A" varchar(9), "B" varchar(9));`)
	for seed := range uint64(120) {
		h := newHistory(t, seed)
		script, want := h.undo(t, seed, db.dialect)
		if script == "" {
			continue
		}
		var fill []trailtest.Record
		for _, row := range h.rows {
			fill = append(fill, trailtest.Record{Type: trail.Insert, Table: ledger, After: row, TransInd: trail.Only})
		}
		out, err := db.Database(db.words.Replace(`DELETE FROM "S"."LEDGER";`+"\n") + db.replay(t, trailtest.Release19, fill...) + script)
		if got := db.rows(t, ledger); err != nil || got != spellRows(want) {
			t.Fatalf("seed %d: %v: %s\nrows\n%swant\n%s\n%s", seed, err, out, got, spellRows(want), script)
		}
	}
}

package export_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

// The model of an undo knows each row by an identity of its own, which the trail does not have.

var ledger = &trailtest.Table{Name: "S.LEDGER", Columns: []format.Column{
	trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("A", 9), trailtest.Varchar("B", 9),
}}

// step is one change. An insert has no from, a delete no to, and a truncate neither.
type step struct {
	identity int
	from, to trailtest.Row
	inScope  bool
}

func (s step) String() string {
	spell := func(row trailtest.Row) string { return strings.TrimSpace(spellRows(tableRows{ledger: {row}})) }
	return fmt.Sprintf("row %d: %s -> %s, in scope: %v\n", s.identity, spell(s.from), spell(s.to), s.inScope)
}

func (s step) isTruncate() bool { return s.from == nil && s.to == nil }

type history struct {
	*rand.Rand
	rows  map[int]trailtest.Row // by identity, as the last step leaves them
	steps []step
	job   job
}

// newHistory writes a trail with so few keys that they are often used again.
func newHistory(t *testing.T, seed uint64) *history {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 21)), rows: map[int]trailtest.Row{}}
	for id := range 5 {
		h.rows[-id] = trailtest.Row{trailtest.V(strconv.Itoa(id)), h.value(), h.value()}
	}
	dir, b := t.TempDir(), trailtest.NewBuilder(trailtest.Release19, 0)
	selected := map[trail.Position]bool{}
	for n := range 4 + h.IntN(14) {
		s := h.next(n + 1)
		s.inScope = !s.isTruncate() && b.Seqno == 0 && h.IntN(3) > 0
		for _, rec := range h.records(s) {
			selected[trail.Position{Seqno: b.Seqno, RBA: b.Add(rec)}] = s.inScope
		}
		h.steps = append(h.steps, s)
		if h.IntN(12) == 0 {
			b.Save(t, dir)
			b = trailtest.NewBuilder(b.Form, b.Seqno+1)
		}
	}
	if seed%3 == 0 { // a small undo of a long trail is searched in another way
		b.Add(change(trail.Insert, nil, trailtest.Values("1", strings.Repeat("x", 20_000))))
	}
	b.Save(t, dir)
	h.job = selection(t, filepath.Join(dir, []string{"aa", "aa000000000"}[h.IntN(2)]))
	h.job.Filter = trailtest.Taking(func(rec *trail.Record) bool { return selected[rec.Position] })
	return h
}

func (h *history) value() trailtest.Value {
	return []trailtest.Value{trailtest.V("a"), trailtest.V("b"), trailtest.V(""), trailtest.Null}[h.IntN(4)]
}

func (h *history) next(identity int) step {
	if h.IntN(40) == 0 {
		clear(h.rows)
		return step{}
	}
	key := trailtest.V(strconv.Itoa(h.IntN(8)))
	identities := slices.Sorted(maps.Keys(h.rows))
	holder := slices.IndexFunc(identities, func(i int) bool { return h.rows[i][0] == key })
	s := step{identity: identity, to: trailtest.Row{key, h.value(), h.value()}}
	switch {
	case holder >= 0:
		s.identity = identities[holder]
		s.from, s.to = h.rows[s.identity], nil
		if h.IntN(3) > 0 {
			s.to = slices.Clone(s.from)
			s.to[1+h.IntN(2)] = h.value()
		}
	case len(identities) > 0 && h.IntN(2) == 0:
		s.identity = identities[h.IntN(len(identities))]
		s.from = h.rows[s.identity]
		s.to = trailtest.Row{key, s.from[1], h.value()}
	}
	h.rows[s.identity] = s.to
	if s.to == nil {
		delete(h.rows, s.identity)
	}
	return s
}

// records spells a step in any of its forms. Those that lack old values cannot be in the scope.
func (h *history) records(s step) []trailtest.Record {
	rec := trailtest.Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: ledger, Before: s.from, After: s.to}
	form := h.IntN(3)
	switch {
	case s.isTruncate() && form == 0:
		rec = trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "LEDGER", "TRUNCATE", "truncate table ledger")}
	case s.isTruncate():
		rec.Type = trail.Truncate
	case s.from == nil:
		rec.Type = trail.Insert
	case s.to == nil:
		rec.Type = trail.Delete
	case s.from[0] != s.to[0]:
		rec.Type = trail.UnifiedPKUpdate
	case form == 0:
		return []trailtest.Record{{Type: trail.Update, Table: ledger, Before: s.from}, {Type: trail.Update, TransInd: trail.Last, Table: ledger, After: s.to}}
	case form == 1 && !s.inScope:
		rec.Type, rec.Before = []trail.IOType{trail.FieldComp, trail.Upsert}[h.IntN(2)], nil
	}
	return []trailtest.Record{rec}
}

// conflicts is the rule, by brute force. The changes of the rows that are left out count as outside the scope.
func (h *history) conflicts(leftOut map[int]bool, overwrite bool) map[int]bool {
	found := map[int]bool{}
	for i, own := range h.steps {
		if !own.inScope || leftOut[own.identity] || slices.Equal(own.from, own.to) {
			continue
		}
		freesKey := own.from != nil && (own.to == nil || own.to[0] != own.from[0])
		for _, later := range h.steps[i+1:] {
			takesKey := later.to != nil && (later.from == nil || later.from[0] != later.to[0])
			isSameRow := later.identity == own.identity
			switch {
			case later.inScope && !leftOut[later.identity]:
			case later.isTruncate(), freesKey && takesKey && later.to[0] == own.from[0]:
				found[own.identity] = true
			case isSameRow && (later.to == nil || later.to[0] != later.from[0]):
				found[own.identity] = true
			case isSameRow && !overwrite:
				for column := range later.to {
					isReverted := own.from == nil || own.from[column] != own.to[column]
					if isReverted && later.to[column] != later.from[column] {
						found[own.identity] = true
					}
				}
			}
		}
	}
	return found
}

// expect returns the rows that an undo must leave and how many it leaves out, or nil if it must be refused.
func (h *history) expect(o export.ScriptOptions) (tableRows, int) {
	leftOut := map[int]bool{}
	for found := h.conflicts(leftOut, o.Overwrite); len(found) > 0; found = h.conflicts(leftOut, o.Overwrite) {
		if !o.ExceptConflicts {
			return nil, 0
		}
		maps.Copy(leftOut, found)
	}
	rows := maps.Clone(h.rows)
	for _, s := range slices.Backward(h.steps) {
		switch {
		case !s.inScope || leftOut[s.identity] || slices.Equal(s.from, s.to):
		case s.from == nil:
			delete(rows, s.identity)
		case s.to == nil:
			rows[s.identity] = s.from
		default:
			rows[s.identity] = slices.Clone(rows[s.identity])
			for column := range s.from {
				if s.from[column] != s.to[column] {
					rows[s.identity][column] = s.from[column]
				}
			}
		}
	}
	return tableRows{ledger: slices.Collect(maps.Values(rows))}, len(leftOut)
}

// undo checks the verdict, and returns the script and the rows that it must leave, which are nil after a refusal.
func (h *history) undo(t *testing.T, seed uint64, dialect *sql.Dialect) (string, tableRows) {
	t.Helper()
	options := export.ScriptOptions{Options: sql.Options{Dialect: dialect, Undo: true, Overwrite: seed%4 >= 2, CommitEach: seed%5 == 0}, ExceptConflicts: seed%2 == 1}
	want, leftOut := h.expect(options)
	var out strings.Builder
	s, err := scriptWith(options)(trail.WithChunks(t.Context(), 200+h.IntN(2000), 3), &out, h.job)
	if _, refused := errors.AsType[*export.ConflictError](err); refused && want == nil && out.Len() == 0 {
		return "", nil
	}
	if err != nil || want == nil || s.Search.Incomplete != nil || len(s.Search.Excepted) != leftOut {
		t.Fatalf("seed %d: got %v, want %v with %d left out, of\n%v\n%s", seed, err, want, leftOut, h.steps, &out)
	}
	return out.String(), want
}

func TestUndoIsRefusedJustWhereTheModelHasAConflict(t *testing.T) {
	const trials = 600
	refused := 0
	for seed := range uint64(trials) {
		if _, want := newHistory(t, seed).undo(t, seed, sql.Postgres); want == nil {
			refused++
		}
	}
	if refused < trials/8 || refused > trials*3/8 { // only half of them can be
		t.Errorf("%d of %d are refused, which tests one of the two outcomes too little", refused, trials)
	}
}

func change(kind trail.IOType, before, after trailtest.Row) trailtest.Record {
	return trailtest.Record{Type: kind, TransInd: trail.Only, Table: notes, Before: before, After: after}
}

func TestWhatMakesTheSearchIncomplete(t *testing.T) {
	altered := &trailtest.Table{Name: notes.Name, Columns: append([]format.Column{trailtest.Varchar("NEW", 9)}, notes.Columns...)}
	ddl := func(table string) trailtest.Record {
		return trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", table, "ALTER", "alter table t add c int")}
	}
	for want, goOn := range map[string]func(b *trailtest.Builder){
		"":                          func(b *trailtest.Builder) { b.Add(ddl("OTHER")) },
		"S.NOTES has DDL at":        func(b *trailtest.Builder) { b.Add(ddl("NOTES")) },
		"S.NOTES gets other column": func(b *trailtest.Builder) { b.Redefine(notes, altered); b.Add(ddl("OTHER")) },
		"cannot be decoded": func(b *trailtest.Builder) {
			b.Add(trailtest.Record{Type: trail.Delete, TransInd: trail.Only, Table: notes, Data: []byte("junk")})
		},
		"there is damage at": func(b *trailtest.Builder) {
			b.Bytes = append(b.Bytes, make([]byte, 100)...)
			b.Add(ddl("OTHER"))
		},
		"file 1 is missing": func(b *trailtest.Builder) {},
	} {
		dir, b := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0)
		b.Add(insert(trail.Only, "x"))
		goOn(b)
		b.Save(t, dir)
		if strings.Contains(want, "missing") {
			trailtest.NewBuilder(b.Form, 2).Save(t, dir)
		}
		s := selection(t, filepath.Join(dir, "aa"))
		s.Limit = 1
		if _, o := run(t, undo, s); (o.Search.Incomplete == nil) != (want == "") || !strings.Contains(fmt.Sprint(o.Search.Incomplete), want) {
			t.Errorf("want %q, got %v", want, o.Search.Incomplete)
		}
		if want != "" {
			refusal(t, script(sql.Options{Dialect: sql.Oracle, Undo: true, Overwrite: true}), s, want)
			refusal(t, scriptWith(export.ScriptOptions{Options: sql.Options{Dialect: sql.Oracle, Undo: true}, ExceptConflicts: true}), s, want)
		}
	}
}

func TestDamageRefusesAScriptOnlyWhereItMayHideAPartOfIt(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	for minute := range 4 {
		if minute == 3 {
			b.Bytes = append(b.Bytes, make([]byte, 100)...)
		}
		rec := change(trail.Insert, nil, trailtest.Values(strconv.Itoa(minute), "x"))
		rec.Time = trailtest.Epoch.Add(time.Duration(minute) * time.Minute)
		b.Add(rec)
	}
	s := selection(t, b.Save(t, t.TempDir()))
	s.Latest = trail.TimestampOf(trailtest.Epoch.Add(time.Minute))
	if _, o := run(t, undo, s); o.Changes != 2 || o.DamageAfter == nil || o.Search.Incomplete == nil {
		t.Errorf("got %d changes, %v and %v", o.Changes, o.DamageAfter, o.Search.Incomplete)
	}
	s.Latest = trail.TimestampOf(trailtest.Epoch.Add(2 * time.Minute))
	refusal(t, undo, s, "Bad record")
}

func TestTheSearchIsIncompleteForRowsWithNoKey(t *testing.T) {
	keyless := &trailtest.Table{Name: "S.LOG", Columns: []format.Column{trailtest.Varchar("LINE", 9)}}
	for _, rec := range []trailtest.Record{
		{Type: trail.Insert, Table: keyless, After: trailtest.Values("a")},
		{Type: trail.Delete, Table: keyless, Before: trailtest.Values("a")},
		{Type: trail.Insert, Table: notes, After: trailtest.Row{trailtest.Null, trailtest.V("a")}},
	} {
		rec.TransInd = trail.Only
		_, o := run(t, undo, selection(t, trailtest.File(t, trailtest.Release12, rec)))
		if want := "rows of " + rec.Table.Name + " have no key"; !strings.Contains(fmt.Sprint(o.Search.Incomplete), want) {
			t.Errorf("%s: got %v", rec.Type, o.Search.Incomplete)
		}
	}
}

func TestAnOpenTransactionIsALaterChange(t *testing.T) {
	open := change(trail.Delete, trailtest.Values("-1"), nil)
	open.TransInd = trail.First
	refusal(t, undo, selection(t, trailtest.File(t, trailtest.Release12, insert(trail.Only, "x"), open)), "1 row changed again later")
}

func TestUndoUnderAWildcardLeavesOutWhatEndsInAFileThatCameMeanwhile(t *testing.T) {
	dir, first, second := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0), trailtest.NewBuilder(trailtest.Release12, 1)
	first.Add(change(trail.Insert, nil, trailtest.Values("1", "a")))
	first.Add(insert(trail.First, strings.Repeat("b", 1500)))
	first.Add(insert(trail.Middle, strings.Repeat("c", 1500)))
	second.Add(insert(trail.Last, "d"))
	first.Save(t, dir)
	s := selection(t, filepath.Join(dir, "aa00000000?"))
	s.Filter = savingFilter{trailtest.Taking(func(*trail.Record) bool { return true }), func() { second.Save(t, dir) }}
	var out strings.Builder
	outcome, err := undo(trail.WithChunks(t.Context(), 3000, 1), &out, s)
	if err != nil || outcome.Unended != 2 || strings.Count(out.String(), "DELETE FROM") != 1 {
		t.Errorf("got %+v and %v, in\n%s", outcome, err, &out)
	}
}

// savingFilter writes a file once a pass has its list of them.
type savingFilter struct {
	trail.Filter
	save func()
}

func (f savingFilter) NewTest() trail.Test {
	f.save()
	return f.Filter.NewTest()
}

func TestAnUpdateThatChangesNothingSplitsNoTransaction(t *testing.T) {
	for value, splits := range map[string]int{"b": 0, "other": 1} {
		first := change(trail.UnifiedUpdate, trailtest.Values("1", "a"), trailtest.Values("1", "x"))
		last := change(trail.UnifiedUpdate, trailtest.Values("2", "b"), trailtest.Values("2", value))
		first.TransInd, last.TransInd = trail.First, trail.Last
		s := selection(t, trailtest.File(t, trailtest.Release12, first, last, change(trail.Delete, trailtest.Values("1", "x"), nil)))
		s.Limit = 2
		_, o := run(t, scriptWith(export.ScriptOptions{Options: sql.Options{Dialect: sql.Oracle, Undo: true}, ExceptConflicts: true}), s)
		if len(o.Search.Excepted) != 1 || len(o.Search.Split) != splits {
			t.Errorf("with %q: got %+v", value, o.Search)
		}
	}
}

package commands

import (
	"io"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func TestSaveKeepsChangesAndTransactionsTogether(t *testing.T) {
	columns := []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("V", 9)}
	debit, credit := &trailtest.Table{Name: "S.DEBIT", Columns: columns}, &trailtest.Table{Name: "S.CREDIT", Columns: columns}
	insert := func(table *trailtest.Table, place trail.TransInd, csn, id string) trailtest.Record {
		return trailtest.Record{Type: trail.Insert, Table: table, TransInd: place, CSN: csn, After: trailtest.Values(id, "x")}
	}
	half := func(place trail.TransInd, before, after trailtest.Row) trailtest.Record {
		return trailtest.Record{Type: trail.FieldComp, Table: debit, TransInd: place, Before: before, After: after}
	}
	open := func(records ...trailtest.Record) string {
		t.Chdir(t.TempDir())
		return "open " + trailtest.File(t, trailtest.Release12, records...) + "; "
	}
	const reopen = "\nfilter clear; open zz000000; "

	halves := open(half(trail.First, trailtest.Values("1", "PAID"), nil), half(trail.Middle, nil, trailtest.Values("1", "SENT")),
		half(trail.Middle, trailtest.Values("2", "NEW"), nil), half(trail.Last, nil, trailtest.Values("2", "PAID")))
	expect(t, halves+"filter column V = PAID; save zz000000"+reopen+"export sql", Success,
		`That is 2 changes .*SET "V" = 'SENT' WHERE "ID" = 1.*SET "V" = 'PAID' WHERE "ID" = 2`)

	pairs := open(insert(debit, trail.First, "10", "1"), insert(credit, trail.Last, "", "1"), insert(debit, trail.First, "11", "2"), insert(credit, trail.Last, "", "2"))
	for _, table := range []string{"S.DEBIT", "S.CREDIT"} {
		expect(t, pairs+"filter filename "+table+"; save zz000000!"+reopen+"export json; verify", Success, `"csn":"10".*"ID":1.*"csn":"11".*"ID":2.*No faults.* 2 whole transactions`)
	}
	expect(t, pairs+"filter filename S.CREDIT; filter column ID = 2; save zz000000! whole"+reopen+"verify", Success, `That is 2 changes \n[^:]*No faults.* 1 whole transaction`)
	expect(t, pairs+"pos first; n 4; save f! 1 record; save f! 1 change", Success, `Saved 1 records .*That is 0 changes .*Saved 2 records .*That is 1 change `)

	abandoned := open(insert(debit, trail.First, "10", "2"), trailtest.Record{Type: trail.RestartAbend}, insert(debit, trail.Only, "10", "2"))
	for _, options := range []string{"", "transind only"} {
		expect(t, abandoned+"filter filename S.DEBIT; save zz000000! "+options+reopen+"count", Success, `left out 1 change that a restart abandoned.*Insert +1 `)
	}

	const firstHalf = "save zz000000! 1 change; "
	expect(t, open(insert(debit, trail.First, "10", "1"), insert(credit, trail.Last, "", "1"))+firstHalf+"save zz000000 last 1"+reopen+"verify", Success, `No faults.* 1 whole transaction`)
	expect(t, pairs+firstHalf+"save zz000000 last 1", Failure, `ends inside a transaction, and would join it`)

	lost := open(insert(debit, trail.First, "10", "1"), trailtest.Record{Type: trail.RestartAbend}, insert(debit, trail.Only, "90", "2"))
	expect(t, lost+"save zz000000 table S.DEBIT", Success, `is lost, as a restart cut it off`)
	twice := open(insert(debit, trail.Only, "10", "1"), insert(debit, trail.Only, "11", "2"), insert(debit, trail.Only, "10", "1"))
	expect(t, twice+"save zz000000 last 1", Success, `came before too`)
}

func TestSaveMask(t *testing.T) {
	inCopyOfSamples(t)
	const open = "open dirdat/aa; "
	expect(t, open+"save a mask keep (status, SALES.ORDERS.ORDER_ID); open a; filter column status = NEW; filter column order_id = 1004; list 1; filter clear; verify", Success,
		`Everything is masked but:.*the values of status\n.*how often a value occurs.* 1004\n.*No faults`)
	expect(t, "open dirdat/1a; save b mask", Success, `no definition describes`)
	expect(t, open+"save c mask keep (statsu)", Failure, `KEEP names statsu`)
	expect(t, open+"save c keep (status)", Failure, `type MASK KEEP`)
	expect(t, open+"save a append mask", Failure, `cannot go with MASK`)
	expect(t, open+"save a append", Failure, `a is masked, and real data must not`)
	expect(t, "open a; save piece 1 change; save piece append 1 change", Success, `Saved.*Saved`)
	// A script's SAVEs never mix masked and real data.
	expect(t, open+"save d 1 change; save d mask", Failure, `d exists`)
	expect(t, open+"save e 1 change; save e! mask; save e", Failure, `e exists`)

	s := newTestSession(t.Context(), io.Discard)
	defer s.Close()
	s.RunLines([]string{open})
	if _, got := s.Complete("save f mask keep (id, statu"); !slices.Equal(got, []string{"STATUS "}) {
		t.Errorf("Tab offers %q", got)
	}
}

func TestSalvagedChangesInDoubtAreNotTurnedIntoSQL(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	insert := trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, After: trailtest.Values("1")}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(insert)
	b.Bytes = append(b.Bytes, make([]byte, 500)...)
	b.Add(insert)
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"salvage f; open f; export sql", Failure, `may have held a newer definition.*SALVAGE path UNALTERED`)
	expect(t, "open f; salvage g unaltered; open g; export sql", Success, `INSERT.*INSERT`)
}

func TestSaveRefusesTargetsThatWouldHarm(t *testing.T) {
	inCopyOfSamples(t)
	const open = "open dirdat/aa; "
	expect(t, open+"save mask", Failure, `would write real data to a file named mask`)
	expect(t, open+"save -", Failure, `standard output`)
	for _, command := range []string{"save", "salvage"} {
		expect(t, open+command+" dirdat/aa000000003 !", Failure, `would become part of the open trail`)
		expect(t, open+command+" to aa000000003 !; "+command+" dirdat/ab000000003 !", Success, ``)
	}
	expect(t, open+"save to ./mask mask keep status, total", Success, `values of status\n.*values of total\n`)
	expect(t, "open dirdat/aa000000002; save dirdat/aa000000003", Success, `Saved`)
}

func TestAMissingFolderIsNamed(t *testing.T) {
	inCopyOfSamples(t)
	for _, command := range []string{"save", "salvage", "log", "count to", "export json to"} {
		expect(t, "open dirdat/aa; "+command+" absent/out", Failure, `Error: cannot write \S*out: the folder \S*absent does not exist\n$`)
	}
}

package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// withCSNs builds a file of transactions with one change each, and returns their RBAs too.
func withCSNs(csns ...string) (b *trailtest.Builder, at []int64) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}
	b = trailtest.NewBuilder(trailtest.Release12, 0)
	for _, csn := range csns {
		at = append(at, b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: csn, After: trailtest.Values(csn)}))
	}
	return b, at
}

func TestALostDefinitionIsNamedAsTheCause(t *testing.T) {
	b, at := withCSNs("1", "2", "3")
	clear(b.Bytes[:at[0]])
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"verify", Finding, `\(3 records, up to 0:\d+\).*missing for 2 more records`)
	expect(t, open+"salvage f", Success, `CSN 3: .* has no definition before it.*Left out: 3 whole or partial transactions`)
	expect(t, open+"pending 0:0", Failure, `\(no table\).*for 3 changes, the definition`)
	expect(t, open+fmt.Sprintf("transaction 0:%d", at[1]), Success, `\(no table\).*for 1 change, the definition`)
}

func TestSalvageNamesAWayPastAShortFile(t *testing.T) {
	b, at := withCSNs("1", "2", "3")
	b.Roll()
	b.Bytes = slices.Delete(b.Bytes, int(at[1]), int(at[2]))
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"salvage f", Failure, `SALVAGE path ANYWAY`)
	expect(t, open+"salvage f anyway", Success, `Wrote 2 whole.*In doubt: cannot tell whether file 0`)
}

// A copy that was resumed wrote a block twice. That cuts CSN 7401433 off, and then has it whole.
func TestSalvageDoesNotCallLostWhatComesAgain(t *testing.T) {
	inCopyOfSamples(t)
	const path = "dirdat/aa000000001"
	file := trailtest.ReadFile(t, path)
	trailtest.WriteFile(t, path, slices.Concat(file[:24576], file[24064:]))
	expect(t, "open "+path+"; salvage f", Success, `Not lost, as a whole copy follows and was kept: CSN 7401433\.`)
}

// CSN 7400921 runs from file 0 of the sample into file 1.
func TestSalvageAsksForTheNeighbourThatATransactionRunsInto(t *testing.T) {
	const why = ": the rest of the transaction is in a file that is not here"
	for missing, want := range map[string][2]string{
		"dirdat/aa00000000[12]": {"dirdat/aa000000000", "Left out  0:44775 to 0:45155, 2 changes, CSN 7400921" + why},
		"dirdat/aa000000000":    {"dirdat/aa000000001", "Left out  1:1039 to 1:1339, 2 changes, CSN unknown" + why},
	} {
		t.Run(want[0], func(t *testing.T) {
			inCopyOfSamples(t)
			paths, _ := filepath.Glob(missing)
			for _, path := range paths {
				if err := os.Remove(path); err != nil {
					t.Fatal(err)
				}
			}
			expect(t, "open "+want[0]+"; salvage f", Success, want[1])
		})
	}
}

func TestSalvageTellsOfRepeats(t *testing.T) {
	b, _ := withCSNs("1", "2", "1", "3")
	t.Chdir(t.TempDir())
	expect(t, "open "+b.Save(t, ".")+"; salvage f", Success, `Wrote 4 whole.*repeated or out of CSN order: 1 transaction`)
}

// A pump has lost CSN 3, and was set back to send it.
func TestTheWayPastARepeatLosesNoTransaction(t *testing.T) {
	t.Chdir(t.TempDir())
	b, at := withCSNs("1", "2", "4", "2", "3", "4", "5")
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"verify", Finding, fmt.Sprintf(`holds 2 of them,\s+but\s+not\s+all\s+changes\s+of\s+the\s+one\s+at\s+0:%d\n`, at[4]))
	expect(t, open+"export sql", Failure, fmt.Sprintf("UNTIL 0:%d takes what comes before, and FROM 0:%d the rest", at[3], at[4]))
	expect(t, open+fmt.Sprintf("export sql from 0:%d", at[4]), Failure, fmt.Sprintf("UNTIL 0:%d takes what comes before, and FROM 0:%d the rest\n", at[5], at[6]))

	b, at = withCSNs("1", "3", "2", "4")
	b.Save(t, ".")
	expect(t, open+"export sql", Failure, fmt.Sprintf("UNTIL 0:%d takes what comes before, and FROM 0:%[1]d the rest", at[2]))
}

// The pump lacked PAYMENTS, and was set back to CSN 7401049, which changes an order and adds a payment.
func TestASecondCopyWithMoreChangesIsNoMereRepeat(t *testing.T) {
	inCopyOfSamples(t)
	if err := os.Mkdir("r", 0o700); err != nil {
		t.Fatal(err)
	}
	expect(t, "open dirdat/aa; save r/rt000000000 until 1:8121 where @table <> 'SALES.PAYMENTS'; save r/rt000000001 from 1:5432", Success, "")
	const open = "open r/rt; "
	expectWords(t, open+"transaction 1:1093 checkpoint 1:1093", Success, "Either loses the 2 changes")
	expectWords(t, open+"verify", Finding, "but not all changes of the one at 1:1093")
	expectWords(t, open+"row PAYMENTS 1004", Success, "Cannot tell: .* may be new")
	expectWords(t, open+"export sql", Failure, "that loses changes, as the copy at 1:1093 has more than the first")
}

// CSN 5014 sets the credit of account 3 to 0, and CSN 5041 to 750. Here the first comes last.
func TestALateTransactionIsNotTakenForTheLastWord(t *testing.T) {
	inCopyOfSamples(t)
	data := trailtest.ReadFile(t, "bank/bk000000000")
	trailtest.WriteFile(t, "bk000000000", slices.Concat(data[:1780], data[1955:], data[1780:1955]))
	expectWords(t, "open bk; row ACCOUNTS 3", Success, `0:2312 came late.*\? CREDIT 0`)
	expectWords(t, "open bk; export sql csn 5014", Success, "-- Note: the transaction at 0:2312 came late")
	expectWords(t, "compare bank/bk bk", Success, "the CSN goes back at 0:2312 in one of the trails")
}

func TestASkipDoesNotAdviseApplyingSecondCopies(t *testing.T) {
	t.Chdir(t.TempDir())
	b, at := withCSNs("1", "2", "3", "4", "2", "3", "4")
	open := "open " + b.Save(t, ".") + "; "
	expectWords(t, open+fmt.Sprintf("transaction 0:%d checkpoint 0:%d", at[6], at[4]), Success, "pass over 2 transactions.*has 2 of them before the checkpoint too")
	expectWords(t, open+fmt.Sprintf("transaction 0:%d checkpoint 0:%d", at[5], at[1]), Success, "lose 4 transactions.*Let them apply first")
}

func TestAMistypedPositionIsABadRecordOnlyToTheOriginalsCommands(t *testing.T) {
	inCopyOfSamples(t)
	for _, line := range []string{"pending 1:5433", "transaction 1:5433", "list from 1:5433", "cutover A 1:5433"} {
		expect(t, "open dirdat/aa; "+line, Failure, "1:5433 is inside a record, which starts at RBA 5432 and ends at 5655")
	}
	expect(t, "open dirdat/aa; pos 1:5433; next", Failure, "Bad record found at RBA 5433 ")
}

// The bytes are part of a date.
func TestVerifyDoesNotPassAValueThatItCannotRead(t *testing.T) {
	inCopyOfSamples(t)
	const newest = "dirdat/aa000000002"
	data := trailtest.ReadFile(t, newest)
	clear(data[26685:26689])
	trailtest.WriteFile(t, newest, data)
	expectWords(t, "verify dirdat/aa", Failure, "but values do not fit their types in 1 record, the first at 2:26598.*cannot tell")
}

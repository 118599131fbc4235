package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

var askedTable = &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Varchar("V", 9), trailtest.Varchar("W", 9)}}

// openStory writes a change a minute, each a transaction, for words such as "I1a": an operation, a key and a value.
// "|" starts the next file, "||" skips one, and "~" is damage. It returns the command that opens the trail.
func openStory(t *testing.T, story string) string { return openStoryOf(t, askedTable, story) }

func openStoryOf(t *testing.T, table *trailtest.Table, story string) string {
	dir, b := t.TempDir(), trailtest.NewBuilder(trailtest.Release12, 0)
	for i, word := range strings.Split(story, " ") {
		rec := trailtest.Record{Table: table, TransInd: trail.Only, CSN: fmt.Sprint(100 + i), Time: trailtest.Epoch.Add(time.Duration(i) * time.Minute)}
		switch word[0] {
		case '|':
			b.Roll()
			b.Save(t, dir)
			b = trailtest.NewBuilder(b.Form, b.Seqno+len(word))
			continue
		case '~':
			b.Bytes = append(b.Bytes, make([]byte, 40)...)
			continue
		case 'I':
			rec.Type, rec.After = trail.Insert, trailtest.Values(word[1:2], word[2:], "w")
		case 'S':
			rec.Type, rec.After = trail.Upsert, trailtest.Values(word[1:2], word[2:], "w")
		case 'U':
			rec.Type, rec.After = trail.FieldComp, trailtest.Values(word[1:2], word[2:])
		case 'O':
			rec.Type, rec.After, rec.TransInd = trail.FieldComp, trailtest.Values(word[1:2], word[2:]), trail.First
		case 'K':
			rec.Type, rec.Before, rec.After = trail.PKUpdate, trailtest.Values(word[1:2]), trailtest.Values(word[2:])
		case 'D':
			rec.Type, rec.Before = trail.Delete, trailtest.Values(word[1:])
		case 'T':
			rec.Type, rec.Data = trail.Truncate, []byte{}
		case 'L':
			rec.Type, rec.Data = trail.LargeObject, []byte("piece")
		case 'X':
			rec.Type, rec.Data = trail.FieldComp, []byte{0, 0, 0, 9, 0}
		case 'Q':
			words := strings.Split(word[1:], "_")
			rec.Type, rec.Table, rec.Data = trail.DDL, nil, trailtest.DDL("S", "T", words[0], strings.Join(words, " "))
		}
		b.Add(rec)
	}
	b.Save(t, dir)
	return "open " + filepath.Join(dir, "aa") + "\n"
}

func TestRowPointsOutConflictsAndDoubts(t *testing.T) {
	for _, c := range []struct {
		story  string
		status Status
		want   string
	}{
		{"I1a I1b", Success, `! A Replicat would abend: a row with this key exists, as it was inserted.*1 change that`},
		{"I1a D1 U1b D1", Success, `would abend: the row is gone.*would abend: the row is gone.*2 changes that`},
		{"I1a D1 U1b", Success, `Cannot tell whether the row exists`},
		{"T U1b", Success, `would abend: the row is gone, as it was removed`},
		{"I2a D2 K21", Success, `Update of the key.*would abend: the row is gone, as it was deleted`},
		{"I1a K12 U1b", Success, `would abend: the row is gone, as it was given another key`},
		{"I1a K12 D2 U2b", Success, `ID = 2\n.*would abend`},
		{"I1a I2b K21", Success, `would abend: a row with this key exists.*Cannot tell how the row ends`},
		{"I1a S1b D1 I1c", Success, `^[^!]*Upsert[^!]*V: 'a' -> 'b'[^!]*exists[^!]*'c'[^!]*$`},
		{"I1a QTRUNCATE_TABLE_S.T I1b", Success, `^[^!]*TRUNCATE TABLE[^!]*$`},
		{"I1a QALTER_TABLE_S.T_DROP_PARTITION_P", Success, `Cannot tell how the row ends.*DDL`},
		{"I1a L", Success, `piece of a large value.* \? +V +'a'`},
		{"I1a I2a L", Success, `^[^?]*$`},
		{"I1a O1b", Success, `Cannot tell how the row ends: .*not\s+seen\s+to\s+commit`},
		{"I2a T", Success, `no change to a row of S.T with ID = 1, and all`},
		{"I1a || I1b", Failure, `Cannot tell whether a Replicat would abend.*file 1 is missing`},
		{"I1a || U1b", Failure, `V: \(not known\) -> 'b'.*exists.*\n +V +'b'\n +\? +W +'w'`},
		{"I1a ~ I2a", Failure, `Cannot tell how the row ends.*damage`},
		{"I2a || I3a", Failure, `Cannot tell: the trail applies no change`},
		{"I1a X", Failure, `Cannot tell how the row ends.*cannot tell the row of 1 change`},
	} {
		expect(t, openStory(t, c.story)+"row t 1", c.status, c.want)
	}
}

func TestRowCountsTwins(t *testing.T) {
	// Every column that can be compared is marked, as in a table with no key.
	table := &trailtest.Table{Name: "S.T", Columns: slices.Clone(askedTable.Columns)}
	const clob = 112
	table.Columns[1].NativeType, table.Columns[2].NativeType = clob, clob
	for story, want := range map[string]string{
		"I1a I1a D1":         `^[^!]*joins 1 twin[^!]*Delete[^!]*the row exists;[^!?]*V +'a'[^!]*$`,
		"I1a I1a I1a":        `^[^!]*joins 2 twins[^!]*exists 3 times[^!]*$`,
		"I1a I1a D1 D1":      `^[^!]*is gone[^!]*not\s+counted[^!]*$`,
		"I1a I1b D1":         `the row exists;.*\n +\? +V +'b'\n +W +'w'\n`,
		"I1a I1a U1b":        `V: 'a' -> 'b'.*exists 2 times; one was updated.*\? +V +'b'\n`,
		"I1a I1a S1a":        `exists 2 times`,
		"I1a I1a K12":        `^[^!]*the row exists;[^!]*under its new key, exists;[^!]*$`,
		"I1a I2a K21":        `^[^!?]*exists 2 times[^!?]*$`,
		"I2a I2a K21 K21":    `^[^!]*exists 2 times[^!]*$`,
		"I2a I2a K21":        `-> 1\n\nAs last known, the row exists;[^\n]*\n( [^\n]*\n)+\nRows can be twins`,
		"I2a I2a D2 K21":     `^[^!]*the row exists;[^!]*$`,
		"I1a I1a T I1a":      `^[^!]*the row exists;[^!]*$`,
		"I1a D1 D1":          `Cannot tell whether a Replicat would abend.*may\s+have\s+a\s+twin`,
		"I1a I1a T D1":       `! A Replicat would abend: the row is gone`,
		"I1a I1a K12 D1 K21": `^[^!]*the row exists;[^!]*$`,
	} {
		expect(t, openStoryOf(t, table, story)+"row t 1", Success, want)
	}
	expect(t, openStoryOf(t, table, "I1a || I1a")+"row t 1", Failure, `Cannot tell how the row ends.*file 1\s+is\s+missing`)
	expect(t, openStoryOf(t, table, "I1a I1a")+"row t 1 as json", Success, `the row joins 1 twin`)

	// A real key does not keep apart rows that have NULL in it.
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	for range 2 {
		b.Add(trailtest.Record{Type: trail.Insert, Table: askedTable, TransInd: trail.Only, After: trailtest.Row{trailtest.Null, trailtest.V("a"), trailtest.V("w")}})
	}
	expect(t, "open "+b.Save(t, t.TempDir())+"; row t null", Success, `^[^!]*exists 2 times[^!]*$`)
}

func TestQuestionsThatAreRefused(t *testing.T) {
	inCopyOfSamples(t)
	for line, want := range map[string]string{
		"row sales.* 1": "stands for 4: SALES.CUSTOMERS", "row orders x": "ORDER_ID of the key takes a number", "row orders 1,004": "type 1 value, not 2",
		"row sales.ordres 1": "did you mean SALES.ORDERS", "desc nothing": "TABLES lists them", "row orders": "missing", "timeline 0": "Error", "tables a b": "unexpected",
		"open dirdat/1a; desc events": "load one with SOURCEDEFS", "open dirdat/1a; row events 1001": "load one with SOURCEDEFS",
	} {
		expect(t, "open dirdat/aa\n"+line, Failure, want)
	}
	expect(t, "open dirdat/1a; sourcedefs 1a.def; desc events; row events 1001", Success, `EVENT_ID .* KEY\n.*from SOURCEDEFS.*Insert`)
}

func TestInfoAtDamagedEnds(t *testing.T) {
	for story, want := range map[string]string{
		"I1a | I2a |": `First change +2026/03/02 09:00:00 UTC, CSN 100\nLast change +2026/03/02 09:02:00 UTC, CSN 102\n`,
		"| |":         `First change +none\nLast change +none\n`,
		"I1a || I2a":  `Gaps +file 1 is missing\n.*Last change +2026`,
		"I1a ||":      `Last change +cannot tell`,
		"I1a I2a ~":   `Last change +cannot tell: 2026/03/02 09:01:00 UTC, CSN 101 .*Damage +aa000000000 at RBA`,
		"~ I1a":       `First change +cannot tell.*Last change +2026`,
		"I1a ~ | I2a": `Last change +2026/03/02 09:03:00.*Damage +aa000000000`,
	} {
		expect(t, openStory(t, story)+"info", Success, want)
	}
}

func TestAChangeAheadOfTheClockHasNoLag(t *testing.T) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, Table: askedTable, TransInd: trail.Only, Time: time.Now().Add(time.Hour), After: trailtest.Values("1")})
	open := "open " + b.Save(t, t.TempDir()) + "; "
	for _, question := range []string{"info", "pending"} {
		expect(t, open+question+" maxlag 10m", Failure, `cannot tell .*ahead of this clock`)
		expect(t, open+question+" maxlag 2h", Success, `within MAXLAG`)
	}
}

func TestCountBySaysWhatLacksTheValues(t *testing.T) {
	inCopyOfSamples(t)
	// The table has 39 inserts, 10 updates and 4 deletes.
	expect(t, "open dirdat/aa; count by BEFORE.STATUS, AFTER.STATUS table ORDERS", Success, `in 10 changes\n.*left out 43 changes with no BEFORE.STATUS or no AFTER.STATUS`)
}

func TestInfoReadsOnlyTheEnds(t *testing.T) {
	var last trailtest.Entry
	csn := ""
	g := trailtest.Temp(t, trailtest.Options{Form: trailtest.Release19, Size: 2 << 20, FileSize: 4 << 20, Written: func(e trailtest.Entry) {
		if e.Type.IsChange() {
			last = e
		}
		if e.CSN != "" {
			csn = e.CSN
		}
	}})
	file, err := os.OpenFile(g.Paths[0], os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteAt(make([]byte, 1<<20), 1<<19); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	expect(t, "open "+g.Prefix+"; info as json", Success, `"damage":\[\],.*"last_time":"`+last.Time.Format("2006-01-02 15:04:05.000000")+`","last_csn":"`+csn+`"`)
}

func TestTimelineTellsSilenceFromDamage(t *testing.T) {
	expect(t, openStory(t, "I1a | | I2a I3a")+"timeline 1 as json", Success, `\A[^{]*({[^\n]*"complete":true[^\n]*\n){5}\z`)
	damaged := openStory(t, "I1a | | I2a I3a || ~ I4a")
	expect(t, damaged+"timeline 1 as json", Failure, `"from":"[^"]*09:01[^\n]*"complete":true.*"from":"[^"]*09:05[^\n]*"complete":false`)
	expect(t, damaged+"timeline 1", Failure, `09:01 +0 +0 B\n.*09:03 +1 .*09:05 +0\? +0 B\n`)
}

func TestQuestionsAsPeopleTypeThem(t *testing.T) {
	inCopyOfSamples(t)
	const open = "open dirdat/aa\n"
	expect(t, open+"row order_lines line=1, ORDER_ID = 1004", Success, `with ORDER_ID = 1004, LINE = 1,.*0:14828 `)
	expect(t, open+"row order_lines where order_id = 1004 and line = 1", Success, `0:14828 `)
	for _, key := range []string{"line = 1, 1004", "line = 1, line = 2", "line = 1, price = 2"} {
		expect(t, open+"row order_lines "+key, Failure, `the key of SALES.ORDER_LINES is \(ORDER_ID, LINE\); name each`)
	}
	expect(t, "open dirdat/aa000000001; row orders 1016", Success, `Cannot tell how the row ends.*covers 1 of the series' 3 files`)
	expect(t, open+"sft 100; row orders 1016; desc orders", Success, `the row is gone.*ORDER_ID +BIGINT`)
	expect(t, open+"charset nonsense; row orders 1016; desc orders", Failure, `ROW refuses.*DESCRIBE refuses`)
	expect(t, "info dirdat/1a", Success, `2, 1a000000 to 1a000001`)
	expect(t, open+"tables order", Success, `no change has a table that matches order`)
}

func TestTextIsShownAsItIsTyped(t *testing.T) {
	inCopyOfSamples(t)
	const note = `'ring twice; don''t knock'`
	expect(t, "open dirdat/aa; row ORDERS 1039", Success, "NOTE +"+note)
	expect(t, "open dirdat/aa; list where ORDER_ID = 1039 and NOTE = "+note, Success, "2:32288 ")
}

func TestRowSaysThatADateAloneIsMidnight(t *testing.T) {
	table := &trailtest.Table{Name: "S.D", Columns: []format.Column{trailtest.Key(trailtest.Date("DAY"))}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, After: trailtest.Values("1995-12-31:15:00:00")})
	t.Chdir(t.TempDir())
	open := "open " + b.Save(t, ".") + "; "
	expect(t, open+"row S.D 1995-12-31", Success, "applies no change.*a date alone is its midnight")
	expect(t, open+"row S.D '1995-12-31 15:00'", Success, "the row exists")
}

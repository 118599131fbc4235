//go:build unix

package export_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/dbtest"
	"logdump/trail/export"
	"logdump/trail/trailtest"
)

var (
	valueColumns = []trail.Column{
		trailtest.Varchar("BODY", 400), trailtest.NVarchar("WIDE", 400), trailtest.Char("CODE", 3), trailtest.Raw("DATA", 40),
		trailtest.Number("BIG"), trailtest.Integer("PRICE", 2), trailtest.Date("SEEN"), {Name: "RATE", Type: 142},
	}
	keyed   = &trailtest.Table{Name: "S.odd ' name;", Columns: append([]trail.Column{trailtest.Key(trailtest.Integer("ID", 0))}, valueColumns...)}
	keyless = &trailtest.Table{Name: "S.KEYLESS", Columns: append([]trail.Column{trailtest.Integer("ID", 0)}, valueColumns...)}

	texts = []string{
		"a", "A", "a ", "", "it's", `back\slash\`, "two\nlines\r\n", "'; DROP TABLE t; --", `\! echo`, "&name :var $$ %s", "\x1b[2J\t",
		"서울 東京 é 😀", `"quoted" /* -- #`, "NULL",
	}
	choices = [][]string{
		texts, texts, {"ab ", "xyz"}, {"\x00\xff'\\", "", "\x01"},
		{"99999999999999999999999999999999999999", "-12345678901234567890123456789012345678", "0"},
		{"17520.00", "-0.05"}, {"1994-09-30 15:33:00", "2026-03-02 00:00:00"}, {"0.1", "2.5"},
	}
)

// shop is the model: plain rows in memory, changed in step with the trail.
type shop struct {
	random *rand.Rand
	rows   map[*trailtest.Table][]trailtest.Row
	lastID int
}

func (s *shop) value(column int) trailtest.Value {
	if s.random.IntN(6) == 0 {
		return trailtest.Null
	}
	return trailtest.V(choices[column-1][s.random.IntN(len(choices[column-1]))])
}

func (s *shop) change() []trailtest.Record {
	table := []*trailtest.Table{keyed, keyless}[s.random.IntN(2)]
	rows, kind := s.rows[table], s.random.IntN(8)
	s.lastID++
	if kind < 3 || len(rows) < 3 {
		row := trailtest.Values(strconv.Itoa(s.lastID))
		for column := range valueColumns {
			row = append(row, s.value(column+1))
		}
		if table == keyless && kind < 2 && len(rows) > 0 {
			// The same row again, or one that only a case-blind comparison takes for it.
			row = slices.Clone(rows[s.random.IntN(len(rows))])
			row[1] = trailtest.V(texts[s.random.IntN(3)])
		}
		s.rows[table] = append(rows, row)
		return []trailtest.Record{{Type: trail.Insert, Table: table, After: row}}
	}
	i := s.random.IntN(len(rows))
	before, after, column := rows[i], slices.Clone(rows[i]), 1+s.random.IntN(len(valueColumns))
	if kind == 3 {
		s.rows[table] = slices.Delete(rows, i, i+1)
		return []trailtest.Record{{Type: trail.Delete, Table: table, Before: before}}
	}
	rows[i] = after
	if kind == 4 && table == keyed {
		after[0] = trailtest.V(strconv.Itoa(s.lastID))
		return []trailtest.Record{{Type: trail.PKUpdate, Table: table, Before: table.KeyOf(before), After: table.KeyOf(after)}}
	}
	after[column] = s.value(column)
	if kind == 5 {
		return []trailtest.Record{{Type: trail.Update, Table: table, Before: before}, {Type: trail.Update, Table: table, After: after}}
	}
	changed := make(trailtest.Row, len(after))
	changed[0], changed[column] = after[0], after[column]
	return []trailtest.Record{{Type: trail.UnifiedUpdate, Table: table, Before: before, After: changed}}
}

// work returns a trail of n transactions, and the rows that they leave.
func (s *shop) work(t *testing.T, n int) (export.Selection, string) {
	var records []trailtest.Record
	for range n {
		first := len(records)
		for range 2 + s.random.IntN(3) {
			records = append(records, s.change()...)
		}
		for i := first + 1; i < len(records); i++ {
			records[i].TransInd = trail.Middle
		}
		records[len(records)-1].TransInd = trail.Last
	}
	var lines []string
	for _, rows := range s.rows {
		for _, row := range rows {
			var fields []string
			for i, v := range row {
				if i == 3 {
					v.Text = strings.TrimRight(v.Text, " ") // both databases give CHAR values without padding
				}
				fields = append(fields, map[bool]string{true: "-", false: hex.EncodeToString([]byte(v.Text))}[v.Null])
			}
			lines = append(lines, strings.Join(fields, ",")+"\n")
		}
	}
	slices.Sort(lines)
	return selection(t, trailtest.File(t, trailtest.Release19, records...)), strings.Join(lines, "")
}

func TestSQLOnRealDatabases(t *testing.T) {
	for dialect, db := range map[export.Dialect]struct {
		start                         func(*testing.T) dbtest.Client
		quote, types, asHex, bytesHex string
	}{
		export.Postgres: {dbtest.Postgres, `"`, "bytea timestamp real", "encode(convert_to(%s::text, 'UTF8'), 'hex')", "encode(%s, 'hex')"},
		export.MySQL:    {dbtest.MariaDB, "`", "varbinary(40) datetime float", "lower(hex(cast(%s AS char CHARACTER SET utf8mb4)))", "lower(hex(%s))"},
	} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			client := db.start(t)
			must := func(script string) string {
				t.Helper()
				out, err := client(script)
				if err != nil || strings.Contains(out, "ERROR") {
					t.Fatalf("%v: %s", err, out)
				}
				return out
			}
			own := func(script string) string { return must(strings.ReplaceAll(script, `"`, db.quote)) }
			types := strings.Fields(db.types)
			columns := fmt.Sprintf(`"BODY" varchar(400), "WIDE" varchar(400), "CODE" char(3), "DATA" %s, "BIG" decimal(38), "PRICE" decimal(10,2), "SEEN" %s, "RATE" %s`,
				types[0], types[1], types[2])
			own(fmt.Sprintf(`CREATE SCHEMA "S" %s; CREATE TABLE "S"."odd ' name;" ("ID" bigint PRIMARY KEY, %s); CREATE TABLE "S"."KEYLESS" ("ID" bigint, %[2]s);`,
				map[export.Dialect]string{export.MySQL: "CHARACTER SET utf8mb4"}[dialect], columns))
			var fields []string
			for _, column := range keyed.Columns {
				format := cmp.Or(map[string]string{"DATA": db.bytesHex}[column.Name], db.asHex)
				fields = append(fields, "coalesce("+fmt.Sprintf(format, `"`+column.Name+`"`)+", '-')")
			}
			check := func(when, want string) {
				t.Helper()
				out := own(fmt.Sprintf(`SELECT concat_ws(',', %s) FROM "S"."odd ' name;" UNION ALL SELECT concat_ws(',', %[1]s) FROM "S"."KEYLESS";`, strings.Join(fields, ", ")))
				if got := strings.Join(slices.Sorted(strings.Lines(out)), ""); got != want {
					t.Fatalf("%s, the rows are\n%swant\n%s", when, got, want)
				}
			}
			script := func(s export.Selection, undo bool) string {
				out, _ := run(t, export.Script{Dialect: dialect, Undo: undo}.Write, s)
				return out
			}

			model := &shop{random: rand.New(rand.NewPCG(7, 7)), rows: map[*trailtest.Table][]trailtest.Row{}}
			first, start := model.work(t, 30)
			second, end := model.work(t, 200)
			must(script(first, false))
			check("at the start", start)
			must(script(second, false))
			check("after SQL", end)
			must(script(second, true))
			check("after UNDO", start)

			// A duplicate key in the middle of a transaction must undo its start and stop the rest.
			row := trailtest.Values("-5")
			failing := script(selection(t, trailtest.File(t, trailtest.Release12,
				trailtest.Record{Type: trail.Insert, Table: keyed, After: row}, trailtest.Record{Type: trail.Insert, Table: keyed, After: row, TransInd: trail.Last},
				trailtest.Record{Type: trail.Insert, Table: keyless, After: row, TransInd: trail.Only})), false)
			if out, err := client(failing); err == nil {
				t.Errorf("the script did not fail: %s", out)
			}
			check("after an error", start)

			ddl := strings.ReplaceAll(`ALTER TABLE "KEYLESS"`+"\n"+`ADD "MORE" varchar(9) DEFAULT 'a;b'`, `"`, db.quote)
			must(script(selection(t, trailtest.File(t, trailtest.Release12,
				trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: trailtest.DDL("S", "KEYLESS", "ALTER", ddl)},
				trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: keyed})), false))
			if got := own(`SELECT max("MORE") FROM "S"."KEYLESS"; SELECT count(*) FROM "S"."odd ' name;";`); got != "a;b\n0\n" {
				t.Errorf("after DDL and a truncate: %q", got)
			}
		})
	}
}

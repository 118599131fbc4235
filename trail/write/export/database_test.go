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
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/sql"
)

var (
	valueColumns = []format.Column{
		trailtest.Varchar("BODY", 400), trailtest.NVarchar("WIDE", 400), trailtest.Char("CODE", 3), trailtest.Raw("DATA", 40),
		trailtest.Number("BIG"), trailtest.Integer("PRICE", 2), trailtest.Date("SEEN"), {Name: "RATE", Type: 142},
	}
	keyed   = &trailtest.Table{Name: "S.odd ' name;", Columns: append([]format.Column{trailtest.Key(trailtest.Integer("ID", 0))}, valueColumns...)}
	keyless = &trailtest.Table{Name: "S.KEYLESS", Columns: append([]format.Column{trailtest.Integer("ID", 0)}, valueColumns...)}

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
	rows   tableRows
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
func (s *shop) work(t *testing.T, n int) (job, string) {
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
	return selection(t, trailtest.File(t, trailtest.Release19, records...)), spellRows(s.rows)
}

// database is a server with the schema S, and the words in which it differs.
type database struct {
	trailtest.Database
	dialect *sql.Dialect
	words   *strings.Replacer
	// asHex and bytesHex show a column.
	asHex, bytesHex string
}

// own runs SQL of the test's own, which is written for PostgreSQL.
func (db database) own(t *testing.T, script string) string {
	t.Helper()
	return db.Must(t, db.words.Replace(script))
}

func (db database) script(t *testing.T, s job, options sql.Options) string {
	t.Helper()
	options.Dialect = db.dialect
	out, _ := run(t, script(options), s)
	return out
}

func (db database) replay(t *testing.T, form trailtest.Form, records ...trailtest.Record) string {
	t.Helper()
	return db.script(t, selection(t, trailtest.File(t, form, records...)), sql.Options{})
}

// rows returns the tables' rows as spellRows does.
func (db database) rows(t *testing.T, tables ...*trailtest.Table) string {
	t.Helper()
	var query string
	for _, table := range tables {
		fields := []string{"'" + table.Name[2:3] + "'"}
		for _, column := range table.Columns {
			format := cmp.Or(map[string]string{"DATA": db.bytesHex}[column.Name], db.asHex)
			fields = append(fields, "coalesce("+fmt.Sprintf(format, `"`+column.Name+`"`)+", '-')")
		}
		query += fmt.Sprintf(`SELECT concat_ws(',', %s) FROM "S"."%s";`, strings.Join(fields, ", "), table.Name[2:])
	}
	return strings.Join(slices.Sorted(strings.Lines(db.own(t, query))), "")
}

type tableRows map[*trailtest.Table][]trailtest.Row

func spellRows(all tableRows) string {
	var lines []string
	for table, rows := range all {
		for _, row := range rows {
			fields := []string{table.Name[2:3]}
			for i, v := range row {
				if table.Columns[i].Name == "CODE" {
					v.Text = strings.TrimRight(v.Text, " ") // both databases give CHAR values without padding
				}
				fields = append(fields, map[bool]string{true: "-", false: hex.EncodeToString([]byte(v.Text))}[v.Null])
			}
			lines = append(lines, strings.Join(fields, ",")+"\n")
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestSQLOnRealDatabases(t *testing.T) {
	for name, start := range map[string]func(*testing.T) database{
		"PostgreSQL": func(t *testing.T) database {
			return database{trailtest.Postgres(t), sql.Postgres, strings.NewReplacer(), "encode(convert_to(%s::text, 'UTF8'), 'hex')", "encode(%s, 'hex')"}
		},
		"MariaDB": func(t *testing.T) database {
			return database{trailtest.MariaDB(t), sql.MySQL, strings.NewReplacer(
				`SCHEMA "S"`, "SCHEMA S CHARACTER SET utf8mb4", `"`, "`", "bytea", "varbinary(40)", "timestamptz", "timestamp(6) NULL", "timestamp", "datetime",
				"real", "float", "xml", "text", "GENERATED ALWAYS AS IDENTITY", "", "SET TIME ZONE 'UTC'", "SET time_zone = '+00:00'",
			), "lower(hex(cast(%s AS char CHARACTER SET utf8mb4)))", "lower(hex(%s))"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := start(t)
			db.own(t, `CREATE SCHEMA "S"; CREATE SCHEMA "OTHER";`)
			t.Run("every kind of value", db.testValues)
			t.Run("rows that have drifted", db.testDrift)
			t.Run("later changes", db.testLaterChanges)
			t.Run("times", db.testTimes)
			t.Run("identity", db.testIdentity)
			t.Run("DDL", db.testDDL)
		})
	}
}

func (db database) testValues(t *testing.T) {
	const columns = `"BODY" varchar(400), "WIDE" varchar(400), "CODE" char(3), "DATA" bytea, "BIG" decimal(38), "PRICE" decimal(10,2), "SEEN" timestamp, "RATE" real`
	db.own(t, `CREATE TABLE "S"."odd ' name;" ("ID" bigint PRIMARY KEY, `+columns+`); CREATE TABLE "S"."KEYLESS" ("ID" bigint, `+columns+`);`)
	check := func(when, want string) {
		t.Helper()
		if got := db.rows(t, keyed, keyless); got != want {
			t.Fatalf("%s, the rows are\n%swant\n%s", when, got, want)
		}
	}
	model := &shop{random: rand.New(rand.NewPCG(7, 7)), rows: tableRows{}}
	first, start := model.work(t, 30)
	second, end := model.work(t, 200)
	db.Must(t, db.script(t, first, sql.Options{}))
	check("at the start", start)
	db.Must(t, db.script(t, second, sql.Options{}))
	check("after SQL", end)
	db.Must(t, db.script(t, second, sql.Options{Undo: true}))
	check("after UNDO", start)

	// A duplicate key must undo all of its transaction, even a truncate, and stop the rest.
	row := trailtest.Values("-5")
	if out, err := db.Database(db.replay(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, Table: keyed, After: row}, trailtest.Record{Type: trail.Truncate, Table: keyless, TransInd: trail.Middle},
		trailtest.Record{Type: trail.Insert, Table: keyed, After: row, TransInd: trail.Last},
		trailtest.Record{Type: trail.Insert, Table: keyless, After: row, TransInd: trail.Only})); err == nil {
		t.Errorf("the script did not fail: %s", out)
	}
	check("after an error", start)
}

func (db database) testTimes(t *testing.T) {
	at := trailtest.Date("AT")
	at.InternalLength = 50
	table := &trailtest.Table{Name: "S.TIMES", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), at}}
	db.own(t, `CREATE TABLE "S"."TIMES" ("ID" bigint, "AT" timestamptz);`)
	for _, c := range []struct{ zone, value, utc string }{
		{"+09:00", "2024-03-01 12:00:00", "2024-03-01 03:00:00"},
		{"GMT-03:30", "2024-03-01 12:00:00.123456000", "2024-03-01 15:30:00.123456"},
		{"GMT", "2024-03-01 12:00:00.5 +09:00", "2024-03-01 03:00:00.5"},
		{"+02:00", "2024-03-01 23:00:00.123456499 -05:00", "2024-03-02 04:00:00.123456"},
		{"+02:00", "2024-07-01 12:00:00 Europe/London", "2024-07-01 11:00:00"},
		{" ", "2024-03-01 12:00:00.25+09", "2024-03-01 03:00:00.25"},
	} {
		form := trailtest.Release19
		form.TimeZone = c.zone
		s := selection(t, trailtest.File(t, form, trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, After: trailtest.Values("1", c.value)}))
		client := map[*sql.Dialect]string{sql.Postgres: "SET TIME ZONE 'America/Lima';\n", sql.MySQL: "SET time_zone = '-05:00';\n"}[db.dialect]
		db.Must(t, client+db.script(t, s, sql.Options{}))
		if got := db.own(t, `SET TIME ZONE 'UTC'; SELECT count(*) FROM "S"."TIMES" WHERE "AT" = '`+c.utc+`';`); got != "1\n" {
			t.Errorf("%+v: %s", c, db.own(t, `SET TIME ZONE 'UTC'; SELECT "AT" FROM "S"."TIMES";`))
		}
		db.Must(t, client+db.script(t, s, sql.Options{Undo: true}))
	}
}

func (db database) testIdentity(t *testing.T) {
	table := &trailtest.Table{Name: "S.SERIAL", Columns: []format.Column{
		trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Integer("N", 0), trailtest.Varchar("V", 9),
	}}
	db.own(t, `CREATE TABLE "S"."SERIAL" ("ID" bigint GENERATED ALWAYS AS IDENTITY, "N" bigint GENERATED ALWAYS AS IDENTITY, "V" text);`)
	a, b := trailtest.Values("7", "8", "a"), trailtest.Values("7", "8", "b")
	s := selection(t, trailtest.File(t, trailtest.Release12, trailtest.Record{Type: trail.Insert, Table: table, After: a},
		trailtest.Record{Type: trail.UnifiedUpdate, Table: table, Before: a[:1], After: a[:1], TransInd: trail.Middle},
		trailtest.Record{Type: trail.UnifiedUpdate, Table: table, Before: a, After: b, TransInd: trail.Last}))
	db.Must(t, db.script(t, s, sql.Options{}))
	if got := db.rows(t, table); got != spellRows(tableRows{table: {b}}) {
		t.Errorf("after SQL: %s", got)
	}
	db.Must(t, db.script(t, s, sql.Options{Undo: true}))
	if db.rows(t, table) != "" {
		t.Error("UNDO has left the row")
	}
}

func (db database) testDDL(t *testing.T) {
	db.own(t, `CREATE TABLE "S"."SOURCE" ("A" int); INSERT INTO "S"."SOURCE" VALUES (1); CREATE TABLE "OTHER"."SOURCE" ("A" int); INSERT INTO "OTHER"."SOURCE" VALUES (2);`)
	ddl := func(statement, moreTags string) trailtest.Record {
		return trailtest.Record{Type: trail.DDL, TransInd: trail.Only, Data: append([]byte(moreTags), trailtest.DDL("S", "COPY", "ALTER", db.words.Replace(statement))...)}
	}
	db.Must(t, db.replay(t, trailtest.Release12,
		ddl(`CREATE TABLE "S"."COPY" AS SELECT * FROM "SOURCE"`, ",G14='OTHER',"),
		ddl(`ALTER TABLE "COPY"`+"\n"+`ADD "MORE" varchar(9) DEFAULT 'a;b'`, ""),
		trailtest.Record{Type: trail.Truncate, TransInd: trail.Only, Table: &trailtest.Table{Name: "S.SOURCE", Columns: notes.Columns}}))
	if got := db.own(t, `SELECT concat("A", "MORE") FROM "S"."COPY"; SELECT count(*) FROM "S"."SOURCE";`); got != "2a;b\n0\n" {
		t.Errorf("got %q", got)
	}
}

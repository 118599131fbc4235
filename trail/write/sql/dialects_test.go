package sql_test

import (
	"regexp"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
	"logdump/trail/write/sql"
)

// The tests of package export run such statements on real servers. These hold their text where there is none.

// expectBoth checks the scripts for a transaction. In what is wanted, @ stands for a position, and " for MySQL's ` too.
func expectBoth(t *testing.T, postgres, mysql string, records ...tt.Record) {
	t.Helper()
	if records[0].TransInd = trail.Only; len(records) > 1 {
		records[0].TransInd, records[1].TransInd = trail.First, trail.Last
	}
	path := tt.File(t, tt.Release19, records...)
	for want, dialect := range map[string]*sql.Dialect{postgres: sql.Postgres, strings.ReplaceAll(mysql, `"`, "`"): sql.MySQL} {
		out, err := script(t, sql.Options{Dialect: dialect}, path)
		if got := regexp.MustCompile(`\b0:\d+`).ReplaceAllString(out, "@"); err != nil || !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s%v", want, got, err)
		}
	}
}

func TestValuesInPostgresAndMySQL(t *testing.T) {
	for _, c := range []struct {
		column                 format.Column
		value, postgres, mysql string
	}{
		{tt.Varchar("V", 9), "it's", `'it''s'`, `'it''s'`},
		{tt.Varchar("V", 9), "a\\\nb", `E'a\\\nb'`, `'a\\\nb'`},
		{tt.Varchar("V", 9), "a\x1b", `E'a\u001b'`, `_utf8mb4 X'611b'`},
		{tt.Raw("V", 9), "\x00\xff", `decode('00ff', 'hex')`, `X'00ff'`},
		{format.Column{Name: "V", Type: 143}, "0.25", `'0.25'`, `0.25`},
		{format.Column{Name: "V", Type: 142}, "0.25", `'0.25'`, `CAST(0.25 AS FLOAT)`},
	} {
		table := &tt.Table{Name: "S.T", Columns: []format.Column{c.column}}
		expectBoth(t, `INSERT INTO "S"."T" ("V") OVERRIDING SYSTEM VALUE VALUES (`+c.postgres+");\n", `INSERT INTO "S"."T" ("V") VALUES (`+c.mysql+");\n",
			tt.Record{Type: trail.Insert, Table: table, After: tt.Values(c.value)})
	}
}

func TestARowWithoutAKeyIsOneOfItsTwins(t *testing.T) {
	clob := tt.Varchar("DOC", 4000)
	clob.NativeType = 112
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Char("C", 3), clob}}
	const found = `CAST(RTRIM(CONVERT("C" USING utf8mb4)) AS BINARY) = 'a'`
	expectBoth(t,
		`DELETE FROM "S"."T" WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM "S"."T" WHERE "C" = 'a  ' ORDER BY CASE WHEN "DOC"::text = 'x' THEN 0 ELSE 1 END LIMIT 1);`+"\n"+
			`SELECT pg_temp.one_row(:ROW_COUNT, '@') \gset`,
		`SELECT COUNT(*) INTO @n FROM "S"."T" WHERE `+found+" FOR UPDATE;\n"+
			`SET sql_mode = IF(@n >= 1, @@sql_mode, CONCAT('the change at @ finds ', @n, ' rows'));`+"\n"+
			`DELETE FROM "S"."T" WHERE `+found+` ORDER BY CASE WHEN CAST(CONVERT("DOC" USING utf8mb4) AS BINARY) = 'x' THEN 0 ELSE 1 END LIMIT 1;`,
		tt.Record{Type: trail.Delete, Table: table, Before: tt.Values("a", "x")})
}

func TestATextKeyThatMayHaveTwinsUsesItsIndexAndIsExact(t *testing.T) {
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Key(tt.Varchar("K", 3))}}
	expectBoth(t, `WHERE "K" = 'a' LIMIT 1);`, `WHERE "K" = 'a' AND CAST(CONVERT("K" USING utf8mb4) AS BINARY) = 'a' LIMIT 1;`,
		tt.Record{Type: trail.Delete, Table: table, Before: tt.Values("a")})
}

func TestStatementsInPostgresAndMySQL(t *testing.T) {
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), tt.Varchar("V", 9)}}
	const update, unless = `UPDATE "S"."T" SET "V" = 'a' WHERE "ID" = 1;` + "\n", "\n" + `  WHERE NOT EXISTS (SELECT 1 FROM "S"."T" WHERE "ID" = 1);`
	expectBoth(t,
		update+`SELECT pg_temp.one_row(greatest(:ROW_COUNT, 1), '@') \gset`+"\n"+`INSERT INTO "S"."T" ("ID", "V") OVERRIDING SYSTEM VALUE SELECT 1, 'a'`+unless,
		`IF(@n <= 1, @@sql_mode, CONCAT('the change at @ finds ', @n, ' rows'));`+"\n"+update+`INSERT INTO "S"."T" ("ID", "V") SELECT 1, 'a' FROM DUAL`+unless,
		tt.Record{Type: trail.Upsert, Table: table, After: tt.Values("1", "a")})

	// An update that changes nothing must still find its row, and in PostgreSQL must not set what may be an identity.
	expectBoth(t, `SELECT pg_temp.one_row(count(*), '@') FROM "S"."T" WHERE "ID" = 1 \gset`, `UPDATE "S"."T" SET "ID" = 1 WHERE "ID" = 1;`,
		tt.Record{Type: trail.FieldComp, Table: table, After: tt.Values("1")})

	// MySQL's TRUNCATE would commit the rest of its transaction.
	truncate := tt.Record{Type: trail.Truncate, Table: table}
	expectBoth(t, `TRUNCATE TABLE "S"."T";`+"\nCOMMIT;", `TRUNCATE TABLE "S"."T";`, truncate)
	expectBoth(t, `TRUNCATE TABLE "S"."T";`+"\nINSERT", `DELETE FROM "S"."T";`+"\nINSERT", truncate, tt.Record{Type: trail.Insert, Table: table, After: tt.Values("1", "a")})

	ddl := tt.Record{Type: trail.DDL, Data: append([]byte(",G14='S',"), tt.DDL("S", "T", "DROP", "DROP TABLE T; \\q")...)}
	expectBoth(t, `SET LOCAL search_path TO "S"`, `USE "S"`, ddl)
	expectBoth(t, `DO E'BEGIN EXECUTE E''DROP TABLE T; \\\\q''; END';`, `SET @ddl = 'DROP TABLE T; \\q';`+"\nPREPARE ddl FROM @ddl;\nEXECUTE ddl;\n", ddl)
}

func TestUndoMissesARowThatHasChangedSince(t *testing.T) {
	a, b := tt.Values("1", "a", "same"), tt.Values("1", "b", "same")
	inserted, updated, deleted := tt.Record{Type: trail.Insert, After: a}, tt.Record{Type: trail.UnifiedUpdate, Before: a, After: b}, tt.Record{Type: trail.Delete, Before: a}
	for _, c := range []struct {
		options sql.Options
		rec     tt.Record
		want    string
	}{
		{sql.Options{Dialect: sql.Postgres}, inserted, `DELETE FROM "S"."T" WHERE "ID" = 1 AND "V" = 'a' AND "W" = 'same';`},
		{sql.Options{Dialect: sql.Postgres, Overwrite: true}, inserted, `DELETE FROM "S"."T" WHERE "ID" = 1;`},
		{sql.Options{Dialect: sql.Postgres}, updated, `UPDATE "S"."T" SET "V" = 'a' WHERE "ID" = 1 AND "V" = 'b';`},
		{sql.Options{Dialect: sql.MySQL}, updated, "UPDATE `S`.`T` SET `V` = 'a' WHERE `ID` = 1 AND CAST(CONVERT(`V` USING utf8mb4) AS BINARY) = 'b';"},
		{sql.Options{Dialect: sql.MySQL}, deleted, "INSERT INTO `S`.`T` (`ID`, `V`, `W`) VALUES (1, 'a', 'same');"},
	} {
		c.options.Undo = true
		if got := spell(t, c.options, "", c.rec, tt.Varchar("V", 9), tt.Varchar("W", 9)); !strings.Contains(got, c.want) {
			t.Errorf("no %s in\n%s", c.want, got)
		}
	}
}

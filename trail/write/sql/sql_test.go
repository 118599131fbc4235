package sql_test

import (
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
	"logdump/trail/write/export"
	"logdump/trail/write/sql"
)

// spell returns the script for one change of a table with a key and those columns, or the refusal.
func spell(t *testing.T, o sql.Options, zone string, rec trailtest.Record, columns ...format.Column) string {
	t.Helper()
	form := trailtest.Release19
	form.TimeZone, rec.TransInd = zone, trail.Only
	rec.Table = &trailtest.Table{Name: "S.T", Columns: append([]format.Column{trailtest.Key(trailtest.Integer("ID", 0))}, columns...)}
	out, err := script(t, o, trailtest.File(t, form, rec))
	if err != nil {
		return err.Error()
	}
	return out
}

func script(t *testing.T, o sql.Options, path string) (string, error) {
	s, err := export.NewScript(t.Context(), export.Job{Selection: trail.All(trailtest.Open(t, path))}, export.ScriptOptions{Options: o})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = s.Write(t.Context(), &out, nil)
	return out.String(), err
}

func insert(values ...string) trailtest.Record {
	return trailtest.Record{Type: trail.Insert, After: trailtest.Values(append([]string{"1"}, values...)...)}
}

func TestUndoSetsAndComparesOnlyWhatChanged(t *testing.T) {
	clob := trailtest.Varchar("DOC", 4000)
	clob.NativeType = 112
	columns := []format.Column{trailtest.Varchar("A", 9), trailtest.Varchar("B", 9), {Name: "F", Type: 143}, clob, trailtest.Raw("R", 4000)}
	update := trailtest.Record{
		Type: trail.UnifiedUpdate, Before: trailtest.Values("1", "a", "same", "0.5", "x", "\x01"), After: trailtest.Values("1", "b", "same", "1.5", "y", strings.Repeat("r", 2001)),
	}
	const set = `UPDATE "S"."T" SET "A" = 'a', "F" = 0.5D, "DOC" = 'x', "R" = HEXTORAW('01') WHERE "ID" = 1`
	for overwrite, want := range map[bool]string{
		false: "BEGIN\n" + set + " AND \"A\" = 'b';\nIF SQL%ROWCOUNT <> 1 THEN RAISE_APPLICATION_ERROR(-20001, 'the change at 0:",
		true:  set + ";\n",
	} {
		if got := spell(t, sql.Options{Dialect: sql.Oracle, Undo: true, Overwrite: overwrite}, "", update, columns...); !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestAKeyOfNULLDoesNotNameARow(t *testing.T) {
	columns := []format.Column{trailtest.Varchar("A", 9), trailtest.Varchar("B", 9)}
	for want, before := range map[string]trailtest.Row{
		`WHERE "ID" IS NULL AND "A" = 'a' AND "B" = 'b' AND ROWNUM = 1;`: {trailtest.Null, trailtest.V("a"), trailtest.V("b")},
		`WHERE "ID" IS NULL AND "A" = 'a';`:                              {trailtest.Null, trailtest.V("a")},
	} {
		if got := spell(t, sql.Options{Dialect: sql.Oracle}, "", trailtest.Record{Type: trail.Delete, Before: before}, columns...); !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestOracleStaysWithinItsLimits(t *testing.T) {
	x, text, national, raw := strings.Repeat("x", 2500), trailtest.Varchar("V", 9000), trailtest.NVarchar("V", 9000), trailtest.Raw("V", 9000)
	for _, c := range []struct {
		column              format.Column
		value, want, banned string
	}{
		{text, "a\n" + x, `(1, 'a' || CHR(10) || 'xx`, "UNISTR"},
		{text, "é" + x, `(1, TO_CHAR(UNISTR('\00E9xx`, "CLOB"},
		{text, x + x + "\n", `(1, TO_CLOB('') || 'xx`, "UNISTR"},
		{text, strings.Repeat("\n'", 1500), `CHR(10) || '''' || `, "UNISTR"},
		{national, strings.Repeat("😀", 1001), `(1, TO_NCLOB('') || UNISTR('\D83D\DE00`, "TO_CHAR"},
		{raw, x[:2000], `(1, HEXTORAW('7878`, "CLOB"},
		{raw, x[:2001], "it has 2001 bytes", "INSERT"},
	} {
		got := spell(t, sql.Options{Dialect: sql.Oracle}, "", insert(c.value), c.column)
		if !strings.Contains(got, c.want) || strings.Contains(got, c.banned) {
			t.Errorf("want %s and no %s in\n%.500s", c.want, c.banned, got)
		}
		for line := range strings.Lines(got) {
			if len(line) > 2499 {
				t.Errorf("SQL*Plus would drop a line of %d characters", len(line))
			}
		}
	}
}

func TestZones(t *testing.T) {
	at := trailtest.Date("AT")
	at.InternalLength = 50
	const noon = "2024-03-01 12:00:00"
	for _, c := range []struct {
		dialect           *sql.Dialect
		zone, value, want string
	}{
		{sql.Oracle, "GMT+9", noon, "ALTER SESSION SET TIME_ZONE = '+09:00';"},
		{sql.Oracle, "UTC", noon, "TIME_ZONE = '+00:00';"},
		{sql.Postgres, "Asia/Seoul", noon, "SET TIME ZONE 'Asia/Seoul';"},
		{sql.Postgres, "x'; --", noon, "neither an offset nor a region"},
		{sql.MySQL, "-0330", "12:00:00+01:00", "'07:30:00'"},
		{sql.MySQL, "+01:00", "1950-01-01 00:30:00 +09:00", "'1949-12-31 16:30:00'"},
		{sql.MySQL, "+02:00", "2024-03-01 23:00:00.123456499 -05:00", "'2024-03-02 06:00:00.123456'"},
		{sql.MySQL, "+02:00", "2024-07-01 12:00:00 Europe/London", "'2024-07-01 13:00:00'"},
		{sql.MySQL, " ", noon + ".25+09", "CONVERT_TZ('2024-03-01 03:00:00.25', '+00:00', @@time_zone)"},
		{sql.MySQL, "GMT-03:30", noon, "SET SESSION time_zone = '-03:30';"},
		{sql.Postgres, "GMT-03:30", noon, "SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE;"},
		{sql.MySQL, "Asia/Seoul", "1950-01-01 00:30:00 +09:00", "cannot convert"},
		{sql.MySQL, "GMT", noon + " Mars/Olympus", "is not known"},
		{sql.MySQL, "GMT", "2024-10-27 02:30:00 Europe/Paris", "occurs twice"},
	} {
		if got := spell(t, sql.Options{Dialect: c.dialect}, c.zone, insert(c.value), at); !strings.Contains(got, c.want) {
			t.Errorf("no %s in\n%s", c.want, got)
		}
	}
}

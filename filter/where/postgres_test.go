//go:build unix

package where_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// sample is a column, with its type in PostgreSQL and the values that rows and conditions draw from.
type sample struct {
	format.Column
	sqlType, family string
	values          []string
}

func samples() []sample {
	float := tt.Integer("F", 0)
	float.Type, float.SubType = 143, 0
	words := []string{"", "a", "ab", "ab ", "aB", "b_c", "b%c", "it's", "é", "中效", "a*", `b\c`}
	numbers := []string{"-10.00", "-0.50", "0.00", "0.50", "2.00", "10.00", "100.25"}
	times := []string{"2026-03-01 23:59:59", "2026-03-02 00:00:00", "2026-03-02 09:30:00", "2026-03-02 09:30:01", "1999-12-31 00:00:00"}
	return []sample{
		{tt.Integer("N", 2), "numeric", "number", numbers},
		{tt.Number("M"), "numeric", "number", append([]string{".5", "2", "1E+1", "123456789012345678901234567890"}, numbers...)},
		{float, "float8", "number", numbers},
		{tt.Varchar("V", 9), `text collate "C"`, "text", words},
		{tt.NVarchar("W", 20), `text collate "C"`, "text", words},
		{tt.Char("C", 4), `char(4) collate "C"`, "char", words[:8]},
		{tt.Date("D"), "timestamp", "time", times},
		{tt.Date("E"), "timestamp", "time", times},
		{tt.Raw("B", 4), "bytea", "binary", []string{"\x00", "\x00\xff", "a", "\xfe"}},
	}
}

func (s sample) inSQL(value string) string {
	if s.family == "binary" {
		return fmt.Sprintf(`'\x%x'`, value)
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

// both is a piece of a condition as WHERE takes it, and as PostgreSQL does.
type both struct{ ours, theirs string }

func spell(format string, parts ...both) both {
	var ours, theirs []any
	for _, p := range parts {
		ours, theirs = append(ours, p.ours), append(theirs, p.theirs)
	}
	return both{fmt.Sprintf(format, ours...), fmt.Sprintf(format, theirs...)}
}

type generator struct {
	*rand.Rand
	samples []sample
}

func (g generator) one(choices ...string) both {
	choice := choices[g.IntN(len(choices))]
	return both{choice, choice}
}

func (g generator) column(s sample) both {
	side := g.IntN(4)
	return both{[]string{"", "", "before.", "AFTER."}[side] + s.Name, []string{"l", "l", "b", "a"}[side] + s.Name}
}

func (g generator) value(s sample) both {
	value := s.values[g.IntN(len(s.values))]
	switch {
	case g.IntN(6) == 0:
		for {
			if other := g.samples[g.IntN(len(g.samples))]; other.family == s.family {
				return g.column(other)
			}
		}
	case s.family == "number":
		return both{value, value}
	case s.family == "binary":
		return both{fmt.Sprintf("X'%x'", value), s.inSQL(value)}
	case s.family == "time":
		value = []string{value, value[:10], value[:16], value + ".5"}[g.IntN(4)]
	}
	return g.one(s.inSQL(value))
}

func (g generator) test() both {
	s, not := g.samples[g.IntN(len(g.samples))], g.one("", "", "NOT ")
	column, op := g.column(s), g.one("=", "<>", "!=", "<", "<=", ">", ">=")
	switch g.IntN(12) {
	case 0:
		// The before image of an insert is unknown, not NULL.
		test, lacks := spell("%s IS %sNULL", column, not), map[byte]string{'b': "I", 'a': "D"}[column.theirs[0]]
		return both{test.ours, fmt.Sprintf("case when op <> '%s' then %s end", lacks, test.theirs)}
	case 1:
		return spell("%s %sBETWEEN %s and %s", column, not, g.value(s), g.value(s))
	case 2:
		return spell("%s %sIN (%s,%s, %s%s)", column, not, g.value(s), g.value(s), g.value(s), g.one("", "", "", ", NULL"))
	case 3:
		if s.family == "text" || s.family == "char" {
			pattern := spell("%s%s%s", g.one("", "%", "_", "a", "b"), g.one("", "%", "_", "!_", "!%", `\`, "效"), g.one("", "%", "_", "c", " "))
			return spell("%s %sLIKE '%s' ESCAPE '!'", column, not, pattern)
		}
	case 4:
		return both{"changed(" + s.Name + ")", "changed" + s.Name}
	case 5:
		return spell("%s %s %s", both{"LENGTH(V)", "octet_length(lV)"}, op, g.one("0", "2", "3"))
	case 6:
		return spell("%s %sIN (%s, %s)", both{"@OP", "op"}, not, g.one("'I'", "'U'"), g.one("'U'", "'D'"))
	case 7:
		return spell("%s %s %s", both{"@csn", "csn"}, op, g.one("9", "10", "50"))
	case 8:
		return spell("%s %s %s", g.value(s), op, column)
	}
	return spell("%s %s %s", column, op, g.value(s))
}

func (g generator) condition(depth int) both {
	switch kind := g.IntN(6); {
	case depth == 0 || kind == 0:
		return g.test()
	case kind == 1:
		return spell("NOT %s", g.condition(depth-1))
	case kind == 2:
		return spell("%s(%s %s %s)", g.one("", "not "), g.condition(depth-1), g.one("AND", "OR"), g.condition(depth-1))
	}
	return spell("%s %s %s", g.condition(depth-1), g.one("AND", "or"), g.condition(depth-1))
}

// rows writes changes to a trail, and to a table with each column before, after, and as last known.
func (g generator) rows(t *testing.T) (path, script string) {
	table, columns := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Key(tt.Integer("ID", 0))}}, ""
	for _, s := range g.samples {
		table.Columns = append(table.Columns, s.Column)
		columns += fmt.Sprintf(", b%[1]s %[2]s, a%[1]s %[2]s, l%[1]s %[2]s, changed%[1]s bool", s.Name, s.sqlType)
	}
	script = "set client_encoding = 'UTF8'; create table t (rba int, op text, csn int" + columns + ");\n"
	b := tt.NewBuilder(tt.Release19, 0)
	for csn := range 150 {
		op := []string{"I", "D", "U", "U"}[g.IntN(4)]
		before, after, cells := tt.Values("1"), tt.Values("1"), ""
		for _, s := range g.samples {
			draw := func(image *tt.Row, exists bool) string {
				value, sql := tt.Null, "null"
				if text := s.values[g.IntN(len(s.values))]; g.IntN(6) > 0 && exists {
					value, sql = tt.V(text), s.inSQL(text)
				}
				*image = append(*image, value)
				return sql + "::" + s.sqlType
			}
			was, is := draw(&before, op != "I"), draw(&after, op != "D")
			cells += fmt.Sprintf(", %s, %s, %s, %t and %[1]s is distinct from %[2]s", was, is, map[bool]string{true: was, false: is}[op == "D"], op == "U")
		}
		rec := tt.Record{Type: trail.UnifiedUpdate, TransInd: trail.Only, Table: table, CSN: fmt.Sprint(csn), Before: before, After: after}
		halves := op == "U" && g.IntN(2) == 0
		switch {
		case op == "I":
			rec.Type, rec.Before = trail.Insert, nil
		case op == "D":
			rec.Type, rec.After = trail.Delete, nil
		case halves:
			rec.Type, rec.TransInd, rec.After = trail.FieldComp, trail.First, nil
		}
		script += fmt.Sprintf("insert into t values (%d, '%s', %d%s);\n", b.Add(rec), op, csn, cells)
		if halves {
			b.Add(tt.Record{Type: trail.FieldComp, TransInd: trail.Last, Table: table, After: after})
		}
	}
	return b.Save(t, t.TempDir()), script
}

func TestPostgresSelectsTheSameChanges(t *testing.T) {
	db, g := tt.Postgres(t), generator{rand.New(rand.NewPCG(1, 2)), samples()}
	path, script := g.rows(t)
	conditions := make([]both, 1500)
	for i := range conditions {
		conditions[i] = g.condition(i % 4)
		script += fmt.Sprintf("select 'rows [' || coalesce(string_agg(rba::text, ' ' order by rba), '') || ']' from t where %s;\n", conditions[i].theirs)
	}
	_, out, _ := strings.Cut(db.Must(t, script), "rows ")
	answers, opened := strings.Split(out, "rows "), tt.Open(t, path)
	if len(answers) != len(conditions) {
		t.Fatalf("%d answers for %d conditions", len(answers), len(conditions))
	}
	for i, c := range conditions {
		rbas, _, err := selected(t, opened, c.ours)
		if got, want := fmt.Sprint(rbas), strings.TrimSpace(answers[i]); err != nil || got != want {
			t.Fatalf("WHERE %s\n got %s, %v\nwant %s", c.ours, got, err, want)
		}
	}
}

package tablename_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail/tablename"
)

func TestSplit(t *testing.T) {
	for name, want := range map[string]string{
		"S.T": "S|T", "P.s.t": "P|s|t", `"a.b"."c"`: "a.b|c", `"a"b.c`: `"a"b|c`, `"a.b`: `"a|b`, "": "", "S.": "S|",
	} {
		if got := strings.Join(tablename.Split(name), "|"); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestMatch(t *testing.T) {
	tables := []string{"S.ORDERS", "S.Orders", "s.ORDERS", "P.S.ORDERS", `S."A.B"`, "ORDERS", "S.O'X"}
	for typed, want := range map[string]string{
		"s.orders":    "S.ORDERS S.Orders s.ORDERS P.S.ORDERS",
		`s."Orders"`:  "S.Orders",
		`"s".orders`:  "s.ORDERS",
		`'S.ORDERS'`:  "S.ORDERS P.S.ORDERS",
		"p.*":         "P.S.ORDERS",
		"p.s.order?":  "P.S.ORDERS",
		"orders":      "ORDERS",
		"*.orders":    "S.ORDERS S.Orders s.ORDERS P.S.ORDERS",
		"p*":          "P.S.ORDERS",
		`s."A.B"`:     `S."A.B"`,
		"s.o'x":       "S.O'X",
		"q.s.orders":  "",
		`"*ers"`:      "S.Orders",
		"s.orders.id": "",
	} {
		got := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return !tablename.Parse(typed).Match(table) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %q", typed, got)
		}
	}
}

func TestExactReadsBack(t *testing.T) {
	for name, want := range map[string]string{"P.S.T$1": "P.S.T$1", "s.My Table": `"s"."My Table"`, `S."A.B"`: `S."A.B"`, "S.1A": `S."1A"`} {
		got := tablename.Exact(tablename.Split(name)...).String()
		if got != want || tablename.Parse(got).InTrail() != name {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFor(t *testing.T) {
	for target, want := range map[string]string{"DW.*": "DW.T", "*.OLD_*": "S.OLD_T", "*.DW.*": "DW.T", "P.DW.X": "P.DW.X", `"dw"."*"`: `"dw"."T"`} {
		if got := tablename.Parse(target).For([]string{"S", "T"}).String(); got != want {
			t.Errorf("%s: got %s", target, got)
		}
	}
}

func TestWildcardsAgainstRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(letters string) (s string) {
		for range 1 + random.IntN(5) {
			s += string([]rune(letters)[random.IntN(len([]rune(letters)))])
		}
		return s
	}
	for range 5000 {
		a, b, table := word("AÜ*?"), word("AÜ*?"), []string{word("AÜ")}
		want := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(a) + "$").MatchString(table[0])
		x, y := tablename.Parse(a), tablename.Parse(b)
		if x.MatchParts(table) != want || x.Match(table[0]) != want || want && y.MatchParts(table) && !x.MayOverlap(y) {
			t.Fatalf("%s and %s on %s", a, b, table)
		}
	}
}

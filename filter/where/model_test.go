package where_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// truth is SQL's: AND takes the least, OR the greatest, and NOT the negative.
type truth int

const isFalse, isUnknown, isTrue truth = -1, 0, 1

// modelled is a condition, and what it gives for a row of the columns A and B.
type modelled struct {
	text string
	of   func(tt.Row) truth
}

func randomWord(r *rand.Rand, letters string, longest int) (word string) {
	for range 1 + r.IntN(longest) {
		word += string([]rune(letters)[r.IntN(len([]rune(letters)))])
	}
	return word
}

func randomTest(r *rand.Rand) modelled {
	column, x, y, pattern := r.IntN(2), randomWord(r, "abé", 2), randomWord(r, "abé", 2), randomWord(r, "abé%%_", 5)
	like := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
	known := func(holds bool) truth { return map[bool]truth{false: isFalse, true: isTrue}[holds] }
	tests := []struct {
		text   string
		onNull truth
		of     func(v string) truth
	}{
		{"= '" + x + "'", isUnknown, func(v string) truth { return known(v == x) }},
		{"< '" + x + "'", isUnknown, func(v string) truth { return known(v < x) }},
		{"IS NULL", isTrue, func(string) truth { return isFalse }},
		{"LIKE '" + pattern + "'", isUnknown, func(v string) truth { return known(like.MatchString(v)) }},
		{"NOT LIKE '" + pattern + "'", isUnknown, func(v string) truth { return -known(like.MatchString(v)) }},
		{fmt.Sprintf("BETWEEN '%s' AND '%s'", x, y), isUnknown, func(v string) truth { return known(x <= v && v <= y) }},
		{fmt.Sprintf("NOT IN ('%s', '%s')", x, y), isUnknown, func(v string) truth { return known(v != x && v != y) }},
		{"IN ('" + x + "', NULL)", isUnknown, func(v string) truth { return max(known(v == x), isUnknown) }},
	}
	test := tests[r.IntN(len(tests))]
	return modelled{"AB"[column:column+1] + " " + test.text, func(row tt.Row) truth {
		if row[column].Null {
			return test.onNull
		}
		return test.of(row[column].Text)
	}}
}

func randomCondition(r *rand.Rand, depth int) modelled {
	if depth == 0 {
		return randomTest(r)
	}
	a, b := randomCondition(r, depth-1), randomCondition(r, r.IntN(depth))
	return []modelled{
		{"NOT (" + a.text + ")", func(row tt.Row) truth { return -a.of(row) }},
		{"(" + a.text + ") AND (" + b.text + ")", func(row tt.Row) truth { return min(a.of(row), b.of(row)) }},
		{"(" + a.text + ") OR (" + b.text + ")", func(row tt.Row) truth { return max(a.of(row), b.of(row)) }},
	}[r.IntN(3)]
}

// This holds NULL and LIKE to SQL's rules where there is no PostgreSQL to ask.
func TestConditionsFollowAModelOfSQL(t *testing.T) {
	r, b := rand.New(rand.NewPCG(3, 4)), tt.NewBuilder(tt.Release19, 0)
	table := &tt.Table{Name: "S.T", Columns: []format.Column{tt.Varchar("A", 20), tt.Varchar("B", 20)}}
	rows, rbas := make([]tt.Row, 60), make([]int64, 60)
	for i := range rows {
		if rows[i] = tt.Values(randomWord(r, "abé", 2), randomWord(r, "abé", 5)); i%3 == 0 {
			rows[i][r.IntN(2)] = tt.Null
		}
		rbas[i] = b.Add(tt.Record{Type: trail.Insert, TransInd: trail.Only, Table: table, After: rows[i]})
	}
	opened := tt.Open(t, b.Save(t, t.TempDir()))
	for i := range 400 {
		c, want := randomCondition(r, i%4), []int64(nil)
		for i, row := range rows {
			if c.of(row) == isTrue {
				want = append(want, rbas[i])
			}
		}
		if got, _, err := selected(t, opened, c.text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("WHERE %s\n got %v, %v\nwant %v", c.text, got, err, want)
		}
	}
}

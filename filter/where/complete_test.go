package where_test

import (
	"strings"
	"testing"

	"logdump/filter/where"
)

func TestWhatCanComeNext(t *testing.T) {
	const start = "columns BEFORE. AFTER. LENGTH( CHANGED( NOT @TABLE @OP @TIME @CSN @XID @TOKEN("
	for text, want := range map[string]string{
		"":                      start,
		"@op = 'I' and (not st": start,
		"id ":                   "IN IS BETWEEN LIKE NOT",
		"id not ":               "IN BETWEEN LIKE",
		"id is ":                "NOT NULL",
		"id is not ":            "NULL",
		"id in ":                "FILE",
		"id in file 'a":         "path",
		"id = ":                 "columns BEFORE. AFTER. LENGTH(",
		"id = 1 ":               "end AND OR",
		"(id = 1 ":              "AND OR",
		"id between 1 ":         "AND",
		"id like ":              "",
		"before.":               "columns",
		"changed(":              "columns",
		"length(":               "columns BEFORE. AFTER.",
		"@table in ('A', 'S":    "tables",
		"@table like ":          "tables",
		"@table in file ":       "path",
		"@op = ":                "'I' 'U' 'D' 'T' 'DDL' 'RAW'",
		"@token(":               "tokens",
		"id = = ":               "",
	} {
		e := where.Expect(text)
		var got []string
		for word, isExpected := range map[string]bool{"columns": e.Columns, "tables": e.Tables, "tokens": e.Tokens, "path": e.Path, "end": e.Complete} {
			if isExpected {
				got = append(got, word)
			}
		}
		if got := strings.Join(append(got, e.Keywords...), " "); got != want {
			t.Errorf("after %q: got %q, want %q", text, got, want)
		}
	}
}

package balance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

// tie returns the sets that a file makes of the tables A to D of a schema, and the tables that it keeps from ranges.
func tie(t *testing.T, schema, file string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys.csv")
	trailtest.WriteFile(t, path, []byte(file))
	var tables []*Table
	for _, name := range []string{"A", "B", "C", "D"} {
		tables = append(tables, &Table{Name: schema + "." + name, parts: append(strings.Split(schema, "."), name)})
	}
	files, err := readTogetherFiles([]string{path})
	if err != nil {
		return err.Error()
	}
	sets, err := files[0].tie(tables)
	if err != nil {
		return err.Error()
	}
	var got []string
	for _, set := range sets {
		names := ""
		for _, table := range set {
			names += table.parts[len(table.parts)-1]
		}
		got = append(got, names)
	}
	for _, table := range tables {
		if table.NoRanges != "" {
			got = append(got, "whole "+table.Name)
		}
	}
	return fmt.Sprint(got)
}

func TestTogetherFile(t *testing.T) {
	for file, want := range map[string]string{
		"S.A,S.B\nS.C,S.D": "[AB CD]",
		"\ufeffCHILD;PARENT\r\n\r\n\"s.a\" ; \"S\".\"B\";\r\n1 row selected.\r\n": "[AB]",
		"S.A\tT.X\nS.C\tT.X\nT.Y\tT.Z":                                            "[AC]",
		"S.A,S.NEW\nS.E,S.F":                                                      "[ANEW]",
		"P.S.A,Q.S.B,S.D":                                                         "[AD]",
		"S.A,S.B,yes\nS.C,S.D,yes":                                                "[AB CD]",
		"child,parent":                                                            "[]",
		"S.*":                                                                     "[ABCD]",
		"s.a,s.new":                                                               "[ANEW]",
		"S.A,s.a":                                                                 "[whole P.S.A]",
		"S.A,S.A":                                                                 "[whole P.S.A]",
		"":                                                                        "[]",
		"S.A,S.B\nS.C S.D":                                                        "keys.csv:2: cannot tell",
		"T.A,T.B":                                                                 "no name in",
	} {
		if got := tie(t, "P.S", file); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}

func FuzzTogetherFile(f *testing.F) {
	f.Add("child,parent\n\"S.A\";S.B|T.*\tS.\n.")
	f.Fuzz(func(t *testing.T, file string) {
		if got := tie(t, "S", file); !strings.HasPrefix(got, "[") && !strings.Contains(got, "keys.csv") {
			t.Errorf("the error does not name the file: %s", got)
		}
	})
}

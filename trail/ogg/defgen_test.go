package ogg_test

import (
	"strings"
	"testing"

	"logdump/trail/ogg"
)

const smallDefgen = `*+- Defgen version 2.0, Encoding UTF-8
Character set ID: we8iso8859p1
Definition for table S.T
Columns: 1
NAME 64 9 0 0 0 1 0 9 9 0 0 0 0 0 1 0 1 0
End of definition
`

func TestCharacterSetsOfTheDataAndOfTheFile(t *testing.T) {
	inLatin := strings.NewReplacer("Encoding UTF-8", "Encoding ISO-8859-1", "NAME", "N\xc9").Replace(smallDefgen)
	for _, content := range []string{inLatin, strings.Replace(inLatin, "\xc9", "É", 1)} { // the second as an editor saves it
		definitions, err := ogg.ReadDefinitions(strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		table := definitions.Find("S.T")
		if data, _ := table.Charset.Decode([]byte{0xe9}); string(data) != "é" || table.Definition().Columns[0].Name != "NÉ" {
			t.Errorf("got the value %q, and %+v", data, table.Definition())
		}
	}
}

func TestBrokenDefgenNamesItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{"64 9 0", "64 nine 0", "line 5: field 3"}, {" 0 1 0\n", "\n", "line 5: a column line has at least 19"},
		{"Columns: 1", "Columns: 2", "line 6: S.T has 1 column lines"}, {"End of definition\n", "", "line 5: the file ends inside"},
		{"End of definition\n", "End of definition\n" + strings.Replace(smallDefgen, "NAME", "N", 1), "line 12: S.T is defined twice"},
		{"Definition for", "Definitoin for", "line 3: "}, {smallDefgen, "", "not a DEFGEN file"},
	} {
		if _, err := ogg.ReadDefinitions(strings.NewReader(strings.Replace(smallDefgen, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzDefgen(f *testing.F) {
	f.Add(smallDefgen)
	f.Add(strings.Replace(smallDefgen, "NAME", `"a b"`, 1))
	f.Fuzz(func(t *testing.T, content string) {
		if definitions, err := ogg.ReadDefinitions(strings.NewReader(content)); (err == nil) == (len(definitions.All()) == 0) {
			t.Errorf("%d tables, and error %v", len(definitions.All()), err)
		}
	})
}

package tabular_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

func TestBothFormats(t *testing.T) {
	at := trail.Position{Seqno: 1, RBA: 2}
	always := func(string) bool { return true }
	self := func(s string) string { return s }
	values := []row.Value{{Kind: row.Text, Bytes: []byte("a b")}, {Kind: row.Null}, {Kind: row.Binary, Bytes: []byte{255}}}
	fields := tabular.Columns[string]{tabular.Bool("ok", always), tabular.Text("unused", self).OmitIf(always)}
	for _, test := range []struct {
		column            tabular.Column[string]
		json, header, csv string
	}{
		{tabular.Text("a", self), `"a":"=a,\"b\""`, "a", `"'=a,""b"""`},
		{tabular.OptionalText("a", func(string) []byte { return nil }), `"a":null`, "a", ""},
		{tabular.SeqnoAndRBA("end_", func(string) trail.Position { return at }), `"end_seqno":1,"end_rba":2`, "end_seqno,end_rba", "1,2"},
		{tabular.SeqnoAndRBA[string]("", nil).NullIf(always), `"seqno":null,"rba":null`, "seqno,rba", ","},
		{tabular.Text("a", self).OmitIf(always), "", "a", ""},
		{tabular.Percent("a", func(string) (int64, int64) { return 1, 3 }), `"a":33.33`, "a", "33.33"},
		{tabular.Time("a", func(string) trail.Timestamp { return trail.UnixEpoch + 7 }), `"a":"1970-01-01 00:00:00.000007"`, "a", "1970-01-01 00:00:00.000007"},
		{tabular.Texts("a", func(string) []string { return []string{"-x", "y,"} }), `"a":["-x","y,"]`, "a", `"'-x y,"`},
		{tabular.Ints("a", func(string) []int { return nil }), `"a":[]`, "a", ""},
		{tabular.Positions("a", func(string) []trail.Position { return []trail.Position{at, at} }), `"a":[{"seqno":1,"rba":2},{"seqno":1,"rba":2}]`, "a", "1:2 1:2"},
		{tabular.Object("a", self, fields), `"a":{"ok":true}`, "a", `"{""ok"":true}"`},
		{tabular.Objects("a", func(string) []string { return []string{"", ""} }, fields), `"a":[{"ok":true},{"ok":true}]`, "a", `"{""ok"":true} {""ok"":true}"`},
		{tabular.Values("a", func(string) []row.Value { return values }), `"a":["a b",null,{"hex":"ff"}]`, "a", `"[""a b"",null,{""hex"":""ff""}]"`},
		{tabular.Values("a", func(string) []row.Value { return values[2:] }), `"a":[{"hex":"ff"}]`, "a", "0xff"},
		{tabular.NamedValues("a", func(string) iter.Seq2[string, row.Value] { return maps.All(map[string]row.Value{"N": values[1]}) }), `"a":{"N":null}`, "a", `"{""N"":null}"`},
	} {
		check := func(format tabular.Format, header, line string) {
			var out, more strings.Builder
			w := tabular.Columns[string]{test.column}.NewWriter(&out, format)
			err := errors.Join(w.Write(`=a,"b"`), w.Write(`=a,"b"`), w.To(&more).Write(`=a,"b"`))
			if err != nil || out.String() != header+line+line || more.String() != line {
				t.Errorf("got %v and\n%s%s\nwant %s", err, out.String(), more.String(), line)
			}
		}
		check(tabular.JSON, "", "{"+test.json+"}\n")
		check(tabular.CSV, test.header+"\r\n", test.csv+"\r\n")
	}
}

func TestTheGuardOfCSV(t *testing.T) {
	for value, want := range map[string]string{
		"-5": "'-5", "'-5": "''-5", "'a": "''a", " @x": "' @x", "it's": "it's", " a": `" a"`, `\.`: `"\."`,
		"\x1b\a": `\x1b\x07`, `\x1b`: `\x5cx1b`, `C:\backup\u00e9\x41`: `C:\backup\u00e9\x41`, "\xff": `\xff`,
	} {
		if got := string(tabular.AppendCSV(nil, value)); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
}

func TestAnyTextCanBeReadBack(t *testing.T) {
	pieces := []string{"'", "-", "=", " ", `"`, ",", `\`, "x1b", "x5c", "u009b", "\x1b", "\u009b", "\u202e", "\n", "\t", "é", "plain text"}
	escape := regexp.MustCompile(`\\(x[01][0-9a-f]|x5c|u009b|u202e)`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var value, fromJSON string
		for range random.IntN(6) {
			value += pieces[random.IntN(len(pieces))]
		}
		asJSON, asCSV := tabular.AppendJSON(nil, value), string(tabular.AppendCSV([]byte("a,"), value))
		fields, err := csv.NewReader(strings.NewReader(asCSV)).Read()
		if err != nil || json.Unmarshal(asJSON, &fromJSON) != nil || strings.ContainsAny(asCSV+string(asJSON), "\x1b\u009b\u202e") {
			t.Fatalf("%q gives %q and %q", value, asJSON, asCSV)
		}
		fromCSV := escape.ReplaceAllStringFunc(strings.TrimPrefix(fields[1], "'"), func(s string) string {
			r, _, _, _ := strconv.UnquoteChar(s, 0)
			return string(r)
		})
		if fromJSON != value || fromCSV != value {
			t.Fatalf("%q comes back as %q and %q", value, fromJSON, fromCSV)
		}
	}
}

func TestJSONEscapesExactlyTheControlCharacters(t *testing.T) {
	for r := range rune(0x3000) {
		want := string(r)
		switch {
		case r == '"' || r == '\\' || r == '\n':
			want = `\` + strings.Replace(want, "\n", "n", 1)
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			want = fmt.Sprintf(`\u%04x`, r)
		}
		before := strings.Repeat("é!", int(r%4))
		if got := string(tabular.AppendValidJSON(nil, []byte(before+string(r)+"北"))); got != `"`+before+want+`北"` {
			t.Fatalf("%U gives %s", r, got)
		}
	}
}

package sheet_test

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
	"logdump/trail/write/sheet"
)

func TestBothFormats(t *testing.T) {
	at := trail.Position{Seqno: 1, RBA: 2}
	always := func(string) bool { return true }
	self := func(s string) string { return s }
	values := []row.Value{{Kind: row.Text, Bytes: []byte("a b")}, {Kind: row.Null}, {Kind: row.Binary, Bytes: []byte{255}}}
	fields := sheet.Columns[string]{sheet.Bool("ok", always), sheet.Text("unused", self).OmitIf(always)}
	for _, test := range []struct {
		column            sheet.Column[string]
		json, header, csv string
	}{
		{sheet.Text("a", self), `"a":"=a,\"b\""`, "a", `"'=a,""b"""`},
		{sheet.OptionalText("a", func(string) []byte { return nil }), `"a":null`, "a", ""},
		{sheet.SeqnoAndRBA("end_", func(string) trail.Position { return at }), `"end_seqno":1,"end_rba":2`, "end_seqno,end_rba", "1,2"},
		{sheet.SeqnoAndRBA[string]("", nil).NullIf(always), `"seqno":null,"rba":null`, "seqno,rba", ","},
		{sheet.Text("a", self).OmitIf(always), "", "a", ""},
		{sheet.Percent("a", func(string) (int64, int64) { return 1, 3 }), `"a":33.33`, "a", "33.33"},
		{sheet.Time("a", func(string) trail.Timestamp { return trail.UnixEpoch + 7 }), `"a":"1970-01-01 00:00:00.000007"`, "a", "1970-01-01 00:00:00.000007"},
		{sheet.Texts("a", func(string) []string { return []string{"-x", "y,"} }), `"a":["-x","y,"]`, "a", `"'-x y,"`},
		{sheet.Ints("a", func(string) []int { return nil }), `"a":[]`, "a", ""},
		{sheet.Positions("a", func(string) []trail.Position { return []trail.Position{at, at} }), `"a":[{"seqno":1,"rba":2},{"seqno":1,"rba":2}]`, "a", "1:2 1:2"},
		{sheet.Object("a", self, fields), `"a":{"ok":true}`, "a", `"{""ok"":true}"`},
		{sheet.Objects("a", func(string) []string { return []string{"", ""} }, fields), `"a":[{"ok":true},{"ok":true}]`, "a", `"{""ok"":true} {""ok"":true}"`},
		{sheet.Values("a", func(string) []row.Value { return values }), `"a":["a b",null,{"hex":"ff"}]`, "a", `"[""a b"",null,{""hex"":""ff""}]"`},
		{sheet.Values("a", func(string) []row.Value { return values[2:] }), `"a":[{"hex":"ff"}]`, "a", "0xff"},
		{sheet.NamedValues("a", func(string) iter.Seq2[string, row.Value] { return maps.All(map[string]row.Value{"N": values[1]}) }), `"a":{"N":null}`, "a", `"{""N"":null}"`},
	} {
		check := func(format sheet.Format, header, line string) {
			var out, more strings.Builder
			w := sheet.Columns[string]{test.column}.NewWriter(&out, format)
			err := errors.Join(w.Write(`=a,"b"`), w.Write(`=a,"b"`), w.To(&more).Write(`=a,"b"`))
			if err != nil || out.String() != header+line+line || more.String() != line {
				t.Errorf("got %v and\n%s%s\nwant %s", err, out.String(), more.String(), line)
			}
		}
		check(sheet.JSON, "", "{"+test.json+"}\n")
		check(sheet.CSV, test.header+"\r\n", test.csv+"\r\n")
	}
}

func TestTheGuardOfCSV(t *testing.T) {
	for value, want := range map[string]string{
		"-5": "'-5", "'-5": "''-5", "'a": "''a", " @x": "' @x", "it's": "it's", " a": `" a"`, `\.`: `"\."`,
		"\x1b\a": `\x1b\x07`, `\x1b`: `\x5cx1b`, `C:\backup\u00e9\x41`: `C:\backup\u00e9\x41`, "\xff": `\xff`,
	} {
		if got := string(sheet.AppendCSV(nil, value)); got != want {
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
		asJSON, asCSV := sheet.AppendJSON(nil, value), string(sheet.AppendCSV([]byte("a,"), value))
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
		if got := string(sheet.AppendValidJSON(nil, []byte(before+string(r)+"北"))); got != `"`+before+want+`北"` {
			t.Fatalf("%U gives %s", r, got)
		}
	}
}

package sheet_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"logdump/trail"
	"logdump/trail/write/sheet"
)

func TestBothFormats(t *testing.T) {
	for format, want := range map[sheet.Format]string{
		sheet.JSON: `{"name":"=a,\"b\"","none":null,"seqno":1,"rba":2,"share":33.33,"time":"1970-01-01 00:00:00.000007","list":["-x","y,"],"object":{"ok":true}}` + "\n",
		sheet.CSV:  `"'=a,""b""",,1,2,33.33,1970-01-01 00:00:00.000007,"'-x y,","{""ok"":true}"` + "\r\n",
	} {
		var out, more strings.Builder
		first := sheet.New(&out, format, "name", "none", "seqno", "rba", "share", "time", "list", "object")
		for _, s := range []*sheet.Sheet{first, first, first.To(&more)} {
			s.Text(`=a,"b"`).OptionalText("").Position(trail.Position{Seqno: 1, RBA: 2}).Percent(1, 3).Time(trail.UnixEpoch + 7).Texts([]string{"-x", "y,"})
			if err := s.Object([]string{"ok", "unused"}, func() { s.Bool(true) }).End(); err != nil {
				t.Fatal(err)
			}
		}
		header := map[sheet.Format]string{sheet.CSV: "name,none,seqno,rba,share,time,list,object\r\n"}[format]
		if out.String() != header+want+want || more.String() != want {
			t.Errorf("got\n%s%s", out.String(), more.String())
		}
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

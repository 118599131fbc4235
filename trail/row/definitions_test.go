package row_test

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

func readDefgen(t *testing.T, content string) row.Definitions {
	t.Helper()
	definitions, err := ogg.ReadDefinitions(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return definitions
}

// defgenCase is a DEFGEN file, and a record of one of its tables.
type defgenCase struct {
	file, table string
	tables      int
	values      []string
	want        string
}

func TestRealDefgenFilesDecodeHandBuiltRecords(t *testing.T) {
	for _, c := range []defgenCase{
		{"hr-2.0.def", "HR.COUNTRIES", 8, []string{"0000" + ascii("KR"), "0000 LL ed959ceab5ad", "0000 LL" + ascii("3")},
			"COUNTRY_ID=text:KR COUNTRY_NAME=text:한국 REGION_ID=number:3"},
		{"lhclog-4.0.def", "LHCLOG.DATA_NUMERIC", 1, []string{"0000 LL" + ascii("12"), "0000" + ascii("2015-05-07:17:00:00.000000001"), "ffff 0000"},
			"VARIABLE_ID=number:12 UTC_STAMP=time:2015-05-07 17:00:00.000000001 VALUE=null:"},
		{"three-part-5.0.def", "EURO.EAST.CUSTMER", 1, []string{"0000 0000000000000101", "0000 LL" + ascii("Ann")},
			"CUST_ID=number:257 NAME=text:Ann"},
	} {
		c.check(t, string(trailtest.ReadFile(t, trailtest.Shared(t, "definitions/"+c.file))))
	}
}

// The versions differ in the number of fields, which are 19, 21 and 24.
func TestEachVersionOfDefgenDecodesHandBuiltRecords(t *testing.T) {
	const preamble = "*\n* Definitions created/modified  2026-03-02 09:00\n*\n*     1    Name\n*\nDatabase type: ORACLE\nCharacter set ID: UTF-8\n" +
		"National character set ID: CESU-8\nLocale: neutral\nCase sensitivity: 14 14 11\nTimeZone: +01:00\n"
	for _, v := range []struct{ version, table, moreFields, end string }{
		{"2.0", "ZOO.PETS", "", "\n"}, {"4.0", "ZOO.PETS", "    2       -1", ""}, {"5.0", "NORTH.ZOO.PETS", "    2       -1      0 0 0", "\n"},
	} {
		content := "*+- Defgen version " + v.version + ", Encoding UTF-8\n" + preamble
		for i, name := range []string{"ZOO.OTHERS", v.table} {
			content += []string{"", "\n"}[i] + "*\nDefinition for table " + name + "\nRecord length: 170\nSyskey: 0\nColumns: 6\n" + strings.ReplaceAll(
				"ID       134     13        0  0  0 1 0      8      8      8 0 0 0 0 1    0 1   3\n"+
					"LAND       0      2       12  0  0 1 0      2      2      0 0 0 0 0 1    0 1   0\n"+
					"NAME      64     20       18  0  0 1 0     20     20      0 0 0 0 0 1    0 0   0\n"+
					"LEGS      64     50       44  0  0 1 0     50     50     50 0 0 0 0 1    0 0   2\n"+
					"SEEN     192     29      100  0  0 1 0     29     29     29 0 6 0 0 1    0 0   0\n"+
					"WINGS     64     50      132  0  0 1 0     50     50     50 0 0 0 0 1    0 0   2\n", "\n", v.moreFields+"\n") + "End of definition"
		}
		defgenCase{v.version, v.table, 2, []string{
			"0000 0000000000000102", "0000" + ascii("JP"), "0000 LL e78cab", "0000 LL" + ascii("4"), "0000" + ascii("2026-03-02:09:00:00.000000007"), "ffff 0000",
		}, "ID=number:258 LAND=text:JP NAME=text:猫 LEGS=number:4 SEEN=time:2026-03-02 09:00:00.000000007 WINGS=null:"}.check(t, content+v.end)
	}
}

// check decodes the record by the file's content, which must also read the same as editors save it.
func (c defgenCase) check(t *testing.T, content string) {
	t.Helper()
	definitions := readDefgen(t, content)
	path := trailtest.File(t, trailtest.Release11, trailtest.Record{
		Type: trail.Insert, Table: &trailtest.Table{Name: c.table}, Data: columnList(t, trailtest.Release11, c.values...),
	})
	if got := changes(t, path, row.Settings{Definitions: definitions}); len(definitions.All()) != c.tables || got[0] != "I > "+c.want {
		t.Errorf("%s: %d tables, %q", c.file, len(definitions.All()), got)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(content, "\n", "\r\n"), utf16,
		strings.ReplaceAll(strings.ReplaceAll(content, "  ", "\t"), "\n", " \n\n"),
	} {
		if !reflect.DeepEqual(readDefgen(t, saved), definitions) {
			t.Errorf("%s reads differently as %.40q", c.file, saved)
		}
	}
}

func TestADescribedTableHasItsCharacterSet(t *testing.T) {
	var latin row.Definitions
	latin.Add(row.Describe("S.T", charset.ByName("ISO-8859-1"), []format.Column{trailtest.Varchar("NAME", 9)}))
	path := trailtest.File(t, trailtest.Release11, trailtest.Record{
		Type: trail.Insert, Table: &trailtest.Table{Name: "S.T"}, Data: columnList(t, trailtest.Release11, "0000 LL e9"),
	})
	with, without := changes(t, path, row.Settings{Definitions: latin}), changes(t, path, row.Settings{})
	if with[0] != "I > NAME=text:é" || without[0] != "I > #0=opaque:00000001e9" {
		t.Errorf("got %q and %q", with, without)
	}
}

func TestFindingADescribedTable(t *testing.T) {
	var older, newer row.Definitions
	for _, name := range []string{"S.ONE", `S."Two"`, "S.TWO"} {
		older.Add(row.Describe(name, nil, []format.Column{trailtest.Key(trailtest.Date("A")), trailtest.Date("B")}))
	}
	newer.Add(row.Describe("S.TWO", nil, []format.Column{trailtest.Date("A"), trailtest.Key(trailtest.Date("B"))}))
	both := row.Settings{Definitions: older.With(newer)}
	for name, want := range map[string][]int{"s.one": {0}, "S.Two": {0}, `"S"."TWO"`: {1}, "S.two": nil, "S.SIX": nil} {
		if got := both.Keys(name); !reflect.DeepEqual(got, want) {
			t.Errorf("%s has the key %v", name, got)
		}
	}
	if got := (row.Settings{Definitions: older}).Keys("S.TWO"); got[0] != 0 {
		t.Error("With changed the older definitions")
	}
}

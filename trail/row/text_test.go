package row_test

import (
	"testing"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

func TestWhichCharacterSetApplies(t *testing.T) {
	const inherit, utf8, utf16, utf16LE, ascii, western, greekPC, ebcdic, gbk, unknown = -1, 0, 2, 3, 1000, 1003, 1013, 1049, 5027, 0x20000000
	for _, c := range []struct {
		database, column format.Charset
		subType, native  int
		typed            string
		stored, want     string
	}{
		{western, inherit, 0, 0, "", "4dfc6c6c6572", "text:Müller"},
		{utf8, utf16, 0, 0, "", "4e2d6548", "text:中效"},
		{western, gbk, 0, 0, "", "d6d0", "text:中"},
		{western, inherit, 7, 0, "", "c3a9", "text:é"},
		{utf8, utf16LE, 1, 0, "", "e900", "text:é"},
		{utf16, inherit, 8, 0, "", "3646", "text:6F"},

		{utf8, utf8, 4, 253, "", "626f62", "text:bob"},
		{utf8, western, 4, 253, "", "fc", "text:ü"},
		{utf8, inherit, 4, 253, "", "626f62", "binary:626f62"},
		{utf8, utf8, 4, 23, "", "626f62", "binary:626f62"},

		{greekPC, inherit, 0, 0, "", "41", "text:A"},
		{greekPC, inherit, 0, 0, "", "4180", "badtext:4180"},
		{ebcdic, inherit, 0, 0, "", "4b", "badtext:4b"},
		{unknown, inherit, 0, 0, "", "41", "text:A"},
		{unknown, inherit, 0, 0, "", "c3a9", "badtext:c3a9"},

		{ebcdic, inherit, 0, 0, "IBM037", "4b", "text:."},
		{utf8, 42, 0, 0, "JA16SJIS", "93fa", "text:日"},
		{ascii, inherit, 0, 0, "ZHS16GBK", "d6d0", "text:中"},
		{utf8, inherit, 0, 0, "ZHS16GBK", "c3a9", "text:é"},
		{utf8, western, 0, 0, "ZHS16GBK", "fc", "text:ü"},
	} {
		var settings row.Settings
		if c.typed != "" {
			settings.Charset = charset.ByName(c.typed)
		}
		form, column := trailtest.Release12, format.Column{Type: 64, SubType: c.subType, NativeType: c.native, Charset: c.column}
		form.Charset = c.database
		if got := decodeOne(t, form, column, settings, columnList(t, form, "0000 LL"+c.stored)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// decodeFirst returns the first change of a file with those records.
func decodeFirst(t *testing.T, form trailtest.Form, records ...trailtest.Record) *row.Change {
	c, decoder := new(row.Change), row.NewDecoder(row.Settings{})
	reader := trailtest.Reader(t, trailtest.File(t, form, records...))
	for {
		rec, err := reader.Next()
		if err != nil {
			t.Fatal(err)
		}
		if rec.IsChange() {
			decoder.Decode(rec.Change(), c)
			return c
		}
	}
}

func TestTextOutsideColumnsIsInTheDatabasesSet(t *testing.T) {
	form := trailtest.Release12
	form.Charset = trailtest.Windows1252
	for _, name := range []string{"M\xfcller", "Müller"} {
		c := decodeFirst(t, form, trailtest.Record{Type: trail.DDL, Data: trailtest.DDL("S", name, "DROP", "drop table "+name), UserTokens: []string{"BY", name}})
		if c.Name != "S.Müller" || string(c.DDL.Get(format.TagStatement)) != "drop table Müller" || string(c.UserTokens) != "BY\x00Müller\x00" {
			t.Errorf("%q: %q, %q, %q", name, c.Name, c.DDL, c.UserTokens)
		}
	}
}

func TestOnlyAMissingDecoderIsNoted(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("V", 9)}}
	for code, asks := range map[format.Charset]bool{trailtest.UTF8: false, 1013: true, 0x20000000: true} {
		form := trailtest.Release12
		form.Charset = code
		c := decodeFirst(t, form, trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values("\x80")})
		if c.After[0].Kind != row.BadText || (c.NoDecoder != "") != asks {
			t.Errorf("character set %d: %q", code, c.NoDecoder)
		}
	}
}

func TestEachFileOfAnOldTrailNamesItsCharacterSet(t *testing.T) {
	table, dir := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("V", 9)}}, t.TempDir()
	for seqno, code := range []format.Charset{trailtest.Windows1252, trailtest.UTF8} {
		b := trailtest.NewBuilder(trailtest.Release11.In(code), seqno)
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values([]string{"\xe9", "é"}[seqno])})
		b.Save(t, dir)
	}
	var settings row.Settings
	settings.Definitions.Add(row.Describe(table.Name, nil, table.Columns))
	if got := changes(t, dir+"/aa", settings); len(got) != 2 || got[0] != "I > V=text:é" || got[1] != got[0] {
		t.Errorf("got %q", got)
	}
}

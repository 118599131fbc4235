package commands

import (
	"path/filepath"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// openRows returns the line that opens a trail with a transaction for each value of that column.
func openRows(t *testing.T, form trailtest.Form, operation trail.IOType, column format.Column, values ...string) string {
	table := &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), column}}
	var records []trailtest.Record
	for _, value := range values {
		records = append(records, trailtest.Record{Type: operation, TransInd: trail.Only, Table: table, After: trailtest.Values("1", value)})
	}
	return "open '" + trailtest.File(t, form, records...) + "'\n"
}

func TestTextNeedsNoCHARSET(t *testing.T) {
	plain := trailtest.Varchar("V", 20)
	utf16, mysql, xml, mixedOrder := plain, plain, plain, trailtest.Release12
	utf16.Charset = 2
	mysql.SubType, mysql.NativeType, mysql.Charset = 4, 253, trailtest.UTF8
	xml.SubType, mixedOrder.MixedOrder = 10, true
	for _, c := range []struct {
		form         trailtest.Form
		column       format.Column
		stored, text string
	}{
		{trailtest.Release12.In(trailtest.Windows1252), plain, "M\xfcller", "Müller"},
		{trailtest.Release19.In(trailtest.GBK), plain, "\xd6\xd0", "中"},
		{trailtest.Release12, utf16, "N-eH", "中效"},
		{trailtest.Release19, mysql, "bob", "bob"},
		{trailtest.Release12, xml, "<a/>", "<a/>"},
		{mixedOrder, plain, "x", "x"},
	} {
		open := openRows(t, c.form, trail.Insert, c.column, c.stored)
		expect(t, open+"export json", 0, `"V":"`+c.text+`"`)
		expect(t, open+"export sql for postgres", 0, "'"+c.text+"'")
		expect(t, open+"detail values; n 9", 0, "V +'"+c.text+"'")
		expect(t, open+"filter column V = '"+c.text+"'; list all", 0, "Insert")
		expect(t, open+"filter string '"+c.text+"'; list all", 0, "Insert")
	}
}

func TestASetWithNoDecoderIsBytesWithOneNote(t *testing.T) {
	const germanEBCDIC = 1049
	open := openRows(t, trailtest.Release12.In(germanEBCDIC), trail.Insert, trailtest.Varchar("V", 9), "K", "K")
	if out, _ := typed(t, open+"export json", false); strings.Count(out, `{"hex":"4b"}`) != 2 || strings.Count(out, "CHARSET") != 1 {
		t.Errorf("got\n%s", out)
	}
	expect(t, open+"charset IBM037; export json", 0, `"V":"\."`)
	expect(t, open+"charset D7DEC", 1, "cannot decode character set")
}

func TestUpserts(t *testing.T) {
	open := openRows(t, trailtest.Release19, 140, trailtest.Varchar("V", 9), "a")
	expect(t, open+"export json", 0, `"op_type":"I".*"upsert":true.*"V":"a"`)
	expect(t, open+"list all", 0, `s Upsert +S.A`)
	expect(t, open+"filter rectype Type140; detail on; n", 0, `GGSUpsert .*Column 1 `)
}

func TestADatabaseRecordNamesItsCharacterSets(t *testing.T) {
	for code, name := range map[format.Charset]string{0: "UTF-8", 2: "UTF-16BE", 1003: "windows-1252", 10203: "we8iso8859p1", 4242: "4242"} {
		open := openRows(t, trailtest.Release12.In(code), trail.Insert, trailtest.Varchar("V", 9), "a")
		expect(t, open+"n 2", 0, "\nCharacter set ID: "+name+"\nNational character set ID: UTF-16\n")
	}
}

func TestVerifyHoldsRecordsAgainstSOURCEDEFS(t *testing.T) {
	open, path := openRows(t, trailtest.Release11, trail.Insert, trailtest.Varchar("V", 9), "a"), filepath.Join(t.TempDir(), "a.def")
	trailtest.WriteFile(t, path, []byte(trailtest.Defgen(&trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Integer("ID", 0)}})))
	expect(t, open+"sourcedefs '"+path+"'; verify as json", 3, `"definition".*S\.A`)
}

package row_test

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

var kindNames = []string{"absent", "null", "text", "number", "float", "time", "binary", "badtext", "opaque"}

func describeRow(c *row.Change, cells row.Row) string {
	var parts []string
	for _, cell := range cells {
		format := "%s=%s:%s"
		if cell.IsBytes() {
			format = "%s=%s:%x"
		}
		parts = append(parts, fmt.Sprintf(format, c.Schema.Name(cell.Index), kindNames[cell.Kind], cell.Bytes))
	}
	return strings.Join(parts, " ")
}

// changes describes each change of a trail as "op before > after".
func changes(t testing.TB, path string, settings row.Settings) (list []string) {
	t.Helper()
	decoder, c := row.NewDecoder(settings), new(row.Change)
	eachChange(t, path, func(rec *trail.Record) {
		change := rec.Change()
		if change.Second == rec {
			return
		}
		decoder.Decode(change, c)
		line := strings.TrimSpace(fmt.Sprint(c.Op, " ", describeRow(c, c.Before))) + " > " + describeRow(c, c.After)
		if c.Apart {
			line += "apart"
		}
		list = append(list, line)
	})
	return list
}

// columnList makes data of values in hex, in which LL stands for the length of the rest of the value.
func columnList(t testing.TB, form trailtest.Form, values ...string) (data []byte) {
	order := map[format.ByteOrder]binary.AppendByteOrder{format.BigEndian: binary.BigEndian, format.LittleEndian: binary.LittleEndian}[form.Order]
	for i, value := range values {
		value = strings.ReplaceAll(value, " ", "")
		if head, rest, ok := strings.Cut(value, "LL"); ok {
			value = head + hex.EncodeToString(order.AppendUint16(nil, uint16(len(rest)/2))) + rest
		}
		stored, err := hex.DecodeString(value)
		if err != nil {
			t.Fatal(err)
		}
		data = append(order.AppendUint16(order.AppendUint16(data, uint16(i)), uint16(len(stored))), stored...)
	}
	return data
}

func ascii(s string) string { return hex.EncodeToString([]byte(s)) }

func decodeOne(t testing.TB, form trailtest.Form, column format.Column, settings row.Settings, data []byte) string {
	column.Name, column.InternalLength = "C", 40
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{column}}
	path := trailtest.File(t, form, trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, Data: data})
	return strings.TrimPrefix(changes(t, path, settings)[0], "I > C=")
}

func TestEveryValueType(t *testing.T) {
	const misfit = "RAW > "
	for _, c := range []struct {
		dataType, subType, scale int
		stored, want             string
	}{
		{0, 0, 0, "0000" + ascii("ab  "), "text:ab  "},
		{2, 1, 0, "0000 00e9 0020", "text:é "},
		{64, 0, 0, "0000 LL ec849c", "text:서"},
		{64, 0, 0, "0000 LL", "text:"},
		{64, 0, 0, "ffff 0000 0000", "null:"},
		{64, 0, 0, "0000 LL e9", "badtext:e9"},
		{65, 1, 0, "0000 LL d83d de00 fffd", "text:😀\ufffd"},
		{64, 1, 0, "0000 LL d83d", "badtext:d83d"},
		{66, 7, 0, "0000 LL c3a9", "text:é"},
		{64, 5, 0, "0000 LL 6120", "text:a "},
		{64, 4, 0, "0000 LL 00ff", "binary:00ff"},
		{64, 2, 0, "0000 LL" + ascii("99999999999999999999999999999999999999"), "number:99999999999999999999999999999999999999"},
		{64, 3, 0, "0000 LL" + ascii("-.50"), "number:-0.50"},
		{64, 2, 0, "0000 LL" + ascii("007."), "number:7"},
		{64, 2, 0, "0000 LL" + ascii("0.10"), "number:0.10"},
		{64, 27, 0, "0000 LL" + ascii("+1.25E+3"), "number:1250"},
		{64, 37, 0, "0000 LL" + ascii("12e-4"), "number:0.0012"},
		{130, 0, 0, "0000 fffe", "number:-2"},
		{131, 0, 1, "0000 fffe", "number:6553.4"},
		{132, 0, 3, "0000 ffffffff", "number:-0.001"},
		{133, 0, -2, "0000 00000007", "number:700"},
		{134, 3, 2, "0000 00000000001abbc0", "number:17520.00"},
		{134, 3, 2, "0000 0000000000000000", "number:0.00"},
		{134, 0, 0, "0000 8000000000000000", "number:-9223372036854775808"},
		{135, 0, 0, "0000 ffffffffffffffff", "number:18446744073709551615"},
		{142, 0, 0, "0000 3dcccccd", "float:0.1"},
		{143, 0, 0, "0000 4000cccccccccccd", "float:2.1"},
		{143, 0, 0, "0000 fff0000000000000", "float:-Inf"},
		{192, 0, 0, "0000" + ascii("1994-09-30:15:33:00"), "time:1994-09-30 15:33:00"},
		{192, 0, 0, "0000" + ascii("2020-01-02:03:04:05.120000000 +09:00  "), "time:2020-01-02 03:04:05.120000000 +09:00"},
		{191, 0, 0, "0000 LL" + ascii("2020-01-02"), "time:2020-01-02"},
		{192, 0, 0, "0000" + ascii("15:33:00"), "time:15:33:00"},
		{64, 6, 0, "0000 LL 41", "text:A"},
		{0, 8, 0, "0000" + ascii("6F9619FF-8B86"), "text:6F9619FF-8B86"},
		{64, 10, 0, "0000 LL" + ascii("<é/>"), "text:<é/>"},
		{64, 12, 0, "0000 LL" + ascii("<p>"), "text:<p>"},
		{195, 0, 0, "0000" + ascii("-02"), "text:-02"},
		{212, 0, 0, "0000" + ascii("3 04:05:06.7"), "text:3 04:05:06.7"},
		{213, 0, 0, "0000 0102", "opaque:0102"},
		{64, 99, 0, "0000 LL 41", "opaque:41"},

		{134, 0, 0, "0000 00000001", misfit},
		{64, 0, 0, "0000 0909 41", misfit},
		{64, 0, 0, "0101 LL 41", misfit},
		{64, 2, 0, "0000 LL" + ascii("WILL"), misfit},
		{192, 0, 0, "0000" + ascii("SEATTLE"), misfit},
		{192, 0, 0, "0000" + ascii("1994-09-30:15:33:0:"), misfit},
		{192, 0, 0, "0000" + ascii("1994.09-30:15:33:00"), misfit},
		{0, 0, 0, "0000" + ascii(strings.Repeat("a", 41)), misfit},
		{64, 0, 0, "0000 00", misfit},
		{64, 0, 0, "00ff LL", misfit},
		{64, 0, 0, "00", misfit},
	} {
		for _, form := range []trailtest.Form{trailtest.Release12, trailtest.Release19} {
			column := format.Column{Type: c.dataType, SubType: c.subType, Scale: c.scale, Charset: format.DatabaseCharset}
			if got := decodeOne(t, form, column, row.Settings{}, columnList(t, form, c.stored)); got != c.want {
				t.Errorf("%s, type %d/%d, %s: got %q, want %q", form.Order, c.dataType, c.subType, c.stored, got, c.want)
			}
		}
	}
}

func TestNumbersAgreeWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	number := func() ([]byte, *big.Rat) {
		typed := fmt.Sprintf("%s%0*d.%0*de%d", []string{"", "-"}[random.IntN(2)], random.IntN(4), random.IntN(30), random.IntN(3), random.IntN(20), random.IntN(9)-4)
		want, _ := new(big.Rat).SetString(typed)
		plain, _ := row.AppendNumber(nil, []byte(typed))
		if got, ok := new(big.Rat).SetString(string(plain)); !ok || got.Cmp(want) != 0 {
			t.Fatalf("%s became %s", typed, plain)
		}
		return plain, want
	}
	for range 5000 {
		a, exactA := number()
		b, exactB := number()
		if got := row.CompareNumbers(a, b); got != exactA.Cmp(exactB) {
			t.Fatalf("%s against %s: %d", a, b, got)
		}
	}
}

func TestTwoRecordsMakeOneUpdate(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Key(trailtest.Integer("K", 0)), trailtest.Varchar("V", 9)}}
	other := &trailtest.Table{Name: "S.U", Columns: table.Columns}
	v := trailtest.Values
	dir := t.TempDir()
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	b.Add(trailtest.Record{Type: trail.Update, Table: table, TransInd: trail.First, Before: v("1", "a")})
	b.Save(t, dir)
	b = trailtest.NewBuilder(trailtest.Release12, 1)
	for _, rec := range []trailtest.Record{
		{Type: trail.Update, Table: table, After: v("1", "b")},
		{Type: trail.FieldComp, Table: table, Before: v("1", "b")},
		{Type: trail.PKUpdate, Table: table, Before: v("1"), After: v("2")},
		{Type: trail.FieldComp, Table: table, Before: v("2", "b")},
		{Type: trail.FieldComp, Table: other, After: v("9", "z")},
		{Type: trail.FieldComp, Table: table, Before: v("2", "b")},
		{Type: trail.FieldComp, Table: table, Data: []byte{0, 7, 0, 2, 0xff, 0xff}},
	} {
		rec.TransInd = trail.Middle
		b.Add(rec)
	}
	b.Save(t, dir)
	want := []string{
		"U K=number:1 V=text:a > K=number:1 V=text:b", "U K=number:1 V=text:b > K=number:2",
		"U K=number:2 V=text:b > ", "U > K=number:9 V=text:z", "RAW > apart",
	}
	if got := changes(t, dir+"/aa", row.Settings{}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestColumnListsInTheOtherByteOrder(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Char("PAD", 255), trailtest.Varchar("V", 9)}}
	pad := strings.Repeat("x", 255) // alone, its list is sound in both orders
	for _, form := range []trailtest.Form{trailtest.Release12, trailtest.Release19} {
		form.MixedOrder = true
		path := trailtest.File(t, form,
			trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values(pad)},
			trailtest.Record{Type: trail.UnifiedUpdate, Table: table, Before: trailtest.Row{{}, trailtest.V("a")}, After: trailtest.Row{{}, trailtest.V("b")}})
		if got := changes(t, path, row.Settings{}); !slices.Equal(got, []string{"I > PAD=text:" + pad, "U V=text:a > V=text:b"}) {
			t.Errorf("%s: got %q", form.Order, got)
		}
	}
}

func FuzzColumnValues(f *testing.F) {
	for _, dataType := range []uint8{0, 64, 131, 134, 142, 143, 191, 192} {
		f.Add(dataType, uint8(2), int16(2), []byte("\x00\x00\x00\x061.5E+3"))
		f.Add(dataType, uint8(1), int16(-1), []byte("\x00\x002020-01-02:03"))
	}
	f.Fuzz(func(t *testing.T, dataType, subType uint8, scale int16, stored []byte) {
		column := format.Column{Type: int(dataType), SubType: int(subType), Scale: int(scale)}
		data := columnList(t, trailtest.Release12, hex.EncodeToString(stored[:min(len(stored), 9999)]))
		kind, value, _ := strings.Cut(decodeOne(t, trailtest.Release12, column, row.Settings{}, data), ":")
		if kind == "number" && !json.Valid([]byte(value)) || !utf8.ValidString(value) {
			t.Errorf("%s %q", kind, value)
		}
	})
}

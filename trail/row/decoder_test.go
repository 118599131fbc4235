package row_test

import (
	"cmp"
	"errors"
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

func eachChange(t testing.TB, path string, visit func(*trail.Record)) {
	t.Helper()
	opened := trailtest.Open(t, path)
	err := trail.Walk(t.Context(), trail.Scan{Trail: opened, From: opened.Start(), Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Records {
			if c.Records[i].IsChange() {
				visit(&c.Records[i])
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDecodingGivesWhatWasGenerated(t *testing.T) {
	same := func(cells row.Row, written trailtest.Row, picked []int) bool {
		for i, want := range written {
			got := cells.Get(i)
			if picked != nil && !slices.Contains(picked, i) {
				want = trailtest.Value{}
			}
			if (got.Kind != row.Absent) != want.Present || (got.Kind == row.Null) != want.Null || strings.TrimRight(string(got.Bytes), " ") != want.Text {
				return false
			}
		}
		return true
	}
	for _, form := range []trailtest.Form{trailtest.Release12, trailtest.Release19} {
		g := trailtest.Temp(t, trailtest.Options{Form: form, Shape: trailtest.Mixed, Size: 1 << 20})
		written := slices.DeleteFunc(g.Entries, func(e trailtest.Entry) bool { return !e.Type.IsChange() })
		decoder, c, random := row.NewDecoder(row.Settings{}), new(row.Change), rand.New(rand.NewPCG(1, 1))
		eachChange(t, g.Prefix, func(rec *trail.Record) {
			want, picked := written[0], []int{random.IntN(3), 3 + random.IntN(20)}
			written = written[1:]
			decoder.Decode(rec.Change(), c)
			if !same(c.Before, want.Before, nil) || !same(c.After, want.After, nil) || decoder.Check(rec) != nil {
				t.Fatalf("%s: %s > %s, %v", rec.Position, describeRow(c, c.Before), describeRow(c, c.After), c.Fault)
			}
			decoder.Pick(rec.Change(), picked, c)
			if !same(c.Before, want.Before, picked) || !same(c.After, want.After, picked) {
				t.Fatalf("%s: columns %v are %s > %s", rec.Position, picked, describeRow(c, c.Before), describeRow(c, c.After))
			}
		})
	}
}

func TestIntegersAgreeWithBigRat(t *testing.T) {
	random, table := rand.New(rand.NewPCG(2, 2)), &trailtest.Table{Name: "S.T"}
	for scale := range 11 {
		table.Columns = append(table.Columns, trailtest.Integer(fmt.Sprint("C", scale), scale))
	}
	var records []trailtest.Record
	var numbers []int64
	for i := range 3000 {
		n := []int64{int64(random.Uint64()) >> random.IntN(64), 99999990 + int64(i%20), int64(i / 3)}[i%3]
		numbers = append(numbers, n)
		records = append(records, trailtest.Record{Type: trail.Insert, Table: table, After: slices.Repeat(trailtest.Values(fmt.Sprint(n)), 11)})
	}
	decoder, c := row.NewDecoder(row.Settings{}), new(row.Change)
	eachChange(t, trailtest.File(t, trailtest.Release12, records...), func(rec *trail.Record) {
		decoder.Decode(rec.Change(), c)
		for scale, unit := 0, int64(1); scale < 11; scale, unit = scale+1, unit*10 {
			if want := big.NewRat(numbers[0], unit).FloatString(scale); string(c.After[scale].Bytes) != want {
				t.Fatalf("got %s, want %s", c.After[scale].Bytes, want)
			}
		}
		numbers = numbers[1:]
	})
}

func TestListsThatAreOddOrDoNotFit(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Char("A", 1), trailtest.Char("B", 1), trailtest.Number("N")}}
	const a, b, otherB = "\x00\x00\x00\x03\x00\x00a", "\x00\x01\x00\x03\x00\x00b", "\x00\x01\x00\x03\x00\x00x"
	for _, c := range []struct {
		data, want, picked string
		broken, misfit     bool
	}{
		{data: b + a + b, want: "A=text:a B=text:b", picked: "A=text:a"},
		{data: b + otherB + a, want: "column B has two values", picked: "A=text:a"},
		{data: a + "\x00\x02\x00\x05\x00\x00\x00\x01z", want: "value of N: it is not a number", picked: "A=text:a"},
		{data: a + "\x00\x03\x00\x02\xff\xff", want: "it has 3 columns, and the record has column #3", misfit: true},
		{data: a + "\x00\x01\x00\x04\x00\x00bb", want: "value of B: it has 2 bytes, not 1", misfit: true},
		{data: a + "\x00\x02\x00\x05\x00\x00\x00\x027", want: "value of N: its own length", misfit: true},
		{data: a + b + "\x00\x09\x00\x02\x00\x00\x00", want: "ends inside", broken: true},
	} {
		decoder, change := row.NewDecoder(row.Settings{}), new(row.Change)
		eachChange(t, trailtest.File(t, trailtest.Release12, trailtest.Record{Type: trail.Insert, Table: table, Data: []byte(c.data)}), func(rec *trail.Record) {
			decoder.Decode(rec.Change(), change)
			if !strings.Contains(fmt.Sprint(describeRow(change, change.After), change.Fault), c.want) {
				t.Errorf("%q: %s, %v", c.data, describeRow(change, change.After), change.Fault)
			}
			decoder.Pick(rec.Change(), []int{0}, change)
			if describeRow(change, change.After) != c.picked {
				t.Errorf("%q: picked %s", c.data, describeRow(change, change.After))
			}
			if err := decoder.Check(rec); (err != nil) != (c.broken || c.misfit) || errors.Is(err, row.ErrMismatch) != c.misfit {
				t.Errorf("%q: the check gives %v", c.data, err)
			}
		})
	}
}

// The quick loops must agree with the plain ones, which name the faults.
func TestAlteredListsAreJudgedAsByThePlainRules(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{
		trailtest.Integer("I", 2), trailtest.Char("C", 2), trailtest.Varchar("V", 70), trailtest.Number("N"), trailtest.Date("D"),
	}}
	random := rand.New(rand.NewPCG(3, 3))
	for _, form := range []trailtest.Form{trailtest.Release12, trailtest.Release19} {
		b := trailtest.NewBuilder(form, 0)
		for i := range 8000 {
			digits := make([]byte, random.IntN(19))
			for j := range digits {
				digits[j] = "0000123456789999../:-"[random.IntN(21)]
			}
			values := trailtest.Values("7", "ab", strings.Repeat("x", random.IntN(70)), cmp.Or(string(digits), "1"), "2020-01-02 03:04:05")
			values[random.IntN(5)] = []trailtest.Value{trailtest.Null, {}}[i%2]
			b.Written = func(e trailtest.Entry) {
				if i > 0 && e.Type == trail.Insert { // the first shows the byte order
					b.Bytes[len(b.Bytes)-4-1-random.IntN(e.DataLength)] ^= []byte{0, 1, 2, 0x80, 0xff}[random.IntN(5)]
				}
			}
			b.Add(trailtest.Record{Type: trail.Insert, Table: table, After: values})
		}
		decoder, c := row.NewDecoder(row.Settings{}), new(row.Change)
		eachChange(t, b.Save(t, t.TempDir()), func(rec *trail.Record) {
			_, image, err := rec.Images()
			fits, isNumber, number := err == nil, true, []byte(nil)
			for f := range image.Fields() {
				switch size := len(f.Value) - 2; {
				case f.Index > 4:
					fits = false
				case f.Value[0] != 0:
				case f.Index == 2 || f.Index == 3:
					if fits = fits && size >= 2 && int(form.Order.Uint16(f.Value[2:])) == size-2; fits && f.Index == 3 {
						number, isNumber = row.AppendNumber(nil, f.Value[4:])
					}
				default:
					fits = fits && (f.Index == 0 && size == 8 || f.Index == 1 && size <= 2 || f.Index == 4)
				}
			}
			decoder.Decode(rec.Change(), c)
			text := c.After.Get(2)
			switch {
			case (decoder.Check(rec) == nil) != fits, c.Fault == row.ErrMismatch, c.Fault == nil && (!fits || !isNumber):
			case c.Fault == nil && (string(c.After.Get(3).Bytes) != string(number) || (text.Kind == row.BadText) == utf8.Valid(text.Bytes)):
			default:
				return
			}
			t.Fatalf("%x: %s, %v", rec.Data(), describeRow(c, c.After), c.Fault)
		})
	}
}

func TestAnUpsertIsAnInsertOfItsOwnType(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("V", 9)}}
	c := decodeFirst(t, trailtest.Release19, trailtest.Record{Type: 140, Table: table, After: trailtest.Values("a")})
	if c.Op != row.Insert || c.Type != trail.Upsert || describeRow(c, c.After) != "V=text:a" {
		t.Errorf("%s %s %s", c.Op, c.Type, describeRow(c, c.After))
	}
}

func TestDecodersShareSchemasAndAllocateNothing(t *testing.T) {
	form := trailtest.Release19
	form.Charset = trailtest.GBK
	first, second, c := row.NewDecoder(row.Settings{}), row.NewDecoder(row.Settings{}), new(row.Change)
	eachChange(t, trailtest.Temp(t, trailtest.Options{Form: form, Shape: trailtest.Mixed, Size: 150 << 10}).Prefix, func(rec *trail.Record) {
		schema, _ := first.Schema(rec)
		second.Decode(rec.Change(), c)
		if n := testing.AllocsPerRun(1, func() { second.Decode(rec.Change(), c) }); n > 0 || c.Schema != schema {
			t.Fatalf("%s: %v allocations, schemas %p and %p", rec.Position, n, schema, c.Schema)
		}
	})
}

func BenchmarkDecoder(b *testing.B) {
	const size = 32 << 20
	path := trailtest.Temp(b, trailtest.Options{Form: trailtest.Release19, Shape: trailtest.Mixed, Size: size, Written: func(trailtest.Entry) {}}).Prefix
	decoder, c, picked := row.NewDecoder(row.Settings{}), new(row.Change), []int{1}
	for name, job := range map[string]func(*trail.Record){
		"walk":   func(*trail.Record) {},
		"check":  func(rec *trail.Record) { _ = decoder.Check(rec) },
		"pick":   func(rec *trail.Record) { decoder.Pick(rec.Change(), picked, c) },
		"decode": func(rec *trail.Record) { decoder.Decode(rec.Change(), c) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				eachChange(b, path, job)
			}
		})
	}
}

func TestPickKeepsNothingOfTheChangeBefore(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Varchar("V", 9)}}
	path := trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values("a")},
		trailtest.Record{Type: trail.Delete, Table: table, Before: trailtest.Values("b")},
		trailtest.Record{Type: trail.Insert, Table: table, After: trailtest.Values("c")})
	decoder, c, got := row.NewDecoder(row.Settings{}), new(row.Change), ""
	eachChange(t, path, func(rec *trail.Record) {
		decoder.Pick(rec.Change(), []int{0}, c)
		got += "(" + describeRow(c, c.Before) + ">" + describeRow(c, c.After) + ")"
	})
	if got != "(>V=text:a)(V=text:b>)(>V=text:c)" {
		t.Error(got)
	}
}

package format_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"logdump/trail/format"
)

func TestCSNOrder(t *testing.T) {
	for _, c := range []struct {
		stored, other format.CSN
		want          int
	}{
		{"999", "1000", -1}, {"007", "7", 0}, {"99999999999999999999998", "99999999999999999999999", -1},
		{"101", "0.101", 0}, {"7824137832", "1.3529170536", 0}, {"4294967295", "1.0", -1}, {"4294967312", "0x0001.00000010", 0},
		{"00000000/0500B4D0", "0/500b4cf", 1}, {"1/0", "0/FFFFFFFF", 1}, {"0/10", "0/F", 1},
		{"000000000000000000007:000000000012041", "7:9999", 1},
		{"0X00000D7E:0000036B:01BD", "0000003454:0000000875:00445", 0}, {"0Xd7e:36b:1bd", "3454:875:446", -1},
		{"0X00000D7E:0000036B:01BD", "3454000000087500445", 0}, {"3454000000087500446", "0xd7e:36b:1bd", 1},
		{"00000010:00000020:0003", "16:32:3", 0}, {"d7e:36b:1bd", "3454:875:445", 0},
		{"0x00CDF1A2B3C4D5E6F700", "0xcdf1a2b3c4d5e6f6ff", 1}, {"0x10", "16", 0},
		{"6644.9", "6644.10", -1}, {"1.99999999999", "2.0", -1},
		{"01:f77024f9-f4e3:0654", "1:F77024F9-F4E3:1000", -1},
	} {
		if got, ok := c.stored.Compare(c.other); got != c.want || !ok {
			t.Errorf("%s against %s: %d, %v", c.stored, c.other, got, ok)
		}
	}
}

func TestCSNsOfTwoDatabasesHaveNoOrder(t *testing.T) {
	for _, c := range [][2]format.CSN{
		{"", ""}, {"xyz", "xyz"}, {"1:", "1:"}, {"0x", "0"}, {"1", "1:2"}, {"1", "1a"}, {"7400383", "1:2:3"}, {"0X1:2:3", "100"},
		{"0/10", "16"}, {"0/10", "0:10"}, {"6644.9", "6644"}, {"5", "0.4294967296"}, {"1-2", "1-2-3"}, {"1-2", "1,2"},
	} {
		if _, ok := c[0].Compare(c[1]); ok {
			t.Errorf("%q compares with %q", c[0], c[1])
		}
	}
}

func TestEveryFormOfAnLSNOrdersAsItsParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lsn := func() ([]uint32, format.CSN) {
		parts := []uint32{1 + random.Uint32N(2)<<random.IntN(32), random.Uint32N(3) << random.IntN(31), random.Uint32N(1 << 16)}
		shape := []string{"0X%08x:%08x:%04x", "0X%X:%X:%X", "%010d:%010d:%05d", "%d:%d:%d", "%d%010d%05d"}[random.IntN(5)]
		return parts, format.CSN(fmt.Sprintf(shape, parts[0], parts[1], parts[2]))
	}
	for range 5000 {
		partsA, a := lsn()
		partsB, b := lsn()
		if got, ok := a.Compare(b); !ok || got != slices.Compare(partsA, partsB) {
			t.Fatalf("%s against %s: %d, %v", a, b, got, ok)
		}
	}
}

func TestParsingACSNAllocatesNothing(t *testing.T) {
	for _, text := range []string{"7824137832", "0X00000D7E:0000036B:01BD", "00000000/0500B4D0", "000000000000000000007:000000000012041"} {
		stored, order := []byte(text), 0
		if testing.AllocsPerRun(10, func() { order, _ = format.ParseCSN(stored).Compare(format.ParseCSN(text)) }) > 0 || order != 0 {
			t.Errorf("%s allocates, or differs from itself", text)
		}
	}
}

func FuzzCSN(f *testing.F) {
	f.Add("0Xd7e:36b:1bd", "3454000000087500445")
	f.Add("1-a.2", "1-b.2")
	f.Fuzz(func(t *testing.T, a, b string) {
		x, y := format.ParseCSN(a), format.ParseCSN(b)
		if order, ok := x.Compare(x); order != 0 || ok != x.Valid() {
			t.Errorf("%q against itself: %d, %v", a, order, ok)
		}
		forth, okForth := x.Compare(y)
		if back, okBack := y.Compare(x); okForth && okBack && cmp.Compare(forth, 0) != cmp.Compare(0, back) {
			t.Errorf("%q against %q: %d, and back %d", a, b, forth, back)
		}
	})
}

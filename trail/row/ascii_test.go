package row

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTestsOfTextAgreeWithAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		b := make([]byte, 70)
		for i := range b {
			b[i] = byte('0' + random.IntN(40))
			if random.IntN(30) == 0 {
				b[i] = byte(random.IntN(256))
			}
		}
		b = b[:random.IntN(50)]
		ascii := !slices.ContainsFunc(b, func(c byte) bool { return c > 127 })
		bare := !slices.ContainsFunc(b, func(c byte) bool { return c < ' ' || c > '~' || strings.IndexByte(`"'\#&`, c) >= 0 })
		if isBare(b) != bare || isASCIIWithoutNUL(b) != (ascii && bytes.IndexByte(b, 0) < 0) {
			t.Fatalf("%q: bare should be %v, and ASCII %v", b, bare, ascii)
		}
	}
}

func TestAWholeTimeHasTheKeyOfTheSameWithAFraction(t *testing.T) {
	schema := &Schema{Columns: []Column{{ColumnType: &ColumnType{Kind: Time}}}}
	for _, whole := range []string{"2026-03-02 09:31:47", "2020-10-10 00:00:00", "0000-00-00 00:00:00"} {
		quick := schema.AppendKey([]byte("0"), Row{{Value: Value{Kind: Time, Bare: true, Bytes: []byte(whole)}}})
		slow := schema.AppendKey([]byte("0"), Row{{Value: Value{Kind: Time, Bytes: []byte(whole + ".000")}}})
		if !bytes.Equal(quick, slow) {
			t.Errorf("%s has the keys %q and %q", whole, quick, slow)
		}
	}
}

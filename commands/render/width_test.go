package render

import (
	"math/rand/v2"
	"testing"

	"github.com/rivo/uniseg"
)

func TestWidthAndCutAgreeWithUniseg(t *testing.T) {
	runes := []rune("ab \r\n\u00e9\u0301\u200d\ufe0f\u0600\u0915\u094d\u093e\u1100\u1161\u11a8\u2e3a東가각€©❤👩🏽🇰🇷")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var s string
		for range random.IntN(6) {
			s += string(runes[random.IntN(len(runes))])
		}
		if got, want := width([]byte(s)), uniseg.StringWidth(s); got != want {
			t.Fatalf("%+q takes %d columns, want %d", s, got, want)
		}
		columns := random.IntN(6)
		want, _ := fitClusters(s, columns)
		if head, _ := Cut(s, columns); head != s[:want] {
			t.Fatalf("%+q in %d columns is %+q, want %+q", s, columns, head, s[:want])
		}
	}
}

func TestCommonLettersAgreeWithUniseg(t *testing.T) {
	for r := range rune(0x10000) {
		if w := commonWidth(r); w != 0 && (uniseg.StringWidth(string(r)) != w || uniseg.GraphemeClusterCount(string([]rune{'a', r, r, 'a'})) != 4) {
			t.Errorf("%U is no character of %d columns", r, w)
		}
	}
}

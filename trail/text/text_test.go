package text_test

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"logdump/trail/text"
)

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{
		"plain": "plain", "서울": "서울", "\x1b[2J\n": `\x1b[2J\n`, "\xff\u009b": `\xff\u009b`, "a\u202eb": `a\u202eb`,
	} {
		if got := text.Safe(in); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestPlainLengthAgreesWithAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		b := make([]byte, random.IntN(30))
		for i := range b {
			b[i] = byte(' ' + random.IntN(95))
			if random.IntN(20) == 0 {
				b[i] = byte(random.IntN(256))
			}
		}
		want := slices.IndexFunc(append(b, 0), func(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' })
		if got := text.PlainLength(b, '"', '\\'); got != want {
			t.Fatalf("%q: got %d, want %d", b, got, want)
		}
	}
}

func TestUngroup(t *testing.T) {
	for in, want := range map[string]string{"483,188,832": "483188832", "-1,000.50": "-1000.50", "3,5": "3,5", "1234,567": "1234,567", "a,bcd": "a,bcd"} {
		if got := text.Ungroup(in); got != want {
			t.Errorf("%q: got %q", in, got)
		}
	}
}

func TestLines(t *testing.T) {
	long := strings.Repeat("x", 3*text.MaxLine)
	for in, want := range map[string]string{
		"a\r\n\r\nb\rc\nd":                  "a||b|c|d",
		"\xef\xbb\xbfé\n":                   "é",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00": "a|é",
		"\xfe\xff\x00a\x00\n":               "a",
		"a\x00\n\x00":                       "!|!",
		"a\n" + long + "\r\nb\n":            "a|!|b",
	} {
		readers := []io.Reader{strings.NewReader(in)}
		if len(in) < 100 {
			readers = append(readers, iotest.OneByteReader(strings.NewReader(in)))
		}
		for _, r := range readers {
			var got []string
			lines := text.NewLines(r)
			for line, err := lines.Next(); err != io.EOF; line, err = lines.Next() {
				if err != nil {
					line = "!"
				}
				got = append(got, line)
			}
			if strings.Join(got, "|") != want {
				t.Errorf("%.30q: got %.30q, want %q", in, got, want)
			}
		}
	}
}

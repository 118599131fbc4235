package text_test

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"logdump/trail"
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

// mostlyPrintable returns bytes that are followed by anything, or by nothing at all.
func mostlyPrintable(random *rand.Rand) []byte {
	b := make([]byte, random.IntN(70))
	for i := range b {
		if b[i] = byte('(' + random.IntN(50)); random.IntN(25) == 0 {
			b[i] = byte(random.IntN(256))
		}
	}
	return b[:random.IntN(len(b)+1)]
}

func TestIsASCIIAgreesWithAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		b := mostlyPrintable(random)
		ascii := !slices.ContainsFunc(b, func(c byte) bool { return c > 127 })
		if text.IsASCII(b) != ascii {
			t.Fatalf("%q: ASCII should be %v", b, ascii)
		}
	}
}

func TestAppendIntAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for n := int64(1); n < 1e12; n *= 10 {
		numbers = append(numbers, n-1, n, -n)
		for range 500 {
			numbers = append(numbers, random.Int64N(n))
		}
	}
	for _, n := range numbers {
		if got := string(text.AppendInt([]byte("="), n)); got != "="+strconv.FormatInt(n, 10) {
			t.Fatalf("%d: got %s", n, got)
		}
	}
}

func TestAClockAgreesWithPackageTime(t *testing.T) {
	random, clock := rand.New(rand.NewPCG(7, 8)), text.DataClock()
	for _, at := range []time.Time{time.Unix(0, 0), time.Unix(-4e9, 0), time.Unix(2e9, 0)} {
		for range 2000 {
			at = at.Add(time.Duration(random.IntN(1e6)-5e5) * time.Microsecond)
			if got, want := clock.Format(trail.TimestampOf(at)), at.UTC().Format("2006-01-02 15:04:05.000000"); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

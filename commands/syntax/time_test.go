package syntax

import (
	"testing"
	"time"
)

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2026-03-02 09:30:00.5", "02-MAR-26 02.05.00.000000 PM", "26/3/2T9:30Z", "09:30+09:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		parsed, err := ParseTime(typed)
		if err != nil {
			return
		}
		at, err := parsed.In(time.UTC, time.Unix(0, 0))
		if err != nil || at.Year() < 1 || at.Year() > 9999 {
			return
		}
		again, err := ParseTime(at.Format("2006-01-02T15:04:05.000000Z07:00"))
		if err != nil {
			t.Fatal(err)
		}
		if same, err := again.In(time.Local, at); err != nil || !same.Equal(at) {
			t.Errorf("%q is %s, which reads back as %s, %v", typed, at, same, err)
		}
	})
}

package sql

import (
	"strings"
	"testing"
)

func FuzzZone(f *testing.F) {
	for _, seed := range []string{"GMT+09:00", "Asia/Seoul", "2024-03-01 12:00:00.5 -03:30", "12:00:00Z", "x'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if zone, err := parseZone(text); err == nil && strings.ContainsAny(zone.name, "'\\\n") {
			t.Errorf("%q would leave its quotes", zone.name)
		}
		_, _ = mysqlTime(nil, []byte(text), nil)
	})
}

package render

import (
	"testing"
	"time"
	_ "time/tzdata"

	"logdump/trail"
)

func TestZoneOfAReportHoldsInEverySeason(t *testing.T) {
	march := trail.TimestampOf(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))
	for name, want := range map[string][2]string{
		"UTC":              {"UTC", "UTC"},
		"Asia/Shanghai":    {"CST +08:00", "CST +08:00"},
		"America/Chicago":  {"CST/CDT", "CST -06:00"},
		"Europe/London":    {"GMT/BST", "GMT"},
		"Australia/Sydney": {"AEDT/AEST", "AEDT +11:00"},
		"America/Santiago": {"-03/-04", "-03"},
	} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		p := NewPrinter(nil, Medium{}, zone)
		if got := [2]string{p.ZoneName(march), p.ZoneAt(march)}; got != want {
			t.Errorf("%s: a report and one time are in %q, want %q", name, got, want)
		}
	}
}

package rowlife_test

import (
	"fmt"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/rowlife"
	"logdump/trail/trailtest"
)

func TestTheZoneIsPartOfAKey(t *testing.T) {
	at := trailtest.Key(trailtest.Date("AT"))
	at.InternalLength = 40
	table, b := &trailtest.Table{Name: "S.T", Columns: []format.Column{at, trailtest.Varchar("V", 9)}}, trailtest.NewBuilder(trailtest.Release12, 0)
	for i, time := range []string{"10:00:00 +09:00", "10:00:00 -05:00", "12:00:00 Asia/Seoul", "13:00:00", "15:00:00 +00:00"} {
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, After: trailtest.Values("2026-03-02 "+time, fmt.Sprint(i))})
	}
	opened := trailtest.Open(t, b.Save(t, t.TempDir()))
	story := func(time string) (rows string, err error) {
		search, err := rowlife.Question{
			Trail: opened, Match: func(string) bool { return true }, Key: []rowlife.Typed{{Text: "2026-03-02 " + time}},
		}.Find(t.Context())
		if err == nil {
			_, err = search.Follow(t.Context(), func(step *rowlife.Step) error {
				if rows += string(step.After.Get(1).Bytes); step.Conflict != nil {
					rows += "!"
				}
				return nil
			})
		}
		return rows, err
	}
	for time, want := range map[string]string{"10:00 +09:00": "0", "01:00Z": "0", "10:00 -05:00": "14!", "12:00": "2", "12:00 Asia/Seoul": "2", "13:00": "3", "14:00": ""} {
		if got, err := story(time); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", time, got, err, want)
		}
	}
	for time, want := range map[string]string{"10:00": "'2026-03-02 10:00:00 +09:00', '2026-03-02 10:00:00 -05:00'", "12:00 +09:00": "Asia/Seoul", "13:00Z": "13:00:00'"} {
		if _, err := story(time); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", time, err)
		}
	}
}

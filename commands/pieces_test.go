package commands

import (
	"bytes"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func TestARowWithPiecesIsShownButNotReplayed(t *testing.T) {
	table := &trailtest.Table{Name: "S.DOCS", Columns: []format.Column{trailtest.Key(trailtest.Number("ID"))}}
	open := "open " + trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, Continued: true, After: trailtest.Values("7")},
		trailtest.Record{Type: trail.LargeObject, Table: table, TransInd: trail.First, Continued: true, Data: []byte("a")},
		trailtest.Record{Type: trail.LargeObject, Table: table, TransInd: trail.Last, Data: []byte("b")}) + "; "
	expect(t, open+"export json", Success, `"has_pieces":true,"after":\{"ID":7\}`)
	expect(t, open+"list", Success, `\(piece 2 of 2\)`)
	expect(t, open+"export sql", Failure, `the row goes on in pieces`)
}

func TestAnEncryptedTrailHasAWayOut(t *testing.T) {
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{trailtest.Number("ID")}}
	open := "open " + trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, Data: bytes.Repeat([]byte("\xe9\x97\x31"), 16)}) + "; "
	for _, line := range []string{"export sql", "decrypt on"} {
		expect(t, open+line, Failure, `a pump with DECRYPTTRAIL and no ENCRYPTTRAIL writes a plain copy`)
	}
}

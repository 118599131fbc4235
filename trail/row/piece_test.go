package row_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

var documents = &trailtest.Table{Name: "S.DOCS", Columns: []format.Column{trailtest.Key(trailtest.Number("ID")), trailtest.Raw("BODY", 4000)}}

// idSeven is a big-endian column list: column 0, 5 bytes, not NULL, a length of 1, "7".
var idSeven = []byte{0, 0, 0, 5, 0, 0, 0, 1, '7'}

func TestPiecesAreNumberedAndTheirRowIsDecoded(t *testing.T) {
	record := func(kind trail.IOType, continued bool, data []byte) trailtest.Record {
		return trailtest.Record{Type: kind, Table: documents, TransInd: trail.Middle, Continued: continued, Data: data}
	}
	more, last := record(trail.LargeObject, true, []byte("more")), record(trail.LargeObject, false, []byte("last"))
	path := trailtest.File(t, trailtest.Release12,
		more, last, // the value began in an earlier file
		record(trail.Insert, true, idSeven), more, more, more, last, more, last, last,
		record(trail.Insert, true, idSeven[:7]), record(trail.RecordFragment, false, idSeven[7:]),
		record(trail.Insert, false, idSeven), more, more) // and this one goes on in the next
	want := strings.Fields("piece piece 7+pieces 1/4 2/4 3/4 4/4 1/2 2/2 piece 1/2 2/2 7 piece piece")

	for _, reverse := range []bool{false, true} {
		r := trailtest.Reader(t, path)
		if reverse {
			if err := r.SeekEnd(); err != nil {
				t.Fatal(err)
			}
		}
		decoder, c := row.NewDecoder(row.Settings{}), new(row.Change)
		var got []string
		for range want {
			rec, err := r.StepTo((*trail.Record).IsChange, reverse)
			if err != nil {
				t.Fatal(err)
			}
			decoder.Decode(rec.Change(), c)
			piece, numbered := errors.AsType[row.PieceError](c.Fault)
			switch {
			case numbered:
				got = append(got, fmt.Sprintf("%d/%d", piece.Number, piece.Total))
			case errors.Is(c.Fault, row.ErrPiece):
				got = append(got, "piece")
			case c.HasPieces:
				got = append(got, string(c.Key(nil)[0].Bytes)+"+pieces")
			default:
				got = append(got, string(c.Key(nil)[0].Bytes))
			}
		}
		if reverse {
			slices.Reverse(got)
		}
		if !slices.Equal(got, want) {
			t.Errorf("reverse %t:\n got %v\nwant %v", reverse, got, want)
		}
	}
}

func TestMetadataInTheOtherByteOrderThanItsFrames(t *testing.T) {
	build := func(form trailtest.Form) (b *trailtest.Builder, metadata [][]byte) {
		b = trailtest.NewBuilder(form, 0)
		b.Written = func(e trailtest.Entry) {
			if e.Type == trail.Metadata {
				metadata = append(metadata, e.Data)
			}
		}
		b.Add(trailtest.Record{Type: trail.Insert, Table: documents, TransInd: trail.Only, After: trailtest.Values("7", "x")})
		return b, metadata
	}
	forms := []trailtest.Form{trailtest.Release12, trailtest.Release19}
	for i, form := range forms {
		b, own := build(form)
		want := changes(t, b.Save(t, t.TempDir()), row.Settings{})
		_, other := build(forms[1-i])
		for k := range own {
			b.Bytes = bytes.Replace(b.Bytes, own[k], other[k], 1)
		}
		path := b.Save(t, t.TempDir())
		if got := changes(t, path, row.Settings{}); !slices.Equal(got, want) || !strings.Contains(got[0], "ID") {
			t.Errorf("release %s: got %q, want %q", form.Release, got, want)
		}
		eachChange(t, path, func(rec *trail.Record) {
			if db := rec.Table.Database; db == nil || db.TimeZone != "GMT" {
				t.Errorf("release %s: the database is %v", form.Release, db)
			}
		})
	}
}

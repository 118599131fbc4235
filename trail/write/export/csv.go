package export

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/sheet"
)

// CSV writes one table's changes, a row each.
func CSV(ctx context.Context, out io.Writer, s Selection) (Outcome, error) {
	j, err := newJob(ctx, s, false)
	if err != nil {
		return Outcome{}, err
	}
	found, err := j.survey(ctx)
	switch {
	case err != nil:
		return Outcome{}, err
	case len(found.layouts) > 1:
		return Outcome{}, severalTables(found.layouts)
	case len(found.layouts) == 0:
		found.layouts = []*layout{{}}
	}
	if err := write(out, found.layouts[0].appendHeader(nil)); err != nil {
		return Outcome{}, err
	}
	return j.writeRows(ctx, found, func(b *batch[[]stretch]) error { return write(out, b.text) })
}

func severalTables(layouts []*layout) error {
	const listed = 20
	var names []string
	for _, l := range layouts {
		names = append(names, cmp.Or(l.name, "(no name)"))
	}
	if slices.Sort(names); len(names) > listed {
		names = append(names[:listed], "...")
	}
	return fmt.Errorf("CSV holds one table, and the selection has %d: %s; choose one with FILTER INCLUDE FILENAME, or add TO folder/ for a file each",
		len(layouts), strings.Join(names, ", "))
}

// stretch is a run of one table's rows in a batch. It starts where the last one ends.
type stretch struct{ table, end int }

func (j *job) writeRows(ctx context.Context, found survey, merge func(*batch[[]stretch]) error) (Outcome, error) {
	if len(found.chunks) == 0 {
		return found.Outcome, nil
	}
	written, err := run(ctx, pass{job: j, again: found.chunks}, func(w *worker) formatter[[]stretch] {
		e := &csvEncoder{layouts: found.byName, labels: labeller{inCSV: true}, clock: text.DataClock(), transaction: trail.Position{RBA: trail.NoRBA}}
		return func(changes []trail.Change, b *batch[[]stretch]) error {
			b.extra = b.extra[:0]
			for _, change := range changes {
				for c := range w.decode(change) {
					table := e.tableOf(c)
					if table.layout == nil || !e.arrange(c, table) {
						return trail.ErrChanged
					}
					b.text = e.appendRow(b.text, c, table.layout)
					b.extra = append(b.extra, stretch{table.number, len(b.text)})
				}
			}
			return nil
		}
	}, func(_ *trail.Chunk, b *batch[[]stretch]) error { return merge(b) })
	found.Raw, found.Doubtful, found.NoDecoder = written.Raw, written.Doubtful, written.NoDecoder
	return found.Outcome, err
}

type csvEncoder struct {
	layouts map[string]*layout
	tables  trail.TableCache[csvTable]
	clock   *text.Clock
	labels  labeller
	values  []*row.Value // of the current row by column, nil where absent

	transaction trail.Position
	identity    []byte // its CSN and id
}

// csvTable is where one definition's columns go.
type csvTable struct {
	*layout
	places []int
}

func (e *csvEncoder) tableOf(c *row.Change) csvTable {
	if c.Schema == nil {
		return csvTable{layout: e.layouts[c.Name]}
	}
	t, known := e.tables.Get(c.Table)
	if !known {
		if t.layout = e.layouts[c.Name]; t.layout != nil {
			t.places = t.placesOf(c.Schema)
		}
		e.tables.Put(c.Table, t)
	}
	return t
}

// arrange fills e.values. It fails for a column that the survey did not see.
func (e *csvEncoder) arrange(c *row.Change, t csvTable) bool {
	e.values = append(e.values[:0], make([]*row.Value, len(t.columns))...)
	image := c.After
	if c.Op == row.Delete {
		image = c.Before
	}
	for i := range image {
		place := image[i].Index
		if c.Schema == nil {
			place = t.place(c.Schema.Name(place), place)
		} else if t.places != nil {
			place = t.places[place]
		}
		if place < 0 {
			return false
		}
		e.values[place] = &image[i].Value
	}
	return true
}

func (e *csvEncoder) appendRow(b []byte, c *row.Change, l *layout) []byte {
	tx := c.Transaction
	if tx.Start != e.transaction {
		csn, id := tx.Identity()
		e.transaction = tx.Start
		e.identity = sheet.AppendCSV(append(sheet.AppendCSV(append(e.identity[:0], ','), csn), ','), id)
	}
	b = append(e.clock.Append(append(append(b, c.Op...), ','), c.Time), ',')
	b = text.AppendInt(append(text.AppendInt(b, int64(c.Seqno)), ','), c.RBA)
	b = append(b, e.identity...)
	hasNulls, hasAbsent := false, false
	for _, v := range e.values {
		switch b = append(b, ','); {
		case v == nil:
			hasAbsent = true
		case v.Kind == row.Null:
			hasNulls = true
		case v.IsBytes():
			b = hex.AppendEncode(append(b, "0x"...), v.Bytes)
		case v.IsFinite():
			b = append(b, v.Bytes...)
		case v.Bare:
			b = sheet.AppendBareCSV(b, v.Bytes)
		default:
			b = sheet.AppendCSV(b, v.Bytes)
		}
	}
	if b = append(b, ','); hasNulls {
		b = e.appendNames(b, l, row.Null)
	}
	if b = append(b, ','); hasAbsent {
		b = e.appendNames(b, l, row.Absent)
	}
	if b = append(b, ','); c.Op == row.Update && len(c.Before) > 0 {
		b = append(e.labels.appendRow(append(b, '"'), c, c.Before), '"')
	}
	switch b = append(b, ','); {
	case c.Op == row.DDL:
		b = sheet.AppendCSV(b, c.DDL.Get(format.TagStatement))
	case c.Op == row.Raw:
		b = hex.AppendEncode(append(b, "0x"...), c.Data)
	case isUpsert(c):
		b = append(b, "upsert"...)
	}
	if l.hasState {
		if b = append(b, ','); tx.Ending != trail.Commit {
			b = append(b, tx.State()...)
		}
	}
	return append(b, "\r\n"...)
}

// appendNames appends the field that lists the columns of that kind, of which there are some.
func (e *csvEncoder) appendNames(b []byte, l *layout, kind row.Kind) []byte {
	start := len(b)
	for i, v := range e.values {
		if v == nil && kind == row.Absent || v != nil && v.Kind == kind {
			if name := l.columns[i].Name; l.hasPlainNames {
				b = append(append(b, name...), ' ')
			} else {
				b = append(sheet.AppendInert(b, name), ' ')
			}
		}
	}
	if l.hasPlainNames {
		return b[:len(b)-1]
	}
	return sheet.QuoteCSV(b[:len(b)-1], start)
}

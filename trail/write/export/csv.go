package export

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// CSV writes one table's changes, a row each.
func CSV(ctx context.Context, out io.Writer, j Job) (Outcome, error) {
	found, err := surveyTables(ctx, j)
	switch {
	case err != nil:
		return Outcome{}, err
	case len(found.layouts) > 1:
		return Outcome{}, TablesError(slices.Sorted(maps.Keys(found.byName)))
	case len(found.layouts) == 0:
		found.layouts = []*layout{{}}
	}
	if _, err := out.Write(found.layouts[0].appendHeader(nil)); err != nil {
		return Outcome{}, err
	}
	return found.finish(ctx, found.newFormatter, writeTo(out))
}

// TablesError is the tables of a selection that has too many for one CSV. A name may be empty.
type TablesError []string

func (e TablesError) Error() string {
	names := slices.Clone(e)
	names[0] = cmp.Or(names[0], "(no name)")
	return fmt.Sprintf("CSV holds one table, and the selection has %d: %s", len(e), text.FirstFew(names, 20))
}

// rowEnd has the number of a row's table, and where the row ends in its batch's text.
type rowEnd struct{ table, end int }

func (s *tableSurvey) newFormatter(w *worker) formatter {
	const inCSV = true
	e := &csvEncoder{layouts: s.byName, objects: newObjectWriter(inCSV), clock: text.DataClock(), transaction: trail.Position{RBA: trail.NoRBA}}
	return func(b *batch) error {
		for c := range w.decode(b) {
			table := e.tableOf(c)
			if table.layout == nil || !e.arrange(c, table) {
				return trail.ErrChanged
			}
			b.text = e.appendRow(b.text, c, &table)
			b.rows = append(b.rows, rowEnd{table.number, len(b.text)})
		}
		return nil
	}
}

type csvEncoder struct {
	layouts map[string]*layout
	tables  trail.TableCache[csvTable]
	clock   *text.Clock
	objects *objectWriter
	values  []*row.Value // of the current row by column, nil where absent

	transaction trail.Position
	identity    []byte // its CSN and id
}

// csvTable is where one definition's columns go.
type csvTable struct {
	*layout
	places []int             // see placesOf
	names  []tabular.Snippet // for its before images
}

func (e *csvEncoder) tableOf(c *row.Change) csvTable {
	if c.Schema == nil {
		return csvTable{layout: e.layouts[c.Name]}
	}
	t, known := e.tables.Get(c.Table)
	if !known {
		t.layout = e.layouts[c.Name]
		if t.layout != nil {
			t.places, t.names = t.placesOf(c.Schema), e.objects.namesOf(c.Schema)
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

func (e *csvEncoder) appendRow(b []byte, c *row.Change, t *csvTable) []byte {
	l := t.layout
	b = append(b, c.Op...)
	b = e.clock.Append(append(b, ','), c.Time)
	b = text.AppendInt(append(b, ','), int64(c.Seqno))
	b = text.AppendInt(append(b, ','), c.RBA)
	b = append(b, e.identify(c.Transaction)...)
	hasNulls, hasAbsent := false, false
	for _, v := range e.values {
		b = append(b, ',')
		switch {
		case v == nil:
			hasAbsent = true
		case v.Kind == row.Null:
			hasNulls = true
		default:
			b = appendCell(b, v)
		}
	}
	b = append(b, ',')
	if hasNulls {
		b = e.appendNames(b, l, row.Null)
	}
	b = append(b, ',')
	if hasAbsent {
		b = e.appendNames(b, l, row.Absent)
	}
	b = append(b, ',')
	if c.Op == row.Update && len(c.Before) > 0 {
		b = e.objects.append(append(b, '"'), c.Schema, t.names, c.Before)
		b = append(b, '"')
	}
	b = appendData(append(b, ','), c)
	if l.hasState {
		b = append(b, ',')
		if c.Transaction.Ending != trail.Commit {
			b = append(b, c.Transaction.State()...)
		}
	}
	if l.hasTokens {
		b = append(b, ',')
		b = tabular.QuoteCSV(AppendTokens(b, c.UserTokens), len(b))
	}
	return append(b, "\r\n"...)
}

// identify returns the fields csn and xid, each after its comma.
func (e *csvEncoder) identify(tx *trail.Transaction) []byte {
	if tx.Start != e.transaction {
		csn, id := tx.Identity()
		e.transaction = tx.Start
		e.identity = tabular.AppendCSV(append(e.identity[:0], ','), csn)
		e.identity = tabular.AppendCSV(append(e.identity, ','), id)
	}
	return e.identity
}

func appendData(b []byte, c *row.Change) []byte {
	switch {
	case c.Op == row.DDL:
		return tabular.AppendCSV(b, c.DDL.Get(format.TagStatement))
	case c.Op == row.Raw:
		return hex.AppendEncode(append(b, "0x"...), c.Data)
	case isUpsert(c):
		return append(b, "upsert"...)
	}
	return b
}

// appendNames appends the field that lists the columns whose values are of that kind. There must be one at least.
func (e *csvEncoder) appendNames(b []byte, l *layout, wanted row.Kind) []byte {
	start := len(b)
	for i, v := range e.values {
		kind := row.Absent
		if v != nil {
			kind = v.Kind
		}
		switch {
		case kind != wanted:
		case l.hasPlainNames:
			b = append(append(b, l.columns[i].Name...), ' ')
		default:
			b = append(tabular.AppendInert(b, l.columns[i].Name), ' ')
		}
	}
	b = b[:len(b)-1]
	if l.hasPlainNames {
		return b
	}
	return tabular.QuoteCSV(b, start)
}

// appendCell appends a value as a field of CSV. One that is NULL or absent has no bytes.
func appendCell(b []byte, v *row.Value) []byte {
	switch {
	case v.Kind == row.Null, v.Kind == row.Absent:
		return b
	case v.IsBytes():
		return hex.AppendEncode(append(b, "0x"...), v.Bytes)
	case v.IsFinite():
		return append(b, v.Bytes...)
	case v.Bare:
		return tabular.AppendBareCSV(b, v.Bytes)
	}
	return tabular.AppendCSV(b, v.Bytes)
}

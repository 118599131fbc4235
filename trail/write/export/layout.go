package export

import (
	"context"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/sheet"
)

// layout is the columns of one table's CSV: those of all its definitions.
type layout struct {
	name   string
	number int
	// columns is that of the first definition, not a copy, until another adds to it. Only the names count.
	columns []row.Column
	// hasState says that some change is not seen to commit, and so there is a tx_state.
	hasState bool
	// hasTokens says that some change has user tokens, and so there is a column for them.
	hasTokens bool
	// hasPlainNames says that CSV spells the name of every column as it is.
	hasPlainNames bool
}

// tableSurvey is what CSV's first pass finds, which decodes next to nothing.
type tableSurvey struct {
	survey
	layouts []*layout
	byName  map[string]*layout
}

// sighting is what a worker has newly seen of a table.
type sighting struct {
	name                string
	columns             []row.Column
	hasState, hasTokens bool
}

func surveyTables(ctx context.Context, p pass) (*tableSurvey, error) {
	s := &tableSurvey{byName: map[string]*layout{}}
	var err error
	s.survey, err = runFirst(ctx, p, newSurveyor, func(b *batch[[]sighting]) error {
		for _, seen := range b.extra {
			l := s.byName[seen.name]
			if l == nil {
				l = &layout{name: seen.name, number: len(s.layouts)}
				s.layouts = append(s.layouts, l)
				s.byName[seen.name] = l
			}
			l.add(seen.columns)
			l.hasState = l.hasState || seen.hasState
			l.hasTokens = l.hasTokens || seen.hasTokens
		}
		return nil
	})
	for _, l := range s.layouts {
		l.hasPlainNames = !slices.ContainsFunc(l.columns, func(c row.Column) bool { return !sheet.IsPlainCSV(c.Name) })
	}
	return s, err
}

// newSurveyor reports each thing about a table once: a worker's chunks are merged in the order in which it had them.
func newSurveyor(w *worker) formatter[[]sighting] {
	var reported trail.TableCache[*sighting]
	isNews := func(change trail.Change) bool {
		if change.Table == nil || change.Type == trail.DDL {
			return true
		}
		last, known := reported.Get(change.Table)
		if !known || !last.hasState && change.Transaction().Ending != trail.Commit {
			return true
		}
		return !last.hasTokens && len(change.UserTokens())+len(change.Last().UserTokens()) > 0
	}
	return func(changes []trail.Change, b *batch[[]sighting]) error {
		b.extra = b.extra[:0]
		for _, change := range changes {
			if !isNews(change) {
				continue
			}
			for c := range w.decode(change) {
				seen := sighting{name: c.Name, hasState: c.Transaction.Ending != trail.Commit, hasTokens: len(c.UserTokens) > 0}
				if c.Schema == nil {
					for _, cell := range c.After.Over(c.Before, nil) {
						seen.columns = append(seen.columns, row.Column{Name: c.Schema.Name(cell.Index)})
					}
				} else {
					seen.columns = slices.Clip(c.Schema.Columns)
					reported.Put(c.Table, new(seen))
				}
				b.extra = append(b.extra, seen)
			}
		}
		return nil
	}
}

func (l *layout) add(columns []row.Column) {
	if l.columns == nil {
		l.columns = columns
	}
	for i, column := range columns {
		if l.place(column.Name, i) < 0 {
			l.columns = append(l.columns, column)
		}
	}
}

// place returns where a column is, or -1. It is usually where its definition has it.
func (l *layout) place(name string, usual int) int {
	if usual < len(l.columns) && l.columns[usual].Name == name {
		return usual
	}
	return slices.IndexFunc(l.columns, func(c row.Column) bool { return c.Name == name })
}

// placesOf returns the place of each column of a definition, or nil if each has its own.
func (l *layout) placesOf(schema *row.Schema) (places []int) {
	for i, column := range schema.Columns {
		if l.place(column.Name, i) != i {
			for i, column := range schema.Columns {
				places = append(places, l.place(column.Name, i))
			}
			break
		}
	}
	return places
}

func (l *layout) appendHeader(b []byte) []byte {
	b = l.appendOwn(b, "op_type", "op_ts", "seqno", "rba", "csn", "xid")
	for _, column := range l.columns {
		b = append(sheet.AppendCSV(b, column.Name), ',')
	}
	b = l.appendOwn(b, "null_columns", "absent_columns", "before", "data")
	if l.hasState {
		b = l.appendOwn(b, "tx_state")
	}
	if l.hasTokens {
		b = l.appendOwn(b, "tokens")
	}
	return append(b[:len(b)-1], "\r\n"...)
}

// appendOwn appends the names of our own columns, changed where the table has one of the same name.
func (l *layout) appendOwn(b []byte, names ...string) []byte {
	for _, name := range names {
		for slices.ContainsFunc(l.columns, func(c row.Column) bool { return strings.EqualFold(c.Name, name) }) {
			name = "_" + name
		}
		b = append(append(b, name...), ',')
	}
	return b
}

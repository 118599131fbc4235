package export

import (
	"context"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

// layout is the columns of one table's CSV: those of all its definitions.
type layout struct {
	name   string
	number int
	// columns shares the first definition's slice until another definition adds a column. Only the names count.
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

func surveyTables(ctx context.Context, j Job) (*tableSurvey, error) {
	s := &tableSurvey{byName: map[string]*layout{}}
	var err error
	s.survey, err = newPass(ctx, j).survey(ctx, newTableFinder, func(b *batch) {
		for _, seen := range b.tables {
			l := s.byName[seen.name]
			if l == nil {
				l = &layout{name: seen.name, number: len(s.layouts), columns: seen.columns}
				s.layouts = append(s.layouts, l)
				s.byName[seen.name] = l
			}
			l.add(seen)
		}
	})
	for _, l := range s.layouts {
		l.hasPlainNames = !slices.ContainsFunc(l.columns, func(c row.Column) bool { return !tabular.IsPlainCSV(c.Name) })
	}
	return s, err
}

// newTableFinder decodes a change only if it may add to what this worker has reported
// of its table. A worker's chunks are merged in the order in which it had them.
func newTableFinder(w *worker) formatter {
	var reported trail.TableCache[*layout]
	isNew := func(change trail.Change) bool {
		if change.Table == nil || change.Type == trail.DDL {
			return true
		}
		last, known := reported.Get(change.Table)
		if !known || !last.hasState && change.Transaction().Ending != trail.Commit {
			return true
		}
		return !last.hasTokens && len(change.UserTokens())+len(change.Last().UserTokens()) > 0
	}
	return func(b *batch) error {
		for _, change := range b.changes {
			if !isNew(change) {
				continue
			}
			for c := range w.decoder.Each(change, &w.change) {
				w.rename(change.Record, c)
				seen := layout{name: c.Name, hasState: c.Transaction.Ending != trail.Commit, hasTokens: len(c.UserTokens) > 0}
				if c.Schema == nil {
					for _, cell := range c.After.Over(c.Before, nil) {
						seen.columns = append(seen.columns, row.Column{Name: c.Schema.Name(cell.Index)})
					}
				} else {
					seen.columns = slices.Clip(c.Schema.Columns)
					reported.Put(c.Table, new(seen))
				}
				b.tables = append(b.tables, seen)
			}
		}
		return nil
	}
}

func (l *layout) add(seen layout) {
	l.hasState = l.hasState || seen.hasState
	l.hasTokens = l.hasTokens || seen.hasTokens
	for i, column := range seen.columns {
		if l.place(column.Name, i) < 0 {
			l.columns = append(l.columns, column)
		}
	}
}

// place returns where a column is, or -1. It first looks at usual, the column's index in its definition.
func (l *layout) place(name string, usual int) int {
	if usual < len(l.columns) && l.columns[usual].Name == name {
		return usual
	}
	return slices.IndexFunc(l.columns, func(c row.Column) bool { return c.Name == name })
}

// placesOf returns the place of each column of a definition, or nil if every place equals the index.
func (l *layout) placesOf(schema *row.Schema) []int {
	var places []int
	anyMoved := false
	for i, column := range schema.Columns {
		places = append(places, l.place(column.Name, i))
		anyMoved = anyMoved || places[i] != i
	}
	if !anyMoved {
		return nil
	}
	return places
}

func (l *layout) appendHeader(b []byte) []byte {
	b = l.appendOwn(b, "op_type", "op_ts", "seqno", "rba", "csn", "xid")
	for _, column := range l.columns {
		b = append(tabular.AppendCSV(b, column.Name), ',')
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

package export

import (
	"context"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/sheet"
)

// layout is the columns of one table's CSV: those of all its definitions.
type layout struct {
	name    string
	number  int
	columns []string
	// hasState says that some change is not seen to commit, and so there is a tx_state.
	hasState bool
}

// survey is what a first pass finds, which decodes next to nothing.
type survey struct {
	layouts []*layout
	byName  map[string]*layout
	chunks  []trail.Mark // those with changes
	Outcome
}

// sighting is what a worker has newly seen of a table.
type sighting struct {
	name     string
	columns  []string
	hasState bool
}

func (j *job) survey(ctx context.Context) (s survey, err error) {
	s.byName = map[string]*layout{}
	s.Outcome, err = run(ctx, pass{job: j, isMain: true}, newSurveyor, func(c *trail.Chunk, b *batch[[]sighting]) error {
		if b.Changes > 0 {
			s.chunks = append(s.chunks, c.Mark())
		}
		for _, seen := range b.extra {
			l := s.byName[seen.name]
			if l == nil {
				l = &layout{name: seen.name, number: len(s.layouts)}
				s.layouts, s.byName[seen.name] = append(s.layouts, l), l
			}
			l.add(seen.columns)
			l.hasState = l.hasState || seen.hasState
		}
		return nil
	})
	return s, err
}

// newSurveyor reports a definition once: a worker's chunks are merged in the order in which it had them.
func newSurveyor(w *worker) format[[]sighting] {
	var reported trail.TableCache[bool]
	return func(changes []trail.Change, b *batch[[]sighting]) error {
		b.extra = b.extra[:0]
		for _, change := range changes {
			hasState, known := change.Transaction().Ending != trail.Commit, false
			if change.Table != nil && change.Type != trail.DDL {
				known, _ = reported.Get(change.Table)
			}
			if known && !hasState {
				continue
			}
			for c := range w.decode(change) {
				seen := sighting{name: c.Name, hasState: hasState}
				if c.Schema == nil {
					for _, cell := range c.After.Over(c.Before, nil) {
						seen.columns = append(seen.columns, c.Schema.Name(cell.Index))
					}
				} else if !known {
					seen.columns = columnNames(c.Schema)
					reported.Put(c.Table, true)
				}
				b.extra = append(b.extra, seen)
			}
		}
		return nil
	}
}

func columnNames(schema *row.Schema) []string {
	names := make([]string, len(schema.Columns))
	for i := range names {
		names[i] = schema.Name(i)
	}
	return names
}

func (l *layout) add(names []string) {
	if l.columns == nil {
		l.columns = names
	}
	for i, name := range names {
		if l.place(name, i) < 0 {
			l.columns = append(l.columns, name)
		}
	}
}

// place returns where a column is, or -1. It is usually where its definition has it.
func (l *layout) place(name string, usual int) int {
	if usual < len(l.columns) && l.columns[usual] == name {
		return usual
	}
	return slices.Index(l.columns, name)
}

// placesOf returns the place of each column of a definition, or nil if each has its own.
func (l *layout) placesOf(schema *row.Schema) []int {
	names := columnNames(schema)
	if len(names) <= len(l.columns) && slices.Equal(names, l.columns[:len(names)]) {
		return nil
	}
	places := make([]int, len(names))
	for i, name := range names {
		places[i] = l.place(name, i)
	}
	return places
}

func (l *layout) appendHeader(b []byte) []byte {
	last := l.own("null_columns", "absent_columns", "before", "data")
	if l.hasState {
		last = append(last, l.own("tx_state")...)
	}
	for _, name := range slices.Concat(l.own("op_type", "op_ts", "seqno", "rba", "csn", "xid"), l.columns, last) {
		b = append(sheet.AppendCSV(b, name), ',')
	}
	return append(b[:len(b)-1], "\r\n"...)
}

// own returns the names of our own columns, changed where the table has one of the same name.
func (l *layout) own(names ...string) []string {
	for i := range names {
		for slices.ContainsFunc(l.columns, func(column string) bool { return strings.EqualFold(column, names[i]) }) {
			names[i] = "_" + names[i]
		}
	}
	return names
}

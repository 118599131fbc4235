package tabular

import (
	"encoding/hex"
	"iter"
	"strconv"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// Column is a name and the way to get its cell from a row. SeqnoAndRBA and Inline make one that stands for several.
type Column[T any] struct {
	names []string
	// With a label, put adds only the value. With none, it adds whole cells.
	label label
	put   func(*line, T)
}

func newColumn[T any](name string, putValue func(*line, T)) Column[T] {
	return Column[T]{[]string{name}, labelOf(name), putValue}
}

// nestedColumn is newColumn for a list or an object, which CSV quotes as a whole.
func nestedColumn[T any](name string, putValue func(*line, T)) Column[T] {
	return newColumn(name, func(l *line, row T) {
		start := len(l.b)
		putValue(l, row)
		if !l.json {
			l.b = QuoteCSV(l.b, start)
		}
	})
}

// NullIf returns the column with no value in the rows for which isNull holds. Its getter is not called for those rows.
func (c Column[T]) NullIf(isNull func(T) bool) Column[T] {
	var nulls Columns[T]
	for _, name := range c.names {
		nulls = append(nulls, newColumn(name, func(l *line, _ T) { l.null() }))
	}
	values := Columns[T]{c}
	return Column[T]{names: c.names, put: func(l *line, row T) {
		if isNull(row) {
			nulls.put(l, row)
		} else {
			values.put(l, row)
		}
	}}
}

// OmitIf is NullIf, except that JSON leaves the name out as well.
func (c Column[T]) OmitIf(isAbsent func(T) bool) Column[T] {
	nullable := Columns[T]{c.NullIf(isAbsent)}
	return Column[T]{names: c.names, put: func(l *line, row T) {
		if !l.json || !isAbsent(row) {
			nullable.put(l, row)
		}
	}}
}

// Text is a column of text that no spreadsheet or terminal will act on.
func Text[T any, S string | []byte](name string, get func(T) S) Column[T] {
	return newColumn(name, func(l *line, row T) { putField(l, get(row)) })
}

// OptionalText is Text, with null for "".
func OptionalText[T any, S string | []byte](name string, get func(T) S) Column[T] {
	return newColumn(name, func(l *line, row T) {
		if s := get(row); len(s) > 0 {
			putField(l, s)
		} else {
			l.null()
		}
	})
}

// Int is a column of whole numbers.
func Int[T any, N int | int64](name string, get func(T) N) Column[T] {
	return newColumn(name, func(l *line, row T) { l.b = text.AppendInt(l.b, int64(get(row))) })
}

// Percent is a column of percentages, with two decimals.
func Percent[T any](name string, get func(T) (part, whole int64)) Column[T] {
	return newColumn(name, func(l *line, row T) {
		part, whole := get(row)
		l.b = strconv.AppendFloat(l.b, 100*float64(part)/float64(max(whole, 1)), 'f', 2, 64)
	})
}

// Bool is a column of true and false.
func Bool[T any](name string, get func(T) bool) Column[T] {
	return newColumn(name, func(l *line, row T) { l.b = strconv.AppendBool(l.b, get(row)) })
}

// Time is a column of times in UTC.
func Time[T any](name string, get func(T) trail.Timestamp) Column[T] {
	return newColumn(name, func(l *line, row T) {
		if l.json {
			l.b = append(l.clock.Append(append(l.b, '"'), get(row)), '"')
		} else {
			l.b = l.clock.Append(l.b, get(row))
		}
	})
}

// SeqnoAndRBA is the two columns seqno and rba, with a prefix to their names.
func SeqnoAndRBA[T any](prefix string, get func(T) trail.Position) Column[T] {
	seqno, rba := labelOf(prefix+"seqno"), labelOf(prefix+"rba")
	return Column[T]{names: []string{prefix + "seqno", prefix + "rba"}, put: func(l *line, row T) {
		at := get(row)
		l.label(seqno)
		l.b = append(text.AppendInt(l.b, int64(at.Seqno)), ',')
		l.label(rba)
		l.b = append(text.AppendInt(l.b, at.RBA), ',')
	}}
}

// Position is a position in one column: an object in JSON, and as it is typed in CSV.
func Position[T any](name string, get func(T) trail.Position) Column[T] {
	return newColumn(name, func(l *line, row T) { l.position(get(row)) })
}

// Inline puts the columns of a part of the row among the row's own.
func Inline[T, Part any](get func(T) Part, columns Columns[Part]) Column[T] {
	return Column[T]{names: columns.names(), put: func(l *line, row T) { columns.put(l, get(row)) }}
}

// Object is a column of objects, which CSV gives as JSON.
func Object[T, Part any](name string, get func(T) Part, fields Columns[Part]) Column[T] {
	return nestedColumn(name, func(l *line, row T) { fields.putObject(l, get(row)) })
}

// Objects is a column of lists of objects. A list is an array in JSON, and has blanks between its items in CSV.
func Objects[T, Item any](name string, get func(T) []Item, fields Columns[Item]) Column[T] {
	return listColumn(name, get, fields.putObject)
}

// Texts is a column of lists of text.
func Texts[T any](name string, get func(T) []string) Column[T] {
	return listColumn(name, get, putText[string])
}

// Ints is a column of lists of whole numbers.
func Ints[T any](name string, get func(T) []int) Column[T] {
	return listColumn(name, get, func(l *line, n int) { l.b = text.AppendInt(l.b, int64(n)) })
}

// Positions is a column of lists of positions.
func Positions[T any](name string, get func(T) []trail.Position) Column[T] {
	return listColumn(name, get, (*line).position)
}

func listColumn[T, Item any](name string, get func(T) []Item, putItem func(*line, Item)) Column[T] {
	return nestedColumn(name, func(l *line, row T) {
		items := get(row)
		l.list(len(items), func(i int) { putItem(l, items[i]) })
	})
}

// Values is a column of lists of a table's values, as EXPORT writes them. CSV gives
// one as it is, and several as JSON, since a value may be empty or hold blanks.
func Values[T any](name string, get func(T) []row.Value) Column[T] {
	return nestedColumn(name, func(l *line, r T) {
		values, wasJSON := get(r), l.json
		if !l.json && len(values) == 1 {
			l.value(values[0])
			return
		}
		l.json = true
		l.list(len(values), func(i int) { l.value(values[i]) })
		l.json = wasJSON
	})
}

// NamedValues is a column of objects whose names come from the trail, such as the image of a row.
func NamedValues[T any](name string, get func(T) iter.Seq2[string, row.Value]) Column[T] {
	return nestedColumn(name, func(l *line, r T) {
		l.object(func() {
			for name, value := range get(r) {
				l.b = append(AppendJSON(l.b, name), ':')
				l.value(value)
				l.b = append(l.b, ',')
			}
		})
	})
}

func (l *line) null() {
	if l.json {
		l.b = append(l.b, "null"...)
	}
}

// putField adds text that is a whole cell.
func putField[S string | []byte](l *line, s S) {
	if l.json {
		l.b = AppendJSON(l.b, s)
	} else {
		l.b = AppendCSV(l.b, s)
	}
}

// putText adds text that may be part of a cell, so it leaves CSV's quoting to the caller.
func putText[S string | []byte](l *line, s S) {
	if l.json {
		l.b = AppendJSON(l.b, s)
	} else {
		l.b = AppendInert(l.b, s)
	}
}

var positionFields = Columns[trail.Position]{SeqnoAndRBA("", func(p trail.Position) trail.Position { return p })}

func (l *line) position(p trail.Position) {
	if l.json {
		positionFields.putObject(l, p)
	} else {
		putText(l, p.String())
	}
}

func (l *line) value(v row.Value) {
	switch {
	case v.Kind == row.Null:
		l.null()
	case v.IsFinite():
		l.b = append(l.b, v.Bytes...)
	case !v.IsBytes():
		putText(l, v.Bytes)
	case l.json:
		l.b = append(hex.AppendEncode(append(l.b, `{"hex":"`...), v.Bytes), `"}`...)
	default:
		l.b = hex.AppendEncode(append(l.b, "0x"...), v.Bytes)
	}
}

package export

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/sheet"
)

// label is `,"NAME":` in an array, as copying that takes no call and no branch.
type label struct {
	text   [47]byte
	length uint8
}

// maxLabels bounds a worker's labels. The tables that come after them are a little slower.
const maxLabels = 20_000

// labeller writes rows as JSON objects.
type labeller struct {
	tables trail.TableCache[[]label]
	made   int
}

// appendRow takes a row that has cells.
func (l *labeller) appendRow(b []byte, c *row.Change, cells row.Row) []byte {
	start, labels := len(b), l.labelsOf(c)
	for i := range cells {
		cell := &cells[i]
		if labels == nil {
			b = appendLabel(b, c.Schema.Name(cell.Index))
		} else {
			own := &labels[cell.Index]
			b = slices.Grow(b, len(own.text)+shortNumber)
			*(*[len(own.text)]byte)(b[len(b):cap(b)]) = own.text
			b = b[:len(b)+int(own.length)]
		}
		switch value := cell.Bytes; {
		case cell.Kind == row.Text, cell.Kind == row.Time:
			b = sheet.AppendValidJSON(b, value)
		case cell.Kind == row.Number && len(value) <= shortNumber && cap(value) >= shortNumber && cap(b)-len(b) >= shortNumber:
			*(*[shortNumber]byte)(b[len(b):cap(b)]) = [shortNumber]byte(value[:shortNumber])
			b = b[:len(b)+len(value)]
		default:
			b = appendValue(b, cell.Value)
		}
	}
	b[start] = '{'
	return append(b, '}')
}

// shortNumber is the digits that are copied in one step.
const shortNumber = 16

func appendLabel(b []byte, name string) []byte {
	return append(sheet.AppendJSON(append(b, ','), name), ':')
}

func (l *labeller) labelsOf(c *row.Change) []label {
	if c.Schema == nil {
		return nil
	}
	labels, known := l.tables.Get(c.Table)
	if !known && l.made < maxLabels {
		labels = newLabels(c.Schema)
		l.made += len(labels)
		l.tables.Put(c.Table, labels)
	}
	return labels
}

// newLabels returns nil if a name is too long.
func newLabels(schema *row.Schema) []label {
	labels := make([]label, len(schema.Columns))
	for i := range labels {
		text := appendLabel(labels[i].text[:0], schema.Name(i))
		if len(text) > len(labels[i].text) {
			return nil
		}
		labels[i].length = uint8(copy(labels[i].text[:], text))
	}
	return labels
}

func appendValue(b []byte, v row.Value) []byte {
	switch {
	case v.Kind == row.Null:
		return append(b, "null"...)
	case v.IsBytes():
		return appendHex(b, v.Bytes)
	case v.IsFinite():
		return append(b, v.Bytes...)
	}
	return sheet.AppendValidJSON(b, v.Bytes)
}

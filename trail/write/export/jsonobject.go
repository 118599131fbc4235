package export

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// This file writes a row's image as a JSON object, which is most of the work of an export.
//
// Most names and values are short and need no escape. For those, it copies a fixed number of bytes,
// whatever their length, and then moves on by the true length: a copy of a fixed size is a few
// instructions, where one of any size is a call. So the buffer needs room beyond its end, and a value
// must have capacity beyond its length. All else takes the ordinary way, a cell at a time.

// label is `,"NAME":"` in an array, as copying that takes no call and no branch.
type label [text.Few]byte

// After its text, a label has these.
const (
	labelLength = text.Few - 2 // without the value's quote; 0 if the name is too long
	labelQuotes = text.Few - 1 // how many stand on each side of a value that is not a number
)

// maxLabels bounds a worker's labels. The tables that come after them are a little slower.
const maxLabels = 20_000

// labeller writes rows as JSON objects.
type labeller struct {
	// inCSV doubles every quote, for an object that is a field.
	inCSV  bool
	tables trail.TableCache[[]label]
	made   int
}

// appendRow takes a row that has cells.
func (l *labeller) appendRow(b []byte, c *row.Change, cells row.Row) []byte {
	start, labels := len(b), l.labelsOf(c)
	for len(cells) > 0 {
		if labels != nil {
			b, cells = appendShort(slices.Grow(b, len(cells)*shortRoom), labels, cells)
			if len(cells) == 0 {
				break
			}
		}
		from := len(b)
		if index := cells[0].Index; labels == nil || labels[index][labelLength] == 0 {
			b = appendLabel(b, c.Schema.Name(index))
		}
		b, cells = l.escape(appendValue(b, cells[0].Value), from), cells[1:]
	}
	b[start] = '{'
	return append(b, '}')
}

func (l *labeller) escape(b []byte, from int) []byte {
	if l.inCSV {
		return tabular.DoubleQuotes(b, from)
	}
	return b
}

// shortRoom is more than appendShort writes for one cell.
const shortRoom = 3 * text.Few

// appendShort is the hot loop of an export. It appends the cells that are short and need no
// escape, and of the first that is not, only the label. It returns the cells from that one on.
func appendShort(b []byte, labels []label, cells row.Row) ([]byte, row.Row) {
	at := len(b)
	for i := range cells {
		cell := &cells[i]
		own, to := &labels[cell.Index], (*[shortRoom]byte)(b[at:at+shortRoom])
		text.CopyFew(to[:], own[:])
		length, quotes := int(own[labelLength]%text.Few), int(own[labelQuotes]%4)
		if cell.Kind == row.Number { // not by its column: an after image may have another definition
			quotes = 0
		}
		value := cell.Bytes
		fitsOneCopy := len(value) <= text.Few && cap(value) >= text.Few
		switch {
		case cell.Bare && fitsOneCopy && length > 0:
			text.CopyFew(to[length+quotes:], value)
			length += quotes + len(value)
			to[length], to[length+1] = '"', '"'
			at += length + quotes
		case cell.Kind == row.Null && length > 0:
			at += length + copy(to[length:length+4], "null")
		default:
			return b[:at+length], cells[i:]
		}
	}
	return b[:at], nil
}

func appendLabel(b []byte, name string) []byte {
	return append(tabular.AppendJSON(append(b, ','), name), ':')
}

func (l *labeller) labelsOf(c *row.Change) []label {
	if c.Schema == nil {
		return nil
	}
	labels, known := l.tables.Get(c.Table)
	if !known && l.made < maxLabels {
		labels = l.newLabels(c.Schema)
		l.made += len(labels)
		l.tables.Put(c.Table, labels)
	}
	return labels
}

func (l *labeller) newLabels(schema *row.Schema) []label {
	labels, quote := make([]label, len(schema.Columns)), l.escape([]byte{'"'}, 0)
	for i := range labels {
		own := &labels[i]
		name := l.escape(appendLabel(own[:0:labelLength], schema.Name(i)), 0)
		whole := append(name, quote...)
		if len(whole) <= labelLength {
			own[labelLength] = byte(copy(own[:], whole) - len(quote))
		}
		own[labelQuotes] = byte(len(quote))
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
	case v.Bare:
		return append(append(append(b, '"'), v.Bytes...), '"')
	}
	return tabular.AppendValidJSON(b, v.Bytes)
}

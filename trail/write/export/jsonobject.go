package export

import (
	"math"

	"logdump/trail/row"
	"logdump/trail/write/tabular"
)

// objectWriter writes images as JSON objects.
type objectWriter struct {
	// inCSV doubles every quote, for an object that is a field.
	inCSV bool
	style tabular.Style
	namer tabular.Namer
}

func newObjectWriter(inCSV bool) *objectWriter {
	w := &objectWriter{inCSV: inCSV}
	quote := string(w.escape([]byte{'"'}, 0))
	w.style.Set(row.Null, "null", ",")
	w.style.Set(row.Number, "", ",")
	w.style.Set(row.Text, quote, quote+",")
	w.style.Set(row.Time, quote, quote+",")
	return w
}

// append appends an image, which must not be empty. The schema and the names may be nil.
func (w *objectWriter) append(b []byte, schema *row.Schema, names []tabular.Snippet, cells row.Row) []byte {
	b = append(b, '{')
	for len(cells) > 0 {
		b, cells = w.style.Append(b, names, cells, math.MaxInt)
		if len(cells) == 0 {
			break
		}
		cell := &cells[0] // one that the style cannot spell
		if names != nil && !names[cell.Index].IsEmpty() {
			b = names[cell.Index].AppendTo(b)
		} else {
			b = w.appendName(b, schema.Name(cell.Index))
		}
		b = append(w.escape(tabular.AppendJSONValue(b, &cell.Value), len(b)), ',')
		cells = cells[1:]
	}
	b[len(b)-1] = '}'
	return b
}

func (w *objectWriter) escape(b []byte, from int) []byte {
	if w.inCSV {
		return tabular.DoubleQuotes(b, from)
	}
	return b
}

func (w *objectWriter) appendName(b []byte, name string) []byte {
	return w.escape(append(tabular.AppendJSON(b, name), ':'), len(b))
}

func (w *objectWriter) namesOf(schema *row.Schema) []tabular.Snippet {
	return w.namer.Names(schema, w.appendName)
}

package tabular

import (
	"logdump/trail/row"
)

// This file writes the cells of a table's row, as JSON or SQL, which is most of the work of an export.
//
// Most names and values are short and need no escape. For those, Style.Append copies a fixed number of
// bytes, whatever their length, and then moves on by the true length: a copy of a fixed size is a few
// instructions, where one of any size is a call. So the buffer and the value both need capacity beyond
// their length. A value's prefix and suffix come from a table, as the processor would often mispredict
// a switch on its kind. Any other cell is left to the caller.

// snippetSize is the most bytes of a Snippet, and of a value that is copied like one.
const snippetSize = 32

// Snippet is a short text. It is empty where the text is too long for one.
type Snippet struct {
	text   [snippetSize]byte
	length uint8
}

// IsEmpty reports whether the text was too long.
func (s *Snippet) IsEmpty() bool { return s.length == 0 }

// AppendTo appends the text. Like put it moves the bytes in halves, as the compiler makes a call of any larger move.
func (s *Snippet) AppendTo(b []byte) []byte {
	return append(append(b, s.text[:16]...), s.text[16:]...)[:len(b)+int(s.length)]
}

// maxNames bounds the snippets of one Namer. Tables that come after the limit get none, and are a little slower.
const maxNames = 20_000

// Namer spells the names of columns ahead, for one goroutine.
type Namer struct{ made int }

// Names returns a snippet for each column, or nil once it has made too many.
func (n *Namer) Names(schema *row.Schema, appendName func(b []byte, name string) []byte) []Snippet {
	if n.made >= maxNames {
		return nil
	}
	n.made += len(schema.Columns)
	names := make([]Snippet, len(schema.Columns))
	var b []byte
	for i, column := range schema.Columns {
		b = appendName(b[:0], column.Name)
		if len(b) <= snippetSize {
			names[i].length = uint8(copy(names[i].text[:], b))
		}
	}
	return names
}

// Style says how a list spells the values that are NULL or row.Value.Bare. The zero value leaves all to the caller.
type Style struct {
	// Unnamed says that the list has only values.
	Unnamed bool
	forms   [32]form // see formOf
}

// form is what stands around a value whose length is at least shortest and less than shortest+span. The zero form takes no value.
type form struct {
	prefix                     [snippetSize / 2]byte
	suffix                     [snippetSize]byte
	shortest, span             uint32
	prefixLength, suffixLength uint8
	_                          [6]byte // a size of 64 is quicker to index
}

// formOf picks one of a kind's two forms. Only that for Bare values is ever set, or for NULL the other.
func (s *Style) formOf(kind row.Kind, isBare bool) *form {
	var bare row.Kind
	if isBare { // this compiles to no branch
		bare = 1
	}
	return &s.forms[int(2*kind+bare)%len(s.forms)] // the remainder spares a bounds check
}

// Set says what stands around the values of a kind. The suffix ends with the list's separator.
func (s *Style) Set(kind row.Kind, prefix, suffix string) {
	f := s.formOf(kind, kind != row.Null)
	f.prefixLength = uint8(copy(f.prefix[:len(prefix)], prefix))
	f.suffixLength = uint8(copy(f.suffix[:len(suffix)], suffix))
	f.shortest, f.span = 0, snippetSize+1
}

// UnsetEmptyText leaves empty text to the caller. It must follow the Set of row.Text.
func (s *Style) UnsetEmptyText() {
	f := s.formOf(row.Text, true)
	f.shortest, f.span = 1, snippetSize
}

// Unset leaves the values of a kind to the caller.
func (s *Style) Unset(kind row.Kind) { *s.formOf(kind, kind != row.Null) = form{} }

// room is where one cell is written. A whole snippet fits at any offset that a uint8 can hold, so no bound is checked.
type room [roomSize]byte

const roomSize = 256 + snippetSize

func (r *room) put(at uint8, from *[snippetSize]byte) {
	to := (*[snippetSize]byte)(r[at:])
	*(*[16]byte)(to[:]) = [16]byte(from[:])
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
}

// Append is the hot loop of an export. It appends cells, and returns those from the first on that the style cannot
// spell, that b has no room for, or that would start beyond b[limit]. Names is by column index, and may be nil.
func (s *Style) Append(b []byte, names []Snippet, cells row.Row, limit int) ([]byte, row.Row) {
	if names == nil && !s.Unnamed {
		return b, cells
	}
	at, last := uint(len(b)), min(uint(limit)+roomSize, uint(cap(b)))
	for i := range cells {
		cell := &cells[i]
		f, end := s.formOf(cell.Kind, cell.Bare), at+roomSize
		// For a value that is too short, the difference wraps around and is huge.
		if uint32(len(cell.Bytes))-f.shortest >= f.span || cap(cell.Bytes) < snippetSize || end > last {
			return b[:at], cells[i:]
		}
		to, n := (*room)(b[at:end]), uint8(0)
		if !s.Unnamed {
			name := &names[cell.Index]
			if name.IsEmpty() {
				return b[:at], cells[i:]
			}
			to.put(0, &name.text)
			n = name.length
		}
		*(*[len(f.prefix)]byte)(to[n:]) = f.prefix
		n += f.prefixLength
		to.put(n, (*[snippetSize]byte)(cell.Bytes[:snippetSize]))
		n += uint8(len(cell.Bytes))
		to.put(n, &f.suffix)
		at += uint(n + f.suffixLength)
	}
	return b[:at], nil
}

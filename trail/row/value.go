package row

// Kind says what a Value holds.
type Kind uint8

// The kinds of value.
const (
	Absent  Kind = iota // the image leaves the column out: unknown, not NULL
	Null                // SQL's NULL
	Text                // UTF-8, with its padding
	Number              // exact, in plain decimal notation
	Float               // the shortest decimal that gives the same float, NaN, +Inf or -Inf
	Time                // as stored, with a blank before the hour
	Binary              // bytes that are not meant to be text
	BadText             // bytes that are not text in the column's character set
	Opaque              // bytes of a type or a column that is not known
)

// Value is one column's value. Its bytes are valid as long as its change.
type Value struct {
	Kind Kind
	// Bare, if set, spares writers a look at the bytes: they are a Number, printable ASCII
	// with no quote or backslash, or a date and time to the second.
	Bare  bool
	Bytes []byte
}

// IsBytes reports whether the value can only be shown in hex.
func (v Value) IsBytes() bool { return v.Kind >= Binary }

// IsFinite reports whether the value is a number that digits can express.
func (v Value) IsFinite() bool {
	return v.Kind == Number || v.Kind == Float && isDigit(v.Bytes[len(v.Bytes)-1])
}

// Equal reports whether two values are stored alike.
func (v Value) Equal(other Value) bool {
	return v.Kind == other.Kind && string(v.Bytes) == string(other.Bytes)
}

// Cell is a value in its column.
type Cell struct {
	Index int
	Value
}

// Row is the columns that an image holds, in column order.
type Row []Cell

// Get returns a column's value, which is Absent if the row lacks it.
func (r Row) Get(index int) Value { return *r.Find(index) }

// Find is Get with no copy. The value must not be changed.
func (r Row) Find(index int) *Value {
	// A binary search that starts at the cell's place in a full row. The indexes ascend, so it lies no later.
	low, high := 0, min(index+1, len(r))
	for at := high - 1; low < high; at = (low + high) / 2 {
		switch {
		case r[at].Index == index:
			return &r[at].Value
		case r[at].Index < index:
			low = at + 1
		default:
			high = at
		}
	}
	return &absent
}

var absent Value

// With appends a cell. It fills that in place, which is much faster than appending a Cell.
func (r Row) With(index int, v *Value) Row {
	r = append(r, Cell{})
	r[len(r)-1].set(field(index), v.Kind, v.Bare, v.Bytes) // set reads only a field's index
	return r
}

// Over appends to dst the cells of r, and those of base that r lacks.
func (r Row) Over(base, dst Row) Row {
	for len(r) > 0 && len(base) > 0 {
		if base[0].Index < r[0].Index {
			dst = append(dst, base[0])
			base = base[1:]
			continue
		}
		if base[0].Index == r[0].Index {
			base = base[1:]
		}
		dst = append(dst, r[0])
		r = r[1:]
	}
	return append(append(dst, r...), base...)
}

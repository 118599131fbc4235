package row

import (
	"cmp"
	"errors"
	"fmt"

	"logdump/trail/format"
)

// ErrPiece is in the fault of a record that holds part of a large value or row.
var ErrPiece = errors.New("it is a piece of a large value, whose layout is not known")

// PieceError is ErrPiece for a piece whose place in its value is known.
type PieceError struct{ Number, Total int }

func (e PieceError) Error() string {
	return fmt.Sprintf("it is piece %d of %d of a large value, whose layout is not known", e.Number, e.Total)
}

func (e PieceError) Unwrap() error { return ErrPiece }

// ErrHasPieces describes a change that HasPieces.
var ErrHasPieces = errors.New("the row goes on in pieces of large values, whose layout is not known")

// ErrDoubtful describes a change that is Doubtful.
var ErrDoubtful = errors.New("damage earlier in the file may have held a newer definition of the table")

// ErrMismatch is in the fault of a sound column list that its table's definition does not describe.
var ErrMismatch = errors.New("the definition does not fit")

// mismatch says why an image, which is a sound list, could not be decoded.
func (c *Change) mismatch(image format.Image) error {
	if c.duplicate >= 0 {
		return fmt.Errorf("column %s has two values in one image", c.Schema.Name(c.duplicate))
	}
	for field := range image.Fields() {
		if field.Index >= len(c.Schema.Columns) {
			return fmt.Errorf("%w: it has %d columns, and the record has column #%d", ErrMismatch, len(c.Schema.Columns), field.Index)
		}
		column := &c.Schema.Columns[field.Index]
		if why := column.mismatch(field.Value, image.Order); why != "" {
			return fmt.Errorf("%w the value of %s: %s", ErrMismatch, column.Name, why)
		}
	}
	return ErrMismatch
}

// mismatch says why a stored value is not one of this type, or returns "".
func (c *ColumnType) mismatch(stored []byte, order format.ByteOrder) string {
	size := len(stored) - int(c.prefix)
	width := int(c.shortest - c.prefix)
	hasOwnLength := c.ownLengthMask != 0
	switch {
	case stored[0] != 0: // NULL
	case hasOwnLength && (size < 0 || int(order.Uint16(stored[format.NullIndicatorSize:])) != size):
		return "its own length does not match the column's"
	case !hasOwnLength && (size < width || size > width+int(c.slack)):
		return fmt.Sprintf("it has %d bytes, not %d", size, cmp.Or(width, c.InternalLength))
	case c.storage == asTime:
		if _, ok := appendTime(make([]byte, 0, 64), stored[c.prefix:]); !ok {
			return "it is not a date or time"
		}
	case c.storage == asDigits:
		if _, ok := AppendNumber(make([]byte, 0, 64), stored[c.prefix:]); !ok {
			return "it is not a number"
		}
	}
	return ""
}

// Payload returns a value without its null indicator and its own length. It fails if the lengths do not fit the column.
func (c *ColumnType) Payload(stored []byte, order format.ByteOrder) ([]byte, bool) {
	if len(stored) < int(c.prefix) || c.mismatch(stored, order) != "" {
		return nil, false
	}
	return stored[c.prefix:], true
}

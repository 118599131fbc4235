package format

import (
	"errors"
	"fmt"
	"iter"
)

// What stands before a column's value, in bytes.
const (
	FieldPrefix       = 4 // a column's index and length
	NullIndicatorSize = 2
)

// Image is a column list: the values of a row before or after a change.
// A column that it leaves out is unknown, not NULL.
type Image struct {
	// Bytes is nil where the record has no such image.
	Bytes []byte
	Order ByteOrder
}

// Field is one column of an image.
type Field struct {
	Index int
	// Value starts with the 2-byte null indicator.
	Value []byte
}

// HighestColumn checks the lengths in column lists, and returns the highest index in them, or -1.
func HighestColumn(order ByteOrder, lists ...[]byte) (int, error) {
	highest := -1
	for _, rest := range lists {
		for len(rest) > 0 {
			if len(rest) < FieldPrefix {
				return 0, errors.New("the column list ends inside a column's index and length")
			}
			index, length := int(order.Uint16(rest)), int(order.Uint16(rest[2:]))
			if length < NullIndicatorSize || length > len(rest)-FieldPrefix {
				return 0, fmt.Errorf("column %d claims %d bytes where %d are left", index, length, len(rest)-FieldPrefix)
			}
			if null := order.Uint16(rest[FieldPrefix:]); null != 0 && null != 0xffff {
				return 0, fmt.Errorf("column %d has no null indicator", index)
			}
			highest = max(highest, index)
			rest = rest[FieldPrefix+length:]
		}
	}
	return highest, nil
}

// Fields yields the columns in their stored order.
func (im Image) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := im.Bytes; len(rest) >= FieldPrefix; {
			end := FieldPrefix + int(im.Order.Uint16(rest[2:]))
			if end > len(rest) || !yield(Field{Index: int(im.Order.Uint16(rest)), Value: rest[FieldPrefix:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Value returns a column's value with its null indicator, or nil if the image leaves it out.
func (im Image) Value(index int) []byte {
	for field := range im.Fields() {
		if field.Index == index {
			return field.Value
		}
	}
	return nil
}

package trail

import (
	"errors"
	"fmt"
	"iter"
)

const (
	fieldPrefix       = 4 // a column's index and length
	nullIndicatorSize = 2
)

// ErrNoColumns is returned for a record whose data is not meant to be a column list.
var ErrNoColumns = errors.New("the record holds no column list")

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

var holdsColumns = [FileHeader + 1]bool{
	Insert: true, Delete: true, Upsert: true, Update: true, FieldComp: true,
	PKUpdate: true, PKUpdate32: true, UnifiedUpdate: true, UnifiedPKUpdate: true,
}

// HasColumns reports whether the record's data is meant to be one or two column lists.
func (r *Record) HasColumns() bool {
	return holdsColumns[r.Type] && r.fields()[atPartition]&flagColumnList != 0 && r.fields()[atContinued] == 0
}

// Images splits the data into its column lists, and checks their lengths.
// For a key update, before holds the old key.
func (r *Record) Images() (before, after Image, err error) {
	if before, after, err = r.UncheckedImages(); err == nil {
		_, err = highestColumn(before, after)
	}
	if err != nil {
		return Image{}, Image{}, err
	}
	return before, after, nil
}

// HighestColumn checks the column lists, and returns the highest index in them, or -1.
func (r *Record) HighestColumn() (int, error) {
	before, after, err := r.UncheckedImages()
	if err != nil {
		return 0, err
	}
	return highestColumn(before, after)
}

func highestColumn(before, after Image) (int, error) {
	highest, err := before.highest(-1)
	if err != nil {
		return 0, err
	}
	return after.highest(highest)
}

// UncheckedImages is Images for a caller that checks the lists as it reads them.
func (r *Record) UncheckedImages() (before, after Image, err error) {
	return r.imagesIn(r.file.columnOrder)
}

func (r *Record) imagesIn(order ByteOrder) (before, after Image, err error) {
	if !r.HasColumns() {
		return before, after, ErrNoColumns
	}
	before.Order, after.Order = order, order
	before.Bytes, after.Bytes, err = r.listsIn(order)
	return before, after, err
}

// ColumnLists is the quickest way to the unchecked bytes of a record that
// HasColumns. They are in the file's ColumnOrder.
func (r *Record) ColumnLists() (before, after []byte, err error) {
	return r.listsIn(r.file.columnOrder)
}

func (r *Record) listsIn(order ByteOrder) (before, after []byte, err error) {
	data := r.Data()
	switch prefix := r.Type.BeforeLengthSize(); {
	case prefix > len(data):
		return nil, nil, errors.New("the data is too short for two images")
	case prefix > 0:
		length := int(order.Uint16(data))
		if prefix == 4 {
			length = int(order.Uint32(data))
		}
		data = data[prefix:]
		if length > len(data) {
			return nil, nil, fmt.Errorf("a before image of %d bytes overruns the data", length)
		}
		return data[:length], data[length:], nil
	case r.Type == Delete || r.IsBefore():
		return data, nil, nil
	}
	return nil, data, nil
}

// BeforeLengthSize returns the size of the length that stands before the two
// images of this type, or 0 for a type with one image.
func (t IOType) BeforeLengthSize() int {
	switch t {
	case PKUpdate:
		return 2
	case PKUpdate32, UnifiedUpdate, UnifiedPKUpdate:
		return 4
	}
	return 0
}

func (im Image) highest(highest int) (int, error) {
	for rest := im.Bytes; len(rest) > 0; {
		if len(rest) < fieldPrefix {
			return 0, errors.New("the column list ends inside a column's index and length")
		}
		index, length := int(im.Order.Uint16(rest)), int(im.Order.Uint16(rest[2:]))
		if length < nullIndicatorSize || length > len(rest)-fieldPrefix {
			return 0, fmt.Errorf("column %d claims %d bytes where %d are left", index, length, len(rest)-fieldPrefix)
		}
		if null := rest[fieldPrefix]; null != rest[fieldPrefix+1] || null+1 > 1 {
			return 0, fmt.Errorf("column %d has no null indicator", index)
		}
		highest, rest = max(highest, index), rest[fieldPrefix+length:]
	}
	return highest, nil
}

// Fields yields the columns in their stored order.
func (im Image) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := im.Bytes; len(rest) >= fieldPrefix; {
			end := fieldPrefix + int(im.Order.Uint16(rest[2:]))
			if end > len(rest) || !yield(Field{Index: int(im.Order.Uint16(rest)), Value: rest[fieldPrefix:end]}) {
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

package trail

import (
	"errors"
	"fmt"

	"logdump/trail/format"
)

// ErrNoColumns is returned for a record whose data is not meant to be a column list.
var ErrNoColumns = errors.New("the record holds no column list")

func (t IOType) holdsColumns() bool {
	return t == Insert || t == Delete || t == Upsert || t.IsUpdate() && t != UpdateComp
}

// HasColumns reports whether the record's data is meant to be one or two column lists.
func (r *Record) HasColumns() bool { return r.flags&hasColumns != 0 || r.isContinuedRow() }

// Images splits the data into its column lists, and checks their lengths.
// For a key update, before holds the old key.
func (r *Record) Images() (before, after format.Image, err error) {
	if before, after, err = r.UncheckedImages(); err == nil {
		_, err = format.HighestColumn(before, after)
	}
	if err != nil {
		return format.Image{}, format.Image{}, err
	}
	return before, after, nil
}

// HighestColumn checks the column lists, and returns the highest index in them, or -1.
func (r *Record) HighestColumn() (int, error) {
	before, after, err := r.UncheckedImages()
	if err != nil {
		return 0, err
	}
	return format.HighestColumn(before, after)
}

// UncheckedImages is Images for a caller that checks the lists as it reads them.
func (r *Record) UncheckedImages() (before, after format.Image, err error) {
	if !r.HasColumns() {
		return before, after, ErrNoColumns
	}
	return r.imagesIn(r.file.columnOrder)
}

func (r *Record) imagesIn(order format.ByteOrder) (before, after format.Image, err error) {
	before.Order, after.Order = order, order
	before.Bytes, after.Bytes, err = r.listsIn(order)
	return before, after, err
}

// ColumnLists is the quickest way to the unchecked bytes of a record that
// HasColumns. They are in the file's ColumnOrder.
func (r *Record) ColumnLists() (before, after []byte, err error) {
	return r.listsIn(r.file.columnOrder)
}

func (r *Record) listsIn(order format.ByteOrder) (before, after []byte, err error) {
	data, prefix := r.Data(), r.Type.BeforeLengthSize()
	switch {
	case prefix > 0:
		return splitImages(data, prefix, order)
	case r.Type == Delete || r.IsBefore():
		return data, nil, nil
	}
	return nil, data, nil
}

func splitImages(data []byte, prefix int, order format.ByteOrder) (before, after []byte, err error) {
	if prefix > len(data) {
		return nil, nil, errors.New("the data is too short for two images")
	}
	length := int(order.Uint16(data))
	if prefix == 4 {
		length = int(order.Uint32(data))
	}
	if data = data[prefix:]; length > len(data) {
		return nil, nil, fmt.Errorf("a before image of %d bytes overruns the data", length)
	}
	return data[:length], data[length:], nil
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

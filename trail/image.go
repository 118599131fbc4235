package trail

import (
	"errors"
	"fmt"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

// ErrNoColumns is returned for a record whose data is not meant to be a column list.
var ErrNoColumns = errors.New("the record holds no column list")

// PlainCopyHint is the way to read an encrypted trail, by Oracle's reference up to release 21.
const PlainCopyHint = "a pump with DECRYPTTRAIL and no ENCRYPTTRAIL writes a plain copy"

// errEncrypted is the fault of a record in a file none of whose column lists can be read.
var errEncrypted = errors.New("the data seems to be encrypted; " + PlainCopyHint)

// HasColumns reports whether the record's data is meant to be one or two column lists.
func (r *Record) HasColumns() bool { return r.flags&hasColumns != 0 || r.isContinuedRow() }

// Images splits the data into its column lists, and checks their lengths.
// For a key update, before holds the old key.
func (r *Record) Images() (before, after format.Image, err error) {
	_, err = r.HighestColumn()
	switch {
	case err == nil:
		return r.UncheckedImages()
	case r.HasColumns() && r.file.encrypted:
		err = errEncrypted
	}
	return before, after, err
}

// HighestColumn checks the column lists, and returns the highest index in them, or -1.
func (r *Record) HighestColumn() (int, error) {
	if !r.HasColumns() {
		return 0, ErrNoColumns
	}
	return r.highestIn(r.file.columnOrder)
}

func (r *Record) highestIn(order format.ByteOrder) (int, error) {
	before, after, err := r.listsIn(order)
	if err != nil {
		return 0, err
	}
	return format.HighestColumn(order, before, after)
}

// UncheckedImages is Images for a caller that checks the lists as it reads them.
func (r *Record) UncheckedImages() (before, after format.Image, err error) {
	if !r.HasColumns() {
		return before, after, ErrNoColumns
	}
	order := r.file.columnOrder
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
	data, lengthSize := r.Data(), r.Type.BeforeLengthSize()
	switch {
	case lengthSize > 0:
		return splitImages(data, lengthSize, order)
	case r.Type == Delete || r.IsBefore():
		return data, nil, nil
	}
	return nil, data, nil
}

func splitImages(data []byte, lengthSize int, order format.ByteOrder) (before, after []byte, err error) {
	if lengthSize > len(data) {
		return nil, nil, errors.New("the data is too short for two images")
	}
	length := int(order.Uint16(data))
	if lengthSize == 4 {
		length = int(order.Uint32(data))
	}
	data = data[lengthSize:]
	if length > len(data) {
		return nil, nil, fmt.Errorf("a before image of %d bytes overruns the data", length)
	}
	return data[:length], data[length:], nil
}

// sampleLists decides from the first column lists their byte order, and whether they are
// encrypted. The first list that is sound in just one order settles both.
func (f *File) sampleLists() {
	const maxLists, maxBytes = 32, 16 << 20
	limit := min(f.Size(), maxBytes)
	f.columnOrder, f.encrypted = f.order, false
	var rec Record
	lists, random := 0, 0
	for at := f.Header.Size(); lists < maxLists && at < limit; {
		if !f.read(at, &rec) {
			at = frame.NextClaim(f.data, at+1, limit, f.order)
			continue
		}
		at = rec.End().RBA
		if rec.flags&hasColumns == 0 || rec.Len() == 0 { // not HasColumns, which needs the order that is sought here
			continue
		}
		// A list can be sound in both orders, as when its lengths are all 0x0101.
		inOwnOrder, inOtherOrder := rec.isSoundIn(f.order), rec.isSoundIn(f.order.Other())
		switch {
		case inOwnOrder && !inOtherOrder:
			return
		case inOtherOrder && !inOwnOrder:
			f.columnOrder = f.order.Other()
			return
		case !inOwnOrder && looksRandom(rec.Data()):
			random++
		}
		lists++
	}
	f.encrypted = lists > 0 && random == lists
}

func (r *Record) isSoundIn(order format.ByteOrder) bool {
	_, err := r.highestIn(order)
	return err == nil
}

// looksRandom tells cipher text from a broken column list, in which indexes,
// lengths and null indicators make pairs of zero bytes common. By chance, one comes in 64 kB.
func looksRandom(data []byte) bool {
	zeroPairs := 0
	for i := 1; i < len(data); i++ {
		if data[i] == 0 && data[i-1] == 0 {
			zeroPairs++
		}
	}
	return zeroPairs <= 1+len(data)/4096
}

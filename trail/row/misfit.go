package row

import (
	"cmp"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
)

// PlainCopyHint is the way to read an encrypted trail, by Oracle's reference up to release 21.
const PlainCopyHint = "a pump with DECRYPTTRAIL and no ENCRYPTTRAIL writes a plain copy"

// errEncrypted is the fault of a record in a file none of whose column lists can be read.
var errEncrypted = errors.New("the data seems to be encrypted; " + PlainCopyHint)

// Images is Record.Images, with encryption told from a broken list.
func Images(rec *trail.Record) (before, after format.Image, err error) {
	if before, after, err = rec.Images(); err != nil && rec.HasColumns() && rec.File().SeemsEncrypted() {
		err = errEncrypted
	}
	return before, after, err
}

// ErrMisfit is in the fault of a sound column list that its table's definition does not describe.
var ErrMisfit = errors.New("the definition does not fit")

// misfit says why an image, which is a sound list, could not be decoded.
func (c *Change) misfit(image format.Image) error {
	if c.doubled >= 0 {
		return fmt.Errorf("column %s has two values in one image", c.Schema.Name(c.doubled))
	}
	for field := range image.Fields() {
		if field.Index >= len(c.Schema.Columns) {
			return fmt.Errorf("%w: it has %d columns, and the record has column #%d", ErrMisfit, len(c.Schema.Columns), field.Index)
		}
		column := &c.Schema.Columns[field.Index]
		if why := column.misfit(field.Value, image.Order); why != "" {
			return fmt.Errorf("%w the value of %s: %s", ErrMisfit, column.Name, why)
		}
	}
	return ErrMisfit
}

func (c *ColumnType) misfit(stored []byte, order format.ByteOrder) string {
	size, width := len(stored)-int(c.prefix), int(c.shortest-c.prefix)
	switch {
	case stored[0] != 0:
	case c.ownLength != 0 && (size < 0 || int(order.Uint16(stored[format.NullIndicatorSize:])) != size):
		return "its own length does not match the column's"
	case c.ownLength == 0 && (size < width || size > width+int(c.slack)):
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
	if len(stored) < int(c.prefix) || c.misfit(stored, order) != "" {
		return nil, false
	}
	return stored[c.prefix:], true
}

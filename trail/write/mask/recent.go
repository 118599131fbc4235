package mask

import (
	"hash/maphash"

	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
)

const (
	recentValues   = 1 << 15
	maxRecentBytes = 50 // so that a recentValue takes 128 bytes
)

// valueType is all that a value's replacement depends on, but for its bytes.
type valueType struct {
	column   *row.ColumnType
	database *charset.Charset
	order    format.ByteOrder
}

// recentValue is a short value that was masked lately.
type recentValue struct {
	valueType
	length uint8
	bytes  [2 * maxRecentBytes]byte // as stored, and then masked
}

// recent remembers replacements, as most values come again soon: in the other image, or in a later row.
type recent [recentValues]recentValue

var recentSeed = maphash.MakeSeed()

// slot returns the one place for a stored value.
func (r *recent) slot(stored []byte, column *row.ColumnType) *recentValue {
	hash := maphash.Bytes(recentSeed, stored) + uint64(column.Type+column.Scale+column.InternalLength)
	return &r[hash%recentValues]
}

// get copies the replacement to out, if the slot holds this value.
func (v *recentValue) get(out, stored []byte, t valueType) bool {
	if v.valueType != t || string(v.bytes[:v.length]) != string(stored) {
		return false
	}
	copy(out, v.bytes[v.length:])
	return true
}

func (v *recentValue) put(masked, stored []byte, t valueType) {
	if len(stored) <= maxRecentBytes {
		v.valueType = t
		v.length = uint8(copy(v.bytes[:], stored))
		copy(v.bytes[v.length:], masked)
	}
}

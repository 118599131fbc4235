// Package frame finds where records begin and end, going by bytes alone. It
// knows nothing of files, tables or transactions.
package frame

// The layout of a record's start.
const (
	MarkerSize = 4              // id, info and a 2-byte length
	FieldsAt   = 2 * MarkerSize // H's value, after G's marker and its own
	NameAt     = FieldsAt + 34  // what follows H's fields of fixed size
	MaxRecord  = 1<<16 - 1

	minRecord   = NameAt + MarkerSize
	recLengthAt = FieldsAt + 4
	// Real records have four parts at most. The bound keeps a search through
	// damage linear, whatever the bytes.
	maxParts = 16
)

// The ids of the markers, and of the parts that a frame is checked by.
const (
	Start  = 'G'
	Header = 'H'
	Data   = 'D'
	End    = 'Z'
)

// Frame is a record's length, and where its parts lie.
type Frame struct{ Length, NameEnd, DataAt, DataEnd uint16 }

// Decode makes f the frame that b starts with. It reports false unless both
// markers agree, the parts fill the frame, and H states the length of D.
func (f *Frame) Decode(b []byte, order ByteOrder) bool {
	if len(b) < minRecord {
		return false
	}
	start := (*[minRecord]byte)(b) // an array, so that its fields need no bounds checks
	total, nameEnd := int(order.Uint16(start[2:])), FieldsAt+int(order.Uint16(start[FieldsAt-2:]))
	if !startsLikeRecord(start[:]) || !fits(nameEnd, total) || total > len(b) {
		return false
	}
	b = b[:total]
	at, end := nameEnd, total-MarkerSize
	dataAt, dataEnd := 0, 0
	for parts := 0; at < end && parts < maxParts; parts++ {
		part := b[at : at+MarkerSize : at+MarkerSize]
		next := at + MarkerSize + int(order.Uint16(part[2:]))
		switch part[0] {
		case Data:
			dataAt, dataEnd = at+MarkerSize, next
		case 0:
			return false
		}
		at = next
	}
	trailer := b[end : end+MarkerSize : end+MarkerSize]
	if at != end || trailer[0] != End || [2]byte(trailer[2:]) != [2]byte(start[2:]) ||
		int(order.Uint16(start[recLengthAt:])) != dataEnd-dataAt {
		return false
	}
	*f = Frame{uint16(total), uint16(nameEnd), uint16(dataAt), uint16(dataEnd)}
	return true
}

func startsLikeRecord(b []byte) bool {
	return b[0] == Start && b[MarkerSize] == Header && b[FieldsAt] == 'E'
}

// fits reports whether an H that ends there has all its fields, and leaves room for the closing marker.
func fits(nameEnd, total int) bool { return NameAt <= nameEnd && nameEnd+MarkerSize <= total }

// ClaimedLength returns the length of the record that b seems to start with,
// going by its first bytes alone, or 0.
func ClaimedLength(b []byte, order ByteOrder) int {
	if len(b) <= FieldsAt || !startsLikeRecord(b) {
		return 0
	}
	total := int(order.Uint16(b[2:]))
	if !fits(FieldsAt+int(order.Uint16(b[FieldsAt-2:])), total) {
		return 0
	}
	return total
}

// Length returns the length of the good record that b starts with, or 0.
func Length(b []byte, order ByteOrder) int {
	var f Frame
	f.Decode(b, order)
	return int(f.Length)
}

// OrderOf returns the order in which b starts with a good record, if there is one.
func OrderOf(b []byte) (ByteOrder, bool) {
	for _, order := range ByteOrders {
		if Length(b, order) > 0 {
			return order, true
		}
	}
	return BigEndian, false
}

// TrailerLength returns the length in the closing marker that b ends with, or 0.
func TrailerLength(b []byte, order ByteOrder) int {
	if len(b) < MarkerSize || b[len(b)-MarkerSize] != End {
		return 0
	}
	return int(order.Uint16(b[len(b)-2:]))
}

// IsCut reports whether b could be the beginning of a longer record.
func IsCut(b []byte, order ByteOrder) bool {
	if len(b) <= FieldsAt {
		return b[0] == Start && (len(b) <= MarkerSize || b[MarkerSize] == Header)
	}
	total := ClaimedLength(b, order)
	if total <= len(b) || TrailerLength(b, order) == total {
		return false
	}
	for at, end := MarkerSize, total-MarkerSize; at+MarkerSize <= len(b); {
		id := b[at]
		at += MarkerSize + int(order.Uint16(b[at+2:]))
		if id == 0 || id == End || at > end {
			return false
		}
	}
	return true
}

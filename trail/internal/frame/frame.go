// Package frame finds where records begin and end, going by bytes alone. It
// knows nothing of files, tables or transactions.
package frame

import "logdump/trail/format"

// The layout of a record's start.
const (
	FieldsAt  = 2 * format.MarkerSize // H's value, after G's marker and its own
	NameAt    = FieldsAt + 34         // what follows H's fields of fixed size
	MaxRecord = 1<<16 - 1

	minRecord   = NameAt + format.MarkerSize
	recLengthAt = FieldsAt + 4
	// Real records have four parts at most. The bound keeps a search through
	// damage linear, whatever the bytes.
	maxParts = 16
)

// Frame is a record's length, and where its parts lie.
type Frame struct{ Length, NameEnd, DataAt, DataEnd uint16 }

// Shape says which parts a frame has.
type Shape uint8

// The shapes.
const (
	Bad   Shape = iota // it is no record
	Usual              // H, D, perhaps T, and nothing else
	Other
)

// Decode makes f the frame that b starts with. That is Bad unless both
// markers agree, the parts fill the frame, and H states the length of D.
//
// It runs for every record, so it checks the usual shape in a straight line, and loops only over any other.
func (f *Frame) Decode(b []byte, order format.ByteOrder) Shape {
	if len(b) < minRecord {
		return Bad
	}
	start := (*[minRecord]byte)(b) // an array, so that its fields need no bounds checks
	swap := order.Swapper()
	total := swap.Int(start[2:])
	nameEnd := FieldsAt + swap.Int(start[FieldsAt-2:])
	if !startsLikeRecord(start[:]) || !fits(nameEnd, total) || total > len(b) {
		return Bad
	}
	end := total - format.MarkerSize
	if trailer := markerAt(b, end); trailer[0] != format.PartEnd || swap.Int(trailer[2:]) != total {
		return Bad
	}

	// The usual shape: D follows H, and then comes the closing marker, or one T that reaches to it.
	dataLength := swap.Int(start[recLengthAt:])
	data := markerAt(b, nameEnd)
	dataEnd := nameEnd + format.MarkerSize + dataLength
	if dataEnd <= end && data[0] == format.PartData && swap.Int(data[2:]) == dataLength {
		next := markerAt(b, dataEnd)
		if dataEnd == end || next[0] == format.PartTokens && dataEnd+format.MarkerSize+swap.Int(next[2:]) == end {
			*f = Frame{uint16(total), uint16(nameEnd), uint16(nameEnd + format.MarkerSize), uint16(dataEnd)}
			return Usual
		}
	}

	// Any other shape: walk the parts.
	found := Frame{Length: uint16(total), NameEnd: uint16(nameEnd)}
	at := nameEnd
	for parts := 0; at < end && parts < maxParts; parts++ {
		part := markerAt(b, at)
		next := at + format.MarkerSize + swap.Int(part[2:])
		switch part[0] {
		case format.PartData:
			found.DataAt, found.DataEnd = uint16(at+format.MarkerSize), uint16(next)
		case 0: // zero fill
			return Bad
		}
		at = next
	}
	if at != end || int(found.DataEnd-found.DataAt) != dataLength {
		return Bad
	}
	*f = found
	return Other
}

func markerAt(b []byte, at int) *[format.MarkerSize]byte {
	return (*[format.MarkerSize]byte)(b[at : at+format.MarkerSize : at+format.MarkerSize])
}

func startsLikeRecord(b []byte) bool {
	return b[0] == format.PartStart && b[format.MarkerSize] == format.PartHeader && b[FieldsAt] == 'E'
}

// fits reports whether an H that ends there has all its fields, and leaves room for the closing marker.
func fits(nameEnd, total int) bool { return NameAt <= nameEnd && nameEnd+format.MarkerSize <= total }

// ClaimedLength returns the length of the record that b seems to start with,
// going by its first bytes alone, or 0.
func ClaimedLength(b []byte, order format.ByteOrder) int {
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
func Length(b []byte, order format.ByteOrder) int {
	var f Frame
	f.Decode(b, order)
	return int(f.Length)
}

// OrderOf returns the order in which b starts with a good record, if there is one.
func OrderOf(b []byte) (format.ByteOrder, bool) {
	for _, order := range format.ByteOrders {
		if Length(b, order) > 0 {
			return order, true
		}
	}
	return format.BigEndian, false
}

// TrailerLength returns the length in the closing marker that b ends with, or 0.
func TrailerLength(b []byte, order format.ByteOrder) int {
	if len(b) < format.MarkerSize || b[len(b)-format.MarkerSize] != format.PartEnd {
		return 0
	}
	return int(order.Uint16(b[len(b)-2:]))
}

// IsCut reports whether b could be the beginning of a longer record.
func IsCut(b []byte, order format.ByteOrder) bool {
	if len(b) <= FieldsAt {
		mayHaveH := len(b) <= format.MarkerSize || b[format.MarkerSize] == format.PartHeader
		return b[0] == format.PartStart && mayHaveH
	}
	total := ClaimedLength(b, order)
	if total <= len(b) || TrailerLength(b, order) == total {
		return false
	}
	// The parts that have begun must fit the claimed length.
	for at, end := format.MarkerSize, total-format.MarkerSize; at+format.MarkerSize <= len(b); {
		id := b[at]
		at += format.MarkerSize + int(order.Uint16(b[at+2:]))
		if id == 0 || id == format.PartEnd || at > end {
			return false
		}
	}
	return true
}

package trail

const (
	minRecord = nameStart + markerSize
	maxRecord = 1<<16 - 1
	// Real records have four parts at most. The bound keeps a search through
	// damage linear, whatever the bytes.
	maxParts = 16
)

// decode makes r the record that b starts with. It reports false unless both
// markers agree, the parts fill the frame, and H states the length of D.
func (r *Record) decode(b []byte, order ByteOrder) bool {
	if len(b) < minRecord {
		return false
	}
	start := (*[minRecord]byte)(b) // an array, so that its fields need no bounds checks
	total, nameEnd := int(order.Uint16(start[2:])), headerStart+int(order.Uint16(start[headerStart-2:]))
	if !startsLikeRecord(start[:]) || !fits(nameEnd, total) || total > len(b) {
		return false
	}
	b = b[:total]
	at, end := nameEnd, total-markerSize
	dataAt, dataEnd := 0, 0
	for parts := 0; at < end && parts < maxParts; parts++ {
		part := b[at : at+markerSize : at+markerSize]
		next := at + markerSize + int(order.Uint16(part[2:]))
		switch part[0] {
		case PartData:
			dataAt, dataEnd = at+markerSize, next
		case 0:
			return false
		}
		at = next
	}
	trailer, fields := b[end:end+markerSize:end+markerSize], (*[atName]byte)(start[headerStart:])
	if at != end || trailer[0] != PartEnd || [2]byte(trailer[2:]) != [2]byte(start[2:]) ||
		int(order.Uint16(fields[atRecLength:])) != dataEnd-dataAt {
		return false
	}
	r.raw, r.fields, r.nameEnd, r.dataAt, r.dataEnd, r.order = b, fields, nameEnd, dataAt, dataEnd, order
	r.Type = IOType(fields[atIOType])
	return true
}

func startsLikeRecord(b []byte) bool {
	return b[0] == PartStart && b[markerSize] == PartHeader && b[headerStart] == 'E'
}

// fits reports whether an H that ends there has all its fields, and leaves room for the closing marker.
func fits(nameEnd, total int) bool { return nameStart <= nameEnd && nameEnd+markerSize <= total }

// claimedLength returns the length of the record that b seems to start with,
// going by its first bytes alone, or 0.
func claimedLength(b []byte, order ByteOrder) int {
	if len(b) <= headerStart || !startsLikeRecord(b) {
		return 0
	}
	total := int(order.Uint16(b[2:]))
	if !fits(headerStart+int(order.Uint16(b[headerStart-2:])), total) {
		return 0
	}
	return total
}

// recordLength returns the length of the good record that b starts with, or 0.
func recordLength(b []byte, order ByteOrder) int {
	var rec Record
	if !rec.decode(b, order) {
		return 0
	}
	return len(rec.raw)
}

// trailerLength returns the length in the closing marker that b ends with, or 0.
func trailerLength(b []byte, order ByteOrder) int {
	if len(b) < markerSize || b[len(b)-markerSize] != PartEnd {
		return 0
	}
	return int(order.Uint16(b[len(b)-2:]))
}

// isCutRecord reports whether b could be the beginning of a longer record.
func isCutRecord(b []byte, order ByteOrder) bool {
	if len(b) <= headerStart {
		return b[0] == PartStart && (len(b) <= markerSize || b[markerSize] == PartHeader)
	}
	total := claimedLength(b, order)
	if total <= len(b) || trailerLength(b, order) == total {
		return false
	}
	for at, end := markerSize, total-markerSize; at+markerSize <= len(b); {
		id := b[at]
		at += markerSize + int(order.Uint16(b[at+2:]))
		if id == 0 || id == PartEnd || at > end {
			return false
		}
	}
	return true
}

package trail

const (
	minRecord = headerStart + atName + markerSize
	maxRecord = 1<<16 - 1
	// Real records have four parts at most. The bound keeps a search through
	// damage linear, whatever the bytes.
	maxParts = 16
)

// decode makes r the record that b starts with. It reports false unless both
// markers agree, the parts fill the frame, and H states the length of D.
func (r *Record) decode(b []byte, order ByteOrder) bool {
	total := claimedLength(b, order)
	if total == 0 || total > len(b) {
		return false
	}
	b = b[:total]
	end := total - markerSize
	if b[end] != PartEnd || int(order.Uint16(b[end+2:])) != total {
		return false
	}
	at := headerStart + int(order.Uint16(b[headerStart-2:]))
	dataAt, dataEnd := 0, 0
	for parts := 0; at < end && parts < maxParts; parts++ {
		id, next := b[at], at+markerSize+int(order.Uint16(b[at+2:]))
		if id == PartData {
			dataAt, dataEnd = at+markerSize, next
		} else if id == 0 {
			return false
		}
		at = next
	}
	fields := (*[atName]byte)(b[headerStart:])
	if at != end || int(order.Uint16(fields[atRecLength:])) != dataEnd-dataAt {
		return false
	}
	r.raw, r.fields, r.dataAt, r.dataEnd, r.order = b, fields, dataAt, dataEnd, order
	r.Type = IOType(fields[atIOType])
	return true
}

// claimedLength returns the length of the record that b seems to start with,
// going by its first bytes alone, or 0.
func claimedLength(b []byte, order ByteOrder) int {
	if len(b) <= headerStart || b[0] != PartStart || b[markerSize] != PartHeader || b[headerStart] != 'E' {
		return 0
	}
	total, header := int(order.Uint16(b[2:])), int(order.Uint16(b[headerStart-2:]))
	if header < atName || total < headerStart+header+markerSize {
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
		if at += markerSize + int(order.Uint16(b[at+2:])); id == 0 || id == PartEnd || at > end {
			return false
		}
	}
	return true
}

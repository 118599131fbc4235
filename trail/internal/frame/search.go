package frame

import (
	"bytes"

	"logdump/trail/format"
)

// searchStride is how far a search goes between reports of its progress.
const searchStride = 4 << 20

// AfterDamage returns the first good record after the damage that begins at
// start, or the length of data. An error from searched ends the search.
//
// A column can hold bytes that are themselves a record, as when a trail is stored in a table.
// So a run of good records is passed over if what is left of a damaged record encloses
// it: the length in its opening marker, that in its closing marker, or the lengths of a
// column. A run that is longer than any record cannot be a value, and is always taken.
func AfterDamage(data []byte, start int64, order format.ByteOrder, searched func(bytes int64) error) (int64, error) {
	size := int64(len(data))
	claimedEnd := int64(0) // of the broken records passed, by their opening markers
	for at := start; at < size; {
		from, limit := at, min(at+searchStride, size)
		for at = NextClaim(data, at, limit, order); at < limit; at = NextClaim(data, at, limit, order) {
			end := chainEnd(data, at, order)
			if end == at { // a broken record
				claimedEnd = max(claimedEnd, at+int64(ClaimedLength(data[at:], order)))
				at++
				continue
			}
			if end-at > MaxRecord {
				return at, nil
			}
			enclosedByOpening := end < claimedEnd && TrailerLength(data[:at], order) == 0
			isEnclosed := enclosedByOpening || startsValue(data[:at], int(end-at), order) || enclosedByClosing(data, at, end, order)
			if !isEnclosed {
				return at, nil
			}
			at = end
		}
		if err := searched(limit - from); err != nil {
			return 0, err
		}
	}
	return size, nil
}

// Guess returns the first offset from at on where a good record starts, in
// either order, or limit. It may be part of a column's value.
func Guess(data []byte, at, limit int64) (int64, format.ByteOrder) {
	for ; at < limit; at++ {
		skip := bytes.IndexByte(data[at:limit], format.PartStart)
		if skip < 0 {
			break
		}
		at += int64(skip)
		if order, ok := OrderOf(data[at:]); ok {
			return at, order
		}
	}
	return limit, format.BigEndian
}

// NextClaim returns the first offset from at on that starts like a record, or one at or past limit.
func NextClaim(data []byte, at, limit int64, order format.ByteOrder) int64 {
	for ; at < limit; at++ {
		if data[at] != format.PartStart {
			skip := bytes.IndexByte(data[at:limit], format.PartStart)
			if skip < 0 {
				return limit
			}
			at += int64(skip)
		}
		if ClaimedLength(data[at:], order) > 0 {
			break
		}
	}
	return at
}

// chainEnd returns the end of the run of good records from at. It stops once the run is longer than any record could hold.
func chainEnd(data []byte, at int64, order format.ByteOrder) int64 {
	end := at
	for end-at <= MaxRecord {
		length := Length(data[end:], order)
		if length == 0 {
			break
		}
		end += int64(length)
	}
	return end
}

// startsValue reports whether b ends in what stands before a column's value of
// at least that length: the column's length, a null indicator, and its own length.
func startsValue(b []byte, length int, order format.ByteOrder) bool {
	const prefix = 6
	if len(b) < prefix {
		return false
	}
	b = b[len(b)-prefix:]
	columnLength, ownLength := int(order.Uint16(b)), int(order.Uint16(b[4:]))
	isNull := order.Uint16(b[2:]) != 0
	return ownLength >= length && !isNull && columnLength == format.NullIndicatorSize+2+ownLength
}

// enclosedByClosing reports whether the records from start to end lie inside a
// record of which only the closing marker is left.
func enclosedByClosing(data []byte, start, end int64, order format.ByteOrder) bool {
	const maxCandidates = 16 // keeps the search linear
	size := int64(len(data))
	limit := min(start+MaxRecord, size)
	for at, n := end, 0; at < limit && n < maxCandidates; n++ {
		at = NextClaim(data, at+1, limit, order)
		if length := int64(TrailerLength(data[:at], order)); length > 0 && at-format.MarkerSize >= end {
			return at-length < start && (at == size || Length(data[at:], order) > 0)
		}
		at = max(at, chainEnd(data, at, order))
	}
	return false
}

package trail

import "bytes"

// searchStride is how far a search goes between checks for cancellation.
const searchStride = 4 << 20

// findRecord returns the first good record after the damage that begins at
// start, or the file's size. A column can hold bytes that are themselves a
// record, so a candidate must not lie inside a damaged one.
func (f *File) findRecord(start int64, order ByteOrder, watch *watcher) (int64, error) {
	reach := int64(0) // of the broken records passed, by their own claims
	for at := start; at < f.Size(); {
		window := f.data[at:min(at+searchStride, f.Size())]
		limit := at + int64(len(window))
		for at = f.nextClaim(at, limit, order); at < limit; at = f.nextClaim(at, limit, order) {
			end := f.chainEnd(at, order)
			if end == at {
				reach = max(reach, at+int64(claimedLength(f.data[at:], order)))
				at++
				continue
			}
			underHeader := end < reach && trailerLength(f.data[:at], order) == 0
			if end-at > maxRecord || !underHeader && !startsValue(f.data[:at], int(end-at), order) && !f.underTrailer(at, end, order) {
				return at, nil
			}
			at = end
		}
		if err := watch.advance(int64(len(window))); err != nil {
			return 0, err
		}
	}
	return f.Size(), nil
}

// nextClaim returns the first offset from at on that starts like a record,
// or one at or past limit.
func (f *File) nextClaim(at, limit int64, order ByteOrder) int64 {
	for ; at < limit; at++ {
		if f.data[at] != PartStart {
			skip := bytes.IndexByte(f.data[at:limit], PartStart)
			if skip < 0 {
				return limit
			}
			at += int64(skip)
		}
		if claimedLength(f.data[at:], order) > 0 {
			break
		}
	}
	return at
}

// chainEnd follows good records from at, until they are more than any record could hold.
func (f *File) chainEnd(at int64, order ByteOrder) int64 {
	end := at
	for end-at <= maxRecord {
		length := recordLength(f.data[end:], order)
		if length == 0 {
			break
		}
		end += int64(length)
	}
	return end
}

// startsValue reports whether b ends in what stands before a column's value of
// at least that length: the column's length, a null indicator, and its own length.
func startsValue(b []byte, length int, order ByteOrder) bool {
	const prefix = 6
	if len(b) < prefix {
		return false
	}
	b = b[len(b)-prefix:]
	own := int(order.Uint16(b[4:]))
	return own >= length && order.Uint16(b[2:]) == 0 && int(order.Uint16(b)) == own+4
}

// underTrailer reports whether the records from start to end lie inside a
// record of which only the closing marker is left.
func (f *File) underTrailer(start, end int64, order ByteOrder) bool {
	const maxCandidates = 16 // keeps the search linear
	limit := min(start+maxRecord, f.Size())
	for at, n := end, 0; at < limit && n < maxCandidates; n++ {
		at = f.nextClaim(at+1, limit, order)
		if length := int64(trailerLength(f.data[:at], order)); length > 0 && at-markerSize >= end {
			return at-length < start && (at == f.Size() || recordLength(f.data[at:], order) > 0)
		}
		at = max(at, f.chainEnd(at, order))
	}
	return false
}

// recordBefore returns the start of the good record that ends at end, or NoRBA.
func (f *File) recordBefore(end int64) int64 {
	if end > 0 && end == f.Header.size() {
		return 0
	}
	length := trailerLength(f.data[:end], f.index.order)
	start := end - int64(length)
	if length == 0 || start < f.Header.size() || recordLength(f.data[start:end], f.index.order) != length {
		return NoRBA
	}
	return start
}

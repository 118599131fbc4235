package trail

import (
	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

// settledSize is the size up to which a file that grows is sampled again.
const settledSize = 1 << 20

// SeemsEncrypted reports whether none of the file's first column lists can be
// read. Encryption leaves frames, headers and tokens as they are.
func (f *File) SeemsEncrypted() bool { return f.encrypted }

// ColumnOrder returns the byte order of the file's column lists, which need not be that of its records.
func (f *File) ColumnOrder() format.ByteOrder { return f.columnOrder }

// sampleLists decides from the first column lists their byte order, and whether they are encrypted.
func (f *File) sampleLists() {
	const enough, farthest = 32, 16 << 20
	limit, other := min(f.Size(), farthest), format.BigEndian
	if f.order == format.BigEndian {
		other = format.LittleEndian
	}
	f.columnOrder, f.encrypted = f.order, false
	var rec Record
	lists, random := 0, 0
	for at := f.Header.Size(); lists < enough && at < limit; {
		if !f.read(at, &rec) {
			at = frame.NextClaim(f.data, at+1, limit, f.order)
			continue
		}
		at = rec.End().RBA
		if rec.flags&hasColumns == 0 || rec.Len() == 0 {
			continue
		}
		// A list can be sound in both orders, as when its lengths are all 0x0101.
		switch same, mixed := rec.isSoundIn(f.order), rec.isSoundIn(other); {
		case same && !mixed:
			return
		case mixed && !same:
			f.columnOrder = other
			return
		case !same && looksRandom(rec.Data()):
			random++
		}
		lists++
	}
	f.encrypted = lists > 0 && random == lists
}

func (r *Record) isSoundIn(order format.ByteOrder) bool {
	before, after, err := r.imagesIn(order)
	if err == nil {
		_, err = format.HighestColumn(before, after)
	}
	return err == nil
}

// looksRandom tells cipher text from a broken column list, in which indexes,
// lengths and null indicators make zero bytes common.
func looksRandom(data []byte) bool {
	zeros := 0
	for i := 1; i < len(data); i++ {
		if data[i] == 0 && data[i-1] == 0 {
			zeros++
		}
	}
	return zeros <= 1+len(data)/4096
}

package trail

import "logdump/trail/internal/frame"

// settledSize is the size up to which a file that grows is sampled again.
const settledSize = 1 << 20

// SeemsEncrypted reports whether none of the file's first column lists can be
// read. Encryption leaves frames, headers and tokens as they are.
func (f *File) SeemsEncrypted() bool { return f.encrypted }

func (f *File) sampleIsEncrypted() bool {
	const enough, farthest = 32, 16 << 20
	limit := min(f.Size(), farthest)
	var rec Record
	unreadable := 0
	for at := f.Header.size(); unreadable < enough && at < limit; {
		if !f.read(at, &rec) {
			at = frame.NextClaim(f.data, at+1, limit, f.order)
			continue
		}
		at = rec.End().RBA
		if !rec.HasColumns() || rec.Len() == 0 {
			continue
		}
		if _, _, err := rec.Images(); err == nil || !looksRandom(rec.Data()) {
			return false
		}
		unreadable++
	}
	return unreadable > 0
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

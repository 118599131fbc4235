package trail

// settledSize is the size up to which a file that grows is sampled again.
const settledSize = 1 << 20

// SeemsEncrypted reports whether none of the file's first column lists can be
// read. Encryption leaves frames, headers and tokens as they are.
func (f *File) SeemsEncrypted() bool {
	if !f.index.sampled {
		f.sample()
	}
	return f.index.encrypted
}

// sample cannot use a Reader, as it is called while one stands on a record.
func (f *File) sample() {
	const enough, farthest = 32, 16 << 20
	limit := min(f.Size(), farthest)
	var rec Record
	unreadable, readable := 0, 0
	for at := f.Header.size(); unreadable+readable < enough && at < limit; {
		if !rec.decode(f.data[at:], f.index.order) {
			at = f.nextClaim(at+1, limit, f.index.order)
			continue
		}
		at += int64(len(rec.raw))
		if !rec.HasColumns() || rec.Len() == 0 {
			continue
		}
		if _, _, err := rec.Images(); err != nil && looksRandom(rec.Data()) {
			unreadable++
		} else {
			readable++
		}
	}
	f.index.sampled, f.index.encrypted = true, unreadable > 0 && readable == 0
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

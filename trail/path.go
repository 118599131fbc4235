package trail

import (
	"fmt"
	"path/filepath"

	"logdump/trail/format"
	"logdump/trail/internal/source"
)

// What can be told of a file from its name and first bytes, without opening it as a trail.

// SeqnoOf returns the sequence number in a trail file's name, if it has one.
func SeqnoOf(path string) (int, bool) {
	m := source.MemberAt(path)
	return m.Seqno, m.Numbered()
}

// NextPath returns the name of the file that follows path in its series.
func NextPath(path string) (string, bool) {
	m := source.MemberAt(path)
	if !m.Numbered() {
		return "", false
	}
	return m.Next().Path, true
}

// InSeries reports whether path is named like a file of a series that exists.
func InSeries(path string) bool { return source.InSeries(path) }

// WouldTakeIn reports whether the trail is a series of which a file of that name would be a member.
func (t *Trail) WouldTakeIn(path string) bool {
	return t.IsSeries() && t.series.WouldTakeIn(source.MemberAt(path))
}

// OtherForm is for a path that does not exist. It finds the same file of a series in another form,
// as aa000012.gz for aa000012. If path were written, only one of the two would be read.
func OtherForm(path string) (other string, exists bool) {
	other, _, _ = source.Locate(path) // which returns path itself if it fails
	return other, other != path && source.MemberAt(other).Numbered()
}

// CompressorOf returns the name of the program that compressed the file at path, or "".
func CompressorOf(path string) string { return source.CompressorOf(path) }

// CheckPlainName fails for a name that promises compression, as nothing is written compressed.
func CheckPlainName(path string) error {
	if suffix := source.Suffix(path); suffix != "" {
		return fmt.Errorf("%s ends in %s, but the file would not be compressed; write %s, and compress that", path, suffix, filepath.Base(source.PlainName(path)))
	}
	return nil
}

// IsTrail reports whether the file at path, once unpacked, starts with a file header or a record.
func IsTrail(path string) bool { return source.IsTrail(path) }

// ReadHeader returns the header of the file at path, or nil if none can be read.
func ReadHeader(path string) *format.Header {
	h, _ := source.ReadHeader(path)
	return h
}

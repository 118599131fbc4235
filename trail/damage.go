package trail

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// DamageKind is the likely cause of damage.
type DamageKind string

// The kinds of damage that a walk reports.
const (
	BadFrame     DamageKind = "bad_frame"
	ZeroFill     DamageKind = "zero_fill"
	CutShort     DamageKind = "cut_short"
	TextTransfer DamageKind = "text_transfer"
	Compressed   DamageKind = "compressed"
	NotATrail    DamageKind = "not_a_trail"
	WrongSize    DamageKind = "file_size" // the header's FileSize shows a loss that no other damage explains
	EmptyFile    DamageKind = "empty_file"
	MissingFile  DamageKind = "missing_file"
	Unreadable   DamageKind = "unreadable"

	// InsideRecord is no fault of the file: the cursor was set inside a record.
	InsideRecord DamageKind = "inside_record"
)

// NoRBA stands for a record that does not exist.
const NoRBA = -1

// Damage is a stretch of a trail where no record can be read.
type Damage struct {
	Kind DamageKind
	Path string
	Position
	Length int64
	Cause  string
	// Previous and Next are the good records on either side in the same file, or NoRBA.
	Previous, Next int64
}

// OfWholeFile reports whether the fault has no one place in its file.
func (d *Damage) OfWholeFile() bool {
	return slices.Contains([]DamageKind{Compressed, NotATrail, WrongSize, EmptyFile, MissingFile, Unreadable}, d.Kind)
}

func (d *Damage) Error() string {
	if d.OfWholeFile() {
		return d.Path + ": " + d.Cause
	}
	return fmt.Sprintf("Bad record found at RBA %d in %s: %s; %s, %s", d.RBA, d.Path, d.Cause,
		neighbour("previous", d.Previous), neighbour("next", d.Next))
}

func neighbour(side string, rba int64) string {
	if rba == NoRBA {
		return "no " + side + " good record"
	}
	return fmt.Sprintf("%s good record at RBA %d", side, rba)
}

// damage describes the bytes from start to end, in which no record begins.
func (f *File) damage(start, end int64) *Damage {
	d := &Damage{Path: f.Path, Position: Position{f.Seqno, start}, Length: end - start, Previous: f.recordBefore(start), Next: end}
	if end == f.Size() {
		d.Next = NoRBA
	}
	d.Kind, d.Cause = f.diagnose(start, end)
	return d
}

// fileDamage describes a fault of the file as a whole, which lies at its end.
func (f *File) fileDamage(kind DamageKind, length int64, cause string) *Damage {
	return &Damage{Kind: kind, Path: f.Path, Position: Position{f.Seqno, f.Size()}, Length: length, Cause: cause, Previous: NoRBA, Next: NoRBA}
}

func (f *File) diagnose(start, end int64) (DamageKind, string) {
	b, last := f.data[start:end], end == f.Size()
	whole := start == 0 && last
	switch {
	case whole && compressor(b) != "":
		return Compressed, "not a trail but a file compressed with " + compressor(b) + "; unpack it first"
	case f.convertedLineEnds():
		return TextTransfer, fmt.Sprintf("%d bytes are no record: line ends were converted, as by a transfer in text mode", len(b))
	case whole && isCutHeader(b):
		return CutShort, fmt.Sprintf("the file ends %d bytes into its header", len(b))
	case whole && isText(b):
		return NotATrail, "not a trail but a text file"
	case last && f.endsInCutRecord(b):
		return CutShort, fmt.Sprintf("the file ends %d bytes into a record", len(b))
	case f.isZeroFill(b):
		return ZeroFill, fmt.Sprintf("%d bytes are no record: zero fill, as after a crash or on a full disk", len(b))
	case whole && !bytes.Contains(b[:min(len(b), 32)], []byte(signature)):
		return NotATrail, "not a trail: it has no file header and no record"
	case start == 0 && b[0] == partFileStart:
		return BadFrame, fmt.Sprintf("%d bytes are no record: the file header is damaged", len(b))
	}
	if claimed := claimedLength(b, f.index.order); claimed > len(b) && trailerLength(b, f.index.order) == claimed {
		return BadFrame, fmt.Sprintf("a record of %d bytes has lost %d of them", claimed, claimed-len(b))
	}
	return BadFrame, fmt.Sprintf("%d bytes are no record: their markers and lengths do not agree", len(b))
}

func (f *File) endsInCutRecord(b []byte) bool {
	if f.index.ordered {
		return isCutRecord(b, f.index.order)
	}
	return isCutRecord(b, BigEndian) || isCutRecord(b, LittleEndian)
}

// convertedLineEnds looks at the signature, which holds CR LF and LF CR for this purpose.
func (f *File) convertedLineEnds() bool {
	head := f.data[:min(len(f.data), 32)]
	if f.Header != nil || head[0] != partFileStart || bytes.Contains(head, []byte(signature)) {
		return false
	}
	_, rest, _ := bytes.Cut(head, []byte("GG"))
	letters := bytes.TrimLeft(rest, "\r\n")
	return len(letters) < len(rest) && bytes.HasPrefix(letters, []byte("TL")) && len(head) == 32
}

// isZeroFill reports whether zeros stand where a marker should. Zeros in
// columns are normal, so they alone say nothing.
func (f *File) isZeroFill(b []byte) bool {
	marker := b[:min(len(b), markerSize)]
	if claimed := claimedLength(b, f.index.order); claimed > 0 && claimed <= len(b) {
		marker = b[claimed-markerSize : claimed]
	} else if len(b) > headerStart {
		marker = b[markerSize : headerStart+1] // H's, since the fill may start just after G
	}
	return len(bytes.Trim(marker, "\x00")) == 0
}

// mayHaveLost returns how many missing bytes a damaged stretch can account for.
func (f *File) mayHaveLost(b []byte) int64 {
	claimed, closed := claimedLength(b, f.index.order), trailerLength(b, f.index.order)
	switch {
	case claimed == len(b) || closed == len(b) || f.isZeroFill(b) && !f.endsInCutRecord(b):
		return 0 // overwritten in place
	case claimed == closed && claimed > len(b):
		return int64(claimed - len(b))
	}
	return math.MaxUint32 // any number
}

// mayHoldDefinition is false for a damaged stretch that is too short, or plainly one other record.
func (f *File) mayHoldDefinition(b []byte) bool {
	const smallestDefinition = 120
	if len(b) < smallestDefinition {
		return false
	}
	oneRecord := claimedLength(b, f.index.order) >= len(b) || trailerLength(b, f.index.order) == len(b)
	return !oneRecord || b[headerStart] != 'E' || IOType(b[headerStart+atIOType]) == Metadata
}

func compressor(b []byte) string {
	for _, c := range [...]struct{ magic, name string }{
		{"\x1f\x8b", "gzip"}, {"\x1f\x9d", "compress"}, {"BZh", "bzip2"}, {"\xfd7zXZ", "xz"},
		{"\x28\xb5\x2f\xfd", "zstd"}, {"PK\x03\x04", "zip"},
	} {
		if bytes.HasPrefix(b, []byte(c.magic)) {
			return c.name
		}
	}
	return ""
}

func isText(b []byte) bool {
	b = b[:min(len(b), 512)]
	return len(b) > 2 && !bytes.ContainsFunc(b, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r'
	})
}

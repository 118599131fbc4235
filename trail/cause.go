package trail

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// damage describes the bytes from start to end, in which no record begins.
func (f *File) damage(start, end int64) *Damage {
	d := &Damage{Path: f.Path, Position: Position{f.Seqno, start}, Length: end - start, Previous: f.recordBefore(start), Next: end}
	d.Kind, d.Cause = f.likelyCause(start, end)
	d.Cause += f.sizeOfLoss(d)
	if end == f.Size() {
		d.Next = NoRBA
		if f.fault != nil {
			d.Cause += ": " + f.fault.Error()
		}
	}
	return d
}

// sizeOfLoss words how much shorter the file is than its header says, if the missing bytes may have lain
// in d. No WrongSize is reported in that case, so d has to give the sizes.
func (f *File) sizeOfLoss(d *Damage) string {
	short := f.shortfall()
	if short <= 0 || f.source == nil { // with no source, only the file's start was read
		return ""
	}
	sizes := fmt.Sprintf("the file has %d, and its header says %d", f.Size(), f.Size()+short)
	switch {
	case f.mayHaveLost(f.data[d.RBA:][:d.Length]) != anyAmount:
		return ""
	case d.Kind == CutShort:
		return fmt.Sprintf("; with that record, %d bytes are lost: %s", d.Length+short, sizes)
	}
	return fmt.Sprintf("; %d more bytes are lost, here or elsewhere: %s", short, sizes)
}

// likelyCause says what the bytes from start to end look like. The first test that holds is the most telling.
func (f *File) likelyCause(start, end int64) (DamageKind, string) {
	b := f.data[start:end]
	last := end == f.Size()
	whole := start == 0 && last
	hasSignature := bytes.Contains(b[:min(len(b), signatureWithin)], []byte(format.Signature))
	startsHeader := len(b) > 0 && b[0] == format.PartFileStart
	switch {
	case whole && packaging(b) != "":
		return Compressed, "not a trail but " + packaging(b) + "; unpack it first"
	case f.convertedLineEnds():
		return TextTransfer, fmt.Sprintf("%d bytes are no record: line ends were converted, as by a transfer in text mode", len(b))
	case whole && format.IsCutHeader(b):
		return CutShort, fmt.Sprintf("the file ends %d bytes into its header", len(b))
	case whole && isText(b):
		return NotATrail, "not a trail but a text file"
	case last && f.endsInCutRecord(b):
		return CutShort, fmt.Sprintf("the file ends %d bytes into a record", len(b))
	case f.isZeroFill(b):
		return ZeroFill, fmt.Sprintf("%d bytes are no record: zero fill, as after a crash or on a full disk", len(b))
	case whole && source.Suffix(f.Path) != "" && source.CompressorOf(f.Path) == "":
		return Compressed, "not a trail, or compressed in an unknown way: only gzip, zstd and bzip2 are read"
	case whole && !hasSignature:
		return NotATrail, "not a trail: it has no file header and no record"
	case start > 0 && startsHeader && hasSignature:
		return BadFrame, fmt.Sprintf("%d bytes are another file's header, not a record: files were joined, as by cat, and must be read one by one", len(b))
	case start == 0 && startsHeader:
		return BadFrame, fmt.Sprintf("%d bytes are no record: the file header is damaged", len(b))
	}
	if claimed := frame.ClaimedLength(b, f.order); claimed > len(b) && frame.TrailerLength(b, f.order) == claimed {
		return BadFrame, fmt.Sprintf("a record of %d bytes has lost %d of them", claimed, claimed-len(b))
	}
	return BadFrame, fmt.Sprintf("%d bytes are no record: their markers and lengths do not agree", len(b))
}

// signatureWithin is how far into a file its signature is looked for.
const signatureWithin = 32

func (f *File) endsInCutRecord(b []byte) bool {
	if f.hasOrder {
		return frame.IsCut(b, f.order)
	}
	return frame.IsCut(b, format.BigEndian) || frame.IsCut(b, format.LittleEndian)
}

// convertedLineEnds reports whether the signature has its letters, but other line ends between them.
func (f *File) convertedLineEnds() bool {
	if f.Header != nil || len(f.data) < signatureWithin {
		return false
	}
	head := f.data[:signatureWithin]
	if head[0] != format.PartFileStart || bytes.Contains(head, []byte(format.Signature)) {
		return false
	}
	_, rest, _ := bytes.Cut(head, []byte("GG"))
	letters := bytes.TrimLeft(rest, "\r\n")
	return len(letters) < len(rest) && bytes.HasPrefix(letters, []byte("TL"))
}

// isZeroFill reports whether zeros stand where a marker should. Zeros in
// columns are normal, so they alone say nothing.
func (f *File) isZeroFill(b []byte) bool {
	marker := b[:min(len(b), format.MarkerSize)]
	if claimed := frame.ClaimedLength(b, f.order); claimed > 0 && claimed <= len(b) {
		marker = b[claimed-format.MarkerSize : claimed]
	} else if len(b) > frame.FieldsAt {
		marker = b[format.MarkerSize : frame.FieldsAt+1] // H's, since the fill may start just after G
	}
	return len(bytes.Trim(marker, "\x00")) == 0
}

// anyAmount is a loss that nothing bounds: more bytes than a file has.
const anyAmount = math.MaxUint32

// mayHaveLost returns how many missing bytes a damaged stretch can account for.
func (f *File) mayHaveLost(b []byte) int64 {
	opening, closing := frame.ClaimedLength(b, f.order), frame.TrailerLength(b, f.order)
	switch {
	case opening == len(b), closing == len(b), f.isZeroFill(b) && !f.endsInCutRecord(b):
		return 0 // overwritten in place
	case opening == closing && opening > len(b): // one record, with bytes cut out of its middle
		return int64(opening - len(b))
	}
	return anyAmount
}

// mayHoldDefinition is false for a damaged stretch that is too short, or plainly one other record.
func (f *File) mayHoldDefinition(b []byte) bool {
	const smallestDefinition = 120
	if len(b) < smallestDefinition {
		return false
	}
	oneRecord := frame.ClaimedLength(b, f.order) >= len(b) || frame.TrailerLength(b, f.order) == len(b)
	fields := b[frame.FieldsAt:]
	fieldsAreIntact := fields[atIndicator] == 'E'
	return !oneRecord || !fieldsAreIntact || IOType(fields[atIOType]) == Metadata
}

// packaging names what b is wrapped in, or returns "". Records may show through, but not at their RBAs.
func packaging(b []byte) string {
	const tarMagicAt = 257
	if name := source.Compressor(b); name != "" {
		return "a file compressed with " + name
	}
	_, isTrail := frame.OrderOf(b)
	if !isTrail && bytes.HasPrefix(b[min(len(b), tarMagicAt):], []byte("ustar")) {
		return "a tar archive"
	}
	return ""
}

func isText(b []byte) bool {
	b = b[:min(len(b), 512)]
	return len(b) > 2 && !bytes.ContainsFunc(b, func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\r", r)
	})
}

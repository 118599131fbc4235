package trailtest

import (
	"encoding/binary"
	"time"
)

const csnSize = 129

// headerPatches holds the offsets of the header tokens that are set later.
type headerPatches struct{ created, fileSize, firstCSN, lastCSN, firstTime, lastTime int }

// writeFileHeader is big-endian in every form. Package format names the ids of its groups and tokens.
func (b *Builder) writeFileHeader(created time.Time) {
	be := binary.BigEndian
	out := []byte{'F', 0, 0, 0}
	token := func(id, info byte, value []byte) int {
		out = append(be.AppendUint16(append(out, id, info), uint16(len(value))), value...)
		return len(out) - len(value)
	}
	unset := func(id byte, size int) int { return token(id, 0xff, make([]byte, size)) }
	group := func(id byte, fill func()) {
		start := token(id, 0, nil)
		fill()
		be.PutUint16(out[start-2:], uint16(len(out)-start))
	}
	group(0x30, func() {
		token(0x30, 0, []byte("GG\r\nTL\n\r"))
		token(0x31, 0, be.AppendUint16(nil, uint16(b.Form.Compatibility)))
		token(0x32, 0, be.AppendUint32(nil, 0))
		b.patches.created = token(0x33, 0, be.AppendUint64(nil, julian(created)))
		token(0x34, 0, withLength(be, "uri:example::ogg:EXTSALES"))
		token(0x37, 0, []byte{1})
		token(0x38, 0, be.AppendUint32(nil, uint32(b.Seqno)))
		b.patches.fileSize = unset(0x39, 8)
		b.patches.firstCSN, b.patches.lastCSN = unset(0x3a, csnSize), unset(0x3b, csnSize)
		b.patches.firstTime, b.patches.lastTime = unset(0x3c, 8), unset(0x3d, 8)
	})
	group(0x31, func() {
		token(0x30, 0, withLength(be, "Linux"))
		token(0x31, 0, withLength(be, "example"))
	})
	group(0x32, func() {
		token(0x30, 0, be.AppendUint16(nil, 7))
		token(0x31, 0, withLength(be, databaseName))
		token(0x33, 0, be.AppendUint32(nil, uint32(b.Form.Charset)))
	})
	group(0x33, func() {
		token(0x30, 0, withLength(be, "EXTSALES"))
		token(0x37, 0, withLength(be, "trailgen, in the form of release "+b.Form.Release))
	})
	group(0x34, func() { token(0x30, 0, be.AppendUint32(nil, 1)) })
	total := uint16(len(out) + 4)
	be.PutUint16(out[2:], total)
	b.Bytes = be.AppendUint16(append(out, 'Z', 0), total)
}

func (b *Builder) noteChange(rec Record) {
	if b.lastTime.IsZero() {
		b.setNumber(b.patches.created, julian(rec.Time))
		b.setNumber(b.patches.firstTime, julian(rec.Time))
	}
	b.lastTime = rec.Time
	if rec.CSN == "" {
		return
	}
	if b.lastCSN == "" {
		b.setCSN(b.patches.firstCSN, rec.CSN)
	}
	b.lastCSN = rec.CSN
}

// Roll completes the header, as a writer does when it moves on to the next file.
func (b *Builder) Roll() {
	b.RollWithoutBounds()
	if b.lastCSN != "" {
		b.setCSN(b.patches.lastCSN, b.lastCSN)
		b.setNumber(b.patches.lastTime, julian(b.lastTime))
	}
}

// RollWithoutBounds gives the header only the file's size, so that no scan passes over it.
func (b *Builder) RollWithoutBounds() { b.setNumber(b.patches.fileSize, uint64(len(b.Bytes))) }

func (b *Builder) setNumber(at int, n uint64) { b.set(at, binary.BigEndian.AppendUint64(nil, n)) }

func (b *Builder) setCSN(at int, csn string) { b.set(at, append([]byte{byte(len(csn))}, csn...)) }

func (b *Builder) set(at int, value []byte) {
	b.Bytes[at-3] = 0 // the token's info
	copy(b.Bytes[at:], value)
}

package render

import (
	"context"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"logdump/trail/format"
)

const (
	dumpRow   = 20
	hexDigits = "0123456789abcdef"
)

// Dump writes raw bytes from a file, until ctx ends.
func (p *Printer) Dump(ctx context.Context, data []byte, rba int64, ebcdic bool) {
	p.putf("Dump %5d  Bytes at RBA %d \n", len(data), rba)
	for chunk := range slices.Chunk(data, 100*dumpRow) {
		p.dump(chunk, ebcdic)
		p.flush()
		if p.err != nil || ctx.Err() != nil {
			return
		}
	}
	p.flush()
}

func (p *Printer) dump(data []byte, ebcdic bool) {
	for row := range slices.Chunk(data, dumpRow) {
		start := len(p.buffer)
		for i, b := range row {
			if i%2 == 0 {
				p.buffer = append(p.buffer, ' ')
			}
			p.buffer = append(p.buffer, hexDigits[b>>4], hexDigits[b&15])
		}
		p.putBlanks(start + 51 - len(p.buffer))
		p.put("| ")
		for _, b := range row {
			if ebcdic {
				b = byte(charmap.CodePage037.DecodeByte(b))
			}
			p.buffer = append(p.buffer, printable(b))
		}
		p.put("  \n")
	}
}

func printable(b byte) byte {
	if b < ' ' || b > '~' {
		return '.'
	}
	return b
}

func (p *Printer) tokenLine(label string, token format.Token, name string, length int) {
	p.putf("%s x%02x '%c' %-16s Info x%02x  Length %4d \n", label, token.ID, printable(token.ID), name, token.Info, length)
}

package render

import (
	"context"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"logdump/trail/format"
)

const (
	dumpRow   = 20 // bytes
	hexDigits = "0123456789abcdef"
)

// Dump writes raw bytes from a file, until ctx ends.
func (p *Printer) Dump(ctx context.Context, data []byte, rba int64, ebcdic bool) {
	p.Putf("Dump %5d  Bytes at RBA %d \n", len(data), rba)
	for chunk := range slices.Chunk(data, 100*dumpRow) {
		p.dump(chunk, ebcdic)
		p.Flush()
		if p.err != nil || ctx.Err() != nil {
			return
		}
	}
	p.Flush()
}

// dump writes each row as its bytes in hex, and then as text. For speed it appends a blank line and overwrites that.
func (p *Printer) dump(data []byte, ebcdic bool) {
	const blankLine = "                                                   |                       \n"
	const textColumn = len(blankLine) - dumpRow - len("  \n")
	for row := range slices.Chunk(data, dumpRow) {
		start := len(p.buffer)
		p.buffer = append(p.buffer, blankLine...)
		line := (*[len(blankLine)]byte)(p.buffer[start:])
		for i, b := range row {
			at := 1 + 2*i + i/2 // a blank after every two bytes
			line[at], line[at+1] = hexDigits[b>>4], hexDigits[b&15]
			if ebcdic {
				b = byte(charmap.CodePage037.DecodeByte(b))
			}
			line[textColumn+i] = printable(b)
		}
		p.buffer = p.buffer[:start+textColumn+len(row)+len("  \n")]
		p.buffer[len(p.buffer)-1] = '\n'
	}
}

func printable(b byte) byte {
	if b-' ' > '~'-' ' { // below ' ', the difference wraps around
		b = '.'
	}
	return b
}

func (p *Printer) tokenLine(label string, token format.Token, name string, length int) {
	p.Put(label, " x")
	p.putHex(uint64(token.ID), 2)
	p.buffer = append(p.buffer, ' ', '\'', printable(token.ID), '\'', ' ')
	p.PutCell(Style{}, name, 16)
	p.Put(" Info x")
	p.putHex(uint64(token.Info), 2)
	p.Put("  Length ")
	p.PutInt(int64(length), 4)
	p.Put(" \n")
}

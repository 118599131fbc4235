// Package render writes what people read: records and reports. The layouts
// that the original logdump has are an interface, kept to the column.
package render

import (
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"logdump/trail/text"
)

// defaultWidth is what output is laid out for where there is no terminal to ask.
const defaultWidth = 80

// Medium is what output can use. The zero value is a pipe or a file.
type Medium struct {
	Color, Unicode bool
	// Width gives a terminal's columns. It is nil for anything else.
	Width func() int
}

// Printer writes to one destination. It keeps the first error, and then writes no more.
type Printer struct {
	Clock *text.Clock

	out        io.Writer
	medium     Medium
	colors     palette
	buffer     []byte
	valueTable valueTable
	err        error
}

// NewPrinter returns a printer that shows times in that zone.
func NewPrinter(out io.Writer, medium Medium, zone *time.Location) *Printer {
	p := &Printer{out: out, medium: medium, Clock: text.ScreenClock(zone)}
	if medium.Color {
		p.colors = newPalette()
	}
	return p
}

// To returns a printer of the same kind for another goroutine, which writes to out.
func (p *Printer) To(out io.Writer) *Printer {
	other := &Printer{out: out, medium: p.medium, colors: p.colors, Clock: p.Clock.Fork()}
	if p.medium.Width != nil {
		columns := p.medium.Width()
		other.medium.Width = func() int { return columns } // asking the terminal takes a system call
	}
	return other
}

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.err }

// Linef writes one line. Whatever text it is given stays text.
func (p *Printer) Linef(format string, args ...any) { p.styledLine(style{}, format, args...) }

// Alertf writes one line in the colour of errors.
func (p *Printer) Alertf(format string, args ...any) { p.styledLine(p.colors.alert, format, args...) }

// Hintf writes one line in the colour of remarks.
func (p *Printer) Hintf(format string, args ...any) { p.styledLine(p.colors.hint, format, args...) }

// Heading writes an empty line and a title.
func (p *Printer) Heading(format string, args ...any) {
	p.put("\n")
	p.styledLine(p.colors.strong, format, args...)
}

// Paragraph writes text that is wrapped at blanks to fit. An indent such as "1. " stands on the first line only.
func (p *Printer) Paragraph(indent, paragraph string) { p.styledParagraph(style{}, indent, paragraph) }

func (p *Printer) styledParagraph(s style, indent, paragraph string) {
	line := indent
	for word := range strings.FieldsSeq(text.Safe(paragraph)) {
		if len(line) > len(indent) && width(line)+width(word) >= min(p.width(), 100) {
			p.put(s.on, strings.TrimRight(line, " "), s.off, "\n")
			line = strings.Repeat(" ", width(indent))
		}
		line += word + " "
	}
	p.put(s.on, strings.TrimRight(line, " "), s.off, "\n")
	p.flush()
}

func (p *Printer) styledLine(s style, format string, args ...any) {
	p.put(s.on, text.Safe(fmt.Sprintf(format, args...)), s.off, "\n")
	p.flush()
}

// put and putf gather text that is known to be safe; flush writes it.
func (p *Printer) put(parts ...string) {
	b := p.buffer
	for _, part := range parts {
		if part != "" { // as colours are on a pipe
			b = append(b, part...)
		}
	}
	p.buffer = b
}

func (p *Printer) putf(format string, args ...any) { p.buffer = fmt.Appendf(p.buffer, format, args...) }

func (p *Printer) putInt(n int64, width int) {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], n, 10)
	p.putBlanks(width - len(digits))
	p.buffer = append(p.buffer, digits...)
}

// putHex writes n in at least that many digits.
func (p *Printer) putHex(n uint64, digits int) {
	b := p.buffer
	for i := max(digits, (bits.Len64(n)+3)/4) - 1; i >= 0; i-- {
		b = append(b, hexDigits[n>>(4*i)&15])
	}
	p.buffer = b
}

func (p *Printer) putBlanks(n int) {
	const blanks = "                                                                "
	for ; n > 0; n -= len(blanks) {
		p.buffer = append(p.buffer, blanks[:min(n, len(blanks))]...)
	}
}

// putCell writes safe text in a style, filled with blanks to that many columns.
func (p *Printer) putCell(s style, safe string, columns int) {
	p.put(s.on, safe, s.off)
	p.putBlanks(columns - width(safe))
}

// endLine ends a line of our own layouts, which have no blanks at the end.
func (p *Printer) endLine() {
	for len(p.buffer) > 0 && p.buffer[len(p.buffer)-1] == ' ' {
		p.buffer = p.buffer[:len(p.buffer)-1]
	}
	p.buffer = append(p.buffer, '\n')
}

func (p *Printer) flush() {
	p.write(p.buffer)
	p.buffer = p.buffer[:0]
}

func (p *Printer) write(b []byte) {
	if p.err = cmp.Or(p.err, p.Clock.Err()); p.err == nil {
		_, p.err = p.out.Write(b)
	}
}

func (p *Printer) width() int {
	if p.medium.Width == nil {
		return defaultWidth
	}
	return max(p.medium.Width(), 40)
}

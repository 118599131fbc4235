// Package render writes what people read. It has the printer and the grid that
// reports are made with, and the layouts of records. Scripts parse the layouts
// that the original logdump has, so those match it to the column.
package render

import (
	"fmt"
	"io"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/text"
)

const (
	// defaultWidth is what output is laid out for where there is no terminal to ask.
	defaultWidth = 80
	// leastWidth is what it is laid out for on a terminal that is narrower still.
	leastWidth = 40
)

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
	Colors     Palette
	buffer     []byte
	valueTable valueTable
	err        error
}

// NewPrinter returns a printer that shows times in that zone.
func NewPrinter(out io.Writer, medium Medium, zone *time.Location) *Printer {
	p := &Printer{out: out, medium: medium, Clock: text.ScreenClock(zone)}
	if medium.Color {
		p.Colors = newPalette()
	}
	return p
}

// To returns a printer of the same kind for another goroutine, which writes to out.
func (p *Printer) To(out io.Writer) *Printer {
	other := &Printer{out: out, medium: p.medium, Colors: p.Colors, Clock: p.Clock.Fork()}
	if p.IsTerminal() {
		columns := p.medium.Width()
		other.medium.Width = func() int { return columns } // asking the terminal takes a system call
	}
	return other
}

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.err }

// Linef writes one line. Control characters in it are spelt out, so it may hold a trail's text.
func (p *Printer) Linef(format string, args ...any) { p.StyledLine(Style{}, format, args...) }

// Alertf writes one line in the colour of errors.
func (p *Printer) Alertf(format string, args ...any) { p.StyledLine(p.Colors.Alert, format, args...) }

// Hintf writes one line in the colour of remarks.
func (p *Printer) Hintf(format string, args ...any) { p.StyledLine(p.Colors.Hint, format, args...) }

// Heading writes an empty line and a title.
func (p *Printer) Heading(format string, args ...any) {
	p.Put("\n")
	p.StyledLine(p.Colors.Strong, format, args...)
}

// Paragraph writes text that is wrapped at blanks to fit. An indent such as "1. " stands on the first line only.
func (p *Printer) Paragraph(indent, paragraph string) { p.StyledParagraph(Style{}, indent, paragraph) }

// StyledParagraph is Paragraph in a style.
func (p *Printer) StyledParagraph(s Style, indent, paragraph string) {
	const widestParagraph = 100
	room := min(p.Width(), widestParagraph)
	line := indent
	for word := range strings.FieldsSeq(text.Safe(paragraph)) {
		if len(line) > len(indent) && width(line)+width(word) >= room {
			p.Put(s.Paint(strings.TrimRight(line, " ")), "\n")
			line = strings.Repeat(" ", width(indent))
		}
		line += word + " "
	}
	p.Put(s.Paint(strings.TrimRight(line, " ")), "\n")
	p.Flush()
}

// StyledLine is Linef in a style.
func (p *Printer) StyledLine(s Style, format string, args ...any) {
	p.Put(s.Paint(text.Safe(fmt.Sprintf(format, args...))), "\n")
	p.Flush()
}

// Put gathers text until Flush writes it. Like the other Put methods it escapes nothing,
// so the text must be safe: our own, or the result of [text.Safe].
func (p *Printer) Put(parts ...string) {
	b := p.buffer
	for _, part := range parts {
		if part != "" { // as most colours and fillers are
			b = append(b, part...)
		}
	}
	p.buffer = b
}

// PutBytes is Put for bytes.
func (p *Printer) PutBytes(safe []byte) { p.buffer = append(p.buffer, safe...) }

// PutSeconds gathers a time, to the second.
func (p *Printer) PutSeconds(t trail.Timestamp) { p.buffer = p.Clock.AppendSeconds(p.buffer, t) }

// PutPosition gathers seqno:rba, filled with blanks to that many columns.
func (p *Printer) PutPosition(at trail.Position, columns int) {
	end := len(p.buffer) + columns
	p.buffer = text.AppendPosition(p.buffer, at)
	p.PutBlanks(end - len(p.buffer))
}

// Putf is Put with a format.
func (p *Printer) Putf(format string, args ...any) { p.buffer = fmt.Appendf(p.buffer, format, args...) }

// PutInt gathers a number, at the right of that many columns.
func (p *Printer) PutInt(n int64, width int) {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], n, 10)
	p.PutBlanks(width - len(digits))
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

// PutBlanks gathers n blanks, or none if n is negative.
func (p *Printer) PutBlanks(n int) {
	const blanks = "                                                                "
	for ; n > 0; n -= len(blanks) {
		p.buffer = append(p.buffer, blanks[:min(n, len(blanks))]...)
	}
}

// PutCell writes safe text in a style, filled with blanks to that many columns.
func (p *Printer) PutCell(s Style, safe string, columns int) {
	p.Put(s.Paint(safe))
	p.PutBlanks(columns - width(safe))
}

// EndLine ends a line and drops its trailing blanks. The original's layouts keep theirs, and so do not use it.
func (p *Printer) EndLine() {
	for len(p.buffer) > 0 && p.buffer[len(p.buffer)-1] == ' ' {
		p.buffer = p.buffer[:len(p.buffer)-1]
	}
	p.buffer = append(p.buffer, '\n')
}

// Flush writes what has been gathered.
func (p *Printer) Flush() {
	p.write(p.buffer)
	p.buffer = p.buffer[:0]
}

func (p *Printer) write(b []byte) {
	if p.err == nil {
		p.err = p.Clock.Err()
	}
	if p.err == nil {
		_, p.err = p.out.Write(b)
	}
}

// IsTerminal reports whether lines are to fit a screen.
func (p *Printer) IsTerminal() bool { return p.medium.Width != nil }

// Width returns the columns that text is laid out for.
func (p *Printer) Width() int {
	if !p.IsTerminal() {
		return defaultWidth
	}
	return max(p.medium.Width(), leastWidth)
}

// Pointer writes as much of a typed text as fits a line, with a mark under the byte at an offset.
func (p *Printer) Pointer(typed string, offset int) {
	const indent, more = "  ", "..."
	room := p.Width() - len(indent) - 2*len(more) - 1
	typed = strings.ReplaceAll(typed, "\t", " ")
	left, right := text.Safe(typed[:offset]), text.Safe(typed[offset:])
	if keep := max(room*2/3, room-width(right)); width(left) > keep {
		_, left = Cut(left, width(left)-keep)
		left = more + left
	}
	if head, rest := Cut(right, room+len(more)-width(left)); rest != "" {
		right = head + more
	}
	p.Put(indent, left, right, "\n", indent)
	p.PutBlanks(width(left))
	p.Alertf("^")
}

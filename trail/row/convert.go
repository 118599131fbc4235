package row

import (
	"encoding/binary"
	"math"
	"strconv"

	"logdump/trail/text"
)

// convert fills a cell for each field that split has found in a list, one chain at a
// time. New text goes into the change's arena. It fails if some bytes are not numbers or times.
func (d *Decoder) convert(cells Row, list []byte, c *Change) bool {
	s := &d.splitter
	for at := s.chains[asNull]; at != 0; at = s.field(at).next() {
		cells[at.place()].set(s.field(at), Null, false, list[:0])
	}
	if s.chains[asText] != 0 {
		d.convertTexts(cells, list, c)
	}
	if s.chains[asInteger] != 0 {
		s.convertIntegers(cells, list, c)
	}
	if s.chains[asOther] != 0 {
		d.convertOthers(cells, list, c)
	}
	if s.chains[asDigits] != 0 && !s.convertDigits(cells, list, c) {
		return false
	}
	return s.chains[asTime] == 0 || s.convertTimes(cells, list, c)
}

// set fills a cell in place, which is much faster than assigning a Cell.
func (cell *Cell) set(f field, kind Kind, bare bool, b []byte) {
	cell.Index = f.index()
	cell.Kind = kind
	cell.Bare = bare
	cell.Bytes = b
}

func (d *Decoder) convertTexts(cells Row, list []byte, c *Change) {
	for at := d.splitter.chains[asText]; at != 0; {
		f, cell := d.splitter.field(at), &cells[at.place()]
		at = f.next()
		cell.set(f, Text, true, f.value(list))
		if isBare(cell.Bytes) {
			continue
		}
		cell.Bare = false
		if !isASCIIWithoutNUL(cell.Bytes) {
			d.toUTF8(cell, c)
		}
	}
}

func (s *splitter) convertIntegers(cells Row, list []byte, c *Change) {
	for at := s.chains[asInteger]; at != 0; {
		f, cell := s.field(at), &cells[at.place()]
		at = f.next()
		b := f.value(list)
		t := c.Schema.Columns[f.index()].ColumnType
		start := len(c.arena)
		if len(b) == 8 && isShortDecimal(binary.BigEndian.Uint64(b), t.Scale) { // the usual case of appendInteger, without the call
			c.arena = text.AppendDecimal(c.arena, binary.BigEndian.Uint32(b[4:]), uint(t.Scale))
		} else {
			c.arena = t.appendInteger(c.arena, b)
		}
		cell.set(f, Number, true, c.arena[start:])
	}
}

// isShortDecimal reports whether text.AppendDecimal can write a number.
func isShortDecimal(n uint64, scale int) bool { return n < 1e8 && uint(scale) < 8 }

func (s *splitter) convertDigits(cells Row, list []byte, c *Change) (ok bool) {
	for at := s.chains[asDigits]; at != 0; {
		f, cell := s.field(at), &cells[at.place()]
		at = f.next()
		cell.set(f, Number, true, f.value(list))
		if isPlainNumber(cell.Bytes) {
			continue
		}
		start := len(c.arena)
		if c.arena, ok = AppendNumber(c.arena, cell.Bytes); !ok {
			return false
		}
		cell.Bytes = c.arena[start:]
	}
	return true
}

func (s *splitter) convertTimes(cells Row, list []byte, c *Change) (ok bool) {
	arena := c.arena
	for at := s.chains[asTime]; at != 0; {
		f := s.field(at)
		b := f.value(list)
		start := len(arena)
		isWhole := len(b) == len(TimeShape) && isWholeTime((*wholeTime)(b))
		if isWhole {
			arena = appendWholeTime(arena, (*wholeTime)(b))
		} else if arena, ok = appendTime(arena, b); !ok {
			return false
		}
		cells[at.place()].set(f, Time, isWhole, arena[start:])
		at = f.next()
	}
	c.arena = arena
	return true
}

func (d *Decoder) convertOthers(cells Row, list []byte, c *Change) {
	s := &d.splitter
	for at := s.chains[asOther]; at != 0; at = s.field(at).next() {
		f, cell := s.field(at), &cells[at.place()]
		cell.set(f, c.Schema.Columns[f.index()].Kind, false, f.value(list))
		switch cell.Kind {
		case Text:
			d.toUTF8(cell, c)
		case Float:
			start := len(c.arena)
			c.arena = strconv.AppendFloat(c.arena, readFloat(cell.Bytes), 'g', -1, 8*len(cell.Bytes))
			cell.Bytes = c.arena[start:]
		}
	}
}

// toUTF8 converts a cell from its column's character set, or makes it BadText.
func (d *Decoder) toUTF8(cell *Cell, c *Change) {
	set := c.Schema.Columns[cell.Index].charset
	if decoded, ok := d.text.Decode(set, cell.Bytes, &c.arena); ok {
		cell.Bytes = decoded
		return
	}
	cell.Kind = BadText
	if !set.HasDecoder() {
		c.NoDecoder = set.Problem().Error()
	}
}

func readFloat(b []byte) float64 {
	if len(b) == 4 {
		return float64(math.Float32frombits(binary.BigEndian.Uint32(b)))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(b))
}

// appendInteger reads big-endian bytes, which they are in either kind of trail.
func (c *ColumnType) appendInteger(dst, b []byte) []byte {
	var n uint64
	switch len(b) {
	case 8:
		n = binary.BigEndian.Uint64(b)
	case 4:
		n = uint64(binary.BigEndian.Uint32(b))
	default:
		n = uint64(binary.BigEndian.Uint16(b))
	}
	negative := c.signed && b[0] >= 0x80
	if negative {
		n = -(n | math.MaxUint64<<(8*len(b))) // the sign is extended first
	}
	if !negative && isShortDecimal(n, c.Scale) {
		return text.AppendDecimal(dst, uint32(n), uint(c.Scale))
	}
	var digits [20]byte
	return appendScaled(dst, strconv.AppendUint(digits[:0], n, 10), negative, c.Scale)
}

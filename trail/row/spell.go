package row

import (
	"encoding/binary"
	"math"
	"strconv"

	"logdump/trail/text"
)

// spell makes cells of the fields that were found in a list. New text goes into the
// change's arena. It fails if some bytes are not numbers or times.
func (d *Decoder) spell(cells Row, list []byte, c *Change) bool {
	l := &d.found
	for at := l.first[asNull]; at != 0; at = l.field(at).next() {
		cells[at.place()].set(l.field(at), Null, false, list[:0])
	}
	if l.first[asText] != 0 {
		d.spellTexts(cells, list, c)
	}
	if l.first[asInteger] != 0 {
		l.spellIntegers(cells, list, c)
	}
	if l.first[asBytes]|l.first[asOtherText]|l.first[asFloat] != 0 {
		d.spellRareKinds(cells, list, c)
	}
	return (l.first[asDigits] == 0 || l.spellDigits(cells, list, c)) && (l.first[asTime] == 0 || l.spellTimes(cells, list, c))
}

// set fills a cell in place, which is much faster than assigning a Cell.
func (cell *Cell) set(f field, kind Kind, bare bool, b []byte) {
	cell.Index, cell.Kind, cell.Bare, cell.Bytes = f.index(), kind, bare, b
}

func (d *Decoder) spellTexts(cells Row, list []byte, c *Change) {
	for at := d.found.first[asText]; at != 0; {
		f, cell := d.found.field(at), &cells[at.place()]
		at = f.next()
		if cell.set(f, Text, true, f.value(list)); text.IsBare(cell.Bytes) {
			continue
		}
		if cell.Bare = false; !text.IsASCII(cell.Bytes) {
			d.spellText(cell, c)
		}
	}
}

func (l *locator) spellIntegers(cells Row, list []byte, c *Change) {
	for at := l.first[asInteger]; at != 0; {
		f, cell := l.field(at), &cells[at.place()]
		b, start := f.value(list), len(c.arena)
		if at = f.next(); c.RawIntegers {
			cell.set(f, Number, true, b)
			continue
		}
		if t := c.Schema.Columns[f.index()].ColumnType; len(b) == 8 && binary.BigEndian.Uint64(b) < 1e8 && uint(t.Scale) < 8 {
			c.arena = text.AppendDecimal(c.arena, binary.BigEndian.Uint32(b[4:]), uint(t.Scale))
		} else {
			c.arena = t.appendInteger(c.arena, b)
		}
		cell.set(f, Number, true, c.arena[start:])
	}
}

func (l *locator) spellDigits(cells Row, list []byte, c *Change) (ok bool) {
	for at := l.first[asDigits]; at != 0; {
		f, cell := l.field(at), &cells[at.place()]
		at = f.next()
		if cell.set(f, Number, true, f.value(list)); !isPlainNumber(cell.Bytes) {
			start := len(c.arena)
			if c.arena, ok = AppendNumber(c.arena, cell.Bytes); !ok {
				return false
			}
			cell.Bytes = c.arena[start:]
		}
	}
	return true
}

func (l *locator) spellTimes(cells Row, list []byte, c *Change) (ok bool) {
	arena := c.arena
	for at := l.first[asTime]; at != 0; {
		f, start := l.field(at), len(arena)
		b := f.value(list)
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

func (d *Decoder) spellRareKinds(cells Row, list []byte, c *Change) {
	l := &d.found
	for _, stored := range [...]storage{asBytes, asOtherText, asFloat} {
		for at := l.first[stored]; at != 0; at = l.field(at).next() {
			f, cell, start := l.field(at), &cells[at.place()], len(c.arena)
			switch cell.set(f, c.Schema.Columns[f.index()].Kind, false, f.value(list)); stored {
			case asOtherText:
				d.spellText(cell, c)
			case asFloat:
				c.arena = appendFloat(c.arena, cell.Bytes)
				cell.Bytes = c.arena[start:]
			}
		}
	}
}

func (d *Decoder) spellText(v *Cell, c *Change) {
	set := c.Schema.Columns[v.Index].charset
	if decoded, ok := d.text.Decode(set, v.Bytes, &c.arena); ok {
		v.Bytes = decoded
		return
	}
	v.Kind = BadText
	if !set.HasDecoder() {
		c.NoDecoder = set.Problem()
	}
}

func appendFloat(dst, b []byte) []byte {
	if len(b) == 4 {
		return strconv.AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(b))), 'g', -1, 32)
	}
	return strconv.AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(b)), 'g', -1, 64)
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
		n = -(n | math.MaxUint64<<(8*len(b)))
	}
	if n < 1e8 && uint(c.Scale) < 8 && !negative {
		return text.AppendDecimal(dst, uint32(n), uint(c.Scale))
	}
	var digits [20]byte
	return appendScaled(dst, strconv.AppendUint(digits[:0], n, 10), negative, c.Scale)
}

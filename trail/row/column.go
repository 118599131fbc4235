package row

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"logdump/trail"
	"logdump/trail/text"
)

// Column is a column with what it takes to decode its values.
type Column struct {
	*trail.Column
	// Kind is that of its values, NULL and bad text aside.
	Kind Kind
	// Padded says that blanks at the end of a value are filler.
	Padded bool

	counted bool // the value starts with its own length
	width   int  // of a binary integer or float
	signed  bool
	charset *Charset
}

// newColumn reads GoldenGate's codes for data types and sub-types.
func newColumn(def *trail.Column, charset *Charset) Column {
	c := Column{Column: def, Kind: Opaque, counted: def.HasOwnLength(), charset: charset}
	switch t := def.Type; {
	case 0 <= t && t <= 2, 64 <= t && t <= 66:
		c.Padded = t < 64 || def.SubType == 5
		switch def.SubType {
		case 0, 5:
			c.Kind = Text
		case 1:
			c.Kind, c.charset = Text, utf16Charset
		case 7:
			c.Kind, c.charset = Text, utf8Charset
		case 2, 3, 27, 37:
			c.Kind = Number
		case 4:
			c.Kind = Binary
		}
	case 130 <= t && t <= 135 && -maxScale <= def.Scale && def.Scale <= maxScale:
		c.Kind, c.width, c.signed = Number, 2<<((t-130)/2), t%2 == 0
	case t == 142, t == 143:
		c.Kind, c.width = Float, 4<<(t-142)
	case t == 191, t == 192:
		c.Kind = Time
	}
	return c
}

// KindOf returns the kind of a column's values.
func KindOf(def trail.Column) Kind { return newColumn(&def, nil).Kind }

// IsSingle reports whether the column holds 4-byte floats.
func (c *Column) IsSingle() bool { return c.Kind == Float && c.width == 4 }

// WhyBytes says why a value of this column is shown in hex, unless it is simply binary.
func (c *Column) WhyBytes(v Value) string {
	switch {
	case v.Kind == Opaque:
		return fmt.Sprintf("data type %d, sub-type %d, is not known", c.Type, c.SubType)
	case v.Kind != BadText:
		return ""
	case c.charset == nil:
		return "the character set is not known; name it with CHARSET"
	}
	return "not valid " + c.charset.Name
}

// unwrap checks a stored value's lengths, and makes v its bare bytes.
// An error means that the definition does not fit.
func (c *Column) unwrap(stored []byte, order trail.ByteOrder, v *Value) error {
	if stored[0] != 0 { // the image has checked the null indicator
		v.Kind, v.Bytes = Null, nil
		return nil
	}
	b := stored[2:]
	switch {
	case c.counted:
		if len(b) < 2 || int(order.Uint16(b)) != len(b)-2 {
			return errors.New("its own length does not match the column's")
		}
		b = b[2:]
	case c.width > 0 && len(b) != c.width:
		return fmt.Errorf("it has %d bytes, not %d", len(b), c.width)
	case c.Kind == Text && len(b) > max(c.InternalLength, c.ExternalLength, c.BinaryLength):
		return fmt.Errorf("it has %d bytes, not %d", len(b), c.InternalLength)
	}
	v.Kind, v.Bytes = c.Kind, b
	return nil
}

// spell turns bare bytes into the value that they stand for, using arena for new text.
func (c *Column) spell(v *Value, arena *[]byte) error {
	b, start := v.Bytes, len(*arena)
	var ok bool
	switch {
	case v.Kind == Text:
		if v.Bytes, ok = c.charset.decode(b); !ok {
			v.Kind, v.Bytes = BadText, b
		}
		return nil
	case v.Kind == Number && c.width > 0:
		*arena = c.appendInteger(*arena, b)
	case v.Kind == Number:
		if *arena, ok = AppendNumber(*arena, b); !ok {
			return errors.New("it is no number")
		}
	case v.Kind == Time:
		if *arena, ok = appendTime(*arena, b); !ok {
			return errors.New("it is no date or time")
		}
	case v.Kind == Float && c.width == 4:
		*arena = strconv.AppendFloat(*arena, float64(math.Float32frombits(binary.BigEndian.Uint32(b))), 'g', -1, 32)
	case v.Kind == Float:
		*arena = strconv.AppendFloat(*arena, math.Float64frombits(binary.BigEndian.Uint64(b)), 'g', -1, 64)
	default:
		return nil
	}
	v.Bytes = (*arena)[start:]
	return nil
}

// appendInteger reads big-endian bytes, which they are in either kind of trail.
func (c *Column) appendInteger(dst, b []byte) []byte {
	var n uint64
	negative := c.signed && b[0] >= 0x80
	if negative {
		n = math.MaxUint64
	}
	for _, next := range b {
		n = n<<8 | uint64(next)
	}
	if negative {
		n = -n
	} else if c.Scale == 0 {
		return strconv.AppendUint(dst, n, 10)
	}
	var digits [20]byte
	return appendScaled(dst, strconv.AppendUint(digits[:0], n, 10), negative, c.Scale)
}

// timeShape is a whole date and time. A value may be the start or the end of it.
const timeShape = "0000-00-00:00:00:00"

func appendTime(dst, b []byte) ([]byte, bool) {
	for len(b) > 0 && b[len(b)-1]&^' ' == 0 { // blanks and NULs
		b = b[:len(b)-1]
	}
	const hourAt = len("0000-00-00:")
	hasDate := fitsShape(b, timeShape)
	if len(b) < 4 || !text.IsPlain(b) || !hasDate && !fitsShape(b, timeShape[hourAt:]) {
		return dst, false
	}
	dst = append(dst, b...)
	if hasDate && len(b) > hourAt {
		dst[len(dst)-len(b)+hourAt-1] = ' '
	}
	return dst, true
}

func fitsShape(b []byte, shape string) bool {
	for i, c := range b[:min(len(b), len(shape))] {
		if c-'0' <= 9 {
			c = '0'
		}
		if c != shape[i] && (c != ' ' || shape[i] != ':') {
			return false
		}
	}
	return true
}

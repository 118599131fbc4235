package charset

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"logdump/trail/text"
)

// Decoder turns text into UTF-8. It belongs to one goroutine, and the zero value is ready.
type Decoder struct {
	sets         []*Charset // few, so a search beats a map
	transformers []transform.Transformer
}

// Decode returns b as UTF-8, or false if it is not text in that set. The result
// is b itself where that will do, and otherwise is appended to *arena.
func (d *Decoder) Decode(c *Charset, b []byte, arena *[]byte) ([]byte, bool) {
	switch {
	case c == nil:
		return b, text.IsPlain(b)
	case c.surrogates:
		return decodeCESU8(b, arena)
	case c.encoding == unicode.UTF8:
		return b, utf8.Valid(b)
	case c.extendsASCII && text.IsASCII(b):
		return b, true
	case c.encoding == nil:
		return b, false
	}
	const growth = 3 // no byte of any set becomes more bytes than this in UTF-8
	start := len(*arena)
	*arena = slices.Grow(*arena, growth*len(b)+utf8.UTFMax)
	t := d.transformer(c)
	t.Reset()
	n, _, err := t.Transform((*arena)[start:cap(*arena)], b, true)
	*arena = (*arena)[:start+n]
	decoded := (*arena)[start:]
	if err != nil || !bytes.Contains(decoded, []byte("\ufffd")) {
		return decoded, err == nil
	}
	// Decoders put U+FFFD for bad bytes. The text is good only if the source had that character, as a round trip shows.
	again, ok := c.Encode(string(decoded))
	return decoded, ok && bytes.Equal(again, b)
}

func (d *Decoder) transformer(c *Charset) transform.Transformer {
	i := slices.Index(d.sets, c)
	if i < 0 {
		i = len(d.sets)
		d.sets = append(d.sets, c)
		d.transformers = append(d.transformers, c.encoding.NewDecoder().Transformer)
	}
	return d.transformers[i]
}

// Decode is Decoder.Decode for text that is met once.
func (c *Charset) Decode(b []byte) ([]byte, bool) { return new(Decoder).Decode(c, b, new([]byte)) }

// Encode returns the bytes in which the set stores a text, or false if it cannot, or they are not known.
func (c *Charset) Encode(s string) ([]byte, bool) {
	switch {
	case c == nil:
		return []byte(s), text.IsPlain(s)
	case c.extendsASCII && text.IsASCII([]byte(s)):
		return []byte(s), true
	case c.encoding == nil || !utf8.ValidString(s):
		return nil, false
	case c.surrogates:
		return encodeCESU8(s), true
	}
	encoded, err := c.encoding.NewEncoder().Bytes([]byte(s))
	return encoded, err == nil
}

// decodeCESU8 joins the surrogate pairs, for which x/text has nothing.
func decodeCESU8(b []byte, arena *[]byte) ([]byte, bool) {
	if utf8.Valid(b) {
		return b, true
	}
	// A surrogate is stored as UTF-8 would store it, in three bytes.
	surrogate := func(b []byte) rune {
		if b[0] != 0xed || b[1]&0xc0 != 0x80 || b[2]&0xc0 != 0x80 {
			return 0
		}
		return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f)
	}
	start := len(*arena)
	for len(b) > 0 {
		if len(b) >= 6 {
			if r := utf16.DecodeRune(surrogate(b), surrogate(b[3:])); r != utf8.RuneError {
				*arena = utf8.AppendRune(*arena, r)
				b = b[6:]
				continue
			}
		}
		*arena = append(*arena, b[0])
		b = b[1:]
	}
	return (*arena)[start:], utf8.Valid((*arena)[start:])
}

func encodeCESU8(s string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		if utf16.IsSurrogate(rune(unit)) {
			b = append(b, 0xed, 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
		} else {
			b = utf8.AppendRune(b, rune(unit))
		}
	}
	return b
}

package mask

import (
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"logdump/trail/charset"
)

const planeSize = 1 << 16

// class is characters that can stand for each other: they take as many bytes, and all are printable or none is.
type class struct {
	first rune
	size  uint32
	runes []rune // nil if they are consecutive
}

func (c *class) at(place uint32) rune {
	if c.runes == nil {
		return c.first + rune(place)
	}
	return c.runes[place]
}

// alphabet sorts the characters of Unicode's first plane into classes.
type alphabet []struct {
	class *class
	place uint32
}

// higherPlanes has one class for each plane after the first, by its number.
var higherPlanes = func() (planes [unicode.MaxRune/planeSize + 1]class) {
	for i := range planes {
		planes[i] = class{first: rune(i * planeSize), size: planeSize}
	}
	return planes
}()

func (a alphabet) find(r rune) (*class, uint32) {
	if r >= planeSize {
		return &higherPlanes[r/planeSize], uint32(r % planeSize)
	}
	return a[r].class, a[r].place
}

var asciiAlphabet = newAlphabet(utf8.RuneSelf, nil)

var alphabets sync.Map // *charset.Charset to func() alphabet

// alphabetOf returns the classes for text that is stored as Unicode, or in that set.
func alphabetOf(legacy *charset.Charset) alphabet {
	if legacy.IsUnicode() || !legacy.HasDecoder() {
		legacy = nil
	}
	once, known := alphabets.Load(legacy)
	if !known {
		once, _ = alphabets.LoadOrStore(legacy, sync.OnceValue(func() alphabet { return newAlphabet(planeSize, legacy) }))
	}
	return once.(func() alphabet)()
}

func newAlphabet(size rune, legacy *charset.Charset) alphabet {
	type traits struct {
		inUTF8, inLegacy int // bytes
		graphic, isNUL   bool
	}
	a, classes := make(alphabet, size), map[traits]*class{}
	for r := range size {
		if utf16.IsSurrogate(r) {
			continue
		}
		t := traits{inUTF8: utf8.RuneLen(r), graphic: unicode.IsGraphic(r), isNUL: r == 0}
		if legacy != nil && r >= utf8.RuneSelf {
			t.inLegacy = storedLength(legacy, r)
		}
		if classes[t] == nil {
			classes[t] = &class{first: r}
		}
		c := classes[t]
		a[r].class, a[r].place = c, c.size
		c.runes = append(c.runes, r)
		c.size++
	}
	return a
}

// storedLength returns 0 for a character that the set cannot store and give back.
func storedLength(set *charset.Charset, r rune) int {
	stored, ok := set.Encode(string(r))
	if !ok {
		return 0
	}
	if back, ok := set.Decode(stored); !ok || string(back) != string(r) {
		return 0
	}
	return len(stored)
}

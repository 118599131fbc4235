package filter

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"logdump/trail/row"
)

// Like holds for values that match a pattern of SQL's or, with matches false,
// for those that do not. Escape is 0 for none. Padding counts, as in SQL.
func Like(pattern string, escape rune, matches bool) (Predicate, error) {
	g, err := newGlob(pattern, '%', '_', escape)
	return g.predicate(matches, false), err
}

// glob is a pattern, cut at its wildcards for any text.
type glob [][]byte

// anyCharacter stands in a glob for the wildcard for one character. It is not UTF-8.
const anyCharacter = 0xff

func newGlob(pattern string, anyText, anyOne, escape rune) (glob, error) {
	g, escaped := glob{nil}, false
	for _, r := range pattern {
		switch last := &g[len(g)-1]; {
		case !escaped && r == escape && escape != 0:
			escaped = true
		case !escaped && r == anyText:
			g = append(g, nil)
		case !escaped && r == anyOne:
			*last = append(*last, anyCharacter)
		default:
			*last, escaped = utf8.AppendRune(*last, r), false
		}
	}
	if escaped {
		return g, errors.New("the pattern ends in its escape character")
	}
	return g, nil
}

// match takes each part at the first place that it fits, which loses no match.
func (g glob) match(b []byte) bool {
	b, ok := cutPart(b, g[0])
	for i := 1; ok && i < len(g); i++ {
		b, ok = seekPart(b, g[i], i == len(g)-1)
	}
	return ok && len(b) == 0
}

func cutPart(b, part []byte) (rest []byte, ok bool) {
	for _, c := range part {
		size := 1
		switch {
		case len(b) == 0 || c != anyCharacter && c != b[0]:
			return nil, false
		case c == anyCharacter:
			_, size = utf8.DecodeRune(b)
		}
		b = b[size:]
	}
	return b, true
}

// seekPart returns what follows the first match of part or, with atEnd, that at the end of b.
func seekPart(b, part []byte, atEnd bool) (rest []byte, ok bool) {
	switch plain := bytes.IndexByte(part, anyCharacter) < 0; {
	case plain && atEnd:
		return nil, bytes.HasSuffix(b, part)
	case plain:
		_, rest, ok = bytes.Cut(b, part)
		return rest, ok
	}
	for at := range string(b) {
		if rest, ok = cutPart(b[at:], part); ok && (!atEnd || len(rest) == 0) {
			return rest, true
		}
	}
	return nil, false
}

func (g glob) predicate(matches, trimmed bool) Predicate {
	return Predicate{
		accepts: func(kind row.Kind) error {
			if kind == row.Binary {
				return errors.New("a pattern does not apply to binary data; FILTER HEX searches it")
			}
			return nil
		},
		bind: func(m *matcher) judge {
			return func(v *Value) verdict {
				switch {
				case v.Kind == row.Null:
					return no
				case v.IsBytes():
					return m.incomparable(row.ErrOtherType, v)
				case trimmed && v.Kind == row.Text:
					return verdictOf(g.match(v.Trimmed(v.padded()).Bytes) == matches)
				}
				return verdictOf(g.match(v.Bytes) == matches)
			}
		},
	}
}

package text

import (
	"bytes"
	"errors"
	"unicode/utf8"
)

// Glob is a pattern with wildcards, cut into pieces at those that stand for any text.
type Glob [][]byte

// anyCharacter stands in a Glob for the wildcard for one character. It is not UTF-8, so no pattern holds it.
const anyCharacter = 0xff

// NewGlob reads a pattern in which * stands for any text, and ? for one character.
func NewGlob(pattern string) Glob {
	g, _ := compileGlob(pattern, '*', '?', 0) // only an escape can be wrong
	return g
}

// NewLike reads a pattern of SQL's LIKE. Escape is 0 for none.
func NewLike(pattern string, escape rune) (Glob, error) {
	return compileGlob(pattern, '%', '_', escape)
}

func compileGlob(pattern string, anyText, anyOne, escape rune) (Glob, error) {
	g := Glob{nil}
	escaped := false
	for _, r := range pattern {
		last := &g[len(g)-1]
		switch {
		case escaped:
			*last = utf8.AppendRune(*last, r)
			escaped = false
		case r == escape && escape != 0:
			escaped = true
		case r == anyText:
			g = append(g, nil)
		case r == anyOne:
			*last = append(*last, anyCharacter)
		default:
			*last = utf8.AppendRune(*last, r)
		}
	}
	if escaped {
		return g, errors.New("the pattern ends in its escape character")
	}
	return g, nil
}

// Match reports whether the pattern stands for all of b. It takes each piece
// at the first place where it fits, which loses no match.
func (g Glob) Match(b []byte) bool {
	b, ok := cutPiece(b, g[0])
	for i := 1; ok && i < len(g); i++ {
		b, ok = seekPiece(b, g[i], i == len(g)-1)
	}
	return ok && len(b) == 0
}

// cutPiece returns what follows a piece at the start of b.
func cutPiece(b, piece []byte) (rest []byte, ok bool) {
	for _, c := range piece {
		size := 1
		switch {
		case len(b) == 0:
			return nil, false
		case c == anyCharacter:
			_, size = utf8.DecodeRune(b)
		case c != b[0]:
			return nil, false
		}
		b = b[size:]
	}
	return b, true
}

// seekPiece returns what follows the first match of a piece or, with atEnd, the one at the end of b.
func seekPiece(b, piece []byte, atEnd bool) (rest []byte, ok bool) {
	if bytes.IndexByte(piece, anyCharacter) < 0 {
		if atEnd {
			return nil, bytes.HasSuffix(b, piece)
		}
		_, rest, ok = bytes.Cut(b, piece)
		return rest, ok
	}
	for at := range string(b) {
		rest, ok = cutPiece(b[at:], piece)
		if ok && (!atEnd || len(rest) == 0) {
			return rest, true
		}
	}
	return nil, false
}

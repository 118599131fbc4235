package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
	"github.com/dustin/go-humanize"

	"logdump/trail/text"
)

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// numeral takes a word that starts like a number, with any groups of thousands after it.
func numeral(tokens *lexer.PeekingLexer) (string, error) {
	first := tokens.Peek()
	if digits := strings.TrimLeft(first.Value, "+-"); first.Type != word || digits == "" || !isDigits(digits[:1]) {
		return "", participle.NextMatch
	}
	return withThousands(tokens), nil
}

// withThousands takes a word, and the groups of digits that commas join to it.
func withThousands(tokens *lexer.PeekingLexer) string {
	first := tokens.Next()
	for typed := first.Value; ; {
		before := tokens.MakeCheckpoint()
		comma, group := tokens.Next(), tokens.Next()
		touches := !group.EOF() && group.Pos.Offset == first.Pos.Offset+len(typed)+1
		if comma.Value != "," || !touches || !isDigits(group.Value[:1]) {
			tokens.LoadCheckpoint(before)
			return typed
		}
		typed += "," + group.Value
	}
}

// parseInteger reads a decimal number, also with leading zeros or commas between thousands.
func parseInteger(typed string) (int64, error) {
	n, err := strconv.ParseInt(text.Ungroup(typed), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, Errorf("%s is too large", Excerpt(typed))
	case err != nil:
		return 0, Errorf("%s is not a whole number", Excerpt(typed))
	}
	return n, nil
}

func parseNatural(typed string) (int64, error) {
	n, err := parseInteger(typed)
	if n < 0 {
		return 0, Errorf("%s is negative", Excerpt(typed))
	}
	return n, err
}

// Integer is a whole number of either sign.
type Integer struct{ Value int64 }

// Parse implements participle.Parseable.
func (n *Integer) Parse(tokens *lexer.PeekingLexer) error {
	typed, err := numeral(tokens)
	if err == nil {
		n.Value, err = parseInteger(typed)
	}
	return err
}

// Number is a whole number from 0 on.
type Number struct{ Value int64 }

// Parse implements participle.Parseable.
func (n *Number) Parse(tokens *lexer.PeekingLexer) error {
	typed, err := numeral(tokens)
	if err == nil {
		n.Value, err = parseNatural(typed)
	}
	return err
}

// Or returns the number, or otherwise if none was typed.
func (n *Number) Or(otherwise int64) int64 {
	if n == nil {
		return otherwise
	}
	return n.Value
}

// Within fails if a number was typed that lies outside those bounds.
func (n *Number) Within(least, most int64) error {
	switch {
	case n == nil:
	case n.Value < least:
		return Errorf(`"%d" is too small: the least is %d`, n.Value, least)
	case n.Value > most:
		return Errorf(`"%d" is too large: the most is %d`, n.Value, most)
	}
	return nil
}

// Size is a number of bytes, such as 10GB or 512 MiB.
type Size struct{ Bytes int64 }

// Parse implements participle.Parseable.
func (s *Size) Parse(tokens *lexer.PeekingLexer) error {
	typed, err := numeral(tokens)
	if err != nil {
		return err
	}
	if unit := tokens.Peek(); unit.Type == word && !isDigits(unit.Value[:1]) {
		if _, err := humanize.ParseBytes("1" + unit.Value); err == nil {
			typed += tokens.Next().Value
		}
	}
	digits := strings.TrimRightFunc(typed, func(r rune) bool { return r > '9' }) // without the unit
	bytes, err := humanize.ParseBytes(typed)
	s.Bytes = int64(bytes)
	isSize := err == nil && 0 < bytes && bytes <= math.MaxInt64/2
	hasStrayComma := strings.Contains(text.Ungroup(digits), ",") // ParseBytes would read 1,5GB as 15GB
	if !isSize || hasStrayComma {
		return Errorf("%s is not a size such as 10GB", Excerpt(typed))
	}
	return nil
}

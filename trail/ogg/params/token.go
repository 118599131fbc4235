package params

import (
	"slices"
	"strings"
)

// tokens cuts the text of a parameter into words, commas and lists, and reports whether its parentheses match.
// A word may be a string, or a name with quoted parts. A list is all that stands in one pair of parentheses.
func tokens(value string) (all []string, ok bool) {
	all = make([]string, 0, 8)
	for s := strings.TrimLeft(value, " \n"); s != ""; {
		n := tokenLength(s)
		if n == 0 {
			return nil, false
		}
		all = append(all, s[:n])
		s = strings.TrimLeft(s[n:], " \n")
	}
	return all, true
}

// tokenLength returns 0 if s starts with a parenthesis that has no match.
func tokenLength(s string) int {
	if s[0] == ',' {
		return 1
	}
	depth := 0
	for n := 0; n < len(s); n++ {
		switch c := s[n]; {
		case c == '\'', c == '"':
			n += strings.IndexByte(s[n+1:], c) + 1
		case depth == 0 && endsWord(c), depth == 0 && c == '(' && n > 0:
			return n
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth == 0 {
				return n + 1
			}
		}
	}
	if depth > 0 {
		return 0
	}
	return len(s)
}

func endsWord(c byte) bool { return strings.IndexByte(" \n,)", c) >= 0 }

func isComma(token string) bool { return token == "," }
func isList(token string) bool  { return token[0] == '(' }
func isWord(token string) bool  { return !isComma(token) && !isList(token) }

// itemsOf returns the tokens inside a list, without the commas.
func itemsOf(list string) []string {
	items, _ := tokens(list[1 : len(list)-1]) // its parentheses match, or it would not be a list
	return slices.DeleteFunc(items, isComma)
}

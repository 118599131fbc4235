package params

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail/tablename"
)

// NameOf returns a name from a trail for a parameter file, or fails if GoldenGate would misread it.
func NameOf(parts ...string) (tablename.Name, error) {
	for _, part := range parts {
		// Quotes do not protect against wildcards, and comments are stripped before them.
		special := strings.ContainsAny(part, `"*?\`) || strings.Contains(part, "--")
		if part == "" || special || !isPrintable(part) {
			return nil, fmt.Errorf("the name %q cannot be written safely in a parameter file", part)
		}
	}
	return tablename.Exact(parts...), nil
}

func isPrintable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

// parseName returns nil for what GoldenGate does not take as a name, and for one with a variable.
func parseName(word string) tablename.Name {
	if !isPrintable(word) || strings.HasPrefix(word, "?") || strings.Contains(word, "${") {
		return nil
	}
	name := tablename.Parse(word)
	for _, part := range name {
		if part.Text == "" || !part.Quoted && strings.ContainsFunc(part.Text, needsQuotes) {
			return nil
		}
	}
	// Parse also takes single quotes, and quotes around a piece of a part, which GoldenGate does not. String spells those otherwise.
	if len(name) > 3 || strings.ContainsAny(word, `"'`) && name.String() != word {
		return nil
	}
	return name
}

func needsQuotes(r rune) bool {
	inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	return !inWord && !strings.ContainsRune("_$#*?-@", r)
}

// nameError quotes nothing, as any word may be a password.
func nameError(at Place, keyword string) error {
	return at.Errorf("what follows %s is not understood: it takes one name, in UTF-8, with no variable such as ${NAME} or ?NAME, "+
		"and with double quotes around special characters", keyword)
}

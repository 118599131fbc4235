package params

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail/tablename"
	"logdump/trail/text"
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
	// Commands also take single quotes, and quotes around a piece of a part. Those do not read back.
	if len(name) > 3 || strings.ContainsAny(word, `"'`) && name.String() != word {
		return nil
	}
	return name
}

func needsQuotes(r rune) bool {
	inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	return !inWord && !strings.ContainsRune("_$#*?-@", r)
}

// variable finds GoldenGate's own ?NAME, and those that a deployment script fills in.
var variable = text.LazyRegexp(`^\?|\$\{|\{\{|%\w+%`)

// nameError says why a word was refused as the name after a keyword. It quotes nothing, as any word may be a password.
func nameError(at Place, keyword, word string) error {
	switch {
	case variable().MatchString(word):
		return at.Errorf("the name after %s has a variable, such as ${NAME} or ?NAME, which logdump cannot resolve: "+
			"use a copy of the file with the value in its place", keyword)
	case !utf8.ValidString(word):
		return at.Errorf("the name after %s is not understood; outside ASCII, the file must be in UTF-8", keyword)
	}
	return at.Errorf("the name after %s is not understood: it takes one name; look for a stray dot, or a character that needs double quotes", keyword)
}

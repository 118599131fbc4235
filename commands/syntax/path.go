package syntax

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"logdump/trail/text"
)

// Path is a file's path among other arguments. One with a blank, a comma or a ! needs quotes.
type Path struct{ Value string }

// Parse implements participle.Parseable.
func (p *Path) Parse(tokens *lexer.PeekingLexer) error {
	if first := tokens.Peek().Value; first == ">" || first == "|" {
		return participle.NextMatch // a shell's redirection, typed out of habit
	}
	var t Text
	inBrackets := false // where ! negates, as in aa00000[!0]
	err := t.join(tokens, func(next *lexer.Token) bool {
		stop := next.Value == "," || next.Value == "!" && !inBrackets
		inBrackets = strings.HasSuffix(next.Value, "[")
		return stop
	})
	p.Value = t.Path()
	if err == nil && p.Value == "" {
		return Errorf("the path is empty")
	}
	return err
}

// Target is the path after TO. One that reads as a Point is refused, as TO was then typed for UNTIL.
type Target struct{ Path }

// Parse implements participle.Parseable.
func (t *Target) Parse(tokens *lexer.PeekingLexer) error {
	first, before := tokens.Peek(), tokens.MakeCheckpoint()
	var point Point
	isPoint := first.Type == word && (point.Parse(tokens) == nil || isDigits(first.Value))
	tokens.LoadCheckpoint(before)
	if isPoint {
		return Errorf("TO takes a path, and %s reads as a point of the trail: a stretch ends with UNTIL, and such a path needs quotes", Excerpt(first.Value))
	}
	return t.Path.Parse(tokens)
}

// Paths returns the values of a list of paths.
func Paths(paths []Path) []string {
	values := make([]string, len(paths))
	for i, path := range paths {
		values[i] = path.Value
	}
	return values
}

var variable = text.LazyRegexp(`\$(\w+|\{\w+\})`)

// Path returns the text as a file's path, with ~ and $NAME replaced. A name that is
// not set stays, and so does all of the path if a file has that very name.
func (t Text) Path() string {
	path := t.WithHome()
	if !strings.Contains(path, "$") {
		return path
	}
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	return variable().ReplaceAllStringFunc(path, func(name string) string {
		return cmp.Or(os.Getenv(strings.Trim(name, "${}")), name)
	})
}

// WithHome returns the text, with a leading ~ as the home folder.
func (t Text) WithHome() string {
	rest, ok := strings.CutPrefix(t.Value, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return t.Value
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, rest)
	}
	return t.Value
}

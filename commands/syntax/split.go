// Package syntax turns what people type into values: it cuts a line into
// commands and tokens, and has the parts that command grammars are made of.
package syntax

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"logdump/trail/text"
)

// The types of token. A token's Value is as typed, quotes included.
const (
	word lexer.TokenType = iota + 1
	quoted
	punctuation
)

// maxTokens is well above a shell's expansion of a wildcard over a long series.
const maxTokens = 100_000

// Statement is one command of a line.
type Statement struct {
	// Name is the first word, and Text what follows it.
	Name, Text string

	tokens []lexer.Token // of Text, with offsets into it
	err    error
}

func (s Statement) String() string { return strings.TrimSpace(s.Name + " " + s.Text) }

// Split yields the commands of a line, without empty ones and without its remark.
func Split(line string) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		for line != "" {
			var s Statement
			s, line = cutStatement(line)
			if s.Name != "" && !yield(s) {
				return
			}
		}
	}
}

func endsWord(r rune) bool { return r == ';' || text.IsBlank(r) }

// endsName lets a comma follow a command's name, as in the manual's "COUNT, DETAIL".
func endsName(r rune) bool { return r == ',' || endsWord(r) }

func cutStatement(line string) (s Statement, rest string) {
	line = strings.TrimLeftFunc(line, text.IsBlank)
	if strings.HasPrefix(line, "--") || strings.HasPrefix(line, "#") {
		return s, ""
	}
	end := strings.IndexFunc(line, endsName)
	if end < 0 || line[0] == ',' {
		return Statement{Name: line}, ""
	}
	s.Name = line[:end]
	rest = s.takeArguments(strings.TrimLeftFunc(strings.TrimPrefix(line[end:], ","), text.IsBlank))
	return s, rest
}

// takeArguments cuts tokens from a line, up to its end, a semicolon or a remark. It returns what follows a semicolon.
func (s *Statement) takeArguments(line string) string {
	for end := 0; ; {
		s.Text = line[:end]
		rest := strings.TrimLeftFunc(line[end:], text.IsBlank)
		at := len(line) - len(rest)
		startsWord := at > end || at == 0
		if rest == "" || startsWord && s.startsRemark(rest) {
			return ""
		}
		if rest[0] == ';' {
			return rest[1:]
		}
		kind, size := s.nextToken(rest)
		end = at + size
		if len(s.tokens) < maxTokens {
			s.tokens = append(s.tokens, lexer.Token{Type: kind, Value: rest[:size], Pos: lexer.Position{Offset: at}})
		} else if s.err == nil {
			s.err = fmt.Errorf("the command has more than %d words", maxTokens)
		}
	}
}

// startsRemark reports whether typed starts with -- or # as a word of its own, or with --- where no text is expected.
func (s *Statement) startsRemark(typed string) bool {
	if strings.HasPrefix(typed, "---") && !s.expectsText() {
		return true
	}
	rest, ok := strings.CutPrefix(typed, "--")
	if !ok {
		rest, ok = strings.CutPrefix(typed, "#")
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && (rest == "" || text.IsBlank(first))
}

// expectsText reports whether the next word is the user's own, whatever it looks like.
func (s *Statement) expectsText() bool {
	if n := len(s.tokens); n > 0 {
		last := s.tokens[n-1]
		needsOperand := last.Type == punctuation && last.Value != "!" && last.Value != ")"
		if needsOperand || s.followsString() {
			return true
		}
	}
	return strings.EqualFold(s.Name, "X") || strings.EqualFold(s.Name, "WRITELOG")
}

func (s *Statement) followsString() bool {
	last := s.tokens[len(s.tokens)-1].Value
	return strings.EqualFold(last, "STRING") || strings.EqualFold(last, "BOTH")
}

// closingQuote returns "" for what opens no quote. It knows the curly quotes that documents and chat programs put in.
func closingQuote(opening rune) string {
	switch opening {
	case '"', '\'':
		return string(opening)
	case '“':
		return "”"
	case '‘':
		return "’"
	}
	return ""
}

func (s *Statement) nextToken(typed string) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(typed)
	if closing := closingQuote(first); closing != "" {
		for at := size; ; at += len(closing) { // a doubled quote stands for one
			next := strings.Index(typed[at:], closing)
			if next < 0 {
				s.err = fmt.Errorf("the quote in %s is not closed", Excerpt(typed))
				return quoted, len(typed)
			}
			at += next + len(closing)
			if !strings.HasPrefix(typed[at:], closing) {
				return quoted, at
			}
		}
	}
	if size := s.slashedLength(typed); size > 0 {
		return quoted, size
	}
	for _, mark := range [...]string{"==", "<>", "!=", "<=", ">=", "=", "<", ">", "!", ",", "(", ")"} {
		if strings.HasPrefix(typed, mark) {
			return punctuation, len(mark)
		}
	}
	for i, r := range typed {
		// A quote inside a word is a letter, as in O'Brien, unless it opens a part of a name.
		opensPart := r == '"' && typed[i-1] == '.'
		if endsWord(r) || strings.ContainsRune("=<>!,()", r) || opensPart {
			return word, i
		}
	}
	return word, len(typed)
}

// slashedLength returns the length of the /text/ that typed starts with, or 0. Slashes are quotes only
// in FILTER [INCLUDE] STRING. Elsewhere they belong to a path.
func (s *Statement) slashedLength(typed string) int {
	isStringWord := func(t lexer.Token) bool { return strings.EqualFold(t.Value, "STRING") }
	if typed[0] != '/' || !slices.ContainsFunc(s.tokens[:min(len(s.tokens), 2)], isStringWord) {
		return 0
	}
	if last := s.tokens[len(s.tokens)-1]; !s.followsString() && last.Value != "," {
		return 0
	}
	for i := 1; i < len(typed); i++ {
		next, _ := utf8.DecodeRuneInString(typed[i+1:])
		if typed[i] == '/' && (i+1 == len(typed) || endsName(next)) {
			return i + 1
		}
	}
	return 0
}

// Excerpt quotes what was typed for an error message, shortened to fit a line.
func Excerpt(typed string) string {
	const longest = 60
	if runes := []rune(typed); len(runes) > longest {
		typed = string(runes[:longest]) + "..."
	}
	if strings.ContainsAny(typed, `"'`) {
		return typed
	}
	return `"` + typed + `"`
}

// Quote returns text as one word that Split reads back unchanged.
func Quote(typed string) string {
	if typed != "" && !strings.ContainsFunc(typed, func(r rune) bool { return endsWord(r) || r == ',' }) {
		return typed
	}
	return `"` + strings.ReplaceAll(typed, `"`, `""`) + `"`
}

// Unquoted returns the text, without the quotes if it is one quoted string.
func (s Statement) Unquoted() string {
	if len(s.tokens) == 1 && s.err == nil {
		return unquote(&s.tokens[0])
	}
	return s.Text
}

// Package syntax turns what people type into values: it cuts a line into
// commands and tokens, and has the parts that command grammars are made of.
package syntax

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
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

// isBlank includes what editors add unseen: a byte-order mark, a space of no width, and DOS's end of file.
func isBlank(r rune) bool {
	return (r <= ' ' || r > '~') && (unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a')
}

func endsWord(r rune) bool { return r == ';' || isBlank(r) }

// endsName lets a comma follow a command's name, as in the manual's "COUNT, DETAIL".
func endsName(r rune) bool { return r == ',' || endsWord(r) }

func cutStatement(line string) (s Statement, rest string) {
	line = strings.TrimLeftFunc(line, isBlank)
	if strings.HasPrefix(line, "--") || strings.HasPrefix(line, "#") {
		return s, ""
	}
	end := strings.IndexFunc(line, endsName)
	if end < 0 || line[0] == ',' {
		return Statement{Name: line}, ""
	}
	s.Name, line = line[:end], strings.TrimLeftFunc(strings.TrimPrefix(line[end:], ","), isBlank)
	for at, end := 0, 0; ; {
		rest = strings.TrimLeftFunc(line[end:], isBlank)
		at = len(line) - len(rest)
		if remark := (at > end || at == 0) && s.startsRemark(rest); remark || rest == "" || rest[0] == ';' {
			s.Text = line[:end]
			if remark || rest == "" {
				return s, ""
			}
			return s, rest[1:]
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

func (s *Statement) startsRemark(text string) bool {
	if strings.HasPrefix(text, "---") && !s.expectsText() {
		return true
	}
	rest, ok := strings.CutPrefix(text, "--")
	if !ok {
		rest, ok = strings.CutPrefix(text, "#")
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && (rest == "" || isBlank(first))
}

// expectsText reports whether the next word is the user's own, whatever it looks like.
func (s *Statement) expectsText() bool {
	if n := len(s.tokens); n > 0 && (s.tokens[n-1].Type == punctuation && s.tokens[n-1].Value != "!" && s.tokens[n-1].Value != ")" || s.followsString()) {
		return true
	}
	return strings.EqualFold(s.Name, "X") || strings.EqualFold(s.Name, "WRITELOG")
}

func (s *Statement) followsString() bool {
	last := s.tokens[len(s.tokens)-1].Value
	return strings.EqualFold(last, "STRING") || strings.EqualFold(last, "BOTH")
}

// closingQuote includes the curly quotes that documents and chat programs put in.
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

func (s *Statement) nextToken(text string) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(text)
	if closing := closingQuote(first); closing != "" {
		for at := size; ; at += len(closing) { // a doubled quote stands for one
			next := strings.Index(text[at:], closing)
			if next < 0 {
				s.err = fmt.Errorf("the quote in %s is not closed", Excerpt(text))
				return quoted, len(text)
			}
			at += next + len(closing)
			if !strings.HasPrefix(text[at:], closing) {
				return quoted, at
			}
		}
	}
	if size := s.slashedLength(text); size > 0 {
		return quoted, size
	}
	for _, mark := range [...]string{"==", "<>", "!=", "<=", ">=", "=", "<", ">", "!", ",", "(", ")"} {
		if strings.HasPrefix(text, mark) {
			return punctuation, len(mark)
		}
	}
	for i, r := range text {
		// A quote inside a word is a letter, as in O'Brien, unless it opens a part of a name.
		if endsWord(r) || strings.ContainsRune("=<>!,()", r) || r == '"' && text[i-1] == '.' {
			return word, i
		}
	}
	return word, len(text)
}

// slashedLength returns the length of /text/, which is quoted after STRING and a path elsewhere.
func (s *Statement) slashedLength(text string) int {
	seeksText := func(t lexer.Token) bool { return strings.EqualFold(t.Value, "STRING") }
	if text[0] != '/' || !slices.ContainsFunc(s.tokens[:min(len(s.tokens), 2)], seeksText) {
		return 0
	}
	if last := s.tokens[len(s.tokens)-1]; !s.followsString() && last.Value != "," {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if next, _ := utf8.DecodeRuneInString(text[i+1:]); text[i] == '/' && (i+1 == len(text) || endsWord(next) || next == ',') {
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
func Quote(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return endsWord(r) || r == ',' }) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

// Unquoted returns the text, without the quotes if it is one quoted string.
func (s Statement) Unquoted() string {
	if len(s.tokens) == 1 && s.err == nil {
		return unquote(&s.tokens[0])
	}
	return s.Text
}

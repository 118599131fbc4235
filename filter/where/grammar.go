// Package where reads a condition in SQL's notation, and compiles it to a filter.Condition.
package where

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"logdump/filter"
	"logdump/internal/grammar"
)

// The limits on a condition.
const (
	MaxDepth  = 100    // of parentheses
	MaxTokens = 50_000 // words, values and punctuation
	MaxTests  = 1000   // comparisons; a list of values is one
)

type disjunction struct {
	Terms []conjunction `parser:"@@ ('OR' @@)*"`
}

type conjunction struct {
	Factors []factor `parser:"@@ ('AND' @@)*"`
}

type factor struct {
	Nots    []string     `parser:"@'NOT'*"`
	Group   *disjunction `parser:"( '(' @@ ')'"`
	Changed *columnName  `parser:"| 'CHANGED(' @@ ')'"`
	Test    *predicate   `parser:"| @@ )"`
}

type predicate struct {
	Left       operand   `parser:"@@"`
	Comparison *token    `parser:"( @Comparison"`
	Right      *operand  `parser:"  @@"`
	Is         bool      `parser:"| @'IS'"`
	IsNot      bool      `parser:"  @'NOT'? 'NULL'"`
	Not        bool      `parser:"| @'NOT'?"`
	File       *token    `parser:"  ( 'IN' ( 'FILE' @(Text | QuotedName)"`
	List       []operand `parser:"         | '(' @@ (',' @@)* ')' )"`
	Low        *operand  `parser:"  | 'BETWEEN' @@"`
	High       *operand  `parser:"    'AND' @@"`
	Pattern    *token    `parser:"  | 'LIKE' @Text"`
	Escape     *token    `parser:"    ('ESCAPE' @Text)? ) )"`
}

type operand struct {
	Pos      lexer.Position
	Value    *token  `parser:"  @(Text | Number)"`
	Null     bool    `parser:"| @'NULL'"`
	Fact     *token  `parser:"| @Fact"`
	Argument *token  `parser:"  ( '(' @(Text | QuotedName) ')' )?"`
	Length   *column `parser:"| 'LENGTH(' @@ ')'"`
	Column   *column `parser:"| @@"`
}

type column struct {
	Side string     `parser:"@Side?"`
	Name columnName `parser:"@@"`
}

type columnName struct {
	Token token `parser:"@(Name | QuotedName)"`
}

type operandList struct {
	Operands []operand `parser:"@@ (',' @@)*"`
}

type (
	token = lexer.Token
	place = lexer.Position
)

// quotedBy matches text in those quotes, in which a doubled one stands for one.
func quotedBy(opening, closing string) string {
	return opening + "(?:[^" + closing + "]|" + closing + closing + ")*" + closing
}

// Documents and chat programs put in curly quotes and other blanks.
var language = sync.OnceValue(func() *lexer.StatefulDefinition {
	return lexer.MustSimple([]lexer.SimpleRule{
		{Name: "blank", Pattern: `[\s\p{Z}\x{feff}\x{200b}]+`},
		{Name: "Punctuation", Pattern: `[(),]`},
		{Name: "Number", Pattern: `(?i:\d\w*(?:\s+[a-z]+)?\s+AGO\b|(?:TODAY|YESTERDAY)\s+\d+:[\d:.]+)|[-+]?\.?\d[\w.:/+-]*`}, // or a time such as 2 HOURS AGO
		{Name: "Text", Pattern: `(?i:(?:DATE|TIMESTAMP)\s*|[XN])?(?:` + quotedBy("'", "'") + "|" + quotedBy("‘", "’") + ")"},
		{Name: "QuotedName", Pattern: quotedBy(`"`, `"`) + "|" + quotedBy("“", "”")},
		{Name: "Comparison", Pattern: `==|<>|!=|<=|>=|[=<>]`},
		{Name: "Function", Pattern: `(?i)(?:CHANGED|LENGTH)\s*\(`},
		{Name: "Side", Pattern: `(?i)(?:BEFORE|AFTER)\.`},
		{Name: "Fact", Pattern: `@\w*`},
		{Name: "Name", Pattern: `[\pL_#$][\pL\pM\pN_#$]*`},
		{Name: "Keyword", Pattern: `\x00`}, // tokenize makes these of names
		{Name: "Other", Pattern: `(?s).`},
	})
})

// reserved is the words that name a column only in quotes.
var reserved = []string{"AND", "OR", "NOT", "IN", "BETWEEN", "LIKE", "IS", "NULL"}

func is(t token, kind string) bool { return t.Type == language().Symbols()[kind] }

// tokenize cuts a text into tokens, the last of which is EOF, and holds it to the limits.
func tokenize(text string) ([]token, error) {
	stream, err := language().LexString("", text)
	var tokens []token
	for depth := 0; err == nil; {
		var t token
		if t, err = stream.Next(); err != nil || t.EOF() {
			return append(tokens, t), err
		}
		if upper := strings.ToUpper(t.Value); is(t, "Name") && slices.Contains(reserved, upper) {
			t.Type = language().Symbols()["Keyword"]
		} else if is(t, "Function") {
			t.Value = strings.Join(strings.Fields(upper), "")
		}
		if t.Value == "(" || is(t, "Function") {
			depth++
		} else if t.Value == ")" {
			depth--
		}
		tokens = append(tokens, t)
		switch {
		case depth > MaxDepth:
			return nil, errorAt(text, t.Pos, "parentheses can be %d deep at most", MaxDepth)
		case len(tokens) > MaxTokens:
			return nil, errorAt(text, t.Pos, "a condition has %d words at most; put a long list in a file, for IN FILE", MaxTokens)
		case is(t, "Other") && strings.ContainsAny(t.Value, `'"‘“`):
			return nil, errorAt(text, t.Pos, "this quote is not closed")
		}
	}
	return nil, err
}

func tokenTypes() grammar.Types { return language().Symbols() }

var (
	conditionParser = grammar.New[disjunction](tokenTypes, "Keyword", "Name")
	operandsParser  = grammar.New[operandList](tokenTypes, "Keyword", "Name")
)

func parse[G any](parser grammar.Parser[G], text string) (*G, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	tree, stop := parser.Parse(tokens[:len(tokens)-1])
	if stop == nil {
		return tree, nil
	}
	found := tokens[stop.Token]
	if found.EOF() {
		return nil, errorAt(text, found.Pos, "something is missing at the end")
	}
	return nil, errorAt(text, found.Pos, "unexpected %.60q; write text, times and tables in single quotes, and numbers without commas; see HELP WHERE", found.Value)
}

func errorAt(text string, at place, format string, args ...any) error {
	return &filter.Mistake{Text: text, Offset: at.Offset, Reason: fmt.Sprintf(format, args...)}
}

// Extent returns how much of a text is a condition: up to where it is complete, and no AND or OR follows. So the words of
// later clauses need not be reserved. A text that does not start with a condition is all taken, for Compile to explain.
func Extent(text string) int {
	tokens, err := tokenize(text)
	if err != nil {
		return len(text)
	}
	_, taken, stop := conditionParser.ParseStart(tokens[:len(tokens)-1])
	if stop != nil || tokens[taken].EOF() {
		return len(text)
	}
	end := tokens[taken].Pos.Offset
	if text[end-1] != ' ' && !strings.HasPrefix(text[end:], ", ") {
		return len(text) // it stopped inside a word, as in ID = 1,004
	}
	return len(strings.TrimRight(text[:end], " "))
}

// unquote returns the text in a token's quotes, or all of it if it has none.
func unquote(t token) string {
	at := strings.IndexAny(t.Value, `'"‘“`)
	if at < 0 {
		return t.Value
	}
	runes := []rune(t.Value[at:])
	closing := string(runes[len(runes)-1])
	inside := t.Value[at+len(string(runes[0])) : len(t.Value)-len(closing)]
	return strings.ReplaceAll(inside, closing+closing, closing)
}

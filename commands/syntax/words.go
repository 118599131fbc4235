package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

// Keyword is a word of a grammar, in upper case however it was typed.
type Keyword string

// Capture implements participle.Capture.
func (k *Keyword) Capture(values []string) error {
	*k = Keyword(strings.ToUpper(strings.Join(values, " ")))
	return nil
}

// Text is a bare word or a quoted string.
type Text struct {
	// Value has no quotes. Typed is as it was typed.
	Value, Typed string
	Quoted       bool
}

// Parse takes everything up to the next blank.
func (t *Text) Parse(tokens *lexer.PeekingLexer) error {
	return t.join(tokens, func(*lexer.Token) bool { return false })
}

// join takes tokens that have no blank between them. It ends before one for which stop is true, and at punctuation after a quote.
func (t *Text) join(tokens *lexer.PeekingLexer, stop func(*lexer.Token) bool) error {
	var value, typed strings.Builder
	for end := tokens.Peek().Pos.Offset; ; {
		next := tokens.Peek()
		touches := !next.EOF() && next.Pos.Offset == end
		endsQuoted := t.Quoted && next.Type == punctuation
		if !touches || endsQuoted || stop(next) {
			break
		}
		tokens.Next()
		typed.WriteString(next.Value)
		value.WriteString(unquote(next))
		t.Quoted = t.Quoted || next.Type == quoted
		end += len(next.Value)
	}
	t.Value, t.Typed = value.String(), typed.String()
	if t.Typed == "" {
		return participle.NextMatch
	}
	return nil
}

func unquote(token *lexer.Token) string {
	if token.Type != quoted {
		return token.Value
	}
	opening, size := utf8.DecodeRuneInString(token.Value)
	inside := token.Value[size : len(token.Value)-size]
	if closing := closingQuote(opening); closing != "" {
		return strings.ReplaceAll(inside, closing+closing, closing)
	}
	return inside
}

// Name is a Text that punctuation ends, such as an item of a list.
type Name struct{ Text }

// Parse takes everything up to the next blank or punctuation.
func (n *Name) Parse(tokens *lexer.PeekingLexer) error {
	return n.join(tokens, func(next *lexer.Token) bool { return next.Type == punctuation })
}

// Words is an item of a list that may hold blanks without quotes, as a date with its time does.
type Words struct{ Text }

// Parse takes everything up to the next punctuation, AND, AS or TO.
func (w *Words) Parse(tokens *lexer.PeekingLexer) error {
	var name Name
	err := name.Parse(tokens)
	w.Text = name.Text
	for err == nil && !w.Quoted {
		next := tokens.Peek()
		if next.Type != word || slices.Contains([]string{"AND", "AS", "TO"}, strings.ToUpper(next.Value)) {
			break
		}
		tokens.Next()
		w.Value, w.Typed = w.Value+" "+next.Value, w.Typed+" "+next.Value
	}
	return err
}

// Operand is a Text that a comparison may follow without a blank.
type Operand struct{ Text }

// Parse takes everything up to the next blank or comparison at the end of the command.
func (o *Operand) Parse(tokens *lexer.PeekingLexer) error {
	return o.join(tokens, func(next *lexer.Token) bool {
		before := tokens.MakeCheckpoint()
		defer tokens.LoadCheckpoint(before)
		return next.Type == punctuation && new(Comparison).Parse(tokens) == nil && tokens.Peek().EOF()
	})
}

// Rest is a Text that runs to the end of the command, blanks included.
type Rest struct{ Text }

// Parse takes all that is left.
func (r *Rest) Parse(tokens *lexer.PeekingLexer) error {
	start := tokens.Peek().Pos.Offset
	if err := r.Text.Parse(tokens); err != nil {
		return err
	}
	var value, typed strings.Builder
	for part := r.Text; ; {
		value.WriteString(part.Value)
		typed.WriteString(part.Typed)
		blanks := strings.Repeat(" ", max(tokens.Peek().Pos.Offset-start-typed.Len(), 0))
		part = (Text{})
		if part.Parse(tokens) != nil {
			break
		}
		value.WriteString(blanks)
		typed.WriteString(blanks)
	}
	r.Value, r.Typed = value.String(), typed.String()
	return nil
}

// CSN returns the text as a commit sequence number.
func (t Text) CSN() (format.CSN, error) {
	csn := format.CSN(text.Ungroup(t.Value))
	if !csn.Valid() || strings.ContainsAny(string(csn), ",") || !strings.ContainsAny(string(csn), "0123456789") {
		return "", Errorf("%s is not a CSN such as 7400383", Excerpt(t.Value))
	}
	return csn, nil
}

// Group is the name of a Replicat or an Extract. It goes into lines that will be pasted into GGSCI.
type Group struct{ Value string }

// Parse implements participle.Parseable.
func (g *Group) Parse(tokens *lexer.PeekingLexer) error {
	var name Name
	if err := name.Parse(tokens); err != nil {
		return err
	}
	if g.Value = name.Value; !ogg.IsGroupName(g.Value) {
		return Errorf("%s is not the name of a group", Excerpt(g.Value))
	}
	return nil
}

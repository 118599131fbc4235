package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"logdump/internal/grammar"
)

// Error is a command that was not understood.
type Error struct {
	Reason string
	// Unexpected is the word that did not fit, if that is the reason.
	Unexpected string
}

func (e *Error) Error() string { return e.Reason }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{Reason: fmt.Sprintf(format, args...)} }

// Grammar parses a command's arguments into the participle grammar G.
type Grammar[G any] struct {
	// Verbatim keeps a last word ON that the command could do without.
	Verbatim bool

	parser *grammar.Parser[G]
	empty  *G // the result for no arguments, kept as scripts send a bare NEXT for every record
}

func tokenTypes() grammar.Types {
	return grammar.Types{"EOF": lexer.EOF, "Word": word, "Quoted": quoted, "Punctuation": punctuation}
}

// Parse returns the arguments, which the caller must not change, or an *Error.
func (g *Grammar[G]) Parse(s Statement) (*G, error) {
	if s.err != nil {
		return nil, &Error{Reason: s.err.Error()}
	}
	if len(s.tokens) == 0 && g.empty != nil {
		return g.empty, nil
	}
	if !g.Verbatim && endsInOn(s.tokens) {
		// The ON is a stray, as in "detail data on", if the command is whole without it.
		if args, err := g.parse(s.tokens[:len(s.tokens)-1]); err == nil {
			return args, nil
		}
	}
	args, err := g.parse(s.tokens)
	if len(s.tokens) == 0 && err == nil {
		g.empty = args
	}
	return args, err
}

// endsInOn is false for OFF ON, so that the contradiction is refused.
func endsInOn(tokens []lexer.Token) bool {
	last := len(tokens) - 1
	return last > 0 && strings.EqualFold(tokens[last].Value, "ON") && !strings.EqualFold(tokens[last-1].Value, "OFF")
}

func (g *Grammar[G]) parse(tokens []lexer.Token) (*G, error) {
	if g.parser == nil {
		g.parser = new(grammar.New[G](tokenTypes, "Word"))
	}
	args, stop := g.parser.Parse(tokens)
	if stop == nil {
		return args, nil
	}
	if own, ok := errors.AsType[*Error](stop.Cause); ok {
		return nil, own
	}
	switch {
	case len(tokens) == 0:
		return nil, Errorf("something is missing")
	case stop.Token == len(tokens):
		return nil, Errorf("something is missing after %s", Excerpt(tokens[len(tokens)-1].Value))
	}
	unexpected := tokens[stop.Token].Value
	return nil, &Error{Reason: "unexpected " + Excerpt(unexpected), Unexpected: unexpected}
}

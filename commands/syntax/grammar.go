package syntax

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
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

// Grammar parses a command's arguments into the participle grammar G, which
// must decide by one token. It is built on first use, as building one for
// every command would take longer than most runs.
type Grammar[G any] struct {
	// Verbatim keeps a last word ON that the command could do without.
	Verbatim bool

	parser *participle.Parser[G]
	empty  *G // scripts send a bare NEXT for every record
}

// Parse returns the arguments, which the caller must not change, or an *Error.
func (g *Grammar[G]) Parse(s Statement) (*G, error) {
	if s.err != nil {
		return nil, &Error{Reason: s.err.Error()}
	}
	if len(s.tokens) == 0 && g.empty != nil {
		return g.empty, nil
	}
	if g.parser == nil {
		g.parser = participle.MustBuild[G](participle.Lexer(tokenTypes{}), participle.CaseInsensitive("Word"), participle.UseLookahead(0))
	}
	if n := len(s.tokens) - 1; n > 0 && !g.Verbatim && strings.EqualFold(s.tokens[n].Value, "ON") && !strings.EqualFold(s.tokens[n-1].Value, "OFF") {
		// It is a stray, as in "detail data on", if the command is whole without it.
		if args, err := g.parse(s.tokens[:n], s.tokens[n].Pos.Offset); err == nil {
			return args, nil
		}
	}
	args, err := g.parse(s.tokens, len(s.Text))
	if len(s.tokens) == 0 && err == nil {
		g.empty = args
	}
	return args, err
}

func (g *Grammar[G]) parse(tokens []lexer.Token, end int) (*G, error) {
	stream, err := lexer.Upgrade(&tokenStream{tokens, end})
	if err != nil {
		return nil, err
	}
	args, err := g.parser.ParseFromLexer(stream)
	if own, ok := errors.AsType[*Error](err); ok {
		return nil, own
	}
	// Participle's own messages print the grammar, so only their position is used.
	failure, ok := errors.AsType[participle.Error](err)
	if !ok {
		return args, err
	}
	at := slices.IndexFunc(tokens, func(t lexer.Token) bool { return t.Pos.Offset >= failure.Position().Offset })
	switch {
	case len(tokens) == 0:
		return nil, Errorf("something is missing")
	case at < 0:
		return nil, Errorf("something is missing after %s", Excerpt(tokens[len(tokens)-1].Value))
	}
	return nil, &Error{Reason: "unexpected " + Excerpt(tokens[at].Value), Unexpected: tokens[at].Value}
}

// tokenTypes tells participle the names of the tokens that Split makes.
type tokenTypes struct{}

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": word, "Quoted": quoted, "Punctuation": punctuation}
}

// Lex is never called: a parser is given Split's tokens.
func (tokenTypes) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

type tokenStream struct {
	tokens []lexer.Token
	end    int
}

func (t *tokenStream) Next() (lexer.Token, error) {
	if len(t.tokens) == 0 {
		return lexer.EOFToken(lexer.Position{Offset: t.end}), nil
	}
	next := t.tokens[0]
	t.tokens = t.tokens[1:]
	return next, nil
}

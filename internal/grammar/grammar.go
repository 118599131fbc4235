// Package grammar runs participle grammars on tokens that have been cut already.
// Commands and conditions each have their own lexer, and both parse through this.
package grammar

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Types names the types of token that a grammar may speak of.
type Types map[string]lexer.TokenType

// Symbols implements lexer.Definition.
func (t Types) Symbols() map[string]lexer.TokenType { return t }

// Lex implements lexer.Definition. It is never called, as a parser is given its tokens.
func (Types) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// Parser parses into the struct G. It never backtracks, so the next token alone must choose among G's alternatives.
type Parser[G any] struct{ built func() *participle.Parser[G] }

// New returns a parser in which the tokens of some types match in any letter case.
// It is built on first use, as building all would take longer than most runs do.
func New[G any](types func() Types, anyCase ...string) Parser[G] {
	return Parser[G]{sync.OnceValue(func() *participle.Parser[G] {
		return participle.MustBuild[G](participle.Lexer(types()), participle.CaseInsensitive(anyCase...), participle.UseLookahead(0))
	})}
}

// Stop says where a grammar could not go on. Participle's own messages print the grammar, so callers word their own.
type Stop struct {
	// Token is the index of the token that does not fit, or the number of tokens if something is missing after them.
	Token int
	// Cause is participle's error, which may wrap that of a Parseable.
	Cause error
}

// Parse takes all of the tokens, which have no EOF among them and stand in the order of their offsets.
func (p Parser[G]) Parse(tokens []lexer.Token) (*G, *Stop) {
	tree, _, stop := p.parse(tokens, false)
	return tree, stop
}

// ParseStart takes as many of the tokens as the grammar can, and returns how many that is.
func (p Parser[G]) ParseStart(tokens []lexer.Token) (tree *G, taken int, stop *Stop) {
	return p.parse(tokens, true)
}

func (p Parser[G]) parse(tokens []lexer.Token, mayLeaveSome bool) (*G, int, *Stop) {
	source := &stream{rest: tokens}
	if n := len(tokens); n > 0 {
		source.end = tokens[n-1].Pos.Offset + len(tokens[n-1].Value) + 1
	}
	indexAt := func(offset int) int {
		index, _ := slices.BinarySearchFunc(tokens, offset, func(t lexer.Token, offset int) int { return t.Pos.Offset - offset })
		return index
	}
	peeking, _ := lexer.Upgrade(source) // a stream does not fail
	tree, err := p.built().ParseFromLexer(peeking, participle.AllowTrailing(mayLeaveSome))
	if err == nil {
		return tree, indexAt(peeking.Peek().Pos.Offset), nil
	}
	stop := &Stop{Token: len(tokens), Cause: err}
	if failure, ok := errors.AsType[participle.Error](err); ok {
		stop.Token = indexAt(failure.Position().Offset)
	}
	return nil, 0, stop
}

// stream is a lexer.Lexer that hands out tokens which have been cut already.
type stream struct {
	rest []lexer.Token
	end  int // the offset of EOF, past every token
}

func (s *stream) Next() (lexer.Token, error) {
	if len(s.rest) == 0 {
		return lexer.EOFToken(lexer.Position{Offset: s.end}), nil
	}
	next := s.rest[0]
	s.rest = s.rest[1:]
	return next, nil
}

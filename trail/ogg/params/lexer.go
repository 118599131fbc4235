package params

import (
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token. What stands in parentheses is one token, as it is kept and not interpreted.
const (
	word lexer.TokenType = iota + 1 // also a name with quoted parts, and a string
	list
	punctuation
	// The keywords of clauses, by what follows them.
	alone
	beforeList
	beforeWord
)

var clauseKinds = func() map[string]lexer.TokenType {
	kinds := map[string]lexer.TokenType{}
	for kind, keywords := range map[lexer.TokenType]string{
		alone: `EXCEPTIONSONLY COORDINATED FETCHBEFOREFILTER INSERTALLRECORDS HANDLECOLLISIONS NOHANDLECOLLISIONS INSERTAPPEND NOINSERTAPPEND
			TRIMSPACES NOTRIMSPACES TRIMVARSPACES NOTRIMVARSPACES MAPINVISIBLECOLUMNS NOMAPINVISIBLECOLUMNS MAPALLCOLUMNS NOMAPALLCOLUMNS`,
		beforeList: `COLMAP KEYCOLS WHERE FILTER TOKENS SQLEXEC THREAD THREADRANGE COLS COLSEXCEPT FETCHCOLS FETCHCOLSEXCEPT FETCHMODCOLS
			FETCHMODCOLSEXCEPT GETBEFORECOLS COMPARECOLS RESOLVECONFLICT REPERROR MAPEXCEPTION EVENTACTIONS COLCHARSET ATTRCHARSET`,
		beforeWord: "TARGET DEF TARGETDEF CHARSET EXITPARAM SQLPREDICATE",
	} {
		for _, keyword := range strings.Fields(keywords) {
			kinds[keyword] = kind
		}
	}
	return kinds
}()

// tokens is the lexer of one parameter, and participle's definition of it.
type tokens struct {
	rest string
	// clauses says that keywords are looked for, and afterName that the next word can be one.
	clauses, afterName bool
}

func (*tokens) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": word, "List": list, "Punctuation": punctuation, "Alone": alone, "BeforeList": beforeList, "BeforeWord": beforeWord,
	}
}

func (*tokens) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	return &tokens{rest: string(text)}, err
}

func (t *tokens) Next() (lexer.Token, error) {
	s := strings.TrimLeft(t.rest, " \n")
	if s == "" {
		return lexer.EOFToken(lexer.Position{}), nil
	}
	n, kind := tokenLength(s), word
	switch {
	case n == 0:
		n, kind = 1, punctuation
	case s[0] == '(':
		kind = list
	case t.clauses && t.afterName:
		kind = max(word, clauseKinds[strings.ToUpper(s[:n])])
	}
	t.rest, t.afterName = s[n:], kind != beforeWord
	return lexer.Token{Type: kind, Value: s[:n]}, nil
}

// tokenLength returns the length of a word or a list, or 0 if s starts with neither.
func tokenLength(s string) int {
	depth := 0
	for n := 0; n < len(s); n++ {
		switch c := s[n]; {
		case c == '\'', c == '"':
			n += strings.IndexByte(s[n+1:], c) + 1
		case depth == 0 && (c == ' ' || c == '\n' || c == ',' || c == ')' || c == '(' && n > 0):
			return n
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return n + 1
			}
		}
	}
	if depth > 0 {
		return 0
	}
	return len(s)
}

// grammar returns a function that parses tokens as G, or returns nil. Participle's own errors would quote the text.
func grammar[G any]() func(*tokens) *G {
	parser := sync.OnceValue(func() *participle.Parser[G] {
		return participle.MustBuild[G](participle.Lexer(&tokens{}), participle.CaseInsensitive("Word"), participle.UseLookahead(0))
	})
	return func(t *tokens) *G {
		stream, _ := lexer.Upgrade(t) // Next never fails
		parsed, err := parser().ParseFromLexer(stream)
		if err != nil {
			return nil
		}
		return parsed
	}
}

// inside returns the tokens between a list's parentheses.
func inside(list string) *tokens { return &tokens{rest: list[1 : len(list)-1]} }

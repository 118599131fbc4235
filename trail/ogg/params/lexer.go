package params

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"logdump/internal/grammar"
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

func tokenTypes() grammar.Types {
	return grammar.Types{
		"EOF": lexer.EOF, "Word": word, "List": list, "Punctuation": punctuation, "Alone": alone, "BeforeList": beforeList, "BeforeWord": beforeWord,
	}
}

// appendTokens cuts the text of a parameter into tokens.
func appendTokens(tokens []lexer.Token, value string) []lexer.Token {
	for s := strings.TrimLeft(value, " \n"); s != ""; {
		n := tokenLength(s)
		kind := word
		if n == 0 {
			n = 1
			kind = punctuation
		} else if s[0] == '(' {
			kind = list
		}
		tokens = append(tokens, lexer.Token{Type: kind, Value: s[:n], Pos: lexer.Position{Offset: len(value) - len(s)}})
		s = strings.TrimLeft(s[n:], " \n")
	}
	return tokens
}

// markKeywords finds those of a statement's clauses. Its first word is a name, and so is one after TARGET and the like.
func markKeywords(tokens []lexer.Token) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Type != word || tokens[i-1].Type == beforeWord {
			continue
		}
		if kind, ok := clauseKinds[strings.ToUpper(tokens[i].Value)]; ok {
			tokens[i].Type = kind
		}
	}
}

// tokenLength returns the length of a word or a list, or 0 if s starts with neither.
func tokenLength(s string) int {
	depth := 0
	for n := 0; n < len(s); n++ {
		switch c := s[n]; {
		case c == '\'', c == '"':
			n += strings.IndexByte(s[n+1:], c) + 1
		case depth == 0 && endsWord(c), depth == 0 && c == '(' && n > 0:
			return n
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth == 0 {
				return n + 1
			}
		}
	}
	if depth > 0 {
		return 0
	}
	return len(s)
}

func endsWord(c byte) bool { return strings.IndexByte(" \n,)", c) >= 0 }

// parserOf returns a function that parses text as G, or returns nil. Where it stopped is not told, as that word may be a password.
func parserOf[G any]() func(value string) *G {
	parser := grammar.New[G](tokenTypes, "Word")
	return func(value string) *G {
		parsed, _ := parser.Parse(appendTokens(nil, value))
		return parsed
	}
}

// inside returns the text between a list's parentheses.
func inside(list string) string { return list[1 : len(list)-1] }

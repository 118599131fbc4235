package format

import (
	"bytes"
	"iter"
)

// MarkerSize is that of a token's start: id, info and a 2-byte length.
const MarkerSize = 4

// The values of a token's info that have a meaning.
const (
	infoWide  = 0x40 // inside metadata: the length has 4 bytes
	infoUnset = 0xff // inside the file header: no value yet
)

// The ids of a record's markers and parts.
const (
	PartStart      = 'G'
	PartHeader     = 'H'
	PartData       = 'D'
	PartTokens     = 'T'
	PartUserTokens = 'U'
	PartEnd        = 'Z'
	PartFileStart  = 'F'
)

// The GoldenGate tokens that stand on a transaction's first record.
const (
	TokenCSN           = 'L'
	TokenTransactionID = '6'
)

// Token is the unit that trails are made of.
type Token struct {
	ID, Info byte
	Value    []byte
}

// Tokens is a run of tokens.
type Tokens struct {
	Bytes    []byte
	order    ByteOrder
	metadata bool
}

// NewTokens returns the tokens of a record, or of one of its parts.
func NewTokens(b []byte, order ByteOrder) Tokens { return Tokens{Bytes: b, order: order} }

// Order returns the byte order of the tokens' lengths, and of the numbers in them.
func (t Tokens) Order() ByteOrder { return t.order }

// Text returns the value of the first token with that id, without the NULs at its end, or nil.
// Like WellFormed it runs for every transaction, so it has a loop of its own, and is not for metadata.
func (t Tokens) Text(id byte) []byte {
	for rest := t.Bytes; len(rest) >= MarkerSize && rest[0] != 0; {
		end := MarkerSize + int(t.order.Uint16(rest[2:]))
		if end > len(rest) {
			break
		}
		if rest[0] == id {
			for end > MarkerSize && rest[end-1] == 0 {
				end--
			}
			return rest[MarkerSize:end]
		}
		rest = rest[end:]
	}
	return nil
}

// All yields the tokens, up to the first that overruns the run.
func (t Tokens) All() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for rest := t.Bytes; len(rest) > 0; {
			token, size := t.first(rest)
			if size == 0 || !yield(token) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Find returns the first token with that id.
func (t Tokens) Find(id byte) (Token, bool) {
	for token := range t.All() {
		if token.ID == id {
			return token, true
		}
	}
	return Token{}, false
}

// WellFormed reports whether the tokens fill the run exactly. It is not for metadata, whose lengths may be wide.
func (t Tokens) WellFormed() bool {
	rest := t.Bytes
	for len(rest) >= MarkerSize && rest[0] != 0 {
		end := MarkerSize + int(t.order.Uint16(rest[2:]))
		if end > len(rest) {
			return false
		}
		rest = rest[end:]
	}
	return len(rest) == 0
}

// first returns the token that b starts with, and its size, or 0 for none.
// No token has id 0, and zero fill would otherwise read as empty tokens.
func (t Tokens) first(b []byte) (Token, int) {
	if len(b) < MarkerSize || b[0] == 0 {
		return Token{}, 0
	}
	start, length := MarkerSize, int(t.order.Uint16(b[2:]))
	if t.metadata && b[1] == infoWide {
		start += 2
		if len(b) < start {
			return Token{}, 0
		}
		length = int(t.order.Uint32(b[2:]))
	}
	if length > len(b)-start {
		return Token{}, 0
	}
	return Token{ID: b[0], Info: b[1], Value: b[start : start+length]}, start + length
}

// inside returns the tokens held by the token with that id, if there is one.
func (t Tokens) inside(id byte) Tokens {
	token, _ := t.Find(id)
	return t.Of(token)
}

// Of returns the tokens held by one of t's.
func (t Tokens) Of(token Token) Tokens {
	t.Bytes = token.Value
	return t
}

var partNames = [256]string{
	PartStart: "Record Header", PartHeader: "GHDR", PartData: "Data",
	PartTokens: "GGS Tokens", PartUserTokens: "User Tokens", PartEnd: "Record Trailer",
}

// PartName names a marker or part of a record, or returns "".
func PartName(id byte) string { return partNames[id] }

var tokenNames = [256]string{
	'R': "ORAROWID", TokenCSN: "LOGCSN", TokenTransactionID: "TRANID", 't': "ORATAG", 'D': "DDL", 'N': "GROUPNAME",
	'i': "ORATHREADID",
}

// TokenName names a GoldenGate token, or returns "".
func TokenName(id byte) string { return tokenNames[id] }

// UserTokens is the U part of a record.
type UserTokens []byte

// All yields each name and value. It yields nothing unless they are WellFormed.
func (u UserTokens) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if !u.WellFormed() {
			return
		}
		for rest := []byte(u); len(rest) > 0; {
			var name, value []byte
			name, rest, _ = bytes.Cut(rest, nul)
			value, rest, _ = bytes.Cut(rest, nul)
			if !yield(name, value) {
				return
			}
		}
	}
}

// WellFormed reports whether u is pairs of NUL-terminated strings.
func (u UserTokens) WellFormed() bool {
	if len(u) == 0 {
		return true
	}
	return u[len(u)-1] == 0 && bytes.Count(u, nul)%2 == 0
}

var nul = []byte{0}

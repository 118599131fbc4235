package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"logdump/trail/row"
	"logdump/trail/text"
)

// The dialects.
var (
	Oracle   Dialect = oracle{}
	Postgres Dialect = postgres{}
	MySQL    Dialect = mysql{}
)

// Dialect is a database's SQL, as its own command-line client takes it.
type Dialect interface {
	preamble() string
	useZone(zone *Zone) string
	begin() string
	useSchema() string
	// appendDDL hands the statement to the server as a string, so that the
	// client finds no command of its own in it.
	appendDDL(b, statement []byte) []byte
	// truncateCommits says that TRUNCATE ends the transaction.
	truncateCommits() bool
	// overriding lets an insert give the value of an identity column.
	overriding() string
	// fromNothing ends a SELECT of no table.
	fromNothing() string
	// appendChecked appends s, so that the script fails unless it finds one row.
	appendChecked(b []byte, s *statement) []byte

	quote() byte
	// notInNames is the characters that its quotes cannot make safe.
	notInNames() string
	// exactText returns a value as it is to be compared, and what must stand
	// around the column so that only that very text is equal to it.
	exactText(value []byte, column *row.Column) (compared []byte, before, after string)
	// refusal says why the database cannot take a value, or is nil. The session's zone may be nil.
	refusal(v *row.Value, session *Zone) error
	// appendValue appends text, a time, a float or binary data that is not refused.
	appendValue(b []byte, v row.Value, column *row.Column, session *Zone) []byte
}

// needsNoEscape holds for most text, in every dialect. Unlike text.IsBare it allows ", # and &.
func needsNoEscape(value []byte) bool { return text.PlainLength(value, '\'', '\\') == len(value) }

func appendBare(b, value []byte) []byte { return append(append(append(b, '\''), value...), '\'') }

// appendEscaped writes a literal with backslash escapes, which stays on its
// line and holds no control character.
func appendEscaped(b, value []byte) []byte {
	b = append(b, '\'')
	for {
		b, value = text.AppendPlain(b, value, '\'', '\\')
		if len(value) == 0 {
			return append(b, '\'')
		}
		r, size := utf8.DecodeRune(value)
		value = value[size:]
		switch {
		case r == '\'' || r == '\\':
			b = append(b, byte(r), byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case text.IsControl(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
}

func spellFloat(v row.Value) string { return strings.Replace(string(v.Bytes), "Inf", "Infinity", 1) }

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}

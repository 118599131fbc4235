package sql

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"logdump/trail/row"
	"logdump/trail/text"
)

// Dialect is a database's SQL, as its own command-line client takes it.
type Dialect struct {
	preamble string
	useZone  func(*Zone) string
	// begin starts a transaction, and useSchema comes before a schema's name.
	begin, useSchema string
	// truncateCommits says that TRUNCATE ends the transaction.
	truncateCommits bool
	// overriding lets an insert give the value of an identity column.
	overriding string
	// fromNothing ends a SELECT that reads no table.
	fromNothing string
	// refusesNUL says that text cannot hold a NUL. All other text can be spelt.
	refusesNUL bool
	// quote stands around names, and notInNames is the characters that it cannot make safe.
	quote, notInNames string

	// appendDDL hands the statement to the server as a string, so that the client finds no command of its own in it.
	appendDDL func(b, statement []byte) []byte
	// appendChecked appends s, so that the script fails unless it finds one row.
	appendChecked func(b []byte, s *statement) []byte
	// exactText returns a value as it is to be compared, and the cast that the column
	// needs to equal only that very text. It is nil where = is always exact.
	exactText func(value []byte, column *row.Column) (compared []byte, exact cast)
	// appendValue appends text, a time, a float or binary data, or says why the database cannot take it. The session's zone may be nil.
	appendValue func(b []byte, v *row.Value, column *row.Column, session *Zone) ([]byte, error)
}

// cast is what stands around a column's name to convert it. One with no suffix is none.
type cast struct{ prefix, suffix string }

// appendName quotes a name.
func (d *Dialect) appendName(b []byte, name string) []byte {
	return appendAll(b, d.quote, strings.ReplaceAll(name, d.quote, d.quote+d.quote), d.quote)
}

func (d *Dialect) checkName(name string) error {
	if name == "" || text.Safe(name) != name || strings.ContainsAny(name, d.notInNames) {
		return fmt.Errorf("the name %q cannot be written safely in this dialect", name)
	}
	return nil
}

func (d *Dialect) checkText(value []byte) error {
	if d.refusesNUL && bytes.IndexByte(value, 0) >= 0 {
		return errors.New("PostgreSQL cannot store a NUL character in text")
	}
	return nil
}

// needsNoEscape holds for most text, in every dialect.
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

func spellFloat(v *row.Value) string { return strings.Replace(string(v.Bytes), "Inf", "Infinity", 1) }

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}

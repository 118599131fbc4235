package export

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"logdump/trail/row"
	"logdump/trail/text"
)

// Dialect is a database's SQL, as its own command-line client takes it.
type Dialect string

// The dialects.
const (
	Oracle   Dialect = "ORACLE"
	Postgres Dialect = "POSTGRES"
	MySQL    Dialect = "MYSQL"
)

// oraclePiece is the most characters in one literal of a script for Oracle.
const oraclePiece = 120

// preamble makes the script stop and roll back at an error, and fixes how text is read.
func (d Dialect) preamble() string {
	switch d {
	case Postgres:
		return "\\set ON_ERROR_STOP on\nSET client_encoding = 'UTF8';\n"
	case MySQL:
		return "-- Run as: mysql < file. That stops at the first error; --force and \"source\" go on.\nSET NAMES utf8mb4;\n" +
			"SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';\n"
	}
	return "WHENEVER SQLERROR EXIT FAILURE ROLLBACK\nWHENEVER OSERROR EXIT FAILURE ROLLBACK\nSET DEFINE OFF\nSET AUTOCOMMIT OFF\n"
}

func (d Dialect) begin() string {
	switch d {
	case Postgres:
		return "BEGIN;\n"
	case MySQL:
		return "START TRANSACTION;\n"
	}
	return ""
}

func (d Dialect) useSchema() string {
	switch d {
	case Postgres:
		return "SET LOCAL search_path TO "
	case MySQL:
		return "USE "
	}
	return "ALTER SESSION SET CURRENT_SCHEMA = "
}

// oneRow returns what goes around a condition so that it finds one row at most.
func (d Dialect) oneRow(table string) (before, after string) {
	switch d {
	case Postgres:
		return "(tableoid, ctid) = (SELECT tableoid, ctid FROM " + table + " WHERE ", " LIMIT 1)"
	case MySQL:
		return "", " LIMIT 1"
	}
	return "", " AND ROWNUM = 1"
}

func (d Dialect) identifier(name string) (string, bool) {
	if d == MySQL {
		return "`" + strings.ReplaceAll(name, "`", "``") + "`", !strings.Contains(name, `\`)
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`, d == Postgres || !strings.Contains(name, `"`)
}

// appendDDL hands the statement to the server as a string, so that the client
// finds no command of its own in it.
func (d Dialect) appendDDL(b []byte, statement string) ([]byte, error) {
	quoted, err := d.appendString(nil, statement)
	switch {
	case err != nil:
	case d == Postgres:
		b, err = d.appendString(append(b, "DO "...), "BEGIN EXECUTE "+string(quoted)+"; END")
		b = append(b, ";\n"...)
	case d == MySQL:
		b = fmt.Appendf(b, "SET @ddl = %s;\nPREPARE ddl FROM @ddl;\nEXECUTE ddl;\n", quoted)
	default:
		b = fmt.Appendf(b, "BEGIN EXECUTE IMMEDIATE TO_CLOB(%s); END;\n/\n", quoted)
	}
	return b, err
}

func (d Dialect) appendValue(b []byte, v row.Value, column *row.Column) ([]byte, error) {
	switch v.Kind {
	case row.Null, row.Absent:
		return append(b, "NULL"...), nil
	case row.Number:
		return append(b, v.Bytes...), nil
	case row.Float:
		return d.appendFloat(b, v, column.IsSingle())
	case row.Binary:
		return d.appendBinary(b, v.Bytes), nil
	case row.Time:
		if d == Oracle {
			return appendOracleTime(b, string(v.Bytes)), nil
		}
	}
	if n := len(v.Bytes); n <= oraclePiece && text.PlainLength(v.Bytes, '\'', '\\') == n {
		return append(append(append(b, '\''), v.Bytes...), '\''), nil // most text, and the same in every dialect
	}
	return d.appendString(b, string(v.Bytes))
}

func (d Dialect) appendFloat(b []byte, v row.Value, single bool) ([]byte, error) {
	number := strings.Replace(string(v.Bytes), "Inf", "Infinity", 1)
	switch {
	case d == Postgres:
		return fmt.Appendf(b, "'%s'", number), nil // in quotes it takes the column's own precision
	case d == MySQL && !v.IsFinite():
		return b, fmt.Errorf("MySQL cannot store %s", number)
	case d == MySQL && single:
		return fmt.Appendf(b, "CAST(%s AS FLOAT)", number), nil
	case d == MySQL:
		return append(b, number...), nil
	}
	size := "DOUBLE"
	if single {
		size = "FLOAT"
	}
	if v.IsFinite() {
		return append(append(b, number...), size[0]), nil
	}
	return fmt.Appendf(b, "TO_BINARY_%s('%s')", size, strings.ToUpper(string(v.Bytes))), nil
}

func (d Dialect) appendBinary(b, value []byte) []byte {
	switch d {
	case Postgres:
		return fmt.Appendf(b, "decode('%x', 'hex')", value)
	case MySQL:
		return fmt.Appendf(b, "X'%x'", value)
	}
	return append(appendOracleString(append(b, "HEXTORAW("...), hex.EncodeToString(value)), ')')
}

func appendOracleTime(b []byte, value string) []byte {
	const date, second = len("0000-00-00"), len("0000-00-00 00:00:00")
	switch {
	case len(value) < date || value[4] != '-':
		return appendOracleString(b, value)
	case len(value) <= second:
		return append(appendOracleString(append(b, "TO_DATE("...), value), ", 'YYYY-MM-DD HH24:MI:SS')"...)
	}
	return fmt.Appendf(b, "TIMESTAMP '%s'", strings.ReplaceAll(value, "'", "''"))
}

// appendString writes a literal that stays on its line and holds no control character.
func (d Dialect) appendString(b []byte, s string) ([]byte, error) {
	escapes := strings.ContainsFunc(s, func(r rune) bool { return r == '\\' || text.IsControl(r) })
	switch {
	case d == Oracle:
		return appendOracleString(b, s), nil
	case d == Postgres && strings.Contains(s, "\x00"):
		return b, errors.New("PostgreSQL cannot store a NUL character in text")
	case d == Postgres && escapes:
		b = append(b, 'E')
	case d == MySQL && strings.ContainsFunc(s, func(r rune) bool { return text.IsControl(r) && r != '\n' }):
		return fmt.Appendf(b, "_utf8mb4 X'%x'", s), nil
	}
	b = append(b, '\'')
	for _, r := range s {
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
	return append(b, '\''), nil
}

// appendOracleString writes ASCII alone, so that NLS_LANG cannot change the
// text, and in pieces that keep lines short enough for SQL*Plus.
func appendOracleString(b []byte, s string) []byte {
	const longestVarchar = 4000
	if s == "" {
		return append(b, "''"...)
	}
	if len(s) > longestVarchar {
		b = append(b, "TO_CLOB('') || "...)
	}
	separator := ""
	for piece := range slices.Chunk([]rune(s), oraclePiece) {
		b, separator = append(b, separator...), "\n  || "
		if plain := string(piece); text.IsPlain(plain) {
			b = append(append(append(b, '\''), strings.ReplaceAll(plain, "'", "''")...), '\'')
			continue
		}
		b = append(b, "UNISTR('"...)
		for _, unit := range utf16.Encode(piece) {
			if unit < ' ' || unit > '~' || unit == '\\' || unit == '\'' {
				b = fmt.Appendf(b, `\%04X`, unit)
			} else {
				b = append(b, byte(unit))
			}
		}
		b = append(b, "')"...)
	}
	return b
}

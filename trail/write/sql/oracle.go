package sql

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"logdump/trail/row"
	"logdump/trail/text"
)

// Oracle is for SQL*Plus.
var Oracle = &Dialect{
	// Without EXITCOMMIT OFF, a script that was cut short would commit half a transaction.
	// A login.sql may have set ESCAPE, which would strip the backslashes of UNISTR.
	preamble:        "WHENEVER SQLERROR EXIT FAILURE ROLLBACK\nWHENEVER OSERROR EXIT FAILURE ROLLBACK\nSET DEFINE OFF\nSET ESCAPE OFF\nSET AUTOCOMMIT OFF\nSET EXITCOMMIT OFF\n",
	useZone:         func(zone *Zone) string { return "ALTER SESSION SET TIME_ZONE = '" + zone.name + "';\n" },
	useSchema:       "ALTER SESSION SET CURRENT_SCHEMA = ",
	truncateCommits: true,
	fromNothing:     " FROM DUAL",
	quote:           `"`,
	notInNames:      `"`,
	appendDDL:       oracleDDL,
	appendChecked:   oracleChecked,
	appendValue:     oracleValue,
}

func oracleDDL(b, statement []byte) []byte {
	b = oracleText(append(b, "BEGIN EXECUTE IMMEDIATE TO_CLOB("...), statement, false)
	return append(b, "); END;\n/\n"...)
}

func oracleChecked(b []byte, s *statement) []byte {
	b = append(append(b, "BEGIN\n"...), s.action...)
	if len(s.action) > longLine/4 { // action and where are wrapped apart, so one line for both could be too long
		b = append(b, "\n "...)
	}
	b = s.appendWhere(b)
	if s.anyTwin {
		b = append(b, " AND ROWNUM = 1"...)
	}
	if s.mayBeMissing {
		b = append(b, ";\nIF SQL%ROWCOUNT > 1 THEN RAISE_APPLICATION_ERROR(-20001, 'the change at "...)
	} else {
		b = append(b, ";\nIF SQL%ROWCOUNT <> 1 THEN RAISE_APPLICATION_ERROR(-20001, 'the change at "...)
	}
	return append(text.AppendPosition(b, s.at), " finds ' || SQL%ROWCOUNT || ' rows'); END IF;\nEND;\n/\n"...)
}

func oracleValue(b []byte, v *row.Value, column *row.Column, _ *Zone) ([]byte, error) {
	switch {
	case v.Kind == row.Text:
		return oracleText(b, v.Bytes, column.IsNational()), nil
	case v.Kind == row.Time:
		return oracleTime(b, v.Bytes), nil
	case v.Kind == row.Binary && isLong(v):
		return b, fmt.Errorf("it has %d bytes, and Oracle's SQL can spell %d", len(v.Bytes), longestBinary)
	case v.Kind == row.Binary:
		return append(oracleText(append(b, "HEXTORAW("...), hex.AppendEncode(nil, v.Bytes), false), ')'), nil
	}
	size := "DOUBLE"
	if column.IsSingle() {
		size = "FLOAT"
	}
	if v.IsFinite() {
		return append(append(b, v.Bytes...), size[0]), nil // as in 1.5D or 1.5F
	}
	return fmt.Appendf(b, "TO_BINARY_%s('%s')", size, strings.ToUpper(string(v.Bytes))), nil
}

// toDateEnd follows the first argument of TO_DATE.
const toDateEnd = ", 'YYYY-MM-DD HH24:MI:SS')"

func oracleTime(b, value []byte) []byte {
	hasDate := len(value) >= len(time.DateOnly) && value[len("0000")] == '-'
	switch {
	case !hasDate:
		return oracleText(b, value, false)
	case len(value) <= len(time.DateTime):
		return append(oracleText(append(b, "TO_DATE("...), value, false), toDateEnd...)
	}
	return appendQuoted(append(b, "TIMESTAMP "...), value)
}

// pieceLength is the most characters in one literal.
const pieceLength = 120

// oracleText writes ASCII alone, so that NLS_LANG cannot change the text, and
// in pieces that keep lines short enough for SQL*Plus.
func oracleText(b, value []byte, national bool) []byte {
	if len(value) <= pieceLength && needsNoEscape(value) {
		return appendBare(b, value)
	}
	// One UNISTR among the pieces turns their concatenation into an NVARCHAR2, whose 4000 bytes hold only 2000 characters.
	// Longer text must therefore do without UNISTR, convert it back with TO_CHAR, or start as a large object.
	fitsNational := len(value) <= longestText/2 || len(value) <= longestText && len(utf16.Encode(bytes.Runes(value))) <= longestText/2
	switch {
	case national && !fitsNational:
		b = append(b, "TO_NCLOB('') || "...)
	case len(value) > longestText:
		b = append(b, "TO_CLOB('') || "...)
	}
	for {
		end := pieceEnd(value)
		switch piece := value[:end]; {
		case text.IsPlain(piece):
			b = appendQuoted(b, piece)
		case national || fitsNational:
			b = appendUnistr(b, piece)
		case text.IsASCII(piece):
			b = appendWithChr(b, piece)
		default:
			b = append(appendUnistr(append(b, "TO_CHAR("...), piece), ')')
		}
		value = value[end:]
		if len(value) == 0 {
			return b
		}
		b = append(b, "\n  || "...)
	}
}

// pieceEnd returns how many bytes the first pieceLength characters take.
func pieceEnd(value []byte) (end int) {
	if len(value) <= pieceLength {
		return len(value)
	}
	for n := 0; n < pieceLength && end < len(value); n++ {
		_, size := utf8.DecodeRune(value[end:])
		end += size
	}
	return end
}

func appendQuoted(b, plain []byte) []byte {
	if bytes.IndexByte(plain, '\'') >= 0 {
		plain = bytes.ReplaceAll(plain, []byte("'"), []byte("''"))
	}
	return appendBare(b, plain)
}

func appendUnistr(b, piece []byte) []byte {
	b = append(b, "UNISTR('"...)
	for {
		b, piece = text.AppendPlain(b, piece, '\'', '\\')
		if len(piece) == 0 {
			return append(b, "')"...)
		}
		r, size := utf8.DecodeRune(piece)
		piece = piece[size:]
		const digits = "0123456789ABCDEF"
		for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
			b = append(b, '\\', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
		}
	}
}

// appendWithChr writes ASCII that has control characters.
func appendWithChr(b, piece []byte) []byte {
	for separator := ""; len(piece) > 0; separator = " || " {
		plain := text.PlainLength(piece, 0, 0)
		b = append(b, separator...)
		if plain > 0 {
			b, piece = appendQuoted(b, piece[:plain]), piece[plain:]
		} else {
			b, piece = fmt.Appendf(b, "CHR(%d)", piece[0]), piece[1:]
		}
	}
	return b
}

package sql

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"time"

	"logdump/trail/row"
	"logdump/trail/text"
)

// MySQL is also for MariaDB.
var MySQL = &Dialect{
	// Autocommit is off so that what follows DDL, which commits, is in a transaction again.
	preamble: `-- Run as: mysql < file. That stops at the first error; --force and "source" go on.
SET NAMES utf8mb4;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';
SET SESSION autocommit = 0;
`,
	useZone:         func(zone *Zone) string { return "SET SESSION time_zone = '" + zone.name + "';\n" },
	begin:           "START TRANSACTION;\n",
	useSchema:       "USE ",
	truncateCommits: true,
	fromNothing:     " FROM DUAL",
	quote:           "`",
	notInNames:      `\`,
	appendDDL:       mysqlDDL,
	appendChecked:   mysqlChecked,
	exactText:       mysqlExactText,
	appendValue:     mysqlValue,
}

func mysqlDDL(b, statement []byte) []byte {
	b = mysqlText(append(b, "SET @ddl = "...), statement)
	return append(b, ";\nPREPARE ddl FROM @ddl;\nEXECUTE ddl;\n"...)
}

// mysqlChecked counts the rows first, as ROW_COUNT() is 0 for an update that changes nothing. A plain script
// has no SIGNAL. It fails by setting sql_mode to the message, which the server refuses and quotes in its error.
func mysqlChecked(b []byte, s *statement) []byte {
	anyCountWillDo := s.anyTwin && s.mayBeMissing
	if !anyCountWillDo {
		test := "@n = 1"
		if s.anyTwin {
			test = "@n >= 1"
		} else if s.mayBeMissing {
			test = "@n <= 1"
		}
		b = s.appendWhere(appendAll(b, "SELECT COUNT(*) INTO @n FROM ", s.table))
		b = text.AppendPosition(appendAll(b, " FOR UPDATE;\nSET sql_mode = IF(", test, ", @@sql_mode, CONCAT('the change at "), s.at)
		b = append(b, " finds ', @n, ' rows'));\n"...)
	}
	b = s.appendWhere(append(b, s.action...))
	if s.anyTwin {
		b = s.appendFirstTwin(b)
	}
	return append(b, ";\n"...)
}

// mysqlExactText gets around the usual collations, which take 'a' and 'A ' for the same.
func mysqlExactText(value []byte, column *row.Column) (compared []byte, exact cast) {
	switch {
	case column.IsGUID():
		return value, cast{}
	case column.Padded: // a CHAR column gives its values without the padding
		return bytes.TrimRight(value, " "), cast{"CAST(RTRIM(CONVERT(", " USING utf8mb4)) AS BINARY)"}
	}
	return value, cast{"CAST(CONVERT(", " USING utf8mb4) AS BINARY)"}
}

func mysqlValue(b []byte, v *row.Value, column *row.Column, session *Zone) ([]byte, error) {
	switch {
	case v.Kind == row.Binary:
		return append(hex.AppendEncode(append(b, "X'"...), v.Bytes), '\''), nil
	case v.Kind == row.Time:
		return mysqlTime(b, v.Bytes, session)
	case v.Kind == row.Text:
		return mysqlText(b, v.Bytes), nil
	case !v.IsFinite():
		return b, fmt.Errorf("MySQL cannot store %s", spellFloat(v))
	case column.IsSingle():
		return append(append(append(b, "CAST("...), v.Bytes...), " AS FLOAT)"...), nil
	}
	return append(b, v.Bytes...), nil
}

func mysqlText(b, value []byte) []byte {
	switch {
	case needsNoEscape(value):
		return appendBare(b, value)
	case bytes.ContainsFunc(value, func(r rune) bool { return text.IsControl(r) && r != '\n' }):
		return append(hex.AppendEncode(append(b, "_utf8mb4 X'"...), value), '\'')
	}
	return appendEscaped(b, value)
}

// mysqlTime spells a time. One that names a zone is converted to the session's, as MariaDB reads no zone in a literal.
func mysqlTime(b, value []byte, session *Zone) ([]byte, error) {
	local, fraction, zone := cutTime(value)
	fraction = fraction[:min(len(fraction), len(".000000"))] // MySQL stores no more, so a longer fraction would match no row
	if len(zone) == 0 {
		return mysqlText(b, value[:len(local)+len(fraction)]), nil
	}
	at, layout, err := parseTime(string(local), string(zone))
	switch {
	case err != nil:
		return b, err
	case session != nil && session.isOffset:
		return fmt.Appendf(b, "'%s%s'", at.In(session.location()).Format(layout), fraction), nil
	case at.Year() <= 1970 || at.Year() >= 2038: // outside TIMESTAMP's range, CONVERT_TZ silently converts nothing
		return b, fmt.Errorf("MySQL cannot convert %s to the session's zone", value)
	}
	return fmt.Appendf(b, "CONVERT_TZ('%s%s', '+00:00', @@time_zone)", at.UTC().Format(time.DateTime), fraction), nil
}

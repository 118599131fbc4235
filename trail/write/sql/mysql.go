package sql

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"time"

	"logdump/trail/row"
	"logdump/trail/text"
)

// mysql is MySQL and MariaDB.
type mysql struct{}

// Autocommit is off so that what follows DDL, which commits, is in a transaction again.
func (mysql) preamble() string {
	return `-- Run as: mysql < file. That stops at the first error; --force and "source" go on.
SET NAMES utf8mb4;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO';
SET SESSION autocommit = 0;
`
}

func (mysql) useZone(zone *Zone) string { return "SET SESSION time_zone = '" + zone.name + "';\n" }

func (mysql) begin() string         { return "START TRANSACTION;\n" }
func (mysql) useSchema() string     { return "USE " }
func (mysql) truncateCommits() bool { return true }
func (mysql) overriding() string    { return "" }
func (mysql) fromNothing() string   { return " FROM DUAL" }
func (mysql) quote() byte           { return '`' }
func (mysql) notInNames() string    { return `\` }

func (m mysql) appendDDL(b, statement []byte) []byte {
	b = m.appendText(append(b, "SET @ddl = "...), statement)
	return append(b, ";\nPREPARE ddl FROM @ddl;\nEXECUTE ddl;\n"...)
}

// appendChecked counts first, as ROW_COUNT() is 0 for an update that changes
// nothing. A plain script has no SIGNAL, so it fails by setting sql_mode to the message.
func (mysql) appendChecked(b []byte, s *statement) []byte {
	if !s.anyTwin || !s.mayBeMissing {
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

// exactText gets around the usual collations, which take 'a' and 'A ' for the same.
func (mysql) exactText(value []byte, column *row.Column) (compared []byte, before, after string) {
	switch {
	case column.IsGUID():
		return value, "", ""
	case column.Padded: // a CHAR column gives its values without the padding
		return bytes.TrimRight(value, " "), "CAST(RTRIM(CONVERT(", " USING utf8mb4)) AS BINARY)"
	}
	return value, "CAST(CONVERT(", " USING utf8mb4) AS BINARY)"
}

func (mysql) refusal(v *row.Value, session *Zone) (err error) {
	if v.Kind == row.Float && !v.IsFinite() {
		return fmt.Errorf("MySQL cannot store %s", spellFloat(*v))
	}
	if v.Kind == row.Time {
		if local, fraction, zone := cutTime(v.Bytes); len(zone) > 0 {
			_, err = inSessionZone(local, fraction, zone, session)
		}
	}
	return err
}

func (m mysql) appendValue(b []byte, v row.Value, column *row.Column, session *Zone) []byte {
	switch {
	case v.Kind == row.Binary:
		return append(hex.AppendEncode(append(b, "X'"...), v.Bytes), '\'')
	case v.Kind == row.Time:
		return m.appendTime(b, v.Bytes, session)
	case v.Kind != row.Float:
		return m.appendText(b, v.Bytes)
	case column.IsSingle():
		return append(append(append(b, "CAST("...), v.Bytes...), " AS FLOAT)"...)
	}
	return append(b, v.Bytes...)
}

func (mysql) appendText(b, value []byte) []byte {
	switch {
	case needsNoEscape(value):
		return appendBare(b, value)
	case bytes.ContainsFunc(value, func(r rune) bool { return text.IsControl(r) && r != '\n' }):
		return append(hex.AppendEncode(append(b, "_utf8mb4 X'"...), value), '\'')
	}
	return appendEscaped(b, value)
}

func (m mysql) appendTime(b, value []byte, session *Zone) []byte {
	local, fraction, zone := cutTime(value)
	fraction = fraction[:min(len(fraction), len(".000000"))] // all that it stores, and so all that compares as equal
	if len(zone) == 0 {
		return m.appendText(b, value[:len(local)+len(fraction)])
	}
	moved, _ := inSessionZone(local, fraction, zone, session) // a fault is a refusal
	return append(b, moved...)
}

// inSessionZone spells a time that has a zone of its own, which MariaDB does not read, in the session's.
func inSessionZone(local, fraction, zone []byte, session *Zone) (string, error) {
	at, layout, err := parseTime(string(local), string(zone))
	switch {
	case err != nil:
		return "", err
	case session != nil && session.isOffset:
		return fmt.Sprintf("'%s%s'", at.In(session.location()).Format(layout), fraction), nil
	case at.Year() <= 1970 || at.Year() >= 2038: // CONVERT_TZ would leave it as it is
		return "", fmt.Errorf("MySQL cannot convert %s%s%s to the session's zone", local, fraction, zone)
	}
	return fmt.Sprintf("CONVERT_TZ('%s%s', '+00:00', @@time_zone)", at.UTC().Format(time.DateTime), fraction), nil
}

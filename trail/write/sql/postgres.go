package sql

import (
	"bytes"
	"encoding/hex"
	"errors"

	"logdump/trail/row"
	"logdump/trail/text"
)

// postgres is PostgreSQL, through psql 11 or later.
type postgres struct{}

func (postgres) preamble() string {
	return `\set ON_ERROR_STOP on
\set ON_ERROR_ROLLBACK off
SET client_encoding = 'UTF8';
CREATE OR REPLACE FUNCTION pg_temp.one_row(n bigint, change text) RETURNS void LANGUAGE plpgsql AS
  $$ BEGIN IF n <> 1 THEN RAISE 'the change at % finds % rows', change, n; END IF; END $$;
`
}

func (postgres) useZone(zone *Zone) string {
	if zone.isOffset { // in plain quotes it would get the opposite sign
		return "SET TIME ZONE INTERVAL '" + zone.name + "' HOUR TO MINUTE;\n"
	}
	return "SET TIME ZONE '" + zone.name + "';\n"
}

func (postgres) begin() string         { return "BEGIN;\n" }
func (postgres) useSchema() string     { return "SET LOCAL search_path TO " }
func (postgres) truncateCommits() bool { return false }
func (postgres) overriding() string    { return "OVERRIDING SYSTEM VALUE " }
func (postgres) fromNothing() string   { return "" }
func (postgres) quote() byte           { return '"' }
func (postgres) notInNames() string    { return "" }

func (p postgres) appendDDL(b, statement []byte) []byte {
	block := append(p.appendText([]byte("BEGIN EXECUTE "), statement), "; END"...)
	return append(p.appendText(append(b, "DO "...), block), ";\n"...)
}

func (p postgres) appendChecked(b []byte, s *statement) []byte {
	if len(s.action) == 0 {
		b = text.AppendPosition(append(b, "SELECT pg_temp.one_row(count(*), '"...), s.at)
		return append(p.appendWhere(appendAll(b, "') FROM ", s.table), s), " \\gset\n"...)
	}
	b = append(p.appendWhere(append(b, s.action...), s), ";\nSELECT pg_temp.one_row("...)
	if s.mayBeMissing {
		b = append(b, "greatest(:ROW_COUNT, 1), '"...)
	} else {
		b = append(b, ":ROW_COUNT, '"...)
	}
	return append(text.AppendPosition(b, s.at), "') \\gset\n"...)
}

func (postgres) appendWhere(b []byte, s *statement) []byte {
	if !s.anyTwin {
		return s.appendWhere(b)
	}
	b = appendAll(b, " WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM ", s.table)
	return append(s.appendFirstTwin(s.appendWhere(b)), ')')
}

func (postgres) exactText(value []byte, column *row.Column) (compared []byte, before, after string) {
	if column.IsLarge() {
		return value, "", "::text" // xml and json have no =
	}
	return value, "", ""
}

func (postgres) refusal(v *row.Value, _ *Zone) error {
	if v.Kind != row.Binary && bytes.IndexByte(v.Bytes, 0) >= 0 {
		return errors.New("PostgreSQL cannot store a NUL character in text")
	}
	return nil
}

func (p postgres) appendValue(b []byte, v row.Value, _ *row.Column, _ *Zone) []byte {
	switch v.Kind {
	case row.Float:
		return appendAll(b, "'", spellFloat(v), "'") // in quotes it takes the column's own precision
	case row.Binary:
		return append(hex.AppendEncode(append(b, "decode('"...), v.Bytes), "', 'hex')"...)
	}
	return p.appendText(b, v.Bytes)
}

func (postgres) appendText(b, value []byte) []byte {
	if needsNoEscape(value) {
		return appendBare(b, value)
	}
	if bytes.ContainsFunc(value, func(r rune) bool { return r == '\\' || text.IsControl(r) }) {
		b = append(b, 'E')
	}
	return appendEscaped(b, value)
}

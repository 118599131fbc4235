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

func (postgres) appendZone(b []byte, zone Zone) []byte {
	switch {
	case zone.isOffset: // in plain quotes it would get the opposite sign
		return appendAll(b, "SET TIME ZONE INTERVAL '", zone.name, "' HOUR TO MINUTE;\n")
	case zone.name != "":
		return appendAll(b, "SET TIME ZONE '", zone.name, "';\n")
	}
	return b
}

func (postgres) begin() string         { return "BEGIN;\n" }
func (postgres) useSchema() string     { return "SET LOCAL search_path TO " }
func (postgres) truncateCommits() bool { return false }
func (postgres) overriding() string    { return "OVERRIDING SYSTEM VALUE " }
func (postgres) fromNothing() string   { return "" }
func (postgres) quote() byte           { return '"' }
func (postgres) notInNames() string    { return "" }

func (p postgres) appendDDL(b []byte, statement string) ([]byte, error) {
	block, err := p.appendText([]byte("BEGIN EXECUTE "), []byte(statement))
	if err == nil {
		b, err = p.appendText(append(b, "DO "...), append(block, "; END"...))
	}
	return append(b, ";\n"...), err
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
	b = appendOrder(s.appendWhere(b), s)
	return append(b, ')')
}

func (postgres) exactText(value []byte, column *row.Column) (compared []byte, before, after string) {
	if column.IsLarge() {
		return value, "", "::text" // xml and json have no =
	}
	return value, "", ""
}

func (postgres) mayRefuse(v row.Value) bool {
	return v.Kind == row.Text && bytes.IndexByte(v.Bytes, 0) >= 0
}

func (p postgres) appendValue(b []byte, v row.Value, _ *row.Column, _ *Zone) ([]byte, error) {
	switch v.Kind {
	case row.Float:
		return appendAll(b, "'", spellFloat(v), "'"), nil // in quotes it takes the column's own precision
	case row.Binary:
		return append(hex.AppendEncode(append(b, "decode('"...), v.Bytes), "', 'hex')"...), nil
	}
	return p.appendText(b, v.Bytes)
}

func (postgres) appendText(b, value []byte) ([]byte, error) {
	switch {
	case needsNoEscape(value):
		return appendBare(b, value), nil
	case bytes.IndexByte(value, 0) >= 0:
		return b, errors.New("PostgreSQL cannot store a NUL character in text")
	case bytes.ContainsFunc(value, func(r rune) bool { return r == '\\' || text.IsControl(r) }):
		b = append(b, 'E')
	}
	return appendEscaped(b, value), nil
}

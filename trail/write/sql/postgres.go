package sql

import (
	"bytes"
	"encoding/hex"

	"logdump/trail/row"
	"logdump/trail/text"
)

// Postgres is PostgreSQL, through psql 11 or later.
var Postgres = &Dialect{
	preamble: `\set ON_ERROR_STOP on
\set ON_ERROR_ROLLBACK off
SET client_encoding = 'UTF8';
CREATE OR REPLACE FUNCTION pg_temp.one_row(n bigint, change text) RETURNS void LANGUAGE plpgsql AS
  $$ BEGIN IF n <> 1 THEN RAISE 'the change at % finds % rows', change, n; END IF; END $$;
`,
	useZone:       postgresZone,
	begin:         "BEGIN;\n",
	useSchema:     "SET LOCAL search_path TO ",
	overriding:    "OVERRIDING SYSTEM VALUE ",
	refusesNUL:    true,
	quote:         `"`,
	appendDDL:     postgresDDL,
	appendChecked: postgresChecked,
	exactText:     postgresExactText,
	appendValue:   postgresValue,
}

func postgresZone(zone *Zone) string {
	if zone.isOffset { // in plain quotes it would get the opposite sign
		return "SET TIME ZONE INTERVAL '" + zone.name + "' HOUR TO MINUTE;\n"
	}
	return "SET TIME ZONE '" + zone.name + "';\n"
}

func postgresDDL(b, statement []byte) []byte {
	block := append(postgresText([]byte("BEGIN EXECUTE "), statement), "; END"...)
	return append(postgresText(append(b, "DO "...), block), ";\n"...)
}

func postgresChecked(b []byte, s *statement) []byte {
	if len(s.action) == 0 {
		b = text.AppendPosition(append(b, "SELECT pg_temp.one_row(count(*), '"...), s.at)
		return append(postgresWhere(appendAll(b, "') FROM ", s.table), s), " \\gset\n"...)
	}
	b = append(postgresWhere(append(b, s.action...), s), ";\nSELECT pg_temp.one_row("...)
	if s.mayBeMissing {
		b = append(b, "greatest(:ROW_COUNT, 1), '"...)
	} else {
		b = append(b, ":ROW_COUNT, '"...)
	}
	return append(text.AppendPosition(b, s.at), "') \\gset\n"...)
}

// postgresWhere picks one of several twins by its physical address, as UPDATE and DELETE take no LIMIT.
func postgresWhere(b []byte, s *statement) []byte {
	if !s.anyTwin {
		return s.appendWhere(b)
	}
	b = appendAll(b, " WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM ", s.table)
	return append(s.appendFirstTwin(s.appendWhere(b)), ')')
}

func postgresExactText(value []byte, column *row.Column) (compared []byte, exact cast) {
	if column.IsLarge() {
		return value, cast{suffix: "::text"} // xml and json have no =
	}
	return value, cast{}
}

func postgresValue(b []byte, v *row.Value, _ *row.Column, _ *Zone) ([]byte, error) {
	switch v.Kind {
	case row.Float:
		return appendAll(b, "'", spellFloat(v), "'"), nil // in quotes it takes the column's own precision
	case row.Binary:
		return append(hex.AppendEncode(append(b, "decode('"...), v.Bytes), "', 'hex')"...), nil
	}
	return postgresText(b, v.Bytes), nil
}

func postgresText(b, value []byte) []byte {
	if needsNoEscape(value) {
		return appendBare(b, value)
	}
	if bytes.ContainsFunc(value, func(r rune) bool { return r == '\\' || text.IsControl(r) }) {
		b = append(b, 'E')
	}
	return appendEscaped(b, value)
}

package mask

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
)

const (
	markerSize = 4
	fieldsSize = 34 // the bytes of a record's header part before the table's name
)

// Record returns a masked record, which is valid until the next call.
func (m *Masker) Record(rec *trail.Record) []byte {
	m.buffer, _ = m.Append(m.buffer[:0], rec)
	return m.buffer
}

// Append appends a masked record, which must not be the file header.
func (m *Masker) Append(dst []byte, rec *trail.Record) ([]byte, Outcome) {
	dst = m.start(dst, rec.Bytes())
	m.keepMarkers()
	parts := rec.Parts()
	m.tokens(parts, func(part format.Token) { // a header or data part counts only where the reader takes it from
		at := m.offset(part.Value)
		switch {
		case part.ID == format.PartHeader && at == 2*markerSize:
			m.keep(part.Value[:fieldsSize])
			m.name(rec, part.Value[fieldsSize:])
		case part.ID == format.PartData && at == m.offset(rec.Data()):
			m.data(rec)
		case part.ID == format.PartTokens:
			m.tokens(parts.Of(part), m.ggsToken)
		case part.ID == format.PartUserTokens:
			m.userTokens(part.Value)
		default:
			m.giveUp(part.Value)
		}
	})
	return dst, m.outcome
}

func (m *Masker) keepMarkers() {
	m.keep(m.source[:markerSize])
	m.keep(m.source[len(m.source)-markerSize:])
}

func (m *Masker) name(rec *trail.Record, field []byte) {
	name, _, _ := bytes.Cut(field, []byte{0})
	_, indexed := rec.TableIndex()
	kind := rec.MetadataKind()
	switch {
	case indexed:
		m.keepFirst(field, 2)
	case rec.IsChange() || kind == trail.TableMetadata || kind == trail.ReferenceMetadata:
		m.keep(name)
	default: // it names no table
		m.replace(name)
	}
}

func (m *Masker) data(rec *trail.Record) {
	switch {
	case rec.HasColumns():
		m.columns(rec)
	case rec.Type == trail.DDL:
		m.ddl(rec)
	case rec.MetadataKind() == trail.DatabaseMetadata:
		tokens := format.MetadataTokens(rec.Data(), rec.Order())
		m.metadata(tokens, databaseLayout, tokens.Order())
	case rec.MetadataKind() == trail.TableMetadata:
		tokens := format.MetadataTokens(rec.Data(), rec.Order())
		m.metadata(tokens, tableLayout, tokens.Order())
	default:
		m.giveUp(rec.Data())
	}
}

func (m *Masker) ggsToken(token format.Token) {
	if token.ID == format.TokenCSN || token.ID == format.TokenTransactionID {
		m.keep(token.Value)
	} else {
		m.replace(token.Value)
	}
}

func (m *Masker) userTokens(tokens format.UserTokens) {
	if !tokens.WellFormed() {
		m.giveUp(tokens)
		return
	}
	for rest := []byte(tokens); len(rest) > 0; {
		end := bytes.IndexByte(rest, 0)
		if text := rest[:end]; utf8.Valid(text) {
			m.maskText(text, charset.UTF8, nil) // as in a column, whose value it often is
		} else {
			m.replace(text)
		}
		rest = rest[end+1:]
	}
}

// ddl keeps the tags' names, the keywords that say what is done to what kind of object, and the name of a table that it is done to.
func (m *Masker) ddl(rec *trail.Record) {
	tags, err := rec.DDL()
	if err != nil {
		m.giveUp(rec.Data())
		return
	}
	namesTable := string(tags.Get(format.TagObjectType)) == "TABLE"
	at := m.offset(rec.Data())
	for _, tag := range tags {
		syntax := m.source[at:m.offset(tag.Value)]
		m.keep(syntax)
		if _, index, ok := strings.Cut(tag.Name, "('"); ok { // in NAME('index')='value', the index may be data
			end := len(syntax) - len("')='")
			m.replace(syntax[end-len(strings.TrimSuffix(index, "')")) : end])
		}
		// What seems to be a tag after the statement may be a piece of it.
		namesTable = namesTable && tag.Name != format.TagStatement
		var keep bool
		switch tag.Name {
		case format.TagSchema, format.TagObject:
			keep = namesTable
		case format.TagObjectType, format.TagOperation:
			keep = areKeywords(string(tag.Value))
		}
		if keep {
			m.keep(tag.Value)
		} else {
			m.replace(tag.Value)
		}
		at = m.offset(tag.Value) + len(tag.Value)
	}
	m.keep(m.source[at : m.offset(rec.Data())+rec.Len()]) // the last quote, and commas
}

// ddlKeywords is the words of SQL that name an operation or a kind of object.
var ddlKeywords = strings.Fields(`
	ALTER ANALYZE COMMENT CREATE DROP FLASHBACK GRANT PURGE RENAME REVOKE TRUNCATE
	BODY COLUMN CONSTRAINT DATABASE FUNCTION INDEX MATERIALIZED PACKAGE PARTITION PROCEDURE ROLE SCHEMA
	SEQUENCE SNAPSHOT SUBPARTITION SYNONYM TABLE TABLESPACE TRIGGER TYPE USER VIEW`)

func areKeywords(value string) bool {
	for word := range strings.SplitSeq(value, " ") {
		if !slices.Contains(ddlKeywords, strings.ToUpper(word)) {
			return false
		}
	}
	return true
}

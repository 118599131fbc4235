package trail

import "logdump/trail/format"

// MetadataKind says what a metadata record defines.
type MetadataKind uint8

// The kinds of metadata. Others are records like any other.
const (
	NoMetadata MetadataKind = iota
	DatabaseMetadata
	TableMetadata
	ReferenceMetadata // gives a table the columns of an earlier definition
)

// MetadataKind returns what the record defines.
func (r *Record) MetadataKind() MetadataKind {
	if r.Type != Metadata {
		return NoMetadata
	}
	return MetadataKind(r.fields()[atOrigNode])
}

// MetadataIndexes returns the numbers in a metadata record's header. In a
// reference, table is the number of the definition that it refers to.
func (r *Record) MetadataIndexes() (database, table int) {
	indexes := r.fields()[atAuditRBA:]
	return int(r.order.Uint16(indexes)), int(r.order.Uint16(indexes[2:]))
}

// DefinedIndex returns the index that a metadata record gives its table or
// database, or 0 where that cannot be told.
func (r *Record) DefinedIndex() int {
	if r.definition == nil {
		return 0
	}
	return r.definition.number
}

// Database decodes a record of DatabaseMetadata.
func (r *Record) Database() (*format.Database, error) { return format.ParseDatabase(r.Data(), r.order) }

// MetadataTokens returns the data of a metadata record.
func (r *Record) MetadataTokens() format.Tokens { return format.MetadataTokens(r.Data(), r.order) }

// DDL splits the data of a DDL record into its tags.
func (r *Record) DDL() (format.DDLTags, error) { return format.ParseDDL(r.Data()) }

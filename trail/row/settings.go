package row

import (
	"logdump/trail/charset"
	"logdump/trail/format"
)

// Settings is what the user knows that a trail may not say.
type Settings struct {
	// Definitions is for the tables that the trail does not define.
	Definitions Definitions
	// Charset is for text whose character set is not known, or has no decoder.
	// It also stands in for a database's set that is not Unicode, since
	// programs do store text of one set in a database of another.
	Charset *charset.Charset
}

// Keys returns the indexes of the key columns that the DEFGEN files give a table.
func (s Settings) Keys(table string) (keys []int) {
	if described := s.Definitions.Find(table); described != nil {
		for i, column := range described.columns {
			if column.rest.Value().Key {
				keys = append(keys, i)
			}
		}
	}
	return keys
}

// databaseCharset returns the set of a table's database, which may be nil, or failing that of the file's.
func (s Settings) databaseCharset(db *format.Database, header *format.Header) *charset.Charset {
	var stated *charset.Charset
	if db != nil {
		stated = charset.ByCode(db.Charset)
	} else if code, ok := header.Field(format.KeyDatabaseCharset).Number(); ok {
		stated = charset.ByCode(format.Charset(code))
	}
	if s.Charset == nil || stated.IsUnicode() {
		return stated
	}
	return s.Charset
}

// orTyped returns the user's set in place of one that cannot be decoded.
func (s Settings) orTyped(stated *charset.Charset) *charset.Charset {
	if s.Charset == nil || stated.HasDecoder() {
		return stated
	}
	return s.Charset
}

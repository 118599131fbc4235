package row

import (
	"maps"
	"strings"

	"logdump/trail"
	"logdump/trail/charset"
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
	if described := s.Definitions.find(table); described != nil {
		for i := range described.Columns {
			if described.Columns[i].Key {
				keys = append(keys, i)
			}
		}
	}
	return keys
}

// Definitions is the tables of DEFGEN files, by their PlainName.
type Definitions map[string]*Described

// Described is one table of a DEFGEN file.
type Described struct {
	trail.Definition
	// Charset is the database's, or nil if the file names none.
	Charset *charset.Charset
}

// With returns the tables of both, those of newer first.
func (d Definitions) With(newer Definitions) Definitions {
	both := Definitions{}
	maps.Copy(both, d)
	maps.Copy(both, newer)
	return both
}

// find returns the table of that name, or the only one that differs in case alone, or nil.
func (d Definitions) find(name string) (found *Described) {
	if len(d) == 0 {
		return nil
	}
	name = PlainName(name)
	if found = d[name]; found != nil {
		return found
	}
	for other, described := range d {
		if strings.EqualFold(other, name) {
			if found != nil {
				return nil
			}
			found = described
		}
	}
	return found
}

// PlainName returns a table's name without quotes.
func PlainName(name string) string { return strings.Join(trail.SplitName(name), ".") }

// databaseCharset returns the set of a table's database, which may be nil, or failing that of the file's.
func (s Settings) databaseCharset(db *trail.Database, header *trail.Header) *charset.Charset {
	var stated *charset.Charset
	if db != nil {
		stated = charset.ByCode(db.Charset)
	} else if code, ok := header.Field(trail.KeyDatabaseCharset).Number(); ok {
		stated = charset.ByCode(trail.Charset(code))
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

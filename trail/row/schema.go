package row

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
)

// Schema is a table's definition, compiled for decoding. It is immutable, and
// all the decoders with the same settings share it.
type Schema struct {
	Columns []Column
	// Keys lists the indexes of the key columns.
	Keys []int
	// HasRealKey is false with no key, and where GoldenGate may have marked
	// every column that it could, which it does for a table that has none.
	HasRealKey bool
	// Charset is the database's, or nil if it is not known.
	Charset *charset.Charset
}

// Name returns a column's name, or "#3" where a nil schema cannot give it.
func (s *Schema) Name(index int) string {
	if s == nil {
		return "#" + strconv.Itoa(index)
	}
	return s.Columns[index].Name
}

// Charsets returns the different character sets of the text columns. One that is not known is nil.
func (s *Schema) Charsets() (sets []*charset.Charset) {
	for _, c := range s.Columns {
		if c.Kind == Text && !slices.Contains(sets, c.charset) {
			sets = append(sets, c.charset)
		}
	}
	return sets
}

// MayHaveTwins reports whether several rows may share the key of a row, of which those values are known.
func (s *Schema) MayHaveTwins(known Row) bool {
	for _, index := range s.Keys {
		if known.Find(index).Kind == Null { // any number of rows may have NULL
			return true
		}
	}
	return !s.HasRealKey
}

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

// databaseCharset returns the set that db states or, if db is nil, the header. The user's set overrules one that is not Unicode.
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

// orUsersSet returns the user's set in place of one that cannot be decoded.
func (s Settings) orUsersSet(stated *charset.Charset) *charset.Charset {
	if s.Charset == nil || stated.HasDecoder() {
		return stated
	}
	return s.Charset
}

// ErrNoDefinition is in the error for a record whose table has no definition, or has lost it.
var ErrNoDefinition = errors.New("no definition")

var errLostDefinition = fmt.Errorf("%w of its table comes before it in the file", ErrNoDefinition)

// UndefinedError is ErrNoDefinition for a table that neither the trail nor a DEFGEN file describes.
type UndefinedError struct{ Table string }

func (e UndefinedError) Error() string { return "no definition of " + e.Table }
func (e UndefinedError) Unwrap() error { return ErrNoDefinition }

// compiled is a schema, or why there is none, as trail.Table.Compiled keeps it for all decoders.
type compiled struct {
	from   inputs
	schema *Schema
	err    error
}

// inputs is all that a schema depends on.
type inputs struct {
	table              *trail.Table
	described          *Described
	database, usersSet *charset.Charset
}

// Schema returns the columns of a record's table, as defined at that record.
func (d *Decoder) Schema(rec *trail.Record) (*Schema, error) {
	if rec.Table == nil {
		return nil, errLostDefinition
	}
	c, ok := d.schemas.Get(rec)
	if !ok {
		c = d.settings.compiledFor(rec.Table, rec.File().Header)
		d.schemas.Put(rec, c)
	}
	return c.schema, c.err
}

// compiledFor compiles the table's schema, unless the table keeps one from the same inputs. The header,
// which may be nil, gives the character set where the trail has no database record.
func (s Settings) compiledFor(table *trail.Table, header *format.Header) *compiled {
	from := inputs{table, s.Definitions.Find(table.Name), s.databaseCharset(table.Database, header), s.Charset}
	for {
		kept := table.Compiled.Load()
		if c, ok := kept.(*compiled); ok && c.from == from {
			return c
		}
		fresh := &compiled{from: from}
		fresh.schema, fresh.err = s.compile(from)
		// If another worker was quicker, its schema is taken, so that all share one.
		if table.Compiled.CompareAndSwap(kept, fresh) {
			return fresh
		}
	}
}

func (s Settings) compile(from inputs) (*Schema, error) {
	def, err := from.table.Definition()
	database := from.database
	switch {
	case errors.Is(err, trail.ErrUndefined) && from.described == nil:
		return nil, UndefinedError{from.table.Name}
	case errors.Is(err, trail.ErrUndefined):
		def = from.described.Definition()
		if from.described.Charset != nil {
			database = s.orUsersSet(from.described.Charset)
		}
	case err != nil:
		return nil, err
	}
	names := make([]string, len(def.Columns))
	for i := range def.Columns {
		names[i] = def.Columns[i].Name
	}
	joined := strings.Join(names, "") // one string takes less memory than many
	schema := &Schema{Columns: make([]Column, len(def.Columns)), Charset: database}
	for i := range def.Columns {
		column, set := &def.Columns[i], database
		if column.Charset != format.DatabaseCharset {
			set = s.orUsersSet(charset.ByCode(column.Charset))
		}
		schema.Columns[i] = Column{Name: joined[:len(column.Name)], ColumnType: newColumnType(column, set).shared()}
		joined = joined[len(column.Name):]
		if column.Key {
			schema.Keys = append(schema.Keys, i)
		}
	}
	isLeftOutOfKey := func(c Column) bool { return !c.Key && c.Compares() }
	schema.HasRealKey = len(schema.Keys) > 0 && slices.ContainsFunc(schema.Columns, isLeftOutOfKey)
	return schema, nil
}

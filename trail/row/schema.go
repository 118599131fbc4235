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

// ErrNoDefinition is in the error for a table that neither the trail nor a DEFGEN file describes.
var ErrNoDefinition = errors.New("no definition")

var errLostDefinition = fmt.Errorf("%w of its table comes before it in the file", ErrNoDefinition)

// compiled is what a table keeps for all decoders.
type compiled struct {
	from   sources
	schema *Schema
	err    error
}

// sources is all that a schema depends on.
type sources struct {
	table           *trail.Table
	described       *Described
	database, typed *charset.Charset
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

// compiledFor returns what the table keeps, if that is from the same sources. The
// header, which may be nil, gives the character set where the trail has no database record.
func (s Settings) compiledFor(table *trail.Table, header *format.Header) *compiled {
	from := sources{table, s.Definitions.Find(table.Name), s.databaseCharset(table.Database, header), s.Charset}
	c, _ := table.Compiled.Load().(*compiled)
	if c == nil || c.from != from {
		fresh := &compiled{from: from}
		fresh.schema, fresh.err = s.compile(from)
		if c = fresh.keep(table); c.from != from {
			c = fresh
		}
	}
	return c
}

// keep stores c in the table, unless another worker was quicker, and returns what is stored.
func (c *compiled) keep(table *trail.Table) *compiled {
	old := table.Compiled.Load()
	if other, ok := old.(*compiled); !ok || other.from != c.from {
		table.Compiled.CompareAndSwap(old, c)
	}
	return table.Compiled.Load().(*compiled)
}

func (s Settings) compile(from sources) (*Schema, error) {
	def, err := from.table.Definition()
	database := from.database
	switch {
	case errors.Is(err, trail.ErrUndefined) && from.described == nil:
		return nil, fmt.Errorf("%w of %s; load one with SOURCEDEFS", ErrNoDefinition, from.table.Name)
	case errors.Is(err, trail.ErrUndefined):
		if def = from.described.Definition(); from.described.Charset != nil {
			database = s.orTyped(from.described.Charset)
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
			set = s.orTyped(charset.ByCode(column.Charset))
		}
		schema.Columns[i] = Column{Name: joined[:len(column.Name)], ColumnType: newColumnType(column, set).shared()}
		joined = joined[len(column.Name):]
		if column.Key {
			schema.Keys = append(schema.Keys, i)
		}
	}
	return schema, nil
}

package row

import (
	"errors"
	"fmt"
	"strconv"

	"logdump/trail"
)

// Schema is a table's columns, ready for decoding.
type Schema struct {
	Columns []Column
	// Keys lists the indexes of the key columns.
	Keys []int
}

// Name returns a column's name, or "#3" where a nil schema cannot give it.
func (s *Schema) Name(index int) string {
	if s == nil {
		return "#" + strconv.Itoa(index)
	}
	return s.Columns[index].Name
}

// Settings is what the user knows that a trail may not say.
type Settings struct {
	// Definitions is for the tables that the trail does not define.
	Definitions Definitions
	// Charset is for text whose character set is not known otherwise.
	Charset *Charset
}

// Decoder decodes records. It belongs to one goroutine.
type Decoder struct {
	settings Settings
	schemas  trail.TableCache[schemaResult]
}

type schemaResult struct {
	schema *Schema
	err    error
}

// NewDecoder returns a decoder with those settings.
func NewDecoder(settings Settings) *Decoder { return &Decoder{settings: settings} }

// errNoDefinition is returned for a table that neither the trail nor a DEFGEN file describes.
var errNoDefinition = errors.New("no definition")

// Schema returns the columns of a record's table, as defined at that record.
func (d *Decoder) Schema(rec *trail.Record) (*Schema, error) {
	if rec.Table == nil {
		return nil, fmt.Errorf("%w of its table comes before it in the file", errNoDefinition)
	}
	result, ok := d.schemas.Get(rec.Table)
	if !ok {
		result.schema, result.err = d.newSchema(rec.Table, rec.File().Header)
		d.schemas.Put(rec.Table, result)
	}
	return result.schema, result.err
}

func (d *Decoder) newSchema(table *trail.Table, header *trail.Header) (*Schema, error) {
	database := d.settings.Charset
	if code, ok := header.Field(trail.KeyDatabaseCharset).Number(); table.Database != nil {
		database = d.charset(table.Database.Charset, database)
	} else if ok {
		database = d.charset(trail.Charset(code), database)
	}
	def, err := table.Definition()
	if errors.Is(err, trail.ErrUndefined) {
		described, ok := d.settings.Definitions.find(table.Name)
		if !ok {
			return nil, fmt.Errorf("%w of %s; load one with SOURCEDEFS", errNoDefinition, table.Name)
		}
		if def, err = &described.Definition, nil; described.charset != nil {
			database = described.charset
		} else if described.namesCharset {
			database = d.settings.Charset
		}
	}
	if err != nil {
		return nil, err
	}
	schema := &Schema{Columns: make([]Column, len(def.Columns))}
	for i := range def.Columns {
		column := &def.Columns[i]
		schema.Columns[i] = newColumn(column, d.charset(column.Charset, database))
		if column.Key {
			schema.Keys = append(schema.Keys, i)
		}
	}
	return schema, nil
}

func (d *Decoder) charset(code trail.Charset, database *Charset) *Charset {
	switch code {
	case trail.UTF8:
		return utf8Charset
	case trail.DatabaseCharset:
		return database
	}
	return d.settings.Charset
}

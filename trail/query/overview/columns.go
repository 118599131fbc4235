package overview

import (
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
)

// Columns is a table's definition, without what only follows from the rest. Equal definitions are slices.Equal.
type Columns []format.Column

// ColumnsOf returns a table's columns by the trail or else by the DEFGEN files, or nil if neither has them.
func ColumnsOf(table *trail.Table, outside row.Definitions) Columns {
	def, err := table.Definition()
	if described := outside.Find(table.Name); described != nil && errors.Is(err, trail.ErrUndefined) {
		def = described.Definition()
	} else if err != nil {
		return nil
	}
	for i := range def.Columns {
		def.Columns[i].FetchOffset = 0
	}
	return def.Columns
}

// Key returns the names of the key's columns.
func (columns Columns) Key() (names []string) {
	for _, c := range columns {
		if c.Key {
			names = append(names, c.Name)
		}
	}
	return names
}

// TypeOf names a column's type as SQL would. The trail has GoldenGate's types, not the database's.
func TypeOf(c format.Column) string {
	t := row.TypeOf(c)
	sized := func(name string) string {
		switch length := max(c.InternalLength, c.ExternalLength); {
		case c.CharLength > 0 && c.CharLength != length && t.Kind == row.Text:
			return fmt.Sprintf("%s(%d CHAR)", name, c.CharLength)
		case length > 0:
			return fmt.Sprintf("%s(%d)", name, length)
		}
		return name
	}
	isInteger, signed := t.IsInteger()
	switch {
	case isInteger:
		const firstInteger = 130 // each size has two types, signed and not
		name := [...]string{"SMALLINT", "INTEGER", "BIGINT"}[(c.Type-firstInteger)/2]
		if c.Scale != 0 {
			name = fmt.Sprintf("DECIMAL(*,%d)", c.Scale)
		}
		if !signed {
			name += " UNSIGNED"
		}
		return name
	case t.Kind == row.Number:
		return "NUMBER"
	case t.IsSingle():
		return "REAL"
	case t.Kind == row.Float:
		return "DOUBLE"
	case t.Kind == row.Time:
		return timeType(c)
	case t.IsInterval():
		return "INTERVAL"
	case t.IsGUID():
		return "UUID"
	case t.IsXML():
		return "XML"
	case t.Kind == row.Binary && c.HasOwnLength():
		return sized("VARBINARY")
	case t.Kind == row.Binary:
		return sized("BINARY")
	case t.Kind != row.Text:
		return fmt.Sprintf("unknown (type %d, sub-type %d)", c.Type, c.SubType)
	}
	name, suffix := "VARCHAR", ""
	if t.Padded {
		name = "CHAR"
	}
	if c.SubType == subTypeUTF16 {
		name = "N" + name
	} else if c.Charset != format.DatabaseCharset && charset.ByCode(c.Charset) != nil {
		suffix = " " + charset.Name(c.Charset)
	}
	return sized(name) + suffix
}

const subTypeUTF16 = 1

// timeType goes by the first and the last field that the column has, of year, month, day, hour, minute, second and fraction.
func timeType(c format.Column) string {
	const day, hour, second = 2, 3, 5
	switch {
	case c.MostSignificant >= hour:
		return "TIME"
	case c.LeastSignificant == day:
		return "DATE"
	case c.LeastSignificant > second:
		return "TIMESTAMP"
	}
	return "DATETIME"
}

// declaration returns a column's type and what else holds for it.
func declaration(c format.Column) string {
	declaration := TypeOf(c)
	if !c.Nullable {
		declaration += " NOT NULL"
	}
	if c.Key {
		declaration += " KEY"
	}
	return declaration
}

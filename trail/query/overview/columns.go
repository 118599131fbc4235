package overview

import (
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
)

// columnsOf returns a table's columns by the trail or else by the DEFGEN files, or nil if neither has them.
// It clears FetchOffset, which follows from the other fields, so that equal definitions are slices.Equal.
func columnsOf(table *trail.Table, defgen row.Definitions) []format.Column {
	def, err := table.Definition()
	if described := defgen.Find(table.Name); described != nil && errors.Is(err, trail.ErrUndefined) {
		def = described.Definition()
	} else if err != nil {
		return nil
	}
	for i := range def.Columns {
		def.Columns[i].FetchOffset = 0
	}
	return def.Columns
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

// Declaration returns a column's type and what else holds for it.
func Declaration(c format.Column) string {
	declaration := TypeOf(c)
	if !c.Nullable {
		declaration += " NOT NULL"
	}
	if c.Key {
		declaration += " KEY"
	}
	return declaration
}

// Difference is one column in two definitions.
type Difference struct {
	// Alteration is added, dropped, changed or moved. A renamed column is one that was dropped and one that was added.
	Alteration string
	Column     string
	// Before and After are "" where there is no such column.
	Before, After string
}

func differences(old, now []format.Column) (all []Difference) {
	places := map[string]int{}
	for i, c := range now {
		places[c.Name] = i
	}
	before := map[string]format.Column{}
	var order []string // of the columns that stay, as it was
	for _, c := range old {
		if _, stays := places[c.Name]; stays {
			before[c.Name] = c
			order = append(order, c.Name)
		} else {
			all = append(all, Difference{"dropped", c.Name, Declaration(c), ""})
		}
	}
	for i, c := range now {
		was, known := before[c.Name]
		if !known {
			all = append(all, Difference{"added", c.Name, "", Declaration(c)})
			continue
		}
		if was != c {
			all = append(all, changed(was, c))
		}
		// A column has moved unless it is the first of those that are left in the old order.
		if at := slices.Index(order, c.Name); at == 0 {
			order = order[1:]
		} else if at > 0 {
			order = slices.Delete(order, at, at+1)
			all = append(all, Difference{"moved", c.Name, fmt.Sprint("column ", slices.Index(old, was)+1), fmt.Sprint("column ", i+1)})
		}
	}
	return all
}

// changed falls back on GoldenGate's own numbers where the types read alike.
func changed(old, now format.Column) Difference {
	d := Difference{"changed", now.Name, Declaration(old), Declaration(now)}
	if d.Before != d.After {
		return d
	}
	for _, field := range []struct {
		name     string
		old, now int
	}{
		{"data type", old.Type, now.Type}, {"sub-type", old.SubType, now.SubType}, {"native type", old.NativeType, now.NativeType},
		{"external length", old.ExternalLength, now.ExternalLength}, {"internal length", old.InternalLength, now.InternalLength},
		{"binary length", old.BinaryLength, now.BinaryLength}, {"table length", old.TableLength, now.TableLength},
		{"character length", old.CharLength, now.CharLength}, {"scale", old.Scale, now.Scale}, {"character set", int(old.Charset), int(now.Charset)},
		{"most significant field", old.MostSignificant, now.MostSignificant}, {"least significant field", old.LeastSignificant, now.LeastSignificant},
	} {
		if field.old != field.now {
			d.Before += fmt.Sprintf(", %s %d", field.name, field.old)
			d.After += fmt.Sprintf(", %s %d", field.name, field.now)
		}
	}
	return d
}

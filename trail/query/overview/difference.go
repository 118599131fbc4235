package overview

import (
	"fmt"
	"slices"

	"logdump/trail/format"
)

// Alteration says what happened to a column.
type Alteration string

// The alterations. A renamed column is one that was dropped and one that was added.
const (
	Added   Alteration = "added"
	Dropped Alteration = "dropped"
	Changed Alteration = "changed"
	Moved   Alteration = "moved"
)

// Difference is one column in two definitions.
type Difference struct {
	Alteration
	Column string
	// Before and After are "" where there is no such column.
	Before, After string
}

func differences(old, now Columns) (all []Difference) {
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
			all = append(all, Difference{Dropped, c.Name, declaration(c), ""})
		}
	}
	for i, c := range now {
		was, known := before[c.Name]
		if !known {
			all = append(all, Difference{Added, c.Name, "", declaration(c)})
			continue
		}
		if was != c {
			all = append(all, changed(was, c))
		}
		if at := slices.Index(order, c.Name); at == 0 {
			order = order[1:]
		} else if at > 0 {
			order = slices.Delete(order, at, at+1)
			all = append(all, Difference{Moved, c.Name, fmt.Sprint("column ", slices.Index(old, was)+1), fmt.Sprint("column ", i+1)})
		}
	}
	return all
}

// changed falls back on GoldenGate's own numbers where the types read alike.
func changed(old, now format.Column) Difference {
	d := Difference{Changed, now.Name, declaration(old), declaration(now)}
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

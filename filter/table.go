package filter

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/tablename"
)

// TablePattern matches table names.
type TablePattern struct {
	// Text is the pattern as typed.
	Text string
	Name tablename.Name
}

// NewTablePattern reads a name, which matches by the rule of [tablename.Name.Match].
func NewTablePattern(typed string) TablePattern { return TablePattern{typed, tablename.Parse(typed)} }

// ParseTablePattern is NewTablePattern for a name of any length, and with curly quotes.
func ParseTablePattern(typed string) (TablePattern, error) {
	const longest = 1000
	if len(typed) > longest {
		return TablePattern{}, fmt.Errorf("%.60q... is too long for a table's name", typed)
	}
	return NewTablePattern(strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(typed)), nil
}

// Match reports whether the pattern stands for that table.
func (p TablePattern) Match(name string) bool { return p.Name.Match(name) }

// tableUse is a name that a condition has.
type tableUse struct {
	TablePattern
	// anySchema says that the name has no schema, and stands for the one table of that name.
	anySchema bool
	widened   TablePattern // if so, the name in any schema
}

func (u tableUse) inAnySchema() TablePattern { return NewTablePattern("*." + u.Text) }

func (u tableUse) matches(name string) bool {
	return u.Match(name) || u.anySchema && u.widened.Match(name)
}

// takes is matches for a program that may know which table a name with no schema stands for. DDL has no catalog.
func (p *Program) takes(u tableUse, name string) bool {
	if table, known := p.tables[u.Text]; known && u.anySchema {
		return tablename.WithoutCatalog(name) == tablename.WithoutCatalog(table)
	}
	return u.matches(name)
}

// Table holds for a table's changes and definitions, and for DDL on it.
func Table(pattern TablePattern) Criterion {
	return Criterion{Kind: FileName, Text: pattern.Text, alternative: always, condition: tableIs([]tableUse{{TablePattern: pattern}})}
}

// TableIs is the condition of Table for any of those patterns, but a plain name needs no schema.
func TableIs(patterns ...TablePattern) Condition {
	uses := make([]tableUse, len(patterns))
	for i, pattern := range patterns {
		uses[i] = tableUse{TablePattern: pattern, anySchema: !strings.ContainsAny(pattern.Text, ".*?")}
		if uses[i].anySchema {
			uses[i].widened = uses[i].inAnySchema()
		}
	}
	return tableIs(uses)
}

func tableIs(uses []tableUse) Condition {
	takes := func(p *Program, name string) bool {
		return slices.ContainsFunc(uses, func(u tableUse) bool { return p.takes(u, name) })
	}
	c := Condition{named: true, tables: uses, about: &tablesAndStretch{tables: true, takesTable: takes}}
	c.bind = func(m *matcher) test {
		matches := func(name string) verdict { return verdictOf(takes(m.program, name)) }
		var known trail.TableCache[verdict]
		return func(rec *trail.Record) verdict {
			switch {
			case rec.Table != nil && rec.Type != trail.DDL:
				v, ok := known.Get(rec.Table)
				if !ok {
					v = matches(rec.Table.Name)
					known.Put(rec.Table, v)
				}
				return v
			case rec.Type == trail.DDL:
				tags, err := rec.DDL()
				if err != nil {
					return m.doubts(noObject)
				}
				return matches(tags.Object())
			case rec.LostName():
				return m.doubts(lostName)
			}
			return no
		}
	}
	return c
}

const (
	noObject trail.Doubt = "the object of the DDL cannot be read"
	lostName trail.Doubt = "the definition that names the table is missing"
)

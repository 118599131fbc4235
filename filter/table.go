package filter

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/tablename"
)

// CleanTableName returns a typed name or pattern with straight quotes for curly ones. It refuses one that is too long.
func CleanTableName(typed string) (string, error) {
	const longest = 1000
	if len(typed) > longest {
		return "", fmt.Errorf("%.60q... is too long for a table's name", typed)
	}
	return strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(typed), nil
}

// tableUse is a name or a pattern that a condition has.
type tableUse struct {
	typed string
	// inAnySchema is the name with *. before it.
	name, inAnySchema tablename.Name
	// isBare says that the name needs no schema: it stands for the one table of that name.
	isBare bool
}

func newTableUse(typed string) tableUse {
	return tableUse{typed: typed, name: tablename.Parse(typed), inAnySchema: tablename.Parse("*." + typed)}
}

func (u tableUse) matches(table string) bool {
	return u.name.Match(table) || u.isBare && u.inAnySchema.Match(table)
}

// tableIs returns the assumption that changes are of that table. Once Resolve has found a bare name's table, the name matches no other.
func (p *Program) tableIs(table string) assumption {
	return assumption{table: func(u tableUse) bool {
		if resolved, known := p.tables[u.typed]; known && u.isBare {
			return tablename.WithoutCatalog(table) == tablename.WithoutCatalog(resolved) // DDL has no catalog
		}
		return u.matches(table)
	}}
}

// Table holds for the changes, definitions and DDL of the tables that match, by the rule of [tablename.Name.Match].
func Table(typed string) Criterion {
	return Criterion{Kind: FileName, Text: typed, alternative: always, condition: anyTable(newTableUse(typed))}
}

// TableIs is the condition of Table for any of those patterns, but a plain name needs no schema.
func TableIs(patterns ...string) Condition {
	uses := make([]tableUse, len(patterns))
	for i, typed := range patterns {
		uses[i] = newTableUse(typed)
		uses[i].isBare = !strings.ContainsAny(typed, ".*?")
	}
	return anyTable(uses...)
}

func anyTable(uses ...tableUse) Condition {
	predict := func(a assumption) verdict {
		if a.table == nil {
			return cannotTell
		}
		return verdictOf(slices.ContainsFunc(uses, a.table))
	}
	return Condition{tables: uses, about: aboutTables, predict: predict, bind: func(m *matcher) test {
		var known trail.TableCache[verdict]
		return func(rec *trail.Record) verdict {
			if rec.Table == nil || rec.Type == trail.DDL {
				name, result := m.tableOf(rec)
				if result != yes {
					return result
				}
				return predict(m.program.tableIs(name))
			}
			if v, ok := known.Get(rec.Table); ok {
				return v
			}
			name := rec.Table.Name
			for _, u := range uses { // Resolve may have stopped at the first table of a bare name
				if first, ok := m.program.tables[u.typed]; ok && first != name && u.matches(name) {
					return m.fails(ambiguous(u.typed, first, name))
				}
			}
			v := predict(m.program.tableIs(name))
			known.Put(rec.Table, v)
			return v
		}
	}}
}

func ambiguous(typed string, tables ...string) error {
	return fmt.Errorf("%s could be %s; type it with its schema", typed, strings.Join(tables[:min(len(tables), 10)], " or "))
}

// tableOf returns the name of a record's table, or of the object of DDL. It answers no where there is none.
func (m *matcher) tableOf(rec *trail.Record) (string, verdict) {
	switch {
	case rec.Type == trail.DDL:
		tags, err := rec.DDL()
		if err != nil {
			return "", m.doubts("the object of the DDL cannot be read")
		}
		return tags.Object(), yes
	case rec.LostName():
		return "", m.doubts(trail.NameLost)
	}
	return rec.Name(), verdictOf(rec.Table != nil)
}

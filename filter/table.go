package filter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"logdump/trail"
)

// TablePattern matches table names.
type TablePattern struct {
	// Text is the pattern as typed.
	Text   string
	regexp *regexp.Regexp
}

// NewTablePattern reads a name with * and ? as wildcards. Case is ignored
// outside quotes, and two parts also match in any catalog.
func NewTablePattern(typed string) TablePattern {
	var expression strings.Builder
	if strings.Count(typed, ".") == 1 {
		expression.WriteString(`(?:[^.]*\.)?`)
	}
	for rest := typed; rest != ""; {
		if quote := rest[:1]; quote == `"` || quote == "'" {
			if quoted, after, closed := strings.Cut(rest[1:], quote); closed {
				expression.WriteString(wildcards(quoted))
				rest = after
				continue
			}
		}
		end := 1 + strings.IndexByte(rest[1:]+`"`, '"')
		expression.WriteString("(?i:" + wildcards(rest[:end]) + ")")
		rest = rest[end:]
	}
	return TablePattern{typed, anchored(expression.String())}
}

// ParseTablePattern is NewTablePattern for a name of any length, and with curly quotes.
func ParseTablePattern(typed string) (TablePattern, error) {
	const longest = 1000
	if len(typed) > longest {
		return TablePattern{}, fmt.Errorf("%.60q... is too long for a table's name", typed)
	}
	return NewTablePattern(strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(typed)), nil
}

// Match reports whether the pattern stands for that table.
func (p TablePattern) Match(name string) bool {
	return p.regexp.MatchString(strings.Join(trail.SplitName(name), "."))
}

func wildcards(pattern string) string {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	return strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(quoted)
}

func anchored(expression string) *regexp.Regexp {
	return regexp.MustCompile("^(?s:" + expression + ")$")
}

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
		return trail.WithoutCatalog(name) == trail.WithoutCatalog(table)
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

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

// Table holds for a table's changes and definitions, and for DDL on it.
func Table(pattern TablePattern) Criterion {
	return Criterion{Kind: FileName, Text: pattern.Text, alternative: always, condition: TableIs(pattern)}
}

// TableIs is the condition of Table, for any of those patterns.
func TableIs(patterns ...TablePattern) Condition {
	c := Condition{named: true, tables: patterns}
	c.bind = func(m *Matcher) test {
		matches := func(name string) verdict {
			matched := slices.ContainsFunc(patterns, func(p TablePattern) bool { return p.Match(name) })
			m.nameMatched = m.nameMatched || matched
			return verdictOf(matched)
		}
		var known trail.TableCache[verdict]
		return func(rec *trail.Record) verdict {
			switch {
			case rec.Table != nil && rec.Type != trail.DDL:
				v, ok := known.Get(rec.Table)
				if m.namesTried = true; !ok {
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
	noObject Doubt = "the object of the DDL cannot be read"
	lostName Doubt = "the definition that names the table is missing"
)

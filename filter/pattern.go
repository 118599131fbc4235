package filter

import (
	"regexp"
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
	return Criterion{Kind: FileName, Text: pattern.Text, compile: func(m *Matcher) test {
		var known trail.TableCache[verdict]
		return func(rec *trail.Record) verdict {
			switch {
			case rec.Table != nil && rec.Type != trail.DDL:
				v, ok := known.Get(rec.Table)
				if !ok {
					v = verdictOf(pattern.Match(rec.Table.Name))
					known.Put(rec.Table, v)
					m.NamesTried, m.NameMatched = true, m.NameMatched || v == yes
				}
				return v
			case rec.Type == trail.DDL:
				tags, err := rec.DDL()
				if err != nil {
					return m.doubts("the object of the DDL cannot be read")
				}
				v := verdictOf(pattern.Match(tags.Object()))
				m.NameMatched = m.NameMatched || v == yes
				return v
			case rec.LostName():
				return m.doubts("the definition that names the table is missing")
			}
			return no
		}
	}}
}

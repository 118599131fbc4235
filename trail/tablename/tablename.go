// Package tablename has the rules for a table's name, and for a pattern that stands for several.
//
// A trail gives a name as the database stores it, so its letter case counts: Split cuts it
// into plain strings. What people write, in a command or a parameter file, is a Name.
package tablename

import (
	"slices"
	"strings"

	"logdump/trail/text"
)

// Split cuts a name from a trail into catalog, schema and table, or as many of
// them as it has. A part in double quotes may hold dots.
func Split(name string) []string {
	var parts []string
	for {
		part, rest, more := strings.Cut(name, ".")
		if inner, opens := strings.CutPrefix(name, `"`); opens {
			quoted, after, closes := strings.Cut(inner, `"`)
			if closes && (after == "" || after[0] == '.') {
				part = quoted
				rest, more = strings.CutPrefix(after, ".")
			}
		}
		parts = append(parts, part)
		if !more {
			return parts
		}
		name = rest
	}
}

// WithoutCatalog returns a name from a trail as DDL gives it: schema.table, with no quotes.
func WithoutCatalog(name string) string {
	parts := Split(name)
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}

// Name is a name or a pattern as people write it: catalog, schema and table, of which the first ones may be left out.
type Name []Part

// Part is one part of a Name. It may hold * and ?, and ignores case unless it is quoted.
type Part struct {
	Text   string
	Quoted bool
}

// Parse reads a typed name. Quotes may be double or single; one that is not closed is a plain character.
func Parse(typed string) Name {
	name := make(Name, 1, 3)
	for typed != "" {
		last := &name[len(name)-1]
		first, rest := typed[:1], typed[1:]
		switch {
		case first == ".":
			name = append(name, Part{})
		case (first == `"` || first == "'") && strings.Contains(rest, first):
			quoted, after, _ := strings.Cut(rest, first)
			last.Text += quoted
			last.Quoted = true
			rest = after
		default:
			end := strings.IndexAny(rest, `."`)
			if end < 0 {
				end = len(rest)
			}
			last.Text += typed[:1+end]
			rest = rest[end:]
		}
		typed = rest
	}
	return name
}

// Exact returns the Name for the parts of a name from a trail, in quotes where they would be folded or misread.
func Exact(parts ...string) Name {
	name := make(Name, len(parts))
	for i, part := range parts {
		name[i] = Part{Text: part, Quoted: !IsPlain(part)}
	}
	return name
}

// IsPlain reports whether a part means the same with and without quotes.
func IsPlain(part string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return part != "" && strings.Contains(letters, part[:1]) && strings.Trim(part, letters+"0123456789_$#") == ""
}

// String returns the name as it is typed.
func (n Name) String() string {
	return n.join(func(p Part) string {
		if p.Quoted {
			return `"` + p.Text + `"`
		}
		return p.Text
	})
}

// InTrail returns the name as a trail would give it, for Split.
func (n Name) InTrail() string {
	return n.join(func(p Part) string {
		if strings.Contains(p.Text, ".") {
			return `"` + p.Text + `"`
		}
		return p.Text
	})
}

func (n Name) join(write func(Part) string) string {
	parts := make([]string, 0, 3)
	for _, part := range n {
		parts = append(parts, write(part))
	}
	return strings.Join(parts, ".")
}

// Folded returns the parts as a database that ignores case stores them.
func (n Name) Folded() []string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = part.Text
		if !part.Quoted {
			parts[i] = strings.ToUpper(part.Text)
		}
	}
	return parts
}

// Key is equal for two ways to write one name.
func (n Name) Key() string { return strings.Join(n.Folded(), "\x00") }

// IsPattern reports whether the name has a wildcard.
func (n Name) IsPattern() bool { return slices.ContainsFunc(n, Part.IsPattern) }

// IsPattern reports whether the part has a wildcard.
func (p Part) IsPattern() bool { return strings.Contains(p.Text, "*") || strings.Contains(p.Text, "?") }

// Match is the rule for commands: it reports whether the name stands for one from a trail. As in the
// FILTER of Oracle's logdump, a wildcard also stands for dots. A schema and table match in any catalog.
func (n Name) Match(table string) bool {
	// Wildcards may run from one part into the next, so all are matched at once: first in any
	// case, and then in their own case for the quoted parts, with a * for each of the others.
	anyCase := Part{Text: n.join(func(p Part) string { return p.Text })}
	ownCase := Part{Quoted: true, Text: n.join(func(p Part) string {
		if p.Quoted {
			return p.Text
		}
		return "*"
	})}
	matches := func(s string) bool { return anyCase.matches(s) && ownCase.matches(s) }

	whole := strings.Join(Split(table), ".")
	_, afterCatalog, _ := strings.Cut(whole, ".")
	return matches(whole) || strings.Count(anyCase.Text, ".") == 1 && matches(afterCatalog)
}

// MatchParts is GoldenGate's rule: each part of the name stands for the same part of the table's.
func (n Name) MatchParts(table []string) bool { return len(n) == len(table) && n.MatchEnd(table) }

// MatchEnd is MatchParts for the last parts, as many as both names have.
func (n Name) MatchEnd(table []string) bool {
	for i := 1; i <= min(len(n), len(table)); i++ {
		if !n[len(n)-i].matches(table[len(table)-i]) {
			return false
		}
	}
	return true
}

func (p Part) matches(s string) bool {
	pattern := p.Text
	if pattern == s || pattern == "*" {
		return true
	}
	if !p.Quoted {
		pattern = strings.ToUpper(pattern)
		s = strings.ToUpper(s)
	}
	wildcard := strings.IndexAny(pattern, "*?")
	if wildcard < 0 {
		return pattern == s
	}
	// Most of a site's patterns differ from a name at the start, which spares making a Glob.
	return strings.HasPrefix(s, pattern[:wildcard]) && text.NewGlob(pattern).Match([]byte(s))
}

// MayOverlap is false only if no table can match the ends of both names.
func (n Name) MayOverlap(other Name) bool {
	for i := 1; i <= min(len(n), len(other)); i++ {
		if !n[len(n)-i].mayOverlap(other[len(other)-i]) {
			return false
		}
	}
	return true
}

// mayOverlap compares two patterns by what stands before their first wildcards, and after their last.
func (p Part) mayOverlap(other Part) bool {
	a := strings.ToUpper(p.Text)
	b := strings.ToUpper(other.Text)
	if !p.IsPattern() || !other.IsPattern() {
		return Part{Text: a}.matches(b) || Part{Text: b}.matches(a)
	}
	head := min(strings.IndexAny(a, "*?"), strings.IndexAny(b, "*?"))
	tail := min(len(a)-strings.LastIndexAny(a, "*?"), len(b)-strings.LastIndexAny(b, "*?")) - 1
	return a[:head] == b[:head] && a[len(a)-tail:] == b[len(b)-tail:]
}

// For returns a target's name for one source table. A * stands for the same part of
// the source's name, counted from the end. Where the source has none, the part is left out.
func (n Name) For(source []string) Name {
	target := make(Name, 0, len(n))
	for i, part := range n {
		at := len(source) - len(n) + i
		if at >= 0 {
			part.Text = strings.Replace(part.Text, "*", source[at], 1)
		} else if strings.Contains(part.Text, "*") {
			continue
		}
		target = append(target, part)
	}
	return target
}

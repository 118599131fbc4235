package params

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail/text"
)

// Name is a table's name or a pattern: catalog, schema and table, or as many as it has.
type Name []Part

// Part is one part of a name. It may hold * and ?, and ignores case unless it is quoted.
type Part struct {
	Text   string
	Quoted bool
}

// NameOf spells a name from a trail, in quotes where GoldenGate would otherwise fold or misread it.
func NameOf(parts ...string) (Name, error) {
	name := make(Name, len(parts))
	for i, part := range parts {
		// Quotes do not protect against wildcards, and comments are stripped before them.
		if part == "" || !isPrintable(part) || strings.ContainsAny(part, `"*?\`) || strings.Contains(part, "--") {
			return nil, fmt.Errorf("the name %q cannot be written safely in a parameter file", part)
		}
		name[i] = Part{part, !isPlain(part)}
	}
	return name, nil
}

func isPrintable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

func isPlain(part string) bool {
	return part != "" && 'A' <= part[0] && part[0] <= 'Z' && strings.Trim(part, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#") == ""
}

// parseName returns nil for what is not a name. A leading ? asks for a value from the environment.
func parseName(word string) Name {
	if strings.Contains(word, "${") { // in quotes it would pass for a name, and match no table
		return nil
	}
	name := make(Name, 0, 3)
	for more := true; more; {
		var part Part
		if rest, quoted := strings.CutPrefix(word, `"`); quoted {
			part.Text, rest, part.Quoted = strings.Cut(rest, `"`)
			if word, more = strings.CutPrefix(rest, "."); !part.Quoted || !more && rest != "" {
				return nil
			}
		} else if part.Text, word, more = strings.Cut(word, "."); strings.ContainsFunc(part.Text, endsBareName) {
			return nil
		}
		if part.Text == "" || !isPrintable(part.Text) || len(name) == 3 || len(name) == 0 && part.Text[0] == '?' {
			return nil
		}
		name = append(name, part)
	}
	return name
}

// variable finds GoldenGate's own ?NAME, and those that a deployment script fills in.
var variable = text.LazyRegexp(`^\?|\$\{|\{\{|%\w+%`)

// nameError says why a word was refused as the name after a keyword. It quotes nothing, as any word may be a password.
func nameError(at Place, keyword, word string) error {
	switch {
	case variable().MatchString(word):
		return at.Errorf("the name after %s has a variable, such as ${NAME} or ?NAME, which logdump cannot resolve: use a copy of the file with the value in its place", keyword)
	case !utf8.ValidString(word):
		return at.Errorf("the name after %s is not understood; outside ASCII, the file must be in UTF-8", keyword)
	}
	return at.Errorf("the name after %s is not understood: it takes one name; look for a stray dot, or a character that needs double quotes", keyword)
}

func endsBareName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("_$#*?-@", r)
}

func (n Name) String() string {
	var b strings.Builder
	b.Grow(32)
	for i, part := range n {
		if i > 0 {
			b.WriteByte('.')
		}
		if part.Quoted {
			b.WriteString(`"` + part.Text + `"`)
		} else {
			b.WriteString(part.Text)
		}
	}
	return b.String()
}

// Folded returns the parts as a database that ignores case stores them.
func (n Name) Folded() []string {
	parts := make([]string, len(n))
	for i, part := range n {
		if parts[i] = part.Text; !part.Quoted {
			parts[i] = strings.ToUpper(part.Text)
		}
	}
	return parts
}

// Key is equal for two spellings of one name.
func (n Name) Key() string { return strings.Join(n.Folded(), "\x00") }

// IsPattern reports whether the name has a wildcard.
func (n Name) IsPattern() bool { return slices.ContainsFunc(n, Part.IsPattern) }

// IsPattern reports whether the part has a wildcard.
func (p Part) IsPattern() bool { return strings.Contains(p.Text, "*") || strings.Contains(p.Text, "?") }

// Matches reports whether the name stands for that table.
func (n Name) Matches(table []string) bool { return len(n) == len(table) && n.MatchesEnd(table) }

// MatchesEnd is Matches for the parts that both names have.
func (n Name) MatchesEnd(table []string) bool {
	for i := 1; i <= min(len(n), len(table)); i++ {
		if !n[len(n)-i].matches(table[len(table)-i]) {
			return false
		}
	}
	return true
}

func (p Part) matches(text string) bool {
	pattern := p.Text
	if pattern == text {
		return true
	}
	if !p.Quoted {
		pattern, text = strings.ToUpper(pattern), strings.ToUpper(text)
	}
	afterStar, retry, starred := "", "", false
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		switch {
		case strings.HasPrefix(pattern, "*"):
			pattern, afterStar, retry, starred = pattern[1:], pattern[1:], text, true
		case strings.HasPrefix(pattern, "?"):
			pattern, text = pattern[1:], text[size:]
		case strings.HasPrefix(pattern, text[:size]):
			pattern, text = pattern[size:], text[size:]
		case !starred:
			return false
		default:
			_, size = utf8.DecodeRuneInString(retry)
			pattern, text, retry = afterStar, retry[size:], retry[size:]
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// MayOverlap is false only if no table can match both names.
func (n Name) MayOverlap(other Name) bool {
	for i := 1; i <= min(len(n), len(other)); i++ {
		if !n[len(n)-i].mayOverlap(other[len(other)-i]) {
			return false
		}
	}
	return true
}

func (p Part) mayOverlap(other Part) bool {
	a, b := Part{Text: strings.ToUpper(p.Text)}, Part{Text: strings.ToUpper(other.Text)}
	if !a.IsPattern() || !b.IsPattern() {
		return a.matches(b.Text) || b.matches(a.Text)
	}
	head := min(strings.IndexAny(a.Text, "*?"), strings.IndexAny(b.Text, "*?"))
	tail := min(len(a.Text)-strings.LastIndexAny(a.Text, "*?"), len(b.Text)-strings.LastIndexAny(b.Text, "*?")) - 1
	return a.Text[:head] == b.Text[:head] && a.Text[len(a.Text)-tail:] == b.Text[len(b.Text)-tail:]
}

// For returns a target's name for one source table: a * stands for the whole
// of the source's part. It is left in where the target database decides the case.
func (n Name) For(table []string) Name {
	if !n.IsPattern() {
		return n
	}
	target := slices.Clone(n)
	for i := 1; i <= min(len(n), len(table)); i++ {
		if part, source := &target[len(n)-i], table[len(table)-i]; part.Quoted || isPlain(source) {
			part.Text = strings.Replace(part.Text, "*", source, 1)
		}
	}
	return target
}

package params

import (
	"slices"
	"strings"

	"logdump/trail/tablename"
)

// DDL says which DDL a group takes. With no such parameter a Replicat takes all, and an Extract none.
//
// Its INCLUDE options are sorted by scope, as that decides which group gets them when tables are
// divided. An option with the scope ALL, or with none, is listed under each scope. The rest of an option is as written.
type DDL struct {
	// Place is the zero value where there is no parameter.
	Place
	// Mode is AUTOSCHEMA, or "".
	Mode string
	// Mapped is about the group's own tables, Unmapped about all others, and Other about what belongs to no table.
	Mapped, Unmapped, Other []string
	// Excluded is the objects that an EXCLUDE OBJNAME names in full, and Exclusions the other EXCLUDE options.
	Excluded   []tablename.Name
	Exclusions []string
	// Unclear says that the parameter cannot be written again with the same meaning.
	Unclear bool
}

// Given reports whether the file has a DDL parameter.
func (d *DDL) Given() bool { return d.Line > 0 }

// TakesSame reports whether two groups would take the same DDL of a table that they map, apart from the objects that they name.
func (d *DDL) TakesSame(other *DDL) bool {
	same := func(a, b string) bool { return canonical(a) == canonical(b) }
	return d.Mode == other.Mode && slices.EqualFunc(d.Mapped, other.Mapped, same) && slices.EqualFunc(d.Exclusions, other.Exclusions, same)
}

func (d *DDL) read(at Place, value string) error {
	if d.Given() {
		return at.Errorf("there is already a DDL parameter, at %s", d.Place)
	}
	rest, ok := tokens(value)
	if !ok || holdsStatement(value) {
		return at.Errorf("this DDL parameter is not understood")
	}
	d.Place = at
	words, rest := upToOption(rest)
	d.Mode = strings.ToUpper(strings.Join(words, " "))
	if len(rest) == 0 {
		d.include(nil)
	}
	for len(rest) > 0 {
		verb := rest[0]
		words, rest = upToOption(rest[1:])
		switch {
		case len(words) == 0 || !isSafeToPrint(words):
			d.Unclear = true
		case strings.EqualFold(verb, "INCLUDE"):
			d.include(words)
		case len(words) == 1 && strings.EqualFold(words[0], "ALL"):
			*d = DDL{Place: at} // an EXCLUDE beats any INCLUDE
			return nil
		default:
			d.exclude(words)
		}
	}
	includes := len(d.Mapped) + len(d.Unmapped) + len(d.Other)
	if includes == 0 || d.Mode != "" && d.Mode != "AUTOSCHEMA" {
		d.Unclear = true
	}
	return nil
}

// upToOption cuts off the tokens before the next INCLUDE or EXCLUDE, and drops the commas at their ends.
func upToOption(all []string) (words, rest []string) {
	words = all
	if at := indexOfWord(all, "INCLUDE", "EXCLUDE"); at >= 0 {
		words, rest = all[:at], all[at:]
	}
	for len(words) > 0 && isComma(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && isComma(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words, rest
}

func (d *DDL) include(words []string) {
	scope := "ALL"
	if at := indexOfWord(words, "ALL", "MAPPED", "UNMAPPED", "OTHER"); at >= 0 {
		scope = strings.ToUpper(words[at])
		words = slices.Concat(words[:at], words[at+1:])
	}
	if indexOfWord(words, "ALL", "MAPPED", "UNMAPPED", "OTHER") >= 0 {
		d.Unclear = true
	}
	if scope == "MAPPED" || scope == "ALL" {
		d.Mapped = append(d.Mapped, ddlOption("INCLUDE MAPPED", words))
	}
	if scope == "UNMAPPED" || scope == "ALL" {
		d.Unmapped = append(d.Unmapped, ddlOption("INCLUDE UNMAPPED", words))
	}
	// What belongs to no table has no name for OBJNAME to match.
	if scope == "OTHER" || scope == "ALL" && indexOfWord(words, "OBJNAME") < 0 {
		d.Other = append(d.Other, ddlOption("INCLUDE OTHER", words))
	}
}

func (d *DDL) exclude(words []string) {
	if len(words) == 2 && strings.EqualFold(words[0], "OBJNAME") {
		if name := parseName(words[1]); name != nil && !name.IsPattern() {
			d.Excluded = append(d.Excluded, name)
			return
		}
	}
	d.Exclusions = append(d.Exclusions, ddlOption("EXCLUDE", words))
}

func ddlOption(start string, words []string) string {
	var option strings.Builder
	option.WriteString(start)
	for _, word := range words {
		if !isComma(word) {
			option.WriteString(" ")
		}
		option.WriteString(word)
	}
	return option.String()
}

func indexOfWord(words []string, sought ...string) int {
	return slices.IndexFunc(words, func(word string) bool { return slices.Contains(sought, strings.ToUpper(word)) })
}

// isSafeToPrint is false for words with control characters, or with a login that a stray & has joined to them.
func isSafeToPrint(words []string) bool {
	line := strings.Join(words, " ")
	if strings.HasSuffix(line, "&") { // it would take in the next line
		return false
	}
	return isPrintable(line) && !mayHoldLogin(line) && indexOfWord(words, logins...) < 0
}

package params

import (
	"slices"
	"strings"

	"logdump/trail/tablename"
)

// DDL says which DDL a group takes. With no such parameter a Replicat takes all, and an Extract none.
type DDL struct {
	// Place is the zero value where there is no parameter.
	Place
	// Mapped, Unmapped and Other say that it includes that scope. OTHER is what belongs to no table.
	Mapped, Unmapped, Other bool
	// Excluded is the objects that EXCLUDE OBJNAME names in full.
	Excluded []tablename.Name
	// Rules is the other options, each of which means the same in any group.
	Rules []string
	// Unclear says that it has an option that is none of these.
	Unclear bool
}

// Given reports whether the file has a DDL parameter.
func (d *DDL) Given() bool { return d.Line > 0 }

type ddlGrammar struct {
	Options []struct {
		Verb  string   `parser:"@('INCLUDE' | 'EXCLUDE')"`
		Words []string `parser:"( ',' | (?! 'INCLUDE' | 'EXCLUDE') @(Word | List) )*"`
	} `parser:"','* @@*"`
}

var parseDDL = grammar[ddlGrammar]()

func (d *DDL) includeAll() { d.Mapped, d.Unmapped, d.Other = true, true, true }

func (d *DDL) read(at Place, value string) error {
	parsed := parseDDL(&tokens{rest: value})
	switch {
	case d.Given():
		return at.Errorf("there is already a DDL parameter, at %s", d.Place)
	case parsed == nil || holdsStatement(value):
		return at.Errorf("this DDL parameter is not understood")
	case len(parsed.Options) == 0:
		d.includeAll()
	}
	d.Place = at
	excludesAll := false
	for _, option := range parsed.Options {
		words := strings.ToUpper(strings.Join(option.Words, " "))
		switch include := strings.EqualFold(option.Verb, "INCLUDE"); {
		case include && words == "ALL":
			d.includeAll()
		case include && words == "MAPPED":
			d.Mapped = true
		case include && words == "UNMAPPED":
			d.Unmapped = true
		case include && words == "OTHER":
			d.Other = true
		case words == "ALL":
			excludesAll = true
		default:
			d.narrow(strings.ToUpper(option.Verb), option.Words)
		}
	}
	if excludesAll {
		*d = DDL{Place: at}
	}
	return nil
}

// narrow takes an option that is more than a scope.
func (d *DDL) narrow(verb string, words []string) {
	include := verb == "INCLUDE"
	if !include && len(words) == 2 && strings.EqualFold(words[0], "OBJNAME") {
		if name := parseName(words[1]); name != nil && !name.IsPattern() {
			d.Excluded = append(d.Excluded, name)
			return
		}
	}
	rule := Clause{verb, strings.Join(words, " ")}
	mapped := slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, "MAPPED") })
	if include && !mapped || len(words) == 0 || !isPrintable(rule.Value) || mayHoldLogin(rule) || slices.ContainsFunc(words, isLoginWord) {
		d.Unclear = true
		return
	}
	d.Rules = append(d.Rules, rule.String())
}

func isLoginWord(word string) bool { return isLogin(strings.ToUpper(word)) }

package where

import (
	"errors"
	"slices"
	"strings"

	"logdump/filter"
)

// Expected is what can stand at the end of an unfinished condition.
type Expected struct {
	// Start is the offset of the word that is being typed.
	Start    int
	Keywords []string
	// Columns, Tables, Tokens and Path say that one of those can come. The last three stand in single quotes.
	Columns, Tables, Tokens, Path bool
	// Complete says that the condition could end before that word.
	Complete bool
}

// Expect says how an unfinished condition can go on. It asks the grammar, by trying each word in turn.
func Expect(text string) Expected {
	e := Expected{Start: strings.LastIndexAny(text, " \t(),=<>.") + 1}
	for _, quote := range []string{`"`, "'"} {
		if strings.Count(text, quote)%2 == 1 {
			e.Start = strings.LastIndex(text, quote)
		}
	}
	settled := text[:e.Start]
	fits := func(word string) bool {
		_, err := parse(conditionParser, settled+" "+word)
		mistake, failed := errors.AsType[*filter.Mistake](err)
		return !failed || mistake.Offset > len(settled)+len(word)
	}
	_, err := parse(conditionParser, settled)
	e.Complete = err == nil

	var subject fact               // of the test that is being typed
	tokens, _ := tokenize(settled) // none, if nothing fits
	for _, t := range tokens {
		word := strings.ToUpper(t.Value)
		if is(t, "Fact") {
			subject = fact(word)
		} else if word == "AND" || word == "OR" {
			subject = ""
		}
	}
	var words []string
	switch {
	case fits("CHANGED("): // a test starts here
		e.Columns = true
		words = []string{"BEFORE.", "AFTER.", "LENGTH(", "CHANGED(", "NOT", "@TABLE", "@OP", "@TIME", "@CSN", "@XID", "@TOKEN("}
	case fits("'text'") && !fits("column"):
		e.Tokens = subject == factToken && strings.HasSuffix(strings.TrimSpace(settled), "(")
		e.Path = fits(`"path"`) && !e.Tokens
		e.Tables = subject == factTable && !e.Path
	case !fits("column"):
		words = []string{"AND", "OR", "IN", "IS", "BETWEEN", "LIKE", "NOT", "NULL", "FILE"}
	case subject == factTable:
		e.Tables = true
	case subject == factOp:
		words = []string{"'I'", "'U'", "'D'", "'T'", "'DDL'", "'RAW'"}
	default:
		e.Columns = true
		words = []string{"BEFORE.", "AFTER.", "LENGTH("}
	}
	e.Keywords = slices.DeleteFunc(words, func(word string) bool { return !fits(word) })
	return e
}

// QuoteColumn returns a column's name as a condition has to spell it.
func QuoteColumn(name string) string {
	if tokens, err := tokenize(name); err == nil && is(tokens[0], "Name") && tokens[0].Value == name {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

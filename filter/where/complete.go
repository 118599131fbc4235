package where

import (
	"slices"
	"strings"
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

// Expect says how an unfinished condition can go on.
func Expect(text string) Expected {
	e := Expected{Start: strings.LastIndexAny(text, " \t(),=<>.") + 1}
	for _, quote := range []string{`"`, "'"} {
		if strings.Count(text, quote)%2 == 1 {
			e.Start = strings.LastIndex(text, quote)
		}
	}
	tokens, err := tokenize(text[:e.Start])
	if err != nil {
		return e
	}
	var last token
	var subject fact // of the test that is being typed
	compared := false
	for _, t := range tokens[:len(tokens)-1] {
		switch word := strings.ToUpper(t.Value); {
		case is(t, "Fact"):
			subject = fact(word)
		case word == "AND" || word == "OR":
			subject, compared = "", false
		case is(t, "Comparison"), is(t, "Keyword") && word != "NOT", word == "CHANGED(":
			compared = true
		case word == "FILE" && strings.EqualFold(last.Value, "IN"):
			t.Type, t.Value = last.Type, "IN FILE"
		}
		if strings.EqualFold(t.Value, "NOT") && len(tokens) > 1 && endsOperand(last) {
			t.Value = "operand NOT"
		} else if strings.EqualFold(t.Value, "NOT") && strings.EqualFold(last.Value, "IS") {
			t.Value = "IS NOT"
		}
		last = t
	}
	followers := map[string][]string{
		"IN": {"FILE"}, "IS": {"NOT", "NULL"}, "IS NOT": {"NULL"}, "OPERAND NOT": {"IN", "BETWEEN", "LIKE"},
	}[strings.ToUpper(last.Value)]
	switch {
	case followers != nil:
		e.Keywords = followers
	case subject == factToken && last.Value == "(" && !compared:
		e.Tokens = true
	case last.Value == "IN FILE":
		e.Path = true
	case is(last, "Side") || last.Value == "CHANGED(":
		e.Columns = true
	case endsOperand(last) && compared:
		e.Keywords, e.Complete = []string{"AND", "OR"}, true
	case endsOperand(last):
		e.Keywords = []string{"IN", "IS", "BETWEEN", "LIKE", "NOT"}
	case subject == factTable:
		e.Tables = true
	case subject == factOp:
		e.Keywords = []string{"'I'", "'U'", "'D'", "'T'", "'DDL'", "'RAW'"}
	default:
		e.Columns, e.Keywords = true, []string{"BEFORE.", "AFTER.", "LENGTH("}
		if !compared && last.Value != "LENGTH(" {
			e.Keywords = append(e.Keywords, "CHANGED(", "NOT", string(factTable), string(factOp), string(factTime), string(factCSN), string(factXID), string(factToken)+"(")
		}
	}
	return e
}

func endsOperand(t token) bool {
	return t.Value == ")" || strings.EqualFold(t.Value, "NULL") ||
		slices.ContainsFunc([]string{"Name", "QuotedName", "Fact", "Text", "Number"}, func(kind string) bool { return is(t, kind) })
}

// QuoteColumn returns a column's name as a condition has to spell it.
func QuoteColumn(name string) string {
	if tokens, err := tokenize(name); err == nil && is(tokens[0], "Name") && tokens[0].Value == name {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

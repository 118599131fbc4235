package where

import (
	"errors"
	"fmt"
	"strings"

	"logdump/filter"
	"logdump/trail/text"
)

// Mistake is an error at one place of a condition.
type Mistake struct {
	Text string
	// Offset counts bytes from the start of the text.
	Offset int
	Reason string
}

func (m *Mistake) Error() string { return m.Reason }

func errorAt(text string, at place, format string, args ...any) error {
	return &Mistake{Text: text, Offset: at.Offset, Reason: fmt.Sprintf(format, args...)}
}

// Locate makes a *Mistake of an error about a column that a condition names. Other errors stay as they are.
func Locate(err error) error {
	column, ok := errors.AsType[*filter.ColumnError](err)
	if !ok || column.Name.In == "" {
		return err
	}
	mistake := &Mistake{column.Name.In, column.Name.At, column.Reason}
	if before := mistake.Text[:mistake.Offset]; column.Unknown && expectsValue().MatchString(before) {
		mistake.Reason += fmt.Sprintf(" (text needs single quotes: '%s')", column.Name.Text)
	}
	return mistake
}

var expectsValue = text.LazyRegexp(`(?i)(?:[=<>]|\bIN\s*\([^()]*|\bBETWEEN)\s*$`)

// unexpected explains the token at which the grammar stopped, by the one before it.
func unexpected(text string, tokens []token, at int) error {
	found := tokens[at]
	var previous token
	depth := 0
	for _, t := range tokens[:at] {
		previous = t
		depth += depthAdded(t)
	}
	word := strings.ToUpper(previous.Value)
	followsInFile := word == "FILE" && at > 1 && strings.EqualFold(tokens[at-2].Value, "IN")
	reason := fmt.Sprintf("unexpected %.60q", found.Value)
	if found.EOF() {
		reason = "something is missing at the end"
	}
	var hint string
	switch {
	case found.Value == "." && (is(previous, "Name") || is(previous, "QuotedName")):
		hint = "a column stands without its table, and a table's name needs quotes: @TABLE = 'SALES.ORDERS' AND STATUS = 'PAID'"
	case found.Value == "," && is(previous, "Number"):
		hint = "a comma always separates here, so write numbers without one"
	case found.Value == "&" || found.Value == "|" || found.Value == "!":
		hint = "use AND, OR and NOT"
	case word == "IN":
		hint = "IN takes (value, ...) or FILE 'path'"
	case word == "IS":
		hint = "IS takes NULL or NOT NULL"
	case word == "LIKE" || word == "ESCAPE" || followsInFile:
		hint = word + " takes 'text' in single quotes"
	case is(previous, "Comparison"):
		hint = "a value or a column must follow " + previous.Value
	case is(found, "Keyword") && (at == 0 || is(previous, "Keyword")):
		hint = "a column of that name needs double quotes"
	case found.EOF() && depth > 0:
		hint = "a parenthesis is not closed"
	case is(previous, "Name") && found.Value == "(":
		hint = "the functions are CHANGED and LENGTH"
	case is(previous, "Number") && is(found, "Number"):
		hint = "a date and time needs single quotes"
	case is(previous, "Name") || is(previous, "Fact"):
		hint = "a test reads like STATUS = 'PAID'"
	default:
		return errorAt(text, found.Pos, "%s", reason)
	}
	return errorAt(text, found.Pos, "%s; %s", reason, hint)
}

package where

import (
	"errors"
	"fmt"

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

// unexpected explains the token at which the grammar stopped, with the rule that it most likely breaks.
func unexpected(text string, tokens []token, at int) error {
	found := tokens[at]
	var previous token
	depth := 0
	for _, t := range tokens[:at] {
		previous = t
		depth += depthAdded(t)
	}
	reason := fmt.Sprintf("unexpected %.60q", found.Value)
	if found.EOF() {
		reason = "something is missing at the end"
	}
	rule := "a condition reads like STATUS = 'PAID' AND ID IN (1, 2), and HELP WHERE has the rest"
	switch {
	case found.Value == ".":
		rule = "a column stands without its table, and a table's name needs quotes: @TABLE = 'SALES.ORDERS'"
	case found.Value == "," && is(previous, "Number"):
		rule = "a comma always separates here, so write numbers without one"
	case is(found, "Number") && is(previous, "Number"), is(found, "QuotedName"):
		rule = "text and times need single quotes"
	case is(found, "Keyword") && (at == 0 || is(previous, "Keyword")):
		rule = "a column of that name needs double quotes"
	case found.EOF() && depth > 0:
		rule = "a parenthesis is not closed"
	}
	return errorAt(text, found.Pos, "%s; %s", reason, rule)
}

package classic

import (
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
)

func whereCommands() []call.Command {
	return []call.Command{{
		Names: "WHERE", ChangesSettings: true, Run: setWhere, Role: call.SetsUp, Complete: completeWhere,
		Usage: []string{"WHERE [condition | OFF]",
			"  a = b (also <> < <= > >=)       a IS [NOT] NULL      CHANGED(column)",
			"  a [NOT] IN (b, ...)             a [NOT] IN FILE 'path'",
			"  a [NOT] BETWEEN b AND c         a [NOT] LIKE 'pattern' [ESCAPE 'c']"},
		Summary: "narrows what FILTER selects, by a condition in SQL",
		Example: "WHERE STATUS IN ('PAID', 'SENT') AND CHANGED(STATUS)",
		Help: "Tests join with AND, OR, NOT and parentheses. A new condition replaces the last, and WHERE OFF or FILTER CLEAR drops it.\n" +
			"A column is read after the change, or before it where the after image lacks it. BEFORE.column and AFTER.column name the image, and LENGTH(column) is its bytes. " +
			"@TABLE, @OP, @TIME, @CSN and @XID are as in EXPORT JSON, with times in the TIMEOFFSET zone; @TABLE matches as FILENAME does. IN FILE reads a value a line, up to a million.\n" +
			"Text and times stand in 'single quotes', and a name in \"double quotes\" keeps its case. A column that a change leaves out is unknown, and a note counts such changes.",
	}}
}

func setWhere(c *call.Call, statement syntax.Statement) error {
	switch {
	case statement.Text == "":
		c.Out.Where(c.Filter.Where)
		return nil
	case strings.EqualFold(statement.Text, "OFF"), strings.EqualFold(statement.Text, "CLEAR"):
		c.Filter.Where = nil
		return nil
	}
	condition, err := where.Compile(statement.Text, c.WhereEnvironment())
	typed := &filter.Where{Text: statement.Text, Condition: condition}
	if err == nil {
		err = c.CheckFilter(filter.Filter{Where: typed})
	}
	if err == nil {
		c.Filter.Where = typed
	} else if c.Filter.Where != nil && c.Script == nil {
		c.Note("the earlier condition stays in force: WHERE %s", c.Filter.Where.Text)
	}
	return err
}

// completeWhere is Complete for the text of a condition.
func completeWhere(c *call.Call, text string) (typed string, candidates []string) {
	expected := where.Expect(text)
	typed = text[expected.Start:]
	var words []string
	for _, word := range expected.Keywords {
		if word[0] != '\'' && (typed != strings.ToUpper(typed) || typed == "" && text != strings.ToUpper(text)) {
			word = strings.ToLower(word)
		}
		if !strings.HasSuffix(word, "(") && !strings.HasSuffix(word, ".") {
			word += " "
		}
		words = append(words, word)
	}
	switch {
	case expected.Columns:
		for _, name := range c.KnownNames(true) {
			if name = where.QuoteColumn(name); strings.HasPrefix(typed, `"`) && name[0] != '"' {
				name = `"` + name + `"`
			}
			words = append(words, name+" ")
		}
	case expected.Tables:
		for _, name := range c.KnownNames(false) {
			words = append(words, "'"+strings.ReplaceAll(name, "'", "''")+"' ")
		}
	case expected.Path:
		for _, path := range call.CompletePath(`"` + strings.TrimLeft(typed, `'"`)) {
			words = append(words, path, strings.ReplaceAll(path, `"`, "'"))
		}
	}
	for _, word := range words {
		if call.HasPrefixFold(word, typed) && (typed != "" || word[0] != '"' || !expected.Path) {
			candidates = append(candidates, word)
		}
	}
	return typed, candidates
}

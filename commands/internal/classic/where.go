package classic

import (
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
)

func whereCommands() []call.Command {
	return []call.Command{{
		Names: "WHERE", ChangesSettings: true, Run: setWhere, Role: call.SetsUp, Takes: call.Condition,
		Usage: []string{"WHERE [condition | OFF]",
			"  a = b (also <> < <= > >=)       a IS [NOT] NULL      CHANGED(column)",
			"  a [NOT] IN (b, ...)             a [NOT] IN FILE 'path'",
			"  a [NOT] BETWEEN b AND c         a [NOT] LIKE 'pattern' [ESCAPE 'c']"},
		Summary: "narrows what FILTER selects by a condition in SQL, in place of the last one",
		Example: "WHERE STATUS IN ('PAID', 'SENT') AND CHANGED(STATUS)",
		Help: "It lasts until WHERE OFF or FILTER CLEAR; as a clause, for one question.\n" +
			"Tests join with AND, OR, NOT and parentheses. " +
			"Operands are a column, BEFORE.column, AFTER.column, LENGTH(column), @TABLE, @OP, @TIME, @CSN, @XID, @TOKEN('name'), and values. " +
			"Text and times stand in 'single quotes'.",
	}, {
		Names: "AND", ChangesSettings: true, Run: narrowWhere, Role: call.SetsUp, Takes: call.Condition,
		Usage: []string{"AND condition"}, Summary: "narrows the condition of WHERE", Example: "WHERE TOTAL > 500; AND STATUS = 'PAID'",
	}}
}

func setWhere(c *call.Call, statement syntax.Statement) error {
	earlier := c.Filter.Where
	switch word := strings.ToUpper(statement.Text); {
	case word == "" && earlier == nil:
		c.Out.Linef("WHERE is OFF")
		return nil
	case word == "":
		c.Out.Linef("WHERE %s", earlier.Text)
		return nil
	case word == "OFF", word == "CLEAR":
		c.Filter.Where = nil
		return nil
	}
	condition, err := compileWhere(c, statement.Text)
	if err != nil {
		return err
	}
	if earlier != nil && earlier.Text != condition.Text {
		c.Note("dropped WHERE %s; AND narrows a condition, and WHERE replaces it", earlier.Text)
	}
	c.Filter.Where = condition
	return nil
}

func narrowWhere(c *call.Call, statement syntax.Statement) error {
	condition, err := compileWhere(c, statement.Text)
	if err != nil {
		return err
	}
	c.Filter.Where = c.Filter.Where.And(condition)
	return nil
}

func compileWhere(c *call.Call, text string) (*filter.Where, error) {
	condition, err := where.Compile(text, c.WhereEnvironment())
	if err != nil {
		return nil, err
	}
	if err := c.CheckFilter(filter.Filter{Where: condition}); err != nil {
		return nil, err
	}
	return condition, c.Cover(trail.Coverage{}) // prints any remark on the condition's times
}

package render

import (
	"strings"

	"github.com/fatih/color"

	"logdump/trail"
)

// style is the codes that switch a colour on and off. Its zero value is plain.
type style struct{ on, off string }

type palette struct {
	insert, update, remove, ddl, table, before, after, key, faint, strong, alert, hint, bar style
}

func newPalette() palette {
	of := func(attributes ...color.Attribute) style {
		c := color.New(attributes...)
		c.EnableColor() // the caller has decided, for this stream
		on, off, _ := strings.Cut(c.Sprint("|"), "|")
		return style{on, off}
	}
	return palette{
		insert: of(color.FgGreen), update: of(color.FgYellow), remove: of(color.FgRed), ddl: of(color.FgMagenta),
		table: of(color.FgCyan), before: of(color.FgRed), after: of(color.FgGreen), key: of(color.Bold),
		faint: of(color.Faint), strong: of(color.Bold), alert: of(color.FgRed, color.Bold), hint: of(color.FgYellow),
		bar: of(color.FgBlue),
	}
}

func (c *palette) operation(t trail.IOType) style {
	switch {
	case t == trail.Insert || t == trail.Upsert:
		return c.insert
	case t == trail.Delete || t == trail.Truncate || t == trail.RestartAbend:
		return c.remove
	case t.IsUpdate():
		return c.update
	case t.IsChange():
		return c.ddl
	}
	return c.faint
}

package render

import (
	"strings"

	"github.com/fatih/color"

	"logdump/trail"
)

// Style is the codes that switch a colour on and off. Its zero value is plain.
type Style struct{ on, off string }

// Paint returns safe text in the style.
func (s Style) Paint(safe string) string {
	if s.on == "" {
		return safe
	}
	return s.on + safe + s.off
}

// Palette is the styles by what they mark. All are plain where there is no colour.
type Palette struct {
	Insert, Update, Remove, DDL, Table, Before, After, Key, Faint, Strong, Alert, Hint, Bar Style
}

func newPalette() Palette {
	of := func(attributes ...color.Attribute) Style {
		c := color.New(attributes...)
		c.EnableColor() // the caller has decided, for this stream
		on, off, _ := strings.Cut(c.Sprint("|"), "|")
		return Style{on, off}
	}
	return Palette{
		Insert: of(color.FgGreen),
		Update: of(color.FgYellow),
		Remove: of(color.FgRed),
		DDL:    of(color.FgMagenta),
		Table:  of(color.FgCyan),
		Before: of(color.FgRed),
		After:  of(color.FgGreen),
		Key:    of(color.Bold),
		Faint:  of(color.Faint),
		Strong: of(color.Bold),
		Alert:  of(color.FgRed, color.Bold),
		Hint:   of(color.FgYellow),
		Bar:    of(color.FgBlue),
	}
}

// Operation returns the style of a type of record.
func (c *Palette) Operation(t trail.IOType) Style {
	switch {
	case t.IsInsert() || t == trail.Upsert:
		return c.Insert
	case t == trail.Delete || t == trail.Truncate || t == trail.RestartAbend:
		return c.Remove
	case t.IsUpdate():
		return c.Update
	case t.IsChange():
		return c.DDL
	}
	return c.Faint
}

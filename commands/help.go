package commands

import (
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
)

type helpArgs struct {
	Name *syntax.Text `parser:"@@?"`
	More *syntax.Rest `parser:"@@?"` // as in HELP FILTER STRING
}

func (s *Session) help(_ *call.Call, args *helpArgs) error {
	if args.Name == nil {
		s.overview()
		return nil
	}
	c := s.table.find(args.Name.Value)
	if c == nil {
		return fmt.Errorf("%s", s.table.unknown(args.Name.Value))
	}
	for _, usage := range c.Usage {
		s.state.Out.Linef("%s", usage)
	}
	s.state.Out.Linef("")
	for paragraph := range strings.SplitSeq(description(c), "\n") {
		s.state.Out.Paragraph("  ", paragraph)
		s.state.Out.Linef("")
	}
	if len(c.Aliases()) > 0 {
		s.state.Out.Linef("  Also: %s", strings.Join(c.Aliases(), ", "))
	}
	if c.Example != "" {
		s.state.Out.Linef("  Example: %s", c.Example)
	}
	return nil
}

func description(c *call.Command) string {
	return strings.TrimSpace(strings.ToUpper(c.Summary[:1]) + c.Summary[1:] + ". " + c.Help)
}

// overview fits every command on one screen of 24 lines.
func (s *Session) overview() {
	const titleWidth, lineWidth = 13, 79
	for _, g := range s.table.groups {
		line := fmt.Sprintf("%-*s", titleWidth, g.Title)
		for _, c := range g.Commands {
			name := c.Name()
			if len(c.Aliases()) > 0 && len(c.Aliases()[0]) < len(name) {
				name += "(" + c.Aliases()[0] + ")"
			}
			if len(line)+1+len(name) > lineWidth {
				s.state.Out.Linef("%s", line)
				line = strings.Repeat(" ", titleWidth)
			}
			line += " " + name
		}
		s.state.Out.Linef("%s", line)
	}
	s.state.Out.Linef("")
	s.state.Out.Linef("HELP and a command gives its syntax, its meaning and an example.")
	s.state.Out.Linef("A position is an RBA or seqno:rba. A time is like 2026-03-02 09:30:00.")
	s.state.Out.Linef("To start: OPEN dirdat/aa; LIST; DETAIL VALUES; NEXT; TRANSACTION")
}

// Reference returns the reference of all commands, in Markdown.
func Reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made from the command table by \"make docs\". -->\n\n" +
		"[The language](language.md) says what holds for all of them: numbers, times, paths, the cursor and scripts.\n")
	table := newCommandTable(nil)
	escape := strings.NewReplacer("*", `\*`, "<", `\<`, "\n", "\n\n")
	for _, g := range table.groups {
		fmt.Fprintf(&b, "\n## %s\n", g.Title)
		for _, c := range g.Commands {
			fmt.Fprintf(&b, "\n### %s\n\n```\n%s\n```\n\n%s\n\n", c.Name(), strings.Join(c.Usage, "\n"), escape.Replace(description(&c)))
			if len(c.Aliases()) > 0 {
				fmt.Fprintf(&b, "Also: %s. ", strings.Join(c.Aliases(), ", "))
			}
			fmt.Fprintf(&b, "Example: `%s`\n", c.Example)
		}
	}
	b.WriteString("\n## Known by name only\n\n| Command | State |\n|---|---|\n")
	for _, c := range table.legacy {
		fmt.Fprintf(&b, "| %s | %s |\n", c.Name(), c.Summary)
	}
	return b.String()
}

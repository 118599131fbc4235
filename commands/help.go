package commands

import (
	"fmt"
	"strings"

	"logdump/commands/syntax"
)

type helpArgs struct {
	Name *syntax.Text `parser:"@@?"`
	More *syntax.Rest `parser:"@@?"` // as in HELP FILTER STRING
}

func (s *Session) help(args *helpArgs) error {
	if args.Name == nil {
		s.overview()
		return nil
	}
	c := s.table.find(args.Name.Value)
	if c == nil {
		return fmt.Errorf("%s", s.table.unknown(args.Name.Value))
	}
	for _, usage := range c.usage {
		s.out.Linef("%s", usage)
	}
	s.out.Linef("")
	for paragraph := range strings.SplitSeq(c.description(), "\n") {
		s.out.Paragraph("  ", paragraph)
		s.out.Linef("")
	}
	if len(c.names) > 1 {
		s.out.Linef("  Also: %s", strings.Join(c.names[1:], ", "))
	}
	if c.example != "" {
		s.out.Linef("  Example: %s", c.example)
	}
	return nil
}

func (c *command) description() string {
	return strings.TrimSpace(strings.ToUpper(c.summary[:1]) + c.summary[1:] + ". " + c.help)
}

// overview fits every command on one screen of 24 lines.
func (s *Session) overview() {
	const titleWidth, lineWidth = 13, 79
	for _, g := range s.table.groups {
		line := fmt.Sprintf("%-*s", titleWidth, g.title)
		for _, c := range g.commands {
			name := c.names[0]
			if len(c.names) > 1 && len(c.names[1]) < len(name) {
				name += "(" + c.names[1] + ")"
			}
			if len(line)+1+len(name) > lineWidth {
				s.out.Linef("%s", line)
				line = strings.Repeat(" ", titleWidth)
			}
			line += " " + name
		}
		s.out.Linef("%s", line)
	}
	s.out.Linef("")
	s.out.Linef("HELP and a command gives its syntax, its meaning and an example.")
	s.out.Linef("A position is an RBA or seqno:rba. A time is like 2026-03-02 09:30:00.")
	s.out.Linef("To start: OPEN dirdat/aa; LIST; DETAIL VALUES; NEXT; TRANSACTION")
}

// Reference returns the reference of all commands, in Markdown.
func Reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n<!-- Made from the command table by \"make docs\". -->\n\n" +
		"[The language](language.md) says what holds for all of them: numbers, times, paths, the cursor and scripts.\n")
	table := newCommandTable()
	escape := strings.NewReplacer("*", `\*`, "<", `\<`, "\n", "\n\n")
	for _, g := range table.groups {
		fmt.Fprintf(&b, "\n## %s\n", g.title)
		for _, c := range g.commands {
			fmt.Fprintf(&b, "\n### %s\n\n```\n%s\n```\n\n%s\n\n", c.names[0], strings.Join(c.usage, "\n"), escape.Replace(c.description()))
			if len(c.names) > 1 {
				fmt.Fprintf(&b, "Also: %s. ", strings.Join(c.names[1:], ", "))
			}
			fmt.Fprintf(&b, "Example: `%s`\n", c.example)
		}
	}
	b.WriteString("\n## Known by name only\n\n| Command | State |\n|---|---|\n")
	for _, c := range table.legacy {
		fmt.Fprintf(&b, "| %s | %s |\n", c.names[0], c.summary)
	}
	return b.String()
}

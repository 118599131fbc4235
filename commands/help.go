package commands

import (
	"errors"
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
)

type helpArgs struct {
	Name *syntax.Text `parser:"@@?"`
	More *syntax.Rest `parser:"@@?"` // is ignored, as in HELP FILTER STRING
}

func (s *Session) help(_ *call.Call, args *helpArgs) error {
	if args.Name == nil {
		s.overview()
		return nil
	}
	name := strings.ToUpper(args.Name.Value)
	if name == "COMMANDS" || name == "ALL" {
		s.listCommands()
		return nil
	}
	if paragraphs, ok := topics[name]; ok {
		s.explain("", paragraphs)
		return nil
	}
	c := s.table.find(name)
	if c == nil {
		// Only the text is kept: a *syntax.Error would make a script refuse its later questions.
		return errors.New(s.table.unknown(syntax.Statement{Name: args.Name.Value}).Error())
	}
	for _, usage := range c.Usage {
		s.state.Out.Linef("%s", usage)
	}
	s.state.Out.Linef("")
	s.explain("  ", description(c))
	s.state.Out.Linef("")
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

// explain writes paragraphs, one for each line of text.
func (s *Session) explain(indent, text string) {
	for i, paragraph := range strings.Split(text, "\n") {
		if i > 0 {
			s.state.Out.Linef("")
		}
		s.state.Out.Paragraph(indent, paragraph)
	}
}

// overview fits the questions, and every command that they leave out, on one screen of 24 lines.
func (s *Session) overview() {
	named := map[*call.Command]bool{s.table.find("HELP"): true}
	for _, q := range questions {
		s.state.Out.Paragraph(fmt.Sprintf("%-34s", q.asked), q.typed)
		for statement := range syntax.Split(q.typed) {
			named[s.table.find(statement.Name)] = true
		}
	}
	others := "Also:"
	for _, g := range s.table.groups {
		for i, c := range g.Commands {
			if !named[&g.Commands[i]] {
				others += " " + c.Name()
			}
		}
	}
	s.state.Out.Linef("")
	s.state.Out.Paragraph("", others)
	s.state.Out.Linef("")
	s.state.Out.Linef("HELP takes a command, or COMMANDS, CLAUSES, POSITIONS, TIMES, FILTERS, SCRIPTS")
}

func (s *Session) listCommands() {
	for _, g := range s.table.groups {
		s.state.Out.Heading("%s", g.Title)
		for _, c := range g.Commands {
			name := c.Name()
			if aliases := c.Aliases(); len(aliases) > 0 && len(aliases[0]) < len(name) {
				name += " (" + aliases[0] + ")"
			}
			s.state.Out.Paragraph(fmt.Sprintf("  %-25s", name), c.Summary)
		}
	}
}

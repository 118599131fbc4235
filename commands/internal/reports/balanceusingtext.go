package reports

import (
	"fmt"
	"strings"

	"logdump/commands/render"
	"logdump/trail/query/balance/advice"
	"logdump/trail/text"
)

// printSurvey writes today's layout.
func printSurvey(p *render.Printer, answer *advice.Answer) {
	s := answer.Survey
	v := &balanceView{Printer: p, Answer: answer, by: s.By}
	v.sample("Today's layout", text.Count(len(s.Groups), "group"))
	heaviest := s.By.Of(s.Unmapped.Bytes, s.Unmapped.Records)
	for _, group := range s.Groups {
		heaviest = max(heaviest, s.By.Of(group.Bytes, group.Records))
	}
	p.Heading("The groups")
	for _, group := range s.Groups {
		v.process(group.Group, group, heaviest)
	}
	if len(s.Unmapped.Shares) > 0 {
		v.process("Nobody maps", s.Unmapped, heaviest)
	}
	p.Put("\n")
	p.Paragraph("  ", fmt.Sprintf("Transactions that are split between groups, or can be by ranges: %d.", answer.Splits))
	if len(s.Faults)+len(s.Doubts) == 0 {
		p.Paragraph("  ", "No two groups apply the same rows to one target, and no range is missing.")
	}
	printFindings(p, "Faults", s.Faults)
	printFindings(p, "To check", append(s.Doubts, answer.Notes...))
}

func printFindings(p *render.Printer, title string, findings []string) {
	if len(findings) > 0 {
		p.Heading("%s", title)
	}
	for _, finding := range findings {
		p.Paragraph("  ", finding+".")
	}
}

// moves writes what changes for the groups that exist, and how to do it.
func (v *balanceView) moves(trail string) {
	steps := v.Proposal.Steps(trail)
	if steps == nil {
		v.Heading("Nothing moves")
		v.Paragraph("  ", "Today's layout is within 2% of the best plan.")
		return
	}
	v.Heading("The moves: %.1f%% of the load", v.percent(v.Proposal.Moved))
	for _, move := range v.Proposal.Moves {
		v.Put("  ")
		v.PutCell(v.Colors.Table, text.Safe(move.Table), v.nameWidth)
		v.Put(" ", v.share(move.Weight))
		if to := strings.Join(move.To, ", "); len(move.From)+len(move.To) == 2 {
			v.Linef(" %s to %s", move.From[0], to)
		} else {
			v.Put("\n")
			v.Paragraph("    ", fmt.Sprintf("from %s to %s", strings.Join(move.From, ", "), to))
		}
	}
	v.Heading("The steps")
	for i, step := range steps {
		v.Paragraph(fmt.Sprintf("  %d. ", i+1), step.Text)
		for _, command := range step.Commands {
			v.Linef("       %s", command)
		}
	}
}

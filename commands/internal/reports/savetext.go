package reports

import (
	"fmt"

	"logdump/commands/render"
	"logdump/trail/text"
	"logdump/trail/write/mask"
)

// printMasked says what a masked trail still shows. Kept is the columns that were not masked.
func printMasked(p *render.Printer, tally *mask.Tally, kept []string) {
	p.StyledLine(p.Colors.Strong, "Everything is masked but:")
	for _, item := range mask.Kept {
		p.Linef("  %s", item)
	}
	for _, column := range kept {
		p.Linef("  the values of %s", column)
	}
	p.Paragraph("", "Equal values are still equal, so how often a value occurs stays visible. That can give away a flag or a status, "+
		"and a number that can be guessed in one column, such as a rising id, is known in all.")
	if tally.Untyped > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, values that no definition describes were masked as plain bytes. With SOURCEDEFS, those of a trail before 12.2 keep their types.",
			text.Count(tally.Untyped, "record")))
	}
	if tally.Zeroed > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, data that could not be taken apart became zeros.", text.Count(tally.Zeroed, "record")))
	}
}

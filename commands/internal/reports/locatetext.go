package reports

import (
	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/query/compare"
)

// printLocation writes LOCATE's answer. Process is REPLICAT or EXTRACT.
func printLocation(p *render.Printer, l *compare.Location, asked trail.Position, other string, process ogg.Kind, name string) {
	if l.Exact {
		p.StyledLine(p.Colors.Strong, "%s is %s in %s", asked, l.Position, other)
	} else {
		p.Hintf("%s has no exact match in %s; the next is %s", asked, other, l.Position)
		p.Field("Lacking", "%s", p.Identity(l.Source))
	}
	side := "Starts with"
	if l.AtEnd {
		side = "Just after"
	}
	p.Field(side, "%s", p.Identity(l.Found))
	p.Heading("%s", alterCommand(process, name, l.Position))
	if !l.Exact {
		p.Linef("")
		p.Paragraph("", "It is inexact: a reader that starts there never gets what the other trail lacks. That is right if a pump filtered it out. COMPARE shows what it is.")
	}
}

package info

import "logdump/trail/ogg"

// Two commands say how far an Extract has written, and have no heading of a group.
var (
	// INFO EXTTRAIL and INFO RMTTRAIL name the trail first.
	writerOfTrail = ogg.NewPattern("Extract:<word> Seqno:<number> RBA:<number><end>")
	// SEND EXTRACT STATUS names it last.
	sentStatus    = ogg.NewPattern("Extract <word> (PID")
	writePosition = ogg.NewPattern("Current write position{s|}:")
)

// readWriters returns a listed Extract for each such position in t.
func readWriters(t ogg.Pasted) (writers []*Process) {
	add := func(name ogg.Pasted, o Output) {
		writers = append(writers, &Process{Name: name.Upper(), Kind: ogg.Extract, OnlyListed: true, Writes: []Output{o}})
	}
	_, trails := trailName.Sections(t)
	for _, section := range trails {
		if m := writerOfTrail.Find(section.After); m != nil {
			add(m.Fields[0], Output{section.Fields[0].Path(), ogg.Position(m.Fields[1], m.Fields[2])})
		}
	}
	_, statuses := sentStatus.Sections(t)
	for _, section := range statuses {
		untilNextGroup, _ := heading.Sections(section.After)
		written := writePosition.Find(untilNextGroup)
		if written == nil {
			continue
		}
		_, positions := sequence.Sections(written.After)
		for _, m := range positions {
			add(section.Fields[0], Output{trailIn(m.After), ogg.Position(m.Fields[0], m.Fields[1])})
		}
	}
	return writers
}

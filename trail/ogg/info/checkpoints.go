package info

import (
	"errors"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/internal/pasted"
)

// What every INFO shows.
var (
	coordinated    = pasted.New("^<word> {INTEGRATED |}COORDINATED")
	parallel       = pasted.New("^<word> {INTEGRATED |}Parallel")
	integrated     = pasted.New("^<word> INTEGRATED")
	readCheckpoint = pasted.New("{Log|VAM} Read Checkpoint ")
	inFile         = pasted.New("^File ")
	fileAndRBA     = pasted.New("^<path> {First Record|<date>|Not Available}{ RBA <number><end>|}")
	inLog          = pasted.New("^{Oracle|Table|Not Available|<date>}")
)

// What DETAIL adds.
var (
	outputHeading = pasted.New("Trail Name Seqno RBA Max MB{ Trail Type|}")
	outputRow     = pasted.New("<trail> <number> <number> <number>{ EXTTRAIL| RMTTRAIL|}")
)

// What SHOWCH adds.
var (
	block      = pasted.New("{Read|Write} Checkpoint#<number>")
	isWrite    = pasted.New("^Write")
	isTrail    = pasted.New("^{ |}GGS Log Trail")
	checkpoint = pasted.New("{Startup|Recovery|Current|BR Previous Recovery|BR Begin Recovery|BR End Recovery} Checkpoint{(|:}")
	isCurrent  = pasted.New("^Current")
	isRecovery = pasted.New("^Recovery")
	thread     = pasted.New("Thread#:<number><end>")
	sequence   = pasted.New("Sequence#:<number> RBA:<number><end>")
	scn        = pasted.New("SCN:<number>{.<number>|}")
	trailName  = pasted.New("Extract Trail:<trail>")
)

// read takes what follows a process's heading.
func (p *Process) read(t pasted.Text) error {
	switch {
	case coordinated.In(t):
		p.Mode = Coordinated
	case parallel.In(t):
		p.Mode = Parallel
	}
	p.Integrated = integrated.In(t)
	summary, blocks := block.Sections(t)
	if err := p.readSummary(t); err != nil {
		return err
	}
	if m := outputHeading.Find(summary); m != nil {
		p.readOutputs(m.After)
	}
	for _, b := range blocks {
		if err := p.readBlock(b); err != nil {
			return err
		}
	}
	return nil
}

func (p *Process) readSummary(t pasted.Text) error {
	_, checkpoints := readCheckpoint.Sections(t)
	for i, c := range checkpoints { // one for each thread of a RAC
		file := inFile.Find(c.After)
		switch {
		case i > 0 && (file != nil || !p.NoTrail):
			return errors.New("a second checkpoint follows, with no line that names its process")
		case file == nil:
			p.NoTrail = inLog.In(c.After)
		default:
			p.readFile(file.After)
		}
	}
	return nil
}

func (p *Process) readFile(t pasted.Text) {
	m := fileAndRBA.Find(t)
	if m == nil {
		return
	}
	if prefix, seqno, ok := m.Fields[0].TrailFile(); ok {
		p.Trail = prefix
		if rba := m.Fields[2]; rba != "" { // none after ALTER ... BEGIN
			p.Checkpoint = &trail.Position{Seqno: seqno, RBA: rba.Number()}
		}
	}
}

func (p *Process) readOutputs(t pasted.Text) {
	_, rows := outputRow.Sections(t)
	for _, m := range rows {
		// The path starts a line, so what comes before that is the end of another.
		name := string(m.Fields[0])
		name = name[strings.LastIndexByte(name[:strings.IndexAny(name+"/", `/\`)], '\n')+1:]
		p.addOutput(Output{pasted.Text(name).Path(), pasted.Position(m.Fields[1], m.Fields[2])})
	}
}

func (p *Process) addOutput(o Output) {
	for i, known := range p.Writes {
		if known.Trail == o.Trail {
			p.Writes[i] = o
			return
		}
	}
	p.Writes = append(p.Writes, o)
}

func (p *Process) readBlock(b *pasted.Match) error {
	var current, recovery pasted.Text
	_, checkpoints := checkpoint.Sections(b.After)
	for _, c := range checkpoints {
		switch {
		case isCurrent.In(c.Whole) && current == "":
			current = c.After
		case isRecovery.In(c.Whole) && recovery == "":
			recovery = c.After
		}
	}
	at := positionIn(current)
	switch {
	case isWrite.In(b.Whole):
		if name := trailIn(current); name != "" && at != nil {
			p.addOutput(Output{name, *at})
		}
	case !isTrail.In(b.After) && p.Trail == "" && p.Kind == ogg.Extract:
		t := Thread{Recovery: logPositionIn(recovery), Current: logPositionIn(current)}
		if m := thread.Find(b.After); m != nil {
			t.Number = int(m.Fields[0].Number())
		}
		p.NoTrail, p.Threads = true, append(p.Threads, t)
	case at == nil:
	case p.Checkpoint != nil && *at != *p.Checkpoint && p.Status.IsDown():
		return fmt.Errorf("its Log Read Checkpoint is %s, but its Current Checkpoint is %s", p.Checkpoint, at)
	case p.Trail == "":
		p.Trail, p.Checkpoint, p.Recovery = trailIn(current), at, positionIn(recovery)
	default:
		p.Recovery = positionIn(recovery)
	}
	return nil
}

func positionIn(t pasted.Text) *trail.Position {
	if m := sequence.Find(t); m != nil {
		return new(pasted.Position(m.Fields[0], m.Fields[1]))
	}
	return nil
}

func logPositionIn(t pasted.Text) (p LogPosition) {
	if at := positionIn(t); at != nil {
		p.Sequence, p.RBA, p.HasSequence = int64(at.Seqno), at.RBA, true
	}
	if m := scn.Find(t); m != nil {
		n := m.Fields[0].Number()
		if base := m.Fields[1]; base != "" {
			n = n<<32 + base.Number()
		}
		p.SCN = fmt.Sprint(n)
	}
	return p
}

func trailIn(t pasted.Text) string {
	if m := trailName.Find(t); m != nil {
		return m.Fields[0].Path()
	}
	return ""
}

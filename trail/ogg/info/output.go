package info

import (
	"errors"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

// What every INFO of a group shows.
var (
	heading        = ogg.NewPattern("{Replicat|Extract} <word> {Last Started|Initialized} {<date>{Z|}{ <word>|}|Not Available} Status {" + statusWords + "|}")
	isReplicat     = ogg.NewPattern("^Replicat")
	initialized    = ogg.NewPattern(" Initialized ")
	description    = text.LazyRegexp(`(?mi)^Description\b.*`)
	laterWords     = text.LazyRegexp(` .*`)
	isNumber       = ogg.NewPattern("^<number>")
	readCheckpoint = ogg.NewPattern("{Log|VAM} Read Checkpoint ")
	inFile         = ogg.NewPattern("^{<word> |}File ")
	fileAndRBA     = ogg.NewPattern("^<path> {First Record|<date>|Not Available}{ RBA <number><end>|}")
	inLog          = ogg.NewPattern("^{Oracle|Table|First Record|Not Available|<date>}")
	// A folder may have blanks in its name, but only an absolute path shows where it starts.
	trailPath = text.LazyRegexp(`^((\S*|([A-Za-z]:)?(/[^/]*[^/ .])*)/)?[^/ ]{1,2}$`)
)

// modes has the words for each mode. The first that is found counts, as in PARALLEL INTEGRATED.
var modes = []struct {
	Mode
	word ogg.Pattern
}{
	{Coordinated, ogg.NewPattern("{^| }COORDINATED")},
	{Parallel, ogg.NewPattern("{^| }PARALLEL")},
	{Integrated, ogg.NewPattern("{^| }INTEGRATED")},
}

// What DETAIL adds.
var (
	outputHeading = ogg.NewPattern("Trail Name Seqno RBA Max MB{ Trail Type|}")
	threadRow     = text.LazyRegexp(lineParts.Replace(`(?m)^ *` + rowOfThread))
	outputRow     = ogg.NewPattern("<trail> <number> <number> <number>{ EXTTRAIL| RMTTRAIL|}")
)

// What SHOWCH adds.
var (
	block      = ogg.NewPattern("{Read|Write} Checkpoint#<number>")
	isWrite    = ogg.NewPattern("^Write")
	isTrail    = ogg.NewPattern("^{ |}GGS Log Trail")
	checkpoint = ogg.NewPattern("{Startup|Recovery|Current|BR Previous Recovery|BR Begin Recovery|BR End Recovery} Checkpoint{(|:}")
	isCurrent  = ogg.NewPattern("^Current")
	isRecovery = ogg.NewPattern("^Recovery")
	thread     = ogg.NewPattern("Thread#:<number><end>")
	sequence   = ogg.NewPattern("Sequence#:<number> RBA:<number><end>")
	scn        = ogg.NewPattern("SCN:<number>{.<number>|}")
	trailName  = ogg.NewPattern("Extract Trail:<trail>")
)

// readOutput reads the output of GGSCI or the Admin Client. What INFO shows of a group runs from its heading to the next.
// Among replies, a line that is not known may stand in place of one, as a proxy's error page does.
func readOutput(t ogg.Pasted, amongReplies bool) ([]*Process, error) {
	head, sections := heading.Sections(t)
	if readCheckpoint.In(head) {
		return nil, errors.New("cannot tell whose the first checkpoint is: no line before it is understood to name its process")
	}
	processes, err := readLines(head, amongReplies)
	if err != nil {
		return nil, err
	}
	for _, section := range sections {
		p := newProcess(section)
		// A description is free text, so its words mean nothing.
		body := ogg.Pasted(description().ReplaceAllString(string(section.After), ""))
		listed, err := readLines(body, false)
		if err != nil {
			return nil, err
		}
		if err := p.read(body); err != nil {
			return nil, fmt.Errorf("%s %.40s: %w", p.Kind, p.Name, err)
		}
		processes = append(append(processes, p), listed...)
	}
	return append(processes, readWriters(t)...), nil
}

func newProcess(heading *ogg.Match) *Process {
	p := &Process{Name: heading.Fields[0].Upper(), Kind: ogg.Extract, lastStarted: heading.Fields[1].Joined()}
	p.neverStarted = initialized.In(heading.Whole)
	if isReplicat.In(heading.Whole) {
		p.Kind = ogg.Replicat
	}
	whole := heading.Whole.Upper()
	p.Status = parseStatus(strings.TrimSpace(whole[strings.LastIndex(whole, "STATUS")+len("STATUS"):]))
	return p
}

// read takes what follows a process's heading.
func (p *Process) read(t ogg.Pasted) error {
	if p.Kind == ogg.Replicat {
		p.Mode = modeIn(t)
	}
	if err := p.readSummary(t); err != nil {
		return err
	}
	// A coordinator has stopped cleanly only if all its threads have.
	for _, row := range threadRow().FindAllStringSubmatch(string(t), -1) {
		if p.Status == Stopped {
			p.Status = parseStatus(row[1])
		}
	}
	summary, blocks := block.Sections(t)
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

// modeIn looks at all words before the checkpoint, and after it only at the
// first of each line: other groups' rows of INFO ALL may follow.
func modeIn(t ogg.Pasted) Mode {
	words := t
	if m := readCheckpoint.Find(t); m != nil {
		words = m.Before + ogg.Pasted(laterWords().ReplaceAllString(string("\n"+m.After), ""))
	}
	for _, mode := range modes {
		if mode.word.In(words) {
			return mode.Mode
		}
	}
	return Classic
}

func (p *Process) readSummary(t ogg.Pasted) error {
	_, checkpoints := readCheckpoint.Sections(t)
	for i, c := range checkpoints { // one for each thread of a RAC
		file := inFile.Find(c.After)
		switch {
		case i > 0 && (file != nil || !p.NoTrail):
			return errors.New("cannot tell whose a second checkpoint is: no line before it is understood to name its process")
		case file == nil:
			p.NoTrail = inLog.In(c.After)
		default:
			p.readFile(file.After)
		}
	}
	return nil
}

// readFile sets nothing where a stray word or number could be part of the path or the RBA.
func (p *Process) readFile(t ogg.Pasted) {
	m := fileAndRBA.Find(t)
	if m == nil {
		return
	}
	prefix, seqno, ok := m.Fields[0].TrailFile()
	if !ok || !isTrailPath(prefix) {
		return
	}
	p.Trail = prefix
	p.Day = fmt.Sprintf("%.10s", strings.ReplaceAll(m.Fields[1].Joined(), "/", "-"))
	rba := m.Fields[2] // there is none after ALTER ... BEGIN
	// A number after the RBA may be the rest of it, or the RBA may be a stray.
	secondNumber := strings.HasSuffix(string(m.Whole), " ") && isNumber.In(m.After)
	// A group that was set to begin at a time passes over what lies before that.
	isSetByTime := p.neverStarted && p.Day != "" && rba.Number() == 0
	if rba != "" && !secondNumber && !isSetByTime {
		p.Checkpoint = &trail.Position{Seqno: seqno, RBA: rba.Number()}
	}
}

// isTrailPath reports whether a path ends in the name of a trail, which has two characters at most.
func isTrailPath(path string) bool { return trailPath().MatchString(path) }

// readOutputs reads the table of trails that DETAIL adds for a writer.
func (p *Process) readOutputs(t ogg.Pasted) {
	_, rows := outputRow.Sections(t)
	for _, m := range rows {
		// The path starts a line, so what precedes a line end before its first slash is the end of the row above.
		name := string(m.Fields[0])
		firstSlash := strings.IndexAny(name+"/", `/\`)
		name = name[strings.LastIndexByte(name[:firstSlash], '\n')+1:]
		p.addOutput(Output{ogg.Pasted(name).Path(), ogg.Position(m.Fields[1], m.Fields[2])})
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

// readBlock reads one of the blocks that SHOWCH adds.
func (p *Process) readBlock(b *ogg.Match) error {
	var current, recovery ogg.Pasted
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
	case !isTrail.In(b.After) && p.Trail == "" && p.Kind == ogg.Extract: // it reads the database's log
		t := Thread{Recovery: logPositionIn(recovery), Current: logPositionIn(current)}
		if m := thread.Find(b.After); m != nil {
			t.Number = int(m.Fields[0].Number())
		}
		p.NoTrail = true
		p.Threads = append(p.Threads, t)
	case at == nil:
	case p.Checkpoint != nil && *at != *p.Checkpoint && p.Status.IsDown():
		return fmt.Errorf("its Log Read Checkpoint is %s, but its Current Checkpoint is %s", p.Checkpoint, at)
	case p.Trail == "":
		p.Trail = trailIn(current)
		p.Checkpoint = at
		p.addPosition(positionIn(recovery))
	default:
		p.addPosition(at)
		p.addPosition(positionIn(recovery))
	}
	return nil
}

func positionIn(t ogg.Pasted) *trail.Position {
	if m := sequence.Find(t); m != nil {
		return new(ogg.Position(m.Fields[0], m.Fields[1]))
	}
	return nil
}

func logPositionIn(t ogg.Pasted) (p LogPosition) {
	if at := positionIn(t); at != nil {
		p = LogPosition{Sequence: int64(at.Seqno), RBA: at.RBA, HasSequence: true}
	}
	if m := scn.Find(t); m != nil {
		n := m.Fields[0].Number()
		if base := m.Fields[1]; base != "" {
			n = n<<32 + base.Number() // Oracle's form wrap.base
		}
		p.SCN = fmt.Sprint(n)
	}
	return p
}

func trailIn(t ogg.Pasted) string {
	if m := trailName.Find(t); m != nil {
		return m.Fields[0].Path()
	}
	return ""
}

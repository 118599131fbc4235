// Package info reads the saved output of GGSCI's INFO command, with or without
// SHOWCH or DETAIL.
package info

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/ogg/internal/pasted"
	"logdump/trail/text"
)

// maxSize is the length of the longest text that Read takes.
const maxSize = 16 << 20

// Status is a process's state.
type Status string

// The states. Any other is Unknown.
const (
	Running  Status = "RUNNING"
	Starting Status = "STARTING"
	Stopped  Status = "STOPPED"
	Abended  Status = "ABENDED"
	Unknown  Status = ""
)

// IsDown reports whether the process is known not to run.
func (s Status) IsDown() bool { return s == Stopped || s == Abended }

// Mode says how a Replicat applies, where that bears on its checkpoint.
type Mode string

// The modes whose threads can stand at different places. Any other is "".
const (
	Coordinated Mode = "coordinated"
	Parallel    Mode = "parallel"
)

// Process is what the text says of one group.
type Process struct {
	Name   string
	Kind   ogg.Kind
	Status Status
	Mode   Mode
	// Integrated says that the database applies for it, and may commit ahead of its checkpoint.
	Integrated bool
	// Trail is the one that it reads, as in ./dirdat/aa, or "".
	Trail string
	// Checkpoint is the next byte of Trail that it reads. It is nil where the text does not say.
	Checkpoint *trail.Position
	// Recovery is an earlier position that it may go back to, or nil.
	Recovery *trail.Position
	// NoTrail is set where it is known to read something else, as a primary Extract does.
	NoTrail bool
	// OnlyListed says that it is known only from INFO ALL, which gives no trail.
	OnlyListed bool
	// Threads are a primary Extract's checkpoints, from SHOWCH.
	Threads []Thread
	Writes  []Output

	lastStarted string // tells one run from the next
}

// Output is a trail that an Extract writes, and how far it has got.
type Output struct {
	Trail string
	trail.Position
}

// Thread is where a primary Extract stands in one thread of the database's log.
type Thread struct {
	// Number is 0 where the text gives none.
	Number            int
	Recovery, Current LogPosition
}

// LogPosition is a place in the database's log. The zero value is unknown.
type LogPosition struct {
	Sequence, RBA int64
	HasSequence   bool
	SCN           string
}

var (
	heading = pasted.New("{Replicat|Extract} <word> {Last Started|Initialized} {<date>|Not Available} Status ")
	// INFO ALL's lines. One that is missed would hide a reader, so a column of types and unknown times are allowed for.
	listed = pasted.New("{Replicat|Extract} {RUNNING|STARTING|STOPPED|ABENDED} <word> {CLASSIC |INTEGRATED |NONINTEGRATED |COORDINATED |PARALLEL |}" +
		"{<number>:<number>:<number>|unknown} {<number>:|unknown}")
	isReplicat = pasted.New("^Replicat")
	statuses   = map[Status]pasted.Pattern{
		Running: pasted.New("^{Replicat |Extract |}RUNNING"), Starting: pasted.New("^{Replicat |Extract |}STARTING"),
		Stopped: pasted.New("^{Replicat |Extract |}STOPPED"), Abended: pasted.New("^{Replicat |Extract |}ABENDED"),
	}
)

// Read returns the processes in the order of the text. Of one that is shown
// twice, the later showing counts.
func Read(r io.Reader) ([]*Process, error) {
	data, err := io.ReadAll(io.LimitReader(text.Decode(r), maxSize+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxSize {
		return nil, errors.New("the text is longer than 16 MB, which is too long for the output of INFO")
	}
	whole := pasted.Normalize(string(data))
	head, sections := heading.Sections(whole)
	_, lines := listed.Sections(whole)
	switch {
	case readCheckpoint.In(head):
		return nil, errors.New("the first checkpoint has no line before it that names its process: save the output of INFO again, from its start")
	case len(sections) == 0 && len(lines) > 0:
		return nil, errors.New("INFO ALL gives no positions: save the output of INFO REPLICAT * and INFO EXTRACT *")
	case len(sections) == 0:
		return nil, errors.New(`no process found: looked for the lines of INFO REPLICAT * and INFO EXTRACT *, such as "REPLICAT name Last Started ... Status STOPPED"`)
	}
	var processes []*Process
	byName := map[string]*Process{}
	for _, section := range sections {
		p := newProcess(section, section.After)
		if err := p.read(section.After); err != nil {
			return nil, fmt.Errorf("%s %s: %w", p.Kind, p.Name, err)
		}
		// Texts from two installations may use one name for two groups.
		if earlier := byName[p.Name]; earlier != nil && earlier.Kind == p.Kind && earlier.Trail == p.Trail {
			earlier.replace(p)
		} else {
			byName[p.Name], processes = p, append(processes, p)
		}
	}
	for _, line := range lines {
		if p := newProcess(line, line.Whole); byName[p.Name] == nil {
			p.OnlyListed = true
			byName[p.Name], processes = p, append(processes, p)
		}
	}
	if i := slices.IndexFunc(processes, func(p *Process) bool { return !ogg.IsGroupName(p.Name) }); i >= 0 {
		return nil, fmt.Errorf("%.40q is not the name of a process", processes[i].Name)
	}
	return processes, nil
}

func newProcess(m *pasted.Match, status pasted.Text) *Process {
	p := &Process{Name: m.Fields[0].Upper(), Kind: ogg.Extract, lastStarted: m.Fields[1].Joined()}
	if isReplicat.In(m.Whole) {
		p.Kind = ogg.Replicat
	}
	for s, pattern := range statuses {
		if pattern.In(status) {
			p.Status = s
		}
	}
	return p
}

// replace takes a later showing, and keeps what only SHOWCH or DETAIL gave, if it still holds.
func (p *Process) replace(later *Process) {
	if len(later.Writes) == 0 {
		later.Writes = p.Writes
	}
	if len(later.Threads) == 0 && p.Status.IsDown() && p.Status == later.Status && p.lastStarted == later.lastStarted {
		later.Threads = p.Threads
	}
	*p = *later
}

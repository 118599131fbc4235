// Package info reads what GoldenGate says of its processes: the saved output of
// INFO, from GGSCI or the Admin Client, and saved replies of the REST API.
//
// A process that vanished from the result would let its files be purged. So each
// line that names one gives a Process, if need be with only its name, or is an error.
package info

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

// maxSize is the length of the longest text that Read takes.
const maxSize = 16 << 20

// DistPath is the kind of a distribution path, which is the pump of Microservices.
const DistPath ogg.Kind = "DISTPATH"

// Status is a process's state.
type Status string

// The states. Any other is Unknown.
const (
	Running  Status = "RUNNING"
	Starting Status = "STARTING"
	Paused   Status = "PAUSED"
	Stopped  Status = "STOPPED"
	Abended  Status = "ABENDED"
	Killed   Status = "KILLED"
	Unknown  Status = ""
)

const statusWords = "RUNNING|STARTING|PAUSED|STOPPED|ABENDED|KILLED"

func parseStatus(word string) Status {
	switch s := Status(strings.ToUpper(word)); s {
	case Running, Starting, Paused, Stopped, Abended, Killed:
		return s
	case "START", "STARTED":
		return Starting
	case "SENDING":
		return Running
	}
	return Unknown
}

// IsDown reports whether the process is known not to run.
func (s Status) IsDown() bool { return s == Stopped || s == Abended || s == Killed }

// Mode says how a Replicat applies. All but a classic one can apply changes beyond their checkpoint.
type Mode string

// The modes. An Extract or a path counts as Classic.
const (
	Classic     Mode = ""
	Integrated  Mode = "integrated"
	Coordinated Mode = "coordinated"
	Parallel    Mode = "parallel"
	UnknownMode Mode = "unknown"
)

// Process is what the text says of one group or distribution path.
type Process struct {
	Name string
	// Kind is "" for a program that is not known here.
	Kind   ogg.Kind
	Status Status
	Mode   Mode
	// Trail is the one that it reads, as in ./dirdat/aa, or "".
	Trail string
	// Checkpoint is the next byte of Trail that it reads. It is nil where the text does not say.
	Checkpoint *trail.Position
	// Day is that of the last record read, as 2006-01-02, or "".
	Day string
	// Also is the other positions that the text gives: a recovery checkpoint, or one from another time or host.
	Also []trail.Position
	// NoTrail is set where it is known to read something else, as a primary Extract does.
	NoTrail bool
	// OnlyListed says that the text only names it, as INFO ALL does.
	OnlyListed bool
	// FromReply says that it comes from a reply of the REST API.
	FromReply bool
	// Threads are a primary Extract's checkpoints, from SHOWCH.
	Threads []Thread
	Writes  []Output

	lastStarted  string // tells one run from the next
	neverStarted bool
	uncutName    string // Name with the next line's first word, in case a terminal cut the name in two
}

// Output is a trail that an Extract writes, and how far it has got. Trail is "" if a reply does not name it.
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

// ErrNoProcess is returned for a text that names none.
var ErrNoProcess = errors.New(`no process found: looked for lines such as "REPLICAT name Last Started ... Status STOPPED", and for replies of the REST API`)

var (
	quoteMarks = text.LazyRegexp(`(?m)^(> ?)+`) // of a mail
	cutShort   = text.LazyRegexp(`(?i)(> ?INFO .*|> ?START (ER )?\S+|--More--.*)\s*$`)
)

// Read returns the processes of a text, in its order. Output and replies may follow each other.
func Read(r io.Reader) ([]*Process, error) {
	data, err := io.ReadAll(io.LimitReader(text.Decode(r), maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, errors.New("the text is longer than 16 MB, which is too long for the output of INFO")
	}
	// Files that were joined keep their byte order marks.
	rest := ogg.Normalize(strings.ReplaceAll(string(data), "\ufeff", "\n"))
	rest = ogg.Normalize(quoteMarks().ReplaceAllString(string(rest), ""))
	if end := cutShort().FindString(string(rest)); end != "" {
		return nil, fmt.Errorf("the text is cut short: it ends in %.100q", strings.TrimSpace(end))
	}
	hasReplies := startOfJSON(rest) < len(rest)

	var showings []*Process
	for rest != "" {
		start := startOfJSON(rest)
		shown, err := readOutput(rest[:start], hasReplies)
		if err != nil {
			return nil, err
		}
		replied, length, err := readJSON(string(rest[start:]))
		if err != nil {
			return nil, err
		}
		showings = append(append(showings, shown...), replied...)
		rest = rest[start+length:]
	}
	if len(showings) == 0 {
		return nil, ErrNoProcess
	}
	nameless := 0
	for _, p := range showings {
		if p.FromReply && p.Name == "" { // jq has stripped it of its links, which hold the name
			nameless++
			p.Name = fmt.Sprint("REPLY-", nameless)
		}
		if !ogg.IsGroupName(p.Name) {
			return nil, fmt.Errorf("%.40q is not the name of a process", p.Name)
		}
	}
	return combine(showings), nil
}

// combine makes one process of all that the text says under one name.
func combine(showings []*Process) (processes []*Process) {
	type key struct {
		kind ogg.Kind
		name string
	}
	known := map[key]*Process{}
	for _, p := range showings {
		earlier := known[key{p.Kind, p.Name}]
		switch {
		case earlier != nil && p.OnlyListed:
			earlier.takeListing(p)
			continue
		case earlier != nil && earlier.OnlyListed:
			p.takeMode(earlier.Mode)
			p.Writes = append(p.Writes, earlier.Writes...)
		// Texts from two installations may use one name for the readers of two trails.
		case earlier != nil && earlier.Trail == p.Trail:
			earlier.takeLater(p)
			continue
		}
		known[key{p.Kind, p.Name}] = p
		processes = append(processes, p)
	}

	// A line may lack the kind, or the end of the name, of a process that another line gives.
	hasKind := map[string]bool{}
	for k := range known {
		hasKind[k.name] = hasKind[k.name] || k.kind != ""
	}
	return slices.DeleteFunc(processes, func(p *Process) bool {
		shownLater := p.OnlyListed && known[key{p.Kind, p.Name}] != p
		lacksKind := p.Kind == "" && p.OnlyListed && hasKind[p.Name]
		wasCut := known[key{p.Kind, p.uncutName}] != nil
		return shownLater || lacksKind || wasCut
	})
}

// takeListing adds what is said by a later line that gives no checkpoint.
func (p *Process) takeListing(later *Process) {
	// STOPPED is not taken: the process may have read on after its checkpoint was shown.
	if later.Status != Unknown && later.Status != Stopped {
		p.Status = later.Status
	}
	p.takeMode(later.Mode)
	p.Writes = append(p.Writes, later.Writes...)
	if p.OnlyListed {
		p.NoTrail = p.NoTrail || later.NoTrail
		p.uncutName = ""
	}
}

// takeLater takes a later showing with a checkpoint. It keeps what only the earlier one gave, if that still holds.
func (p *Process) takeLater(later *Process) {
	later.takeMode(p.Mode)
	if len(later.Writes) == 0 {
		later.Writes = p.Writes
	}
	sameRun := p.Status.IsDown() && p.Status == later.Status && p.lastStarted == later.lastStarted
	if sameRun && len(later.Threads) == 0 {
		later.Threads = p.Threads
	}
	// A reply on checkpoints has no status.
	samePlace := p.Checkpoint != nil && later.Checkpoint != nil && *p.Checkpoint == *later.Checkpoint
	if samePlace && later.FromReply && later.Status == Unknown {
		later.Status = p.Status
	}
	// The two may be groups of one name on two hosts, so a later STOPPED does not show that the earlier has stopped.
	if !samePlace && p.Trail != "" && later.Status == Stopped {
		later.Status = p.Status
	}
	if p.Checkpoint == nil {
		later.Checkpoint = nil // the earlier may stand anywhere
	}
	later.Also = append(p.Also, later.Also...)
	later.addPosition(p.Checkpoint)
	*p = *later
}

// addPosition takes a further position, which may be nil.
func (p *Process) addPosition(at *trail.Position) {
	if at != nil && p.Checkpoint != nil && *at != *p.Checkpoint {
		p.Also = append(p.Also, *at)
	}
}

// takeMode takes the mode from another line, unless that does not know it. Classic gives way to any other mode.
func (p *Process) takeMode(other Mode) {
	if other != UnknownMode && (p.Mode == UnknownMode || p.Mode == Classic) {
		p.Mode = other
	}
}

// Package report finds the last failure in a process's report, in ggserr.log,
// in a discard file, or in text pasted from one of them.
//
// A log can have gigabytes, so it is read in steps. split.go cuts it into
// messages, log.go hands each to its group, and group.go keeps each group's last few as bytes. Only those of the
// one failure that is asked for are parsed: clues.go reads what went wrong, and
// position.go where.
//
// Oracle has thousands of messages, and rewords them. So any message may give
// clues, and whatever is not known to be harmless counts as a failure.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/text"
)

// Cause is the kind of a failure.
type Cause string

// The causes.
const (
	MissingRow   Cause = "missing_row"
	DuplicateRow Cause = "duplicate_row"
	ColumnLength Cause = "column_length"
	NullColumn   Cause = "null_column"
	ColumnIndex  Cause = "column_index"
	DDL          Cause = "ddl"
	BadRecord    Cause = "bad_record"
	Other        Cause = "other"
)

// Precision says what lies at the position that a text gives.
type Precision int

// The precisions, from the least.
const (
	Nowhere       Precision = iota // the text gives no position
	Earlier                        // where the group was some time before; the fault is there or later
	Near                           // given with the failure, as the last record read is, but not known to be its place
	AtGroup                        // the start of the group of transactions that was rolled back
	AtTransaction                  // the start of the transaction that failed
	AtRecord                       // the record that failed, or where no record could be read
)

// Outcome is what the text shows to have become of the process.
type Outcome int

// The outcomes.
const (
	Abended   Outcome = iota
	Discarded         // a discard file has the change, and the process may have gone on
	Warned            // there is no ERROR line, nor any sign that the process went on
)

// Program is the kind of process that wrote a message.
type Program int

// The programs.
const (
	Replicat     Program = iota // also where the text does not say
	Extract                     // a pump too
	Distribution                // the Distribution Service, which is the pump of Microservices
	Service                     // Manager, GGSCI and others that read no trail
)

// Message is one thing that GoldenGate said.
type Message struct {
	// Code is as OGG-01296, or "".
	Code, Text string
}

// Value is a column of a discarded row, as the discard file shows it.
type Value struct{ Column, Text string }

// Clues is what messages say of the change that failed. Whatever they do not say is the zero value.
type Clues struct {
	Cause Cause
	// Table is the source's. Some messages name only the Target.
	Table, Target, Column string
	// Statement is INSERT, UPDATE or DELETE, where the text quotes the SQL that failed.
	Statement string
	// Found is the length or the index that was refused, and Limit the most bytes or columns allowed.
	Found, Limit int

	databaseError int64
}

// Abend is what a text says of one failure.
type Abend struct {
	// Group is a group's name in capitals, a service's name, or "".
	Group string
	// Time is as 2006-01-02 15:04:05, or "". Zone is that of GoldenGate's host, or nil where the text does not give it.
	Time string
	Zone *time.Location
	Code string
	// Restarted says that the group was seen to run afterwards, though not past the failure.
	Restarted bool
	Program   Program
	Outcome   Outcome
	// Said is the messages that give the reason, or else the last one.
	Said []Message
	// NotTheTrail is the reason in our words, where it is known to have nothing to do with the trail.
	NotTheTrail string
	// InJava says that a Java handler failed.
	InJava bool

	Clues
	// NotStatement is INSERT or DELETE, where the database's error rules that out.
	NotStatement string
	// Names has, in capitals, each word of Said that may be the name of a table or a column.
	Names  []string
	Values []Value

	// Trail is the one that the group read, as in ./dirdat/aa.
	Trail     string
	At        trail.Position
	Precision Precision
	// GroupStart is where Replicat first went back to, or nil.
	GroupStart *trail.Position
	// GroupSize is the records after which Replicat commits at the next end of a transaction: GROUPTRANSOPS, or its default if that is more.
	GroupSize int64
	// LastRead is how far it had read when it stopped, or nil.
	LastRead *trail.Position
	// File is the sequence number of a trail file that the failure's messages name, or nil.
	// FileBlamed says that an error names it, and not only a line that tells where the group stood.
	File       *int
	FileBlamed bool
}

// Report is what a text holds.
type Report struct {
	// Abend is the failure that its group has yet to get past, or nil.
	Abend *Abend
	// Later is the group's last failure, if that is another one, which does not show that Abend is solved.
	Later *Abend
	// Others names the other groups with an abend that they have yet to get past.
	Others []string
	// Unread is the last line, if there is no Abend and that line is not understood.
	Unread string
}

// ErrNotRecognised is the error for a text with nothing of GoldenGate's in it.
var ErrNotRecognised = errors.New(`nothing of GoldenGate's was recognised: looked for messages such as "ERROR OGG-01296 ...", ` +
	`as in a report or ggserr.log, and for a discard file's "Operation failed at seqno ..."`)

// Read finds the last failure of a group, or with "" of any. The text may be compressed, and memory does not grow with it.
func Read(ctx context.Context, r io.Reader, name string) (*Report, error) {
	log := &log{groups: map[string]*group{}, writers: map[string]*group{}}
	width, err := split(ctx, r, log.add)
	switch {
	case err != nil:
		return nil, err
	case width == 0:
		return nil, fmt.Errorf("it is empty; %w", ErrNotRecognised)
	case !log.recognised:
		return nil, ErrNotRecognised
	}
	return log.report(strings.ToUpper(name), width)
}

func (l *log) report(name string, width int) (*Report, error) {
	if name != "" && len(l.groups) == 1 && l.groups[""] != nil {
		l.name(name)
	}
	standing := map[*group][]episode{}
	for _, g := range l.groups {
		standing[g] = g.standing()
	}
	groups := slices.SortedFunc(maps.Values(l.groups), func(a, b *group) int {
		return slices.Compare(b.urgency(standing[b]), a.urgency(standing[a]))
	})
	asked := slices.IndexFunc(groups, func(g *group) bool {
		return name == "" || strings.EqualFold(g.name, name) || isThreadOf(g.name, name)
	})
	if asked < 0 {
		return nil, fmt.Errorf("the text has no message of the group %s%s", name, someNames(groups))
	}
	report := &Report{}
	for i, g := range groups {
		switch episodes := standing[g]; {
		case len(episodes) == 0:
		case i == asked:
			report.Abend, report.Later = g.choose(episodes, width)
		case g.program == Service || g.name == "":
		case episodes[0].hasError || episodes[0].last().tellsOfDeath():
			report.Others = append(report.Others, g.name)
		}
	}
	if report.Abend == nil {
		report.Unread = strings.TrimSpace(string(l.unread))
	}
	return report, nil
}

// urgency sorts the groups by the last episode that stands: errors come first, then those with a
// start after them, then warnings. Among equals it is readers of trails, and then the latest.
func (g *group) urgency(standing []episode) []int64 {
	if len(standing) == 0 {
		return nil
	}
	e := standing[len(standing)-1]
	var rank int64 // a bit for each of these, the first the highest
	for _, holds := range []bool{e.hasError, !e.wentOn, g.program != Service} {
		rank *= 2
		if holds {
			rank++
		}
	}
	return []int64{rank, e.last().number}
}

// How far a process had come when it failed, from the least.
const (
	outsideTrail = iota // as with a login
	unknownPlace
	inTrail
	atChange
)

// choose returns the failure to diagnose, and the last one if that is another.
//
// A start that fails before it comes to the change leaves the earlier abend unsolved.
// So the failure that came furthest counts, and of those the last.
func (g *group) choose(standing []episode, width int) (abend, later *Abend) {
	best := -1
	for i := len(standing) - 1; i >= 0 && best < atChange; i-- {
		a := g.abendOf(&standing[i], width)
		later = cmp.Or(later, a)
		var runStart int64
		if i > 0 {
			runStart = standing[i-1].last().number
		}
		openedTrail := standing[i].file.number > runStart
		if reach := a.reach(openedTrail); reach > best {
			abend, best = a, reach
		}
	}
	if abend == later {
		return abend, nil
	}
	return abend, later
}

func (a *Abend) reach(openedTrail bool) int {
	namesChange := a.Table+a.Target != "" || a.Cause == DDL || a.Cause == BadRecord
	switch {
	case a.NotTheTrail != "":
		return outsideTrail
	case namesChange || a.Precision >= Near || a.Outcome == Discarded:
		return atChange
	case openedTrail || a.File != nil:
		return inTrail
	}
	return unknownPlace
}

// isThreadOf knows that thread 1 of the coordinated Replicat RS is the group RS001.
func isThreadOf(name, group string) bool {
	number, ok := strings.CutPrefix(name, group)
	return ok && len(number) == 3 && strings.Trim(number, "0123456789") == ""
}

func someNames(groups []*group) string {
	var names []string
	for _, g := range groups {
		names = append(names, cmp.Or(g.name, "one with no name"))
	}
	slices.Sort(names)
	return "; it has " + text.FirstFew(names, 10)
}

// Package report finds the last abend in a process's report, in ggserr.log, in
// a discard file, or in text pasted from one of them.
//
// A log can have gigabytes, so it is read in three steps. lines.go and
// split.go cut it into messages, groups.go and run.go keep the last few of each group
// as bytes, and abend.go and locate.go parse only those of the one abend that is asked for.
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

	"logdump/trail"
	"logdump/trail/text"
)

// Cause is the kind of an abend.
type Cause string

// The causes.
const (
	MissingRow   Cause = "missing_row"
	DuplicateRow Cause = "duplicate_row"
	ColumnLength Cause = "column_length"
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
	LastKnown                      // the group's last position in the text; the fault is there or later
	AtGroup                        // the start of the group of transactions that was rolled back
	AtTransaction                  // the start of the transaction that failed
	AtRecord                       // the record that failed, or where no record could be read
)

// Message is one thing that GoldenGate said.
type Message struct {
	// Code is as OGG-01296, or "" in a discard file.
	Code, Text string
}

// Abend is what a text says of one failure. Whatever it does not say is the zero value.
type Abend struct {
	Group string
	// Time is in the zone of GoldenGate's host, as 2006-01-02 15:04:05.
	Time string
	// Extract is set for an Extract or a pump.
	Extract bool
	// RanAgain says that the group ran afterwards, and did not abend.
	RanAgain bool
	// Discarded says that Replicat set the change aside and went on.
	Discarded bool

	Code  string
	Said  []Message
	Cause Cause
	// Table is the source's. Some messages name only the Target.
	Table, Target, Column string
	// Statement is INSERT, UPDATE or DELETE, where the text quotes the SQL that failed.
	Statement string
	// Found is the length or the index that was refused, and Limit the most bytes or columns allowed.
	Found, Limit int

	// Trail is the one that the group read, as in ./dirdat/aa.
	Trail     string
	At        trail.Position
	Precision Precision
	// LastRead is how far it had read when it stopped, or nil.
	LastRead *trail.Position
}

// Report is what a text holds.
type Report struct {
	// Abend is the last one, or nil if there is none.
	Abend *Abend
	// Others are the other groups that abended, the latest first.
	Others []Group
}

// Group is a group that abended.
type Group struct {
	Name     string
	RanAgain bool
}

// ErrNotRecognised is the error for a text with nothing of GoldenGate's in it.
var ErrNotRecognised = errors.New(`nothing of GoldenGate's was recognised: looked for messages such as "ERROR OGG-01296 ...", ` +
	`as in a report or ggserr.log, and for a discard file's "Operation failed at seqno ..." or "Aborting transaction on ..."`)

// Read finds the last abend of a group, or with "" of any. The text may be compressed, and memory does not grow with it.
func Read(ctx context.Context, r io.Reader, group string) (*Report, error) {
	logs := newGroupLogs()
	s := &splitter{each: logs.add}
	if err := s.run(ctx, r); err != nil {
		return nil, err
	}
	switch {
	case logs.recognised:
	case s.binary:
		return nil, fmt.Errorf("this is not text; %w", ErrNotRecognised)
	case s.longest == 0:
		return nil, fmt.Errorf("it is empty; %w", ErrNotRecognised)
	default:
		return nil, ErrNotRecognised
	}
	group = strings.ToUpper(group)
	if group != "" && len(logs.groups) == 1 && logs.groups[""] != nil {
		logs.name(group)
	}
	groups := slices.Collect(maps.Values(logs.groups))
	for _, g := range groups {
		g.endRun()
	}
	slices.SortFunc(groups, func(a, b *groupLog) int {
		return cmp.Or(cmp.Compare(b.abend.failedAt, a.abend.failedAt), cmp.Compare(a.name, b.name))
	})
	asked := func(g *groupLog) bool { return group == "" || g.name == group || isThreadOf(g.name, group) }
	if !slices.ContainsFunc(groups, asked) && group != "" {
		return nil, fmt.Errorf("the text has no message of the group %s%s", group, someNames(groups))
	}
	report := &Report{}
	for _, g := range groups {
		switch {
		case g.abend.failedAt == 0:
		case report.Abend == nil && asked(g):
			report.Abend = g.parse(s.longest)
		case g.name != "":
			report.Others = append(report.Others, Group{g.name, g.ranAgain})
		}
	}
	return report, nil
}

// isThreadOf knows that thread 1 of the coordinated Replicat RS is the group RS001.
func isThreadOf(name, group string) bool {
	number, ok := strings.CutPrefix(name, group)
	return ok && len(number) == 3 && strings.Trim(number, "0123456789") == ""
}

func someNames(groups []*groupLog) string {
	const most = 10
	var names []string
	for _, g := range groups {
		if g.name != "" {
			names = append(names, g.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it has " + text.FirstFew(names, most)
}

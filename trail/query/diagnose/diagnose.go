// Package diagnose finds in a trail what an abend's messages point at: the
// transaction that failed, and the changes that can be the cause.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
)

// maxCandidates bounds the list that a Diagnosis keeps.
const maxCandidates = 10_000

// Diagnosis is what the trail says of an abend.
type Diagnosis struct {
	*report.Abend
	// Transaction is that of the first candidate, or nil.
	Transaction *trail.Transaction
	// Candidates is the first of the Count changes that can be the cause. They lie in Transactions transactions.
	Candidates          []*Candidate
	Count, Transactions int
	// Fitting is false where the candidates are not of the kind that the error calls for.
	Fitting bool
	// OtherUpdates counts, for a duplicate row, the table's updates that are no candidates only because they keep their key.
	OtherUpdates int
	// Pointed says that the one candidate is the very record at the text's position.
	Pointed bool
	// Reach says what the last record read adds to a repositioning.
	Reach Reach

	// Search is set where the messages give no position, and BadRecord for that cause.
	Search    *Search
	BadRecord *BadRecord
	// Doubt is damage that may hide another candidate, or nil.
	Doubt *trail.Damage
}

// Reach says how far Replicat had read, from the transaction that it went back to.
type Reach int

// The reaches.
const (
	ReadUnknown Reach = iota // the text does not say, or gives only where the rollback left it
	ReadShort                // not as far as any candidate, so the text disagrees with itself
	ReadWithin               // into that transaction
	ReadPast                 // into a later one
)

// Candidate is a change that can be the cause.
type Candidate struct {
	trail.Cursor
	// Length is that of a value that is too long.
	Length int
	// ReadLast marks the last record read, which need not be the one that failed.
	ReadLast bool
	// History is set for a missing or a duplicate row.
	History *History

	transaction *trail.Transaction
}

// ErrOtherTrail marks a position that does not fit the trail.
var ErrOtherTrail = errors.New("the text seems to be about another trail")

// errPastEnd is ErrOtherTrail for a position that no change follows.
var errPastEnd = fmt.Errorf("%w", ErrOtherTrail)

// NeedsTrail reports whether a trail has anything to add to the messages.
func NeedsTrail(a *report.Abend) bool {
	return a.Cause == report.BadRecord || needsSearch(a) || a.Precision > report.LastKnown || a.LastRead != nil && a.Table != ""
}

// job fills in one Diagnosis.
type job struct {
	*Diagnosis
	trail    *trail.Trail
	settings row.Settings
}

// Run looks into the trail, which should be Whole. A search starts at the cursor where the text gives no position.
func Run(ctx context.Context, t *trail.Trail, cursor trail.Cursor, a *report.Abend, settings row.Settings) (*Diagnosis, error) {
	j := &job{&Diagnosis{Abend: a}, t, settings}
	var err error
	switch {
	case a.Cause == report.BadRecord:
		err = j.checkBadRecord(ctx, cursor)
	case needsSearch(a):
		err = j.search(ctx, cursor)
	case NeedsTrail(a):
		err = j.collect(ctx)
		if err == nil && (a.Cause == report.MissingRow || a.Cause == report.DuplicateRow) {
			err = j.findHistories(ctx)
		}
	}
	if len(j.Candidates) > 0 {
		j.Transaction = j.Candidates[0].transaction
	}
	return j.Diagnosis, err
}

// transactionAt returns the transaction of the first change at or after a position of the text, and that change.
func (j *job) transactionAt(ctx context.Context, at trail.Position) (tx *trail.Transaction, change trail.Position, err error) {
	if err := j.checkFile(at); err != nil {
		return nil, at, err
	}
	r := j.trail.Reader(ctx, trail.At(at))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	err = trail.Guard(func() error {
		for {
			rec, err := r.Next()
			if err != nil {
				return err
			} else if rec.IsChange() {
				tx, change = rec.Transaction().Clone(), rec.Change().Position
				return nil
			}
		}
	})
	switch d := trail.AsDamage(err); {
	case err == io.EOF:
		err = fmt.Errorf("%w, or this copy is too short: it has no change at or after %s", errPastEnd, at)
	case d != nil && d.Kind == trail.InsideRecord:
		err = fmt.Errorf("%w: here %s lies inside the record at RBA %d", ErrOtherTrail, at, d.Previous)
	case d != nil:
		err = fmt.Errorf("cannot tell what failed at %s: %w", at, d)
	}
	return tx, change, err
}

// checkFile says so if the trail does not reach a position of the text.
func (j *job) checkFile(at trail.Position) error {
	if _, err := j.trail.Path(at.Seqno); err != nil {
		return fmt.Errorf("the text points at %s, and %w", at, err)
	}
	return nil
}

// tableMatcher knows the table that the messages name. They may have another
// case than the trail, and a catalog that it lacks, or the reverse.
type tableMatcher struct {
	name  []string
	known trail.TableCache[bool]
}

func (j *job) newTableMatcher() *tableMatcher {
	if j.Table == "" {
		return &tableMatcher{}
	}
	return &tableMatcher{name: strings.Split(j.Table, ".")}
}

func (m *tableMatcher) matches(t *trail.Table) bool {
	if m.name == nil || t == nil {
		return m.name == nil
	}
	is, known := m.known.Get(t)
	if !known {
		own := trail.SplitName(t.Name)
		n := min(len(own), len(m.name))
		is = slices.EqualFunc(own[len(own)-n:], m.name[len(m.name)-n:], strings.EqualFold)
		m.known.Put(t, is)
	}
	return is
}

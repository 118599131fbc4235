// Package diagnose finds in a trail what a failure's messages point at: the
// transaction that failed, the changes that can be the cause, or damage.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
)

// Diagnosis is what the trail says of a failure.
type Diagnosis struct {
	*report.Abend
	// Candidates is the first of the Count changes that can be the cause. They lie in Transactions transactions.
	Candidates          []*Candidate
	Count, Transactions int
	// Fitting is false where the candidates are not of the kind that the error calls for.
	Fitting bool
	// Pointed says that the one candidate is the very record at the text's position.
	Pointed bool
	// OtherUpdates counts, for a duplicate row, the table's updates that are no candidates only because they keep their key.
	OtherUpdates int
	// ReadTo is the last record read, where that adds to a repositioning.
	// ReadElsewhere says that it lies outside the one transaction that is said to have failed.
	ReadTo        *trail.Position
	ReadElsewhere bool
	// OtherName says that the text names another trail, of which this one could yet be a copy.
	OtherName bool
	// Doubt is damage that may hide another candidate, or nil.
	Doubt *trail.Damage

	// Search is set where the messages give no position, BadRecord for that cause, and FileCheck where they name a file.
	Search    *Search
	BadRecord *BadRecord
	FileCheck *FileCheck
}

// Candidate is a change that can be the cause.
type Candidate struct {
	trail.Cursor
	// Transaction is nil for a record that is no change.
	Transaction *trail.Transaction
	// ReadLast marks the last record read, which need not be the one that failed.
	ReadLast bool
	// LacksKey marks an update or a delete that leaves out a column of its table's key.
	LacksKey bool
	// FirstCopy is the start of the same transaction earlier in the trail, if it came twice.
	FirstCopy *trail.Position
	// History is set for a missing or a duplicate row.
	History *History
}

// CameTwice reports whether the trail holds the candidate's transaction earlier too.
func (c *Candidate) CameTwice() bool { return c.FirstCopy != nil }

// ErrOtherTrail marks a position that does not fit the trail.
var ErrOtherTrail = errors.New("the text seems to be about another trail")

// errPastEnd is ErrOtherTrail for a position that no change follows.
var errPastEnd = fmt.Errorf("%w", ErrOtherTrail)

// NeedsTrail reports whether the messages give anything to look for in a trail.
func NeedsTrail(a *report.Abend) bool {
	if a.NotTheTrail != "" {
		return false
	}
	namesPlace := a.Precision >= report.Near || a.File != nil
	return namesPlace || a.Cause == report.BadRecord || needsSearch(a)
}

// IsSettled reports whether it has found what failed, or a few changes among which that must be.
// It is false wherever the text was not understood.
func (d *Diagnosis) IsSettled() bool {
	switch {
	case d.NotTheTrail != "" || d.BlamesFile():
		return true
	case d.BadRecord != nil:
		return d.BadRecord.Damage != nil || d.BadRecord.Piece
	case d.Count == 0 || d.Doubt != nil:
		return false
	case d.ReadElsewhere || d.OtherName: // the clues disagree
		return false
	case d.Search != nil:
		return d.Search.Exact || d.Cause != report.DDL
	}
	return d.Precision >= report.AtGroup
}

// BlamesFile reports whether an error names a file, and that has a fault.
func (d *Diagnosis) BlamesFile() bool {
	return d.FileBlamed && d.FileCheck != nil && d.FileCheck.Count > 0
}

// job fills in one Diagnosis.
type job struct {
	*Diagnosis
	trail    *trail.Trail
	settings row.Settings
}

// Run looks into the trail, which should be Whole. A search starts at the cursor where the text gives no position.
// With an error too, the Diagnosis has what was found before it.
func Run(ctx context.Context, t *trail.Trail, cursor trail.Cursor, a *report.Abend, settings row.Settings) (*Diagnosis, error) {
	j := &job{&Diagnosis{Abend: a}, t, settings}
	if prefix, named := t.Prefix(); named && a.Trail != "" {
		j.OtherName = !strings.EqualFold(filepath.Base(prefix), path.Base(a.Trail))
	}
	return j.Diagnosis, trail.Guard(func() error { return j.run(ctx, cursor) })
}

func (j *job) run(ctx context.Context, cursor trail.Cursor) error {
	if j.Cause == report.BadRecord && j.Precision == report.AtRecord {
		if err := j.readBadRecord(ctx); err != nil || j.BadRecord.IsDamage() {
			return err
		}
	}
	if err := j.checkFile(ctx); err != nil {
		return err
	}
	switch {
	case j.BadRecord != nil || j.BlamesFile():
		return nil
	case j.Cause == report.BadRecord:
		return j.findDamage(ctx, cursor)
	case needsSearch(j.Abend):
		return j.search(ctx, cursor)
	case j.Precision < report.Near:
		return nil
	}
	if err := j.collect(ctx); err != nil {
		return err
	}
	if j.Cause == report.MissingRow || j.Cause == report.DuplicateRow {
		return j.findHistories(ctx)
	}
	return nil
}

// checkTime fails for a transaction that was committed after the failure.
// The text's time has no zone, so only a difference of over a day counts.
func (j *job) checkTime(tx *trail.Transaction) error {
	failed, err := time.Parse(time.DateTime, j.Time)
	if err == nil && tx.Time.Time().Sub(failed) > 24*time.Hour {
		return fmt.Errorf("%w: the transaction at %s was committed over a day after the failure", ErrOtherTrail, tx.Start)
	}
	return nil
}

// readerAt returns a reader at a position of the text.
func (j *job) readerAt(ctx context.Context, at trail.Position) (*trail.Reader, error) {
	if _, err := j.trail.Path(at.Seqno); err != nil {
		return nil, fmt.Errorf("the text points at %s, and %w", at, err)
	}
	r := j.trail.Reader(ctx, trail.At(at))
	r.Need = trail.NeedOutcomes
	return r, nil
}

// changeAt returns the first change at or after a position of the text.
func (j *job) changeAt(ctx context.Context, at trail.Position) (*Candidate, error) {
	r, err := j.readerAt(ctx, at)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		rec, err := r.Next()
		damage := trail.AsDamage(err)
		switch {
		case err == io.EOF:
			return nil, fmt.Errorf("%w, or this copy is too short: it has no change at or after %s", errPastEnd, at)
		case damage != nil && damage.Kind == trail.InsideRecord:
			return nil, fmt.Errorf("%w: here %s lies inside the record at RBA %d", ErrOtherTrail, at, damage.Previous)
		case err != nil:
			return nil, fmt.Errorf("cannot tell what failed at %s: %w", at, err)
		case rec.IsChange():
			return newCandidate(rec.Change()), nil
		}
	}
}

func newCandidate(change trail.Change) *Candidate {
	return &Candidate{Cursor: change.Cursor(), Transaction: change.Transaction().Clone()}
}

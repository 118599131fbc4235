// Package diagnose finds in a trail what a failure's messages point at: the
// transaction that failed, the changes that can be the cause, or damage.
package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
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
	// OtherUpdates counts, for a duplicate row, the table's updates that are no candidates only because they keep their key.
	OtherUpdates int
	// FillsGroup says that the candidates end only because a group of GroupSize would.
	FillsGroup bool
	// doubt says why the change that failed may be none of the candidates.
	doubt error

	// SearchedFrom is set where the messages give no position. Inexact is then the first change that could
	// give the error, if that change does not have the very length, or the object, that the messages name.
	SearchedFrom, Inexact *trail.Position
	// BadRecord is set for that cause, and FileCheck where the messages name a file.
	BadRecord *BadRecord
	FileCheck *FileCheck
}

// Candidate is a change that can be the cause.
type Candidate struct {
	trail.Cursor
	// Transaction is nil for a record that is no change.
	Transaction *trail.Transaction
	// LacksKey marks an update or a delete that leaves out a column of its table's key.
	LacksKey bool
	// FirstCopy is the start of the same transaction earlier in the trail, if it came twice.
	FirstCopy *trail.Position
	// History is set for a missing or a duplicate row.
	History *History
}

// BlamesTrail reports whether the trail itself gives the error, whatever the target holds.
func (c *Candidate) BlamesTrail() bool {
	return c.FirstCopy != nil || c.History != nil && c.History.Explains
}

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

// Doubt returns nil if the diagnosis has found what failed, or a few changes among which that must be.
// Otherwise it says why not. It is never nil where the text was not understood.
func (d *Diagnosis) Doubt() error {
	switch b := d.BadRecord; {
	case d.NotTheTrail != "" || d.BlamesFile():
		return nil
	case b != nil && (b.Damage != nil || b.Piece):
		return nil
	case d.SearchedFrom != nil && d.Count == 0:
		return fmt.Errorf("nothing from %s on is seen to fit the message", d.SearchedFrom)
	case b != nil:
		return fmt.Errorf("this copy has no damage at %s", d.At)
	case d.Count > 0:
		return d.doubt
	}
	return errors.New("the text gives no position of a change")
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
func Run(ctx context.Context, t *trail.Trail, cursor trail.Cursor, a *report.Abend, settings row.Settings) (*Diagnosis, error) {
	j := &job{&Diagnosis{Abend: a}, t, settings}
	err := trail.Guard(func() error { return j.run(ctx, cursor) })
	prefix, named := t.Prefix()
	if !named || a.Trail == "" || strings.EqualFold(filepath.Base(prefix), path.Base(a.Trail)) {
		return j.Diagnosis, err
	}

	// A trail of another name may be a copy, but only damage in it counts.
	otherName := fmt.Errorf("%w: it names %s, and %s is open", ErrOtherTrail, a.Trail, t.Name())
	switch {
	case err != nil:
		return j.Diagnosis, fmt.Errorf("%w (the text names %s)", err, a.Trail)
	case j.BadRecord == nil:
		j.doubt = otherName
	case !j.BadRecord.IsDamage():
		return j.Diagnosis, otherName
	}
	return j.Diagnosis, nil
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
	return j.collect(ctx)
}

// clockSkew is how far the source's clock may be ahead of that of GoldenGate's host.
const clockSkew = 5 * time.Minute

// Deadline returns the last time at which the change that failed can have been committed.
// The zone stands in for the text's, where that has none.
func Deadline(a *report.Abend, zone *time.Location) trail.Timestamp {
	failed, err := time.ParseInLocation(time.DateTime, a.Time, cmp.Or(a.Zone, zone))
	if err != nil {
		return math.MaxInt64
	}
	return trail.TimestampOf(failed.Add(clockSkew))
}

func committedLater(c *Candidate) error {
	return fmt.Errorf("the change at %s was committed after the failure, so a clock is wrong or this is another trail", c.Position)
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

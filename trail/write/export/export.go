// Package export writes changes as JSON, CSV, an audit sheet and SQL.
//
// Every form runs on one kind of pass. Workers pick the changes of their chunks
// and format them into batches, and the caller's goroutine writes the batches in
// order. So memory grows with neither a trail nor a transaction. A form that must
// know something of all its changes before it writes, such as CSV's columns, makes
// a first pass that notes which chunks have any, and then reads just those again.
package export

import (
	"context"

	"logdump/trail"
	"logdump/trail/row"
)

// Job is the changes to export.
type Job struct {
	trail.Selection
	Settings row.Settings
	// Renames give tables other names. The first that matches counts.
	Renames []Rename
}

// Outcome says what an export wrote and what it left out.
type Outcome struct {
	Changes  int64
	Coverage trail.Coverage
	// Cut is the start of the first transaction, if that lies before the stretch.
	Cut *trail.Position
	// CutEnd is the end of the last transaction, if that lies in a file which is not open.
	CutEnd *trail.Position
	// GoingBack is the transactions that come twice or out of order, and Lost the first that a restart cut off for good. Both may be nil.
	GoingBack, Lost *Disorder
	// NoDecoder says why some text was written as bytes, if any was.
	NoDecoder string
	// UnusedRenames is the patterns that matched no table.
	UnusedRenames []string

	// Late is the first exported transaction that follows one with a higher CSN, whether that is exported or not.
	Late *trail.Position
}

// The causes under which an export counts changes in Coverage.Undecoded.
var (
	Raw      = trail.Doubt("the data cannot be decoded, so it is written in hex")
	Doubtful = trail.Doubt(row.ErrDoubtful.Error())
)

// Limit narrows the job to its first n changes, unless n is 0. With whole, it takes every
// change of each transaction that has a match, and goes on to the end of the one that has the nth.
func (j *Job) Limit(ctx context.Context, n int64, whole bool) (err error) {
	switch {
	case n > 0 && whole:
		err = j.endAfterWhole(trail.WithoutProgress(ctx), n)
	case n > 0:
		j.Selection, err = j.First(ctx, n, trail.ByChange)
	}
	if whole && err == nil {
		j.Selection, err = j.WholeTransactions(ctx)
	}
	return err
}

// endAfterWhole counts all the changes of each transaction that has a match, and ends the stretch with the one that has the nth.
func (j *Job) endAfterWhole(ctx context.Context, n int64) error {
	s := j.Selection
	s.Reach = trail.Window
	var changes int64
	var hasMatch bool
	return trail.Walk(ctx, s.Scan(trail.NeedOutcomes), func(c *trail.Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if part.Opens {
				changes, hasMatch = 0, false
			}
			for k := range part.Records {
				if rec := &part.Records[k]; rec.IsChange() && rec.Change().Last() == rec && j.Trail.HasFile(rec.Seqno) {
					changes++
				}
			}
			hasMatch = hasMatch || part.HasSelected()
			if hasMatch && part.Closes && part.Ending != trail.Abandon {
				n -= changes
			}
			if n <= 0 {
				if !j.isPastUntil(part.End) {
					j.Until = new(part.End)
				}
				return trail.ErrStop
			}
		}
		return nil
	})
}

func (j *Job) isPastUntil(at trail.Position) bool {
	return j.Until != nil && j.Trail.Compare(at, *j.Until) >= 0
}

// startAtChange moves back a start that lies between the two records of an update. An error is left for the scan to meet.
func (j *Job) startAtChange(ctx context.Context) {
	r := j.Trail.Reader(trail.WithoutProgress(ctx), j.From)
	defer r.Close()
	r.Need = trail.NeedChanges
	rec, err := r.Next()
	for err == nil && !rec.IsChange() {
		rec, err = r.Next()
	}
	if err != nil {
		return
	}
	if start := rec.Change().Position; start.Seqno == j.From.Seqno && start.RBA < j.From.RBA {
		j.From = trail.Between(start)
	}
}

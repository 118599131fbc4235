// Package compare joins two trails by CSN and transaction id, which are all
// that a pump's output shares with its input: did everything arrive, once and
// unchanged, and where in one trail is a position of the other?
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"logdump/trail"
	"logdump/trail/row"
)

// Kind says how a transaction differs.
type Kind string

// The kinds of difference.
const (
	StartsLate Kind = "starts_late" // the second trail begins after it, though none of its files is purged
	Missing    Kind = "missing"     // the second trail lacks it
	Extra      Kind = "extra"       // the first trail lacks it
	Repeated   Kind = "repeated"    // one has it more often than the other
	Different  Kind = "different"   // its changes are not the same
	Behind     Kind = "behind"      // it is the first that has yet to arrive, and the lag is more than is allowed
)

// Difference is one transaction that the trails do not agree on.
type Difference struct {
	Kind Kind
	// First and Second are the transaction in each trail, or nil.
	First, Second *Copy
	// Tables names those of its changes.
	Tables []string
	// Changes is the first few that differ, where the kind is Different.
	Changes []ChangeDifference
	// RepeatedInFirst says that it is the first trail which has it once more.
	RepeatedInFirst bool
	// ByAbsentTables says that all that differs is changes to tables that the second trail never has.
	ByAbsentTables bool
}

// Copy is a transaction as one of the trails has it.
type Copy struct {
	*trail.Transaction
	// Changes counts those that are selected. It is 0 where they were not read, as only the position is of interest.
	Changes int64
}

// Transaction returns it as the first trail has it, or else the second.
func (d *Difference) Transaction() *Copy { return cmp.Or(d.First, d.Second) }

// Comparison compares two selections, which should select the same, each from its trail's start.
type Comparison struct {
	First, Second trail.Selection
	Settings      row.Settings
	// MaxLag, if set, is how far the second trail may be behind.
	MaxLag *time.Duration
	// Report is called for each difference, in order.
	Report func(*Difference) error
}

// Result sums up a comparison. It counts only transactions that have a selected change.
// Its arrays of two are for the first trail and the second.
type Result struct {
	// Compared counts the transactions that both trails hold. From and To are the first and the last, if any, as the first trail has them.
	Compared    int64
	From, To    *Copy
	Differences map[Kind]int64
	// AbsentTables counts the changes of each table that the second trail never has.
	AbsentTables map[string]int64
	// Earlier and Later count what each trail has before and after the stretch that both cover.
	Earlier, Later [2]int64
	// Quiet says that nothing was selected in a stretch of time that both trails cover.
	Quiet bool
	// Lag is the time from the last that has arrived in the second trail to the first trail's last, selected or not.
	Lag time.Duration
	// Unsent is the time of the first trail's first Later transaction.
	Unsent trail.Timestamp
	// Undecided counts the transactions of which nothing can be said, by the reason.
	Undecided map[string]int64
	Coverage  trail.Coverage
}

// ErrNothingInCommon is returned for trails that share no transaction.
var ErrNothingInCommon = errors.New("cannot tell: the trails have no transaction in common")

// UndecodedForm is the reason in [Result.Undecided] that a file of definitions may remove.
const UndecodedForm = "a change is stored in another form, and cannot be decoded in both"

func noCSNError(where string) error {
	return fmt.Errorf("cannot tell: the transaction at %s has no CSN, and only CSN and id join two trails", where)
}

// Run compares. Equal trails take one pass, and memory does not grow with the differences.
// After an error the result still has the coverage so far.
func (c Comparison) Run(ctx context.Context) (*Result, error) {
	j := &join{Comparison: c, ctx: ctx, surplus: map[uint64]int32{}}
	j.Result = Result{Differences: map[Kind]int64{}, AbsentTables: map[string]int64{}, Undecided: map[string]int64{}}
	for i, selection := range []trail.Selection{c.First, c.Second} {
		s, err := openSide(ctx, selection, c.Settings, &j.byValue)
		if err != nil {
			return &j.Result, err
		}
		defer s.close()
		j.sides[i] = s
	}
	err := trail.Guard(j.run)
	for _, s := range j.sides {
		j.Coverage.Add(s.scanner.Coverage())
	}
	j.Coverage.Abandoned = 0 // abandoned changes are no part of what a pump is to deliver
	return &j.Result, err
}

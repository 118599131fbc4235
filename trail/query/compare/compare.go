// Package compare joins two trails by CSN and transaction id, which are all
// that a pump's output shares with its input: did everything arrive, once and
// unchanged, and where in one trail is a position of the other?
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/row"
)

// Kind says how a transaction differs.
type Kind string

// The kinds of difference.
const (
	Missing   Kind = "missing"   // the second trail lacks it
	Extra     Kind = "extra"     // the first trail lacks it
	Repeated  Kind = "repeated"  // one has it more often than the other
	Different Kind = "different" // its changes are not the same
)

// Difference is one transaction that the trails do not agree on.
type Difference struct {
	Kind Kind
	// First and Second are the transaction in each trail, or nil. Their Records count the selected changes.
	First, Second *trail.Transaction
	// Tables names those of its changes.
	Tables []string
	// Changes is the first few that differ, where the kind is Different.
	Changes []ChangeDifference
	// RepeatedInFirst says that it is the first trail which has it once more.
	RepeatedInFirst bool
	// ByAbsentTables says that all that differs is changes to tables that the second trail never has.
	ByAbsentTables bool
}

// Transaction returns it as the first trail has it, or else the second.
func (d *Difference) Transaction() *trail.Transaction { return cmp.Or(d.First, d.Second) }

// Comparison compares the whole of two selections, which should have the same filter.
type Comparison struct {
	First, Second trail.Selection
	Settings      row.Settings
	// Report is called for each difference, in order, and Damaged for each damage.
	Report  func(*Difference) error
	Damaged func(*trail.Damage)
}

// Result sums up a comparison.
type Result struct {
	// Compared counts the transactions that both trails hold and that have a selected change.
	Compared int64
	// From and To are the first and the last that both hold, in the first trail and in the second.
	From, To    [2]*trail.Transaction
	Differences map[Kind]int64
	// AbsentTables counts the changes of each table that the second trail never has.
	AbsentTables map[string]int64
	// Earlier and Later are what each trail has before and after the stretch that both cover.
	Earlier, Later [2]Rest
	// Undecided counts the transactions of which nothing can be said, by the reason.
	Undecided map[string]int64
}

// Rest is transactions outside the stretch that was compared.
type Rest struct {
	Transactions int64
	Latest       trail.Timestamp
}

func (r *Rest) add(e *entry) {
	if e.changes > 0 {
		r.Transactions, r.Latest = r.Transactions+1, max(r.Latest, e.time)
	}
}

// ErrNothingInCommon is returned for trails that share no transaction.
var ErrNothingInCommon = errors.New("cannot tell: the trails have no transaction in common")

func noCSNError(where string) error {
	return fmt.Errorf("cannot tell: the transaction at %s has no CSN, and only CSN and id join two trails", where)
}

// Run compares. Equal trails take one pass. Memory does not grow with the differences, unless the CSNs are in no order.
func (c Comparison) Run(ctx context.Context) (*Result, error) {
	j := &join{Comparison: c, ctx: ctx, batch: firstBatch}
	j.Result = Result{Differences: map[Kind]int64{}, AbsentTables: map[string]int64{}, Undecided: map[string]int64{}}
	newHasher := func() *hasher { return &hasher{byValue: &j.byValue, decoder: row.NewDecoder(c.Settings)} }
	for i, s := range []trail.Selection{c.First, c.Second} {
		s.From = s.Trail.Start()
		changes, err := newChangeReader(ctx, s, c.Settings)
		if err != nil {
			return nil, err
		}
		j.sides[i] = &side{Selection: s, stream: newStream(ctx, s, newHasher, c.Damaged), changes: changes, hasher: newHasher()}
		defer j.sides[i].stream.scanner.Close()
		defer changes.reader.Close()
	}
	return &j.Result, trail.Guard(j.run)
}

// Package compare joins two trails by CSN and transaction id, which are all
// that a pump's output shares with its input: did everything arrive, once and
// unchanged, and where in one trail is a position of the other?
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/history"
	"logdump/trail/row"
)

// Kind says how a transaction differs.
type Kind string

// The kinds of difference.
const (
	Missing   Kind = "missing"   // the second trail lacks it
	Extra     Kind = "extra"     // the first trail lacks it
	Repeated  Kind = "repeated"  // the second has it more often than the first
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

// join walks both trails in step. What it cannot pair off at once waits in the queue.
type join struct {
	Comparison
	Result
	ctx     context.Context
	sides   [2]*side
	byValue atomic.Bool

	queue     []doubt
	batch     int // the length at which the queue is settled
	firstCSN  format.ParsedCSN
	skippedTo *trail.Position // in the second trail, if it starts earlier
	from, to  [2]trail.Position
	common    bool
	related   bool // a transaction is known to be in both
}

// Run compares. Equal trails take one pass, and memory does not grow with the differences.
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
		j.sides[i] = &side{Selection: s, stream: newStream(ctx, s, newHasher, c.Damaged), changes: changes}
		defer j.sides[i].stream.scanner.Close()
		defer j.sides[i].changes.reader.Close()
	}
	return &j.Result, trail.Guard(j.run)
}

func (j *join) run() error {
	a, b := j.sides[0].stream, j.sides[1].stream
	err := cmp.Or(a.advance(), b.advance())
	if err == nil {
		err = j.skipToCommonStart(a, b)
	}
	for err == nil && a.head != nil && b.head != nil {
		err = j.step(a, b)
	}
	for _, finish := range []func() error{j.finishSecond, j.settle, j.finishFirst, j.settle, j.describeStretch} {
		if err == nil {
			err = finish()
		}
	}
	return err
}

// skipToCommonStart passes over what one trail has before the other begins.
func (j *join) skipToCommonStart(a, b *stream) error {
	if a.head == nil || b.head == nil {
		return ErrNothingInCommon
	}
	order, ok := a.head.id.CSN.Compare(b.head.id.CSN)
	if j.firstCSN = a.head.id.CSN; !ok {
		return fmt.Errorf("%w: their CSNs are of different databases", ErrNothingInCommon)
	} else if a.head.id == b.head.id {
		return nil
	}
	var starts [2]*occurrences // of the other trail's first transaction
	for i, s := range j.sides {
		id := &j.sides[1-i].stream.head.id
		found, err := s.find(j.ctx, []*history.Identity{id}, func(trail.Position, int) {})
		if err != nil {
			return err
		}
		starts[i] = found[id.Key()]
	}
	for i, s := range j.sides {
		other := j.sides[1-i].stream.head
		isEarlier := func(e *entry) bool { return e.start != starts[i].first }
		switch {
		case starts[1-i].count > 0:
			continue
		case starts[i].count == 0 && order > 0 == (i == 0):
			continue
		case starts[i].count == 0:
			isEarlier = func(e *entry) bool { order, _ := e.id.CSN.Compare(other.id.CSN); return order < 0 }
		}
		for s.stream.head != nil && isEarlier(s.stream.head) {
			j.Earlier[i].add(s.stream.head)
			if i == 1 {
				j.skippedTo = new(s.stream.head.start)
			}
			if err := s.stream.advance(); err != nil {
				return err
			}
		}
		break
	}
	return nil
}

// step pairs the two heads, or else queues the one that should have come first.
func (j *join) step(a, b *stream) error {
	x, y := a.head, b.head
	if x.id == y.id && x.goesBack == y.goesBack {
		j.noteCommon(x.start, y.start, max(x.changes, y.changes))
		if x.digest != y.digest {
			if err := j.enqueue(doubt{entry: *x, paired: true, second: y.start}); err != nil {
				return err
			}
		}
		return cmp.Or(a.advance(), b.advance())
	}
	order, _ := x.id.CSN.Compare(y.id.CSN)
	if x.goesBack == y.goesBack && order > 0 || y.goesBack && !x.goesBack {
		return j.queueHead(1)
	}
	return j.queueHead(0)
}

func (j *join) noteCommon(first, second trail.Position, changes int64) {
	if !j.common || j.First.Trail.Compare(first, j.to[0]) > 0 {
		j.to = [2]trail.Position{first, second}
	}
	if !j.common || j.First.Trail.Compare(first, j.from[0]) < 0 {
		j.from = [2]trail.Position{first, second}
	}
	j.common, j.Compared = true, j.Compared+min(changes, 1)
}

func (j *join) queueHead(side int) error {
	s := j.sides[side].stream
	// One with no selected change matters only if the other trail's has some, and that one is queued too.
	if s.head.changes > 0 {
		if err := j.enqueue(doubt{entry: *s.head, side: side}); err != nil {
			return err
		}
	}
	return s.advance()
}

// finishSecond goes through what the second trail has after the first has ended. Only what goes back can be a difference.
func (j *join) finishSecond() error {
	for s := j.sides[1].stream; s.head != nil; {
		next := s.advance
		if s.head.goesBack {
			next = func() error { return j.queueHead(1) }
		} else {
			j.Later[1].add(s.head)
		}
		if err := next(); err != nil {
			return err
		}
	}
	return nil
}

// finishFirst goes through the rest of the first trail, which is yet to be sent, unless something later in it has arrived.
func (j *join) finishFirst() error {
	for s := j.sides[0].stream; s.head != nil; {
		next := s.advance
		if j.common && j.First.Trail.Compare(s.head.start, j.to[0]) <= 0 {
			next = func() error { return j.queueHead(0) }
		} else {
			j.Later[0].add(s.head)
		}
		if err := next(); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) describeStretch() (err error) {
	if !j.common {
		return ErrNothingInCommon
	}
	for i, s := range j.sides {
		if j.From[i], err = s.changes.start(j.from[i]); err != nil {
			return err
		}
		if j.To[i], err = s.changes.start(j.to[i]); err != nil {
			return err
		}
	}
	return nil
}

package compare

import (
	"context"
	"errors"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
	"logdump/trail/txn"
)

const (
	// maxFollowers bounds the transactions after a lacking one that are looked for in the other trail.
	maxFollowers = 100_000
	// maxCandidates bounds the transactions with the wanted CSN that wait to be inspected.
	maxCandidates = 100_000
	// maxMatches bounds what a search remembers of a trail that repeats itself, or is damaged throughout.
	maxMatches = 100
)

// Location is the position in another trail from which reading goes on with the same change.
type Location struct {
	trail.Position
	// Source is the transaction that was looked for, and Found the one that the position is of.
	Source, Found *trail.Transaction
	// AtEnd says that the position is the byte after Found, since nothing whole follows Source.
	AtEnd bool
	// Exact is false where the other trail lacks Source, and Found is the next that it has.
	Exact bool
	// Passed is the other trail's copy of the last transaction that a reader has had, if Between
	// transactions lie from there up to the position. The open trail does not have those there.
	Passed  *trail.Transaction
	Between int64
	// Damage is the first that a reader would meet from the position on, or nil.
	Damage *trail.Damage
}

// Locate finds a position of one trail in another. It fails where no one position is right. Both should be Whole.
func Locate(ctx context.Context, source *trail.Trail, at trail.Position, other *trail.Trail) (l *Location, err error) {
	passed, err := furthestBefore(ctx, source, at) // first, as it also indexes the file on all cores
	if err != nil {
		return nil, err
	}
	l = &Location{}
	if l.Source, l.AtEnd, err = transactionAt(ctx, source, at); err != nil {
		return nil, err
	}
	wanted := txn.IdentityOf(l.Source)
	if !wanted.CSN.Valid() {
		return nil, noCSNError(l.Source.Start.String())
	}
	var passedID txn.Identity
	if passed != nil && passed.Start != l.Source.Start {
		passedID = txn.IdentityOf(passed)
	}
	found, err := search(ctx, other, wanted, passedID)
	if l.Exact = len(found.transactions) > 0; err == nil && !l.Exact {
		l.AtEnd = false
		if wanted, err = nextInOther(ctx, source, l.Source, other, found.damages); err == nil {
			found, err = search(ctx, other, wanted, passedID)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(found.transactions) == 0:
		return nil, trail.ErrChanged
	case len(found.transactions) > 1:
		first, second := found.transactions[0], found.transactions[1]
		return nil, fmt.Errorf("%s holds the transaction with CSN %s more than once, at %s and at %s, so no one position is right; VERIFY says more",
			other.Name(), first.CSN(), first.Start, second.Start)
	}
	l.Found = found.transactions[0]
	if l.Position = l.Found.Start; l.AtEnd {
		l.Position = l.Found.End
	}
	for _, d := range found.damages {
		if l.Damage == nil && other.Compare(d.Position, l.Position) >= 0 {
			l.Damage = d
		}
	}
	return l, l.weighPassed(ctx, other, passed, found.passed)
}

// transactionAt returns the transaction that reading goes on with. Where the
// end or damage comes first, it returns the one that ends just before.
func transactionAt(ctx context.Context, t *trail.Trail, at trail.Position) (tx *trail.Transaction, atEnd bool, err error) {
	r := t.Reader(ctx, trail.At(at))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	tx, err = nearest(r, false)
	switch d := trail.AsDamage(err); {
	case err == nil && !tx.HasStart:
		return nil, false, fmt.Errorf("%s lies inside a transaction whose start is missing", at)
	case err == nil && t.Compare(tx.Start, at) < 0:
		return nil, false, insideError(at, tx)
	case err == nil && tx.Ending != trail.Unfinished:
		return tx, false, nil
	case err != nil && err != io.EOF && (d == nil || d.Kind == trail.InsideRecord):
		return nil, false, err
	}
	r.Seek(trail.At(at))
	switch tx, err = nearest(r, true); {
	case err == io.EOF:
		return nil, false, fmt.Errorf("cannot tell: %s has no whole transaction next to %s", t.Name(), at)
	case err != nil:
		return nil, false, fmt.Errorf("cannot tell which transaction comes before %s: %w", at, err)
	case tx.Ending != trail.Commit:
		return nil, false, insideError(at, tx)
	}
	return tx, true, nil
}

func insideError(at trail.Position, tx *trail.Transaction) error {
	return fmt.Errorf("%s lies inside the transaction that starts at %s, and a reader must not start there; LOCATE that position", at, tx.Start)
}

// nearest returns the next transaction in that direction. It passes over what a restart abandoned, which the trail holds again.
func nearest(r *trail.Reader, reverse bool) (*trail.Transaction, error) {
	for {
		rec, err := r.Step(reverse)
		if err != nil {
			return nil, err
		}
		if rec.IsChange() && rec.Transaction().Ending != trail.Abandon {
			return rec.Transaction().Clone(), nil
		}
	}
}

type matches struct {
	transactions []*trail.Transaction // that commit
	passed       *trail.Transaction   // the first copy of that one, or nil
	damages      []*trail.Damage
}

// search reads all of a trail, since it may hold the transaction again.
func search(ctx context.Context, t *trail.Trail, wanted, passed txn.Identity) (found matches, err error) {
	r := t.Reader(trail.WithoutProgress(ctx), t.Start())
	defer r.Close()
	r.Need = trail.NeedOutcomes
	var starts []trail.Position
	newWorker := func() trail.Work[[]trail.Position] {
		return func(c *trail.Chunk, starts *[]trail.Position) error {
			*starts = (*starts)[:0]
			for i := range c.Records {
				if rec := &c.Records[i]; rec.Begins() {
					if csn := format.ParseCSN(rec.CSNBytes()); csn == wanted.CSN || csn == passed.CSN && csn.Valid() {
						*starts = append(*starts, rec.Position)
					}
				}
			}
			return nil
		}
	}
	// The candidates are looked at last, when the scan has indexed their file, unless they are many.
	inspect := func() error {
		for _, start := range starts {
			r.Seek(trail.Between(start))
			rec, err := r.Next()
			if err != nil {
				return err
			}
			tx := rec.Transaction()
			if tx.Ending != trail.Commit {
				continue
			}
			id := txn.IdentityOf(tx)
			if id == wanted && len(found.transactions) < maxMatches {
				found.transactions = append(found.transactions, tx.Clone())
			}
			if id == passed && found.passed == nil {
				found.passed = tx.Clone()
			}
		}
		starts = starts[:0]
		return nil
	}
	err = trail.Run(ctx, trail.Scan{Trail: t, From: t.Start()}, newWorker, func(c *trail.Chunk, more *[]trail.Position) error {
		if c.Damage != nil && len(found.damages) < maxMatches {
			found.damages = append(found.damages, c.Damage)
		}
		if starts = append(starts, *more...); len(starts) < maxCandidates {
			return nil
		}
		return inspect()
	})
	if err == nil {
		err = inspect()
	}
	return found, err
}

// nextInOther returns the first transaction of the other trail that comes after one which it lacks.
func nextInOther(ctx context.Context, source *trail.Trail, lacking *trail.Transaction, other *trail.Trail, damages []*trail.Damage) (next txn.Identity, err error) {
	lacks := fmt.Sprintf("%s lacks the transaction with CSN %s", other.Name(), lacking.CSN())
	if len(damages) > 0 {
		return next, fmt.Errorf("cannot tell: %s, but damage may hide it: %w", lacks, damages[0])
	}
	// The source's own order decides, as CSNs can be shared or go back. Beyond what is kept of it, the CSN does.
	later, highest, csn := map[uint64]bool{}, txn.Span{}, txn.IdentityOf(lacking).CSN
	highest.Include(csn)
	err = eachCommitted(ctx, source, trail.Between(lacking.End), func(id txn.Identity) bool {
		later[id.Key()] = true
		highest.Include(id.CSN)
		return len(later) < maxFollowers
	})
	var earlier, unknown int64
	if err == nil {
		err = eachCommitted(ctx, other, other.Start(), func(id txn.Identity) bool {
			beyond, _ := id.CSN.Compare(highest.High)
			switch order, ok := id.CSN.Compare(csn); {
			case later[id.Key()] || beyond > 0:
				next = id
			case ok && order <= 0:
				earlier++
			default:
				unknown++
			}
			return !next.CSN.Valid()
		})
	}
	switch {
	case err != nil:
	case !next.CSN.Valid() && earlier > 0:
		err = errors.New(lacks + ": it ends earlier")
	case earlier == 0 && unknown == 0 && next.CSN.Valid():
		err = errors.New(lacks + ": it starts later")
	case earlier == 0:
		err = fmt.Errorf("cannot tell: %s, and has %s that the open trail does not know", lacks, text.Count(unknown, "transaction"))
	}
	return next, err
}

func eachCommitted(ctx context.Context, t *trail.Trail, from trail.Cursor, goOn func(txn.Identity) bool) error {
	return trail.Walk(ctx, trail.Scan{Trail: t, From: from, Need: trail.NeedChanges}, func(c *trail.Chunk) error {
		for i := range c.Parts {
			if part := &c.Parts[i]; part.Commits() && !part.Records[len(part.Records)-1].Outside() && !goOn(txn.IdentityOf(part.Transaction)) {
				return trail.ErrStop
			}
		}
		return nil
	})
}

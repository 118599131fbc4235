// Package txn keeps the one account of a trail's transactions: whether each is whole, is still open,
// came before, comes late, or was abandoned by a restart and then sent again or lost.
//
// A job gives an [Account] the chunks of its own scan, and gets each verdict at once. On a sound
// trail that costs one comparison of CSNs for each transaction. Only where the CSN goes back, or a
// restart cuts a transaction off, does the account read elsewhere, and it does so by itself. So
// the verdicts are those of the whole series, wherever the job's scan starts or ends.
package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
)

// Fate is what became of a transaction.
type Fate uint8

// The fates. Those that have an [Entry.Other] say what it is.
const (
	// Open has not ended yet. Without [trail.NeedOutcomes], that is also said of all parts but the last.
	Open Fate = iota
	// Broken lacks its start or its end, and not through a restart.
	Broken

	// Whole commits, for the first time and in its order. So does any that has no CSN.
	Whole
	// SecondCopy commits, as it has before. Other is its first copy.
	SecondCopy
	// Late commits for the first time, after one with a higher CSN. Other is the first with the highest CSN so far.
	Late

	// SentAgain was abandoned, and the trail has it whole. Other is that copy, which may also lie before it.
	SentAgain
	// Lost was abandoned, and the trail went on without it. Other is the next that commits with a higher CSN.
	Lost
	// Awaited was abandoned, and the writer has not come back to its CSN yet.
	Awaited
	// Untraced was abandoned, and whether it came again cannot be told: it has no CSN, or damage follows.
	Untraced
)

func (f Fate) String() string {
	return [...]string{"open", "broken", "whole", "second copy", "late", "sent again", "lost", "awaited", "untraced"}[f]
}

// Commits reports whether a reader of the trail is given the transaction to apply.
func (f Fate) Commits() bool { return f == Whole || f.GoesBack() }

// GoesBack reports whether it commits out of its order, or again.
func (f Fate) GoesBack() bool { return f == SecondCopy || f == Late }

// IsAbandoned reports whether a restart cut it off.
func (f Fate) IsAbandoned() bool { return f >= SentAgain }

// Entry is the account of one transaction.
type Entry struct {
	Identity
	Fate Fate
	// Other is the start of the transaction that the fate refers to, if any.
	Other trail.Position
	// IsLonger marks a second copy with more records than the first, as when a pump has gained a table and was set back.
	IsLonger bool
}

// Incomplete says what a transaction with that entry lacks, or returns nil if it commits.
func (e *Entry) Incomplete(tx *trail.Transaction) error {
	const abandoned = "a restart abandoned the transaction"
	switch {
	case e.Fate.Commits():
		return nil
	case e.Fate == SentAgain:
		return fmt.Errorf("%s, and the trail holds it again at %s", abandoned, e.Other)
	case e.Fate == Lost:
		return fmt.Errorf("%s, and it is lost: the trail goes on at %s with a higher CSN", abandoned, e.Other)
	case e.Fate == Awaited:
		return fmt.Errorf("%s, and the writer has not sent it again yet", abandoned)
	case e.Fate == Untraced:
		return fmt.Errorf("%s; cannot tell whether the writer sent it again", abandoned)
	case tx.Ending == trail.Hidden:
		return errors.New("damage hides the end of the transaction")
	case !tx.HasStart:
		return errors.New("the start of the transaction is missing")
	case tx.Ending == trail.CutOff:
		return errors.New("the end of the transaction is missing: the next one starts first")
	}
	return errors.New("the trail ends before the transaction does")
}

// Entries has an entry for each of a chunk's Parts. Once a transaction's ending is known, all its parts have the same entry.
type Entries []Entry

// Fill sets the identities of a chunk's parts, which any worker can do. The fates are left to [Account.Judge].
func (e *Entries) Fill(c *trail.Chunk) {
	entries := slices.Grow((*e)[:0], len(c.Parts))[:len(c.Parts)]
	for i := range entries {
		entries[i].set(c.Parts[i].Transaction)
		entries[i].Fate, entries[i].Other = Open, trail.Position{}
		entries[i].IsLonger = false
	}
	*e = entries
}

// Account follows one scan, which needs [trail.NeedChanges] at least. It belongs to the scan's merge.
//
// Files that the scan passes over between two that it reads are not in the account. That hides no first
// copy that matters: both copies have the same CSN and time, so a scan that selects one reads the other.
type Account struct {
	ctx   context.Context
	trail *trail.Trail

	past    *history // nil until a transaction needs it
	last    Entry    // of the last chunk's last part
	resends resends
}

// NewAccount starts the account for a scan of that trail.
func NewAccount(ctx context.Context, t *trail.Trail) *Account {
	return &Account{ctx: trail.WithoutProgress(ctx), trail: t}
}

// NewAccountWithin starts an account that knows of nothing before its scan, nor of files that the trail leaves out.
func NewAccountWithin(ctx context.Context, t *trail.Trail) *Account {
	a := NewAccount(ctx, t)
	a.past = newHistory(a.ctx, t)
	return a
}

// Find returns where a transaction first commits, among those that an account from [NewAccountWithin] has judged.
// It is quick for transactions that are asked for in about the trail's order.
func (a *Account) Find(id *Identity) (start trail.Position, found bool, err error) {
	first, found, err := a.past.find(id)
	if err == nil && !found && a.past.hasForgotten() {
		err = ErrTooManyLate
	}
	return first.start, found, err
}

// Judge gives the entries their fates. It must be given every chunk of the scan, in order.
func (a *Account) Judge(c *trail.Chunk, entries Entries) error {
	if a.past != nil {
		a.past.startChunk()
	}
	for i := range entries {
		if !c.Parts[i].Opens && a.last.Fate != Open {
			entries[i] = a.last
		} else if err := a.judge(c, entries, i); err != nil {
			return err
		}
	}
	if len(entries) > 0 {
		a.last = entries[len(entries)-1]
	}
	return nil
}

func (a *Account) judge(c *trail.Chunk, entries Entries, i int) error {
	part, e := &c.Parts[i], &entries[i]
	tx := part.Transaction
	switch {
	case tx.Ending == trail.Commit && tx.HasStart:
		e.Fate = Whole
	case tx.Ending == trail.Abandon:
		e.Fate = Untraced
	case tx.Ending == trail.Unfinished && (tx.HasStart || !part.Closes):
		e.Fate = Open
		return nil
	default:
		e.Fate = Broken
		return nil
	}
	if !e.CSN.Valid() {
		return nil // nothing more can be known
	}
	for a.past == nil || a.past.needsUnread(e.CSN) {
		if err := a.catchUp(c, tx.Start); err != nil {
			return err
		}
	}
	if tx.Ending == trail.Commit {
		return a.past.add(c, copyOf(tx), e)
	}
	return a.trace(c, entries, i)
}

// catchUp builds the history of what lies before until. The first call takes the CSNs of older files from their
// headers. There is a second only if a CSN goes back as far as those files, and that one reads them all.
func (a *Account) catchUp(c *trail.Chunk, until trail.Position) error {
	series, err := a.trail.Whole()
	if err != nil {
		return err
	}
	isFirstTime := a.past == nil
	a.past = newHistory(a.ctx, series)
	switch {
	case !isFirstTime:
		return a.past.read(series.Start().Position, &until)
	case len(c.Records) > 0 && c.Records[0].Position == series.Start().Position:
		return nil // nothing lies before the chunk
	}
	return a.past.readByHeaders(until)
}

// Walk is [trail.Walk] with each chunk's entries, which a new account has judged. It returns what the scan covered.
func Walk(ctx context.Context, scan trail.Scan, visit func(*trail.Chunk, Entries) error) (trail.Coverage, error) {
	return NewAccount(ctx, scan.Trail).Walk(ctx, scan, visit)
}

// Walk is the function of that name, for a job that has use for the account afterwards.
func (a *Account) Walk(ctx context.Context, scan trail.Scan, visit func(*trail.Chunk, Entries) error) (trail.Coverage, error) {
	scan.Need = max(scan.Need, trail.NeedChanges)
	return trail.Read(ctx, scan, newFiller, func(c *trail.Chunk, entries *Entries) error {
		if err := a.Judge(c, *entries); err != nil {
			return err
		}
		return visit(c, *entries)
	})
}

func newFiller() trail.Work[Entries] {
	return func(c *trail.Chunk, entries *Entries) error {
		entries.Fill(c)
		return nil
	}
}

// EntryAt returns the account of the one transaction that starts at a position.
func EntryAt(ctx context.Context, t *trail.Trail, start trail.Position) (Entry, error) {
	var found *Entry
	scan := trail.Scan{Trail: t, From: trail.Between(start), Need: trail.NeedOutcomes}
	_, err := Walk(trail.WithoutProgress(ctx), scan, func(c *trail.Chunk, entries Entries) error {
		for i := range c.Parts {
			if c.Parts[i].Start == start {
				found = new(entries[i])
				return trail.ErrStop
			}
		}
		return nil
	})
	if err != nil {
		return Entry{}, err
	}
	if found == nil {
		return Entry{}, trail.ErrChanged
	}
	return *found, nil
}

package txn

import "logdump/trail"

// resends is what the account has found out by reading ahead. It is kept so
// that a writer which fails again and again does not cost a search each time.
type resends struct {
	// last is the outcome of the last search.
	last Entry
	// rest is the history of all that follows the first transaction that seemed lost, or is nil.
	rest *history
}

// trace finds out what became of an abandoned transaction, the chunk's ith.
//
// After a restart the writer goes back to its checkpoint and sends everything from there, in the
// order of CSNs. So the copy is looked for up to the first commit with a higher CSN. Where
// that comes first the writer was moved, and the transaction is lost unless it comes late.
func (a *Account) trace(c *trail.Chunk, entries Entries, i int) error {
	tx, e := c.Parts[i].Transaction, &entries[i]
	earlier, found, err := a.past.findBefore(&e.Identity, tx.Start)
	if found || err != nil {
		e.Fate, e.Other = SentAgain, earlier.start
		return err
	}

	last := a.resends.last
	stillHolds := last.Fate == Awaited || a.past.series.Compare(last.Other, tx.Start) > 0 // what it found lies after tx too
	if last.Identity == e.Identity && stillHolds {
		*e = last
		return nil
	}
	e.Fate = Awaited
	if !e.settleBy(c, entries, i+1) {
		scan := trail.Scan{Trail: a.past.series, From: trail.Between(tx.End), Need: trail.NeedChanges, ChunkSize: lookupChunk}
		_, err = trail.Read(a.ctx, scan, newFiller, func(c *trail.Chunk, entries *Entries) error {
			if e.settleBy(c, *entries, 0) {
				return trail.ErrStop
			}
			return nil
		})
	}
	if err == nil && e.Fate == Lost {
		err = a.lookForLateCopy(tx, e)
	}
	a.resends.last = *e
	return err
}

// settleBy sets the fate of an abandoned transaction if c.Parts[from:] or the chunk's damage decide it, and reports whether they do.
func (e *Entry) settleBy(c *trail.Chunk, entries Entries, from int) bool {
	for i := from; i < len(entries); i++ {
		part := &c.Parts[i]
		if !part.Commits() {
			continue
		}
		if entries[i].Identity == e.Identity {
			e.Fate, e.Other = SentAgain, part.Start
			return true
		}
		if order, ok := entries[i].CSN.Compare(e.CSN); ok && order > 0 {
			e.Fate, e.Other = Lost, part.Start
			return true
		}
	}
	if c.Damage != nil {
		e.Fate, e.Other = Untraced, c.Damage.Position
		return true
	}
	return false
}

// lookForLateCopy turns Lost into SentAgain if the transaction commits anywhere in the rest of the trail.
func (a *Account) lookForLateCopy(tx *trail.Transaction, e *Entry) error {
	if a.resends.rest == nil {
		a.resends.rest = newHistory(a.ctx, a.past.series)
		if err := a.resends.rest.read(tx.End, nil); err != nil {
			return err
		}
	}
	later, found, err := a.resends.rest.find(&e.Identity)
	if found {
		e.Fate, e.Other = SentAgain, later.start
	}
	return err
}

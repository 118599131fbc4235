package diagnose

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// maxCandidates bounds the list that a Diagnosis keeps.
const maxCandidates = 10_000

// collector goes through the transactions that may have failed, and keeps the changes that agree best with the clues.
// So a clue that no change agrees with does no harm. Only the source's table, where it is named, must agree.
type collector struct {
	*job
	judge  *judge
	events *row.EventReader
	// first is the change at the text's position.
	first *Candidate
	best  match
	// lastStart is that of the last candidate's transaction.
	lastStart trail.Position
	// readTo is the last record that the process read before it rolled back, or nil if the text does not tell.
	readTo *trail.Position
	// damage ended the walk.
	damage *trail.Damage
	// undecodable is the first change of the table whose values cannot be held against the clues, or nil.
	undecodable *trail.Position
}

// collect finds the candidates of an error that comes with a position.
func (j *job) collect(ctx context.Context) error {
	first, err := j.changeAt(ctx, j.At)
	if j.Precision == report.Near && errors.Is(err, errPastEnd) {
		return nil // it had read on to the end
	}
	if err != nil {
		return err
	}
	c := &collector{job: j, judge: j.newJudge(), events: row.NewEventReader(j.trail, j.settings), first: first}
	wentBack := j.Precision == report.AtGroup || j.Precision == report.AtTransaction
	if read := j.LastRead; wentBack && read != nil {
		if *read != j.At && *read != first.Transaction.Start { // those are only where the rollback left the process
			c.readTo = read
		}
	}
	if err := c.walk(ctx); err != nil {
		return err
	}
	if j.Count == 0 {
		return c.whyNone()
	}
	j.Fitting = c.best.has(givesError)
	j.doubt = c.whyUnsure()
	return j.findHistories(ctx)
}

func (c *collector) walk(ctx context.Context) error {
	var records int64
	scan := trail.Scan{Trail: c.trail, From: trail.Between(c.first.Transaction.Start), Need: trail.NeedOutcomes}
	_, err := txn.Walk(ctx, scan, func(chunk *trail.Chunk, entries txn.Entries) error {
		for i, part := range chunk.Parts {
			if part.Ending == trail.Abandon && c.Precision == report.AtGroup {
				continue
			}
			for change := range part.Changes() {
				c.add(change, &entries[i])
			}
			if !part.Closes {
				continue
			}
			records += part.Transaction.Records
			if part.Ending != trail.Hidden && c.isDone(part.End, records) {
				return trail.ErrStop
			}
		}
		if chunk.Damage != nil {
			c.damage = chunk.Damage
			return trail.ErrStop
		}
		return nil
	})
	return err
}

// isDone reports whether no transaction after the one that ends there can have failed.
func (c *collector) isDone(end trail.Position, records int64) bool {
	switch {
	case c.Precision != report.AtGroup:
		return true
	case c.hasRead(end):
		return false // the group is at least what was read
	case records >= c.GroupSize:
		c.FillsGroup = c.readTo == nil
		return true
	}
	// Replicat cannot fail on what it has not read. But if no change up to readTo fits well, readTo is not trusted.
	const fitsWell = sameTable | givesError | sameVerb
	return c.best.has(fitsWell) && c.hasRead(c.Candidates[0].Position)
}

func (c *collector) hasRead(at trail.Position) bool {
	return c.readTo != nil && c.trail.Compare(at, *c.readTo) <= 0
}

func (c *collector) add(change trail.Change, entry *txn.Entry) {
	m := c.judge.match(change)
	if c.Table != "" && !m.has(sameTable) {
		return
	}
	if c.undecodable == nil && m.has(sameTable|inTime) && c.judge.isUndecodable(change) {
		c.undecodable = new(change.Position)
	}
	keepsKey := change.Type.IsUpdate() && !m.has(givesError)
	if c.Cause == report.DuplicateRow && keepsKey && m.has(sameVerb|inTime) {
		c.OtherUpdates++
	}
	if c.Precision == report.AtRecord && change.Position == c.first.Position {
		m |= pointedAt
	}
	if m < c.best {
		return
	}
	if m > c.best {
		c.best, c.Candidates = m, nil
		c.Count, c.Transactions = 0, 0
	}
	if start := change.Transaction().Start; c.Count == 0 || start != c.lastStart {
		c.lastStart = start
		c.Transactions++
	}
	c.Count++
	if c.Count <= maxCandidates {
		candidate := c.judge.candidate(change)
		if c.Cause == report.MissingRow || c.Cause == report.DuplicateRow {
			candidate.History = newHistory(c.events.Read(change), c.Cause)
		}
		if entry.Fate == txn.SecondCopy {
			candidate.FirstCopy = new(entry.Other)
		}
		c.Candidates = append(c.Candidates, candidate)
	}
}

// whyUnsure says why the change that failed may be none of the candidates, or returns nil.
func (c *collector) whyUnsure() error {
	tx := c.first.Transaction
	readElsewhere := c.readTo != nil && (!c.hasRead(tx.Start) || c.hasRead(tx.End))
	switch {
	case !c.best.has(inTime):
		return committedLater(c.Candidates[0])
	case !c.best.has(sameKey):
		return errors.New("the discarded row has another key, so the key is converted or this is another trail")
	case c.damage != nil:
		return fmt.Errorf("damage may hide it: %w", c.damage)
	case c.undecodable != nil:
		return fmt.Errorf("the change at %s cannot be decoded, and VERIFY says more", c.undecodable)
	case c.Precision == report.Near:
		return fmt.Errorf("%s need not be where the process failed", c.At)
	case c.Precision == report.AtTransaction && readElsewhere:
		return fmt.Errorf("the last record read, %s, lies outside that transaction", c.readTo)
	}
	return nil
}

func (c *collector) whyNone() error {
	switch {
	case c.Precision == report.Near:
		return nil
	case c.damage != nil:
		return fmt.Errorf("cannot tell which change failed: %w", c.damage)
	case c.Table == "":
		return nil
	}
	return fmt.Errorf("%w, or damage has taken names: no transaction that can have failed at %s is seen to change %s", ErrOtherTrail, c.At, c.Table)
}

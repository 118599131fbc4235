package diagnose

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/txn"
)

const (
	// groupRecords is the default of GROUPTRANSOPS: Replicat commits at the first
	// end of a transaction after that many records.
	groupRecords = 1000
	// maxCandidates bounds the list that a Diagnosis keeps.
	maxCandidates = 10_000
)

// collector goes through the transactions that may have failed, and keeps the changes that agree best with the clues.
// So a clue that no change agrees with does no harm. Only the source's table, where it is named, must agree.
type collector struct {
	*job
	judge *judge
	// first is the change at the text's position.
	first *Candidate
	best  match
	// lastStart is that of the last candidate's transaction.
	lastStart trail.Position
	// lostNames says that damage took the name of some change's table.
	lostNames bool
	// ruledOut says why a change that agrees with the clues of bestRuledOut cannot be the cause.
	ruledOut     error
	bestRuledOut match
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
	wentBack := j.Precision == report.AtGroup || j.Precision == report.AtTransaction
	if read := j.LastRead; wentBack && read != nil {
		if *read != j.At && *read != first.Transaction.Start { // which is only where the rollback left it
			j.ReadTo = read
		}
	}
	c := &collector{job: j, judge: j.newJudge(), first: first}
	if err := c.walk(ctx); err != nil {
		return err
	}
	// What is left after the best was ruled out is no answer.
	if c.bestRuledOut > c.best {
		j.Candidates, j.Count = nil, 0
		return c.ruledOut
	}
	j.Fitting = c.best&givesError != 0
	j.Pointed = c.best&pointedAt != 0
	if j.ReadTo != nil && j.Precision == report.AtTransaction {
		j.ReadElsewhere = !c.hasRead(first.Transaction.Start) || c.hasRead(first.Transaction.End)
	}
	if j.Count > 0 || j.Precision == report.Near {
		return nil
	}
	return c.whyNone()
}

func (c *collector) walk(ctx context.Context) error {
	var records int64
	scan := trail.Scan{Trail: c.trail, From: c.first.Transaction.Cursor(), Need: trail.NeedOutcomes}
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
			c.Doubt = chunk.Damage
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
	case records >= groupRecords:
		return true
	}
	// It cannot fail on what it has not read. But if nothing that it read fits well, that is no bound.
	const fitsWell = sameTable | givesError | sameVerb
	return c.best&fitsWell == fitsWell && c.hasRead(c.Candidates[0].Position)
}

func (c *collector) hasRead(at trail.Position) bool {
	return c.ReadTo != nil && c.trail.Compare(at, *c.ReadTo) <= 0
}

func (c *collector) add(change trail.Change, entry *txn.Entry) {
	c.lostNames = c.lostNames || change.LostName()
	m := c.judge.match(change)
	if c.Table != "" && m&sameTable == 0 {
		return
	}
	if c.Cause == report.DuplicateRow && m&(givesError|sameVerb) == sameVerb && change.Type.IsUpdate() {
		c.OtherUpdates++
	}
	if c.Precision == report.AtRecord && change.Position == c.first.Position {
		m |= pointedAt
	}
	if m < c.best {
		return
	}
	if err := c.ruleOut(change); err != nil {
		if m > c.bestRuledOut {
			c.ruledOut, c.bestRuledOut = err, m
		}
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
		candidate.ReadLast = c.ReadTo != nil && (*c.ReadTo == change.Position || *c.ReadTo == change.Last().Position)
		if entry.Fate == txn.SecondCopy {
			candidate.FirstCopy = new(entry.Other)
		}
		c.Candidates = append(c.Candidates, candidate)
	}
}

// ruleOut returns why a change cannot be the one that failed, or nil.
func (c *collector) ruleOut(change trail.Change) error {
	if err := c.checkTime(change.Transaction()); err != nil {
		return err
	}
	if column := c.judge.otherKey(change); column != "" {
		return fmt.Errorf("%w, or the key is converted: the change at %s has another %s than the discarded row", ErrOtherTrail, change.Position, column)
	}
	return nil
}

func (c *collector) whyNone() error {
	start := c.first.Transaction.Start
	switch {
	case c.Doubt != nil:
		return fmt.Errorf("cannot tell which change failed: %w", c.Doubt)
	case c.lostNames:
		return fmt.Errorf("cannot tell which change of %s failed: damage has taken the names of tables in the transaction at %s", c.Table, start)
	case c.Table == "":
		return nil
	case c.Precision == report.AtGroup:
		return fmt.Errorf("%w: neither the transaction at %s nor those that follow within %d records change %s", ErrOtherTrail, start, groupRecords, c.Table)
	}
	return fmt.Errorf("%w: the transaction at %s does not change %s", ErrOtherTrail, start, c.Table)
}

package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/row"
)

// Script is a kind of SQL export.
type Script struct {
	Dialect Dialect
	// Undo reverts the changes, last first, in place of replaying them.
	Undo bool
}

// Write exports the selection. A first pass makes every statement and prints
// none, so that a script is either whole or not begun.
func (script Script) Write(ctx context.Context, out io.Writer, s Selection) (Outcome, error) {
	whole, err := s.Trail.Whole()
	if err != nil {
		return Outcome{}, err
	}
	bounds := transactionBounds{whole: whole, Selection: s, holdsFile: map[int]bool{}}
	check := s.newPass(ctx)
	defer check.records.Close()
	check.leaveOut = bounds.leaveOut

	w := &scriptWriter{statements: statements{Script: script}, out: io.Discard}
	end := s.From
	err = check.run(check.changes.Next, func(c *row.Change) error {
		end = check.records.Cursor().After()
		return w.write(c)
	})
	if err == nil && s.Limit > 0 && check.Changes == s.Limit {
		err = checkLimit(check, w.last)
	}
	if err = cmp.Or(err, s.Trail.HiddenLoss(ctx, s.From.Position, end.Position)); err != nil {
		return Outcome{}, err
	}

	s.Limit = check.Changes
	if s.Limit == 0 {
		return check.Outcome, nil
	}
	p := s.newPass(ctx)
	defer p.records.Close()
	p.leaveOut = bounds.leaveOut
	step := p.changes.Next
	if script.Undo {
		p.records.Seek(end)
		step = p.changes.Prev
	}
	w = &scriptWriter{statements: statements{Script: script}, out: out}
	if err := p.run(step, w.write); err != nil {
		return Outcome{}, err
	}
	_, err = io.WriteString(out, commit)
	return check.Outcome, err
}

// transactionBounds lets only whole transactions into a script.
type transactionBounds struct {
	Selection
	whole     *trail.Trail
	holdsFile map[int]bool // by sequence number
}

func (b *transactionBounds) leaveOut(c *row.Change) (bool, error) {
	tx := c.Transaction
	switch {
	case !tx.HasStart:
		return false, refusal(c, errors.New("the start of its transaction is missing"))
	case b.whole.Compare(tx.Start, b.From.Position) < 0:
		return false, refusal(c, fmt.Errorf("the cursor cuts its transaction, which starts at %s", tx.Start))
	case tx.Ending == trail.Hidden:
		return false, refusal(c, errors.New("damage hides the end of its transaction"))
	case tx.Ending != trail.Commit:
		return true, nil
	}
	inside, known := b.holdsFile[tx.End.Seqno]
	if !known {
		_, err := b.Trail.Path(tx.End.Seqno)
		inside = err == nil
		b.holdsFile[tx.End.Seqno] = inside
	}
	return !inside, nil // it may commit in a file that is not open
}

// checkLimit fails if the transaction of the last change taken has more.
func checkLimit(p *pass, last trail.Transaction) error {
	if p.records.Cursor().After().Position == last.End {
		return nil
	}
	c, err := p.changes.Next()
	if err == nil && c.Transaction.Start == last.Start {
		return refusal(c, fmt.Errorf("%d RECORDS cuts its transaction, which starts at %s", p.limit, last.Start))
	}
	if _, damaged := err.(*trail.Damage); damaged || err == io.EOF {
		return nil // it lies beyond the transaction, which was found whole
	}
	return err
}

func refusal(c *row.Change, why error) error {
	return fmt.Errorf("no SQL for the %s at %s (RBA %d): %w", c.Type, c.Position, c.RBA, why)
}

const commit = "COMMIT;\n"

// scriptWriter puts statements into their transactions.
type scriptWriter struct {
	statements
	out     io.Writer
	started bool
	last    trail.Transaction
}

func (w *scriptWriter) write(c *row.Change) error {
	w.text = w.text[:0]
	if tx := c.Transaction; !w.started || tx.Start != w.last.Start {
		if w.started {
			w.put(commit)
		} else {
			w.put(w.Dialect.preamble())
		}
		w.comment(tx)
		w.put(w.Dialect.begin())
		w.started, w.last = true, *tx
	}
	if err := w.statement(c); err != nil {
		return refusal(c, err)
	}
	_, err := w.out.Write(w.text)
	return err
}

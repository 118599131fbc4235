// Package export writes changes as JSON, CSV and SQL, and reports as JSON and
// CSV. Everything streams: memory does not grow with a trail or a transaction.
package export

import (
	"context"
	"io"

	"logdump/trail"
	"logdump/trail/row"
)

// Selection is the changes to export.
type Selection struct {
	Trail *trail.Trail
	From  trail.Cursor
	// NewSelector is called for each pass over the trail.
	NewSelector func() trail.Selector
	Settings    row.Settings
	// Limit is the most changes to take, or 0 for all.
	Limit int64
}

// Outcome counts what an export wrote and what it left out.
type Outcome struct {
	Changes int64
	// Abandoned changes are in the trail again, after the restart.
	Abandoned int64
	// Unended changes belong to transactions whose commit the selection lacks.
	Unended int64
	// Cut is the start of the first transaction, if that lies before the cursor.
	Cut *trail.Position
	// Raw changes were written as bytes.
	Raw int64
	// Doubtful changes were decoded by a definition that may have been replaced.
	Doubtful int64
	// Unfinished is the record that is still being written, if the export reached it.
	Unfinished *trail.Damage
}

// pass is one walk over a selection.
type pass struct {
	Outcome
	records *trail.Reader
	changes *row.Reader
	limit   int64
	from    trail.Position
	// leaveOut, if set, drops a change and counts it as Unended.
	leaveOut func(*row.Change) (bool, error)
}

func (s Selection) newPass(ctx context.Context) *pass {
	records := s.Trail.Reader(ctx, s.From.Before())
	return &pass{records: records, changes: row.NewReader(records, row.NewDecoder(s.Settings), s.NewSelector()), limit: s.Limit, from: s.From.Position}
}

// run visits changes until the limit or the end. Damage is an error.
func (p *pass) run(step func() (*row.Change, error), visit func(*row.Change) error) error {
	for p.limit == 0 || p.Changes < p.limit {
		c, err := step()
		if err == io.EOF {
			p.Unfinished = p.records.Unfinished()
			return nil
		}
		if err != nil {
			return err
		}
		if taken, err := p.take(c); err != nil {
			return err
		} else if !taken {
			continue
		}
		if err := visit(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) take(c *row.Change) (bool, error) {
	if c.Transaction.Ending == trail.Abandon {
		p.Abandoned++
		return false, nil
	}
	if p.leaveOut != nil {
		if out, err := p.leaveOut(c); out || err != nil {
			p.Unended++
			return false, err
		}
	}
	if p.Changes == 0 && p.records.Trail().Compare(c.Transaction.Start, p.from) < 0 {
		p.Cut = new(c.Transaction.Start)
	}
	p.Changes++
	if c.Op == row.Raw {
		p.Raw++
	} else if c.Doubtful {
		p.Doubtful++
	}
	return true, nil
}

package browse

import (
	"cmp"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

// search is a scan for one record. It ignores the filter.
type search struct {
	sought string
	// matches may be called from any goroutine.
	matches func(*trail.Record) bool
	// table, if set, must match too.
	table *syntax.Table
	// accepts, if set, has the last word on the records that match, in their order.
	accepts func(*trail.Record) (bool, error)
	// found, if set, is the reply that comes before the record, with its RBA.
	found string
	// quietly says that crossing damage is the purpose, and no failure.
	quietly bool
}

// scan shows the next record that matches, and stands on it.
func scan(c *call.Call, q search) error { return scanFrom(c, c.Cursor, c.Reverse, q) }

func scanFrom(c *call.Call, from trail.Cursor, reverse bool, q search) error {
	return find(c, from, reverse, q, func(rec *trail.Record) error {
		if q.found != "" {
			c.Reply(q.found, rec.RBA)
		}
		err := show(c, rec)
		c.MoveTo(rec.Cursor())
		return err
	})
}

// find calls found with the first record that matches. Damage on the way may
// have held a better one, so it makes the scan fail, though only at its end.
func find(c *call.Call, from trail.Cursor, reverse bool, q search, found func(*trail.Record) error) (err error) {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	if !reverse {
		c.ExpectPasses(1, trail.Selection{Trail: c.Trail, From: from})
	}
	s := &searching{search: q, onFound: found, call: c, damage: c.NewDamageReport()}
	w := walk{Call: c, reverse: reverse, matches: q.matches, visitor: s, scanned: c.NewScanned()}
	if q.table != nil {
		q.sought += " in table " + q.table.Text
		if w.filter, err = c.TableFilter(q.table.TablePattern); err != nil {
			return err
		}
	}
	if err = w.run(from); err != io.EOF {
		return cmp.Or(err, s.damage.Err())
	}
	c.NoteUnfinished(w.unfinished)
	sayNotFound(c, "Found no "+q.sought)
	return cmp.Or(s.damage.Err(), call.ErrNotFound)
}

// searching is a search under way.
type searching struct {
	search
	call    *call.Call
	onFound func(*trail.Record) error
	damage  call.DamageReport
}

func (s *searching) visit(rec *trail.Record) error {
	if s.accepts != nil {
		if ok, err := s.accepts(rec); !ok {
			return err
		}
	}
	return cmp.Or(s.onFound(rec), trail.ErrStop)
}

func (s *searching) damaged(d *trail.Damage) error {
	switch {
	case d.Kind == trail.InsideRecord:
	case s.quietly:
		s.call.Note("passed over %s: %s", d.Position, d.Cause)
	default:
		s.damage.Add(d)
	}
	return nil
}

// sayNotFound says why the cursor has not moved, and keeps a script from acting as if it had.
func sayNotFound(c *call.Call, why string) {
	c.Errs.Hintf("%s; the cursor stays at %s", why, c.Cursor.Position)
	c.Script.FoundNothing()
}

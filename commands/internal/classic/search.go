package classic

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
	// ordered, if set, picks the records whose rising times or CSNs the search goes by,
	// and isExact tells one that has the very time or CSN sought.
	ordered, isExact func(*trail.Record) bool
	// found, if set, is the reply that comes before the record, with its RBA.
	found string
	// crossesDamage says that damage is no failure, as getting past it is the purpose.
	crossesDamage bool
}

// scan shows the next record that matches, and stands on it.
func scan(c *call.Browser, q search) error { return scanFrom(c, c.Cursor, c.Reverse, q) }

func scanFrom(c *call.Browser, from trail.Cursor, reverse bool, q search) error {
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
func find(c *call.Browser, from trail.Cursor, reverse bool, q search, found func(*trail.Record) error) (err error) {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	if !reverse {
		c.ExpectPasses(1, trail.Selection{Trail: c.Trail, From: from})
	}
	damage := c.NewDamageReport()
	w := walk{Browser: c, reverse: reverse, matches: q.matches, scanned: c.NewScanned()}
	w.damaged = func(d *trail.Damage) error {
		switch {
		case d.Kind == trail.InsideRecord:
		case q.crossesDamage:
			notePassedOver(c, d)
		default:
			damage.Add(d)
		}
		return nil
	}
	w.visit = func(rec *trail.Record) error {
		if q.accepts != nil {
			if ok, err := q.accepts(rec); !ok {
				return err
			}
		}
		inDoubt := damage.Any() && q.mayLieInDamage(c, rec)
		err := found(rec)
		if inDoubt {
			c.Script.FoundAfterDamage()
		}
		return cmp.Or(err, trail.ErrStop)
	}
	if q.table != nil {
		q.sought += " in table " + q.table.Text
		if w.filter, err = c.TableFilter(q.table.Text); err != nil {
			return err
		}
	}
	err = w.run(from)
	if err == io.EOF {
		c.NoteUnfinished(w.coverage.Unfinished)
		sayNotFound(c, "Found no "+q.sought)
		err = call.ErrNotFound
	} else if err != nil {
		return err
	}
	w.noteFilter()
	return cmp.Or(damage.Err(), err)
}

// mayLieInDamage reports whether no record from the damage up to rec shows that what is sought lies after it.
func (q *search) mayLieInDamage(c *call.Browser, rec *trail.Record) bool {
	if q.ordered == nil || q.isExact(rec) {
		return false
	}
	for r := c.SecondReader(rec.Cursor()); ; {
		if earlier, err := r.Prev(); err != nil || q.ordered(earlier) {
			return err != nil
		}
	}
}

func notePassedOver(c *call.Browser, d *trail.Damage) {
	c.Note("passed over damage at %s: %s", d.Position, d.Cause)
}

// sayNotFound says why the cursor has not moved, and keeps a script from acting as if it had.
func sayNotFound(c *call.Browser, why string) {
	c.Errs.Hintf("%s; the cursor stays at %s", why, c.Cursor.Position)
	c.Script.FoundNothing()
}

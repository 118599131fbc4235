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
	// sought follows "Found no" in a message.
	sought string
	// matches may be called from any goroutine.
	matches func(*trail.Record) bool
	// table, if set, must match too.
	table *syntax.Table
	// accepts, if set, has the last word on the records that match, in their order.
	accepts func(*trail.Record) (bool, error)
	// These are set in a search for the first record at or after a time or a CSN, to judge a find that follows damage.
	// ordered picks the records that have a time or CSN to go by, and isExact one that has the very value sought.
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
	s := &searching{search: q, onFound: found, call: c, damage: c.NewDamageReport()}
	w := walk{Browser: c, reverse: reverse, matches: q.matches, visitor: s, scanned: c.NewScanned()}
	if q.table != nil {
		q.sought += " in table " + q.table.Text
		if w.filter, err = c.TableFilter(q.table.Text); err != nil {
			return err
		}
	}
	err = w.run(from)
	if err == nil {
		w.noteFilter()
		return s.damage.Err()
	}
	if err != io.EOF {
		return err
	}
	c.NoteUnfinished(w.coverage.Unfinished)
	sayNotFound(c, "Found no "+q.sought)
	w.noteFilter()
	if s.damage.Any() {
		return s.damage.Err()
	}
	return call.ErrNotFound
}

// searching is a search under way.
type searching struct {
	search
	call    *call.Browser
	onFound func(*trail.Record) error
	damage  call.DamageReport
}

func (s *searching) visit(rec *trail.Record) error {
	if s.accepts != nil {
		if ok, err := s.accepts(rec); !ok {
			return err
		}
	}
	isApproximate := s.ordered != nil && !s.isExact(rec)
	inDoubt := s.damage.Any() && isApproximate && s.followsDamage(rec)
	if isApproximate { // whole records that its file has lost may have been anywhere, so also just before it
		if loss := trail.AsDamage(s.call.Trail.HiddenLoss(s.call.Ctx, rec.Position, rec.Position)); loss != nil {
			s.damage.Add(loss)
			inDoubt = true
		}
	}
	err := s.onFound(rec)
	if inDoubt {
		s.call.Script.FoundAfterDamage()
	}
	return cmp.Or(err, trail.ErrStop)
}

// followsDamage reports whether rec is the first ordered record after damage, which may then have held an earlier match.
// An ordered record between the two would rule that out, as it did not match.
func (s *searching) followsDamage(rec *trail.Record) bool {
	for r := s.call.SecondReader(rec.Cursor()); ; {
		if earlier, err := r.Prev(); err != nil || s.ordered(earlier) {
			return err != nil
		}
	}
}

func (s *searching) damaged(d *trail.Damage) error {
	switch {
	case d.Kind == trail.InsideRecord: // no damage: POS has put the cursor there
	case s.crossesDamage:
		notePassedOver(s.call, d)
	default:
		s.damage.Add(d)
	}
	return nil
}

func notePassedOver(c *call.Browser, d *trail.Damage) {
	c.Note("passed over damage at %s: %s", d.Position, d.Cause)
}

// sayNotFound says why the cursor has not moved, and keeps a script from acting as if the search had succeeded.
func sayNotFound(c *call.Browser, why string) {
	c.Errs.Hintf("%s; the cursor stays at %s", why, c.Cursor.Position)
	c.Script.FoundNothing()
}

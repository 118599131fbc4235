package commands

import (
	"io"
	"math"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
)

func (s *Session) next(args *countArg) error { return s.read(args.N.Or(1), true, true, s.show) }

type skipArgs struct {
	N      *syntax.Number `parser:"@@?"`
	Filter bool           `parser:"@'FILTER'?"`
}

func (s *Session) skip(args *skipArgs) error {
	err := s.read(args.N.Or(1), args.Filter, true, func(*trail.Record) error { return nil })
	if s.listed {
		s.moveTo(s.beyond(s.cursor)) // nothing was shown, so the cursor stands on nothing
	}
	return err
}

type listArgs struct {
	All bool           `parser:"( @'ALL'"`
	N   *syntax.Number `parser:"| @@ )?"`
}

func (s *Session) list(args *listArgs) error {
	n := args.N.Or(20)
	if args.All {
		n = math.MaxInt64
	}
	list := s.out.NewList(s.decoder())
	return s.read(n, true, false, func(rec *trail.Record) error {
		list.Add(rec)
		return s.out.Err()
	})
}

// fruitless is a stretch in which the filter passes nothing. It spares a
// script that sends NEXT after NEXT the same search each time.
type fruitless struct {
	from, to trail.Cursor
	reverse  bool
	matcher  *filter.Matcher
}

// read visits up to n records in the reading direction, and moves the cursor
// with them. It stops in front of damage.
func (s *Session) read(n int64, filtered, eachRecord bool, visit func(*trail.Record) error) error {
	r, err := s.readerAt(s.cursor)
	var selector trail.Selector
	if err == nil && filtered {
		selector, err = s.selector(eachRecord)
	}
	if err != nil {
		return err
	}
	start, known := s.cursor, s.derived.fruitless
	if selector != nil && known == (fruitless{start, known.to, s.reverse, s.derived.matchers[eachRecord]}) {
		r.Seek(known.to)
	}
	var suppressed int64
	defer func() {
		if suppressed > 0 {
			s.reply("Filtering suppressed %d records ", suppressed)
		}
	}()
	for ; n > 0; n-- {
		rec, err := s.nextTaken(r, selector, &suppressed)
		if err == io.EOF {
			if selector != nil {
				s.derived.fruitless = fruitless{s.cursor, r.Cursor(), s.reverse, s.derived.matchers[eachRecord]}
			}
			return s.reachedEnd(r, selector != nil && start == s.cursor)
		} else if err != nil {
			return err
		}
		if err := visit(rec); err != nil {
			return err
		}
		s.moveTo(rec.Cursor())
		s.listed = true
	}
	return nil
}

// nextTaken steps to the next record that passes the filter. Where it meets
// damage first, it moves the cursor up to that, so that SFH crosses it.
func (s *Session) nextTaken(r *trail.Reader, selector trail.Selector, suppressed *int64) (*trail.Record, error) {
	edge, moved := s.beyond(r.Cursor()).Position, r.Cursor() != s.cursor
	for reverse := s.reverse; ; *suppressed++ {
		rec, err := r.Step(reverse)
		if _, damaged := err.(*trail.Damage); damaged && moved {
			s.moveTo(trail.At(edge))
		}
		if err != nil {
			return nil, err
		}
		if taken, err := selector.Takes(rec); taken || err != nil {
			return rec, err
		}
		edge, moved = rec.End(), true
		if reverse {
			edge.RBA = rec.RBA
		}
	}
}

// reachedEnd leaves the cursor on the last record shown. A search that has
// shown none is like a scan that finds nothing: nothing may act as if it had.
func (s *Session) reachedEnd(r *trail.Reader, foundNothing bool) error {
	if !s.reverse {
		s.mentionUnfinished(r.Unfinished())
	}
	switch {
	case foundNothing && s.script == nil:
		s.errs.Hintf("No more records pass the filter; the cursor stays at %s", s.cursor.Position)
	case s.script == nil && s.reverse:
		s.errs.Hintf("Start of the trail")
	case s.script == nil:
		s.errs.Hintf("End of the trail")
	}
	if foundNothing {
		s.script.loseTrack()
		return errNotFound
	}
	return nil
}

// show writes a record as the display switches say.
func (s *Session) show(rec *trail.Record) error {
	if rec.Seqno != s.cursor.Seqno {
		s.announceFile(rec.Seqno)
	}
	var change *row.Change
	if s.display.Detail == render.Values && rec.Type.IsChange() {
		var err error
		if change, err = s.decode(rec); err != nil {
			return err
		}
	}
	s.out.Record(rec, &s.display, change)
	return s.out.Err()
}

// decode returns a record's values, with those of its before image if that is the previous record.
func (s *Session) decode(rec *trail.Record) (*row.Change, error) {
	if rec.Type.IsUpdate() && !rec.IsBefore() && !rec.Begins() {
		r := s.aim(&s.peeker, rec.Cursor().Before())
		r.Need = trail.NeedChanges
		again, err := r.Next()
		if err != nil {
			return nil, err
		}
		if s.decoder().Decode(again.Change(), &s.derived.change); !s.derived.change.Apart {
			return &s.derived.change, nil
		}
	}
	s.decoder().Decode(trail.Change{Record: rec}, &s.derived.change)
	return &s.derived.change, nil
}

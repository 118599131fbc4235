package commands

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"logdump/trail"
	"logdump/trail/export"
	"logdump/trail/row"
)

const followPause = 200 * time.Millisecond

type followArgs struct {
	JSON bool `parser:"('AS' @'JSON')?"`
}

func (s *Session) follow(args *followArgs) error {
	if s.trail == nil {
		return errNotOpen
	}
	if err := s.script.permitsAnswer("FOLLOW AS JSON"); err != nil && args.JSON {
		return err
	}
	selector, err := s.selector(false)
	if err != nil {
		return err
	}
	whole, err := s.trail.Whole()
	if err != nil {
		return err
	}
	r := whole.Reader(trail.WithoutProgress(s.ctx), s.cursor.After())
	defer r.Close()
	r.Need = trail.NeedOutcomes
	step := s.followRecords(r, selector)
	if args.JSON {
		step = s.followCommits(r, selector)
	}
	if s.script == nil {
		s.errs.Hintf("Following %s; Ctrl-C stops", whole.Name())
	}
	damage, reached := damageReport{Session: s}, s.cursor
	for err == nil {
		err = step()
		d, damaged := err.(*trail.Damage)
		if err == nil || err == io.EOF {
			reached = r.Cursor()
		}
		if damaged && d.Kind != trail.InsideRecord {
			damage.add(d)
			err = nil
		} else if err == io.EOF {
			err = s.pause()
		}
	}
	if _, outside := s.trail.Path(reached.Seqno); outside != nil {
		s.use(whole, reached)
	} else if s.reverse = false; reached != s.cursor {
		s.moveTo(reached)
	}
	if errors.Is(err, context.Canceled) {
		err = nil // Ctrl-C is how it is meant to end
	}
	return cmp.Or(err, damage.result())
}

func (s *Session) pause() error {
	s.Flush()
	if s.streams.failed() {
		return errReported
	}
	select {
	case <-s.ctx.Done():
		return s.ctx.Err()
	case <-time.After(followPause):
		return nil
	}
}

func (s *Session) followRecords(r *trail.Reader, selector trail.Selector) func() error {
	list := s.out.NewList(s.decoder())
	return func() error {
		rec, err := r.Next()
		if err != nil {
			return err
		}
		taken, err := selector.Takes(rec)
		if taken {
			list.Add(rec)
		}
		return cmp.Or(err, s.out.Err())
	}
}

// followCommits waits in front of a transaction until it has ended, and so holds none of it in memory.
func (s *Session) followCommits(r *trail.Reader, selector trail.Selector) func() error {
	decoder, encoder := s.decoder(), export.NewJSONEncoder()
	var decoded row.Change
	var line []byte
	waiting, noted, warned, lacksDecoder := false, trail.Position{RBA: trail.NoRBA}, false, false
	return func() error {
		if waiting {
			if err := r.Recheck(); err != nil {
				return err
			}
		}
		rec, err := r.Next()
		if err != nil || !rec.IsChange() {
			return err
		}
		tx, change := rec.Transaction(), rec.Change()
		if waiting = tx.Ending == trail.Unfinished; waiting {
			r.Seek(trail.At(rec.Position))
			return io.EOF
		}
		if change.Last() != rec {
			return nil // an update is written at its second half
		}
		if taken, err := selector.Takes(change.Record); !taken || err != nil {
			return err
		}
		if tx.Ending != trail.Commit {
			if noted != tx.Start {
				noted = tx.Start
				s.note("left out the transaction at %s, which is %s", noted, tx.State())
			}
			return nil
		}
		line = line[:0]
		for c := range decoder.Each(change, &decoded) {
			if c.Doubtful && !warned {
				warned = true
				s.note("from %s on, %s", c.Position, row.ErrDoubtful)
			}
			if c.NoDecoder != "" && !lacksDecoder {
				lacksDecoder = true
				s.noteNoDecoder(c.NoDecoder)
			}
			line = encoder.Append(line, c)
		}
		_, err = s.streams.stdout().Write(line)
		return err
	}
}

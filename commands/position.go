package commands

import (
	"errors"
	"fmt"
	"io"

	"logdump/commands/syntax"
	"logdump/trail"
)

// moveTo sets the cursor.
func (s *Session) moveTo(c trail.Cursor) {
	s.cursor, s.listed = c, false
	s.script.cursorMoved()
}

// readerAt returns the session's reader, set to c.
func (s *Session) readerAt(c trail.Cursor) (*trail.Reader, error) {
	if s.trail == nil {
		return nil, errNotOpen
	}
	r := s.aim(&s.reader, c)
	if !s.waited {
		return r, nil
	}
	_, err := r.File() // it may have been overwritten meanwhile
	s.waited = err != nil
	return r, err
}

// currentFile returns the file that holds the cursor.
func (s *Session) currentFile() (*trail.File, error) {
	r, err := s.readerAt(s.cursor)
	if err != nil {
		return nil, err
	}
	return r.File()
}

func (s *Session) aim(r **trail.Reader, c trail.Cursor) *trail.Reader {
	if *r == nil {
		*r = s.trail.Reader(s.ctx, c)
	}
	(*r).SetContext(s.ctx)
	(*r).Seek(c)
	if (*r).Need = trail.NeedRecords; s.filter.Active() {
		(*r).Need = trail.NeedOutcomes
	}
	return *r
}

// beyond returns the point on the far side of c, in the reading direction.
func (s *Session) beyond(c trail.Cursor) trail.Cursor {
	if s.reverse {
		return c.Before()
	}
	return c.After()
}

type positionArgs struct {
	Place     syntax.Keyword   `parser:"( @('FIRST' | 'LAST' | 'EOF')"`
	At        *syntax.Position `parser:"| @@ )?"`
	Direction syntax.Keyword   `parser:"@('REV' | 'REVERSE' | 'FOR' | 'FORWARD')?"`
}

func (s *Session) position(args *positionArgs) error {
	r, err := s.readerAt(s.cursor)
	if err != nil {
		return err
	}
	target, reverse := s.cursor, s.reverse
	switch {
	case args.Place == "FIRST":
		target, reverse = s.trail.Start(), false
	case args.At != nil:
		target = trail.At(args.At.In(s.cursor.Seqno))
		reverse = reverse && target.RBA != 0
		r.Seek(target)
		if !s.trail.IsSeries() && target.Seqno != s.cursor.Seqno {
			return fmt.Errorf("the open file has sequence number %d, not %d; OPEN the prefix to read the whole series", s.cursor.Seqno, target.Seqno)
		}
		_, err = r.File()
	case args.Place != "":
		err = r.SeekEnd()
		target = r.Cursor()
		s.mentionUnfinished(r.Unfinished())
	}
	if args.Direction != "" {
		reverse = args.Direction[0] == 'R'
	}
	if err == nil && args.Place == "LAST" {
		target, err = lastRecord(r, reverse)
	}
	if err != nil {
		return err
	}
	if seqno := s.cursor.Seqno; args.Place != "" || args.At != nil {
		s.moveTo(target)
		if seqno != target.Seqno {
			s.announceFile(target.Seqno)
		}
	}
	s.reverse = reverse
	format := "Reading forward from RBA %d "
	if reverse {
		format = "Reading in reverse from RBA %d "
	}
	if *args == (positionArgs{}) {
		s.out.Linef(format, s.beyond(target).RBA)
	} else {
		s.reply(format, s.beyond(target).RBA)
	}
	return nil
}

// lastRecord returns the point from which the next step shows the last good record.
func lastRecord(r *trail.Reader, reverse bool) (trail.Cursor, error) {
	for {
		rec, err := r.Prev()
		if _, damaged := errors.AsType[*trail.Damage](err); damaged {
			continue
		}
		switch {
		case err == io.EOF:
			return trail.Cursor{}, errors.New("the trail holds no record")
		case err != nil:
			return trail.Cursor{}, err
		case reverse:
			return rec.Cursor().After(), nil
		}
		return rec.Cursor().Before(), nil
	}
}

// mentionUnfinished says, once, that the newest record is still being written.
func (s *Session) mentionUnfinished(d *trail.Damage) {
	if d != nil && d.Position != s.mentioned {
		s.mentioned = d.Position
		s.note("%s ends in an unfinished record at RBA %d: it is still being written, or this is an early copy", d.Path, d.RBA)
	}
}

type countArg struct {
	N *syntax.Number `parser:"@@?"`
}

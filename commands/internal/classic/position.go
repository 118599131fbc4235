package classic

import (
	"errors"
	"fmt"
	"io"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func positionCommands() []call.Command {
	return []call.Command{{
		Names: "POSITION POS", Usage: []string{"POSITION [rba | seqno:rba | FIRST | LAST | EOF] [REVERSE | FORWARD]"},
		Run: call.Browsing(position), Role: call.SetsUp, Summary: "sets the cursor or the direction", Example: "POS 0:3,828",
		Help: "FIRST (or START) is the start of the trail, and 0 that of the file; both read forward. " +
			"After LAST, NEXT shows the last good record. END, REV and FOR work too.",
	}}
}

type positionArgs struct {
	Place     syntax.Keyword   `parser:"( @('FIRST' | 'START' | 'LAST' | 'EOF' | 'END')"`
	At        *syntax.Position `parser:"| @@ )?"`
	Direction syntax.Keyword   `parser:"@('REV' | 'REVERSE' | 'FOR' | 'FORWARD')?"`
}

func position(c *call.Browser, args *positionArgs) error {
	r, err := c.Reader(c.Cursor)
	if err != nil {
		return err
	}
	target, reverse := c.Cursor, c.Reverse
	switch {
	case args.Place == "FIRST", args.Place == "START":
		target, reverse = c.Trail.Start(), false
	case args.At != nil:
		var at trail.Position
		if at, err = c.Position(args.At); err != nil {
			return err
		}
		target = trail.At(at)
		reverse = reverse && target.RBA != 0 // POS 0 reads forward
		r.Seek(target)
		if !c.Trail.IsSeries() && target.Seqno != c.Cursor.Seqno {
			return fmt.Errorf("the open file has sequence number %d, not %d; OPEN the prefix to read the whole series", c.Cursor.Seqno, target.Seqno)
		}
		_, err = r.File()
	case args.Place != "": // LAST, EOF or END
		err = r.SeekEnd()
		target = r.Cursor()
		c.NoteUnfinished(r.Unfinished())
	}
	if args.Direction != "" {
		reverse = args.Direction == "REV" || args.Direction == "REVERSE"
	}
	if err == nil && args.Place == "LAST" {
		target, err = lastRecord(c, r, reverse)
	}
	if err != nil {
		return err
	}
	if args.Place != "" || args.At != nil {
		seqno := c.Cursor.Seqno
		c.StartAt(target)
		if seqno != target.Seqno {
			c.AnnounceFile(target.Seqno)
		}
	}
	c.Reverse = reverse
	format := "Reading forward from RBA %d "
	if reverse {
		format = "Reading in reverse from RBA %d "
	}
	if *args == (positionArgs{}) { // the line is then a result, not a reply
		c.Out.Linef(format, c.Beyond(target).RBA)
	} else {
		c.Reply(format, c.Beyond(target).RBA)
	}
	return nil
}

// lastRecord returns the point from which the next step shows the last good record.
func lastRecord(c *call.Browser, r *trail.Reader, reverse bool) (trail.Cursor, error) {
	end := r.Cursor()
	// A fault of the whole file, such as a copy cut between two records, shows only to a step forward.
	if _, err := r.Next(); trail.AsDamage(err) != nil {
		notePassedOver(c, trail.AsDamage(err))
	}
	r.Seek(end)
	for {
		rec, err := r.Prev()
		if d := trail.AsDamage(err); d != nil {
			notePassedOver(c, d)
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

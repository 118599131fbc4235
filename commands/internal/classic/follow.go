package classic

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"logdump/commands/internal/call"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/export"
)

func followCommands() []call.Command {
	return []call.Command{{
		Names: "FOLLOW", Usage: []string{"FOLLOW [AS JSON]"}, Run: call.With(follow), Live: true,
		Summary: "works like LIST, but waits for new records and new files until Ctrl-C", Example: "POS EOF; FOLLOW",
		Help: "AS JSON gives the objects of EXPORT JSON, when their transaction has committed. It waits in front of a newest file that is cut short, as a copy may be under way. It leaves the cursor at the end, reading forward.",
	}}
}

const followPause = 200 * time.Millisecond

type followArgs struct {
	JSON bool `parser:"('AS' @'JSON')?"`
}

func follow(c *call.Call, args *followArgs) error {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	mayRun := c.Script.CheckMistake
	if args.JSON {
		mayRun = c.Script.CheckMistakeAndSearch
	}
	if err := mayRun("FOLLOW"); err != nil {
		return err
	}
	selector, err := c.Selector()
	if err != nil {
		return err
	}
	whole, err := c.Trail.Whole()
	if err != nil {
		return err
	}
	r := whole.Reader(trail.WithoutProgress(c.Ctx), c.Cursor.After())
	defer r.Close()
	r.Need, r.AwaitsCopy = trail.NeedOutcomes, true
	step := followRecords(c, r, selector)
	if args.JSON {
		step = followCommits(c, r, selector)
	}
	if c.Script == nil {
		c.Errs.Hintf("Following %s; Ctrl-C stops", whole.Name())
	}
	damage, reached := c.NewDamageReport(), c.Cursor
	for err == nil {
		err = step()
		if err == nil || err == io.EOF {
			reached = r.Cursor()
		}
		if d := trail.AsDamage(err); d != nil && d.Kind != trail.InsideRecord {
			damage.Add(d)
			err = nil
		} else if err == io.EOF {
			err = pause(c)
		}
	}
	if _, outside := c.Trail.Path(reached.Seqno); outside != nil {
		c.Use(whole, reached)
	} else if reached != c.Cursor {
		c.MoveTo(reached)
	}
	c.Reverse = false
	c.NoteUnfinished(r.Unfinished())
	if errors.Is(err, context.Canceled) {
		err = nil // Ctrl-C is how it is meant to end
	}
	return cmp.Or(err, damage.Err())
}

func pause(c *call.Call) error {
	c.Flush()
	if c.StdoutFailed() {
		return call.ErrReported
	}
	select {
	case <-c.Ctx.Done():
		return c.Ctx.Err()
	case <-time.After(followPause):
		return nil
	}
}

func followRecords(c *call.Call, r *trail.Reader, selector trail.Selector) func() error {
	list := c.Out.NewList(c.Decoder())
	return func() error {
		rec, err := r.Next()
		if err != nil {
			return err
		}
		taken, err := selector.Takes(rec)
		if known := list.NoDecoder != ""; taken {
			if list.Add(rec); !known {
				c.NoteNoDecoder(list.NoDecoder)
			}
		}
		return cmp.Or(err, c.Out.Err())
	}
}

// followCommits waits in front of a transaction until it has ended, and so holds none of it in memory.
func followCommits(c *call.Call, r *trail.Reader, selector trail.Selector) func() error {
	decoder, encoder := c.Decoder(), export.NewJSONEncoder()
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
				c.Note("left out the transaction at %s, which is %s", noted, tx.State())
			}
			return nil
		}
		line = line[:0]
		for one := range decoder.Each(change, &decoded) {
			if one.Doubtful && !warned {
				warned = true
				c.Note("from %s on, %s", one.Position, row.ErrDoubtful)
			}
			if one.NoDecoder != "" && !lacksDecoder {
				lacksDecoder = true
				c.NoteNoDecoder(one.NoDecoder)
			}
			line = encoder.Append(line, one)
		}
		_, err = c.Stdout().Write(line)
		return err
	}
}

package classic

import (
	"context"
	"errors"
	"io"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/write/export"
)

func followCommands() []call.Command {
	return []call.Command{{
		Names: "FOLLOW", Usage: []string{"FOLLOW [TABLE name [, name]] [WHERE condition] [AS JSON]"}, Run: call.Browsing(follow), Live: true, Takes: call.Clauses,
		Summary: "works like LIST, but waits for new records and new files until Ctrl-C", Example: "POS EOF; FOLLOW",
		Help: "AS JSON gives the objects of EXPORT JSON, when their transaction has committed. It waits in front of a newest file that is cut short, as a copy may be under way. It leaves the cursor at the end, reading forward.",
	}}
}

const followPause = 200 * time.Millisecond

type followArgs struct {
	Clauses []syntax.Clause `parser:"( @@"`
	JSON    bool            `parser:"| ',' | 'AS' @'JSON' )*"`
}

func follow(c *call.Browser, args *followArgs) error {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	filter, err := followFilter(c, args)
	if err != nil {
		return err
	}
	w := walk{filter: filter} // only for w.test: w.run would end at the end of the trail, and not wait
	whole, err := c.Trail.Whole()
	if err != nil {
		return err
	}
	r := whole.Reader(trail.WithoutProgress(c.Ctx), c.Cursor.After())
	defer r.Close()
	r.Need, r.AwaitsCopy = trail.NeedOutcomes, true
	step := followRecords(c, r, w.test)
	if args.JSON {
		step = followCommits(c, r, w.test)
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
	if _, notOpen := c.Trail.Path(reached.Seqno); notOpen != nil { // FOLLOW has gone on into later files of the series
		c.Use(whole)
	}
	if reached != c.Cursor {
		c.MoveTo(reached)
	}
	c.Reverse = false
	c.NoteUnfinished(r.Unfinished())
	c.NoteUntested(w.coverage.Untested)
	if errors.Is(err, context.Canceled) {
		err = nil // Ctrl-C is how it is meant to end
	}
	if err != nil {
		return err
	}
	return damage.Err()
}

func followFilter(c *call.Browser, args *followArgs) (*call.CursorFilter, error) {
	clauses, err := syntax.Scope{Clauses: args.Clauses}.Sort()
	if err != nil {
		return nil, err
	}
	for _, clause := range args.Clauses {
		if clause.Tables == nil && clause.Where == nil {
			return nil, syntax.Errorf("of the clauses, FOLLOW takes TABLE and WHERE; it starts at the cursor")
		}
	}
	if err := c.Script.CheckMistake("FOLLOW"); err != nil {
		return nil, err
	}
	if err := c.Script.CheckSearch("FOLLOW"); err != nil && args.JSON { // JSON is acted on, and lines are only looked at
		return nil, err
	}
	filter, err := c.ClauseFilter(clauses)
	if err != nil {
		return nil, err
	}
	return filter, c.Cover(trail.Coverage{}) // prints any remark on the condition's times
}

func pause(c *call.Browser) error {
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

// followRecords returns FOLLOW's step, which reads one record and lists it. The step returns io.EOF to wait.
func followRecords(c *call.Browser, r *trail.Reader, takes func(*trail.Record) (bool, error)) func() error {
	list := c.Out.NewList(c.Decoder())
	return func() error {
		rec, err := r.Next()
		if err != nil {
			return err
		}
		if taken, err := takes(rec); !taken {
			return err
		}
		wasNoted := list.NoDecoder != ""
		list.Add(rec)
		if !wasNoted {
			c.NoteNoDecoder(list.NoDecoder)
		}
		return c.Out.Err()
	}
}

// followCommits returns the step for AS JSON. It waits in front of a transaction until that has ended, and so holds none of it in memory.
func followCommits(c *call.Browser, r *trail.Reader, takes func(*trail.Record) (bool, error)) func() error {
	decoder, encoder := c.Decoder(), export.NewJSONEncoder()
	var decoded row.Change
	var line []byte
	var waiting, notedDoubt, notedNoDecoder bool
	leftOut := trail.Position{RBA: trail.NoRBA} // the start of the last transaction that was noted as left out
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
		waiting = tx.Ending == trail.Unfinished
		if waiting {
			r.Seek(trail.At(rec.Position))
			return io.EOF
		}
		if change.Last() != rec {
			return nil // an update is written at its second half
		}
		if taken, err := takes(change.Record); !taken {
			return err
		}
		if tx.Ending != trail.Commit {
			if leftOut != tx.Start {
				leftOut = tx.Start
				c.Note("left out the transaction at %s, which is %s", leftOut, tx.State())
			}
			return nil
		}
		line = line[:0]
		for one := range decoder.Each(change, &decoded) {
			if one.Doubtful && !notedDoubt {
				notedDoubt = true
				c.Note("from %s on, %s", one.Position, row.ErrDoubtful)
			}
			if one.NoDecoder != "" && !notedNoDecoder {
				notedNoDecoder = true
				c.NoteNoDecoder(one.NoDecoder)
			}
			line = encoder.Append(line, one)
		}
		_, err = c.Stdout().Write(line)
		return err
	}
}

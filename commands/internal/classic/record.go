package classic

import (
	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/row"
)

// show writes a record as the display switches say.
func show(c *call.Browser, rec *trail.Record) error {
	if rec.Seqno != c.Cursor.Seqno {
		c.AnnounceFile(rec.Seqno)
	}
	var change *row.Change
	if c.Display.Detail.Decodes() && rec.Type.IsChange() {
		var err error
		if change, err = decode(c, rec); err != nil {
			return err
		}
	}
	c.Out.Record(rec, &c.Display, change)
	return c.Out.Err()
}

// decode returns a record's values, with those of its before image if that is the previous record.
// Under DETAIL CHANGES a before image is decoded with its after image too, to tell what changes.
func decode(c *call.Browser, rec *trail.Record) (*row.Change, error) {
	change := c.ScratchChange()
	hasBothImages := rec.Type.IsUnified()
	mayBeSecondHalf := !rec.IsBefore() && !rec.Begins()
	needsOtherHalf := mayBeSecondHalf || c.Display.Detail == render.Changes
	if rec.Type.IsUpdate() && !hasBothImages && needsOtherHalf {
		r := c.SecondReader(rec.Cursor().Before())
		r.Need = trail.NeedChanges
		again, err := r.Next()
		if err != nil {
			return nil, err
		}
		c.Decoder().Decode(again.Change(), change)
		if !change.Apart {
			return change, nil
		}
	}
	c.Decoder().Decode(trail.Change{Record: rec}, change)
	return change, nil
}

func dumpCommands() []call.Command {
	return []call.Command{{
		Names: "DUMP", Usage: []string{"DUMP [bytes]"}, Run: call.Browsing(dump),
		Summary: "shows raw bytes from the cursor on, 256 by default", Example: "DUMP 64",
	}}
}

func dump(c *call.Browser, args *call.CountArg) error {
	f, err := c.CurrentFile()
	if err != nil {
		return err
	}
	c.Out.Dump(c.Ctx, f.Bytes(c.Cursor.RBA, args.N.Or(256)), c.Cursor.RBA, c.Display.EBCDICDump)
	return c.Ctx.Err()
}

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
// To tell what changes, a before image needs its other half too.
func decode(c *call.Browser, rec *trail.Record) (*row.Change, error) {
	change := c.ScratchChange()
	isWhole := rec.Type == trail.UnifiedUpdate || rec.Type == trail.UnifiedPKUpdate
	if rec.Type.IsUpdate() && !isWhole && (!rec.IsBefore() && !rec.Begins() || c.Display.Detail == render.Changes) {
		r := c.SecondReader(rec.Cursor().Before())
		r.Need = trail.NeedChanges
		again, err := r.Next()
		if err != nil {
			return nil, err
		}
		if c.Decoder().Decode(again.Change(), change); !change.Apart {
			return change, nil
		}
	}
	c.Decoder().Decode(trail.Change{Record: rec}, change)
	return change, nil
}

package save

import (
	"logdump/trail"
	"logdump/trail/whole"
	"logdump/trail/write/mask"
)

// pick is what is to become of a record.
type pick struct {
	taken   bool
	masked  []byte
	outcome mask.Outcome
}

// picks has a pick for each record of a chunk, up to an error.
type picks struct {
	list   []pick
	masked []byte
}

type visitor func(*trail.Record, pick) error

// each reports whether it came to the chunk's end.
func (p *picks) each(c *trail.Chunk, visit visitor) (complete bool, err error) {
	for i := range p.list {
		if err := visit(&c.Records[i], p.list[i]); err != nil {
			return false, err
		}
	}
	return len(p.list) == len(c.Records), nil
}

// picker applies the filter and the mask. It belongs to one goroutine.
type picker struct {
	selector trail.Selector
	whole    *whole.Selection
	masker   *mask.Masker
}

func (j *job) newPicker() *picker {
	p := &picker{selector: j.Selector(), whole: j.whole}
	if j.Mask != nil {
		p.masker = j.Mask.NewMasker()
	}
	return p
}

func (p *picker) pickAll(c *trail.Chunk, result *picks) error {
	result.list = result.list[:0]
	return p.each(c, result, func(_ *trail.Record, pick pick) error {
		result.list = append(result.list, pick)
		return nil
	})
}

// each visits the chunk's records, and keeps their masked bytes in room.
func (p *picker) each(c *trail.Chunk, room *picks, visit visitor) (err error) {
	room.masked = room.masked[:0]
	parts := c.Parts
	var judged *trail.Transaction
	takesChange := false
	for i := range c.Records {
		rec := &c.Records[i]
		var next pick
		switch first := rec.Change().Record; {
		case p.selector == nil:
			takesChange, next.taken = true, true
		case !rec.IsChange():
			next.taken, err = p.selector(rec)
		case p.whole != nil && rec.Transaction() != judged:
			for judged = rec.Transaction(); parts[0].Transaction != judged; {
				parts = parts[1:]
			}
			takesChange, err = p.whole.Takes(p.selector, &parts[0])
		case p.whole == nil && (first == rec || first.Outside()): // a second half goes with its first
			takesChange, err = p.selector(first)
		}
		if err != nil {
			return err
		}
		if rec.IsChange() {
			next.taken = takesChange
		}
		if next.taken && p.masker != nil && rec.Type != trail.FileHeader {
			start := len(room.masked)
			room.masked, next.outcome = p.masker.Append(room.masked, rec)
			next.masked = room.masked[start:]
		}
		if err := visit(rec, next); err != nil {
			return err
		}
	}
	return nil
}

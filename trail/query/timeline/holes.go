package timeline

import (
	"math"
	"slices"
	"sort"

	"logdump/trail"
)

// maxHoles bounds the stretches that are kept apart, in a trail that is damaged throughout.
const maxHoles = 1000

// holes finds the stretches of time that damage may hide: from the change before it to the one after.
type holes struct {
	all  []stretch
	open bool // the last has no change after it yet
	// last is the time of the last change so far, or 0, and beforeFile that of the last before its file.
	last, beforeFile trail.Timestamp
	seqno            int
}

type stretch struct{ before, after trail.Timestamp }

func (h *holes) read(c *trail.Chunk) {
	for i := 0; h.open && i < len(c.Records); i++ {
		if rec := &c.Records[i]; rec.IsChange() {
			h.all[len(h.all)-1].after, h.open = rec.Time(), false
		}
	}
	if n := len(c.Records); n > 0 {
		seqno := c.Records[n-1].Seqno
		if seqno != h.seqno {
			start := sort.Search(n, func(i int) bool { return c.Records[i].Seqno == seqno })
			h.seqno, h.beforeFile = seqno, lastTime(c.Records[:start], h.last)
		}
		h.last = lastTime(c.Records, h.last)
	}
	if c.Damage == nil {
		return
	}
	before := h.last
	if c.Damage.Kind == trail.WrongSize && c.Damage.Seqno == h.seqno { // the loss may lie anywhere in the file
		before = h.beforeFile
	}
	if n := len(h.all); h.open || n == maxHoles {
		before, h.all = min(before, h.all[n-1].before), h.all[:n-1]
	}
	h.all, h.open = append(h.all, stretch{before, math.MaxInt64}), true
}

func lastTime(records []trail.Record, otherwise trail.Timestamp) trail.Timestamp {
	for i := range slices.Backward(records) {
		if records[i].IsChange() {
			return records[i].Time()
		}
	}
	return otherwise
}

func (h *holes) mark(all []*Slice) {
	for _, hole := range h.all {
		from, to := min(hole.before, hole.after), max(hole.before, hole.after)
		for i := sort.Search(len(all), func(i int) bool { return all[i].To > from }); i < len(all) && all[i].From <= to; i++ {
			all[i].Doubt = true
		}
	}
}

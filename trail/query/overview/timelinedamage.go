package overview

import (
	"math"
	"slices"
	"sort"

	"logdump/trail"
)

// maxHiddenTimes bounds the stretches that are kept apart, in a trail that is damaged throughout.
const maxHiddenTimes = 1000

// hiddenTimes finds the stretches of time that damage may hide: from the change before it to the one after.
type hiddenTimes struct {
	all  []stretch
	open bool // no change has followed the last stretch yet
	// last is the time of the last change so far, or 0, and beforeFile that of the last before its file.
	last, beforeFile trail.Timestamp
	seqno            int
}

type stretch struct{ before, after trail.Timestamp }

func (h *hiddenTimes) read(c *trail.Chunk) {
	for i := 0; h.open && i < len(c.Records); i++ {
		if rec := &c.Records[i]; rec.IsChange() {
			h.all[len(h.all)-1].after = rec.Time()
			h.open = false
		}
	}
	if n := len(c.Records); n > 0 {
		seqno := c.Records[n-1].Seqno
		if seqno != h.seqno {
			start := sort.Search(n, func(i int) bool { return c.Records[i].Seqno == seqno })
			h.seqno = seqno
			h.beforeFile = lastTime(c.Records[:start], h.last)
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
	if n := len(h.all); h.open || n == maxHiddenTimes {
		// The new stretch takes in the one before it.
		before = min(before, h.all[n-1].before)
		h.all = h.all[:n-1]
	}
	h.all = append(h.all, stretch{before, math.MaxInt64})
	h.open = true
}

func lastTime(records []trail.Record, otherwise trail.Timestamp) trail.Timestamp {
	for i := range slices.Backward(records) {
		if records[i].IsChange() {
			return records[i].Time()
		}
	}
	return otherwise
}

func (h *hiddenTimes) mark(all []*Slice) {
	for _, hidden := range h.all {
		from, to := min(hidden.before, hidden.after), max(hidden.before, hidden.after)
		first := sort.Search(len(all), func(i int) bool { return all[i].To > from })
		for i := first; i < len(all) && all[i].From <= to; i++ {
			all[i].Doubt = true
		}
	}
}

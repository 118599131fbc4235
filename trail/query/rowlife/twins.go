package rowlife

import (
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// takeOne returns one of the rows that r stands for, and the rest, which is nil if it has no twins.
func (r *Row) takeOne() (one, rest *Row) {
	if r.LastOfTwin = (Event{}); r.Twins == 0 {
		return r, nil
	}
	one = new(*r)
	one.Twins, one.Cells = 0, slices.Clone(r.Cells)
	r.Twins--
	return one, r
}

// join makes r stand for its twins too, with the values that they all share.
func (r *Row) join(twins *Row) {
	r.Twins, r.LastOfTwin, r.hadKey = twins.Twins+1, r.Last, r.hadKey || twins.hadKey
	for i, other := range twins.Cells {
		cell := &r.Cells[i]
		if cell.Key { // equal, however they are spelt
			continue
		}
		if cell.doubts = min(cell.doubts, other.doubts); other.Differs || !cell.Equal(other.Value.Value) {
			cell.Value.Value, cell.Differs = row.Value{}, true
		}
	}
}

// moveAmongTwins is move for a key that other rows may have too. Rest is the twins that r was taken from, or nil.
func (f *follower) moveAmongTwins(step *Step, t *mention, r, rest *Row, old, now []byte) {
	from, to := f.followed[string(old)], f.followed[string(now)]
	var before keyState
	if from != nil {
		before = *from
	}
	var met *Row
	var doubts int64 // one that lies before this change may still hide another twin
	stays := t.Type == trail.Upsert || !step.Moves && old != nil && now != nil
	switch {
	case stays && rest != nil:
		met, doubts = rest, to.doubts
	case !stays && t.newHasTwins && to != nil && to.last.Leaves():
		met, doubts, step.TwinsMet = to.row, to.doubts, to.row.Twins+1
	}
	if f.move(r, old, now); met != nil {
		r.join(met)
		f.followed[string(now)].doubts = doubts
	}
	if rest == nil {
		return
	}
	if step.TwinsLeft = rest.Twins + 1; !stays {
		rest.LastOfTwin, rest.Uncommitted, rest.leftBehind = from.last, r.Uncommitted, true
		*from = before
	}
}

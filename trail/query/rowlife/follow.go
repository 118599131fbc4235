package rowlife

import (
	"cmp"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// keyState is what is known of a key that is followed.
type keyState struct {
	// last is the last event. A change of a row that is gone does not count, as it would fail on the target.
	last   Event
	doubts int64
	// row has the key, or is the last that had it. It is nil if that is not known, or has moved on.
	row *Row
	// awaited says that the next row to have the key is followed too.
	awaited bool
	// left is the key that the row had before, which is watched for changes that still use it.
	left string
}

// follower is the last pass.
type follower struct {
	*Search
	Outcome
	visit    func(*Step) error
	earlier  earlierKeys
	followed map[string]*keyState

	decoder *row.Decoder
	change  row.Change
	schema  *row.Schema // the latest
	// current is the row of the table's last change, if that is followed.
	current *Row

	// doubts counts them, so that whatever notes the count can tell if one has come since.
	doubts int64
	doubt  *Doubt
	// open is the start of a transaction with a step, which is not seen to commit.
	open *trail.Position
}

func newFollower(s *Search, earlier earlierKeys, visit func(*Step) error) *follower {
	f := &follower{Search: s, visit: visit, earlier: earlier, decoder: row.NewDecoder(s.Decoding), followed: map[string]*keyState{asked: {awaited: true}}}
	for key := range earlier.fromStart {
		f.followed[key] = &keyState{awaited: true}
	}
	return f
}

func (f *follower) addDoubt(at trail.Position, reason string) *Doubt {
	f.doubts, f.doubt = f.doubts+1, &Doubt{at, reason}
	return f.doubt
}

func (f *follower) doubtSince(doubts int64) *Doubt {
	if doubts == f.doubts {
		return nil
	}
	return f.doubt
}

func (f *follower) merge(c *trail.Chunk, found *mentions) error {
	for i := range found.all {
		if err := f.take(&found.all[i], found); err != nil {
			return err
		} else if len(f.followed) > 3*maxRows {
			return errTooMany
		}
	}
	switch d := c.Damage; {
	case d == nil:
	case d.Kind == trail.MissingFile:
		f.addDoubt(d.Position, fmt.Sprintf("file %d is missing", d.Seqno))
	case d.OfWholeFile():
		f.addDoubt(d.Position, fmt.Sprintf("file %d is not whole", d.Seqno))
	default:
		f.addDoubt(d.Position, fmt.Sprintf("there is damage at %s", d.Position))
	}
	if c.Damage != nil {
		f.current = nil
	}
	return nil
}

func (f *follower) take(t *mention, found *mentions) error {
	if t.tableKey != nil && t.tableKey.schema != nil && t.tableKey.schema != f.schema {
		f.schema = t.tableKey.schema
		for _, p := range f.followed {
			p.row.redefine(f.schema)
		}
	}
	switch t.kind {
	case changesRow:
		old, now := found.keys(t)
		err := f.changeRow(t, old, now)
		if now == nil {
			f.watchFreedKeys(t, Deleted)
		} else {
			f.watchFreedKeys(t, Moved)
		}
		return err
	case removesAll:
		return f.removeAll(t)
	case mayRemove:
		step := f.newStep(t)
		if step.Doubt = f.addDoubt(t.Position, fmt.Sprintf("the DDL at %s may have removed or brought rows", t.Position)); f.hasRows() {
			return f.report(step)
		}
	case piece:
		if f.current != nil {
			step := f.newStep(t)
			step.Doubt = &Doubt{t.Position, "a piece of a large value or row, which cannot be read"}
			f.current.distrustLarge()
			return f.report(step)
		}
	case unreadable:
		f.Unreadable++
		f.current = nil
		f.FirstUnreadable = cmp.Or(f.FirstUnreadable, &Doubt{t.Position, t.why.Error()})
		f.addDoubt(t.Position, fmt.Sprintf("the change at %s cannot be read", t.Position))
	}
	return nil
}

// watchFreedKeys starts to follow the keys that a change frees for a row that will get the one asked for.
func (f *follower) watchFreedKeys(t *mention, fate Fate) {
	for _, key := range f.earlier.after[t.Position] {
		switch p := f.followed[key]; {
		case !t.oldHasTwins:
			f.followed[key] = &keyState{last: Event{fate, t.Position}, doubts: f.doubts, awaited: true}
		case p != nil:
			p.awaited = true
		default: // a twin may still have it
			f.followed[key] = &keyState{doubts: f.doubts, awaited: true}
		}
	}
}

func (f *follower) hasRows() bool {
	for _, p := range f.followed {
		if p.row != nil && p.row.Last.Leaves() {
			return true
		}
	}
	return false
}

func (f *follower) removeAll(t *mention) (err error) {
	if f.hasRows() {
		err = f.report(f.newStep(t))
	}
	event := Event{Truncated, t.Position}
	for key, p := range f.followed {
		if p.row != nil && p.row.Last.Leaves() {
			p.row.Last, p.row.Contradicted, p.row.Uncommitted = event, false, t.Transaction().Ending != trail.Commit
			p.row.Twins, p.row.LastOfTwin = 0, Event{}
			p.row.markStale(f.doubts)
			p.last = event
		} else if p.last.Fate == "" || p.doubts != f.doubts {
			p.last = event
		}
		p.doubts, p.awaited = f.doubts, key == asked
	}
	f.current = nil
	f.watchFreedKeys(t, Truncated)
	return err
}

func (f *follower) newStep(t *mention) *Step {
	if tx := t.Transaction(); f.open != nil && *f.open != tx.Start {
		f.addDoubt(*f.open, fmt.Sprintf("the transaction at %s is not seen to commit", *f.open))
		f.open = nil
	}
	if f.shortFiles[t.Seqno] {
		f.addDoubt(t.Position, fmt.Sprintf("file %d is not whole", t.Seqno))
	}
	f.decoder.Decode(t.Change, &f.change)
	return &Step{Change: &f.change}
}

func (f *follower) report(step *Step) error {
	if f.Steps++; step.Conflict != nil {
		f.Conflicts++
	}
	if tx := step.Transaction; tx.Ending != trail.Commit {
		f.open = new(tx.Start)
	}
	f.NoDecoder = cmp.Or(f.NoDecoder, step.NoDecoder)
	return f.visit(step)
}

func (f *follower) changeRow(t *mention, old, now []byte) error {
	from, to := f.followed[string(old)], f.followed[string(now)]
	if f.current = nil; from == nil && (to == nil || !to.awaited && !to.last.Leaves()) {
		if to != nil {
			delete(f.followed, string(now)) // another row has it now
		}
		return nil
	}
	step := f.newStep(t)
	step.Moves = old != nil && now != nil && string(old) != string(now)
	isUpsert, isHalf := t.Type == trail.Upsert, step.Op == row.Update && step.After == nil
	switch {
	case from != nil && from.last.Fate != "" && !from.last.Leaves() && !isHalf:
		step.Conflict = &Conflict{from.last, f.doubtSince(from.doubts)}
		if t.oldHasTwins && from.last.Fate != Truncated {
			step.Conflict.Doubt = cmp.Or(step.Conflict.Doubt, &Doubt{t.Position, "it may have a twin that the trail has not shown"})
		}
	case to != nil && to != from && to.last.Leaves() && !isUpsert && !t.newHasTwins:
		step.Conflict = &Conflict{to.last, f.doubtSince(to.doubts)}
	}
	if string(old) != asked && (old != nil || string(now) != asked) {
		for _, cell := range step.Change.Key(nil) {
			step.Key = append(step.Key, Value{step.Schema.Name(cell.Index), cell.Value})
		}
	}
	r, rest := f.rowOf(step, from, to), (*Row)(nil)
	if !isHalf {
		r, rest = r.takeOne()
	}
	r.hadKey = r.hadKey || string(old) == asked || string(now) == asked
	step.Altered, f.current = r.apply(step.Change, f.doubts), r
	r.Last, r.Uncommitted = Event{Updated, t.Position}, t.Transaction().Ending != trail.Commit
	collides := step.Moves && to != nil && to.last.Leaves() && !t.newHasTwins
	if !isHalf {
		f.moveAmongTwins(step, t, r, rest, old, now)
	} else if from.row = r; from.last.Fate == "" {
		from.last = r.Last
	}
	switch {
	case isHalf:
		step.Doubt = f.addDoubt(t.Position, fmt.Sprintf("the update at %s has no after image with the same key", t.Position))
	case collides:
		f.addDoubt(t.Position, fmt.Sprintf("two rows have one key at %s", t.Position))
	case step.Op == row.Raw:
		step.Doubt = f.addDoubt(t.Position, fmt.Sprintf("the change at %s cannot be decoded: %v", t.Position, step.Fault))
	case step.Doubtful:
		step.Doubt = f.addDoubt(t.Position, fmt.Sprintf("at %s, %v", t.Position, row.ErrDoubtful))
	}
	return f.report(step)
}

// rowOf returns the row that a change is made to.
func (f *follower) rowOf(step *Step, from, to *keyState) *Row {
	if step.Type == trail.Upsert {
		from = to
	}
	if from != nil && from.row != nil && from.row.Last.Leaves() {
		return from.row
	}
	r := &Row{number: f.Steps, Contradicted: step.Conflict != nil && !step.Conflict.Earlier.Leaves() && step.Conflict.Doubt == nil}
	r.redefine(f.schema)
	return r
}

// move puts the row under its new key, and frees the old one.
func (f *follower) move(r *Row, old, now []byte) {
	from, left := f.followed[string(old)], string(old)
	switch {
	case old == nil:
		r.Last.Fate, r.Contradicted = Inserted, false
	case now == nil:
		r.Last.Fate = Deleted
		r.markStale(f.doubts)
	case left == string(now):
		if from.row = r; !r.Contradicted || from.last.Leaves() {
			from.last, from.doubts = r.Last, f.doubts
		}
		return
	}
	if from != nil {
		if p := f.followed[from.left]; p != nil && p.row == nil && !p.awaited && now != nil {
			delete(f.followed, from.left)
		}
		*from = keyState{last: r.Last, doubts: f.doubts, row: r, awaited: left == asked}
		if now != nil {
			from.last.Fate, from.row = Moved, nil
		}
	}
	if now != nil {
		f.followed[string(now)] = &keyState{last: r.Last, doubts: f.doubts, row: r, awaited: string(now) == asked, left: left}
	}
}

func (f *follower) finish() *Outcome {
	ours := f.followed[asked]
	f.Last, f.Doubt = ours.last, f.doubtSince(ours.doubts)
	for _, p := range f.followed {
		r := p.row
		if r == nil || r.leftBehind && !r.hadKey || p != ours && !r.Last.Leaves() && ours.last.Fate != Moved {
			continue
		}
		if r.Asked, r.Doubt = p == ours, f.doubtSince(p.doubts); r.Last.Leaves() {
			r.markStale(f.doubts)
		}
		f.Rows = append(f.Rows, r)
	}
	slices.SortFunc(f.Rows, func(a, b *Row) int { // twins that have parted share a number
		return cmp.Or(cmp.Compare(a.number, b.number), f.Trail.Compare(a.Last.Position, b.Last.Position))
	})
	return &f.Outcome
}

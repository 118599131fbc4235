package rowlife

import (
	"cmp"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
)

// This file is the last pass.
//
// The follower keeps a keyState for each key that is of interest just now: the one asked for,
// the earlier keys of traceBack while a row of ours may have them, the keys that our rows move on
// to, and the last key that each has left, on which a Replicat would find no row.
//
// Damage, DDL and changes that cannot be read are doubts: places where a row may have changed
// unseen. The follower numbers them, and stamps all that it learns with the number of the
// last. Whatever has an older stamp may be out of date, and the last doubt is given as the reason.

// stamp is the number of doubts that came before something was learnt.
type stamp int64

// neverSure is older than any stamp, so a value that has it is always stale.
const neverSure stamp = -1

// keyState is what is known of a key that is followed.
type keyState struct {
	// last is the last event. A change of a row that is gone does not count, as it would fail on the target.
	last  Event
	stamp stamp
	// row has the key, or is the last that had it. It is nil if that is not known, or has moved on.
	row *Row
	// awaited says that the next row to have the key is followed too.
	awaited bool
	// previous is the key that the row had before, which is watched for changes that still use it.
	previous string
}

// holdsRow reports whether a row is known to have the key.
func (k *keyState) holdsRow() bool { return k != nil && k.row != nil && k.row.Last.LeavesRow() }

// isTaken reports whether the last event left a row under the key.
func (k *keyState) isTaken() bool { return k != nil && k.last.LeavesRow() }

// isFree reports whether the last event took the row away.
func (k *keyState) isFree() bool { return k != nil && k.last.Fate != "" && !k.last.LeavesRow() }

type follower struct {
	*Search
	Outcome
	visit    func(*Step) error
	earlier  earlierKeys
	followed map[string]*keyState // by encoded key

	decoder *row.Decoder
	change  row.Change
	schema  *row.Schema // the latest
	// current is the row of the table's last change, if that is followed.
	current *Row

	now       stamp
	lastDoubt Doubt
}

func newFollower(s *Search, earlier earlierKeys, visit func(*Step) error) *follower {
	f := &follower{Search: s, visit: visit, earlier: earlier, decoder: row.NewDecoder(s.question.Decoding)}
	f.followed = map[string]*keyState{asked: {awaited: true}}
	for key := range earlier.fromStart {
		f.followed[key] = &keyState{awaited: true}
	}
	return f
}

func (f *follower) addDoubt(format string, args ...any) Doubt {
	f.now++
	f.lastDoubt = Doubt(fmt.Sprintf(format, args...))
	return f.lastDoubt
}

func (f *follower) doubtSince(then stamp) Doubt {
	if then == f.now {
		return ""
	}
	return f.lastDoubt
}

func (f *follower) merge(c *trail.Chunk, found *[]event) error {
	for i := range *found {
		e, steps := &(*found)[i], f.Steps
		if err := f.take(e); err != nil {
			return err
		}
		wasReported := f.Steps > steps
		if tx := e.Transaction(); wasReported && tx.Ending != trail.Commit && tx.Ending != trail.Abandon {
			f.addDoubt("the transaction at %s is not seen to commit", tx.Start)
		}
		if wasReported && steps > 0 && f.standing(e) == late {
			f.addDoubt("the change at %s came late, so in the source it may lie before others here", e.Position)
		}
		const keysPerRow = 3 // an earlier key, the one it has, and the one it has left
		if len(f.followed) > keysPerRow*maxRows {
			return ErrTooMany
		}
	}
	d := c.Damage
	if d == nil {
		return nil
	}
	f.current = nil
	switch {
	case d.Kind == trail.MissingFile:
		f.addDoubt("file %d is missing", d.Seqno)
	case d.OfWholeFile():
		f.addDoubt("file %d is not whole", d.Seqno)
	default:
		f.addDoubt("there is damage at %s", d.Position)
	}
	return nil
}

func (f *follower) take(e *event) error {
	if e.schema != nil && e.schema != f.schema {
		f.schema = e.schema
		for _, k := range f.followed {
			k.row.redefine(f.schema)
		}
	}
	if standing := f.standing(e); standing != Stands && standing != late {
		return f.showVoid(e, standing)
	}
	switch e.effect {
	case row.Inserts, row.Updates, row.Rekeys, row.Deletes:
		return f.changeRow(e)
	case row.Truncates:
		return f.truncate(e)
	case row.MayMoveRows:
		step := f.newStep(e)
		step.Doubt = f.addDoubt("the DDL at %s may have removed or brought rows", e.Position)
		if f.hasRows() {
			return f.report(step)
		}
	case row.Piece:
		if f.current != nil {
			step := f.newStep(e)
			step.Doubt = "a piece of a large value or row, which cannot be read"
			f.current.distrustLarge()
			return f.report(step)
		}
	case row.Undecodable:
		f.current = nil
		f.Unreadable++
		if f.FirstUnreadable == nil {
			f.FirstUnreadable = fmt.Errorf("at %s: %w", e.Position, e.fault)
		}
		f.addDoubt("the change at %s cannot be read", e.Position)
	}
	return nil
}

// showVoid reports a lost change or a second copy under a followed key. Neither has an effect on the row.
func (f *follower) showVoid(e *event, standing Standing) error {
	f.current = nil
	if standing == abandoned || f.followed[e.oldKey] == nil && f.followed[e.newKey] == nil {
		return nil
	}
	step := f.newRowStep(e)
	step.Standing = standing
	switch standing {
	case Lost:
		f.addDoubt("the change at %s is lost", e.Position)
	case LongerCopy:
		f.addDoubt("the change at %s may be new", e.Position)
	}
	alone := &Row{}
	alone.redefine(f.schema)
	step.Altered = alone.apply(step.Change, f.now)
	return f.report(step)
}

func (f *follower) hasRows() bool {
	for _, k := range f.followed {
		if k.holdsRow() {
			return true
		}
	}
	return false
}

func (f *follower) truncate(e *event) error {
	if f.hasRows() {
		if err := f.report(f.newStep(e)); err != nil {
			return err
		}
	}
	truncated := Event{Truncated, e.Position}
	for key, k := range f.followed {
		// Of a key that is known to be free, the change that freed it stays the last.
		if k.holdsRow() || k.last.Fate == "" || k.stamp != f.now {
			k.last = truncated
		}
		if k.holdsRow() {
			k.row.truncate(truncated, f.now)
		}
		k.stamp = f.now
		k.awaited = key == asked
	}
	f.current = nil
	f.awaitFreedKeys(e, Truncated)
	return nil
}

// awaitFreedKeys starts to follow the keys that a change frees for a row that will get the one asked for.
func (f *follower) awaitFreedKeys(e *event, fate Fate) {
	for _, key := range f.earlier.after[e.Position] {
		switch {
		case !e.oldHasTwins:
			f.followed[key] = &keyState{last: Event{fate, e.Position}, stamp: f.now, awaited: true}
		case f.followed[key] != nil:
			f.followed[key].awaited = true
		default: // a twin may still have it
			f.followed[key] = &keyState{stamp: f.now, awaited: true}
		}
	}
}

func (f *follower) newStep(e *event) *Step {
	if f.shortFiles[e.Seqno] {
		f.addDoubt("file %d is not whole", e.Seqno)
	}
	f.decoder.Decode(e.Change, &f.change)
	return &Step{Change: &f.change}
}

func (f *follower) newRowStep(e *event) *Step {
	step := f.newStep(e)
	step.Moves = e.effect == row.Rekeys
	if cmp.Or(e.oldKey, e.newKey) != asked {
		for _, cell := range step.Change.Key(nil) {
			step.Key = append(step.Key, Value{step.Schema.Name(cell.Index), cell.Value})
		}
	}
	return step
}

func (f *follower) report(step *Step) error {
	f.Steps++
	if step.Conflict != nil {
		f.Conflicts++
	}
	f.NoDecoder = cmp.Or(f.NoDecoder, step.NoDecoder)
	return f.visit(step)
}

// changeRow takes an insert, update or delete, if it concerns a followed key.
func (f *follower) changeRow(e *event) error {
	freed := Moved
	if e.effect == row.Deletes {
		freed = Deleted
	}
	defer f.awaitFreedKeys(e, freed)

	f.current = nil
	from, to := f.followed[e.oldKey], f.followed[e.newKey]
	isAwaited := to != nil && to.awaited
	if from == nil && !isAwaited && !to.isTaken() {
		delete(f.followed, e.newKey) // another row has it now
		return nil
	}
	step := f.newRowStep(e)
	isHalf := step.Op == row.Update && step.After == nil // a before image alone, so the row stays where it is
	collides := step.Moves && to.isTaken() && !e.newHasTwins
	if !isHalf {
		step.Conflict = f.conflict(e, from, to)
	}

	r := f.rowOf(step, from, to)
	var twins *Row
	if !isHalf {
		r, twins = r.takeOne()
	}
	r.hadKey = r.hadKey || e.oldKey == asked || e.newKey == asked
	r.Last = Event{Updated, e.Position}
	step.Altered = r.apply(step.Change, f.now)
	f.current = r
	if isHalf {
		from.row = r
		from.last = cmp.Or(from.last, r.Last)
	} else {
		f.moveAmongTwins(step, e, r, twins)
	}

	switch {
	case isHalf:
		step.Doubt = f.addDoubt("the update at %s has no after image with the same key", e.Position)
	case collides:
		f.addDoubt("two rows have one key at %s", e.Position)
	case step.Op == row.Raw:
		step.Doubt = f.addDoubt("the change at %s cannot be decoded: %v", e.Position, step.Fault)
	case step.Doubtful:
		step.Doubt = f.addDoubt("at %s, %v", e.Position, row.ErrDoubtful)
	}
	return f.report(step)
}

// conflict returns what a Replicat would abend on: a change that needs a row which is gone, or brings one that exists.
func (f *follower) conflict(e *event, from, to *keyState) *Conflict {
	if from.isFree() {
		doubt := f.doubtSince(from.stamp)
		if doubt == "" && e.oldHasTwins && from.last.Fate != Truncated {
			doubt = "it may have a twin that the trail has not shown"
		}
		return &Conflict{from.last, doubt}
	}
	mayExist := e.Type == trail.Upsert || e.newHasTwins
	if to != from && to.isTaken() && !mayExist {
		return &Conflict{to.last, f.doubtSince(to.stamp)}
	}
	return nil
}

// rowOf returns the row that a change is made to.
func (f *follower) rowOf(step *Step, from, to *keyState) *Row {
	if step.Type == trail.Upsert {
		from = to
	}
	if from.holdsRow() {
		return from.row
	}
	r := &Row{number: f.Steps}
	if c := step.Conflict; c != nil {
		r.Contradicted = !c.Earlier.LeavesRow() && c.Doubt == ""
	}
	r.redefine(f.schema)
	return r
}

// moveAmongTwins is move for a key that other rows may have too. Twins is those that r was taken from, or nil.
func (f *follower) moveAmongTwins(step *Step, e *event, r, twins *Row) {
	from, to := f.followed[e.oldKey], f.followed[e.newKey]
	var fromWas keyState
	if from != nil {
		fromWas = *from
	}
	stays := e.Type == trail.Upsert || e.effect == row.Updates
	var met *Row // the twins that r has under its key after the change
	switch {
	case stays:
		met = twins
	case e.newHasTwins && to.isTaken():
		met = to.row
		step.TwinsMet = met.Twins + 1
	}
	var metAt stamp // the key keeps its old stamp, as a doubt before this change may hide another twin
	if met != nil {
		metAt = to.stamp
	}

	f.move(r, e)
	if met != nil {
		r.join(met)
		f.followed[e.newKey].stamp = metAt
	}
	if twins != nil && !stays {
		twins.leftBehind = true
		*from = fromWas // the twins still have the key
	}
}

// move puts the row under its new key, and frees the old one.
func (f *follower) move(r *Row, e *event) {
	from := f.followed[e.oldKey]
	switch e.effect {
	case row.Inserts:
		r.Last.Fate, r.Contradicted = Inserted, false
	case row.Updates:
		from.row = r
		if !r.Contradicted || from.isTaken() {
			from.last, from.stamp = r.Last, f.now
		}
		return
	case row.Deletes:
		r.Last.Fate = Deleted
		r.markStale(f.now)
		*from = keyState{last: r.Last, stamp: f.now, row: r, awaited: e.oldKey == asked}
		return
	}
	if from != nil { // the row leaves a key, which is watched from now on instead of the one it left before
		if previous := f.followed[from.previous]; previous != nil && previous.row == nil && !previous.awaited {
			delete(f.followed, from.previous)
		}
		*from = keyState{last: Event{Moved, e.Position}, stamp: f.now, awaited: e.oldKey == asked}
	}
	f.followed[e.newKey] = &keyState{last: r.Last, stamp: f.now, row: r, awaited: e.newKey == asked, previous: e.oldKey}
}

func (f *follower) finish() *Outcome {
	if at := cmp.Or(f.Coverage.Broken, f.Coverage.Spliced); at != nil { // only the first is known, so others may lie anywhere
		f.addDoubt("changes may be lost at %s", at)
	}
	if missing := trail.All(f.question.Trail).MissingNext(); missing != nil {
		f.addDoubt("%s", missing)
	}
	if t := f.question.Trail; t.HasLaterFile() {
		f.addDoubt("the files after number %d were not read", t.NewestSeqno())
	}
	ours := f.followed[asked]
	f.Last, f.Doubt = ours.last, f.doubtSince(ours.stamp)
	for _, k := range f.followed {
		r := k.row
		if r == nil || r.leftBehind && !r.hadKey {
			continue
		}
		// A row that is gone is shown only if it was the last to have the key.
		if !r.Last.LeavesRow() && k != ours && ours.last.Fate != Moved {
			continue
		}
		r.Asked, r.Doubt = k == ours, f.doubtSince(k.stamp)
		if r.Last.LeavesRow() {
			r.markStale(f.now)
		}
		f.Rows = append(f.Rows, r)
	}
	slices.SortFunc(f.Rows, func(a, b *Row) int { // twins that have parted share a number
		return cmp.Or(cmp.Compare(a.number, b.number), f.question.Trail.Compare(a.Last.Position, b.Last.Position))
	})
	return &f.Outcome
}

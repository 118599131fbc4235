// Package cutover says where the readers of a trail stand, and what follows from
// that: whether the trail is consumed, where one reader can take over from them
// all, and which files none of them needs.
package cutover

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/query/transactions"
	"logdump/trail/txn"
)

// Standing is where a reader stands.
type Standing struct {
	Reader
	// Pending has the totals from its checkpoint to the trail's end, and the transaction that it stands inside.
	Pending transactions.Pending
	// IsDatedLater says that the text dates its checkpoint over a day after the trail's last change.
	IsDatedLater bool
	// Hidden is the first damage that may hide more than is counted, or nil.
	Hidden *trail.Damage
	// Obstacle says why it cannot be merged with the others, or is nil.
	Obstacle error

	stretch int // the index of the stretch that starts at its checkpoint
}

// Result is what holds for one trail.
type Result struct {
	Trail *trail.Trail
	// Readers is in the order given.
	Readers []*Standing
	Others
	// More says why more changes are to come than the trail holds, or is nil.
	More error

	// Furthest is the reader with the latest checkpoint, of those that can be merged: all but distribution paths. It may be nil.
	Furthest *Standing
	// SecondCopy and Lost are the first transactions after that checkpoint that come again, or were abandoned for good. Either may be nil.
	SecondCopy, Lost *trail.Position
	// Ahead has the signs of loss after the oldest checkpoint: Broken and Spliced.
	Ahead trail.Coverage
	// GoesBack is the first transaction between the checkpoints whose CSN goes back, or nil.
	GoesBack *trail.Position

	// Purgeable is the paths of the files that all the readers have finished. It is empty while any group is Unplaced.
	Purgeable      []string
	PurgeableBytes int64
	// Faulty is the first of those that has another size than its header says, or "".
	Faulty string
	// Holder is the reader that needs the oldest file left.
	Holder *Standing

	// misplaced says why the files up to the holder's may not be those that the readers have read, or is nil.
	misplaced error
}

// Check finds where the readers stand. The trail should be Whole.
//
// It is read once, from the oldest checkpoint on, and counted in stretches from one checkpoint to
// the next. What a reader has pending is then a sum of stretches, so more readers do not mean more reading.
func Check(ctx context.Context, t *trail.Trail, readers []Reader, others Others) (*Result, error) {
	r := &Result{Trail: t, Others: others}
	for _, reader := range readers {
		r.Readers = append(r.Readers, &Standing{Reader: reader})
	}
	sorted := slices.Clone(r.Readers)
	slices.SortStableFunc(sorted, func(a, b *Standing) int { return t.Compare(a.Checkpoint, b.Checkpoint) })
	var starts []trail.Position
	for _, s := range sorted {
		if _, err := t.Path(s.Checkpoint.Seqno); err != nil {
			return nil, fmt.Errorf("the checkpoint of %s, %s, lies in a file that is purged or not here: %w", s.Name, s.Checkpoint, err)
		}
		if err := r.checkDay(ctx, s); err != nil {
			return nil, err
		}
		starts = slices.Compact(append(starts, s.Checkpoint))
		s.stretch = len(starts) - 1
		if s.Kind() != info.DistPath {
			r.Furthest = s
		}
	}
	if err := r.checkBoundary(ctx, sorted[0]); err != nil {
		return nil, err
	}

	ahead := lookAhead{Result: r, account: txn.NewAccount(ctx, t)}
	hasParameters := slices.ContainsFunc(readers, func(r Reader) bool { return r.Maps != nil })
	pass := transactions.Pass{Cuts: starts[1:], CountsTables: hasParameters, Visit: ahead.visit}
	stretches, err := transactions.FindStretches(ctx, t, trail.At(starts[0]), pass)
	if err != nil {
		return nil, err
	}
	for i, s := range sorted {
		isFirstThere := i > 0 && s.stretch != sorted[i-1].stretch
		if isFirstThere && !stretches[s.stretch].StartsAtRecord {
			if err := r.checkBoundary(ctx, s); err != nil {
				return nil, err
			}
		}
		s.addUp(stretches[s.stretch:])
	}

	last := stretches[len(stretches)-1]
	r.Ahead = trail.Coverage{Broken: sorted[0].Pending.Broken, Spliced: last.Spliced}
	r.More = last.More
	if r.More == nil {
		r.More = r.writtenBeyond(last.End)
	}
	if r.Furthest != nil {
		r.findObstacles(stretches)
		if err := r.checkRepeatAtEnd(ctx); err != nil {
			return nil, err
		}
		if back := last.GoesBack; back != nil && t.Compare(*back, r.Furthest.Checkpoint) < 0 {
			r.GoesBack = back
		}
	}
	if err := r.findPurgeable(); err != nil {
		return nil, err
	}
	if r.misplaced != nil && r.Merge() != nil {
		r.Furthest.Obstacle = errors.New("may not have had the files before its checkpoint, as the verdict on purging says")
	}
	return r, nil
}

// addUp takes the stretches from the reader's checkpoint on.
func (s *Standing) addUp(stretches []*transactions.Pending) {
	s.Pending.Inside = stretches[0].Inside
	for _, stretch := range stretches {
		s.Pending.Add(stretch)
		if s.Hidden == nil && len(stretch.Damage) > 0 {
			s.Hidden = stretch.Damage[0]
		}
	}
}

// checkDay notices a checkpoint in an earlier trail of the same name. The text's time has no zone, so it gets a day of grace.
func (r *Result) checkDay(ctx context.Context, s *Standing) error {
	if s.Process == nil {
		return nil
	}
	day, err := time.Parse(time.DateOnly, s.Process.Day)
	if err != nil {
		return nil
	}
	s.IsDatedLater = r.Trail.EndsBefore(trail.WithoutProgress(ctx), trail.TimestampOf(day.AddDate(0, 0, -1))) != nil
	endOfGrace := day.AddDate(0, 0, 2) // the day itself, and the next
	// At the start of a file, the changes that the reader has had are in the one before.
	for _, seqno := range []int{s.Checkpoint.Seqno, s.Checkpoint.Seqno - 1} {
		if r.firstTimeBefore(ctx, seqno, s.Checkpoint).After(endOfGrace) {
			return fmt.Errorf("the checkpoint of %s, %s, is dated %s, before changes that lie behind it: the text seems to be about another trail", s.Name, s.Checkpoint, s.Process.Day)
		}
	}
	return nil
}

// firstTimeBefore returns the time of a file's first change if that lies before a position, or else the zero time.
// Damage is left for Check's scan to report.
func (r *Result) firstTimeBefore(ctx context.Context, seqno int, before trail.Position) (first time.Time) {
	if !r.Trail.HasFile(seqno) {
		return first
	}
	reader := r.Trail.Reader(trail.WithoutProgress(ctx), trail.At(trail.Position{Seqno: seqno}))
	defer reader.Close()
	_ = trail.Guard(func() error {
		rec, err := reader.Next()
		for err == nil && !rec.IsChange() {
			rec, err = reader.Next()
		}
		if err == nil && r.Trail.Compare(rec.Position, before) < 0 {
			first = rec.Time().Time()
		}
		return err
	})
	return first
}

// checkBoundary fails unless a record starts or ends at the checkpoint.
func (r *Result) checkBoundary(ctx context.Context, s *Standing) error {
	if err := r.Trail.CheckBoundary(ctx, s.Checkpoint); err != nil {
		return fmt.Errorf("the checkpoint of %s, %s, is not the start of a record: %w", s.Name, s.Checkpoint, err)
	}
	return nil
}

// writtenBeyond notices a copy of the trail that is older than the text.
func (r *Result) writtenBeyond(end trail.Position) error {
	for _, w := range r.Writers {
		// A writer that has only moved on to a new file has written nothing there.
		if w.RBA > 0 && r.Trail.Compare(w.Position, end) > 0 {
			return fmt.Errorf("%s has written up to %s, and the trail here ends at %s", w.Name, w.Position, end)
		}
	}
	return nil
}

// Consumed reports whether every reader has read everything. The error says why that cannot be told.
func (r *Result) Consumed() (bool, error) {
	if slices.ContainsFunc(r.Readers, func(s *Standing) bool { return s.Pending.Changes > 0 }) {
		return false, nil
	}
	for _, s := range r.Readers {
		if s.Hidden != nil {
			return false, fmt.Errorf("damage lies after the checkpoint of %s", s.Name)
		}
		if err := s.unseenThreads(); err != nil {
			return false, err
		}
	}
	if r.More != nil {
		return false, r.More
	}
	doubt := r.PurgeDoubt()
	return doubt == nil, doubt
}

// PurgeDoubt says why it cannot be told which files can go, or is nil.
func (r *Result) PurgeDoubt() error {
	if len(r.Unplaced) > 0 {
		return UnplacedError(r.Unplaced)
	}
	if r.misplaced != nil {
		return r.misplaced
	}
	return r.Holder.unseenThreads()
}

// unseenThreads returns an error if part of the reader may stand before its checkpoint.
func (s *Standing) unseenThreads() error {
	if s.Process != nil && s.Process.Mode == info.Coordinated && s.Process.Status != info.Stopped {
		return fmt.Errorf("the text shows only one of the threads of %s", s.Name)
	}
	return nil
}

// oldestNeeded returns the earliest position that the reader may go back to.
func (r *Result) oldestNeeded(s *Standing) trail.Position {
	switch {
	case s.unseenThreads() != nil:
		return r.Trail.Start().Position
	case s.Pending.Inside != nil:
		return slices.MinFunc([]trail.Position{s.Checkpoint, s.Pending.Inside.Start}, r.Trail.Compare)
	}
	return s.Checkpoint
}

func (r *Result) findPurgeable() error {
	r.Holder = slices.MinFunc(r.Readers, func(a, b *Standing) int { return r.Trail.Compare(r.oldestNeeded(a), r.oldestNeeded(b)) })
	needed := trail.Position{Seqno: r.oldestNeeded(r.Holder).Seqno}
	r.misplaced = r.Trail.CheckPlacesUpTo(needed.Seqno)
	for _, w := range r.Writers {
		if w.IsCertain && r.Trail.Compare(w.Position, needed) < 0 {
			r.misplaced = fmt.Errorf("%s writes at %s, behind every reader, as if it had begun the trail again", w.Name, w.Position)
		}
	}
	if r.PurgeDoubt() != nil {
		return nil
	}
	for _, path := range r.Trail.Paths() {
		seqno, ok := trail.SeqnoOf(path)
		if !ok || r.Trail.Compare(trail.Position{Seqno: seqno}, needed) >= 0 {
			break
		}
		file, err := os.Stat(path)
		if err != nil {
			return err
		}
		r.Purgeable = append(r.Purgeable, path)
		r.PurgeableBytes += file.Size()

		stated, isClosed := trail.ReadHeader(path).FileSize()
		hasOtherSize := isClosed && stated != file.Size() && trail.CompressorOf(path) == ""
		if r.Faulty == "" && hasOtherSize {
			r.Faulty = path
		}
	}
	return nil
}

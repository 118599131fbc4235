// Package cutover says where the readers of a trail stand, and what follows from
// that: whether the trail is consumed, where one reader can take over from them
// all, and which files none of them needs.
package cutover

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"logdump/trail"
	"logdump/trail/ogg/info"
	"logdump/trail/query/transactions"
)

// Reader is a process that reads the trail.
type Reader struct {
	Name       string
	Checkpoint trail.Position
	// Process is what INFO said of it, or nil where only a position was typed.
	Process *info.Process
	// Maps reports whether it applies a table's changes. If nil, it may apply any.
	Maps func(table string) bool
}

// Standing is where a reader stands.
type Standing struct {
	Reader
	// Records and Transactions are what is pending, without what a restart abandoned.
	Records, Transactions int64
	// Behind is the time from its next change to the trail's last.
	Behind time.Duration
	// Inside is the transaction that the checkpoint lies in the middle of, or nil.
	Inside *trail.Transaction
	// Hidden is the first damage that may hide more than is counted, or nil.
	Hidden *trail.Damage
	// Owed counts the changes that it must apply to reach the furthest checkpoint. OwedDDL of them are DDL.
	Owed, OwedDDL int64
}

// Result is what holds for one trail.
type Result struct {
	Trail *trail.Trail
	// Readers is in the order given.
	Readers []*Standing
	Writers []Writer
	// Unplaced may be readers too.
	Unplaced Unplaced
	// More says why more changes are to come than the trail holds, or is nil.
	More error

	// Furthest is the reader whose checkpoint is the latest.
	Furthest *Standing
	// Obstacles is what stands in the way of a merge at that checkpoint.
	Obstacles []Obstacle
	// Repeat is the transaction that is an obstacle of kind Repeats, or nil.
	Repeat *trail.Position

	// Purgeable is the paths of the files that all the readers have finished.
	Purgeable      []string
	PurgeableBytes int64
	// Holder is the reader that needs the oldest file left.
	Holder *Standing
}

// Obstacle is a reason against a merge.
type Obstacle struct {
	Kind   ObstacleKind
	Reader *Standing
}

// ObstacleKind says what is wrong with a reader.
type ObstacleKind int

// The obstacles.
const (
	Running        ObstacleKind = iota // or not known to be down
	NotClean                           // its threads may stand at different places
	MidTransaction                     // its checkpoint lies inside a transaction
	Lagging                            // it owes changes
	Damaged                            // damage lies between it and the furthest
	Repeats                            // what lies after its checkpoint may have come before it too
)

// Check reads the trail from the oldest checkpoint, and again before it offers a merge. There must be a reader, and the trail should be Whole.
func Check(ctx context.Context, t *trail.Trail, readers []Reader, writers []Writer) (*Result, error) {
	r := &Result{Trail: t, Writers: writers}
	for _, reader := range readers {
		if slices.ContainsFunc(r.Readers, func(s *Standing) bool { return s.Name == reader.Name }) {
			return nil, fmt.Errorf("%s is named twice", reader.Name)
		}
		r.Readers = append(r.Readers, &Standing{Reader: reader})
	}
	p := newPass(t, r.Readers)
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	r.Furthest = p.checkpoints[len(p.checkpoints)-1].Standing
	r.More = cmp.Or(transactions.MoreToCome(t, p.unfinished, p.lastTx), r.writtenBeyond(p.end))
	for _, s := range r.Readers {
		r.findObstacles(s, p)
	}
	if len(r.Obstacles) == 0 && r.Furthest.Records > 0 {
		var err error
		if r.Repeat, err = firstRepeat(ctx, t, r.Furthest.Checkpoint); err != nil {
			return nil, err
		} else if r.Repeat != nil {
			r.Obstacles = []Obstacle{{Repeats, r.Furthest}}
		}
	}
	return r, r.findPurgeable()
}

func (r *Result) findObstacles(s *Standing, p *pass) {
	against := func(kind ObstacleKind) { r.Obstacles = append(r.Obstacles, Obstacle{kind, s}) }
	switch {
	case s.Process == nil:
	case !s.Process.Status.IsDown():
		against(Running)
	case s.Process.Mode != "" && s.Process.Status != info.Stopped:
		against(NotClean)
	}
	if s.Inside != nil {
		against(MidTransaction)
	}
	if s.Owed > 0 {
		against(Lagging)
	} else if s.Hidden != nil && s.Checkpoint != r.Furthest.Checkpoint && p.mayLieBefore(s.Checkpoint, r.Furthest.Checkpoint) {
		against(Damaged)
	}
}

// Merge returns the position from which one reader can take over from all, or nil.
func (r *Result) Merge() *trail.Position {
	if len(r.Obstacles) > 0 {
		return nil
	}
	return &r.Furthest.Checkpoint
}

// Consumed reports whether every reader has read everything. The error says why that cannot be told.
func (r *Result) Consumed() (bool, error) {
	if slices.ContainsFunc(r.Readers, func(s *Standing) bool { return s.Records > 0 }) {
		return false, nil
	}
	for _, s := range r.Readers {
		if s.Hidden != nil {
			return false, fmt.Errorf("damage lies after the checkpoint of %s", s.Name)
		} else if s.HasUnseenThreads() {
			return false, fmt.Errorf("INFO shows only one of the threads of %s", s.Name)
		}
	}
	doubt := cmp.Or(r.More, r.Unplaced.Doubt())
	return doubt == nil, doubt
}

// HasUnseenThreads reports whether part of the reader may stand before its checkpoint.
func (r Reader) HasUnseenThreads() bool {
	return r.Process != nil && r.Process.Mode == info.Coordinated && r.Process.Status != info.Stopped
}

// writtenBeyond notices a copy of the trail that is older than the INFO text.
func (r *Result) writtenBeyond(end trail.Position) error {
	for _, w := range r.Writers {
		// A writer that has only moved on to a new file has written nothing there.
		if w.RBA > 0 && r.Trail.Compare(w.Position, end) > 0 {
			return fmt.Errorf("%s has written up to %s, and the trail here ends at %s", w.Name, w.Position, end)
		}
	}
	return nil
}

// oldestNeeded returns the earliest position that the reader may go back to.
func (r *Result) oldestNeeded(s *Standing) trail.Position {
	places := []trail.Position{s.Checkpoint}
	if s.Inside != nil {
		places = append(places, s.Inside.Start)
	}
	if s.Process != nil && s.Process.Recovery != nil {
		places = append(places, *s.Process.Recovery)
	}
	if s.HasUnseenThreads() {
		places = append(places, r.Trail.Start().Position)
	}
	return slices.MinFunc(places, r.Trail.Compare)
}

func (r *Result) findPurgeable() error {
	r.Holder = slices.MinFunc(r.Readers, func(a, b *Standing) int { return r.Trail.Compare(r.oldestNeeded(a), r.oldestNeeded(b)) })
	needed := trail.Position{Seqno: r.oldestNeeded(r.Holder).Seqno}
	for _, path := range r.Trail.Paths() {
		if seqno, ok := trail.SeqnoOf(path); !ok || r.Trail.Compare(trail.Position{Seqno: seqno}, needed) >= 0 {
			break
		}
		file, err := os.Stat(path)
		if err != nil {
			return err
		}
		r.Purgeable, r.PurgeableBytes = append(r.Purgeable, path), r.PurgeableBytes+file.Size()
	}
	return nil
}

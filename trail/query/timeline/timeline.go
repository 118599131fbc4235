// Package timeline says how much changed in each slice of time, and in which table most.
package timeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"logdump/trail"
	"logdump/trail/query/count"
)

const (
	// screenful is the most slices there are where no length is given.
	screenful = 20
	// maxSlices bounds the slices of a given length.
	maxSlices = 200_000

	day = 24 * time.Hour
)

// maxShares bounds the tables' shares in slices that one pass keeps.
var maxShares = 400_000

// lengths are those that are chosen from. Each is a multiple of the one before, so that slices can be joined.
var lengths = []time.Duration{
	time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 10 * day, 30 * day, 90 * day, 360 * day, 3600 * day,
}

// Question is the changes to spread over time.
type Question struct {
	trail.Selection
	// Slicing has no Length where the slices are to fit a screen.
	Slicing count.Slicing
	// Read is given each chunk, in order, for its damage.
	Read func(*trail.Chunk)
}

// Timeline is the answer.
type Timeline struct {
	Length time.Duration
	// Timeless counts the changes that are left out because their time is not a valid date.
	Timeless int64
	// Slices runs from the earliest change to the latest, empty ones included.
	Slices []*Slice
}

// Slice is the changes of one stretch of time.
type Slice struct {
	From, To trail.Timestamp
	Volume
	// Heaviest is the table with the most bytes, or "" if no change has a table. Share is its part.
	Heaviest string
	Share    Volume
	// Doubt says that damage or a missing file may hide changes of this time.
	Doubt bool

	shares map[string]Volume
}

// Volume is a number of records, and their data.
type Volume struct{ Records, Bytes int64 }

func (v Volume) plus(more Volume) Volume {
	return Volume{v.Records + more.Records, v.Bytes + more.Bytes}
}

type job struct {
	Question
	length       atomic.Int64 // the slices' so far, for the workers
	timeless     atomic.Int64
	chooseLength bool // none was given

	slices           map[trail.Timestamp]*Slice
	earliest, latest trail.Timestamp
	shares           int // in all slices; past maxShares they are left to a second pass
	holes            holes
	marks            []trail.Mark
}

// Answer reads the selection: once or, with very many slices and tables, twice.
func (q Question) Answer(ctx context.Context) (*Timeline, error) {
	j := &job{Question: q, chooseLength: q.Slicing.Length == 0, slices: map[trail.Timestamp]*Slice{}, earliest: math.MaxInt64, latest: math.MinInt64}
	if j.chooseLength {
		j.Slicing.Length = lengths[0]
	}
	j.length.Store(int64(j.Slicing.Length))
	scan, newWorker := q.Scan(trail.NeedRecords), func() trail.Work[[]share] {
		return (&worker{selector: q.Selector(), slicing: q.Slicing, length: &j.length, timeless: &j.timeless}).count
	}
	err := trail.Run(ctx, scan, newWorker, j.merge)
	timeless := j.timeless.Load()
	if err == nil && j.shares > maxShares {
		scan.Again = j.marks
		err = trail.Run(trail.WithoutProgress(ctx), scan, newWorker, j.secondPass())
	}
	if err != nil {
		return nil, err
	}
	t := &Timeline{Length: j.Slicing.Length, Timeless: timeless}
	for at := j.earliest; at <= j.latest; {
		s := j.slice(at)
		s.pickHeaviest()
		t.Slices, at = append(t.Slices, s), s.To
	}
	j.holes.mark(t.Slices)
	return t, nil
}

func (j *job) merge(c *trail.Chunk, shares *[]share) error {
	j.Read(c)
	j.holes.read(c)
	if len(*shares) == 0 {
		return nil
	}
	j.marks = append(j.marks, c.Mark())
	for _, share := range *shares {
		j.earliest, j.latest = min(j.earliest, share.time), max(j.latest, share.time)
	}
	if err := j.fit(); err != nil {
		return err
	}
	s := &Slice{}
	for _, share := range *shares {
		if share.time < s.From || share.time >= s.To {
			s = j.slice(share.time)
		}
		if s.Volume = s.plus(share.Volume); j.shares <= maxShares {
			j.shares += s.add(share.table, share.Volume)
		}
	}
	return nil
}

// fit makes the slices longer until they fit a screen, or refuses too many of a given length.
func (j *job) fit() error {
	for _, longer := range lengths {
		if j.chooseLength && longer > j.Slicing.Length && j.sliceCount() > screenful {
			j.lengthen(longer)
		}
	}
	if j.sliceCount() > maxSlices {
		return fmt.Errorf("the changes run from %s to %s, which takes more than %d slices; type more minutes, or narrow it with FILTER STARTTIME and ENDTIME",
			j.earliest.Time().Format(time.DateOnly), j.latest.Time().Format(time.DateOnly), maxSlices)
	}
	return nil
}

// sliceCount returns the number of slices from the earliest change to the latest.
func (j *job) sliceCount() float64 {
	from, _ := j.Slicing.Around(j.earliest)
	_, to := j.Slicing.Around(j.latest)
	return math.Round((float64(to) - float64(from)) / float64(j.Slicing.Length.Microseconds()))
}

func (j *job) lengthen(length time.Duration) {
	short, counted := j.slices, j.shares <= maxShares
	j.Slicing.Length, j.slices = length, map[trail.Timestamp]*Slice{}
	j.length.Store(int64(length))
	if counted {
		j.shares = 0
	}
	for _, part := range short {
		s := j.slice(part.From)
		s.Volume = s.plus(part.Volume)
		for table, volume := range part.shares {
			j.shares += s.add(table, volume)
		}
	}
}

// secondPass returns the merge of a second pass. That knows when a slice is complete, and then keeps only its heaviest table.
func (j *job) secondPass() func(*trail.Chunk, *[]share) error {
	seen := map[*Slice]int64{}
	for _, s := range j.slices {
		s.shares = nil
	}
	return func(_ *trail.Chunk, shares *[]share) error {
		for _, share := range *shares {
			s := j.slice(share.time)
			s.add(share.table, share.Volume)
			if seen[s] += share.Records; seen[s] == s.Records {
				s.pickHeaviest()
				delete(seen, s)
			}
		}
		return nil
	}
}

func (j *job) slice(at trail.Timestamp) *Slice {
	from, to := j.Slicing.Around(at)
	if j.slices[from] == nil {
		j.slices[from] = &Slice{From: from, To: to}
	}
	return j.slices[from]
}

// add returns the number of tables that are new to the slice.
func (s *Slice) add(table string, v Volume) int {
	if table == "" {
		return 0
	}
	if s.shares == nil {
		s.shares = map[string]Volume{}
	}
	before := len(s.shares)
	s.shares[table] = s.shares[table].plus(v)
	return len(s.shares) - before
}

func (s *Slice) pickHeaviest() {
	for table, v := range s.shares {
		if cmp.Or(cmp.Compare(v.Bytes, s.Share.Bytes), cmp.Compare(v.Records, s.Share.Records), cmp.Compare(s.Heaviest, table)) > 0 {
			s.Heaviest, s.Share = table, v
		}
	}
	s.shares = nil
}

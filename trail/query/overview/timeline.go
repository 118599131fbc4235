package overview

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"logdump/trail"
)

const (
	// screenful is the most slices there are where no length is given.
	screenful = 20
	// maxSlices bounds the slices of a given length.
	maxSlices = 200_000

	day = 24 * time.Hour
)

// maxShares bounds the tables' shares in slices that one pass keeps. Tests lower it.
var maxShares = 400_000

// lengths are those that are chosen from. Each is a multiple of the one before, so that slices can be joined.
var lengths = []time.Duration{
	time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 10 * day, 30 * day, 90 * day, 360 * day, 3600 * day,
}

// The format has no checksum, so a time can be any number. Only those from 1970 to 9999 are dates.
const lastDate = trail.UnixEpoch + 253402300799e6

// Timeline says how much changed in each slice of time, and in which table most.
type Timeline struct {
	Length time.Duration
	// Slices runs from the earliest change to the latest, empty ones included.
	Slices   []*Slice
	Coverage trail.Coverage
}

// ErrTooManySlices says that the changes lie too far apart for slices of the length that was given.
var ErrTooManySlices = fmt.Errorf("that takes more than %d slices", maxSlices)

// Slice is the changes of one stretch of time.
type Slice struct {
	From, To trail.Timestamp
	Volume
	// Heaviest is the table with the most bytes, or "" if no change has a table. Share is its part.
	Heaviest string
	Share    Volume
	// Doubt says that damage or a missing file may hide changes of this time.
	Doubt bool

	shares map[string]*Volume
}

// timelineMerger adds up the shares of the chunks, in order.
//
// Where no length is given, the slices start short, and are joined into longer ones whenever
// they no longer fit a screen. Workers may still cut by an earlier length, which does no harm, as
// each short slice lies within a long one.
//
// Times can go back, so no slice is complete before the end, and each must keep the shares of
// all its tables. Past maxShares of those, only the totals are kept, and a second pass finds the heaviest tables.
type timelineMerger struct {
	slicing      Slicing
	chooseLength bool
	length       atomic.Int64 // of slicing, for the workers
	undated      atomic.Int64 // changes whose time is no date

	slices           map[trail.Timestamp]*Slice
	earliest, latest trail.Timestamp
	shares           int // in all slices
	hidden           hiddenTimes
	marks            []trail.Mark // of the chunks that have shares
}

// MakeTimeline spreads the changes of a selection over slices of time. Where slicing has no Length, they fit a screen.
func MakeTimeline(ctx context.Context, s trail.Selection, slicing Slicing) (*Timeline, error) {
	m := &timelineMerger{slicing: slicing, slices: map[trail.Timestamp]*Slice{}, earliest: math.MaxInt64, latest: math.MinInt64}
	if slicing.Length == 0 {
		m.chooseLength = true
		m.slicing.Length = lengths[0]
	}
	m.length.Store(int64(m.slicing.Length))
	newWorker := func() trail.Work[[]share] {
		w := &timelineWorker{slicing: slicing, length: &m.length, undated: &m.undated}
		return w.count
	}
	scan := s.Scan(trail.NeedOutcomes)
	coverage, err := trail.Read(ctx, scan, newWorker, m.merge)
	if err != nil {
		return nil, err
	}
	coverage.AddUndecoded("the time is not a valid date, so no slice has them", m.undated.Load())
	if m.shares > maxShares {
		scan.Again = m.marks
		if _, err := trail.Read(trail.WithoutProgress(ctx), scan, newWorker, m.secondPass()); err != nil {
			return nil, err
		}
	}
	t := &Timeline{Length: m.slicing.Length, Coverage: coverage}
	for at := m.earliest; at <= m.latest; {
		slice := m.slice(at)
		slice.pickHeaviest()
		t.Slices = append(t.Slices, slice)
		at = slice.To
	}
	m.hidden.mark(t.Slices)
	return t, nil
}

// share is one table's part of a run of records in one slice.
type share struct {
	time  trail.Timestamp // of one record of the run
	table *trail.Table
	Volume
}

type timelineWorker struct {
	slicing         Slicing
	length, undated *atomic.Int64
	// places is the index at which each table's share was last put. It may be out of date, so count checks it.
	places trail.TableCache[int]
}

func (w *timelineWorker) count(c *trail.Chunk, result *[]share) error {
	shares := (*result)[:0]
	w.slicing.Length = time.Duration(w.length.Load())
	var from, to trail.Timestamp
	sliceStart := 0 // the index of the current slice's first share
	for i := range c.Records {
		rec := &c.Records[i]
		if !rec.IsChange() || !rec.Selected() {
			continue
		}
		at := rec.Time()
		if at < from || at >= to {
			if at < trail.UnixEpoch || at > lastDate {
				if rec.CountsAsChange() {
					w.undated.Add(1)
				}
				continue
			}
			from, to = w.slicing.Around(at)
			sliceStart = len(shares)
		}
		place := len(shares) - 1 // records with no table share only with their neighbours
		if rec.Table != nil {
			place, _ = w.places.Get(rec.Table)
		}
		if place < sliceStart || place >= len(shares) || shares[place].table != rec.Table {
			place = len(shares)
			shares = append(shares, share{time: at, table: rec.Table})
			if rec.Table != nil {
				w.places.Put(rec.Table, place)
			}
		}
		share := &shares[place]
		share.addRecord(rec)
		if rec.CountsAsChange() {
			share.Changes++
		}
	}
	*result = shares
	return nil
}

func (m *timelineMerger) merge(c *trail.Chunk, shares *[]share) error {
	m.hidden.read(c)
	if len(*shares) == 0 {
		return nil
	}
	m.marks = append(m.marks, c.Mark())
	for _, share := range *shares {
		m.earliest = min(m.earliest, share.time)
		m.latest = max(m.latest, share.time)
	}
	for _, longer := range lengths {
		if m.chooseLength && longer > m.slicing.Length && m.sliceCount() > screenful {
			m.lengthen(longer)
		}
	}
	if m.sliceCount() > maxSlices {
		return fmt.Errorf("the changes run from %s to %s: %w", m.earliest.Time().Format(time.DateOnly), m.latest.Time().Format(time.DateOnly), ErrTooManySlices)
	}
	s := &Slice{}
	for _, share := range *shares {
		if share.time < s.From || share.time >= s.To {
			s = m.slice(share.time)
		}
		s.Add(share.Volume)
		if share.table != nil && m.shares <= maxShares {
			m.shares += s.addShare(share.table.Name, share.Volume)
		}
	}
	return nil
}

// sliceCount returns the number of slices from the earliest change to the latest.
func (m *timelineMerger) sliceCount() float64 {
	from, _ := m.slicing.Around(m.earliest)
	_, to := m.slicing.Around(m.latest)
	return math.Round((float64(to) - float64(from)) / float64(m.slicing.Length.Microseconds()))
}

func (m *timelineMerger) lengthen(length time.Duration) {
	short := m.slices
	m.slices = map[trail.Timestamp]*Slice{}
	m.slicing.Length = length
	m.length.Store(int64(length))
	if m.shares <= maxShares { // otherwise some are lost, and the second pass stays due
		m.shares = 0
	}
	for _, part := range short {
		s := m.slice(part.From)
		s.Add(part.Volume)
		for table, volume := range part.shares {
			m.shares += s.addShare(table, *volume)
		}
	}
}

// secondPass returns the merge of a second pass. A slice is complete once it has as many records as
// the first pass counted, and from then on keeps only its heaviest table.
func (m *timelineMerger) secondPass() func(*trail.Chunk, *[]share) error {
	seen := map[*Slice]int64{}
	for _, s := range m.slices {
		s.shares = nil
	}
	return func(_ *trail.Chunk, shares *[]share) error {
		for _, share := range *shares {
			s := m.slice(share.time)
			if share.table != nil {
				s.addShare(share.table.Name, share.Volume)
			}
			seen[s] += share.Records
			if seen[s] == s.Records {
				s.pickHeaviest()
				delete(seen, s)
			}
		}
		return nil
	}
}

func (m *timelineMerger) slice(at trail.Timestamp) *Slice {
	from, to := m.slicing.Around(at)
	if m.slices[from] == nil {
		m.slices[from] = &Slice{From: from, To: to}
	}
	return m.slices[from]
}

// addShare returns the number of tables that are new to the slice.
func (s *Slice) addShare(table string, v Volume) int {
	if s.shares == nil {
		s.shares = map[string]*Volume{}
	}
	before := len(s.shares)
	entry(s.shares, table).Add(v)
	return len(s.shares) - before
}

func (s *Slice) pickHeaviest() {
	for table, v := range s.shares {
		order := cmp.Or(cmp.Compare(v.Bytes, s.Share.Bytes), cmp.Compare(v.Records, s.Share.Records), cmp.Compare(s.Heaviest, table))
		if order > 0 {
			s.Heaviest, s.Share = table, *v
		}
	}
	s.shares = nil
}

package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"logdump/trail"
	"logdump/trail/balance"
	"logdump/trail/row"
)

const hour = trail.Timestamp(time.Hour / time.Microsecond)

// HourStart returns when an hour of a balance.HourLoad begins.
func HourStart(n int64) trail.Timestamp { return trail.UnixEpoch + trail.Timestamp(n)*hour }

// Source is a trail from some point on.
type Source struct {
	Trail *trail.Trail
	From  trail.Cursor
}

// Sample is what weighing trails has shown.
type Sample struct {
	balance.Load
	Transactions int64
	First, Last  trail.Timestamp
	Largest      []Summary
	// Unfinished is a record that was still being written.
	Unfinished *trail.Damage
}

// Scale weighs tables. Its memory depends on the number of tables and hours only.
type Scale struct {
	// Selector picks the changes that are weighed. Coupling is found in all of them.
	Selector trail.Selector
	Settings row.Settings
	Largest  Largest

	sample  Sample
	decoder *row.Decoder
	byName  map[string]*weighed
	byID    perTable[*weighed] // of the current trail
	tables  []*weighed
	sets    balance.Sets
	keys    keyWatch

	records, bytes int64 // weighed so far
	transaction    int64
	touched        []*weighed
	names          []string
	taken          bool
}

type weighed struct {
	balance.Table
	number int
	// The hour that is being added to, and its place in Hours.
	hourStart trail.Timestamp
	hour      int

	transaction, rows int64 // the last transaction that touched it, and how many rows
	ties              int64
	keys              keySample
}

// Weigh reads the trails. Any damage is an error, as a plan needs the whole sample.
func (s *Scale) Weigh(ctx context.Context, sources []Source) (*Sample, error) {
	s.byName, s.transaction = map[string]*weighed{}, 1
	for _, source := range sources {
		s.byID, s.decoder = perTable[*weighed]{}, row.NewDecoder(s.Settings)
		unfinished, err := source.Trail.Transactions(ctx, source.From, trail.Visitor{Record: s.record, End: s.end, Damage: refuseDamage})
		if err != nil {
			return nil, err
		}
		if unfinished != nil {
			s.sample.Unfinished = unfinished
		}
	}
	s.sample.Ties, s.sample.Largest = map[int]int64{}, s.Largest.Sorted()
	sizes := map[int]int{}
	for _, t := range s.tables {
		sizes[s.sets.Find(t.number)]++
	}
	for _, t := range s.tables {
		if set := s.sets.Find(t.number); sizes[set] > 1 {
			t.Coupling = set + 1
			s.sample.Ties[t.Coupling] += t.ties
		}
		t.keys.judge(&t.Table)
		s.sample.Tables = append(s.sample.Tables, &t.Table)
	}
	return &s.sample, nil
}

func (s *Scale) record(rec *trail.Record, inside bool) error {
	if !rec.Type.IsChange() {
		return nil
	}
	if rec.Table == nil {
		if inside && rec.LostName() {
			return fmt.Errorf("the change at %s has no name: its table's definition is missing", rec.Position)
		}
		return nil
	}
	known, isNew := s.byID.of(rec.Table)
	if isNew {
		*known = s.table(rec.Table.Name)
	}
	t := *known
	if t.transaction != s.transaction {
		t.transaction, t.rows = s.transaction, 0
		s.touched, s.names = append(s.touched, t), append(s.names, t.Name)
	}
	if rec.Type == trail.Insert {
		t.rows++
	} else {
		s.noteOperation(t, rec)
	}
	if !inside {
		return nil
	}
	taken, err := s.Selector.Takes(rec)
	if taken {
		s.add(t, rec)
	}
	return err
}

func (s *Scale) table(name string) *weighed {
	if s.byName[name] == nil {
		t := &weighed{Table: balance.Table{Name: name, Parts: trail.SplitName(name)}, number: len(s.tables)}
		s.byName[name], s.tables = t, append(s.tables, t)
	}
	return s.byName[name]
}

func (s *Scale) noteOperation(t *weighed, rec *trail.Record) {
	switch {
	case rec.Type.IsKeyUpdate(), rec.Type.IsUpdate() && t.NoRanges == "" && s.keys.changedBy(rec, s.decoder):
		t.NoRanges = "the trail shows its key being updated"
	case rec.Type == trail.Truncate:
		t.NoRanges = "the trail shows it being truncated"
	case rec.Type.IsUpdate():
		t.keys.updated = true
	}
	if !rec.IsBefore() || rec.Type == trail.Delete {
		t.rows++ // the before image of an update is not another row
	}
}

func (s *Scale) add(t *weighed, rec *trail.Record) {
	at, bytes := rec.Time(), int64(rec.Len())
	if t.Records == 0 || at < t.hourStart || at-t.hourStart >= hour {
		t.enterHour(floorDiv(int64(at-trail.UnixEpoch), int64(hour)))
	}
	t.Records++
	t.Bytes += bytes
	t.Hours[t.hour].Bytes += bytes
	s.records++
	s.bytes += bytes
	// Only a table with some weight can turn out hot, and sampling thousands of others would cost more than the walk.
	const slight = 2 * balance.MaxProcesses
	if (t.Records*slight >= s.records || t.Bytes*slight >= s.bytes) && t.keys.wants() {
		t.keys.add(rec, s.decoder)
	}
	s.taken = true
	if s.sample.First == 0 || at < s.sample.First {
		s.sample.First = at
	}
	s.sample.Last = max(s.sample.Last, at)
}

func (t *weighed) enterHour(n int64) {
	place, found := slices.BinarySearchFunc(t.Hours, n, func(h balance.HourLoad, n int64) int { return cmp.Compare(h.Hour, n) })
	t.hourStart, t.hour = HourStart(n), place
	if !found {
		t.Hours = slices.Insert(t.Hours, place, balance.HourLoad{Hour: n})
	}
}

func (s *Scale) end(tx *trail.Transaction) error {
	for i, t := range s.touched {
		if i > 0 {
			s.sets.Join(s.touched[0].number, t.number)
		}
		if t.rows > 1 {
			t.Transactions++
		}
	}
	if len(s.touched) > 1 {
		s.touched[0].ties++
	}
	if s.taken {
		s.sample.Transactions++
		s.Largest.Offer(Summary{tx, s.names})
	}
	s.transaction++
	s.touched, s.names, s.taken = s.touched[:0], s.names[:0], false
	return nil
}

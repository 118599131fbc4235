// Package weigh reads from trails what a plan needs: each table's load by the
// hour, the transactions that tie tables together, and what rules out ranges.
package weigh

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/query/balance"
	"logdump/trail/query/transactions"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// Sample is what weighing trails has shown.
type Sample struct {
	balance.Load
	Transactions int64
	// Splits counts the transactions whose rows may have several homes.
	Splits      int64
	First, Last trail.Timestamp
	Largest     []transactions.Summary
	// Unfinished is a record that was still being written.
	Unfinished *trail.Damage
}

// Options says how to weigh.
type Options struct {
	Settings row.Settings
	// By is what makes a transaction large.
	By balance.Measure
	// Home, if set, is asked once for each table. One that has none ties no others together.
	Home func(*balance.Table) (balance.Home, error)
	// OnlyWithHome gives no weight to a table that has none.
	OnlyWithHome bool
}

const largestKept = 5

// Trails weighs the changes that the selections take, and finds ties and obstacles to ranges in all. Any damage
// is an error, as a plan needs the whole sample. Memory depends on the number of tables and hours only.
func Trails(ctx context.Context, selections []trail.Selection, options Options) (*Sample, error) {
	s := &scale{Options: options, byName: map[string]*weighed{}, largest: transactions.Largest{N: largestKept, ByRecords: options.By == balance.ByRecords}}
	for _, selection := range selections {
		s.byID = s.byID[:0]
		s.keyring = &keyring{decoder: row.NewDecoder(options.Settings)}
		newWorker := func() trail.Work[[]reading] {
			return (&reader{selector: selection.Selector(), keyring: s.keyring}).read
		}
		if err := trail.Run(ctx, selection.Scan(trail.NeedOutcomes), newWorker, s.merge); err != nil {
			return nil, err
		}
	}
	return s.finish(), nil
}

// Splits counts the transactions that a plan can divide among its processes, whatever the filter.
func Splits(ctx context.Context, selections []trail.Selection, plan *balance.Plan) (int64, error) {
	selections = slices.Clone(selections)
	for i := range selections {
		selections[i].NewSelector = nil
	}
	sample, err := Trails(ctx, selections, Options{Home: plan.Homes()})
	if err != nil {
		return 0, err
	}
	return sample.Splits, nil
}

// scale adds up the workers' readings, in the trail's order.
type scale struct {
	Options
	sample  Sample
	keyring *keyring
	largest transactions.Largest
	byName  map[string]*weighed
	byID    []*weighed // of the current trail
	tables  []*weighed
	sets    balance.Sets
	ddl     ddlSeen

	// The open transaction: its tables, and whether any change was weighed.
	touched []*weighed
	names   []string
	taken   bool
	changes int64
}

type weighed struct {
	// What each change touches comes first, to share a cache line.
	definition *trail.Table
	touched    bool
	ignored    bool
	obstacle   obstacle
	home       balance.Home
	rows       int64 // in the open transaction
	hourStart  trail.Timestamp
	hour       *balance.HourLoad // the one that is being added to
	keys       *keyCounts

	balance.Table
	number int
	ties   int64
}

func (s *scale) merge(c *trail.Chunk, readings *[]reading) error {
	rest := *readings
	for i := range c.Parts {
		part := &c.Parts[i]
		if part.Ending == trail.Abandon {
			continue
		}
		if len(rest) < len(part.Records) {
			return nil // the worker has failed, and its error follows
		}
		for j := range part.Records {
			if transactions.EndsChange(&part.Records[j]) {
				s.changes++
			}
			if err := s.add(&part.Records[j], &rest[j]); err != nil {
				return err
			}
		}
		if rest = rest[len(part.Records):]; part.Closes {
			s.end(part.Transaction)
		}
	}
	s.sample.Unfinished = cmp.Or(c.Unfinished, s.sample.Unfinished)
	if c.Damage != nil {
		return c.Damage
	}
	return nil
}

func (s *scale) add(rec *trail.Record, r *reading) (err error) {
	if r.table == nil {
		if rec.Type == trail.DDL && !rec.Outside() {
			s.ddl.add(rec, r.taken)
		}
		return nil
	}
	var t *weighed
	if r.table.ID < len(s.byID) {
		t = s.byID[r.table.ID]
	}
	if t == nil || t.definition != r.table {
		if t, err = s.meet(rec); err != nil {
			return err
		}
	}
	if !t.touched {
		t.touched, t.rows = true, 0
		s.touched, s.names = append(s.touched, t), append(s.names, t.Name)
	}
	if r.isRow {
		t.rows++
	}
	if r.obstacle != none {
		t.obstacle = max(t.obstacle, r.obstacle)
		t.Truncated, t.Sequence = t.Truncated || r.obstacle == truncated, t.Sequence || r.obstacle == sequence
	}
	if r.taken && !t.ignored {
		t.weigh(r)
		s.taken = true
		if s.sample.First == 0 || r.time < s.sample.First {
			s.sample.First = r.time
		}
		s.sample.Last = max(s.sample.Last, r.time)
	}
	return nil
}

// meet takes note of a table that is new, or newly defined.
func (s *scale) meet(rec *trail.Record) (t *weighed, err error) {
	var keys []string
	if key := s.keyring.of(rec); key != nil {
		keys = key.names
	}
	if t = s.byName[rec.Table.Name]; t == nil {
		t = &weighed{Table: balance.Table{Name: rec.Table.Name, Parts: tablename.Split(rec.Table.Name), Keys: keys}, number: len(s.tables), home: 1}
		s.byName[t.Name], s.tables = t, append(s.tables, t)
		if isHeartbeat(t.Parts) {
			t.home, t.ignored = balance.Nowhere, true
		} else if s.Home != nil {
			t.home, err = s.Home(&t.Table)
			t.ignored = s.OnlyWithHome && t.home == balance.Nowhere
		}
	}
	if !slices.Equal(keys, t.Keys) {
		t.obstacle = max(t.obstacle, keyRedefined)
	}
	for rec.Table.ID >= len(s.byID) {
		s.byID = append(s.byID, nil)
	}
	t.definition, s.byID[rec.Table.ID] = rec.Table, t
	return t, err
}

// isHeartbeat recognises the two tables that GoldenGate carries by itself, with no statement for them.
func isHeartbeat(parts []string) bool {
	name := parts[len(parts)-1]
	return strings.EqualFold(name, "GG_HEARTBEAT") || strings.EqualFold(name, "GG_HEARTBEAT_SEED")
}

func (t *weighed) weigh(r *reading) {
	if t.hour == nil || r.time < t.hourStart || r.time-t.hourStart >= hour {
		t.enterHour(hourOf(r.time))
	}
	t.Records++
	t.Bytes += int64(r.bytes)
	t.hour.Bytes += int64(r.bytes)
	if r.hasKey {
		if t.keys == nil {
			t.keys = &keyCounts{}
		}
		t.keys.add(r.bucket)
	}
}

func (t *weighed) enterHour(n int64) {
	place, found := slices.BinarySearchFunc(t.Hours, n, func(h balance.HourLoad, n int64) int { return cmp.Compare(h.Hour, n) })
	if !found {
		t.Hours = slices.Insert(t.Hours, place, balance.HourLoad{Hour: n})
	}
	t.hourStart, t.hour = HourStart(n), &t.Hours[place]
}

func (s *scale) end(tx *trail.Transaction) {
	var first *weighed
	tied, split := false, false
	for _, t := range s.touched {
		if t.touched = false; t.rows > 1 {
			t.Transactions++
		}
		switch {
		case t.home == balance.Nowhere:
		case first == nil:
			first, split = t, t.home == balance.Several && t.rows > 1
		default:
			s.sets.Join(first.number, t.number)
			tied, split = true, split || t.home != first.home || t.home == balance.Several
		}
	}
	if tied {
		first.ties++
	}
	if split {
		s.sample.Splits++
	}
	if s.taken {
		s.sample.Transactions++
		s.largest.Offer(transactions.Summary{Transaction: tx, Tables: s.names, Changes: s.changes})
	}
	s.changes = 0
	s.touched, s.names, s.taken = s.touched[:0], s.names[:0], false
}

func (s *scale) finish() *Sample {
	sample := s.sample
	sample.Ties, sample.Largest = map[int]int64{}, s.largest.Sorted()
	sizes := make([]int, len(s.tables))
	for _, t := range s.tables {
		sizes[s.sets.Find(t.number)]++
	}
	for _, t := range s.tables {
		if set := s.sets.Find(t.number); sizes[set] > 1 {
			t.Coupling = set + 1
			sample.Ties[t.Coupling] += t.ties
		}
		if s.ddl.touches(t.Parts) {
			t.obstacle = max(t.obstacle, altered)
		}
		t.judgeRanges()
		if t.keys = nil; !isHeartbeat(t.Parts) {
			sample.Tables = append(sample.Tables, &t.Table)
		}
	}
	sample.HasDDL, sample.Tables = s.ddl.objects != nil, append(sample.Tables, s.ddl.others(sample.Tables)...)
	return &sample
}

package balance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/query/transactions"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// Sample is what weighing trails has shown. Its numbers are those of the selections.
type Sample struct {
	Load
	Changes, Transactions int64
	First, Last           trail.Timestamp
	Largest               []transactions.Summary
	Coverage              trail.Coverage
	// Splits counts the transactions whose rows may have several homes.
	Splits int64
}

// Heaviest returns the tables that were weighed, heaviest first.
func (s *Sample) Heaviest() []*Table {
	return slices.SortedFunc(slices.Values(only(s.Tables, (*Table).Weighed)), heaviestFirst)
}

// home names the process, or the processes, to which all of a table's changes go.
type home string

// The homes of a table that nobody takes, and of one that is spread.
const (
	nowhere home = ""
	several home = "*"
)

// weigh weighs the changes that the selections take, and finds tables, ties and obstacles to ranges in all.
// It calls homeOf once for each table. A table with no home ties no others together and, in a plan, has no weight.
// Any damage is an error, as a plan needs the whole sample. Memory depends on the number of tables and hours only.
//
// Workers check and hash the keys. The scale adds the records up in the trail's order, since ties follow transactions across chunks.
func weigh(ctx context.Context, q Question, homeOf func(*Table) (home, error)) (*Sample, error) {
	s := &scale{Question: q, homeOf: homeOf, byName: map[string]*weighed{}}
	s.largest = transactions.Largest{N: 5, ByRecords: q.ByRecords}
	for _, selection := range q.Selections {
		s.byID = trail.PerTable[*weighed]{}
		s.keys = &keyFinder{decoder: row.NewDecoder(q.Decoding), skip: !q.mayUseRanges()}
		coverage, err := trail.Read(ctx, selection.ReadFromStart().Scan(trail.NeedOutcomes), s.keys.newWorker, s.merge)
		if err != nil {
			return nil, err
		}
		s.sample.Coverage.Add(coverage)
	}
	return s.finish()
}

// scale adds up the chunks of a scan into a Sample.
type scale struct {
	Question
	homeOf func(*Table) (home, error)

	sample  Sample
	largest transactions.Largest
	byName  map[string]*weighed
	tables  []*weighed
	ddl     ddlSeen

	// These are for the current trail.
	keys *keyFinder
	byID trail.PerTable[*weighed]

	// The open transaction: its tables and changes, and whether any change was weighed.
	touched    []*weighed
	names      []string
	changes    int64
	anyWeighed bool
}

// weighed is a table while it is on the scale.
type weighed struct {
	// What each change touches comes first, to share a cache line.
	definition       *trail.Table
	touched, ignored bool
	obstacle         obstacle
	rows             int64     // in the open transaction
	hour             *HourLoad // the one that is being added to
	counts           *keyCounts

	Table
	home home
	key  *key
	// tiedTo is a union-find link as in [ties], whose map is too slow to search for each transaction.
	tiedTo *weighed
}

// root returns the table that stands for all that transactions tie it to.
func (t *weighed) root() *weighed {
	for t.tiedTo != nil {
		t.tiedTo = cmp.Or(t.tiedTo.tiedTo, t.tiedTo)
		t = t.tiedTo
	}
	return t
}

func (s *scale) merge(c *trail.Chunk, readings *[]reading) error {
	rest := *readings
	for i := range c.Parts {
		part := &c.Parts[i]
		own := rest[:len(part.Records)]
		rest = rest[len(own):]
		if part.Ending == trail.Abandon {
			continue
		}
		for j := range own {
			if err := s.add(&part.Records[j], own[j]); err != nil {
				return err
			}
		}
		if part.Closes {
			s.end(part.Transaction)
		}
	}
	if c.Damage != nil {
		return c.Damage
	}
	return nil
}

func (s *scale) add(rec *trail.Record, r reading) (err error) {
	if !changesTable(rec) {
		return s.addOther(rec)
	}
	t := *s.byID.At(rec.Table)
	if t == nil || t.definition != rec.Table {
		if t, err = s.meet(rec); err != nil {
			return err
		}
	}
	if !t.touched {
		t.touched = true
		t.rows = 0
		s.touched = append(s.touched, t)
		s.names = append(s.names, t.Name)
	}
	t.obstacle = max(t.obstacle, r.obstacle)
	if r.obstacle == truncated {
		t.isTruncated = true
	}
	endsChange := rec.EndsChange()
	if endsChange {
		t.rows++
		s.changes++
	}
	if rec.Selected() && !t.ignored {
		s.anyWeighed = true
		t.weigh(rec, r, endsChange)
	}
	return nil
}

func changesTable(rec *trail.Record) bool {
	return rec.IsChange() && rec.Table != nil && rec.Type != trail.DDL
}

func (s *scale) addOther(rec *trail.Record) error {
	if !rec.IsChange() {
		return nil
	}
	s.changes++
	switch {
	case rec.Outside():
	case rec.LostName():
		return fmt.Errorf("the change at %s has no name: its table's definition is missing", rec.Position)
	case rec.Type == trail.DDL:
		s.ddl.add(rec)
	}
	return nil
}

// meet takes note of a table that is new, or newly defined.
func (s *scale) meet(rec *trail.Record) (*weighed, error) {
	key := s.keys.of(rec)
	name := rec.Table.Name
	t := s.byName[name]
	if t == nil {
		t = &weighed{Table: Table{Name: name, parts: tablename.Split(name), keys: key.names, isSequence: rec.Type == trail.SequenceOp}}
		if err := s.list(t); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(key.names, t.keys) {
		t.obstacle = max(t.obstacle, keyRedefined)
	}
	t.definition, t.key = rec.Table, key
	*s.byID.At(rec.Table) = t
	return t, nil
}

// list adds a new table, and finds its home.
func (s *scale) list(t *weighed) (err error) {
	s.byName[t.Name] = t
	// GoldenGate carries these two by itself, with no statement for them.
	if name := strings.ToUpper(t.parts[len(t.parts)-1]); name == "GG_HEARTBEAT" || name == "GG_HEARTBEAT_SEED" {
		t.ignored = true
		return nil
	}
	s.tables = append(s.tables, t)
	t.home, err = s.homeOf(&t.Table)
	t.ignored = t.home == nowhere && s.Plans()
	return err
}

func (t *weighed) weigh(rec *trail.Record, r reading, endsChange bool) {
	if time := rec.Time(); t.hour == nil || time < t.hour.Start || time-t.hour.Start >= hourLength {
		t.enterHour(time - time%hourLength) // timestamps count from a full hour
	}
	t.Records++
	t.Bytes += int64(rec.Len())
	t.hour.Bytes += int64(rec.Len())
	if endsChange {
		t.Changes++
	}
	if r.hasKey {
		if t.counts == nil {
			t.counts = &keyCounts{}
		}
		t.counts[r.bucket] = min(t.counts[r.bucket], math.MaxUint32-1) + 1 // never wraps
	}
}

func (t *weighed) enterHour(start trail.Timestamp) {
	at, found := slices.BinarySearchFunc(t.hours, start, func(h HourLoad, start trail.Timestamp) int { return cmp.Compare(h.Start, start) })
	if !found {
		t.hours = slices.Insert(t.hours, at, HourLoad{Start: start})
	}
	t.hour = &t.hours[at]
}

// end ties the tables of a transaction together, and sees whether their homes split it.
func (s *scale) end(tx *trail.Transaction) {
	var first *weighed
	tied, split := false, false
	for _, t := range s.touched {
		t.touched = false
		if t.rows > 1 && s.anyWeighed {
			t.Transactions++
		}
		switch {
		case t.home == nowhere:
		case first == nil:
			first = t
			split = t.rows > 1 && t.home == several
		default:
			s.tie(first, t)
			tied = true
			split = split || t.home != first.home || t.home == several
		}
	}
	if tied {
		first.ties++
	}
	if s.anyWeighed {
		s.sample.Transactions++
		s.sample.First = min(cmp.Or(s.sample.First, tx.Time), tx.Time)
		s.sample.Last = max(s.sample.Last, tx.LastTime)
		s.largest.Offer(transactions.Summary{Transaction: tx, Tables: s.names, Changes: s.changes})
		if split {
			s.sample.Splits++
		}
	}
	s.touched = s.touched[:0]
	s.names = s.names[:0]
	s.changes = 0
	s.anyWeighed = false
}

// tie joins two tables. If they can now get no ranges, it tells the workers to skip their keys, as reading keys is a third of all the work.
func (s *scale) tie(a, b *weighed) {
	if first, other := a.root(), b.root(); first != other {
		other.tiedTo = first
	}
	for _, t := range [...]*weighed{a, b} {
		if !s.Uncoupled && !t.key.skip.Load() && !t.isSpreadToday() {
			t.key.skip.Store(true)
			t.obstacle = coupled
		}
	}
}

func (s *scale) finish() (*Sample, error) {
	for _, table := range s.ddl.otherTables(s.tables) {
		if err := s.list(&weighed{Table: table}); err != nil {
			return nil, err
		}
	}
	sample := s.sample
	sample.Largest = s.largest.Sorted()
	sample.HasDDL = s.ddl.objects != nil
	for _, t := range s.tables {
		if s.ddl.touches(t.parts) {
			t.obstacle = max(t.obstacle, altered)
		}
		t.judgeRanges()
		t.Weight = t.Bytes
		if s.ByRecords {
			t.Weight = t.Records
		}
		ddl := s.ddl.take(t.parts)
		if !t.ignored {
			t.Changes += ddl.changes
			sample.Transactions += ddl.transactions
		}
		sample.Changes += t.Changes
		sample.Tables = append(sample.Tables, &t.Table)
	}
	for _, o := range s.ddl.objects { // what no table has taken
		sample.Changes += o.changes
		sample.Transactions += o.transactions
	}
	sample.Coupled = groupBy(sample.Tables, func(t *Table) *weighed { return s.byName[t.Name].root() })
	return &sample, nil
}

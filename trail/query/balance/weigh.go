package balance

import (
	"context"
	"fmt"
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

	// splits counts the transactions whose rows may have several homes.
	splits int64
}

// home says where a table's changes go. Above 0, it is one process or one set of them.
type home int

// The homes of a table that nobody takes, and of one that is spread.
const (
	nowhere home = 0
	several home = -1
)

// homeFinder is called once for each table, when it is met.
type homeFinder func(*Table) (home, error)

const largestKept = 5

// weigh weighs the changes that the selections take, and finds tables, ties and obstacles to ranges in all.
// A table with no home ties no others together and, with onlyWithHome, has no weight.
// Any damage is an error, as a plan needs the whole sample. Memory depends on the number of tables and hours only.
//
// Workers turn each record into a small reading, which is where its key is checked and hashed. One
// goroutine, the scale, adds the readings up in the trail's order, since ties follow transactions across chunks.
func weigh(ctx context.Context, q Question, homeOf homeFinder, onlyWithHome bool) (*Sample, error) {
	s := &scale{homeOf: homeOf, onlyWithHome: onlyWithHome, byName: map[string]*weighed{}}
	s.countsDDL = q.Site == nil || !onlyWithHome
	s.largest = transactions.Largest{N: largestKept, ByRecords: q.Request.By == ByRecords}
	for _, selection := range q.Selections {
		s.byID = trail.PerTable[*weighed]{}
		s.keys = &keyFinder{decoder: row.NewDecoder(q.Decoding)}
		newWorker := func() trail.Work[[]reading] { return (&weigher{finder: s.keys}).read }
		coverage, err := trail.Read(ctx, selection.ReadFromStart().Scan(trail.NeedOutcomes), newWorker, s.merge)
		if err != nil {
			return nil, err
		}
		s.sample.Coverage.Add(coverage)
	}
	return s.finish()
}

// reading is what the scale needs of a record, so that only workers touch its bytes.
type reading struct {
	// table is nil for DDL, and for what is not a change to a table.
	table *trail.Table
	time  trail.Timestamp
	bytes uint16
	// ends is true of one record of each change.
	selected, ends bool
	// isRow is false for the before image of an update.
	isRow, hasKey bool
	bucket        uint8 // of the key
	obstacle      obstacle
}

// weigher is a worker.
type weigher struct {
	finder *keyFinder
	keys   trail.TableCache[*key]
}

// read gives a reading for each record of each part.
func (w *weigher) read(c *trail.Chunk, result *[]reading) error {
	readings := (*result)[:0]
	for i := range c.Parts {
		records := c.Parts[i].Records
		for j := range records {
			readings = append(readings, reading{})
			w.readRecord(&records[j], &readings[len(readings)-1])
		}
	}
	*result = readings
	return nil
}

func (w *weigher) readRecord(rec *trail.Record, r *reading) {
	if !rec.IsChange() {
		return
	}
	r.selected = rec.Selected()
	r.ends = transactions.EndsChange(rec)
	if rec.Table != nil && rec.Type != trail.DDL {
		r.table = rec.Table
		r.time = rec.Time()
		r.bytes = uint16(rec.Len())
		r.isRow = !rec.IsBefore() || !rec.Type.IsUpdate()
		r.obstacle = w.readKey(rec, r)
	}
}

// scale adds up the workers' readings, in the trail's order.
type scale struct {
	homeOf       homeFinder
	onlyWithHome bool
	// countsDDL is false in a plan for a site, which may not map its table.
	countsDDL bool

	sample  Sample
	largest transactions.Largest
	byName  map[string]*weighed
	tables  []*weighed
	tied    sets
	ddl     ddlSeen

	// These are for the current trail.
	keys *keyFinder
	byID trail.PerTable[*weighed]

	// The open transaction: its tables and changes, and whether any was weighed.
	touched []*weighed
	names   []string
	changes int64
	taken   bool
}

// weighed is a table while it is on the scale.
type weighed struct {
	// What each change touches comes first, to share a cache line.
	definition *trail.Table
	touched    bool
	ignored    bool
	obstacle   obstacle
	home       home
	rows       int64 // in the open transaction
	hourStart  trail.Timestamp
	hour       *HourLoad // the one that is being added to
	keys       *keyCounts

	Table
	number int
	ties   int64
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
			if err := s.add(&part.Records[j], &own[j]); err != nil {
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

func (s *scale) add(rec *trail.Record, r *reading) (err error) {
	if r.ends {
		s.changes++
	}
	if r.table == nil {
		switch {
		case !rec.IsChange(), rec.Outside():
		case rec.LostName():
			return fmt.Errorf("the change at %s has no name: its table's definition is missing", rec.Position)
		case rec.Type == trail.DDL:
			s.ddl.add(rec, r.selected)
			s.taken = s.taken || r.selected && s.countsDDL
		}
		return nil
	}
	t := *s.byID.At(r.table)
	if t == nil || t.definition != r.table {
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
	if r.isRow {
		t.rows++
	}
	if r.obstacle != none {
		t.obstacle = max(t.obstacle, r.obstacle)
		t.Truncated = t.Truncated || r.obstacle == truncated
	}
	if r.selected && !t.ignored {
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
func (s *scale) meet(rec *trail.Record) (*weighed, error) {
	var keys []string
	if key := s.keys.of(rec); key != nil {
		keys = key.names
	}
	name := rec.Table.Name
	t := s.byName[name]
	if t == nil {
		t = &weighed{Table: Table{Name: name, Parts: tablename.Split(name), Keys: keys, Sequence: rec.Type == trail.SequenceOp}}
		if err := s.list(t); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(keys, t.Keys) {
		t.obstacle = max(t.obstacle, keyRedefined)
	}
	t.definition = rec.Table
	*s.byID.At(rec.Table) = t
	return t, nil
}

// list adds a new table, and finds its home.
func (s *scale) list(t *weighed) (err error) {
	t.number = len(s.tables)
	s.tables = append(s.tables, t)
	s.byName[t.Name] = t
	if isHeartbeat(t.Parts) {
		t.ignored = true
		return nil
	}
	t.home, err = s.homeOf(&t.Table)
	t.ignored = s.onlyWithHome && t.home == nowhere
	return err
}

// isHeartbeat recognises the two tables that GoldenGate carries by itself, with no statement for them.
func isHeartbeat(parts []string) bool {
	name := parts[len(parts)-1]
	return strings.EqualFold(name, "GG_HEARTBEAT") || strings.EqualFold(name, "GG_HEARTBEAT_SEED")
}

func (t *weighed) weigh(r *reading) {
	if t.hour == nil || r.time < t.hourStart || r.time-t.hourStart >= hourLength {
		t.enterHour(hourOf(r.time))
	}
	t.Records++
	t.Bytes += int64(r.bytes)
	t.hour.Bytes += int64(r.bytes)
	if r.ends {
		t.Changes++
	}
	if r.hasKey {
		if t.keys == nil {
			t.keys = &keyCounts{}
		}
		t.keys.add(r.bucket)
	}
}

func (t *weighed) enterHour(hour HourLoad) {
	place, found := slices.BinarySearchFunc(t.Hours, hour, compareHours)
	if !found {
		t.Hours = slices.Insert(t.Hours, place, hour)
	}
	t.hourStart = hour.Start()
	t.hour = &t.Hours[place]
}

// end ties the tables of a transaction together, and sees whether their homes split it.
func (s *scale) end(tx *trail.Transaction) {
	var first *weighed
	tied, split := false, false
	for _, t := range s.touched {
		t.touched = false
		if t.rows > 1 && s.taken {
			t.Transactions++
		}
		switch {
		case t.home == nowhere:
		case first == nil:
			first = t
			split = t.home == several && t.rows > 1
		default:
			s.tied.join(first.number, t.number)
			tied = true
			split = split || t.home != first.home || t.home == several
		}
	}
	if tied {
		first.ties++
	}
	if s.taken {
		s.sample.Transactions++
		s.largest.Offer(transactions.Summary{Transaction: tx, Tables: s.names, Changes: s.changes})
		if split {
			s.sample.splits++
		}
	}
	s.touched = s.touched[:0]
	s.names = s.names[:0]
	s.changes = 0
	s.taken = false
}

func (s *scale) finish() (*Sample, error) {
	for _, table := range s.ddl.otherTables(s.tables) {
		if err := s.list(&weighed{Table: table}); err != nil {
			return nil, err
		}
	}
	sample := s.sample
	sample.Ties = map[int]int64{}
	sample.Largest = s.largest.Sorted()
	sample.HasDDL = s.ddl.objects != nil
	sizes := make([]int, len(s.tables))
	for _, t := range s.tables {
		sizes[s.tied.find(t.number)]++
	}
	for _, t := range s.tables {
		if set := s.tied.find(t.number); sizes[set] > 1 {
			t.Coupling = set + 1
			sample.Ties[t.Coupling] += t.ties
		}
		if s.ddl.touches(t.Parts) {
			t.obstacle = max(t.obstacle, altered)
		}
		t.judgeRanges()
		t.keys = nil
		ddl := s.ddl.takeChanges(t.Parts)
		if !t.ignored {
			t.Changes += ddl
			sample.Changes += t.Changes
		}
		if !isHeartbeat(t.Parts) {
			sample.Tables = append(sample.Tables, &t.Table)
		}
	}
	sample.Changes += s.ddl.changes
	return &sample, nil
}

package trailtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"logdump/trail"
)

// workload invents the changes of one Shape.
type workload interface {
	tables() []*Table
	// act emits the changes of one transaction, or none.
	act()
}

func newWorkload(o Options, s *source) (workload, error) {
	hasMixedOptions := o.Tables != 0 || o.Columns != 0 || o.Form.Charset != UTF8
	switch {
	case o.OneTransaction && o.Abends:
		return nil, errors.New("a series of one transaction cannot have abends")
	case o.Shape == Mixed:
		return newMixed(o, s)
	case hasMixedOptions, o.Shape == Narrow && o.ExtraTables != 0:
		return nil, errors.New("only the mixed shape has a choice of tables, columns and character set")
	case o.Shape == Narrow:
		return newNarrow(s), nil
	case o.Shape == Shop || o.Shape == "":
		return newShop(o, s), nil
	}
	return nil, fmt.Errorf("unknown shape %q", o.Shape)
}

// liveTable is a table with some of its rows, for later updates and deletes.
type liveTable struct {
	*Table
	rows   []Row
	lastID int
}

func (t *liveTable) newID() string {
	t.lastID++
	return strconv.Itoa(t.lastID)
}

// source is the database that a workload runs on: it makes transactions of changes.
type source struct {
	random  *rand.Rand
	form    Form
	now     time.Time
	pace    time.Duration
	csn     int64
	changes []Record
	// While endless is set, nothing commits.
	endless, open bool
}

func newSource(o Options) *source {
	return &source{random: rand.New(rand.NewPCG(o.Seed, 0)), form: o.Form, now: Epoch, pace: o.Pace, csn: 7_400_000, endless: o.OneTransaction}
}

// transaction returns the next transaction's records, valid until the next call.
func (s *source) transaction(w workload) []Record {
	if !s.open {
		s.now = s.now.Add(time.Duration(s.random.Int64N(int64(2*s.pace) + 1))).Truncate(time.Microsecond)
	}
	for s.changes = s.changes[:0]; len(s.changes) == 0; {
		w.act()
	}
	s.csn += 1 + s.random.Int64N(40)
	for i := range s.changes {
		s.changes[i].TransInd = trail.Middle
		s.changes[i].Time = s.now
		s.changes[i].AuditRBA = uint32(s.csn / 100_000)
	}
	first, last := &s.changes[0], &s.changes[len(s.changes)-1]
	if !s.open {
		first.TransInd, first.CSN = trail.First, strconv.FormatInt(s.csn, 10)
		first.ID = fmt.Sprintf("%d.%d.%d", 1+s.random.IntN(12), s.random.IntN(34), s.csn/7)
	}
	s.open = s.endless
	switch {
	case s.open:
	case last.TransInd == trail.First:
		last.TransInd = trail.Only
	default:
		last.TransInd = trail.Last
	}
	return s.changes
}

func (s *source) emit(rec Record) {
	// A ROWID, whose last six letters are random.
	id := []byte("AAASHoAAEAAAAAAAAA\x00\x01")
	for i, n := 12, s.random.Uint32(); i < 18; i, n = i+1, n/26 {
		id[i] += byte(n % 26)
	}
	rec.RowID = string(id)
	s.changes = append(s.changes, rec)
}

func (s *source) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func (s *source) number(from, count int) string { return strconv.Itoa(from + s.random.IntN(count)) }

func (s *source) money() string { return s.number(5, 900) + "." + s.pick("00", "50", "95", "99") }

func (s *source) date() string { return s.now.Format(time.DateTime) }

package trail

// Selection is the records that a question is about: a stretch of a trail, through a filter.
// It is a plain value that no scan changes. The scan applies it, so a job only asks [Record.Selected].
type Selection struct {
	Trail *Trail
	// From is where the stretch starts, and Until, if set, the first byte that it leaves out.
	From  Cursor
	Until *Position
	// Earliest and Latest bound the times of its changes, both included. Zero leaves that end open.
	Earliest, Latest Timestamp
	// Filter is nil where every record of the stretch is taken.
	Filter Filter
	// Reach says how much a scan reads besides.
	Reach Reach

	// whole is set by [Selection.WholeTransactions].
	whole *largeMatches
	// since is where the stretch starts, after [Selection.ReadFromStart].
	since *Position
}

// Filter chooses records. It never changes, so all workers share it.
type Filter interface {
	// Need says what a walk must work out for the tests.
	Need() Need
	// NewTest returns a test for one goroutine.
	NewTest() Test
	// MayTake is false only if the filter takes no transaction within those bounds.
	// For the zero Bounds it is true only if it is true for all bounds, so that no header need be read.
	MayTake(Bounds) bool
}

// Test judges one record. It gives a doubt where a part of the filter could not be tested, and that mattered.
// The two records of an update get one verdict, and only the first gets the doubt.
type Test func(*Record) (taken bool, doubt Doubt, err error)

// Doubt is why something about a change cannot be told.
type Doubt string

// NameLost is the doubt of a test of the table on a record that has [Record.LostName].
const NameLost Doubt = "the definition that names the table is missing"

// All selects every record of a trail.
func All(t *Trail) Selection { return Selection{Trail: t, From: t.Start()} }

// Scan returns the scan for a job that has that need itself.
func (s Selection) Scan(need Need) Scan {
	if s.Filter != nil {
		need = max(need, s.Filter.Need())
	}
	if s.hasBounds() || s.whole != nil {
		need = max(need, NeedChanges)
	}
	return Scan{Trail: s.Trail, From: s.From, Need: need, selection: s}
}

// IsFromStart reports whether it starts where its trail does.
func (s Selection) IsFromStart() bool { return s.From.Position == s.Trail.Start().Position }

// ReadFromStart returns a selection that takes the same records, and whose scan reads all of the trail.
func (s Selection) ReadFromStart() Selection {
	if !s.IsFromStart() {
		s.since = new(s.From.After().Position)
	}
	s.From = s.Trail.Start()
	s.Reach = Everything
	return s
}

// Narrows reports whether it leaves out any record from its start on.
func (s Selection) Narrows() bool { return s.Filter != nil || s.hasBounds() }

func (s Selection) hasBounds() bool {
	hasTimes := s.Earliest != 0 || s.Latest != 0
	return hasTimes || s.since != nil || s.Until != nil
}

// Cuts reports whether an end of the stretch lies inside a transaction.
func (s Selection) Cuts(tx *Transaction) bool {
	if s.whole != nil {
		return false
	}
	if s.Trail.Compare(tx.Start, s.From.After().Position) < 0 {
		return true
	}
	if s.Until != nil && s.Trail.Compare(tx.End, *s.Until) > 0 {
		return true
	}
	return s.holdsTime(tx.Time) != s.holdsTime(tx.LastTime)
}

func (s *Selection) holdsTime(t Timestamp) bool {
	return t >= s.Earliest && (s.Latest == 0 || t <= s.Latest)
}

// NewTest returns what the scan judges records by, for one goroutine that reads from From on with a [Reader].
// An update of two records has the time of its first, and lies where its last does.
func (s Selection) NewTest() Test {
	test := Test(func(*Record) (bool, Doubt, error) { return true, "", nil })
	if s.Filter != nil {
		test = s.Filter.NewTest()
	}
	if !s.hasBounds() {
		return test
	}
	snapshot := &Trail{series: s.Trail.series.Clone()} // s.Trail gains files on its own goroutine
	return func(rec *Record) (bool, Doubt, error) {
		change := rec.Change()
		if s.since != nil && snapshot.Compare(change.Last().Position, *s.since) < 0 {
			return false, "", nil
		}
		if s.Until != nil && snapshot.Compare(change.Last().Position, *s.Until) >= 0 {
			return false, "", nil
		}
		if !s.holdsTime(change.Time()) {
			return false, "", nil
		}
		return test(rec)
	}
}

// untested is a record on which a test could not be made.
type untested struct {
	record int // its place in the chunk's Records
	why    Doubt
}

// apply marks the records that a selection leaves out. If the test fails on one, all after it are left out.
func (c *Chunk) apply(test Test) {
	records := c.Records
	for i := range records {
		rec := &records[i]
		taken, doubt, err := test(rec)
		if !taken {
			rec.flags |= isLeftOut
		}
		if doubt != "" {
			c.untested = append(c.untested, untested{i, doubt})
			rec.flags |= isUntested
		}
		if err != nil {
			c.failure, c.failedAt = err, i
			setFlag(records[i+1:], isLeftOut)
			return
		}
	}
}

// Selected reports whether the scan's selection takes the record.
func (r *Record) Selected() bool { return r.flags&(isLeftOut|isOutside) == 0 }

// Untested reports whether a test of the selection's filter could not be made on the record.
func (r *Record) Untested() bool { return r.flags&isUntested != 0 }

// Selected reports whether the scan's selection takes the change. It lies where its last record does, so the first may be Outside.
func (c Change) Selected() bool { return c.Last().Selected() }

// CountsAsChange is true of exactly one record of each selected change: an update of two
// records is one change, and what a restart abandoned is none. It takes [NeedOutcomes].
func (r *Record) CountsAsChange() bool {
	return r.standsForChange() && r.tx.Ending != Abandon
}

// standsForChange picks the first record of a selected change or, where that lies Outside, the second.
func (r *Record) standsForChange() bool {
	if r.flags&(isChange|isLeftOut|isOutside) != isChange {
		return false
	}
	return r.other == nil || r.IsBefore() != r.other.Outside()
}

// HasSelected reports whether the selection takes any change of the part.
func (p *Part) HasSelected() bool {
	for i := range p.Records {
		if rec := &p.Records[i]; rec.IsChange() && rec.Selected() {
			return true
		}
	}
	return false
}

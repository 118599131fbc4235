package trail

import (
	"cmp"
	"slices"
)

// cut ends a chunk where jobs on whole changes can take it: before the open
// transaction or, if that is large, before its last change. The rest is pending.
func (s *stitcher) cut(c *Chunk) error {
	c.edges.head = s.head
	c.edges.headOutcome = s.outcomeOf(s.head)
	start, keep := s.openFrom(c.all), len(c.all)
	var err error
	if start >= 0 {
		s.name(c, start)
		keep, err = s.cutOpen(c, start)
	} else {
		s.head = nil
	}
	for i := keep; i < len(c.all); i++ {
		s.keep(&c.all[i])
	}
	c.all = c.all[:keep]
	c.edges.outside = s.countOutside(c.all)
	return err
}

// cutOpen returns how many records stay in a chunk whose last transaction is open from start on.
func (s *stitcher) cutOpen(c *Chunk, start int) (keep int, err error) {
	last := lastChange(c.all)
	isSmall := !s.continues(c.all, start) && weightOf(c.all[start:]) <= s.size
	stalled := len(c.all)-last-1 > maxApart // by records that are not changes, which must not pile up
	switch {
	case c.edges.stops:
		c.edges.tailOutcome, s.head = s.outcomeOf(s.follow(c.all, start)), nil
		return len(c.all), nil
	case stalled || last < 0:
		keep = len(c.all)
	case isSmall:
		keep = start
	default:
		// The last change waits, so that the part which closes a transaction is never empty.
		keep = last
		if before := lastChange(c.all[:last]); before >= start && c.all[before].mayBeFirstHalf() && c.all[last].mayBeSecondHalf() {
			keep = before
		}
	}
	if !s.continues(c.all, start) && keep == start {
		// What was open before has its end in view: this change, which starts another.
		c.edges.stops, c.edges.ending, s.head = true, CutOff, nil
		return keep, nil
	}
	s.head = s.follow(c.all[:keep], start)
	if s.need == NeedOutcomes || keep == len(c.all) {
		err = s.lookAhead(s.head)
	}
	if c.edges.tailOutcome = s.outcomeOf(s.head); c.edges.tailOutcome != nil && s.outcome.End == s.head.End {
		s.head = nil
	}
	return keep, err
}

// openFrom returns where in records the transaction starts that is open after
// them: 0 if it is that of earlier chunks, and -1 if none is open.
func (s *stitcher) openFrom(records []Record) int {
	start := -1
	for i := len(records) - 1; i >= 0; i-- {
		rec := &records[i]
		if closesAll(rec) {
			return start
		}
		if rec.IsChange() {
			start = i
		}
		if rec.Begins() {
			return start
		}
	}
	if s.head != nil {
		return 0
	}
	return start
}

// continues reports whether the transaction that is open from start on is that of earlier chunks.
func (s *stitcher) continues(records []Record, start int) bool {
	return s.head != nil && start == 0 && (len(records) == 0 || !records[0].Begins())
}

// follow returns the open transaction as far as records go.
func (s *stitcher) follow(records []Record, start int) *Transaction {
	f := follower{tx: new(Transaction), open: s.continues(records, start)}
	if f.open {
		*f.tx = *s.head
	}
	for i := start; i < len(records); i++ {
		if records[i].IsChange() {
			f.add(&records[i])
		}
	}
	return f.tx.Clone()
}

// lookAhead finds the outcome of a transaction, once. If that is still being
// written, the scan ends with it, so that no change comes that the outcome lacks.
func (s *stitcher) lookAhead(head *Transaction) error {
	if s.outcomeOf(head) != nil {
		return nil
	}
	outcome, err := s.reader.outcome(head)
	if err != nil {
		return err
	}
	s.outcome = outcome
	if ahead := s.reader.neighbours.reader; outcome.Ending == Unfinished {
		s.unfinished = ahead.Unfinished()
		if end := ahead.cursor.After().Position; s.lastSeqno < 0 || end.Seqno == s.lastSeqno {
			s.end = &end
		}
	}
	return nil
}

func (s *stitcher) outcomeOf(head *Transaction) *Transaction {
	if head == nil || s.outcome == nil || s.outcome.Start != head.Start {
		return nil
	}
	return s.outcome
}

// name does the worker's part for the records from start on, which the cut looks at.
func (s *stitcher) name(c *Chunk, start int) {
	left := max(len(c.unnamed)-(len(c.all)-start), 0)
	c.catalog.nameAll(c.unnamed[left:], c.file, &s.reader.names)
	c.unnamed = c.unnamed[:left]
}

func (s *stitcher) countOutside(records []Record) [2]int {
	t := s.reader.trail
	before, _ := slices.BinarySearchFunc(records, s.from, func(rec Record, from Position) int { return t.Compare(rec.Position, from) })
	if s.lastSeqno < 0 {
		return [2]int{before, 0}
	}
	inside, _ := slices.BinarySearchFunc(records, s.lastSeqno, func(rec Record, last int) int {
		return cmp.Or(t.Compare(Position{Seqno: rec.Seqno}, Position{Seqno: last}), -1)
	})
	return [2]int{before, len(records) - inside}
}

func lastChange(records []Record) int {
	i := len(records) - 1
	for i >= 0 && !records[i].IsChange() {
		i--
	}
	return i
}

func weightOf(records []Record) (weight int64) {
	for i := range records {
		weight += records[i].weight()
	}
	return weight
}

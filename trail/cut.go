package trail

import (
	"slices"
	"sort"
)

// A range ends wherever its bytes do, but a job on changes wants whole transactions. So the stitcher cuts
// each chunk before the transaction that is open at its end, and keeps those records for the next chunk.
//
// A transaction that is larger than a chunk is not held back, as memory must stay flat. It comes in parts.
// The stitcher then keeps its head, which is its start, CSN and counts so far, and hands that on in each
// chunk's edges. For a job that needs outcomes, a second reader looks ahead to its end, once. Two things
// hold of every cut: the halves of an update stay in one chunk, and the part that closes a transaction has a change.

// cut ends a chunk where a job on changes can take it. The rest becomes pending.
func (s *stitcher) cut(c *Chunk) error {
	c.edges.head = s.head
	c.edges.headOutcome = s.outcomeOf(s.head)
	start, keep := s.openFrom(c.all), len(c.all)
	var err error
	if start >= 0 {
		s.nameFrom(c, start)
		keep, err = s.cutOpen(c, start)
	} else {
		s.head = nil
	}
	for i := keep; i < len(c.all); i++ {
		s.addPending(&c.all[i])
	}
	c.all = c.all[:keep]
	c.edges.before, c.edges.beyond = s.countOutside(c.all)
	return err
}

// cutOpen returns how many records stay in a chunk whose last transaction is open from start on.
func (s *stitcher) cutOpen(c *Chunk, start int) (keep int, err error) {
	last := lastChange(c.all)
	isSmall := !s.continues(c.all, start) && weightOf(c.all[start:]) <= s.size
	stalled := len(c.all)-last-1 > maxApart // by records that are not changes, which must not pile up
	switch {
	case c.edges.stops:
		c.edges.tailOutcome = s.outcomeOf(s.follow(c.all, start))
		s.head = nil
		return len(c.all), nil
	case stalled || last < 0:
		keep = len(c.all)
	case isSmall:
		keep = start
	default:
		// The last change waits, so that the part which closes a transaction is never empty.
		keep = last
		previous := lastChange(c.all[:last])
		if previous >= start && c.all[previous].mayBeFirstHalf() && c.all[last].mayBeSecondHalf() {
			keep = previous
		}
	}
	if !s.continues(c.all, start) && keep == start {
		// All of this transaction waits. Its first change ends any earlier one that is still open.
		c.edges.stops, c.edges.ending = true, CutOff
		s.head = nil
		return keep, nil
	}
	s.head = s.follow(c.all[:keep], start)
	// With no change held back, only a look ahead can tell whether this part closes the transaction.
	if s.need == NeedOutcomes || keep == len(c.all) {
		err = s.lookAhead(s.head)
	}
	c.edges.tailOutcome = s.outcomeOf(s.head)
	if c.edges.tailOutcome != nil && s.outcome.End == s.head.End { // it has no later change
		s.head = nil
	}
	return keep, err
}

// openFrom finds the transaction that is open at the end of records, and returns the index
// of its first change: 0 if it began in an earlier chunk, and -1 if none is open.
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

// continues reports whether the transaction that is open from start on began in an earlier chunk.
func (s *stitcher) continues(records []Record, start int) bool {
	startsAnother := len(records) > 0 && records[0].Begins()
	return s.head != nil && start == 0 && !startsAnother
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

// lookAhead finds the outcome of a transaction, once. If the transaction is still being written,
// the scan is made to end where the look did, so that it meets no change that the outcome lacks.
func (s *stitcher) lookAhead(head *Transaction) error {
	if s.outcomeOf(head) != nil {
		return nil
	}
	outcome, err := s.reader.outcome(head)
	if err != nil {
		return err
	}
	s.outcome = outcome
	if outcome.Ending != Unfinished {
		return nil
	}
	ahead := s.reader.neighbours.reader
	s.unfinished = ahead.Unfinished()
	end := ahead.cursor.After().Position
	if s.lastSeqno == noLastFile || end.Seqno == s.lastSeqno {
		s.end = &end
	}
	return nil
}

// outcomeOf returns all of a transaction if lookAhead has found it, or else nil.
func (s *stitcher) outcomeOf(head *Transaction) *Transaction {
	if head == nil || s.outcome == nil || s.outcome.Start != head.Start {
		return nil
	}
	return s.outcome
}

// nameFrom gives the records from start on their tables, ahead of the worker, as the cut needs them.
func (s *stitcher) nameFrom(c *Chunk, start int) {
	left := max(len(c.unnamed)-(len(c.all)-start), 0)
	c.catalog.nameAll(c.unnamed[left:], c.file, &s.reader.names)
	c.unnamed = c.unnamed[:left]
}

// countOutside returns how many records lie before the scan's start, and how many beyond its last file.
func (s *stitcher) countOutside(records []Record) (before, beyond int) {
	t := s.reader.trail
	before, _ = slices.BinarySearchFunc(records, s.from, func(rec Record, from Position) int { return t.Compare(rec.Position, from) })
	if s.lastSeqno == noLastFile {
		return before, 0
	}
	inside := sort.Search(len(records), func(i int) bool {
		return t.Compare(Position{Seqno: records[i].Seqno}, Position{Seqno: s.lastSeqno}) > 0
	})
	return before, len(records) - inside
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

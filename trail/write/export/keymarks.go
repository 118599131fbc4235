package export

import (
	"context"
	"hash/crc32"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/row"
)

// This file spares the search for conflicts most of its work.
//
// A conflict takes two changes with the same key: one that is reverted, and one that stays in place.
// To follow a change costs time and memory, and most have no such partner. So a first pass marks the
// keys of whichever kind is fewer, and the search follows a change of the other kind only if its key is marked.

// keyMarks is a set of keys in fixed memory, with a bit for each hash. A collision
// only makes the search follow a key for nothing. All workers share it.
type keyMarks struct {
	// ofReverted says which kind of change has its keys marked.
	ofReverted bool
	all        atomic.Bool // every key counts as marked
	bits       []atomic.Uint32
	crc        *crc32.Table
}

func (m *keyMarks) bitOf(e *row.Event, key []byte) (word *atomic.Uint32, bit uint32) {
	const spread = 0x9e3779b9 // so that the same keys of two tables get other bits
	hash := crc32.Update(uint32(e.Record.Table.ID)*spread, m.crc, key)
	return &m.bits[hash/32%uint32(len(m.bits))], 1 << (hash % 32)
}

// add takes an event of one row.
func (m *keyMarks) add(e *row.Event) {
	word, bit := m.bitOf(e, keyOf(e))
	word.Or(bit)
	if e.Effect == row.Rekeys {
		word, bit = m.bitOf(e, e.NewKey)
		word.Or(bit)
	}
}

func keyOf(e *row.Event) []byte {
	if e.Effect == row.Inserts {
		return e.NewKey
	}
	return e.OldKey
}

// follows reports whether the search needs the keys of an event of one row. A change of a key ties
// two keys to one row, so it is always needed, and so is a delete that stays, which may end that tie.
func (m *keyMarks) follows(e *row.Event, isReverted bool) bool {
	if isReverted == m.ofReverted || m.all.Load() {
		return true
	}
	if e.Effect == row.Rekeys || e.Effect == row.Deletes && !isReverted {
		return true
	}
	word, bit := m.bitOf(e, keyOf(e))
	return word.Load()&bit != 0
}

// markKeys is the pass that fills s.marks. It reports whether anything but the script's own changes may touch its tables.
func (s *searcher) markKeys(ctx context.Context, scan trail.Scan) (hasOthers bool, err error) {
	const bytesPerChange = 500 // to follow a change costs as much as a pass over so many bytes
	const wordsPerChange, maxWords = 32, 1 << 21
	_, rest := s.series.BytesAround(s.start)
	isSmall := s.Changes < min(rest/bytesPerChange, maxWatched/4)
	bits := make([]atomic.Uint32, min(s.Changes*wordsPerChange, maxWords))
	s.marks = &keyMarks{ofReverted: isSmall, bits: bits, crc: crc32.MakeTable(crc32.Castagnoli)}
	mark := s.markStaying
	if isSmall {
		if int64(len(s.chunks)) > 1+rest/chunkSize/4 { // the script lies in over a quarter of the chunks, so the pass would cost more than it saves
			s.marks.all.Store(true)
			return true, nil
		}
		mark, scan.Again = s.markReverted, s.chunks
	}
	newWorker := func() trail.Work[bool] {
		events := s.newEventReader()
		return func(c *trail.Chunk, found *bool) error {
			*found = mark(c, events)
			return nil
		}
	}
	_, err = trail.Read(ctx, scan, newWorker, func(c *trail.Chunk, found *bool) error {
		s.Search.reach(c)
		mayHideSome := c.Damage != nil || firstSignOfLoss(c) != nil
		hasOthers = hasOthers || *found || mayHideSome
		return nil
	})
	return hasOthers, err
}

// markReverted marks the keys of the reverted changes. It sees only the script's own chunks, so there may always be others.
func (s *searcher) markReverted(c *trail.Chunk, events *row.EventReader) (hasOthers bool) {
	for change := range c.Changes() {
		if !s.reverts(change) {
			continue
		}
		if e := events.Read(change); e.IsOfOneRow() {
			s.marks.add(e)
		}
	}
	return true
}

// markStaying marks the keys of the changes that are not reverted. It also marks both keys of a reverted
// update of a key, so that the row is followed under either. A truncate touches every key.
func (s *searcher) markStaying(c *trail.Chunk, events *row.EventReader) (hasOthers bool) {
	mayTruncate := false
	for change := range c.Changes() {
		stays := !s.reverts(change)
		switch {
		case !stays && !change.Type.IsUpdate():
		case change.Table == nil || change.Type == trail.DDL:
			hasOthers, mayTruncate = true, true
		case s.Counts[change.Table.Name] != nil:
			e := events.Read(change)
			if e.Effect == row.Rekeys || stays && e.IsOfOneRow() {
				s.marks.add(e)
			}
			hasOthers = hasOthers || stays
			mayTruncate = mayTruncate || e.Effect == row.Truncates
		case change.Transaction().Ending == trail.Abandon: // it may be lost, with changes of any table
			hasOthers = true
		}
	}
	if mayTruncate {
		for e := range events.Events(c) {
			if e.Effect == row.Truncates {
				s.marks.all.Store(true)
			}
		}
	}
	return hasOthers
}

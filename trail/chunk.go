package trail

import (
	"iter"
	"slices"

	"logdump/trail/internal/source"
)

// Chunk is the records that a job gets at one time. From [NeedChanges] on,
// chunks are cut at the starts of transactions; one that is larger than a chunk
// is cut between changes. A chunk is valid until it has been merged.
type Chunk struct {
	// Records may come from several files, or be none.
	Records []Record
	// Parts is the chunk by transaction, from NeedChanges on.
	Parts []Part
	// Damage is what follows the records, or nil.
	Damage *Damage
	// Unfinished is, in the last chunk, the record that is still being written, or nil.
	Unfinished *Damage

	all    []Record // Records, and those on either side that are Outside
	buffer []Record // the memory in which all lies
	edges  edges
	// unnamed is the records that the worker has yet to give their file and their table.
	unnamed []Record
	file    *File
	catalog catalog

	untested  []untested
	failure   error // of the selection's test, on Records[failedAt]
	failedAt  int
	abandoned int64            // for Coverage.Abandoned
	suspects  []*Transaction   // for Coverage.GoesBack: see order.go
	spliced   []*Transaction   // for Coverage.Spliced
	broken    []int            // for Coverage.Broken: the Parts before which records are lost
	held      []*source.Source // keeps the records' files mapped
}

// Part is what a chunk holds of one transaction.
type Part struct {
	*Transaction
	// Records runs from a change to a change. Between them may be definitions
	// and the like, and at the ends of the scan some may be [Record.Outside].
	Records []Record
	// Opens and Closes say that no other chunk has an earlier, or a later, part.
	Opens, Closes bool
}

// Commits reports whether the part completes a transaction that is whole.
func (p *Part) Commits() bool { return p.Closes && p.HasStart && p.Ending == Commit }

func (p *Part) isPartial() bool { return !p.Opens || !p.Closes }

// edges is what a chunk's records do not tell of the transactions at its ends.
type edges struct {
	// head is the transaction that is open at the chunk's start, as far as earlier chunks hold it, or nil.
	head *Transaction
	// headOutcome and tailOutcome are the first and the last transaction in full, if the stitcher has looked ahead for them.
	headOutcome, tailOutcome *Transaction
	// stops says that a transaction cannot go on after the chunk, and ending why.
	stops  bool
	ending Ending
	// before counts the records that lie before the cursor, and beyond those that lie beyond the last file.
	before, beyond int
}

// Mark stands for a chunk after the scan has moved on. See Scan.Again.
type Mark struct {
	start, end         Position
	edges              edges
	damage, unfinished *Damage
}

// Mark returns the mark by which a later scan can read the chunk again.
func (c *Chunk) Mark() Mark {
	m := Mark{edges: c.edges, damage: c.Damage, unfinished: c.Unfinished}
	if len(c.all) > 0 {
		m.start, m.end = c.all[0].Position, c.all[len(c.all)-1].End()
	}
	return m
}

// Changes yields the changes whose last record is among Records.
func (c *Chunk) Changes() iter.Seq[Change] { return changesIn(c.Records) }

// Changes yields the part's changes, but for those whose last record lies Outside.
func (p *Part) Changes() iter.Seq[Change] { return changesIn(p.Records) }

func changesIn(records []Record) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for i := range records {
			rec := &records[i]
			endsChange := rec.other == nil || !rec.IsBefore()
			if rec.flags&(isChange|isOutside) == isChange && endsChange && !yield(rec.Change()) {
				return
			}
		}
	}
}

// complete is the work on a stitched chunk that any core can do.
func (c *Chunk) complete(need Need, names *nameCache, pairs *pairer) {
	c.catalog.nameAll(c.unnamed, c.file, names)
	from, to := c.edges.before, len(c.all)-c.edges.beyond
	setFlag(c.all[:from], isOutside)
	setFlag(c.all[to:], isOutside)
	c.Records, c.Parts = c.all[from:to], c.Parts[:0]
	if need != NeedRecords {
		c.findParts(pairs)
	}
}

func setFlag(records []Record, flag recordFlags) {
	for i := range records {
		records[i].flags |= flag
	}
}

// findParts gives each change its transaction and its other half.
func (c *Chunk) findParts(pairs *pairer) {
	all := c.all
	f := follower{tx: c.nextPart().Transaction, open: c.edges.head != nil}
	if f.open {
		*f.tx = *c.edges.head
	}
	for at := 0; at < len(all); {
		first := &all[at]
		if f.open {
			f.interruptedBy(first)
		}
		if !first.IsChange() {
			at++
			continue
		}
		part := c.nextPart()
		c.Parts = c.Parts[:len(c.Parts)+1]
		f.tx, part.Opens = part.Transaction, !f.open
		if !f.open {
			f.start(first)
		}
		end := f.takePart(all, at, pairs)
		part.Records, part.Closes = all[at:end], !f.open
		at = end
	}
	if len(c.Parts) == 0 {
		return
	}
	// The edges tell the rest of the transactions at either end.
	first, last := &c.Parts[0], &c.Parts[len(c.Parts)-1]
	switch {
	case last.Closes:
	case c.edges.tailOutcome != nil:
		last.Closes = c.edges.tailOutcome.End == last.End
		*last.Transaction = *c.edges.tailOutcome
	case c.edges.stops:
		last.Closes = f.end(c.edges.ending)
	}
	if outcome := c.edges.headOutcome; outcome != nil && !first.Opens {
		*first.Transaction = *outcome
	}
}

// nextPart returns the spare Part just beyond len(c.Parts). It comes with a Transaction, which is used again from chunk to chunk.
func (c *Chunk) nextPart() *Part {
	n := len(c.Parts)
	if n == cap(c.Parts) {
		c.addRoomForParts()
	}
	return &c.Parts[:n+1][n]
}

func (c *Chunk) addRoomForParts() {
	c.Parts = slices.Grow(c.Parts, 64)
	room := c.Parts[len(c.Parts):cap(c.Parts)]
	transactions := make([]Transaction, len(room))
	for i := range room {
		room[i].Transaction = &transactions[i]
	}
}

// takePart adds the open transaction's changes from records[start] on, and pairs the halves of updates.
// It returns the index after the last of them. It does what follower.add would, at less cost for each record.
func (f *follower) takePart(records []Record, start int, pairs *pairer) (end int) {
	tx := f.tx
	last := &records[start]
	last.tx = tx
	tx.count(last)
	end = start + 1
	for at := end; !last.Ends() && at < len(records); at++ {
		rec := &records[at]
		if rec.flags&(isChange|isFirst) != isChange { // no change, or the first of another transaction
			if f.interruptedBy(rec) {
				break
			}
			continue
		}
		rec.tx = tx
		tx.count(rec)
		if last.mayBeFirstHalf() && at-end <= maxApart {
			pairs.pair(last, rec)
		}
		last, end = rec, at+1
	}
	f.reach(last)
	return end
}

func (c *Chunk) isEmpty() bool { return len(c.all) == 0 && c.Damage == nil && c.Unfinished == nil }

func (c *Chunk) release() {
	c.untested, c.abandoned = c.untested[:0], 0
	c.failure = nil
	c.suspects, c.spliced = c.suspects[:0], c.spliced[:0]
	c.broken = c.broken[:0]
	c.held = releaseAll(c.held)
	c.all, c.unnamed = nil, nil
	c.Damage, c.Unfinished = nil, nil
	c.edges = edges{}
}

func releaseAll(held []*source.Source) []*source.Source {
	for _, s := range held {
		s.Release()
	}
	return held[:0]
}

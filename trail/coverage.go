package trail

import (
	"cmp"
	"fmt"
)

// listedDamage bounds what is kept of a trail that is damaged throughout.
const listedDamage = 20

// Coverage lists what an answer has had to leave out of its selection. The zero value stands for a complete answer.
type Coverage struct {
	// Damage is the first stretches that could not be read, and Damaged the number of all.
	Damage  []*Damage
	Damaged int
	// Unfinished is the record at the end that is still being written, or nil.
	Unfinished *Damage
	// Abandoned counts the selected changes of transactions that a restart cut off. It takes [NeedOutcomes].
	Abandoned int64
	// GoesBack is the first selected transaction that follows one with a higher CSN, or a copy of itself, as in a stretch
	// that was sent again. It takes [NeedChanges]. It is only a cheap hint: package txn has the verdicts.
	GoesBack *Position
	// Spliced is the first transaction of the stretch that [Transaction.MayBeSpliced]. It takes [NeedChanges].
	Spliced *Position
	// Broken is the first transaction that lacks its start or its end though no damage shows, where the
	// records that are lost beside it might have been selected. It takes [NeedChanges].
	Broken *Position
	// Untested counts, by cause, the changes on which the filter could not be tested.
	Untested map[Doubt]int64
	// Undecoded counts, by cause, the selected changes that the job could not make sense of. The job adds them.
	Undecoded map[Doubt]int64
	// PassedOver counts the files that were not read, as their headers show them to lie outside the selection.
	PassedOver int
}

// Add takes in the coverage of another scan.
func (c *Coverage) Add(other Coverage) {
	for _, d := range other.Damage {
		c.AddDamage(d)
	}
	c.Damaged += other.Damaged - len(other.Damage)
	if other.Unfinished != nil {
		c.Unfinished = other.Unfinished
	}
	c.GoesBack = cmp.Or(c.GoesBack, other.GoesBack)
	c.Spliced = cmp.Or(c.Spliced, other.Spliced)
	c.Broken = cmp.Or(c.Broken, other.Broken)
	c.Abandoned += other.Abandoned
	c.PassedOver += other.PassedOver
	for why, n := range other.Untested {
		c.AddUntested(why, n)
	}
	for why, n := range other.Undecoded {
		c.AddUndecoded(why, n)
	}
}

// CheckNames fails if damage has cost changes the name of their table, so that the filter could not
// tell whether to take them. The damage itself may lie before the selection, and so not be in the coverage.
func (c *Coverage) CheckNames() error {
	if n := c.Untested[NameLost]; n > 0 {
		return fmt.Errorf("cannot tell which table %d of the changes belong to, as damage has taken its definition", n)
	}
	return nil
}

// AddDamage counts a damaged stretch.
func (c *Coverage) AddDamage(d *Damage) {
	c.Damaged++
	if len(c.Damage) < listedDamage {
		c.Damage = append(c.Damage, d)
	}
}

// AddUntested counts n changes on which a test could not be made.
func (c *Coverage) AddUntested(why Doubt, n int64) { c.Untested = addDoubt(c.Untested, why, n) }

// AddUndecoded counts n changes that the job could not make sense of.
func (c *Coverage) AddUndecoded(why Doubt, n int64) { c.Undecoded = addDoubt(c.Undecoded, why, n) }

func addDoubt(counts map[Doubt]int64, why Doubt, n int64) map[Doubt]int64 {
	if n == 0 {
		return counts
	}
	if counts == nil {
		counts = map[Doubt]int64{}
	}
	counts[why] += n
	return counts
}

func (c *Coverage) addChunk(chunk *Chunk) {
	if chunk.Damage != nil {
		c.AddDamage(chunk.Damage)
	}
	if chunk.Unfinished != nil {
		c.Unfinished = chunk.Unfinished
	}
	c.Abandoned += chunk.abandoned
	// Equal causes come in runs. Counting by the run spares the one goroutine that merges most updates of the map.
	for rest := chunk.untested; len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run].why == rest[0].why {
			run++
		}
		c.AddUntested(rest[0].why, int64(run))
		rest = rest[run:]
	}
}

// StopAfter is what a merge returns to end the scan with one of the chunk's records.
// What lies after that record is then no part of the coverage. If the filter has failed on it or
// on an earlier one, StopAfter returns that error in place of ErrStop.
func (c *Chunk) StopAfter(last *Record) error {
	end := len(c.Records)
	for end > 0 && c.Records[end-1].Position != last.Position {
		end--
	}
	if c.failure != nil && c.failedAt < end {
		return c.failure
	}
	for n := len(c.untested); n > 0 && c.untested[n-1].record >= end; n-- {
		c.untested = c.untested[:n-1]
	}
	if c.abandoned > 0 {
		c.abandoned = abandonedIn(c.Records[:end])
	}
	c.Damage, c.Unfinished = nil, nil
	return ErrStop
}

func (c *Chunk) countAbandoned() {
	for i := range c.Parts {
		if part := &c.Parts[i]; part.Ending == Abandon {
			c.abandoned += abandonedIn(part.Records)
		}
	}
}

func abandonedIn(records []Record) (n int64) {
	for i := range records {
		if rec := &records[i]; rec.standsForChange() && rec.tx.Ending == Abandon {
			n++
		}
	}
	return n
}

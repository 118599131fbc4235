package trail

import (
	"cmp"
	"time"

	"logdump/trail/format"
)

// Where whole records are cut out of a file, or a file is replaced, every frame stays sound, and the newest file
// has no size in its header to show it. Two signs are left. A transaction lacks its start or its end; or the
// start of one runs into the end of another, which only their times can show.

// MayBeSpliced reports whether it may be the halves of two that a loss has joined, given the header of a file that holds it.
// In the real trail, which is from Oracle, every change has the time of its commit. That is no proof, and says
// nothing of other databases: published output has transactions that last for seconds.
func (tx *Transaction) MayBeSpliced(header *format.Header) bool {
	const oracle, tolerance = 7, Timestamp(time.Second / time.Microsecond)
	if max(tx.LastTime-tx.Time, tx.Time-tx.LastTime) <= tolerance {
		return false
	}
	vendor, _ := header.Field(format.KeyVendor).Number()
	return vendor == oracle
}

// firstSpliced returns the start of the first of those transactions in which the selection may have lost changes, or nil.
func (s Selection) firstSpliced(spliced []*Transaction) *Position {
	for _, tx := range spliced {
		lost := Bounds{FirstCSN: format.ParseCSN(tx.CSN()), Earliest: min(tx.Time, tx.LastTime), Latest: max(tx.Time, tx.LastTime)}
		if !s.isPast(tx.Start) && s.mayTake(lost) {
			return new(tx.Start)
		}
	}
	return nil
}

func (s Selection) isPast(p Position) bool {
	return s.Until != nil && s.Trail.Compare(p, *s.Until) >= 0
}

// isBreak reports whether records are lost between a transaction and the part that follows it.
func isBreak(before *Transaction, after *Part) bool {
	return after.Opens && (before.Ending == CutOff || !after.HasStart)
}

// breakCheck is what the merge knows of the last transaction of the chunks so far.
// It knows none at the scan's start, where a purge may have taken the start of one, nor after damage, which speaks for itself.
type breakCheck struct {
	last    Transaction
	hasLast bool
}

// firstBroken returns the start of the transaction that shows the first break at which the selection may have lost changes, or nil.
func (b *breakCheck) firstBroken(c *Chunk, s Selection) (broken *Position) {
	if n := len(c.Parts); n > 0 {
		if b.hasLast && isBreak(&b.last, &c.Parts[0]) {
			broken = s.brokenBetween(&b.last, c.Parts[0].Transaction)
		}
		for _, i := range c.broken {
			broken = cmp.Or(broken, s.brokenBetween(c.Parts[i-1].Transaction, c.Parts[i].Transaction))
		}
		c.Parts[n-1].CopyTo(&b.last)
		b.hasLast = true
	}
	if c.Damage != nil {
		b.hasLast = false
	}
	return broken
}

func (s Selection) brokenBetween(before, after *Transaction) *Position {
	lost := Bounds{
		FirstCSN: format.ParseCSN(before.CSN()), LastCSN: format.ParseCSN(after.CSN()),
		Earliest: min(before.Time, after.Time), Latest: max(before.Time, after.Time),
	}
	if step, ok := lost.LastCSN.Compare(lost.FirstCSN); ok && step < 0 { // the writer was set back there
		lost.FirstCSN, lost.LastCSN = lost.LastCSN, lost.FirstCSN
	}
	switch {
	case s.isPast(before.End) || !s.mayTake(lost):
		return nil
	case after.HasStart:
		return new(before.Start)
	}
	return new(after.Start)
}

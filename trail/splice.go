package trail

import (
	"time"

	"logdump/trail/format"
)

// Where whole records are cut out of a file, or a file is replaced, the start of one transaction can run into
// the end of another. Every frame is then sound, and in the newest file only the times can show it.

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
		isPast := s.Until != nil && s.Trail.Compare(tx.Start, *s.Until) >= 0
		if !isPast && s.mayTake(lost) {
			return new(tx.Start)
		}
	}
	return nil
}

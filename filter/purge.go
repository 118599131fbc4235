package filter

import (
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
)

// asked is the CSNs and times that a condition asks for, or has as bounds.
type asked struct {
	csns  []format.ParsedCSN
	times []trail.Timestamp
}

// ReachesPurged reports whether the program asks for a CSN or a time before the
// first transaction of a series whose first files are gone.
func (p *Program) ReachesPurged(ctx context.Context, t *trail.Trail) bool {
	if p.include == nil || len(p.include.asked.csns)+len(p.include.asked.times) == 0 || !t.IsSeries() || t.Start().Seqno == 0 {
		return false
	}
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	rec, err := r.StepTo((*trail.Record).Begins, false)
	if err != nil {
		return false // the end, or a failure that is the command's to report
	}
	first, asked := format.ParseCSN(rec.CSN()), p.include.asked
	return slices.ContainsFunc(asked.times, func(at trail.Timestamp) bool { return at < rec.Time() }) ||
		slices.ContainsFunc(asked.csns, func(csn format.ParsedCSN) bool {
			order, _ := first.Compare(csn)
			return order > 0
		})
}

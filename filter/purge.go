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

// ReachesPurged reports whether the program or the selection asks for a CSN or a time
// before the first transaction of a series whose first files are gone.
func (p *Program) ReachesPurged(ctx context.Context, s trail.Selection) bool {
	var asked asked
	if p.include != nil {
		asked = p.include.asked
	}
	for _, end := range []trail.Timestamp{s.Earliest, s.Latest} {
		if end != 0 {
			asked.times = append(slices.Clip(asked.times), end)
		}
	}
	t := s.Trail
	if len(asked.csns)+len(asked.times) == 0 || !t.IsSeries() || t.Start().Seqno == 0 {
		return false
	}
	r := t.Reader(ctx, t.Start())
	defer r.Close()
	rec, err := r.StepTo((*trail.Record).Begins, false)
	if err != nil {
		return false // the end, or a failure that is the command's to report
	}
	first := format.ParseCSN(rec.CSN())
	return slices.ContainsFunc(asked.times, func(at trail.Timestamp) bool { return at < rec.Time() }) ||
		slices.ContainsFunc(asked.csns, func(csn format.ParsedCSN) bool {
			order, _ := first.Compare(csn)
			return order > 0
		})
}

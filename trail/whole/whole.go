// Package whole widens a selection to every change of each transaction that has a match.
package whole

import (
	"context"

	"logdump/trail"
)

// Selection is a selection of whole transactions. A job scans it as any other,
// with at least [trail.NeedChanges], and asks Takes about each part.
type Selection struct {
	trail.Selection
	// large holds the starts of the transactions that have a match, and more than one part.
	large map[trail.Position]bool
}

// Select moves the start of s back to that of its transaction, as far as the
// trail is open. If s has a filter, it then makes a pass in which it tests
// the transactions that are larger than a chunk, as no one worker sees those.
func Select(ctx context.Context, s trail.Selection) (*Selection, error) {
	if first, _ := First(ctx, s); first != nil && s.Trail.Compare(first.Start, s.From.After().Position) < 0 {
		if s.From = first.Cursor(); s.Trail.Compare(first.Start, s.Trail.Start().Position) < 0 {
			s.From = s.Trail.Start()
		}
	}
	w := &Selection{Selection: s, large: map[trail.Position]bool{}}
	if s.Selector() == nil {
		return w, nil
	}
	return w, trail.Run(ctx, s.Scan(trail.NeedChanges), func() trail.Work[[]trail.Position] {
		selector := s.Selector()
		return func(c *trail.Chunk, matched *[]trail.Position) error {
			*matched = (*matched)[:0]
			for i := range c.Parts {
				if part := &c.Parts[i]; !part.Opens || !part.Closes {
					// The job meets the same error, in its place.
					if match, _ := hasMatch(selector, part); match {
						*matched = append(*matched, part.Start)
					}
				}
			}
			return nil
		}
	}, func(_ *trail.Chunk, matched *[]trail.Position) error {
		for _, start := range *matched {
			w.large[start] = true
		}
		return nil
	})
}

// First returns the transaction of the first change of s, filtered or not, and
// where that change starts. It returns nil if the end or damage comes first.
func First(ctx context.Context, s trail.Selection) (*trail.Transaction, trail.Cursor) {
	r := s.Trail.Reader(trail.WithoutProgress(ctx), s.From)
	defer r.Close()
	for r.Need = trail.NeedChanges; ; {
		rec, err := r.Next()
		if err != nil {
			return nil, s.From
		}
		if rec.IsChange() {
			return rec.Transaction().Clone(), rec.Change().Cursor().Before()
		}
	}
}

// Takes reports whether the part's transaction has a change that the worker's selector takes.
func (s *Selection) Takes(selector trail.Selector, part *trail.Part) (bool, error) {
	match, err := hasMatch(selector, part)
	return match || (!part.Opens || !part.Closes) && s.large[part.Start], err
}

// hasMatch tests every change, so that what a filter counts does not depend on where chunks are cut.
func hasMatch(selector trail.Selector, part *trail.Part) (match bool, err error) {
	for change := range part.Changes() {
		taken, err := selector.Takes(change.Record)
		if err != nil {
			return match, err
		}
		match = match || taken
	}
	return match, nil
}

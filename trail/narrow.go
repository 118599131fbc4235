package trail

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail/internal/source"
)

// Whole transactions, the first n and the last n each need a look at the trail before the question's own
// scan. They are turned into a new selection here, so that no job has to know of them.

// largeMatches holds the starts of the transactions that have a selected change and come in several parts.
type largeMatches map[Position]bool

// InSeries returns the same stretch as one of the whole series, so that it can be widened into the neighbouring files.
func (s Selection) InSeries() (Selection, error) {
	if s.Until == nil && s.Trail.HasLaterFile() {
		s.Until = &Position{Seqno: s.Trail.NewestSeqno() + 1}
	}
	series, err := s.Trail.Whole()
	s.Trail = series
	return s, err
}

// WholeTransactions widens a selection to every change of each transaction of which it takes one, as far as
// the trail is open. No one worker sees all of a transaction that is larger than a chunk, so a first pass finds those.
func (s Selection) WholeTransactions(ctx context.Context) (Selection, error) {
	large := largeMatches{}
	var first *Position
	stretch := s
	stretch.Reach = Window
	err := Walk(ctx, stretch.Scan(NeedChanges), func(c *Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			// The first match may move From back. Of the others, widen sees for itself those that lie in one chunk.
			matters := first == nil || part.isPartial()
			if !matters || !part.HasSelected() {
				continue
			}
			large[part.Start] = true
			if first == nil {
				first = new(part.Start)
			}
		}
		if first != nil && !s.Narrows() { // all that follows is selected anyway
			return ErrStop
		}
		return nil
	})
	if first != nil && s.Trail.Compare(*first, s.From.After().Position) < 0 {
		s.From = Between(*first)
		if start := s.Trail.Start(); s.Trail.Compare(*first, start.Position) < 0 {
			s.From = start
		}
	}
	s.whole = &large
	return s, err
}

// widen selects every change of the chunk's transactions that have a match.
func (large largeMatches) widen(c *Chunk) {
	for i := range c.Parts {
		part := &c.Parts[i]
		hasMatch := part.HasSelected() || part.isPartial() && large[part.Start]
		if !hasMatch {
			continue
		}
		for j := range part.Records {
			if rec := &part.Records[j]; rec.IsChange() {
				rec.flags &^= isLeftOut
			}
		}
	}
}

// Unit is what First and Last count.
type Unit uint8

// The units.
const (
	ByChange Unit = iota
	ByTransaction
)

// eachUnit visits the selection's units, each with the stretch that holds it, until visit returns false.
// It returns a position past all that it has met, damage too.
func (s Selection) eachUnit(ctx context.Context, unit Unit, visit func(start, end Position) bool) (past Position, err error) {
	s.Reach, past = Window, s.From.Position
	visited := Position{RBA: NoRBA} // the last transaction, which may have more parts
	err = Walk(ctx, s.Scan(NeedOutcomes), func(c *Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if unit == ByTransaction && part.Start != visited && part.HasSelected() {
				visited = part.Start
				if !visit(part.Start, part.End) {
					return ErrStop
				}
			}
			for j := 0; unit == ByChange && j < len(part.Records); j++ {
				rec := &part.Records[j]
				if rec.CountsAsChange() && !visit(rec.Change().Position, rec.Change().Last().End()) {
					return ErrStop
				}
			}
		}
		if n := len(c.Records); n > 0 {
			past = c.Records[n-1].End()
		}
		if d := c.Damage; d != nil {
			past = Position{d.Seqno, d.RBA + d.Length + 1} // one more, as damage may have no length
		}
		return nil
	})
	return past, err
}

// nth returns the stretch of the selection's nth unit, from 1, or nils if there are fewer.
func (s Selection) nth(ctx context.Context, n int64, unit Unit) (start, end *Position, err error) {
	_, err = s.eachUnit(ctx, unit, func(from, to Position) bool {
		n--
		if n == 0 {
			start, end = new(from), new(to)
		}
		return n > 0
	})
	return start, end, err
}

// First narrows a selection to its first n units, which must be one or more.
func (s Selection) First(ctx context.Context, n int64, unit Unit) (Selection, error) {
	_, end, err := s.nth(WithoutProgress(ctx), n, unit)
	s.Until = cmp.Or(end, s.Until)
	return s, err
}

// maxRecent bounds the starts that Last remembers. For more units than that it reads twice.
var maxRecent int64 = 1 << 20

// Last narrows a selection to its last n units, which must be one or more.
//
// It counts the units in the last file, then in the two before that, then in four, until it has found n.
// It also sets Until, as what is written later would make the result more than n.
func (s Selection) Last(ctx context.Context, n int64, unit Unit) (Selection, error) {
	if err := s.Trail.series.Refresh(); err != nil {
		return s, err
	}
	// These are the files that start inside the stretch, and have yet to be counted.
	files := slices.DeleteFunc(slices.Clone(s.Trail.series.Files), func(m source.Member) bool {
		start := Position{Seqno: m.Seqno}
		return s.Trail.Compare(start, s.From.Position) <= 0 || s.Until != nil && s.Trail.Compare(start, *s.Until) >= 0
	})
	run := s
	for step := 1; ; step *= 2 {
		reachesStart := step > len(files)
		run.From = s.From
		if !reachesStart {
			run.From = Between(Position{Seqno: files[len(files)-step].Seqno})
			files = files[:len(files)-step]
		}
		var recent []Position // the starts of the last units, in a ring
		found, size := int64(0), min(n, maxRecent)
		earlierEnd := run.From.Position // where the next run, of earlier files, is to end
		past, err := run.eachUnit(ctx, unit, func(start, _ Position) bool {
			if found == 0 && s.Trail.Compare(start, earlierEnd) < 0 {
				earlierEnd = start // it began in an earlier file, and is not to be counted again there
			}
			if found < size {
				recent = append(recent, start)
			}
			recent[found%size] = start
			found++
			return true
		})
		s.Until = cmp.Or(s.Until, &past)
		if err != nil || found < n && reachesStart {
			return s, err
		}
		if found < n {
			n -= found
			if run.Until == nil || s.Trail.Compare(earlierEnd, *run.Until) < 0 {
				run.Until = &earlierEnd
			}
			continue
		}

		start := &recent[found%size] // the oldest in the ring
		if n > size {                // the ring was too small
			start, _, err = run.nth(ctx, found-n+1, unit)
		}
		if start != nil && s.Trail.Compare(*start, s.From.After().Position) > 0 {
			s.From = Between(*start)
		}
		return s, err
	}
}

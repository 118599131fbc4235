package trail

import (
	"context"
	"slices"

	"logdump/trail/internal/source"
)

// Whole transactions, the first n and the last n each need a look at the trail before the question's own
// scan. They are turned into a new selection here, so that no job has to know of them.

// largeMatches holds the starts of the transactions that have a selected change and more than one part.
type largeMatches map[Position]bool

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
			if first != nil && !part.isPartial() || !part.HasSelected() {
				continue
			}
			large[part.Start] = true
			if first == nil {
				first = new(part.Start)
			}
		}
		if first != nil && !s.Narrows() {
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

// widen selects all of the parts that have a match.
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

// counter finds one unit after another in the chunks of a scan.
type counter struct {
	unit Unit
	last *Position // the start of the last transaction that was counted
}

// each visits the units that the chunk adds, each with the stretch that holds it, until visit returns false.
func (u *counter) each(c *Chunk, visit func(start, end Position) bool) bool {
	for i := range c.Parts {
		part := &c.Parts[i]
		if u.unit == ByTransaction {
			if !part.HasSelected() || u.last != nil && *u.last == part.Start {
				continue
			}
			u.last = new(part.Start)
			if !visit(part.Start, part.End) {
				return false
			}
			continue
		}
		for j := range part.Records {
			rec := &part.Records[j]
			if rec.CountsAsChange() && !visit(rec.Change().Position, rec.Change().Last().End()) {
				return false
			}
		}
	}
	return true
}

// nth returns the stretch of the selection's nth unit, from 1, and how many there are up to that one.
// If there are fewer, the stretch is that of the last.
func (s Selection) nth(ctx context.Context, n int64, unit Unit) (start, end Position, found int64, err error) {
	s.Reach = Window
	units := counter{unit: unit}
	err = Walk(ctx, s.Scan(NeedOutcomes), func(c *Chunk) error {
		goOn := units.each(c, func(from, to Position) bool {
			start, end = from, to
			found++
			return found < n
		})
		if !goOn {
			return ErrStop
		}
		return nil
	})
	return start, end, found, err
}

// First narrows a selection to its first n units, which must be one or more.
func (s Selection) First(ctx context.Context, n int64, unit Unit) (Selection, error) {
	_, end, found, err := s.nth(WithoutProgress(ctx), n, unit)
	if found == n {
		s.Until = &end
	}
	return s, err
}

// Last narrows a selection to its last n units, which must be one or more. It counts them from the end,
// in runs of files that double. What is written later is no part of the result, which would then have more than n.
func (s Selection) Last(ctx context.Context, n int64, unit Unit) (Selection, error) {
	if err := s.Trail.series.Refresh(); err != nil {
		return s, err
	}
	files := slices.DeleteFunc(slices.Clone(s.Trail.series.Files), func(m source.Member) bool {
		start := Position{Seqno: m.Seqno}
		return s.Trail.Compare(start, s.From.Position) <= 0 || s.Until != nil && s.Trail.Compare(start, *s.Until) >= 0
	})
	run := s
	for step := 1; ; step *= 2 {
		isFirst := step > len(files)
		run.From = s.From
		if !isFirst {
			run.From = Between(Position{Seqno: files[len(files)-step].Seqno})
			files = files[:len(files)-step]
		}
		counts, end, err := run.countByChunk(ctx, unit)
		if err != nil {
			return s, err
		}
		if s.Until == nil {
			s.Until = &end
		}
		for _, p := range slices.Backward(counts) {
			if p.units >= n {
				return s.startAtNth(ctx, p, p.units-n+1, unit)
			}
			n -= p.units
		}
		if isFirst {
			return s, nil
		}
		run = run.endingAt(run.From.Position)
		if len(counts) > 0 {
			run = run.endingAt(counts[0].start) // a unit that began in an earlier file has been counted
		}
	}
}

// endingAt returns the selection without what lies at that position or later.
func (s Selection) endingAt(end Position) Selection {
	if s.Until == nil || s.Trail.Compare(end, *s.Until) < 0 {
		s.Until = &end
	}
	return s
}

// counted is the units of one chunk: where the first starts, and how many they are.
type counted struct {
	start Position
	units int64
}

// countByChunk also returns a position past all that it has met, damage too.
func (s Selection) countByChunk(ctx context.Context, unit Unit) (counts []counted, end Position, err error) {
	s.Reach = Window
	units, end := counter{unit: unit}, s.From.Position
	err = Walk(ctx, s.Scan(NeedOutcomes), func(c *Chunk) error {
		var p counted
		units.each(c, func(start, _ Position) bool {
			if p.units == 0 {
				p.start = start
			}
			p.units++
			return true
		})
		if p.units > 0 {
			counts = append(counts, p)
		}
		if n := len(c.Records); n > 0 {
			end = c.Records[n-1].End()
		}
		if d := c.Damage; d != nil {
			end = Position{d.Seqno, d.RBA + d.Length + 1}
		}
		return nil
	})
	return counts, end, err
}

// startAtNth moves the selection's start up to the nth unit of those counted.
func (s Selection) startAtNth(ctx context.Context, p counted, n int64, unit Unit) (Selection, error) {
	moveUp := func(to Position) {
		if s.Trail.Compare(to, s.From.After().Position) > 0 {
			s.From = Between(to)
		}
	}
	moveUp(p.start)
	start, _, _, err := s.nth(ctx, n, unit)
	moveUp(start)
	return s, err
}

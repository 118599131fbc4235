package compare

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/txn"
)

// side is one of the two trails.
type side struct {
	trail.Selection
	stream  *stream
	changes *changeReader
	hasher  *hasher
	survey  *survey

	// These are of the last find: the transactions that it had to read, and the damage among the CSNs that it sought.
	visited int
	holes   []txn.Span
}

func (s *side) needSurvey(ctx context.Context) (_ *survey, err error) {
	if s.survey == nil {
		s.survey, err = newSurvey(ctx, s.Scan(trail.NeedChanges))
	}
	return s.survey, err
}

// occurrences is where a trail holds one transaction.
type occurrences struct {
	count int
	first trail.Position
	// digest is that of the first, or zero if it was not asked for or is larger than a chunk.
	digest
	wantsDigest bool
}

// lookup is the transactions to find in a trail, by their keys.
type lookup struct {
	found map[uint64]*occurrences
	span  txn.Span
	// each, if set, is told of every occurrence, with its number from 1.
	each func(start trail.Position, nth int)
}

func (l *lookup) add(id *txn.Identity) *occurrences {
	if l.found == nil {
		l.found = map[uint64]*occurrences{}
	}
	key := id.Key()
	o := l.found[key]
	if o == nil {
		o = &occurrences{}
		l.found[key] = o
		l.span.Include(id.CSN)
	}
	return o
}

// find fills in a lookup.
func (s *side) find(ctx context.Context, l *lookup) error {
	if s.visited = 0; l.found == nil {
		return nil
	}
	survey, err := s.needSurvey(ctx)
	if err != nil {
		return err
	}
	s.holes = slices.DeleteFunc(slices.Clone(survey.holes), func(hole txn.Span) bool { return !hole.MayOverlap(l.span) })
	return survey.index.Visit(ctx, l.span, func(part *trail.Part, key uint64) (err error) {
		s.visited++
		o := l.found[key]
		if o == nil {
			return nil
		}
		if o.count++; l.each != nil {
			l.each(part.Start, o.count)
		}
		if o.count == 1 {
			if o.first = part.Start; o.wantsDigest && part.Opens {
				o.digest, err = s.hasher.digest(part, s.changes.selector)
			}
		}
		return err
	})
}

func (s *side) findOne(ctx context.Context, id txn.Identity) (*occurrences, error) {
	var l lookup
	found := l.add(&id)
	return found, s.find(ctx, &l)
}

// mayHide reports whether damage lies where a transaction of the last find would be.
func (s *side) mayHide(csn format.ParsedCSN) bool {
	return slices.ContainsFunc(s.holes, txn.Span{Low: csn, High: csn}.MayOverlap)
}

// shareAny reports whether two trails have a transaction in common.
func shareAny(ctx context.Context, a, b *side) (shared bool, err error) {
	l, batch := lookup{each: func(trail.Position, int) { shared = true }}, usualBatch
	err = a.survey.index.Visit(ctx, txn.Span{}, func(part *trail.Part, _ uint64) error {
		if l.add(new(txn.IdentityOf(part.Transaction))); len(l.found) < batch {
			return nil
		}
		if err := b.find(ctx, &l); err != nil || shared {
			return cmp.Or(err, trail.ErrStop)
		}
		l, batch = lookup{each: l.each}, batchAfter(b.visited, batch)
		return nil
	})
	if err == nil && !shared {
		err = b.find(ctx, &l)
	}
	return shared, err
}

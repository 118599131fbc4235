package compare

import (
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/history"
)

// survey is what it takes to look up any transaction of a trail. It costs a
// pass of its own, and so is made only where two trails differ.
type survey struct {
	index  history.Index
	tables map[string]bool // that have a change
	// holes are the CSNs on either side of each damage. An end is not set where there is none.
	holes []history.Span
}

type surveyed struct {
	span        history.Span
	first, last format.ParsedCSN
}

func newSurvey(ctx context.Context, t *trail.Trail) (*survey, error) {
	s := &survey{index: history.Index{Scan: trail.Scan{Trail: t, From: t.Start(), Need: trail.NeedChanges}}, tables: map[string]bool{}}
	var tables []*[]*trail.Table
	newWorker := func() trail.Work[surveyed] {
		seen := new([]*trail.Table)
		tables = append(tables, seen)
		return func(c *trail.Chunk, r *surveyed) error {
			r.fill(c)
			noteTables(c, seen)
			return nil
		}
	}
	var last format.ParsedCSN
	inHole := false
	err := trail.Run(trail.WithoutProgress(ctx), s.index.Scan, newWorker, func(c *trail.Chunk, r *surveyed) error {
		s.index.Add(c, r.span)
		if r.first.Valid() {
			if inHole {
				s.holes[len(s.holes)-1].High = r.first
			}
			last, inHole = r.last, false
		}
		if c.Damage != nil && !inHole {
			s.holes, inHole = append(s.holes, history.Span{Low: last}), true
		}
		return nil
	})
	for _, seen := range tables {
		for _, table := range *seen {
			if table != nil {
				s.tables[table.Name] = true
			}
		}
	}
	return s, err
}

func (r *surveyed) fill(c *trail.Chunk) {
	*r = surveyed{}
	for i := range c.Parts {
		if part := &c.Parts[i]; part.Commits() {
			csn, _ := part.Identity()
			r.last = format.ParseCSN(csn)
			if r.span.Include(r.last); !r.first.Valid() {
				r.first = r.last
			}
		}
	}
}

func noteTables(c *trail.Chunk, byID *[]*trail.Table) {
	for i := range c.Records {
		if rec := &c.Records[i]; rec.Table != nil && rec.IsChange() {
			for rec.Table.ID >= len(*byID) {
				*byID = append(*byID, nil)
			}
			(*byID)[rec.Table.ID] = rec.Table
		}
	}
}

// mayHide reports whether damage lies where a transaction with that CSN would be.
func (s *survey) mayHide(csn format.ParsedCSN) bool {
	return slices.ContainsFunc(s.holes, history.Span{Low: csn, High: csn}.MayOverlap)
}

// occurrences is where a trail holds one transaction.
type occurrences struct {
	count int
	first trail.Position
}

// side is one of the two trails.
type side struct {
	trail.Selection
	stream  *stream
	survey  *survey
	changes *changeReader
}

func (s *side) surveyed(ctx context.Context) (_ *survey, err error) {
	if s.survey == nil {
		s.survey, err = newSurvey(ctx, s.Trail)
	}
	return s.survey, err
}

// find looks the transactions up by their keys. Each is also told of every occurrence, with its number from 1.
func (s *side) find(ctx context.Context, ids []*history.Identity, each func(start trail.Position, nth int)) (map[uint64]*occurrences, error) {
	found, all, span := make(map[uint64]*occurrences, len(ids)), make([]occurrences, len(ids)), history.Span{}
	for i, id := range ids {
		found[id.Key()] = &all[i]
		span.Include(id.CSN)
	}
	if len(ids) == 0 {
		return found, nil
	}
	survey, err := s.surveyed(ctx)
	if err != nil {
		return nil, err
	}
	return found, survey.index.Visit(ctx, span, func(tx *trail.Transaction, key uint64) error {
		if o := found[key]; o != nil {
			if o.count++; o.count == 1 {
				o.first = tx.Start
			}
			each(tx.Start, o.count)
		}
		return nil
	})
}

// shareAny reports whether two trails have a transaction in common.
func shareAny(ctx context.Context, a, b *side) (shared bool, err error) {
	var ids []*history.Identity
	lookUp := func() error {
		_, err := b.find(ctx, ids, func(trail.Position, int) { shared = true })
		if ids = ids[:0]; err == nil && shared {
			return trail.ErrStop
		}
		return err
	}
	err = a.survey.index.Visit(ctx, history.Span{}, func(tx *trail.Transaction, _ uint64) error {
		if ids = append(ids, new(history.IdentityOf(tx))); len(ids) < largestBatch {
			return nil
		}
		return lookUp()
	})
	if err == nil && !shared {
		_, err = b.find(ctx, ids, func(trail.Position, int) { shared = true })
	}
	return shared, err
}

package compare

import (
	"context"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/txn"
)

// survey is what it takes to look up any transaction of a trail. It costs a
// pass of its own, and so is made only where two trails differ.
type survey struct {
	index  txn.Index
	tables map[string]bool // that have a change
	// holes are the CSNs on either side of each damage. An end is not set where there is none.
	holes []txn.Span
}

// chunkCSNs is those of the transactions that commit in a chunk.
type chunkCSNs struct {
	span        txn.Span
	first, last format.ParsedCSN
}

func newSurvey(ctx context.Context, scan trail.Scan) (*survey, error) {
	s := &survey{index: txn.Index{Scan: scan}, tables: map[string]bool{}}
	var tables []*[]*trail.Table
	newWorker := func() trail.Work[chunkCSNs] {
		seen := new([]*trail.Table)
		tables = append(tables, seen)
		return func(c *trail.Chunk, r *chunkCSNs) error {
			r.fill(c)
			noteTables(c, seen)
			return nil
		}
	}
	var last format.ParsedCSN
	inHole := false
	err := trail.Run(trail.WithoutProgress(ctx), scan, newWorker, func(c *trail.Chunk, r *chunkCSNs) error {
		s.index.Add(c, r.span)
		if r.first.Valid() {
			if inHole {
				s.holes[len(s.holes)-1].High = r.first
			}
			last, inHole = r.last, false
		}
		if c.Damage != nil && !inHole {
			s.holes, inHole = append(s.holes, txn.Span{Low: last}), true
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

func (r *chunkCSNs) fill(c *trail.Chunk) {
	*r = chunkCSNs{}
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

package save

import (
	"context"
	"slices"

	"logdump/trail"
)

// laterDefinitions settles whether damage has swallowed a newer definition of a
// table. Each file defines its tables anew. So nothing was swallowed if the table's
// next definition lies in the next file, and is the same as the one in use.
type laterDefinitions struct {
	ctx   context.Context
	trail *trail.Trail

	// byTable has, by ID, the definitions from the first doubt in a file to the end of the next file.
	byTable map[int][]laterDefinition
	seqno   int
}

type laterDefinition struct {
	trail.Position
	table *trail.Table
}

// confirm reports whether the record's definition is in doubt, and known to be right all the same.
func (l *laterDefinitions) confirm(rec *trail.Record) bool {
	if !rec.DefinitionInDoubt() {
		return false
	}
	if l.byTable == nil || l.seqno != rec.Seqno {
		l.read(rec)
	}
	later := l.byTable[rec.Table.ID]
	next := slices.IndexFunc(later, func(d laterDefinition) bool { return d.Seqno != rec.Seqno || d.RBA > rec.RBA })
	return next >= 0 && later[next].Seqno != rec.Seqno && later[next].table == rec.Table
}

// read ignores errors: what it does not find stays in doubt.
func (l *laterDefinitions) read(from *trail.Record) {
	l.byTable, l.seqno = map[int][]laterDefinition{}, from.Seqno
	whole, err := l.trail.Whole()
	if err != nil {
		return
	}
	next := from.Seqno // becomes the number of the next file
	_ = trail.Walk(trail.WithoutProgress(l.ctx), trail.Scan{Trail: whole, From: from.Cursor()}, func(c *trail.Chunk) error {
		for i := range c.Records {
			rec := &c.Records[i]
			if next == from.Seqno {
				next = rec.Seqno
			}
			if rec.Seqno != next {
				return trail.ErrStop
			}
			if rec.Type == trail.Metadata && rec.Table != nil {
				l.byTable[rec.Table.ID] = append(l.byTable[rec.Table.ID], laterDefinition{rec.Position, rec.Table})
			}
		}
		return nil
	})
}

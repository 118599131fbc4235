package export

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/write/sql"
)

// boundsFault says why a script cannot have all of a transaction.
func (j *job) boundsFault(tx *trail.Transaction) error {
	switch {
	case !tx.HasStart:
		return fmt.Errorf("the start of its transaction is missing; POS %s leaves the transaction out", tx.End)
	case j.Trail.Compare(tx.Start, j.Trail.Start().Position) < 0:
		return fmt.Errorf("its transaction starts at %s, in a file that is not open; OPEN the trail's prefix and POS there, or POS %s to leave it out", tx.Start, tx.End)
	case j.isCut(tx):
		return fmt.Errorf("the cursor cuts its transaction, which starts at %s; POS there, or add WHOLE", tx.Start)
	case tx.Ending == trail.Hidden:
		return errors.New("damage hides the end of its transaction; VERIFY says where and why")
	case j.cutByLimit != nil && *j.cutByLimit == tx.Start:
		return fmt.Errorf("%d RECORDS cuts its transaction, which starts at %s; WHOLE goes on to its end", j.Limit, tx.Start)
	}
	return nil
}

// scriptCheck finds what is wrong with a script as a whole.
type scriptCheck struct {
	*job
	chunks   []trail.Mark // those with changes
	first    trail.Cursor // the start of the first transaction
	catalogs []string
	zones    []sql.Zone
	order    csnOrder

	// The last transaction, and how many of its records are not in the script.
	start, end trail.Position
	lacking    int64
	partial    int64
}

func (s *scriptCheck) merge(c *trail.Chunk, b *batch[statements]) error {
	if len(b.extra.parts) == 0 {
		return nil
	}
	if s.chunks == nil {
		s.first = b.extra.parts[0].tx.Cursor().Before()
	}
	s.catalogs, s.zones = addDistinct(s.catalogs, b.extra.catalogs...), addDistinct(s.zones, b.extra.zones...)
	for i, part := range b.extra.parts {
		if i > 0 || s.chunks == nil || part.tx.Start != s.start {
			s.closeTransaction()
			s.start, s.end, s.lacking = part.tx.Start, part.tx.End, part.tx.Records
			if err := s.order.add(part.tx, &part.id); err != nil {
				return err
			}
		}
		s.lacking -= part.records
	}
	s.chunks = append(s.chunks, c.Mark())
	return nil
}

func (s *scriptCheck) closeTransaction() {
	if s.lacking > 0 {
		s.partial++
	}
}

func (s *scriptCheck) finish(ctx context.Context, outcome *Outcome) error {
	s.closeTransaction()
	outcome.Partial = s.partial
	switch slip := s.renamer.slip(s.Trail); {
	case s.order.first != nil:
		return s.order.refusal(nil)
	case len(s.catalogs) > 1:
		return fmt.Errorf("a script runs in one database, and the selection has tables of %q and %q; choose one with FILTER INCLUDE FILENAME", s.catalogs[0], s.catalogs[1])
	case len(s.zones) > 1:
		return fmt.Errorf("a script runs in one time zone, and the selection has times of %s and %s; export each part on its own", s.zones[0], s.zones[1])
	case slip != "":
		return fmt.Errorf("RENAME %s matches no table that was read, and some would keep their names; correct it or drop it", slip)
	}
	return s.Trail.HiddenLoss(ctx, s.From.Position, s.end)
}

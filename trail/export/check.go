package export

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/sql"
)

// boundsFault says why a script cannot have all of a transaction.
func (j *job) boundsFault(tx *trail.Transaction) error {
	switch {
	case !tx.HasStart:
		return errors.New("the start of its transaction is missing")
	case j.isCut(tx):
		return fmt.Errorf("the cursor cuts its transaction, which starts at %s; POS there, or add WHOLE", tx.Start)
	case tx.Ending == trail.Hidden:
		return errors.New("damage hides the end of its transaction")
	case j.cutByLimit != nil && *j.cutByLimit == tx.Start:
		return fmt.Errorf("%d RECORDS cuts its transaction, which starts at %s; WHOLE goes on to its end", j.Limit, tx.Start)
	}
	return nil
}

// scriptCheck finds what is wrong with a script as a whole.
type scriptCheck struct {
	*job
	chunks   []trail.Mark // those with changes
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
	s.catalogs, s.zones = addDistinct(s.catalogs, b.extra.catalogs...), addDistinct(s.zones, b.extra.zones...)
	for i, part := range b.extra.parts {
		if i > 0 || s.chunks == nil || part.tx.Start != s.start {
			s.closeTransaction()
			s.start, s.end, s.lacking = part.tx.Start, part.tx.End, part.tx.Records
			if err := s.order.add(part.tx, part.csn); err != nil {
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
	switch outcome.Partial = s.partial; {
	case s.order.first != nil:
		return s.order.refusal(nil)
	case len(s.catalogs) > 1:
		return fmt.Errorf("a script runs in one database, and the selection has tables of %q and %q; choose one with FILTER INCLUDE FILENAME", s.catalogs[0], s.catalogs[1])
	case len(s.zones) > 1:
		return fmt.Errorf("a script runs in one time zone, and the selection has times of %s and %s; export each part on its own", s.zones[0], s.zones[1])
	case len(outcome.UnusedRenames) > 0 && s.renamer.missed.Load():
		// Were it a slip, the script would run on the source's own tables.
		return fmt.Errorf("RENAME %s matches no table of the selection, and some would keep their names; correct it or drop it", outcome.UnusedRenames[0])
	}
	return s.Trail.HiddenLoss(ctx, s.From.Position, s.end)
}

// maxSharing bounds the transactions of one CSN that are remembered.
const maxSharing = 100_000

// csnOrder finds the first stretch in which the CSN goes back or a transaction
// comes again. Several transactions may share a CSN, as on RAC.
type csnOrder struct {
	highest format.ParsedCSN
	top     trail.Transaction // the first one with that CSN
	sharing map[string]bool   // the ids of the others
	// first and last are the ends of the stretch.
	first, last *trail.Transaction
}

// add returns the refusal once the stretch has ended.
func (o *csnOrder) add(tx *trail.Transaction, csn format.ParsedCSN) error {
	order, comparable := csn.Compare(o.highest)
	switch {
	case !csn.Valid():
	case (order > 0 || !comparable) && o.first != nil:
		return o.refusal(tx)
	case order > 0 || !comparable:
		o.highest, o.sharing = csn, nil
		tx.CopyTo(&o.top)
	case order < 0 || o.comesAgain(tx.ID()):
		if o.last = tx.Clone(); o.first == nil {
			o.first = o.last
		}
	case o.first != nil:
		return o.refusal(tx)
	}
	return nil
}

func (o *csnOrder) comesAgain(id string) bool {
	if id == "" {
		return false
	}
	if id == o.top.ID() || o.sharing[id] {
		return true
	}
	if o.sharing == nil {
		o.sharing = map[string]bool{}
	}
	if len(o.sharing) < maxSharing {
		o.sharing[id] = true
	}
	return false
}

func (o *csnOrder) refusal(next *trail.Transaction) error {
	advice := "export what comes before them with n RECORDS"
	if next != nil {
		advice += fmt.Sprintf(", and the rest after POS %s", next.Start)
	}
	return fmt.Errorf("the CSN goes back: the transactions from %s (CSN %s) to %s (CSN %s) follow CSN %s at %s, so a script might apply changes twice or out of order. VERIFY says which; %s",
		o.first.Start, o.first.CSN(), o.last.Start, o.last.CSN(), o.top.CSN(), o.top.Start, advice)
}

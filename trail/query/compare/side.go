package compare

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// side is one of the two trails, as a stream of the transactions that commit.
type side struct {
	trail   *trail.Trail
	scanner *trail.Scanner[digested]
	account *txn.Account
	changes *changeReader
	survey  *survey // nil until it is needed; see join.surveyOf
	// passesOver says that the stream leaves out files.
	passesOver bool

	// head is the current transaction, or nil at the end.
	head    *committed
	highest format.ParsedCSN // up to the head
	// begun is the CSN of the last transaction after the head, if that does not commit. The writer has got that far.
	begun format.ParsedCSN
	// hasMet says that a transaction before the head is known to be in the other trail too.
	hasMet bool
	// otherStart is where this trail has the other's first transaction, if that has been sought and found.
	otherStart     *trail.Position
	hasSoughtStart bool

	current committed // what head points to; its digest grows part by part
	chunk   *trail.Chunk
	parts   digested
	next    int // in parts
}

// committed is what the join needs of a transaction. It is valid until its side advances.
type committed struct {
	*txn.Entry
	digest
	start trail.Position
	time  trail.Timestamp
}

// digested has an entry and a digest for each part of a chunk.
type digested struct {
	entries txn.Entries
	digests []digest
}

func openSide(ctx context.Context, s trail.Selection, settings row.Settings, byValue *atomic.Bool) (*side, error) {
	s.From = s.Trail.Start()
	changes, err := newChangeReader(ctx, s, settings)
	if err != nil {
		return nil, err
	}
	newWorker := func() trail.Work[digested] {
		h := &hasher{byValue: byValue, decoder: row.NewDecoder(settings), test: s.NewTest()}
		return h.digestChunk
	}
	scanner := trail.Start(ctx, s.Scan(trail.NeedChanges), newWorker)
	return &side{
		trail:      s.Trail,
		scanner:    scanner,
		account:    txn.NewAccountWithin(ctx, s.Trail),
		changes:    changes,
		passesOver: scanner.Coverage().PassedOver > 0,
	}, nil
}

func (s *side) close() {
	s.scanner.Close()
	s.changes.reader.Close()
}

func (s *side) isBefore(a, b trail.Position) bool { return s.trail.Compare(a, b) < 0 }

// advance moves the head to the next transaction.
func (s *side) advance() error {
	s.head = nil
	for {
		if s.next == len(s.parts.entries) {
			err := s.nextChunk()
			if err == io.EOF {
				return nil
			}
			if err != nil {
				return err
			}
			continue
		}
		part := &s.chunk.Parts[s.next]
		entry, sum := &s.parts.entries[s.next], s.parts.digests[s.next]
		s.next++
		if !part.Opens {
			sum = s.current.followedBy(sum)
		}
		s.current.digest = sum
		if !part.Commits() {
			s.begun = entry.CSN
			continue
		}
		s.begun = format.ParsedCSN{}
		if !entry.CSN.Valid() {
			return noCSNError(fmt.Sprintf("%s of %s", part.Start, part.Records[0].File().Path))
		}
		s.current.Entry = entry
		s.current.start, s.current.time = part.Start, part.Time
		if entry.Fate == txn.Whole {
			s.highest = entry.CSN
		}
		s.head = &s.current
		return nil
	}
}

func (s *side) nextChunk() error {
	chunk, parts, err := s.scanner.Next()
	if err != nil {
		return err
	}
	s.chunk, s.parts = chunk, *parts
	s.next = 0
	return s.account.Judge(chunk, parts.entries)
}

// survey is what it takes to look up any transaction of a trail, selected or not.
// It costs a pass of its own, and so is made only when the other trail has a transaction out of step.
type survey struct {
	*txn.Account
	// first is the first transaction that commits. Its CSN is not Valid if none does.
	first     txn.Identity
	firstTime trail.Timestamp
	// highest and latest are the CSN and the time of the last that is in order.
	highest format.ParsedCSN
	latest  trail.Timestamp
	tables  map[string]bool // that have a change
	// holes are the CSNs on either side of each damage. An end is not set where no transaction lies on that side.
	holes []txn.Span
}

// newSurvey reads all of a trail, and calls secondCopy for each transaction with that fate.
func newSurvey(ctx context.Context, t *trail.Trail, secondCopy func(*txn.Identity)) (*survey, error) {
	s := &survey{Account: txn.NewAccountWithin(ctx, t), tables: map[string]bool{}}
	var seen trail.PerTable[bool]
	var last format.ParsedCSN
	inHole := false
	_, err := s.Walk(trail.WithoutProgress(ctx), trail.All(t).Scan(trail.NeedChanges), func(c *trail.Chunk, entries txn.Entries) error {
		for i := range c.Records {
			if rec := &c.Records[i]; rec.Table != nil && rec.IsChange() && !*seen.At(rec.Table) {
				*seen.At(rec.Table) = true
				s.tables[rec.Table.Name] = true
			}
		}
		for i := range c.Parts {
			part, e := &c.Parts[i], &entries[i]
			if !part.Commits() || !e.CSN.Valid() {
				continue
			}
			if !s.first.CSN.Valid() {
				s.first, s.firstTime = e.Identity, part.Time
			}
			switch e.Fate {
			case txn.Whole:
				s.highest, s.latest = e.CSN, part.Time
			case txn.SecondCopy:
				secondCopy(&e.Identity)
			}
			if inHole {
				s.holes[len(s.holes)-1].High = e.CSN
			}
			last, inHole = e.CSN, false
		}
		if c.Damage != nil && !inHole {
			s.holes = append(s.holes, txn.Span{Low: last})
			inHole = true
		}
		return nil
	})
	return s, err
}

// mayHide reports whether damage lies where a transaction would be.
func (s *survey) mayHide(csn format.ParsedCSN) bool {
	return slices.ContainsFunc(s.holes, txn.Span{Low: csn, High: csn}.MayOverlap)
}

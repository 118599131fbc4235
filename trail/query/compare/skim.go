package compare

import (
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/txn"
)

// maxSharing bounds the transactions with one CSN whose ids a worker compares with each other.
const maxSharing = 32

// orderly is what a worker finds in a chunk whose transactions are all whole, in order, and different.
type orderly struct {
	txn.Span
	// highestFrom is the index of the first part with the highest CSN. It is 0 for a chunk that is not orderly.
	highestFrom int
}

// skim is an account's Walk through all of a trail, at about the cost of a count.
//
// Nearly every chunk is orderly and follows the one before, so that all its transactions are whole. If
// spanSuffices agrees, visit and the account get only the chunk's first transaction and those with its highest CSN.
// The account can still find the others, as it keeps only a chunk's span of CSNs, and reads the chunk again.
func skim(ctx context.Context, t *trail.Trail, account *txn.Account, spanSuffices func(*trail.Chunk, txn.Span) bool, visit func(*trail.Chunk, txn.Entries) error) error {
	var entries txn.Entries
	var highest format.ParsedCSN
	newWorker := func() trail.Work[orderly] { return findOrderly }
	_, err := trail.Read(ctx, trail.All(t).Scan(trail.NeedChanges), newWorker, func(c *trail.Chunk, o *orderly) error {
		if o.highestFrom > 0 && isBelow(highest, o.Low) && spanSuffices(c, o.Span) {
			c = new(*c)
			c.Parts = slices.Concat(c.Parts[:1], c.Parts[o.highestFrom:])
		}
		entries.Fill(c)
		if err := account.Judge(c, entries); err != nil {
			return err
		}
		for _, e := range entries {
			if e.Fate == txn.Whole && e.CSN.Valid() {
				highest = e.CSN
			}
		}
		return visit(c, entries)
	})
	return err
}

func findOrderly(c *trail.Chunk, result *orderly) error {
	*result = orderly{}
	var o orderly
	for i := range c.Parts {
		part := &c.Parts[i]
		if !part.Opens || !part.Commits() {
			return nil
		}
		csn := format.ParseCSN(part.Records[0].Tokens().Text(format.TokenCSN))
		order, ok := csn.Compare(o.High)
		switch {
		case i == 0:
			o.Low, o.High = csn, csn
		case !ok || order < 0:
			return nil
		case order > 0:
			o.High, o.highestFrom = csn, i
		case i-o.highestFrom > maxSharing || hasID(c.Parts[o.highestFrom:i], part.ID()):
			return nil
		}
	}
	*result = o
	return nil
}

func hasID(parts []trail.Part, id string) bool {
	return slices.ContainsFunc(parts, func(part trail.Part) bool { return part.ID() == id })
}

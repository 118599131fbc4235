// Package countby finds the commonest values of columns.
package countby

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"logdump/filter"
	"logdump/filter/internal/keys"
	"logdump/trail"
	"logdump/trail/row"
)

// The limits on the different values, all of which are kept in memory.
const (
	MaxValues = 2_000_000
	MaxBytes  = 512 << 20
)

// ErrTooMany is returned past a limit.
var ErrTooMany = errors.New("there are more than 2 million different values, or more than 512 MB of them; narrow the count")

// Totals is changes, their records, and the bytes of their data. The last two include what a restart abandoned.
type Totals struct{ Changes, Records, Bytes int64 }

func (t *Totals) add(other Totals) {
	t.Changes += other.Changes
	t.Records += other.Records
	t.Bytes += other.Bytes
}

// Group is the changes that have the same values.
type Group struct {
	Values []row.Value
	Totals
}

// Counter adds up changes by their values. The zero value is empty.
type Counter struct {
	// Total is of all the changes that have the values.
	Total Totals

	values keys.Set
	totals []Totals // by the number in values
}

// found is what a chunk holds: the encoded values of its changes, one after another.
type found struct {
	encoded []byte
	changes []foundChange
	// lacking counts the changes whose values cannot be told.
	lacking trail.Coverage
}

type foundChange struct {
	end int // in encoded
	Totals
}

// Count adds the selected changes, by the operands that the program Reads.
func (c *Counter) Count(ctx context.Context, s trail.Selection, program *filter.Program) (trail.Coverage, error) {
	var lacking trail.Coverage
	newWorker := func() trail.Work[found] { return worker(program.NewReader()) }
	coverage, err := trail.Read(ctx, s.Scan(trail.NeedOutcomes), newWorker, func(_ *trail.Chunk, f *found) error {
		lacking.Add(f.lacking)
		start := 0
		for _, change := range f.changes {
			number := c.values.Add(f.encoded[start:change.end])
			if number == len(c.totals) {
				if number == MaxValues || c.values.Size() > MaxBytes {
					return ErrTooMany
				}
				c.totals = append(c.totals, Totals{})
			}
			c.totals[number].add(change.Totals)
			c.Total.add(change.Totals)
			start = change.end
		}
		return nil
	})
	coverage.Add(lacking)
	return coverage, err
}

func worker(read filter.Reader) trail.Work[found] {
	return func(chunk *trail.Chunk, f *found) error {
		*f = found{encoded: f.encoded[:0], changes: f.changes[:0]}
		for change := range chunk.Changes() {
			if !change.Selected() {
				continue
			}
			values, doubt, err := read(change)
			if err != nil {
				return err
			}
			if doubt != "" {
				f.lacking.AddUntested(doubt, 1)
			}
			if values != nil {
				f.encoded = appendEncoded(f.encoded, values)
				f.changes = append(f.changes, foundChange{len(f.encoded), totalsOf(change)})
			}
		}
		return nil
	}
}

func totalsOf(change trail.Change) Totals {
	totals := Totals{Records: 1, Bytes: int64(change.Len())}
	if change.Second != nil {
		totals.add(Totals{Records: 1, Bytes: int64(change.Second.Len())})
	}
	if change.Transaction().Ending != trail.Abandon {
		totals.Changes = 1
	}
	return totals
}

// appendEncoded writes each value as its kind, its length and its bytes.
func appendEncoded(dst []byte, values []row.Value) []byte {
	for i := range values {
		dst = append(dst, byte(values[i].Kind))
		dst = binary.AppendUvarint(dst, uint64(len(values[i].Bytes)))
		dst = append(dst, values[i].Bytes...)
	}
	return dst
}

func decode(encoded []byte) (values []row.Value) {
	for len(encoded) > 0 {
		length, size := binary.Uvarint(encoded[1:])
		end := 1 + size + int(length)
		values = append(values, row.Value{Kind: row.Kind(encoded[0]), Bytes: encoded[1+size : end]})
		encoded = encoded[end:]
	}
	return values
}

// Len returns the number of groups.
func (c *Counter) Len() int { return len(c.totals) }

// Top returns the n groups with most changes. Among equals, the one met first comes first.
func (c *Counter) Top(n int) []Group {
	order := func(a, b int) int { return cmp.Or(cmp.Compare(c.totals[b].Changes, c.totals[a].Changes), a-b) }
	var best []int
	least := int64(-1) // that a later group must beat
	for number, totals := range c.totals {
		if totals.Changes <= least {
			continue
		}
		best = append(best, number)
		if len(best) == 2*n {
			slices.SortFunc(best, order)
			best = best[:n]
			least = c.totals[best[n-1]].Changes
		}
	}
	slices.SortFunc(best, order)
	groups := make([]Group, min(n, len(best)))
	for i := range groups {
		groups[i] = Group{decode(c.values.Key(best[i])), c.totals[best[i]]}
	}
	return groups
}

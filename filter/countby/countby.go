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
var ErrTooMany = errors.New("there are more than 2 million different values, or more than 512 MB of them; narrow the count with FILTER or WHERE")

// Totals is records, and the bytes of their data.
type Totals struct{ Records, Bytes int64 }

func (t *Totals) add(other Totals) { t.Records, t.Bytes = t.Records+other.Records, t.Bytes+other.Bytes }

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
}

type foundChange struct {
	end int // in encoded
	Totals
}

// Count adds the changes that the matchers pass, by the operands that their
// program Reads. It calls visit with each chunk, for what lies between them.
func (c *Counter) Count(ctx context.Context, scan trail.Scan, newMatcher func() *filter.Matcher, visit func(*trail.Chunk)) error {
	newWorker := func() trail.Work[found] { return worker(newMatcher()) }
	return trail.Run(ctx, scan, newWorker, func(chunk *trail.Chunk, f *found) error {
		visit(chunk)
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
}

func worker(m *filter.Matcher) trail.Work[found] {
	return func(chunk *trail.Chunk, f *found) error {
		f.encoded, f.changes = f.encoded[:0], f.changes[:0]
		for change := range chunk.Changes() {
			values, err := m.Read(change)
			if err != nil {
				return err
			} else if values == nil {
				continue
			}
			for i := range values {
				f.encoded = append(binary.AppendUvarint(append(f.encoded, byte(values[i].Kind)), uint64(len(values[i].Bytes))), values[i].Bytes...)
			}
			totals := Totals{1, int64(change.Len())}
			if change.Second != nil {
				totals.add(Totals{1, int64(change.Second.Len())})
			}
			f.changes = append(f.changes, foundChange{len(f.encoded), totals})
		}
		return nil
	}
}

func decode(encoded []byte) (values []row.Value) {
	for len(encoded) > 0 {
		length, size := binary.Uvarint(encoded[1:])
		end := 1 + size + int(length)
		values, encoded = append(values, row.Value{Kind: row.Kind(encoded[0]), Bytes: encoded[1+size : end]}), encoded[end:]
	}
	return values
}

// Len returns the number of groups.
func (c *Counter) Len() int { return len(c.totals) }

// Top returns the n groups with most records. Among equals, the one met first comes first.
func (c *Counter) Top(n int) []Group {
	order := func(a, b int) int { return cmp.Or(cmp.Compare(c.totals[b].Records, c.totals[a].Records), a-b) }
	var best []int
	least := int64(0) // that a later group must beat
	for number, totals := range c.totals {
		if totals.Records <= least {
			continue
		}
		if best = append(best, number); len(best) == 2*n {
			slices.SortFunc(best, order)
			best = best[:n]
			least = c.totals[best[n-1]].Records
		}
	}
	slices.SortFunc(best, order)
	groups := make([]Group, min(n, len(best)))
	for i := range groups {
		groups[i] = Group{decode(c.values.Key(best[i])), c.totals[best[i]]}
	}
	return groups
}

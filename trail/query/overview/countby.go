package overview

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
)

// The limits on the different values, all of which are kept in memory.
const (
	MaxValues     = 2_000_000
	maxValueBytes = 512 << 20
)

// ErrTooManyValues is returned past a limit.
var ErrTooManyValues = errors.New("there are more than 2 million different values, or more than 512 MB of them; narrow the count")

// ValueGroup is the changes that have the same values. Its records and bytes include what a restart abandoned.
type ValueGroup struct {
	Values []row.Value
	Volume
}

// ValueCounter adds up changes by their values. The zero value is empty.
type ValueCounter struct {
	// Total is of all the changes that have the values.
	Total Volume
	// Without counts the changes that lack one, as their table or their operation has no such column or image.
	Without int64

	values row.KeySet
	totals []Volume // by the number in values
}

// chunkValues is what a chunk holds: the encoded values of its changes, one after another.
type chunkValues struct {
	encoded []byte
	changes []valuedChange
	// untested counts the changes whose values cannot be told.
	untested trail.Coverage
	without  int64 // see ValueCounter.Without
}

type valuedChange struct {
	end int // in encoded
	Volume
}

// Count adds the selected changes, by the operands that the program Reads.
func (c *ValueCounter) Count(ctx context.Context, s trail.Selection, program *filter.Program) (trail.Coverage, error) {
	var untested trail.Coverage
	newWorker := func() trail.Work[chunkValues] { return readValues(program.NewReader()) }
	coverage, err := trail.Read(ctx, s.Scan(trail.NeedOutcomes), newWorker, func(_ *trail.Chunk, f *chunkValues) error {
		untested.Add(f.untested)
		c.Without += f.without
		start := 0
		for _, change := range f.changes {
			number := c.values.Add(f.encoded[start:change.end])
			if number == len(c.totals) {
				if number == MaxValues || c.values.Size() > maxValueBytes {
					return ErrTooManyValues
				}
				c.totals = append(c.totals, Volume{})
			}
			c.totals[number].Add(change.Volume)
			c.Total.Add(change.Volume)
			start = change.end
		}
		return nil
	})
	coverage.Add(untested)
	return coverage, err
}

func readValues(read filter.Reader) trail.Work[chunkValues] {
	return func(chunk *trail.Chunk, f *chunkValues) error {
		*f = chunkValues{encoded: f.encoded[:0], changes: f.changes[:0]}
		for change := range chunk.Changes() {
			if !change.Selected() {
				continue
			}
			values, doubt, err := read(change)
			if err != nil {
				return err
			}
			if doubt != "" {
				f.untested.AddUntested(doubt, 1)
			}
			if values != nil {
				f.encoded = appendEncoded(f.encoded, values)
				f.changes = append(f.changes, valuedChange{len(f.encoded), volumeOf(change)})
			} else if doubt == "" && change.Transaction().Ending != trail.Abandon {
				f.without++
			}
		}
		return nil
	}
}

func volumeOf(change trail.Change) (v Volume) {
	v.addRecord(change.Record)
	if change.Second != nil {
		v.addRecord(change.Second)
	}
	if change.Transaction().Ending != trail.Abandon {
		v.Changes = 1
	}
	return v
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

func decodeValues(encoded []byte) (values []row.Value) {
	for len(encoded) > 0 {
		length, size := binary.Uvarint(encoded[1:])
		end := 1 + size + int(length)
		values = append(values, row.Value{Kind: row.Kind(encoded[0]), Bytes: encoded[1+size : end]})
		encoded = encoded[end:]
	}
	return values
}

// Len returns the number of groups.
func (c *ValueCounter) Len() int { return len(c.totals) }

// Top returns the n groups with most changes. Among equals, the one met first comes first.
func (c *ValueCounter) Top(n int) []ValueGroup {
	order := func(a, b int) int { return cmp.Or(cmp.Compare(c.totals[b].Changes, c.totals[a].Changes), a-b) }
	var best []int
	least := int64(-1) // the number of changes that a later group must beat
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
	groups := make([]ValueGroup, min(n, len(best)))
	for i := range groups {
		groups[i] = ValueGroup{decodeValues(c.values.Key(best[i])), c.totals[best[i]]}
	}
	return groups
}

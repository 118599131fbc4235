package analyze

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"logdump/trail"
)

// Counter counts the records of one or more trails.
type Counter struct {
	// NewSelector is called for each goroutine.
	NewSelector func() trail.Selector
	// Interval, if set, also counts by slices of time, one of which starts at Origin.
	Interval time.Duration
	Origin   trail.Timestamp
	// FileDone is called for each file, in order.
	FileDone func(FileCount) error

	counts Counts
	blocks map[blockKey]*Tally
	slices map[int64]*Slice
}

// FileCount is what one file holds.
type FileCount struct {
	Path       string
	Records    int64
	Damages    Damages
	Unfinished *trail.Damage
}

// Counts is the result of counting.
type Counts struct {
	Files int
	// Total is all records, and Changes those that belong to transactions.
	Total, Changes Tally
	Blocks         []Block  // by name
	Slices         []*Slice // by time
	// Transactions counts the changes that begin one. TablesTouched is the sum of their numbers of tables.
	Transactions, TablesTouched int64
	Suppressed                  int64
}

// Block is the records of one name: a table's changes, or everything else.
type Block struct {
	Name    string
	Changes bool
	*Tally
}

type blockKey struct {
	name    string
	changes bool
}

// Slice is the records of one interval.
type Slice struct {
	From, To       trail.Timestamp
	Total, Changes Tally
}

// Count adds the trail's records from the cursor on, a file on each core.
func (c *Counter) Count(ctx context.Context, t *trail.Trail, from trail.Cursor) error {
	if c.blocks == nil {
		c.blocks, c.slices = map[blockKey]*Tally{}, map[int64]*Slice{}
	}
	var open map[string]bool // the tables of a transaction that goes on in the next file
	newWork := func() func(*trail.Reader) (*fileResult, error) {
		return (&fileCounter{selector: c.NewSelector(), interval: c.Interval.Microseconds(), origin: c.Origin}).count
	}
	return trail.EachFile(ctx, t, from, newWork, func(f *fileResult) error {
		open = c.joinTransactions(open, f)
		c.merge(f)
		return c.FileDone(f.FileCount)
	})
}

// joinTransactions counts the tables that a transaction from an earlier file
// touches in this one, and returns those of the one that this file leaves open.
func (c *Counter) joinTransactions(open map[string]bool, f *fileResult) map[string]bool {
	for _, name := range f.head {
		if open != nil && !open[name] {
			open[name] = true
			c.counts.TablesTouched++
		}
	}
	if f.begins {
		return f.tail
	}
	return open
}

func (c *Counter) merge(f *fileResult) {
	c.counts.Files++
	c.counts.Transactions += f.transactions
	c.counts.TablesTouched += f.touches
	c.counts.Suppressed += f.suppressed
	for _, g := range f.byName {
		key := blockKey{g.name, g.name != "" && g.ioType.IsChange()}
		if g.ioType == trail.FileHeader {
			key.name = trail.FileHeaderName
		}
		entry(c.blocks, key).add(g.group)
		g.addTo(&c.counts.Total, &c.counts.Changes)
		f.Records += g.records
	}
	for key, v := range f.bySlice {
		slice := entry(c.slices, key.slice)
		group{key.recordKind, *v}.addTo(&slice.Total, &slice.Changes)
	}
}

func (g group) addTo(total, changes *Tally) {
	total.add(g)
	if g.ioType.IsChange() {
		changes.add(g)
	}
}

// entry returns a map's value for a key, which it makes if there is none.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}

// Counts returns the totals so far.
func (c *Counter) Counts() *Counts {
	counts := c.counts
	for key, tally := range c.blocks {
		counts.Blocks = append(counts.Blocks, Block{key.name, key.changes, tally})
	}
	rank := map[bool]int{false: 0, true: 1}
	slices.SortFunc(counts.Blocks, func(a, b Block) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(rank[a.Changes], rank[b.Changes]))
	})
	length := trail.Timestamp(c.Interval.Microseconds())
	for _, n := range slices.Sorted(maps.Keys(c.slices)) {
		slice := c.slices[n]
		slice.From = c.Origin + trail.Timestamp(n)*length
		slice.To, counts.Slices = slice.From+length, append(counts.Slices, slice)
	}
	return &counts
}

// Tables returns the blocks of changes, heaviest first.
func (c *Counts) Tables() []Block {
	tables := slices.DeleteFunc(slices.Clone(c.Blocks), func(b Block) bool { return !b.Changes })
	slices.SortStableFunc(tables, func(a, b Block) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return tables
}

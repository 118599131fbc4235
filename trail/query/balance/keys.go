package balance

import (
	"bytes"
	"hash/crc32"
	"strings"
	"sync"
	"sync/atomic"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// reading is what a record shows of its table's fitness for ranges.
type reading struct {
	obstacle obstacle
	hasKey   bool
	bucket   uint8 // of the key
}

// key is a table's key columns.
type key struct {
	known   bool
	indexes []int
	names   []string
	crc     *crc32.Table
	// skip is set once the table is sure to get no ranges, so that workers need not read its keys.
	skip atomic.Bool
}

// keyFinder finds the keys of one trail's tables for all workers. It keeps
// nothing else of a definition, as thousands of wide tables would take much memory.
type keyFinder struct {
	mutex   sync.Mutex
	decoder *row.Decoder
	known   trail.TableCache[*key]
	// skip says that no table is to get ranges.
	skip bool
}

func (f *keyFinder) of(rec *trail.Record) *key {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	k, ok := f.known.Get(rec.Table)
	if ok {
		return k
	}
	k = &key{crc: crc32.MakeTable(crc32.Castagnoli)}
	k.skip.Store(f.skip)
	if def, err := rec.Table.Definition(); err == nil {
		k.known = true
		for i, column := range def.Columns {
			if column.Key {
				k.indexes = append(k.indexes, i)
				k.names = append(k.names, strings.Clone(column.Name))
			}
		}
	} else if schema, _ := f.decoder.Schema(rec); schema != nil {
		k.known, k.indexes = true, schema.Keys
		for _, i := range schema.Keys {
			k.names = append(k.names, schema.Name(i))
		}
	}
	f.known.Put(rec.Table, k)
	return k
}

// newWorker gives a reading for each record of each part.
func (f *keyFinder) newWorker() trail.Work[[]reading] {
	var keys trail.TableCache[*key]
	return func(c *trail.Chunk, result *[]reading) error {
		readings := (*result)[:0]
		for i := range c.Parts {
			records := c.Parts[i].Records
			for j := range records {
				var r reading
				if rec := &records[j]; changesTable(rec) {
					k, ok := keys.Get(rec.Table)
					if !ok {
						k = f.of(rec)
						keys.Put(rec.Table, k)
					}
					r = k.read(rec)
				}
				readings = append(readings, r)
			}
		}
		*result = readings
		return nil
	}
}

func (k *key) read(rec *trail.Record) reading {
	switch {
	case rec.Type == trail.Truncate:
		return reading{obstacle: truncated}
	case k.skip.Load(), rec.Type == trail.LargeObject: // a large object goes to the range of its row
		return reading{}
	case rec.Type.IsKeyUpdate():
		return reading{obstacle: keyUpdated}
	case rec.Type == trail.SequenceOp:
		return reading{obstacle: sequence}
	case !k.known:
		return reading{obstacle: keyUnknown}
	case len(k.indexes) == 0:
		return reading{obstacle: noKey}
	}
	before, after, err := rec.ColumnLists()
	if err != nil || !rec.HasColumns() {
		return reading{obstacle: keyUnreadable}
	}
	// The scan pairs the halves of an update unless their keys differ, or the second is yet to be written.
	isLoneBefore := after == nil && rec.Type.IsUpdate() && rec.Change().Second == nil
	if isLoneBefore && rec.End() != rec.Transaction().End {
		return reading{obstacle: keyUpdated}
	}
	bucket, found := k.bucket(before, after, rec.File().ColumnOrder().Swapper())
	return reading{obstacle: found, hasKey: found == none, bucket: bucket}
}

// bucket hashes the key in a change's column lists, or says why no range can go by it.
// The hash has no random seed, so that plans repeat.
func (k *key) bucket(before, after []byte, swap format.Swapper) (uint8, obstacle) {
	if after == nil {
		before, after = nil, before
	}
	// Most keys start their rows, and can be compared and hashed in one piece.
	if whole := k.atStartOf(after, swap); whole != nil && (before == nil || bytes.HasPrefix(before, whole)) {
		return uint8(crc32.Checksum(whole, k.crc)), none
	}
	const nullFlag = valueAt - 2 // two bytes
	var hash uint32
	var column, old []byte
	afterAt, beforeAt := 0, 0
	for _, index := range k.indexes {
		column, afterAt = findColumn(after, afterAt, index, swap)
		old, beforeAt = findColumn(before, beforeAt, index, swap)
		if column == nil {
			column = old
		}
		switch {
		case old != nil && !bytes.Equal(column, old):
			return 0, keyUpdated
		case len(column) < valueAt || column[nullFlag] != column[nullFlag+1]:
			return 0, keyUnreadable
		case column[nullFlag] != 0:
			return 0, nullKey
		}
		hash = crc32.Update(hash, k.crc, column)
	}
	return uint8(hash), none
}

// A column is its index and its length, then two equal bytes that are 0 unless it is NULL, and then its value.
const valueAt = format.FieldPrefix + 2

// atStartOf returns the key's columns if a list starts with them, and none is NULL.
func (k *key) atStartOf(list []byte, swap format.Swapper) []byte {
	end := 0
	for _, index := range k.indexes {
		if end+valueAt > len(list) {
			return nil
		}
		head := (*[valueAt]byte)(list[end:])
		length := swap.Int(head[2:])
		end += format.FieldPrefix + length
		hasValue := length >= 2 && swap.Int(head[format.FieldPrefix:]) == 0
		if swap.Int(head[:]) != index || !hasValue || end > len(list) {
			return nil
		}
	}
	return list[:end]
}

// findColumn returns a column and where it ends, or nil if the list lacks it. Columns mostly
// ascend, as the key's do, so it looks first from where the last one ended, and then from the start.
func findColumn(list []byte, from, index int, swap format.Swapper) (column []byte, end int) {
	for at := from; at+format.FieldPrefix <= len(list); at = end {
		head := (*[format.FieldPrefix]byte)(list[at:])
		end = at + format.FieldPrefix + swap.Int(head[2:])
		if end <= len(list) && swap.Int(head[:]) == index {
			return list[at:end], end
		}
	}
	if from > 0 {
		return findColumn(list, 0, index, swap)
	}
	return nil, 0
}

// obstacle is why a table cannot be spread by ranges. Of several, the highest is the one that is told.
type obstacle uint8

const (
	none obstacle = iota
	hotKey
	keyUnreadable
	keyUnknown
	nullKey
	noKey
	keyRedefined
	altered
	truncated
	keyUpdated
	sequence
	coupled
)

// KeyUnknown is why a table with no definition is not spread.
const KeyUnknown = "its key is not known"

var reasons = [...]string{
	hotKey:        "its changes fall mostly on one key",
	keyUnreadable: "its key cannot be read in every change",
	keyUnknown:    KeyUnknown,
	nullKey:       "the trail shows a NULL in its key, on which a range would abend",
	noKey:         "it has no key, and a range without a column would abend",
	keyRedefined:  "its key is not the same in all its definitions",
	altered:       "the trail has DDL on it, which must run once, between the changes before and after it",
	truncated:     "the trail shows it being truncated",
	keyUpdated:    "the trail shows its key being updated",
	sequence:      "it is a sequence",
	coupled:       "transactions tie it to other tables",
}

// keyCounts counts every change of a table in one of 256 buckets, by its key. Keys that share a
// bucket look like one, so it can take a table for less fit for ranges than it is, but never for more.
type keyCounts [256]uint32

// manyKeys is the number of buckets that about 128 keys fill. With more, keys do not limit the ranges.
const manyKeys = 100

// judgeRanges says what ranges can do for the table.
func (t *weighed) judgeRanges() {
	if t.counts != nil && t.obstacle == none {
		var all, most int64
		for _, n := range t.counts {
			count := int64(n)
			all += count
			most = max(most, count)
			t.maxRanges += int(min(count, 1)) // one for each bucket in use
		}
		if t.maxRanges > manyKeys {
			t.maxRanges = MaxProcesses
		}
		if 2*most > all {
			t.obstacle = hotKey
		}
	}
	t.NoRanges = reasons[t.obstacle]
	t.counts = nil
}

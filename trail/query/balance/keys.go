package balance

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// readKey finds the record's key, and returns what it shows against ranges.
func (w *weigher) readKey(rec *trail.Record, r *reading) obstacle {
	key, ok := w.keys.Get(rec.Table)
	if !ok {
		key = w.finder.of(rec)
		w.keys.Put(rec.Table, key)
	}
	switch {
	case rec.Type.IsKeyUpdate():
		return keyUpdated
	case rec.Type == trail.Truncate:
		return truncated
	case rec.Type == trail.SequenceOp:
		return sequence
	case rec.Type == trail.LargeObject: // it goes where its row has gone
		return none
	case key == nil:
		return keyUnknown
	case len(key.indexes) == 0:
		return noKey
	}
	if !rec.HasColumns() {
		return keyUnreadable
	}
	before, after, err := rec.ColumnLists()
	if err != nil {
		return keyUnreadable
	}
	// The scan pairs the halves of an update unless their keys differ, or the second is yet to be written.
	loneBefore := !r.isRow && after == nil && rec.Change().Second == nil
	if loneBefore && rec.End() != rec.Transaction().End {
		return keyUpdated
	}
	if len(w.now) < len(key.indexes) {
		w.now = make([]span, len(key.indexes))
		w.old = make([]span, len(key.indexes))
	}
	order := rec.File().ColumnOrder()
	n := len(key.indexes)
	key.findIn(after, order, w.now[:n])
	key.findIn(before, order, w.old[:n])
	var hash uint64
	for i, now := range w.now[:n] {
		value := now.of(after)
		switch old := w.old[i]; {
		case now.start == 0:
			value = old.of(before)
		case old.start != 0 && !bytes.Equal(value, old.of(before)):
			return keyUpdated
		}
		// A value starts with two equal bytes, which are 0 unless it is NULL.
		switch {
		case len(value) < 2 || value[0] != value[1]:
			return keyUnreadable
		case value[0] != 0:
			return nullKey
		}
		hash = mix(hash, value[2:])
	}
	r.hasKey = true
	r.bucket = bucketOf(hash)
	return none
}

// key is a table's key columns.
type key struct {
	indexes []int
	names   []string
}

// span is where a value lies in its column list. It starts at 0 if the list lacks it.
type span struct{ start, end uint16 }

func (s span) of(list []byte) []byte { return list[s.start:s.end] }

// findIn finds the first value of each key column, in one walk that ends with the last of them.
func (k *key) findIn(list []byte, order format.ByteOrder, found []span) {
	clear(found)
	swap := order.Swapper()
	place := 0
	for at, missing := 0, len(found); missing > 0 && at+format.FieldPrefix <= len(list); {
		start := at + format.FieldPrefix
		head := (*[format.FieldPrefix]byte)(list[at:start]) // the column's index and length
		at = start + swap.Int(head[2:])
		if at > len(list) {
			return
		}
		// Columns mostly ascend, as the key's do.
		index := swap.Int(head[:])
		for place > 0 && k.indexes[place] > index {
			place--
		}
		for place < len(found)-1 && k.indexes[place] < index {
			place++
		}
		if k.indexes[place] == index && found[place].start == 0 {
			found[place] = span{uint16(start), uint16(at)}
			missing--
		}
	}
}

// keyFinder finds the keys of one trail's tables for all workers. It keeps
// nothing else of a definition, as thousands of wide tables would take much memory.
type keyFinder struct {
	mutex   sync.Mutex
	decoder *row.Decoder
	known   trail.TableCache[*key]
}

// of returns nil for a table with no definition.
func (r *keyFinder) of(rec *trail.Record) *key {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	k, ok := r.known.Get(rec.Table)
	if ok {
		return k
	}
	if def, err := rec.Table.Definition(); err == nil {
		k = &key{}
		for i, column := range def.Columns {
			if column.Key {
				k.indexes = append(k.indexes, i)
				k.names = append(k.names, strings.Clone(column.Name))
			}
		}
	} else if schema, _ := r.decoder.Schema(rec); schema != nil {
		k = &key{indexes: schema.Keys}
		for _, i := range schema.Keys {
			k.names = append(k.names, schema.Name(i))
		}
	}
	r.known.Put(rec.Table, k)
	return k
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
}

// mix hashes a key's columns. It has no random seed, so that plans repeat.
func mix(hash uint64, b []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	for ; len(b) >= 8; b = b[8:] {
		hash = (hash ^ binary.BigEndian.Uint64(b)) * odd
		hash ^= hash >> 32
	}
	var rest uint64
	for _, c := range b {
		rest = rest<<8 | uint64(c)
	}
	hash = (hash ^ rest) * odd
	return hash ^ hash>>32
}

func bucketOf(hash uint64) uint8 { return uint8(hash * 0xd6e8feb86659fd93 >> 56) }

// keyCounts counts every change of a table in one of 256 buckets, by its key. Keys that share a
// bucket look like one, so it can take a table for less fit for ranges than it is, but never for more.
type keyCounts struct {
	// With thousands of tables, most need only the low byte of each count.
	low  [256]uint8
	high *[256]int64
}

func (k *keyCounts) add(bucket uint8) {
	k.low[bucket]++
	if k.low[bucket] > 0 {
		return
	}
	if k.high == nil {
		k.high = new([256]int64)
	}
	k.high[bucket] += 1 << 8
}

func (k *keyCounts) count(bucket int) int64 {
	if k.high == nil {
		return int64(k.low[bucket])
	}
	return k.high[bucket] + int64(k.low[bucket])
}

// manyKeys is the number of buckets that about 128 keys fill. With more, keys do not limit the ranges.
const manyKeys = 100

// judgeRanges says what ranges can do for the table.
func (t *weighed) judgeRanges() {
	if t.keys != nil {
		var all, most int64
		for bucket := range t.keys.low {
			count := t.keys.count(bucket)
			all += count
			most = max(most, count)
			t.MaxRanges += int(min(count, 1))
		}
		if t.MaxRanges > manyKeys {
			t.MaxRanges = MaxProcesses
		}
		if 2*most > all {
			t.obstacle = max(t.obstacle, hotKey)
		}
	}
	t.NoRanges = reasons[t.obstacle]
}

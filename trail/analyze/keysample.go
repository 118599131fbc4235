package analyze

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"

	"logdump/trail"
	"logdump/trail/balance"
	"logdump/trail/row"
)

// sampledKeys puts the estimate of a key's share within about 6%, 19 times in 20.
const sampledKeys = 256

// keySample is a uniform sample of the keys that a table's changes fall on
// (reservoir sampling, Li's algorithm L). It is seeded, so plans repeat.
type keySample struct {
	hashes        []uint32
	offered, next int64 // the number of changes so far, and that of the next one to take
	weight        float64
	random        rand.PCG
	columns       []string
	keyless       bool
	hidden        bool // the data of a change could not be read
	updated       bool
}

func (s *keySample) wants() bool {
	s.offered++
	change := s.offered
	if change < s.next {
		return false
	}
	s.next = change + 1
	if change >= sampledKeys {
		if change == sampledKeys {
			s.weight = 1
		}
		s.weight *= math.Exp(math.Log(s.uniform()) / sampledKeys)
		s.next += int64(math.Log(s.uniform()) / math.Log1p(-s.weight))
	}
	return true
}

func (s *keySample) uniform() float64 { return (float64(s.random.Uint64()>>11) + 0.5) / (1 << 53) }

// add hashes the change's key. With no definition the first column stands in
// for it: where that is not the whole key, a table is at worst not spread.
func (s *keySample) add(rec *trail.Record, decoder *row.Decoder) {
	before, image, err := rec.Images()
	if err != nil {
		s.hidden = s.hidden || rec.HasColumns()
		return
	}
	if len(before.Bytes) > 0 {
		image = before
	}
	schema, _ := decoder.Schema(rec)
	if schema != nil && s.columns == nil && !s.keyless {
		for _, index := range schema.Keys {
			s.columns = append(s.columns, schema.Name(index))
		}
		s.keyless = len(schema.Keys) == 0
	}
	var hash uint32
	for field := range image.Fields() {
		if schema == nil || s.keyless || slices.Contains(schema.Keys, field.Index) {
			hash = crc32.Update(hash, crc32.IEEETable, field.Value)
		}
		if schema == nil {
			break
		}
	}
	if len(s.hashes) < sampledKeys {
		s.hashes = append(s.hashes, hash)
	} else {
		s.hashes[s.random.Uint64()%sampledKeys] = hash
	}
}

// judge says what ranges can do for the table.
func (s *keySample) judge(t *balance.Table) {
	counts, most := map[uint32]int{}, 0
	for _, hash := range s.hashes {
		counts[hash]++
		most = max(most, counts[hash])
	}
	t.Keys, t.MaxRanges = s.columns, len(counts)
	if len(counts) > sampledKeys/2 {
		t.MaxRanges = balance.MaxProcesses
	}
	switch {
	case t.NoRanges != "":
	case s.offered == 0:
		t.NoRanges = "it is too light overall for its keys to have been sampled"
	case s.hidden || len(s.hashes) == 0:
		t.NoRanges = "its keys cannot be read"
	case s.keyless && s.updated:
		t.NoRanges = "it has no key, so an update moves a row to another range"
	case 2*most > len(s.hashes):
		t.NoRanges = "its changes fall mostly on one key"
	}
}

// keyWatch finds the updates that change a key without being marked as such.
type keyWatch struct {
	before trail.Image // a copy of the last update that had only that image
	table  *trail.Table
}

func (w *keyWatch) changedBy(rec *trail.Record, decoder *row.Decoder) bool {
	schema, _ := decoder.Schema(rec)
	before, after, err := rec.Images()
	switch {
	case schema == nil || err != nil:
		return false
	case after.Bytes == nil:
		w.table, w.before = rec.Table, trail.Image{Bytes: append(w.before.Bytes[:0], before.Bytes...), Order: before.Order}
		return false
	case before.Bytes == nil && w.table == rec.Table && !rec.Begins():
		before = w.before
	}
	w.table = nil
	for field := range after.Fields() {
		if !slices.Contains(schema.Keys, field.Index) {
			continue
		}
		for old := range before.Fields() {
			if old.Index == field.Index {
				if !bytes.Equal(old.Value, field.Value) {
					return true
				}
				break
			}
		}
	}
	return false
}

package count

import (
	"cmp"
	"slices"

	"logdump/trail"
)

// Tally sums up records.
type Tally struct {
	Records, Bytes            int64
	BeforeImages, AfterImages int64
	// UpdateBefores counts the before images of updates that are records of their own.
	UpdateBefores int64
	// Types is in numeric order.
	Types []TypeCount
}

// TypeCount is the number of records of one type.
type TypeCount struct {
	Type    trail.IOType
	Records int64
}

// Of returns the number of records of those types.
func (t *Tally) Of(types ...trail.IOType) (records int64) {
	for _, count := range t.Types {
		if slices.Contains(types, count.Type) {
			records += count.Records
		}
	}
	return records
}

// Inserts returns the number of inserts and upserts.
func (t *Tally) Inserts() int64 { return t.Of(trail.Insert, trail.Upsert) }

// Updates returns the number of records of updates that keep the key.
func (t *Tally) Updates() int64 { return t.Of(trail.Update, trail.FieldComp, trail.UnifiedUpdate) }

// KeyUpdates returns the number of updates that change the key.
func (t *Tally) KeyUpdates() int64 {
	return t.Of(trail.PKUpdate, trail.PKUpdate32, trail.UnifiedPKUpdate)
}

// kind is a type of record with one kind of image.
type kind struct {
	ioType trail.IOType
	before bool
}

type volume struct{ records, bytes int64 }

func (v *volume) add(rec *trail.Record) {
	v.records++
	v.bytes += int64(rec.Len())
}

func (t *Tally) add(k kind, v volume) {
	t.Records += v.records
	t.Bytes += v.bytes
	switch {
	case k.ioType == trail.FileHeader || k.ioType == trail.Metadata:
	case k.before:
		t.BeforeImages += v.records
		if k.ioType == trail.Update || k.ioType == trail.UpdateComp || k.ioType == trail.FieldComp {
			t.UpdateBefores += v.records
		}
	default:
		t.AfterImages += v.records
	}
	i, found := slices.BinarySearchFunc(t.Types, k.ioType, func(c TypeCount, t trail.IOType) int { return cmp.Compare(c.Type, t) })
	if !found {
		t.Types = slices.Insert(t.Types, i, TypeCount{Type: k.ioType})
	}
	t.Types[i].Records += v.records
}

// Totals is all records, and those of them that belong to transactions.
type Totals struct{ Total, Changes Tally }

func (t *Totals) add(k kind, v volume) {
	t.Total.add(k, v)
	if k.ioType.IsChange() {
		t.Changes.add(k, v)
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

// Package overview says what a trail is and holds as a whole: who wrote it, and how
// many records and changes it has, in which tables, at what times, and with what columns.
//
// Records are what the files hold. Changes are what a reader would apply: see
// [trail.Record.CountsAsChange].
package overview

import (
	"cmp"
	"slices"

	"logdump/trail"
)

// Volume is a number of records, their data, and the changes that they make.
type Volume struct{ Records, Bytes, Changes int64 }

// Add adds another volume.
func (v *Volume) Add(more Volume) {
	v.Records += more.Records
	v.Bytes += more.Bytes
	v.Changes += more.Changes
}

func (v *Volume) addRecord(rec *trail.Record) {
	v.Records++
	v.Bytes += int64(rec.Len())
}

// Tally is a volume, by image and by type of record.
type Tally struct {
	Volume
	BeforeImages, AfterImages int64
	// Types is in numeric order.
	Types []TypeVolume
}

// TypeVolume is the volume of one type.
type TypeVolume struct {
	Type trail.IOType
	Volume
}

// Of returns the volume of those types.
func (t *Tally) Of(types ...trail.IOType) (sum Volume) {
	for _, v := range t.Types {
		if slices.Contains(types, v.Type) {
			sum.Add(v.Volume)
		}
	}
	return sum
}

// Inserts returns the inserts and upserts.
func (t *Tally) Inserts() Volume { return t.Of(trail.Insert, trail.Upsert) }

// Updates returns the updates that keep the key.
func (t *Tally) Updates() Volume {
	return t.Of(trail.Update, trail.UpdateComp, trail.FieldComp, trail.UnifiedUpdate)
}

// KeyUpdates returns the updates that change the key.
func (t *Tally) KeyUpdates() Volume {
	return t.Of(trail.PKUpdate, trail.PKUpdate32, trail.UnifiedPKUpdate)
}

// kind is a type of record with one kind of image.
type kind struct {
	ioType trail.IOType
	before bool
}

func (t *Tally) add(k kind, v Volume) {
	t.Add(v)
	switch {
	case k.ioType == trail.FileHeader || k.ioType == trail.Metadata: // no image of a row
	case k.before:
		t.BeforeImages += v.Records
	default:
		t.AfterImages += v.Records
	}
	i, found := slices.BinarySearchFunc(t.Types, k.ioType, func(c TypeVolume, t trail.IOType) int { return cmp.Compare(c.Type, t) })
	if !found {
		t.Types = slices.Insert(t.Types, i, TypeVolume{Type: k.ioType})
	}
	t.Types[i].Add(v)
}

// Transactions counts the different transactions of changes that come in order.
type Transactions struct {
	N           int64
	first, last trail.Position
}

// Add notes the transaction of a change.
func (t *Transactions) Add(tx *trail.Transaction) { t.Join(Transactions{1, tx.Start, tx.Start}) }

// Join adds those of the next chunk, the first of which may go on from this one.
func (t *Transactions) Join(next Transactions) {
	switch {
	case next.N == 0:
		return
	case t.N == 0:
		t.first = next.first
	case t.last == next.first:
		next.N--
	}
	t.N += next.N
	t.last = next.last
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

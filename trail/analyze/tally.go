// Package analyze answers questions about a trail: what it holds, which
// transactions, what is pending, what is damaged and how its load is spread.
// Records go in and plain values come out.
package analyze

import (
	"cmp"
	"slices"

	"logdump/trail"
)

// Tally sums up records.
type Tally struct {
	Records, Bytes            int64
	BeforeImages, AfterImages int64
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

// group is records of one type and one kind of image.
type group struct {
	recordKind
	volume
}

type recordKind struct {
	ioType trail.IOType
	before bool
}

type volume struct{ records, bytes int64 }

func groupOf(rec *trail.Record) group {
	return group{recordKind{rec.Type, rec.IsBefore()}, volume{1, int64(rec.Len())}}
}

func (t *Tally) add(g group) {
	t.Records += g.records
	t.Bytes += g.bytes
	switch {
	case g.ioType == trail.FileHeader || g.ioType == trail.Metadata:
	case g.before:
		t.BeforeImages += g.records
	default:
		t.AfterImages += g.records
	}
	i, found := slices.BinarySearchFunc(t.Types, g.ioType, func(c TypeCount, t trail.IOType) int { return cmp.Compare(c.Type, t) })
	if !found {
		t.Types = slices.Insert(t.Types, i, TypeCount{Type: g.ioType})
	}
	t.Types[i].Records += g.records
}

// perTable holds a value for each table name of one trail, by the table's ID.
type perTable[T any] struct{ values []*T }

// of returns the table's value, and whether it is new. Records with no table share one.
func (p *perTable[T]) of(table *trail.Table) (value *T, isNew bool) {
	slot := 0
	if table != nil {
		slot = table.ID + 1
	}
	if slot < len(p.values) && p.values[slot] != nil {
		return p.values[slot], false
	}
	return p.grow(slot), true
}

func (p *perTable[T]) grow(slot int) *T {
	for slot >= len(p.values) {
		p.values = append(p.values, nil)
	}
	p.values[slot] = new(T)
	return p.values[slot]
}

// keptDamage bounds memory on a file that is damaged throughout.
const keptDamage = 20

// Damages is the first few damaged stretches of a walk, and the number of all.
type Damages struct {
	First []*trail.Damage
	Count int
}

// Add notes a damaged stretch.
func (d *Damages) Add(damage *trail.Damage) {
	d.Count++
	if len(d.First) < keptDamage {
		d.First = append(d.First, damage)
	}
}

// refuseDamage is for a walk whose answer would be wrong with a part missing.
func refuseDamage(d *trail.Damage, inside bool) error {
	if !inside {
		return nil
	}
	return d
}

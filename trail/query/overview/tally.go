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

// Inserts returns the number of inserts and upserts.
func (t *Tally) Inserts() int64 { return t.Of(trail.Insert, trail.Upsert) }

// Deletes returns the number of deletes.
func (t *Tally) Deletes() int64 { return t.Of(trail.Delete) }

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

// kindCount is the records of one kind. Workers count in these, and tallies are made from them at the end.
type kindCount struct{ records, bytes int64 }

func (c *kindCount) add(rec *trail.Record) {
	c.records++
	c.bytes += int64(rec.Len())
}

func (t *Tally) add(k kind, c kindCount) {
	t.Records += c.records
	t.Bytes += c.bytes
	switch {
	case k.ioType == trail.FileHeader || k.ioType == trail.Metadata: // no image of a row
	case k.before:
		t.BeforeImages += c.records
	default:
		t.AfterImages += c.records
	}
	i, found := slices.BinarySearchFunc(t.Types, k.ioType, func(c TypeCount, t trail.IOType) int { return cmp.Compare(c.Type, t) })
	if !found {
		t.Types = slices.Insert(t.Types, i, TypeCount{Type: k.ioType})
	}
	t.Types[i].Records += c.records
}

// Changes counts changes by operation.
type Changes struct {
	Inserts, Updates, KeyUpdates, Deletes, DDL int64
	// Others are truncates, pieces of large values, values of sequences and the like.
	Others int64
}

// Total returns the number of changes.
func (c Changes) Total() int64 {
	return c.Inserts + c.Updates + c.KeyUpdates + c.Deletes + c.DDL + c.Others
}

// add counts a record that CountsAsChange.
func (c *Changes) add(rec *trail.Record) {
	// Of an update's two records, only the second shows that the key changes.
	switch t := rec.Change().Last().Type; {
	case t == trail.Insert || t == trail.Upsert:
		c.Inserts++
	case t == trail.Delete:
		c.Deletes++
	case t.IsKeyUpdate():
		c.KeyUpdates++
	case t.IsUpdate():
		c.Updates++
	case t == trail.DDL:
		c.DDL++
	default:
		c.Others++
	}
}

func (c *Changes) join(more Changes) {
	c.Inserts += more.Inserts
	c.Updates += more.Updates
	c.KeyUpdates += more.KeyUpdates
	c.Deletes += more.Deletes
	c.DDL += more.DDL
	c.Others += more.Others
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

package trailtest

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
)

// Unruly writes a series with all that a scan must get right: transactions of
// any size and ending, halves, altered tables, values that look like records, and damage.
// Starts has the RBAs of the changes in each file that is sound.
func Unruly(t testing.TB, seed uint64, damaged bool) (prefix string, starts map[string][]int64) {
	random, dir := rand.New(rand.NewPCG(seed, 11)), t.TempDir()
	orders := &Table{Name: "S.ORDERS", Columns: []format.Column{Key(Integer("ID", 0)), Raw("BODY", 4000)}}
	items := &Table{Name: "S.ITEMS", Columns: orders.Columns}
	insert := func(table *Table, place trail.TransInd, body string) Record {
		return Record{Type: trail.Insert, Table: table, TransInd: place, After: Values("1", body)}
	}
	form, table := Forms()[seed%3], orders
	fake := NewBuilder(form, 0)
	fakeAt := fake.Add(insert(items, trail.Only, "fake"))
	starts = map[string][]int64{}
	left := 0 // changes of the open transaction
	for seqno := range 7 {
		b := NewBuilder(form, seqno)
		path := b.Path(filepath.Join(dir, "aa"))
		for range random.IntN(120) {
			rec := insert([]*Table{table, table, items}[random.IntN(3)], trail.Middle, "")
			rec.After[0] = V(strconv.Itoa(random.IntN(2)))
			switch n := random.IntN(100); {
			case n < 2:
				b.Add(Record{Type: trail.RestartAbend})
				left = 0
			case n < 4: // the next transaction cuts this one off
				left = 0
			case n < 7:
				b.Add(Record{Type: trail.RestartOK})
			case n < 9 && form.Metadata:
				altered := &Table{Name: table.Name, Columns: append(slices.Clone(orders.Columns), Date("ADDED"))[:2+n%2]}
				b.Add(insert(table, trail.Middle, ""))
				b.Redefine(table, altered)
				table = altered
				continue
			case n < 20:
				rec.After[1] = V(strings.Repeat(string(fake.Bytes[fakeAt:]), 1+random.IntN(9)))
			case n < 50:
				rec.Type = trail.FieldComp
				rec.Before, rec.After = rec.After, nil
			case n < 80:
				rec.Type = trail.FieldComp
			}
			if left == 0 {
				longest := []int{3, 3, 10, 200}[random.IntN(4)]
				left = 1 + random.IntN(longest)
				csn := seqno * 100_000
				if goesBack := random.IntN(50) == 49; !goesBack {
					csn += len(b.Bytes)
				}
				rec.TransInd, rec.CSN = trail.First, strconv.Itoa(csn)
			}
			left--
			if left == 0 {
				rec.TransInd = map[trail.TransInd]trail.TransInd{trail.First: trail.Only, trail.Middle: trail.Last}[rec.TransInd]
			}
			starts[path] = append(starts[path], b.Add(rec))
		}
		at := random.IntN(len(b.Bytes))
		const zeroFill, cutShort, missing, sound = 0, 1, 2, 3
		switch random.IntN(9) + bit(!damaged)*sound {
		case zeroFill:
			clear(b.Bytes[at:min(at+300, len(b.Bytes))])
			starts[path] = nil
		case cutShort:
			b.Bytes, starts[path] = b.Bytes[:at], nil
		case missing:
			if seqno > 0 {
				delete(starts, path)
				continue
			}
		}
		b.Save(t, dir)
	}
	return filepath.Join(dir, "aa"), starts
}

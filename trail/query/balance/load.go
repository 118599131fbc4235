package balance

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"logdump/trail"
	"logdump/trail/tablename"
)

// Load is the tables that a plan is for.
type Load struct {
	Tables []*Table
	// Coupled lists the sets of tables that transactions tie together.
	Coupled [][]*Table
	HasDDL  bool
}

// Volume is the size of a table's changes, or of a process's.
type Volume struct {
	// Changes counts an update of two records once, and DDL too.
	Bytes, Records, Changes int64
	// Weight is what a plan goes by: the bytes or the records, as asked.
	Weight int64
}

// Table is a table's load.
type Table struct {
	Volume
	Name string
	// Transactions counts those that change several of its rows, which ranges can split.
	Transactions int64
	// NoRanges says why it must not be spread by ranges, or is "".
	NoRanges string

	// parts is the name as catalog, schema and table, or as many of them as it has.
	parts []string
	hours []HourLoad // in order
	// keys names the key columns, where they are known, and maxRanges is how many ranges their values can fill.
	keys      []string
	maxRanges int
	// ties counts the transactions of several tables that begin with this one.
	ties                    int64
	isSequence, isTruncated bool
	// onlyDDL says that the trail has no other change of it, and unseen that only a file names it.
	onlyDDL, unseen bool

	// mappings is the statements of a site that take it, and today the groups that get its rows through them.
	mappings []mapping
	today    []holder
	// written is its name as the site's files spell it, and nil for a table of the trail. A wildcard
	// is a Table too, which stands for all the tables that match it and that nobody has seen or named.
	written tablename.Name
}

// Weighed reports whether it has changes in the stretch that was weighed.
func (t *Table) Weighed() bool { return t.Records > 0 }

func heaviestFirst(a, b *Table) int {
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Name, b.Name))
}

// schema returns the parts before the table's own, as a key for maps.
func (t *Table) schema() string { return strings.Join(t.parts[:len(t.parts)-1], "\x00") }

// catalog returns its pluggable database, or "".
func (t *Table) catalog() string {
	if len(t.parts) < 3 {
		return ""
	}
	return t.parts[0]
}

func withoutCatalog(parts []string) []string { return parts[max(len(parts)-2, 0):] }

// Portion is the Range-th of so many Ranges of a table's rows.
type Portion struct{ Range, Ranges int }

var allRows = Portion{1, 1}

// Spread reports whether it is one of several.
func (p Portion) Spread() bool { return p.Ranges > 1 }

// Of returns its part of a number. The parts add up exactly.
func (p Portion) Of(n int64) int64 { return (n + int64(p.Ranges-p.Range)) / int64(p.Ranges) }

// Share is a portion of a table.
type Share struct {
	*Table
	Portion
}

func sharesOf(tables []*Table, p Portion) (shares []Share) {
	for _, t := range tables {
		shares = append(shares, Share{t, p})
	}
	return shares
}

// HourLoad is the bytes of one of UTC's hours.
type HourLoad struct {
	Start trail.Timestamp
	Bytes int64
}

const hourLength = trail.Timestamp(time.Hour / time.Microsecond)

// sumHours adds up the hours of some shares, in order.
func sumHours(shares []Share) (sums []HourLoad) {
	bytes := map[trail.Timestamp]int64{}
	for _, share := range shares {
		for _, h := range share.hours {
			bytes[h.Start] += share.Of(h.Bytes)
		}
	}
	for _, start := range slices.Sorted(maps.Keys(bytes)) {
		sums = append(sums, HourLoad{start, bytes[start]})
	}
	return sums
}

// Busiest returns the first of the hours with most bytes, or zero if there are none.
func Busiest(hours []HourLoad) HourLoad {
	if len(hours) == 0 {
		return HourLoad{}
	}
	return slices.MaxFunc(hours, func(a, b HourLoad) int { return cmp.Compare(a.Bytes, b.Bytes) })
}

// ties is a union-find structure: it leads from a table, step by step, to the one that stands for its set.
type ties map[*Table]*Table

func (s ties) find(t *Table) *Table {
	for next := s[t]; next != nil; next = s[t] {
		s[t] = cmp.Or(s[next], next) // which halves the way
		t = next
	}
	return t
}

func (s ties) join(tables ...*Table) {
	for _, t := range tables {
		if first, other := s.find(tables[0]), s.find(t); first != other {
			s[other] = first
		}
	}
}

// groupBy sorts values into lists by a key. The lists, and the values in each, keep their order.
func groupBy[V any, K comparable](values []V, keyOf func(V) K) (lists [][]V) {
	places := map[K]int{}
	for _, value := range values {
		key := keyOf(value)
		if _, ok := places[key]; !ok {
			places[key] = len(lists)
			lists = append(lists, nil)
		}
		lists[places[key]] = append(lists[places[key]], value)
	}
	return lists
}

// only returns a new list of the values that pass a test.
func only[V any](values []V, passes func(V) bool) (passed []V) {
	for _, value := range values {
		if passes(value) {
			passed = append(passed, value)
		}
	}
	return passed
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

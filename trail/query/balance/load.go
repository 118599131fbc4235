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
	// Ties counts, for each Coupling, the transactions that change several of its tables.
	Ties   map[int]int64
	HasDDL bool
}

// Table is a table's load.
type Table struct {
	Name string
	// Parts is the name as catalog, schema and table, or as many of them as it has.
	Parts []string
	// Bytes and Records are what a plan goes by. Changes counts an update of two records once, and DDL too.
	Bytes, Records, Changes int64
	// Hours lists the hours in which it has bytes.
	Hours []HourLoad
	// Keys names the key columns, where they are known.
	Keys []string
	// MaxRanges is how many ranges its keys can fill. NoRanges says why it must have none.
	MaxRanges int
	NoRanges  string
	// Transactions counts those that change several of its rows, which ranges can split.
	Transactions int64
	// Coupling is the same for all tables that transactions tie together, and 0 for a table tied to none.
	Coupling int
	// Sequence says that it is not a table but a sequence, and Truncated that the trail has a truncate record for it.
	Sequence, Truncated bool
	// OnlyDDL says that the trail has DDL on it, and no other change.
	OnlyDDL bool
	// Unseen says that the trail does not have it, and only a file names it.
	Unseen bool
	// Today lists the groups of a site that have it now.
	Today []Holder

	// mappings is the statements of a site that take it.
	mappings []mapping
	// written is its name in the site's files, if only they have it. A wildcard counts as
	// the name of a table too, which stands for all those that nobody has seen or named.
	written tablename.Name
}

// Weighed reports whether it has changes in the stretch that was weighed.
func (t *Table) Weighed() bool { return t.Records > 0 }

// Weight returns its load.
func (t *Table) Weight(by Measure) int64 { return by.Of(t.Bytes, t.Records) }

// schema returns the parts before the table's own, as a key for maps.
func (t *Table) schema() string { return strings.Join(t.Parts[:len(t.Parts)-1], "\x00") }

// catalog returns its pluggable database, or "".
func (t *Table) catalog() string {
	if len(t.Parts) < 3 {
		return ""
	}
	return t.Parts[0]
}

// rangesToday returns the fewest ranges that any group cuts it into: 1 if one takes it whole, or none takes it.
func (t *Table) rangesToday() int {
	if len(t.Today) == 0 {
		return 1
	}
	fewest := t.Today[0].Ranges
	for _, h := range t.Today {
		fewest = min(fewest, h.Ranges)
	}
	return fewest
}

// Holder is one of Request.Today, with the table's Range-th part or, if Ranges is 1, all of it.
type Holder struct{ Group, Range, Ranges int }

// has estimates how much of a share the holder has today.
func (h Holder) has(share Share, by Measure) int64 {
	switch {
	case h.Ranges != share.Ranges:
		return share.Weight(by) / int64(h.Ranges)
	case h.Range == share.Range:
		return share.Weight(by)
	}
	return 0
}

// Share is a table, or with Ranges above 1, the Range-th part of it.
type Share struct {
	*Table
	Range, Ranges int
}

// sharesOf returns the n-th of so many ranges of each table.
func sharesOf(tables []*Table, n, ranges int) (shares []Share) {
	for _, t := range tables {
		shares = append(shares, Share{t, n, ranges})
	}
	return shares
}

// Spread reports whether the share is one of several.
func (s Share) Spread() bool { return s.Ranges > 1 }

// Part returns the share's part of one of its table's numbers. The parts add up exactly.
func (s Share) Part(n int64) int64 {
	k := int64(max(s.Ranges, 1))
	if int64(s.Range) <= n%k && s.Spread() {
		return n/k + 1
	}
	return n / k
}

// Weight returns the share's load.
func (s Share) Weight(by Measure) int64 { return s.Part(s.Table.Weight(by)) }

// Measure is what size means. The zero value is bytes.
type Measure string

// ByRecords is the measure other than bytes.
const ByRecords Measure = "RECORDS"

// Of picks the number that the measure goes by.
func (m Measure) Of(bytes, records int64) int64 {
	if m == ByRecords {
		return records
	}
	return bytes
}

// HourLoad is the bytes of one hour, counted from 1970.
type HourLoad struct{ Hour, Bytes int64 }

// sumHours adds up the hours of some shares, in order.
func sumHours(shares []Share) (sums []HourLoad) {
	bytes := map[int64]int64{}
	for _, share := range shares {
		for _, h := range share.Hours {
			bytes[h.Hour] += share.Part(h.Bytes)
		}
	}
	for _, hour := range slices.Sorted(maps.Keys(bytes)) {
		sums = append(sums, HourLoad{hour, bytes[hour]})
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

func compareHours(a, b HourLoad) int { return cmp.Compare(a.Hour, b.Hour) }

const hourLength = trail.Timestamp(time.Hour / time.Microsecond)

// Start returns when the hour begins.
func (h HourLoad) Start() trail.Timestamp {
	return trail.UnixEpoch + trail.Timestamp(h.Hour)*hourLength
}

func hourOf(t trail.Timestamp) HourLoad {
	h := HourLoad{Hour: int64((t - trail.UnixEpoch) / hourLength)}
	if h.Start() > t { // before 1970, division rounds up
		h.Hour--
	}
	return h
}

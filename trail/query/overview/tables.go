package overview

import (
	"context"
	"hash/maphash"
	"maps"

	"logdump/trail"
	"logdump/trail/row"
)

// ListTables sums up the selected changes by table, in the order of the names.
func ListTables(ctx context.Context, decoding row.Settings, selections ...trail.Selection) (tables []Table, coverage trail.Coverage, err error) {
	var counted []*ByTable
	newWorker := func() trail.Work[struct{}] {
		own := &ByTable{decoding: decoding}
		counted = append(counted, own)
		return func(c *trail.Chunk, _ *struct{}) error {
			own.addChanges(c.Records)
			return nil
		}
	}
	for _, s := range selections {
		covered, err := trail.Read(ctx, s.Scan(trail.NeedOutcomes), newWorker, func(*trail.Chunk, *struct{}) error { return nil })
		if err != nil {
			return nil, coverage, err
		}
		coverage.Add(covered)
	}
	return Tables(&coverage, counted...), coverage, nil
}

// Key returns the names of the key columns, by the definition of the table's last change in a trail.
func (t Table) Key(in *trail.Trail, defgen row.Definitions) []string {
	var last *tableCount
	for _, part := range t.parts {
		if part.newest != nil && (last == nil || in.Compare(part.newestAt, last.newestAt) > 0) {
			last = part
		}
	}
	if last == nil {
		return nil
	}
	var names []string
	for _, c := range columnsOf(last.newest, defgen) {
		if c.Key {
			names = append(names, c.Name)
		}
	}
	return names
}

// Definitions counts the different definitions among the table's changes. It tells them apart by a hash, as there may be thousands.
func (t Table) Definitions(defgen row.Definitions) int {
	used := map[*trail.Table]bool{}
	for _, part := range t.parts {
		maps.Copy(used, part.definitions)
	}
	different := map[uint64]bool{}
	var hash maphash.Hash
	for definition := range used {
		columns := columnsOf(definition, defgen)
		if columns == nil {
			continue
		}
		hash.Reset()
		for _, column := range columns {
			maphash.WriteComparable(&hash, column)
		}
		different[hash.Sum64()] = true
	}
	return len(different)
}

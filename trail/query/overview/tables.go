package overview

import (
	"context"
	"hash/maphash"
	"maps"

	"logdump/trail"
	"logdump/trail/row"
)

// LostName is the doubt about a change whose table cannot be told.
const LostName trail.Doubt = "the definition that names the table is lost"

// ListedTable is a table's changes, with what its definitions say.
type ListedTable struct {
	Table
	// Key is that of the last change's definition.
	Key []string
	// Definitions counts the different ones. It is 0 where the columns are not known.
	Definitions int
}

// ListTables sums up the changes of the tables whose names match, in the order of those.
func ListTables(ctx context.Context, s trail.Selection, decoding row.Settings, match func(table string) bool) ([]ListedTable, trail.Coverage, error) {
	var counted []*ByTable
	newWorker := func() trail.Work[struct{}] {
		own := &ByTable{Decoding: decoding}
		counted = append(counted, own)
		return func(c *trail.Chunk, _ *struct{}) error {
			own.addChanges(c.Records)
			return nil
		}
	}
	coverage, err := trail.Read(ctx, s.Scan(trail.NeedOutcomes), newWorker, func(*trail.Chunk, *struct{}) error { return nil })
	if err != nil {
		return nil, coverage, err
	}
	for _, own := range counted {
		coverage.AddUndecoded(LostName, own.Nameless)
	}
	var tables []ListedTable
	for _, t := range Tables(counted...) {
		if match(t.Name) {
			key := newestColumns(t.parts, s.Trail, decoding.Definitions).Key()
			tables = append(tables, ListedTable{t, key, countDefinitions(t.parts, decoding.Definitions)})
		}
	}
	return tables, coverage, nil
}

// newestColumns returns the definition of the last record, or nil.
func newestColumns(parts []*tableCount, in *trail.Trail, outside row.Definitions) Columns {
	var last *tableCount
	for _, part := range parts {
		if part.newest != nil && (last == nil || in.Compare(part.newestAt, last.newestAt) > 0) {
			last = part
		}
	}
	if last == nil {
		return nil
	}
	return ColumnsOf(last.newest, outside)
}

// countDefinitions tells definitions apart by a hash of their columns, as there may be thousands.
func countDefinitions(parts []*tableCount, outside row.Definitions) int {
	used := map[*trail.Table]bool{}
	for _, part := range parts {
		maps.Copy(used, part.definitions)
	}
	different := map[uint64]bool{}
	var hash maphash.Hash
	for definition := range used {
		columns := ColumnsOf(definition, outside)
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

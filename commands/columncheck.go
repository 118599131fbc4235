package commands

import (
	"fmt"
	"slices"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/analyze"
)

// checkColumns fails if the filter names a column that no table has. A
// mistyped name would otherwise read as "that row never reached the trail".
func (s *Session) checkColumns(sources ...analyze.Source) error {
	for _, name := range s.filter.Columns() {
		var err error
		for _, source := range sources {
			if err = s.checkColumn(name, source.Trail); err == nil {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) checkColumn(name filter.ColumnName, t *trail.Trail) error {
	var defined, named bool
	takes := func(def *trail.Definition) bool {
		has, fits := name.Among(def.Columns)
		defined, named = true, named || has
		return fits
	}
	tableTakes := func(table *trail.Table) bool {
		def, err := table.Definition()
		return err == nil && takes(def)
	}
	for _, described := range s.decoding.Definitions.All() {
		if takes(described.Definition()) {
			return nil
		}
	}
	if slices.ContainsFunc(t.Tables(), tableTakes) {
		return nil
	}
	r := t.Reader(s.ctx, t.Start())
	defer r.Close()
	err := r.Walk(func(rec *trail.Record) error {
		if rec.Type == trail.Metadata && rec.Table != nil && tableTakes(rec.Table) {
			return errEnough
		}
		return nil
	}, func(*trail.Damage) error { return nil })
	switch {
	case err == errEnough:
		return nil
	case err != nil:
		return err
	case !defined:
		return fmt.Errorf("cannot look for column %q: the trail defines no table; load a DEFGEN file with SOURCEDEFS first", name.Text)
	case named:
		return fmt.Errorf("%q is no value of column %s: write numbers in digits, times as 2026-03-02 09:30:00, and binary data in hex", name.Value(), name.Text)
	}
	return fmt.Errorf("no table has a column %q", name.Text)
}

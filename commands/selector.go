package commands

import (
	"fmt"
	"maps"
	"slices"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/analyze"
	"logdump/trail/text"
)

// selector returns the filter for a walk of the open trail. It is kept from
// command to command, as a script may send a NEXT for every record.
func (s *Session) selector() (trail.Selector, error) {
	if !s.filter.Active() {
		return nil, nil
	}
	if s.derived.matcher == nil {
		if err := s.checkColumns(analyze.Source{Trail: s.trail}); err != nil {
			return nil, err
		}
		s.derived.matcher = s.filter.Matcher(s.decoding)
	}
	s.line.matchers = append(s.line.matchers, s.derived.matcher)
	return s.derived.matcher.Selector(), nil
}

// newMatcher compiles a filter for one goroutine. What it cannot test is reported when the command ends.
func (s *Session) newMatcher(f *filter.Filter) *filter.Matcher {
	m := f.Matcher(s.decoding)
	s.line.matchers = append(s.line.matchers, m)
	return m
}

func (s *Session) reportUntested() {
	if len(s.line.matchers) == 0 {
		return
	}
	untested := map[filter.Doubt]int64{}
	for _, m := range s.line.matchers {
		for why, n := range m.Untested {
			untested[why] += n
		}
		clear(m.Untested)
	}
	s.line.matchers = s.line.matchers[:0]
	for _, why := range slices.Sorted(maps.Keys(untested)) {
		s.note("could not test %s: %s", text.Count(untested[why], "record"), why)
	}
}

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
	for _, described := range s.decoding.Definitions {
		if takes(&described.Definition) {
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

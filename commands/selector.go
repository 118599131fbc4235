package commands

import (
	"errors"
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
	has := func(table *trail.Table) bool {
		def, err := table.Definition()
		return err == nil && name.IsAmong(def.Columns)
	}
	for _, described := range s.decoding.Definitions {
		if name.IsAmong(described.Columns) {
			return nil
		}
	}
	if slices.ContainsFunc(t.Tables(), has) {
		return nil
	}
	r := t.Reader(s.ctx, t.Start())
	defer r.Close()
	found, defined := errors.New("found"), len(s.decoding.Definitions) > 0
	err := r.Walk(func(rec *trail.Record) error {
		if rec.Type != trail.Metadata || rec.Table == nil {
			return nil
		}
		if defined = true; has(rec.Table) {
			return found
		}
		return nil
	}, func(*trail.Damage) error { return nil })
	switch {
	case err == found:
		return nil
	case err != nil:
		return err
	case !defined:
		return fmt.Errorf("cannot look for column %q: the trail defines no table; load a DEFGEN file with SOURCEDEFS first", name.Text)
	}
	return fmt.Errorf("no table has a column %q", name.Text)
}

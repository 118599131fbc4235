package commands

import (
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
	var tried, matched bool
	for _, m := range s.line.matchers {
		tried, matched = tried || m.NamesTried, matched || m.NameMatched
		m.NamesTried = false
		for why, n := range m.Untested {
			untested[why] += n
		}
		clear(m.Untested)
	}
	s.line.matchers = s.line.matchers[:0]
	if tried && !matched && s.filter.NeedsName() {
		s.note("no table that was read matches the filter's FILENAME")
	}
	for _, why := range slices.Sorted(maps.Keys(untested)) {
		s.note("could not test %s: %s", text.Count(untested[why], "record"), why)
	}
}

package commands

import (
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/analyze"
)

// compile returns the program for a command, once it has checked what the filters name against the trails.
func (s *Session) compile(options filter.Options, f filter.Filter, trails []*trail.Trail, narrower ...filter.Filter) (*filter.Program, error) {
	options.Decoding = s.decoding
	program, err := filter.Compile(options, f, narrower...)
	if err != nil {
		return nil, err
	}
	if err = program.Check(s.ctx, trails...); f.Where != nil {
		err = where.Locate(err, f.Where.Text)
	}
	return program, err
}

func trailsOf(sources ...analyze.Source) (trails []*trail.Trail) {
	for _, source := range sources {
		trails = append(trails, source.Trail)
	}
	return trails
}

// selector returns the filter for a walk of the open trail. It is kept from
// command to command, as a script may send a NEXT for every record.
func (s *Session) selector(eachRecord bool) (trail.Selector, error) {
	if !s.filter.Active() {
		return nil, nil
	}
	if s.derived.matchers[eachRecord] == nil {
		program, err := s.compile(filter.Options{EachRecord: eachRecord}, s.filter, []*trail.Trail{s.trail})
		if err != nil {
			return nil, err
		}
		s.derived.matchers = map[bool]*filter.Matcher{eachRecord: program.Matcher()}
	}
	s.line.matchers = append(s.line.matchers, s.derived.matchers[eachRecord])
	return s.derived.matchers[eachRecord].Selector(), nil
}

// newMatcher returns a matcher for one goroutine. What it cannot test is reported when the command ends.
func (s *Session) newMatcher(program *filter.Program) *filter.Matcher {
	m := program.Matcher()
	s.line.matchers = append(s.line.matchers, m)
	return m
}

func (s *Session) reportUntested() {
	for _, note := range filter.Notes(s.line.matchers...) {
		s.note("%s", note)
	}
	s.line.matchers = s.line.matchers[:0]
}

package commands

import (
	"cmp"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

type filterArgs struct {
	Show   bool           `parser:"( @'SHOW'"`
	Switch syntax.Keyword `parser:"| @('ON' | 'ENABLE' | 'OFF' | 'DISABLE')"`
	Clear  bool           `parser:"| @('CLEAR' | 'RESET')"`
	Kind   syntax.Keyword `parser:"  @Word?"`
	List   syntax.Keyword `parser:"| @('INC' | 'INCLUDE' | 'EXC' | 'EXCL' | 'EXCLUDE')"`
	Listed *rule          `parser:"  @@"`
	Rule   *rule          `parser:"| @@ )?"`
}

type rule struct {
	Match     syntax.Keyword `parser:"  'MATCH' @('ANY' | 'ALL')"`
	Criterion *criterion     `parser:"| @@"`
}

func (s *Session) setFilter(args *filterArgs) error {
	s.derived.matchers = nil
	list := &s.filter.Include
	if strings.HasPrefix(string(args.List), "EXC") {
		list = &s.filter.Exclude
	}
	switch rule := cmp.Or(args.Listed, args.Rule); {
	case args.Switch != "":
		s.filter.Switch(args.Switch == "ON" || args.Switch == "ENABLE")
	case args.Clear:
		return s.clearFilter(args.Kind)
	case rule == nil:
		s.out.Filter(&s.filter)
	case rule.Match != "":
		list.Match = filter.Mode(rule.Match)
	default:
		return s.addCriteria(list, rule.Criterion)
	}
	return nil
}

func (s *Session) clearFilter(word syntax.Keyword) error {
	if word == "" || word == "ALL" {
		s.filter = filter.Filter{}
		return nil
	}
	kind, ok := filter.ParseKind(string(word))
	if !ok {
		return syntax.Errorf("%s is not a kind of criterion", syntax.Excerpt(string(word)))
	}
	s.filter.Clear(kind)
	return nil
}

func (s *Session) addCriteria(list *filter.List, typed *criterion) error {
	criteria, err := typed.build(s)
	if err != nil {
		return err
	}
	if s.trail != nil {
		var alone filter.Filter
		alone.Add(&alone.Include, 0, criteria...)
		if _, err := s.compile(filter.Options{}, alone, []*trail.Trail{s.trail}); err != nil {
			return err
		}
	}
	s.filter.Add(list, s.line.number, criteria...)
	switch err := s.filter.Unambiguous(); {
	case s.filter.Disabled():
		s.note("the filter is switched off; FILTER ON applies it")
	case err != nil && s.script == nil && list == &s.filter.Include:
		s.note("%v", err)
	}
	return nil
}

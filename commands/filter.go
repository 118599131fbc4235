package commands

import (
	"cmp"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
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
	s.derived.matcher = nil
	list := &s.filter.Include
	if strings.HasPrefix(string(args.List), "EXC") {
		list = &s.filter.Exclude
	}
	switch rule := cmp.Or(args.Listed, args.Rule); {
	case args.Switch != "":
		s.filter.Disabled = args.Switch == "OFF" || args.Switch == "DISABLE"
	case args.Clear:
		return s.clearFilter(args.Kind)
	case rule == nil:
		s.out.Filter(&s.filter)
	case rule.Match != "":
		list.SetMode(filter.Mode(rule.Match))
	default:
		return s.addCriteria(list, rule.Criterion)
	}
	return nil
}

func (s *Session) clearFilter(word syntax.Keyword) error {
	if word == "" || word == "ALL" {
		s.filter, s.line.included = filter.Filter{}, ""
		return nil
	}
	kind, ok := filter.ParseKind(string(word))
	if !ok {
		return syntax.Errorf("%s is no kind of criterion", syntax.Excerpt(string(word)))
	}
	s.filter.Clear(kind)
	return nil
}

func (s *Session) addCriteria(list *filter.List, typed *criterion) error {
	criteria, err := typed.build(s)
	if err != nil {
		return err
	}
	if column := criteria[0].Column; column != nil && s.trail != nil {
		if err := s.checkColumn(*column, s.trail); err != nil {
			return err
		}
	}
	mixed := list.MixesKindsByDefault()
	list.Criteria = append(list.Criteria, criteria...)
	if kind := criteria[0].Kind.Family(); list == &s.filter.Include {
		// Tutorials string criteria together on one line to mean "all of them".
		s.line.included = cmp.Or(s.line.included, kind)
		if s.line.included != kind {
			list.PreferAll()
		}
		if s.script == nil && !mixed && list.MixesKindsByDefault() {
			s.noteAnyIsEnough()
		}
	}
	for _, table := range typed.Tables {
		if !strings.ContainsAny(table.Text, ".*") {
			s.note("%s has no schema, so it matches only a table that has none; *.%[1]s matches it in any", table.Text)
		}
	}
	if s.filter.Disabled {
		s.note("the filter is switched off; FILTER ON applies it")
	}
	return nil
}

func (s *Session) noteAnyIsEnough() {
	s.note("any one criterion is enough; FILTER MATCH ALL demands them all")
}

package commands

import (
	"errors"
	"io"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
)

func (s *Session) setWhere(statement syntax.Statement) error {
	switch {
	case statement.Text == "":
		s.out.Where(s.filter.Where)
		return nil
	case strings.EqualFold(statement.Text, "OFF"):
		s.filter.Where, s.derived.matchers = nil, nil
		return nil
	}
	condition, err := where.Compile(statement.Text, s.whereEnvironment())
	typed := &filter.Where{Text: statement.Text, Condition: condition}
	if err == nil && s.trail != nil {
		_, err = s.compile(filter.Options{}, filter.Filter{Where: typed}, []*trail.Trail{s.trail})
	}
	if err == nil {
		s.filter.Where, s.derived.matchers = typed, nil
	}
	return err
}

func (s *Session) whereEnvironment() where.Environment {
	return where.Environment{
		Zone: s.zone,
		Time: func(text string) (trail.Timestamp, bool, error) {
			typed, err := syntax.ParseTime(text)
			if err != nil {
				return 0, false, errors.New(err.Error()) // WHERE points at it, in place of the usage
			}
			at, err := s.timestamp(typed)
			return at, typed.HasDate, err
		},
		Values: func(typed string) (values *filter.Values, err error) {
			err = readText(syntax.Text{Value: typed}.Path(), func(file io.Reader) error {
				values, err = where.ReadValues(file, typed)
				return err
			})
			return values, err
		},
	}
}

// completeWhere is Complete for the text of a condition.
func (s *Session) completeWhere(text string) (typed string, candidates []string) {
	expected := where.Expect(text)
	typed = text[expected.Start:]
	var words []string
	for _, word := range expected.Keywords {
		if word[0] != '\'' && (typed != strings.ToUpper(typed) || typed == "" && text != strings.ToUpper(text)) {
			word = strings.ToLower(word)
		}
		if !strings.HasSuffix(word, "(") && !strings.HasSuffix(word, ".") {
			word += " "
		}
		words = append(words, word)
	}
	switch {
	case expected.Columns:
		for _, name := range s.knownNames(true) {
			if name = where.QuoteColumn(name); strings.HasPrefix(typed, `"`) && name[0] != '"' {
				name = `"` + name + `"`
			}
			words = append(words, name+" ")
		}
	case expected.Tables:
		for _, name := range s.knownNames(false) {
			words = append(words, "'"+strings.ReplaceAll(name, "'", "''")+"' ")
		}
	case expected.Path:
		for _, path := range completePath(`"` + strings.TrimLeft(typed, `'"`)) {
			words = append(words, path, strings.ReplaceAll(path, `"`, "'"))
		}
	}
	for _, word := range words {
		if hasPrefixFold(word, typed) && (typed != "" || word[0] != '"' || !expected.Path) {
			candidates = append(candidates, word)
		}
	}
	return typed, candidates
}

package commands

import (
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/text"
)

// whereClause matches a line up to the start of its last condition.
var whereClause = text.LazyRegexp(`(?is)^.*\sWHERE\s`)

// Complete returns the word that ends a line, and the words that it could
// become. Letter case does not matter. A finished word ends in a blank.
func (s *Session) Complete(line string) (typed string, candidates []string) {
	line = strings.TrimLeft(line[strings.LastIndexByte(line, ';')+1:], " \t")
	start := strings.LastIndexAny(line, " \t,(") + 1
	if strings.Count(line, `"`)%2 == 1 {
		start = strings.LastIndexByte(line, '"')
	}
	earlier := strings.Fields(strings.ToUpper(strings.NewReplacer(",", " , ", "(", " ( ").Replace(line[:start])))
	var c *call.Command
	if len(earlier) > 0 {
		if c = s.table.find(earlier[0]); c == nil {
			return line[start:], nil
		}
	}
	typed = line[start:]
	if condition, ok := conditionIn(c, line); ok {
		var mayEnd bool
		typed, candidates, mayEnd = s.completeCondition(condition)
		if mayEnd && c.Takes&call.Clauses != 0 {
			candidates = append(candidates, s.completeWord(c, earlier, line, typed)...)
		}
	} else {
		candidates = s.completeWord(c, earlier, line, typed)
	}
	slices.Sort(candidates)
	return typed, slices.Compact(candidates)
}

// conditionIn returns the condition that a line ends in. There is none if another clause or option has followed it.
func conditionIn(c *call.Command, line string) (string, bool) {
	switch {
	case c == nil:
		return "", false
	case c.Takes&call.Condition != 0:
		return line[strings.IndexAny(line, " \t,(\""):], true
	case c.Takes&call.Clauses == 0 || !whereClause().MatchString(line):
		return "", false
	}
	condition := line[len(whereClause().FindString(line)):]
	finished := strings.TrimSpace(condition[:where.Expect(condition).Start])
	return condition, where.Extent(finished) == len(finished)
}

// isLowerCase says whether keywords are to be offered in lower case, as the person types.
func isLowerCase(line, typed string) bool {
	if typed == "" {
		typed = line
	}
	return typed != strings.ToUpper(typed)
}

func (s *Session) completeWord(c *call.Command, earlier []string, line, typed string) (candidates []string) {
	keywords, names, takesPath := s.expectedAfter(c, earlier, typed)
	if isLowerCase(line, typed) {
		for i, keyword := range keywords {
			keywords[i] = strings.ToLower(keyword)
		}
	}
	for _, word := range append(keywords, names...) {
		word = syntax.Quote(word)
		if strings.HasPrefix(typed, `"`) && word[0] != '"' {
			word = `"` + word + `"`
		}
		if call.HasPrefixFold(word, typed) {
			candidates = append(candidates, word+" ")
		}
	}
	if takesPath && (typed != "" || len(keywords) == 0) {
		candidates = append(candidates, call.CompletePath(typed)...)
	}
	return candidates
}

// expectedAfter returns what can follow the words typed so far.
func (s *Session) expectedAfter(c *call.Command, earlier []string, typed string) (keywords, names []string, takesPath bool) {
	if c == nil || c.Takes&call.CommandNames != 0 {
		return s.commandNames(c, typed), nil, false
	}
	// In a list, the word that counts is the one before its first item.
	last := len(earlier) - 1
	for last >= 2 && earlier[last] == "," {
		last -= 2
	}
	follows := func(words ...string) bool { return last > 0 && slices.Contains(words, earlier[last]) }
	hasKeywords, hasClauses := len(keywordsOf(c)) > 0, c.Takes&call.Clauses != 0
	startsWithTable := c.Takes&call.TableFirst != 0 && len(earlier) == 1
	followsTableWord := follows("FILENAME", "FILE", "ANSINAME", "TABLE", "(") || !hasKeywords && len(earlier) > 1
	renames := follows("RENAME") || earlier[len(earlier)-1] == "," && slices.Contains(earlier, "RENAME")
	switch {
	case startsWithTable && hasClauses && typed != "":
		return keywordsOf(c), s.tableNames(typed), false
	case startsWithTable, hasClauses && follows("TABLE"):
		return nil, s.tableNames(typed), false
	case renames:
		return nil, s.newCall().KnownTables(), false
	case follows("TO", "LOG", "LOGTRAIL"), follows("FROM") && slices.Contains(earlier, "TOGETHER"):
		return nil, nil, true
	case hasClauses && follows("FROM", "SINCE", "UNTIL"):
		return []string{"FIRST", "HERE", "CSN", "NOW", "TODAY", "YESTERDAY"}, nil, false
	case hasClauses && follows("TRANSACTION"):
		return []string{"HERE"}, nil, false
	case follows("COLUMN"), follows("BY") && c.Name() == "COUNT", follows("(") && c.Name() == "SAVE":
		return nil, s.newCall().KnownColumns(), false
	case c.Takes&call.Tables != 0 && followsTableWord:
		return nil, s.newCall().KnownTables(), false
	case c.Takes&call.Types != 0 && (!hasKeywords || follows("RECTYPE", "IOTYPE", "TYPE")):
		for t := range trail.NamedTypes() {
			names = append(names, t.String())
		}
		return nil, names, false
	}
	return keywordsOf(c), nil, c.Takes&call.Paths != 0
}

// commandNames returns the commands' names or, if none starts with typed, their aliases.
// For an argument of HELP, outer is that command, and its topics count as names. Otherwise outer is nil.
func (s *Session) commandNames(outer *call.Command, typed string) []string {
	var names, aliases []string
	for _, g := range s.table.groups {
		for _, c := range g.Commands {
			names = append(names, c.Name())
			aliases = append(aliases, c.Aliases()...)
		}
	}
	if outer != nil {
		names = append(names, keywordsOf(outer)...)
	}
	if slices.ContainsFunc(names, func(name string) bool { return call.HasPrefixFold(name, typed) }) {
		return names
	}
	return aliases
}

// tableNames returns the tables' full names or, if none starts with typed, the names without their schemas.
func (s *Session) tableNames(typed string) []string {
	names := s.newCall().KnownTables()
	if slices.ContainsFunc(names, func(name string) bool { return call.HasPrefixFold(name, strings.TrimPrefix(typed, `"`)) }) {
		return names
	}
	for i, name := range names {
		names[i] = name[strings.LastIndexByte(name, '.')+1:]
	}
	return names
}

// keywordsOf returns the words in capitals of the command's usage, and those of its clauses.
func keywordsOf(c *call.Command) []string {
	words := strings.FieldsFunc(strings.Join(c.Usage, " "), func(r rune) bool { return strings.ContainsRune(" []{}|(),.", r) })
	if slices.Contains(words, "clause") {
		words = append(words, syntax.ClauseWords...)
	}
	return slices.DeleteFunc(words, func(word string) bool {
		isKeyword := 'A' <= word[0] && word[0] <= 'Z' && word == strings.ToUpper(word)
		return !isKeyword || word == c.Name()
	})
}

// completeCondition is Complete for the text of a condition. MayEnd says that the condition is whole without the word being typed.
func (s *Session) completeCondition(condition string) (typed string, candidates []string, mayEnd bool) {
	expected := where.Expect(condition)
	typed = condition[expected.Start:]
	var words []string
	for _, word := range expected.Keywords {
		if word[0] != '\'' && isLowerCase(condition, typed) {
			word = strings.ToLower(word)
		}
		if !strings.HasSuffix(word, "(") && !strings.HasSuffix(word, ".") {
			word += " "
		}
		words = append(words, word)
	}
	quoted := func(name string) string { return "'" + strings.ReplaceAll(name, "'", "''") + "'" }
	c := s.newCall()
	switch {
	case expected.Columns:
		for _, name := range c.KnownColumns() {
			name = where.QuoteColumn(name)
			if strings.HasPrefix(typed, `"`) && name[0] != '"' {
				name = `"` + name + `"`
			}
			words = append(words, name+" ")
		}
	case expected.Tables:
		for _, name := range c.KnownTables() {
			words = append(words, quoted(name)+" ")
		}
	case expected.Tokens:
		for _, name := range c.KnownTokens() {
			words = append(words, quoted(name)+") ")
		}
	case expected.Path:
		for _, path := range call.CompletePath(`"` + strings.TrimLeft(typed, `'"`)) {
			words = append(words, strings.ReplaceAll(path, `"`, "'"))
			if typed != "" { // it may have been begun with a double quote
				words = append(words, path)
			}
		}
	}
	candidates = slices.DeleteFunc(words, func(word string) bool { return !call.HasPrefixFold(word, typed) })
	return typed, candidates, expected.Complete
}

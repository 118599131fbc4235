package commands

import (
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

// Complete returns the word that ends a line, and the words that it could
// become. Letter case does not matter. A finished word ends in a blank.
func (s *Session) Complete(line string) (typed string, candidates []string) {
	line = strings.TrimLeft(line[strings.LastIndexByte(line, ';')+1:], " \t")
	start := strings.LastIndexAny(line, " \t,(") + 1
	if quote := strings.LastIndexByte(line, '"'); strings.Count(line, `"`)%2 == 1 {
		start = quote
	}
	typed = line[start:]
	before := strings.Fields(strings.ToUpper(strings.NewReplacer(",", " , ", "(", " ( ").Replace(line[:start])))
	var c *call.Command
	if len(before) > 0 {
		c = s.table.find(before[0])
		if c == nil {
			return typed, nil
		}
	}
	if len(before) > 0 && c.Complete != nil {
		typed, candidates = c.Complete(s.newCall(), line[len(before[0]):])
		return typed, slices.Compact(slices.Sorted(slices.Values(candidates)))
	}
	keywords, names, takesPath := s.expectedAfter(c, before, typed)
	if typed != strings.ToUpper(typed) || typed == "" && line != strings.ToUpper(line) {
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
	slices.Sort(candidates)
	return typed, slices.Compact(candidates)
}

// expectedAfter returns what can follow the words typed so far.
func (s *Session) expectedAfter(c *call.Command, before []string, typed string) (keywords, names []string, takesPath bool) {
	if c == nil || c.Takes&call.CommandNames != 0 {
		var aliases []string
		for _, g := range s.table.groups {
			for _, c := range g.Commands {
				keywords, aliases = append(keywords, c.Name()), append(aliases, c.Aliases()...)
			}
		}
		if c != nil {
			keywords = append(keywords, keywordsOf(c)...)
		}
		if !slices.ContainsFunc(keywords, func(name string) bool { return call.HasPrefixFold(name, typed) }) {
			keywords = aliases
		}
		return keywords, nil, false
	}
	// In a list, the word that counts is the one before its first item.
	last := len(before) - 1
	for last >= 2 && before[last] == "," {
		last -= 2
	}
	switch previous := before[last]; {
	case c.Takes&call.TableFirst != 0 && len(before) == 1:
		return nil, s.newCall().KnownNames(false), false
	case c.Name() == "EXPORT" && (previous == "RENAME" || before[len(before)-1] == "," && slices.Contains(before, "RENAME")):
		return nil, s.newCall().KnownNames(false), false
	case last > 0 && (previous == "TO" || previous == "LOG" || previous == "LOGTRAIL"):
		return nil, nil, true
	case previous == "COLUMN", previous == "BY" && c.Name() == "COUNT", previous == "(" && c.Name() == "SAVE":
		return nil, s.newCall().KnownNames(true), false
	case c.Takes&call.Tables != 0 && (slices.Contains([]string{"FILENAME", "FILE", "ANSINAME", "TABLE", "("}, previous) || len(keywordsOf(c)) == 0 && len(before) > 1):
		return nil, s.newCall().KnownNames(false), false
	case c.Takes&call.Types != 0 && (len(keywordsOf(c)) == 0 || slices.Contains([]string{"RECTYPE", "IOTYPE", "TYPE"}, previous)):
		for t := range trail.NamedTypes() {
			names = append(names, t.String())
		}
		return nil, names, false
	}
	return keywordsOf(c), nil, c.Takes&call.Paths != 0
}

// keywordsOf returns the words in capitals of the command's usage.
func keywordsOf(c *call.Command) []string {
	words := strings.FieldsFunc(strings.Join(c.Usage, " "), func(r rune) bool { return strings.ContainsRune(" []{}|(),.", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return word == c.Name() || word[0] < 'A' || word[0] > 'Z' || word != strings.ToUpper(word)
	})
}

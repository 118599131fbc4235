package commands

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// completionPatience is how long Tab may read the open file to learn its tables.
const completionPatience = time.Second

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
	var c *command
	if len(before) > 0 {
		c = s.table.find(before[0])
		if c == nil {
			return typed, nil
		}
	}
	if len(before) > 0 && c.takes&condition != 0 {
		typed, candidates = s.completeWhere(line[len(before[0]):])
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
		if hasPrefixFold(word, typed) {
			candidates = append(candidates, word+" ")
		}
	}
	if takesPath && (typed != "" || len(keywords) == 0) {
		candidates = append(candidates, completePath(typed)...)
	}
	slices.Sort(candidates)
	return typed, slices.Compact(candidates)
}

// expectedAfter returns what can follow the words typed so far.
func (s *Session) expectedAfter(c *command, before []string, typed string) (keywords, names []string, takesPath bool) {
	if c == nil || c.takes&commandNames != 0 {
		var aliases []string
		for _, g := range s.table.groups {
			for _, c := range g.commands {
				keywords, aliases = append(keywords, c.names[0]), append(aliases, c.names[1:]...)
			}
		}
		if !slices.ContainsFunc(keywords, func(name string) bool { return hasPrefixFold(name, typed) }) {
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
	case c.names[0] == "EXPORT" && (previous == "RENAME" || before[len(before)-1] == "," && slices.Contains(before, "RENAME")):
		return nil, s.knownNames(false), false
	case last > 0 && (previous == "TO" || previous == "LOG" || previous == "LOGTRAIL"):
		return nil, nil, true
	case previous == "COLUMN", previous == "BY" && c.names[0] == "COUNT":
		return nil, s.knownNames(true), false
	case c.takes&tables != 0 && (slices.Contains([]string{"FILENAME", "FILE", "ANSINAME", "TABLE", "("}, previous) || len(c.keywords()) == 0 && len(before) > 1):
		return nil, s.knownNames(false), false
	case c.takes&types != 0 && (len(c.keywords()) == 0 || slices.Contains([]string{"RECTYPE", "IOTYPE", "TYPE"}, previous)):
		for t := range trail.NamedTypes() {
			names = append(names, t.String())
		}
		return nil, names, false
	}
	return c.keywords(), nil, c.takes&paths != 0
}

// keywords returns the words in capitals of the command's usage.
func (c *command) keywords() []string {
	words := strings.FieldsFunc(strings.Join(c.usage, " "), func(r rune) bool { return strings.ContainsRune(" []{}|(),.", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return word == c.names[0] || word[0] < 'A' || word[0] > 'Z' || word != strings.ToUpper(word)
	})
}

// knownNames returns the tables of the open file and of SOURCEDEFS, or their columns.
func (s *Session) knownNames(columns bool) []string {
	names := map[string]bool{}
	add := func(table string, def *trail.Definition) {
		if !columns {
			names[table] = true
		} else if def != nil {
			for _, column := range def.Columns {
				names[column.Name] = true
			}
		}
	}
	for _, described := range s.decoding.Definitions.All() {
		add(described.Name, described.Definition())
	}
	if s.trail != nil {
		s.learnTables()
		for _, table := range s.trail.Tables() {
			def, _ := table.Definition() // without one it has no columns to offer
			add(table.Name, def)
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return name == "" || text.Safe(name) != name })
	return slices.Collect(maps.Keys(names))
}

// learnTables reads the file at the cursor as far as time allows. The next Tab goes on from there.
func (s *Session) learnTables() {
	ctx, cancel := context.WithTimeout(context.Background(), completionPatience)
	defer cancel()
	_ = trail.Guard(func() error { // completion offers what was learnt, whatever went wrong
		r := s.trail.Reader(ctx, s.cursor)
		defer r.Close()
		f, err := r.File()
		if err == nil {
			r.Seek(trail.At(trail.Position{Seqno: f.Seqno, RBA: f.Size()}))
			_, err = r.Prev()
		}
		return err
	})
}

func completePath(typed string) (candidates []string) {
	path, quoted := strings.CutPrefix(typed, `"`)
	dir, prefix := filepath.Split(path)
	entries, _ := os.ReadDir(syntax.Text{Value: dir + "."}.Path()) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !hasPrefixFold(name, prefix) || name[0] == '.' && prefix == "" || text.Safe(name) != name {
			continue
		}
		open, end := "", " "
		if quoted || syntax.Quote(dir+name) != dir+name {
			open, end = `"`, `" `
		}
		if info, err := os.Stat(syntax.Text{Value: dir + name}.Path()); err == nil && info.IsDir() {
			end = string(filepath.Separator)
		}
		candidates = append(candidates, open+dir+name+end)
	}
	return candidates
}

func hasPrefixFold(s, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(s), strings.ToLower(prefix))
}

package commands

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/text"
)

// synonyms is words that people know from other programs, with what to type here.
var synonyms = map[string]string{
	"SELECT QUERY":          "WHERE condition; LIST ALL",
	"FIND SEARCH GREP":      `FILTER STRING "text"; LIST`,
	"GOTO GO SEEK JUMP":     "POSITION seqno:rba",
	"REWIND TOP START":      "POSITION FIRST",
	"END UNTIL":             "FILTER ENDTIME time, or POSITION EOF",
	"HEAD":                  "POSITION FIRST; LIST",
	"TAIL":                  "POSITION LAST; FOLLOW",
	"BACK":                  "PREV",
	"LS":                    "FILES",
	"PWD STATUS":            "ENV",
	"STATS":                 "COUNT DETAIL",
	"CHECK VALIDATE":        "VERIFY",
	"REPAIR FIX RECOVER":    "SALVAGE path",
	"UNDO ROLLBACK REVERT":  "EXPORT UNDO",
	"DIFF":                  "COMPARE path",
	"SPOOL":                 "LOG path",
	"MASK ANONYMIZE REDACT": "SAVE path MASK",
}

// unknown returns the error for a word that is not a command, with what was probably meant.
func (t *commandTable) unknown(typed string) error {
	for words, meant := range synonyms {
		if slices.Contains(strings.Fields(words), strings.ToUpper(typed)) {
			return syntax.Errorf("unknown command %s; try %s", syntax.Excerpt(typed), meant)
		}
	}
	var names []string
	for _, g := range t.groups {
		for _, c := range g.Commands {
			names = append(names, strings.Fields(c.Names)...)
		}
	}
	if name := nearest(typed, names); name != "" {
		return syntax.Errorf("unknown command %s; did you mean %s?", syntax.Excerpt(typed), name)
	}
	return syntax.Errorf("unknown command %s; HELP lists them", syntax.Excerpt(typed))
}

// withUsage adds to arguments that were not understood what can be typed.
func (t *commandTable) withUsage(err error, syntaxErr *syntax.Error, c *call.Command) error {
	word, keywords := strings.ToUpper(syntaxErr.Unexpected), keywordsOf(c)
	switch other, keyword := t.find(word), nearest(word, keywords); {
	case slices.Contains(keywords, word):
	case c.Name() == "FILTER" && slices.Contains([]string{"AND", "OR", "IN", "BETWEEN", "LIKE"}, word):
		return fmt.Errorf("%w; FILTER takes one criterion, and WHERE a condition with %s", err, word)
	case keyword != "":
		return fmt.Errorf("%w; did you mean %s?", err, keyword)
	case other != nil && other != c && len(word) > 2:
		return fmt.Errorf("%w; %s is a command of its own", err, other.Name())
	}
	if len(c.Usage) > 1 {
		return fmt.Errorf("%w; usage: %s; HELP %s has the rest", err, c.Usage[0], c.Name())
	}
	return fmt.Errorf("%w; usage: %s", err, c.Usage[0])
}

// nearest returns the word of the language that typed is a slip for, or "". Short aliases are like too many words.
func nearest(typed string, words []string) string {
	return text.Nearest(typed, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return len(word) <= 2 }), text.Closely)
}

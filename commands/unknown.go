package commands

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/text"
)

// synonyms is words that people know from other programs, with a line to type here.
var synonyms = map[string]string{
	"SELECT QUERY FIND SEARCH GREP": "HELP CLAUSES",
	"GOTO GO SEEK JUMP":             "HELP POSITION",
	"REWIND START":                  "POSITION FIRST",
	"TOP":                           "TRANSACTIONS TOP 10",
	"END":                           "POSITION EOF",
	"HEAD":                          "LIST 20 FROM FIRST",
	"BACK":                          "PREV",
	"LS":                            "FILES",
	"PWD STATUS":                    "ENV",
	"STATS":                         "TABLES",
	"LAG":                           "INFO",
	"CHECK VALIDATE":                "VERIFY",
	"REPAIR FIX RECOVER":            "HELP SALVAGE",
	"UNDO ROLLBACK REVERT":          "HELP EXPORT",
	"DIFF":                          "HELP COMPARE",
	"SPOOL":                         "HELP LOG",
	"MASK ANONYMIZE REDACT":         "HELP SAVE",
}

// wordsForClauses is words that people put after a question, with the clause that says it.
var wordsForClauses = map[string]string{
	"INSERTS": "WHERE @op = 'I'",
	"UPDATES": "WHERE @op = 'U'",
	"DELETES": "WHERE @op = 'D'",
	"HERE":    "FROM HERE, or TRANSACTION HERE",
}

// unknown returns the error for a word that is not a command, with what was probably meant.
func (t *commandTable) unknown(statement syntax.Statement) error {
	typed, upper := syntax.Excerpt(statement.Name), strings.ToUpper(statement.Name)
	switch {
	case statement.Text == "":
	case slices.Contains(syntax.ClauseWords, upper):
		return syntax.Errorf("%s is a clause, which follows a question; try LIST %s", typed, statement)
	case upper == "UNDO":
		return syntax.Errorf("unknown command %s; try EXPORT %s", typed, statement)
	}
	for words, meant := range synonyms {
		if slices.Contains(strings.Fields(words), upper) {
			return syntax.Errorf("unknown command %s; try %s", typed, meant)
		}
	}
	var names []string
	for _, g := range t.groups {
		for _, c := range g.Commands {
			names = append(names, strings.Fields(c.Names)...)
		}
	}
	if name := nearest(statement.Name, names); name != "" && !slices.Contains(syntax.ClauseWords, upper) {
		return syntax.Errorf("unknown command %s; did you mean %s?", typed, name)
	}
	return syntax.Errorf("unknown command %s; HELP lists them", typed)
}

// withUsage adds a hint to the error for arguments that were not understood: what was probably meant, or else the usage.
func withUsage(err error, syntaxErr *syntax.Error, c *call.Command, statement syntax.Statement) error {
	word, keywords := strings.ToUpper(syntaxErr.Unexpected), keywordsOf(c)
	switch keyword := nearest(word, keywords); {
	case slices.Contains(keywords, word): // spelt right, but out of place
	case wordsForClauses[word] != "" && c.Takes&call.Clauses != 0:
		return fmt.Errorf("%w; the clause for that is %s", err, wordsForClauses[word])
	case word == ">" && slices.Contains(keywords, "TO"):
		command, path, _ := strings.Cut(statement.String(), ">")
		return fmt.Errorf("%w; to write a file, type %s TO %s", err, strings.TrimSpace(command), strings.TrimLeft(path, "> "))
	case c.Name() == "FILTER" && slices.Contains([]string{"AND", "OR", "IN", "BETWEEN", "LIKE"}, word):
		return fmt.Errorf("%w; FILTER takes one criterion, and WHERE a condition with %s", err, word)
	case keyword != "" && !slices.Contains(syntax.ClauseWords, word):
		return fmt.Errorf("%w; did you mean %s?", err, keyword)
	}
	usage := c.Usage[0]
	if word != "" && c.Takes&call.Clauses != 0 {
		usage += "; the clauses are FROM, UNTIL, TABLE, CSN, TRANSACTION, WHERE and LAST"
	}
	if len(c.Usage) > 1 {
		usage += "; HELP " + c.Name() + " has the rest"
	}
	return fmt.Errorf("%w; usage: %s", err, usage)
}

// nearest returns the word of which typed is a misspelling, or "". It skips words of one or two letters, which resemble too much.
func nearest(typed string, words []string) string {
	return text.Nearest(typed, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return len(word) <= 2 }), text.Closely)
}

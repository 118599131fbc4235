package commands

import (
	"context"
	"os"
	"strings"

	"logdump/commands/syntax"
	"logdump/trail"
)

// CommandLine turns the program's arguments into a line. Paths mean OPEN.
func (s *Session) CommandLine(args []string) string {
	if len(args) == 0 {
		return ""
	}
	words := []string{"OPEN"}
	if s.StartsWithCommand(args[0]) || !looksLikePath(args[0]) {
		words, args = []string{args[0]}, args[1:]
	}
	opening := words[0] == "OPEN"
	for i, arg := range args {
		_, err := os.Stat(arg)
		if opening && i > 0 && err != nil && s.StartsWithCommand(arg) {
			opening, arg = false, "; "+arg
		} else if err == nil || arg == "" || strings.ContainsAny(arg, " \t") && !strings.ContainsAny(arg, `"`) {
			arg = syntax.Quote(arg) // the shell has taken the quotes off
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// StartsWithCommand reports whether the first word of a line is a command.
func (s *Session) StartsWithCommand(line string) bool {
	for statement := range syntax.Split(line) {
		return s.table.find(statement.Name) != nil
	}
	return false
}

func looksLikePath(arg string) bool {
	if _, numbered := trail.SeqnoOf(arg); numbered || arg == trail.Stdin || strings.ContainsAny(arg, `/\.*?`) {
		return true
	}
	if _, err := os.Stat(arg); err == nil {
		return true
	}
	_, err := trail.Find(context.Background(), arg) // a prefix in the working directory
	return err == nil
}

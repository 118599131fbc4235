package commands

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail"
)

// From a shell, these commands run once and exit.
var (
	// The argument after one of these names is a trail to OPEN first, as in: logdump tables dirdat/aa.
	takeTheTrailNext = []string{"EXPORT", "LIST", "TAIL", "TABLES", "TIMELINE", "TRANSACTIONS", "DESCRIBE", "ROW", "PENDING", "CUTOVER"}
	// These have paths in their own grammars.
	haveOwnPaths = []string{"INFO", "VERIFY", "DIAGNOSE", "COMPARE", "BALANCE"}
	// These take all the trails of a folder, which OPEN cannot.
	takeFolders = []string{"INFO", "VERIFY"}
)

// exportForms is the words that may stand between EXPORT and its trail.
var exportForms = []string{"AS", "JSON", "CSV", "SQL", "UNDO", "AUDIT"}

// CommandLine turns the program's arguments into a line. Once says that the program is to run
// just that line and exit, which holds if a command follows a path, or the command is a question.
func (s *Session) CommandLine(args []string) (line string, once bool) {
	if len(args) == 0 {
		return "", false
	}
	name := s.commandOf(args[0])
	var paths, command []string
	switch {
	case name == "" && looksLikePath(args[0]):
		end := 1 + slices.IndexFunc(args[1:], s.startsCommand)
		if end == 0 { // no command follows the paths
			return "OPEN " + joinArguments(args), false
		}
		paths, command = args[:end], args[end:]
		if slices.Contains(takeFolders, s.commandOf(command[0])) && osfile.IsFolder(paths[0]) {
			paths, command = nil, slices.Concat(command[:1], paths, command[1:])
			name = s.commandOf(command[0])
		}
	case slices.Contains(takeTheTrailNext, name):
		paths, command = cutTrail(name, args)
	default:
		command = args
	}
	line = strings.TrimSpace(command[0] + " " + joinArguments(command[1:]))
	if len(paths) > 0 {
		return "OPEN " + joinArguments(paths) + "; " + line, true
	}
	return line, slices.Contains(takeTheTrailNext, name) || slices.Contains(haveOwnPaths, name)
}

// startsCommand reports whether an argument ends a list of paths. A word that is no path counts, so that a mistyped command is named.
func (s *Session) startsCommand(arg string) bool {
	if s.commandOf(arg) != "" {
		return !trail.IsTrail(arg)
	}
	return !looksLikePath(arg)
}

// cutTrail takes the trail out of a question's arguments, with all the files that a shell has made of a wildcard.
func cutTrail(name string, args []string) (paths, rest []string) {
	start := 1
	for name == "EXPORT" && start < len(args) && slices.Contains(exportForms, strings.ToUpper(args[start])) {
		start++
	}
	// CUTOVER FROM needs no trail, as the file that it reads can name the trails.
	if start == len(args) || name == "CUTOVER" && strings.EqualFold(args[start], "FROM") {
		return nil, args
	}
	end := start + 1
	for end < len(args) && isBeside(args[end], args[end-1]) {
		end++
	}
	return args[start:end], slices.Concat(args[:start], args[end:])
}

// isBeside reports whether an argument is a trail's file, or a copy such as aa000012.bak that a wildcard has put after one.
func isBeside(arg, previous string) bool {
	_, numbered := trail.SeqnoOf(arg)
	if numbered {
		return exists(arg)
	}
	return trail.IsTrail(arg) && filepath.Dir(arg) == filepath.Dir(previous)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// joinArguments puts back the quotes that the shell has taken off. An argument with quotes
// of its own stays as it is, and so does a condition that was given as one argument.
func joinArguments(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		isCondition := i > 0 && strings.EqualFold(args[i-1], "WHERE")
		hasQuotes := strings.Contains(arg, `"`) || strings.Count(arg, "'") > 1
		hasBlanks := arg == "" || strings.ContainsAny(arg, " \t")
		isOneWord := exists(arg) || hasBlanks && !hasQuotes
		if isOneWord && !isCondition {
			words[i] = syntax.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}

// HasCommand reports whether any of the program's arguments starts a command.
func (s *Session) HasCommand(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return s.commandOf(arg) != "" })
}

// commandOf returns the full name of the command that a line starts with, or "".
func (s *Session) commandOf(line string) string {
	for statement := range syntax.Split(line) {
		if c := s.table.find(statement.Name); c != nil {
			return c.Name()
		}
		break
	}
	return ""
}

func looksLikePath(arg string) bool {
	if arg == trail.Stdin || strings.ContainsAny(arg, `/\.*?`) {
		return true
	}
	if _, numbered := trail.SeqnoOf(arg); numbered || exists(arg) {
		return true
	}
	_, _, err := trail.Find(context.Background(), arg) // a prefix in the working directory
	return err == nil
}

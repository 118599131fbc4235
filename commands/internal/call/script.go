package call

import (
	"fmt"
	"slices"

	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail/text"
)

// Script is the state of input that nobody is watching. It goes on after a
// failure, as with the original, but then gives no answer that the failure
// could have made wrong. A nil Script stands for a person typing, and its methods do nothing.
type Script struct {
	// Mistake is the first command whose failure left the position, the filter or the decoding in doubt.
	Mistake  string
	Failures int
	// MissedSearch says how the last search missed, if it did and the cursor has not moved since.
	MissedSearch string
	// Unwinding ends every OBEY file at once, after Ctrl-C or runaway nesting.
	Unwinding  bool
	Files      []ObeyFile
	OnTerminal bool // a person started it with OBEY

	saved []string // the files that its SAVEs have made
}

// ObeyFile is a file of commands that is being run.
type ObeyFile struct {
	Path  string
	Lines *text.Lines
}

// FoundNothing notes that a search has left the cursor where it was.
func (s *Script) FoundNothing() {
	if s != nil {
		s.MissedSearch = "found nothing"
	}
}

// FoundAfterDamage notes that a search has stopped behind damage that may have held what it sought.
func (s *Script) FoundAfterDamage() {
	if s != nil {
		s.MissedSearch = "ended just after damage, which may hold what it sought"
	}
}

func (s *Script) cursorMoved() {
	if s != nil {
		s.MissedSearch = ""
	}
}

// FileAndLine returns the file and line being obeyed, as the start of a message.
func (s *Script) FileAndLine() string {
	if s == nil || len(s.Files) == 0 {
		return ""
	}
	file := s.Files[len(s.Files)-1]
	return fmt.Sprintf("%s:%d: ", file.Path, file.Lines.Number)
}

// IsObeying reports whether path is a file of commands that is being run.
func (s *Script) IsObeying(path string) bool {
	return s != nil && slices.ContainsFunc(s.Files, func(f ObeyFile) bool { return osfile.Same(f.Path, path) })
}

// HasSaved reports whether an earlier SAVE of the script made that file.
func (s *Script) HasSaved(path string) bool {
	return s != nil && slices.ContainsFunc(s.saved, func(saved string) bool { return osfile.Same(saved, path) })
}

// ForgetSaved keeps the script's later SAVEs from extending that file.
func (s *Script) ForgetSaved(path string) {
	if s != nil {
		s.saved = slices.DeleteFunc(s.saved, func(saved string) bool { return osfile.Same(saved, path) })
	}
}

// AddSaved notes a file that SAVE has made.
func (s *Script) AddSaved(path string) {
	if s != nil && !s.HasSaved(path) {
		s.saved = append(s.saved, path)
	}
}

// CheckMistake fails after a mistake that could make the command select other records than were meant.
func (s *Script) CheckMistake(command string) error {
	if s == nil || s.Mistake == "" {
		return nil
	}
	return fmt.Errorf("%s refuses to run after an earlier failure in this script, of %s", command, syntax.Excerpt(s.Mistake))
}

// CheckSearch fails while MissedSearch is set. It is for commands that go by the cursor.
func (s *Script) CheckSearch(command string) error {
	if s != nil && s.MissedSearch != "" {
		return fmt.Errorf("%s refuses to run: the last search %s, so the cursor is not where the script expects", command, s.MissedSearch)
	}
	return nil
}

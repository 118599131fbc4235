// Package commands is the logdump language: one table of commands, and the
// [Session] that runs lines of them.
//
// Each family of commands is a package under internal, with its grammars, its
// actions and its entries of the table. What a command may touch is internal/call.
package commands

import "logdump/commands/internal/call"

// Console is what a session runs in.
type Console = call.Console

// ErrPagerClosed is what a console's pager returns once the user has left it.
var ErrPagerClosed = call.ErrPagerClosed

// Input is where lines come from.
type Input interface {
	// ReadLine returns the next line, or io.EOF. After text.ErrLongLine it can go on.
	ReadLine() (string, error)
	// Interactive reports whether a person is typing. Any other input is a script.
	Interactive() bool
}

// Keyboard is an Input on which lines can be typed or pasted ahead.
type Keyboard interface {
	// TakeTypedAhead removes the text that waits to be read, and returns it.
	TakeTypedAhead() string
}

// Editor is an Input on which a person edits the line. It shows the prompt itself.
type Editor interface {
	Input
	SetPrompt(prompt string)
	// Prefill puts text on the next line.
	Prefill(text string)
	ClearHistory() error
}

// Status is the program's exit status.
type Status int

// The exit statuses.
const (
	Success     Status = 0
	Failure     Status = 1 // a command of a script failed
	Misuse      Status = 2 // bad flags
	Finding     Status = 3 // such as a fault, a pending change or a difference
	Interrupted Status = 130
	ClosedPipe  Status = 141 // the output is incomplete, and so is the verdict
)

// Session is what outlives a command.
type Session struct {
	table    *commandTable
	state    *call.State
	settings call.Settings
	// running is used again for each command, as a script may send a NEXT for every record.
	running  call.Call
	expected func() int64 // running.ExpectedBytes, bound once to save an allocation for each command
	editor   Editor
	keyboard Keyboard
	history  history
	prompt   []byte
	line     int // counts the lines run
	status   Status
	ended    bool
}

// NewSession returns a session with no trail open.
func NewSession(console Console) *Session {
	s := &Session{settings: call.DefaultSettings()}
	s.table, s.state = newCommandTable(s), call.NewState(console, s.settings)
	s.expected = s.running.ExpectedBytes
	return s
}

func (s *Session) newCall() *call.Call {
	return &call.Call{State: s.state, Settings: s.settings, Line: s.line}
}

// Flush writes what is buffered and lets go of every file, so that GoldenGate's Manager can
// purge them. An input calls it before it waits.
func (s *Session) Flush() {
	s.state.Flush()
	s.state.CloseReaders()
}

// Close ends the session and returns the exit status.
func (s *Session) Close() Status {
	s.state.CloseTrail()
	s.state.StopLog()
	s.Flush()
	s.checkStreams()
	return s.status
}

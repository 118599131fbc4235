// Package commands is the logdump language: one table of commands, and the
// [Session] that they act on. Each family of commands has a file with its
// grammar and its actions.
package commands

import (
	"context"
	"io"
	"time"

	"logdump/commands/render"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
)

// Console is what a session runs in.
type Console struct {
	Stdin          io.Reader // only for the programs that X runs
	Stdout, Stderr io.Writer
	// BeforeWrite is called before either is written to, to clear a progress bar away.
	BeforeWrite          func()
	OutMedium, ErrMedium render.Medium
	// Watch is called around each command. Its context ends at Ctrl-C, and may
	// show progress against the bytes that expected says there are to read.
	Watch   func(expected func() int64) (ctx context.Context, done func())
	Version string
}

// Input is where lines come from.
type Input interface {
	// ReadLine returns the next line, or io.EOF. After text.ErrLongLine it can go on.
	ReadLine() (string, error)
	// Interactive reports whether a person is typing. Any other input is a script.
	Interactive() bool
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
	Finding     Status = 3 // VERIFY found a fault, or PENDING found changes
	Interrupted Status = 130
)

// Session is one user's state: the open trail, the cursor and the settings.
type Session struct {
	console Console
	table   *commandTable
	streams *streams
	out     *render.Printer
	errs    *render.Printer
	quiet   bool // leave out replies, so that stdout is only results
	editor  Editor
	history history
	script  *script // nil while a person is typing
	status  Status
	ended   bool

	// Of the running command.
	ctx      context.Context
	expected func() int64
	line     lineState

	trail   *trail.Trail
	reader  *trail.Reader // kept, so that a NEXT costs no mapping
	peeker  *trail.Reader // looks around while reader's record is in use
	cursor  trail.Cursor
	reverse bool
	// listed says that the cursor stands on a record that NEXT or LIST showed.
	listed bool
	// waited says that time has passed since the reader last looked at its file.
	waited bool
	// mentioned is the unfinished record that the user has been told of.
	mentioned trail.Position

	display  render.Display
	zone     *time.Location
	ebcdic   bool
	notify   notifySettings
	largest  historySettings
	filter   filter.Filter
	decoding row.Settings
	derived  derived
}

// derived is what is worked out from the filter, the decoding and the trail, and kept until one changes.
type derived struct {
	matchers  map[bool]*filter.Matcher // by filter.Options.EachRecord
	decoder   *row.Decoder
	change    row.Change
	fruitless fruitless
}

// NewSession returns a session with no trail open.
func NewSession(console Console) *Session {
	s := &Session{
		console: console, table: newCommandTable(), streams: newStreams(console),
		display: render.DefaultDisplay(), largest: historySettings{records: 100, bytes: 100_000},
	}
	s.setZone(time.Local)
	return s
}

func (s *Session) setZone(zone *time.Location) {
	s.zone = zone
	s.out = render.NewPrinter(s.streams.stdout(), s.console.OutMedium, zone)
	s.errs = render.NewPrinter(s.streams.stderr(), s.console.ErrMedium, zone)
}

// Flush writes what is buffered. An input calls it before it waits.
func (s *Session) Flush() {
	s.streams.flush()
	s.waited = true
}

// Close ends the session and returns the exit status.
func (s *Session) Close() Status {
	s.closeTrail()
	s.stopLog()
	s.Flush()
	s.checkStreams()
	return s.status
}

// reply writes what confirms a command and is no result.
func (s *Session) reply(format string, args ...any) {
	if !s.quiet {
		s.out.Linef(format, args...)
	}
}

// note tells the user something on stderr that is no failure.
func (s *Session) note(format string, args ...any) { s.errs.Hintf("Note: "+format, args...) }

func (s *Session) decoder() *row.Decoder {
	if s.derived.decoder == nil {
		s.derived.decoder = row.NewDecoder(s.decoding)
	}
	return s.derived.decoder
}

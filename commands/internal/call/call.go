// Package call is all that a command may touch. A family of commands lists each
// as a [Command], whose action gets a [Call]: the open trail, a copy of the
// settings, and the output. Only a [Browser] has the cursor too. A [Question]
// has no cursor, but the selection that its line and the session make.
package call

import (
	"context"
	"errors"
	"time"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// What an action may return in place of a failure of its own.
var (
	ErrNotOpen = errors.New("no trail is open; use OPEN")
	// ErrNotFound is a search that has found nothing and said so.
	ErrNotFound = errors.New("nothing found")
	// ErrReported is a failure whose causes are on the screen already.
	ErrReported = errors.New("reported")
	// ErrPagerClosed is what writing gives once the user has left the pager.
	ErrPagerClosed = errors.New("stopped, as the pager was closed")
)

// Call is one run of one command.
type Call struct {
	*State
	// Settings is a copy. See [Command.ChangesSettings].
	Settings
	// Ctx ends at Ctrl-C.
	Ctx context.Context
	// Command is the command's full name, and Statement all of it as it was typed.
	Command   string
	Statement syntax.Statement
	// Line numbers the lines run, so that commands can tell whether they share one.
	Line int
	// Finding is set by a command that has found what makes a script end with status 3.
	Finding bool
	// NotesGoesBack has Cover tell of [trail.Coverage.GoesBack]. A question that keeps a txn.Account reports second copies itself.
	NotesGoesBack bool

	expectedBytes func() int64 // set by ExpectPasses
	dayNoted      bool         // by noteDay

	// These are for Cover.
	covered         string // what narrows the question, in words
	remarks         []string
	unmatched       func() []string // names the filter's tables that were not met, once the trail has been read
	goesBackAtStart *trail.Position // which a scan from there cannot see
	incomplete      error           // why the command must fail though its scan met no damage
}

// State is what outlives a command, apart from the settings.
type State struct {
	Output
	// Trail is nil while none is open.
	Trail *trail.Trail
	// Script is nil while a person is typing.
	Script *Script
	// Answering says that the running command is a question, or has the role Answers.
	Answering bool

	place    Place
	browsing Browser
	cache    cache
	names    knownNames
	// unfinished is the unfinished record that a browsing user has been told of, or nil.
	unfinished *trail.Position
}

// Settings is what commands such as DETAIL and FILTER set.
type Settings struct {
	Filter   filter.Filter
	Decoding row.Settings
	Display  render.Display
	Zone     *time.Location
	NoPager  bool
	// EBCDICData is the encoding of later STRING criteria.
	EBCDICData bool
	// Notify holds the settings NOTIFY and SCANSCROLLING.
	Notify struct {
		Every     int64
		Scrolling bool
	}
	TransHist TransactionHistory
}

// TransactionHistory is TRANSHIST and its limits.
type TransactionHistory struct{ N, Records, Bytes int64 }

// MaxLargest bounds the transactions that TOP and TRANSHIST keep in memory.
const MaxLargest = 10_000

// DefaultSettings returns those of a new session.
func DefaultSettings() Settings {
	return Settings{Display: render.DefaultDisplay(), Zone: text.LocalZone(), TransHist: TransactionHistory{Records: 100, Bytes: 100_000}}
}

// Apply brings the state in line with settings that have changed.
func (s *State) Apply(settings Settings) {
	s.cache = cache{}
	s.resetPrinters(settings.Zone)
	if s.Trail != nil {
		s.CloseReaders()
		s.Trail.SetKeys(settings.Decoding.Keys)
	}
}

// Run runs an action. A file that shrinks meanwhile is an error, not a crash.
func (c *Call) Run(action func() error) error {
	err := trail.Guard(action)
	if errors.Is(err, trail.ErrChanged) {
		c.CloseReaders() // their mappings reach past the end of the file
	}
	if zoneErr := c.Out.Clock.Err(); zoneErr != nil {
		err = zoneErr
		c.resetPrinters(c.Zone)
	}
	return err
}

// ExpectedBytes returns how much the command is likely to read, for the progress bar.
func (c *Call) ExpectedBytes() int64 {
	if c.expectedBytes != nil {
		return c.expectedBytes()
	}
	if c.Trail == nil {
		return 0
	}
	toStart, toEnd := c.Trail.BytesAround(c.place.Cursor.Position)
	if c.place.Reverse {
		return toStart
	}
	return toEnd
}

// Package call is all that a command may touch. A family of commands lists each
// as a [Command], whose action gets a [Call]: the open trail, a copy of the
// settings, and the output. Only a [Browser] has the cursor too. A [Question]
// has in its place the selection that its line and the session make.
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

	expected func() int64
	dayNoted bool

	// These are for Cover: what narrows the question, what else is to be said, and why the answer is incomplete.
	covered   string
	remarks   []string
	unmatched func() []string // to be asked once the trail has been read
	doubt     error
	isReport  bool // other questions keep an account of transactions, and say more of second copies
}

// State is what outlives a command, apart from the settings.
type State struct {
	Output
	// Trail is nil while none is open.
	Trail *trail.Trail
	// Script is nil while a person is typing.
	Script *Script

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
	// Notify is NOTIFY and SCANSCROLLING.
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
	s.setZone(settings.Zone)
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
	if unknown := c.Out.Clock.Err(); unknown != nil {
		err = unknown
		c.setZone(c.Zone) // a printer keeps its first error
	}
	return err
}

// ExpectedBytes returns how much the command is likely to read, for the progress bar.
func (c *Call) ExpectedBytes() int64 {
	if c.expected != nil {
		return c.expected()
	}
	if c.Trail == nil {
		return 0
	}
	before, after := c.Trail.BytesAround(c.place.Cursor.Position)
	if c.place.Reverse {
		return before
	}
	return after
}

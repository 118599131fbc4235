package call

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"logdump/commands/render"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/text"
)

// Console is what a session runs in.
type Console struct {
	Stdin          io.Reader // for the programs that X runs, and under -c for the path -
	Stdout, Stderr io.Writer
	// BeforeWrite is called before either is written to, to clear a progress bar away.
	BeforeWrite          func()
	OutMedium, ErrMedium render.Medium
	// Watch is called around each command. Its context ends at Ctrl-C, and may
	// show progress against the bytes that expected says there are to read.
	Watch func(expected func() int64) (ctx context.Context, done func())
	// Page, if set, is called around a command that a person has typed. Its output goes to the writers returned.
	Page    func() (stdout, stderr io.Writer, done func())
	Version string
}

// Output is where commands write.
type Output struct {
	Console Console
	// Out is for results, and Errs for stderr.
	Out, Errs *render.Printer
	// Quiet leaves out replies, so that stdout is only results.
	Quiet bool

	*streams
}

// NewState returns a state with no trail open.
func NewState(console Console, settings Settings) *State {
	s := &State{Output: Output{Console: console, streams: newStreams(console)}}
	s.Apply(settings)
	return s
}

// resetPrinters makes new printers: for a new zone, or to be rid of an error, as a printer keeps its first.
func (o *Output) resetPrinters(zone *time.Location) {
	o.Out = render.NewPrinter(o.Stdout(), o.Console.OutMedium, zone)
	o.Errs = render.NewPrinter(o.stderr(), o.Console.ErrMedium, zone)
}

// Flush writes what is buffered. Call it before waiting: it also makes the reader check that its file has not changed meanwhile.
func (s *State) Flush() {
	s.flush()
	s.place.mayBeStale = true
}

// Page sends output through the console's pager until the function returned is called.
func (c *Call) Page() (done func()) {
	if c.Console.Page == nil || c.NoPager || c.Script != nil {
		return func() {}
	}
	stdout, stderr, closePager := c.Console.Page()
	c.redirect(c.Console, stdout, stderr)
	return func() {
		closePager()
		c.redirect(c.Console, c.Console.Stdout, c.Console.Stderr)
		if errors.Is(c.err, ErrPagerClosed) {
			c.err = nil
			c.resetPrinters(c.Out.Clock.Zone())
		}
	}
}

// Reply writes what confirms a command and is not a result.
func (o *Output) Reply(format string, args ...any) {
	if !o.Quiet {
		o.Out.Linef(format, args...)
	}
}

// Note tells the user something on stderr that is not a failure.
func (o *Output) Note(format string, args ...any) { o.Errs.Hintf("Note: "+format, args...) }

// PrintError reports a failure that the command does not return.
func (s *State) PrintError(err error) {
	label := "Error: "
	if d, ok := err.(*trail.Damage); ok && !d.OfWholeFile() { //nolint:errorlint // an error that wraps damage starts with other words
		// Scripts look for the original's words, also where a position is only mistyped. In an answer they would alarm.
		if d.Kind != trail.InsideRecord || !s.Answering {
			label, err = "", errors.New(d.BadRecord())
		}
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // the words of an error that wraps it must stay
		err = fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err) // without the name of the system call
	}
	if errors.Is(err, text.ErrNoZone) {
		err = fmt.Errorf("%w; correct it, or use TIMEOFFSET", err)
	}
	s.Errs.Alertf("%s%s%s", s.Script.FileAndLine(), label, render.WithDecodingHint(err))
	if mistake, ok := errors.AsType[*filter.Mistake](err); ok {
		s.Errs.Pointer(mistake.Text, mistake.Offset)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		for _, line := range refusal.Lines {
			s.Errs.Hintf("  %s", line)
		}
	}
}

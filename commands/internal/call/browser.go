package call

import (
	"fmt"
	"path/filepath"
	"strings"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// Browser is a [Call] that may read and move the cursor. A question never gets one.
type Browser struct {
	*Call
	*Place
}

// Place is the cursor in the open trail, and how it got there.
type Place struct {
	// Cursor is set with [Browser.StartAt], [Browser.ReadTo] and [Browser.MoveTo].
	Cursor  trail.Cursor
	Reverse bool
	// Shown says that the cursor stands on a record that NEXT or LIST showed.
	Shown bool
	// ListedFrom is where the first LIST began, if the cursor has come here by a run of LISTs. Otherwise it is nil.
	ListedFrom *trail.Position

	// start is where POS, BEGIN or SCANFORCSN last put the cursor. It is nil for the start of the trail.
	start *trail.Cursor
	// moved is how the cursor has moved since one of those commands, or OPEN.
	moved movement

	reader, second *trail.Reader // kept, so that a NEXT need not map its file again
	// mayBeStale says that time has passed since the reader last looked at its file.
	mayBeStale bool
}

// movement decides where a question with no clause starts. See [Call.sessionSelections].
type movement uint8

const (
	notMoved  movement = iota
	byReading          // by NEXT and LIST alone
	byOtherMeans
)

// isAtStart reports whether the cursor still stands where OPEN, POS, BEGIN or SCANFORCSN put it, to read forward.
func (p *Place) isAtStart() bool { return p.moved == notMoved && !p.Reverse }

// browser returns the call with the cursor. A command asks for that with [Browsing].
func (s *State) browser(c *Call) *Browser {
	s.browsing = Browser{c, &s.place}
	return &s.browsing
}

// Use makes t the open trail, with the cursor at its start.
func (b *Browser) Use(t *trail.Trail) {
	b.CloseTrail()
	b.Trail = t
	t.SetKeys(b.Decoding.Keys)
	b.StartAt(t.Start())
}

// CloseTrail leaves no trail open.
func (s *State) CloseTrail() {
	s.CloseReaders()
	s.Trail = nil
	s.names = knownNames{}
	s.cache = cache{}
	s.unfinished = nil
}

// CloseReaders lets go of every file. The trail and the cursor stay.
func (s *State) CloseReaders() {
	p := &s.place
	for _, r := range [...]*trail.Reader{p.reader, p.second} {
		if r != nil {
			r.Close()
		}
	}
	p.reader, p.second = nil, nil
}

// StartAt sets the cursor as POS, BEGIN and SCANFORCSN do: questions with no clause then start there.
func (b *Browser) StartAt(at trail.Cursor) {
	b.MoveTo(at)
	b.start, b.moved = &at, notMoved
	if at.Position == b.Trail.Start().Position {
		b.start = nil
	}
}

// ReadTo sets the cursor as NEXT and LIST do.
func (b *Browser) ReadTo(to trail.Cursor) {
	moved := max(b.moved, byReading) // byOtherMeans stays
	b.MoveTo(to)
	b.moved = moved
}

// MoveTo sets the cursor in any other way.
func (b *Browser) MoveTo(to trail.Cursor) {
	b.Cursor, b.moved = to, byOtherMeans
	b.Shown, b.ListedFrom = false, nil
	b.Script.cursorMoved()
}

// Beyond returns the point on the far side of a cursor, in the reading direction.
func (p *Place) Beyond(at trail.Cursor) trail.Cursor {
	if p.Reverse {
		return at.Before()
	}
	return at.After()
}

// Reader returns the session's reader, set to a point. It must not be closed.
func (b *Browser) Reader(at trail.Cursor) (*trail.Reader, error) {
	if b.Trail == nil {
		return nil, ErrNotOpen
	}
	r := b.seek(&b.reader, at)
	if !b.mayBeStale {
		return r, nil
	}
	_, err := r.File() // it may have been overwritten meanwhile
	b.mayBeStale = err != nil
	return r, err
}

// SecondReader is for looking around while a record from [Browser.Reader] is in use.
func (b *Browser) SecondReader(at trail.Cursor) *trail.Reader { return b.seek(&b.second, at) }

func (b *Browser) seek(kept **trail.Reader, at trail.Cursor) *trail.Reader {
	if *kept == nil {
		*kept = b.Trail.Reader(b.Ctx, at)
	}
	r := *kept
	r.SetContext(b.Ctx)
	r.Seek(at)
	r.Need = trail.NeedRecords
	return r
}

// CurrentFile returns the file that holds the cursor.
func (b *Browser) CurrentFile() (*trail.File, error) {
	r, err := b.Reader(b.Cursor)
	if err != nil {
		return nil, err
	}
	return r.File()
}

// ShowOpen says what is open.
func (b *Browser) ShowOpen() error {
	if b.Trail == nil {
		b.Out.Linef("Current LogTrail is *Not Open* ")
		return nil
	}
	path, err := b.Trail.Path(b.Cursor.Seqno)
	b.Out.Linef("Current LogTrail is %s ", path)
	if b.Trail.IsSeries() {
		paths := b.Trail.Paths()
		b.Out.Linef("Reading %s as one trail, up to %s ", text.Count(len(paths), "file"), filepath.Base(paths[len(paths)-1]))
	}
	return err
}

// AnnounceFile says that the cursor enters a file.
func (b *Browser) AnnounceFile(seqno int) {
	if path, err := b.Trail.Path(seqno); err == nil {
		b.Reply("Current LogTrail is %s ", path)
	}
}

// Position places a typed position in the open trail, and a plain RBA in the cursor's file.
func (b *Browser) Position(typed *syntax.Position) (trail.Position, error) {
	if typed.Here {
		return b.Cursor.Position, b.Script.CheckSearch(b.Command)
	}
	return typed.In(b.Cursor.Seqno), checkFileOf(typed, b.Trail)
}

// checkFileOf refuses a position that names a file of another trail.
func checkFileOf(typed *syntax.Position, t *trail.Trail) error {
	if typed.File == "" {
		return nil
	}
	prefix, _ := t.Prefix()
	rest, named := strings.CutPrefix(filepath.Base(typed.File), filepath.Base(prefix))
	digits, _, _ := strings.Cut(rest, ".")
	if !named || strings.Trim(digits, "0123456789") != "" {
		return fmt.Errorf("%s is not a file of the open trail, %s; OPEN it first", typed.File, t.Name())
	}
	return nil
}

// SeriesFrom returns the open trail with its neighbours, from a typed position or else from the cursor.
func (b *Browser) SeriesFrom(typed []syntax.Position) (trail.Selection, error) {
	if len(typed) > 1 {
		return trail.Selection{}, syntax.Errorf("%q is a second position; write one as seqno:rba", typed[1].Typed)
	}
	if b.Trail == nil {
		return trail.Selection{}, ErrNotOpen
	}
	whole, err := b.Trail.Whole()
	if err != nil {
		return trail.Selection{}, err
	}
	s := trail.Selection{Trail: whole, From: b.Cursor.Before()}
	if len(typed) == 1 {
		var at trail.Position
		at, err = b.Position(&typed[0])
		s.From = trail.At(at)
	} else {
		err = b.Script.CheckSearch(b.Command)
	}
	if err != nil {
		return s, err
	}
	b.ExpectPasses(1, s)
	return s, b.Trail.CheckPlace(s.From.Seqno)
}

// PromptWords describes the cursor for the prompt. "from" says that questions will start there.
func (s *State) PromptWords() (words []string) {
	if s.Trail == nil {
		return nil
	}
	if s.place.start != nil && s.place.isAtStart() {
		words = append(words, "from")
	}
	words = append(words, s.place.Cursor.String())
	if s.place.Reverse {
		words = append(words, "reverse")
	}
	return words
}

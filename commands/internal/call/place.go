package call

import (
	"fmt"
	"path/filepath"
	"strings"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

// Place is the open trail and the cursor in it.
type Place struct {
	// Trail is nil while none is open. Set it with [Call.Use].
	Trail *trail.Trail
	// Cursor is set with [State.MoveTo].
	Cursor  trail.Cursor
	Reverse bool
	// Shown says that the cursor stands on a record that NEXT or LIST showed.
	Shown bool
	// ListedFrom is where the LISTs began that have brought the cursor here, or nil.
	ListedFrom *trail.Position
	// NextFrom is where the filtered NEXTs began that have brought the cursor here, or nil.
	NextFrom *trail.Position

	reader, second *trail.Reader // kept, so that a NEXT costs no mapping
	// mayBeStale says that time has passed since the reader last looked at its file.
	mayBeStale bool
	// unfinished is the unfinished record that the user has been told of.
	unfinished trail.Position
	// namesReadTo is how far completion has read for the names of tables, or nil.
	namesReadTo *trail.Cursor
}

// Use makes t the open trail.
func (c *Call) Use(t *trail.Trail, at trail.Cursor) {
	c.CloseTrail()
	c.Trail = t
	t.SetKeys(c.Decoding.Keys)
	c.MoveTo(at)
}

// CloseTrail leaves no trail open.
func (s *State) CloseTrail() {
	s.CloseReaders()
	s.Trail, s.namesReadTo, s.cache, s.unfinished = nil, nil, cache{}, trail.Position{RBA: trail.NoRBA}
}

// CloseReaders lets go of every file. The trail and the cursor stay.
func (p *Place) CloseReaders() {
	for _, r := range [...]*trail.Reader{p.reader, p.second} {
		if r != nil {
			r.Close()
		}
	}
	p.reader, p.second = nil, nil
}

// MoveTo sets the cursor.
func (s *State) MoveTo(to trail.Cursor) {
	s.Cursor, s.Shown, s.ListedFrom, s.NextFrom = to, false, nil, nil
	s.Script.cursorMoved()
}

// Beyond returns the point on the far side of a cursor, in the reading direction.
func (p *Place) Beyond(at trail.Cursor) trail.Cursor {
	if p.Reverse {
		return at.Before()
	}
	return at.After()
}

// Start returns the start of the open trail, if one is open.
func (p *Place) Start() trail.Cursor {
	if p.Trail == nil {
		return trail.Cursor{}
	}
	return p.Trail.Start()
}

// Reader returns the session's reader, set to a point. It must not be closed.
func (c *Call) Reader(at trail.Cursor) (*trail.Reader, error) {
	if c.Trail == nil {
		return nil, ErrNotOpen
	}
	r := c.seek(&c.reader, at)
	if !c.mayBeStale {
		return r, nil
	}
	_, err := r.File() // it may have been overwritten meanwhile
	c.mayBeStale = err != nil
	return r, err
}

// SecondReader is for looking around while a record of the first is in use.
func (c *Call) SecondReader(at trail.Cursor) *trail.Reader { return c.seek(&c.second, at) }

func (c *Call) seek(kept **trail.Reader, at trail.Cursor) *trail.Reader {
	if *kept == nil {
		*kept = c.Trail.Reader(c.Ctx, at)
	}
	r := *kept
	r.SetContext(c.Ctx)
	r.Seek(at)
	r.Need = trail.NeedRecords
	return r
}

// CurrentFile returns the file that holds the cursor.
func (c *Call) CurrentFile() (*trail.File, error) {
	r, err := c.Reader(c.Cursor)
	if err != nil {
		return nil, err
	}
	return r.File()
}

// ShowOpen says what is open.
func (s *State) ShowOpen() error {
	if s.Trail == nil {
		s.Out.Linef("Current LogTrail is *Not Open* ")
		return nil
	}
	path, err := s.Trail.Path(s.Cursor.Seqno)
	s.Out.Linef("Current LogTrail is %s ", path)
	if s.Trail.IsSeries() {
		paths := s.Trail.Paths()
		s.Out.Linef("Reading %s as one trail, up to %s ", text.Count(len(paths), "file"), filepath.Base(paths[len(paths)-1]))
	}
	return err
}

// AnnounceFile says that the cursor enters a file.
func (s *State) AnnounceFile(seqno int) {
	if path, err := s.Trail.Path(seqno); err == nil {
		s.Reply("Current LogTrail is %s ", path)
	}
}

// Position places a typed position in the open trail. One that names a file of another trail is refused.
func (p *Place) Position(typed *syntax.Position) (trail.Position, error) {
	prefix, _ := p.Trail.Prefix()
	rest, named := strings.CutPrefix(filepath.Base(typed.File), filepath.Base(prefix))
	if digits, _, _ := strings.Cut(rest, "."); typed.File != "" && (!named || strings.Trim(digits, "0123456789") != "") {
		return trail.Position{}, fmt.Errorf("%s is not a file of the open trail, %s; OPEN it first", typed.File, p.Trail.Name())
	}
	return typed.In(p.Cursor.Seqno), nil
}

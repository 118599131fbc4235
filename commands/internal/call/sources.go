package call

import (
	"logdump/commands/syntax"
	"logdump/trail"
)

// Sources returns the trails that paths name or, with none, the open one from that point.
func (c *Call) Sources(paths []string, from trail.Cursor) ([]trail.Selection, error) {
	var sources []trail.Selection
	switch {
	case len(paths) > 0:
		found, err := trail.Find(c.Ctx, paths...)
		if err != nil {
			return nil, err
		}
		c.NoteSkipped(found.Skipped)
		for _, t := range found.Trails {
			t.SetKeys(c.Decoding.Keys)
			sources = append(sources, trail.Selection{Trail: t, From: t.Start()})
		}
	case c.Trail == nil:
		return nil, ErrNotOpen
	default:
		sources = []trail.Selection{{Trail: c.Trail, From: from}}
	}
	c.ExpectPasses(1, sources...)
	return sources, nil
}

// FromCursor returns the open trail from the cursor on, the record that it stands on included.
func (c *Call) FromCursor() (trail.Selection, error) {
	sources, err := c.Sources(nil, c.Cursor.Before())
	if err != nil {
		return trail.Selection{}, err
	}
	return sources[0], nil
}

// Filtered is FromCursor for a report, which takes what passes the filter and says where it starts.
func (c *Call) Filtered() (trail.Selection, error) {
	sources, err := c.Sources(nil, c.Cursor.Before())
	if err == nil {
		err = c.ApplyFilter(sources)
	}
	if err != nil {
		return trail.Selection{}, err
	}
	c.NoteStart(sources[0])
	return sources[0], nil
}

// ExpectPasses tells the progress bar how much will be read.
func (c *Call) ExpectPasses(passes int64, sources ...trail.Selection) {
	c.expected = func() (total int64) {
		for _, source := range sources {
			_, after := source.Trail.BytesAround(source.From.Position)
			total += passes * after
		}
		return total
	}
}

// SourcePaths returns every file of the sources.
func SourcePaths(sources ...trail.Selection) (paths []string) {
	for _, source := range sources {
		paths = append(paths, source.Trail.Paths()...)
	}
	return paths
}

// SeriesFrom returns the open trail with its neighbours, and a typed position or else the cursor.
func (c *Call) SeriesFrom(typed []syntax.Position) (trail.Selection, error) {
	source, err := c.FromCursor()
	switch {
	case len(typed) > 1:
		return source, syntax.Errorf("%q is a second position; write one as seqno:rba", typed[1].Typed)
	case err != nil:
		return source, err
	case len(typed) == 1:
		at, err := c.Position(&typed[0])
		if source.From = trail.At(at); err != nil {
			return source, err
		}
	}
	source.Trail, err = source.Trail.Whole()
	c.ExpectPasses(1, source)
	return source, err
}

// OpenTrail opens a trail to be read with the session's settings. It does not become the open one.
func (c *Call) OpenTrail(path string, more ...string) (*trail.Trail, error) {
	t, err := trail.Open(c.Ctx, path, more...)
	if err == nil {
		c.NoteSkipped(t.Skipped)
		t.SetKeys(c.Decoding.Keys)
	}
	return t, err
}

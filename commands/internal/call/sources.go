package call

import (
	"logdump/trail"
)

// FindTrails returns the trails that paths name, or nil if there is no path.
func (c *Call) FindTrails(paths []string) ([]*trail.Trail, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	trails, skipped, err := trail.Find(c.Ctx, paths...)
	if err != nil {
		return nil, err
	}
	c.NoteSkipped(skipped)
	for _, t := range trails {
		t.SetKeys(c.Decoding.Keys)
	}
	return trails, nil
}

// Sources selects the whole of each trail that paths name or, with no path, of the open trail.
func (c *Call) Sources(paths []string) ([]trail.Selection, error) {
	trails, err := c.FindTrails(paths)
	switch {
	case err != nil:
		return nil, err
	case trails == nil && c.Trail == nil:
		return nil, ErrNotOpen
	case trails == nil:
		trails = []*trail.Trail{c.Trail}
	}
	sources := allOf(trails...)
	c.ExpectPasses(1, sources...)
	return sources, nil
}

// OpenTrail opens a trail to be read with the session's settings. It does not become the open one.
func (c *Call) OpenTrail(path string, more ...string) (*trail.Trail, error) {
	t, err := trail.Open(c.Ctx, path, more...)
	if err != nil {
		return nil, err
	}
	c.NoteSkipped(t.Skipped)
	t.SetKeys(c.Decoding.Keys)
	return t, nil
}

// ExpectPasses tells the progress bar how much will be read.
func (c *Call) ExpectPasses(passes int64, sources ...trail.Selection) {
	c.expectedBytes = func() (total int64) {
		for _, source := range sources {
			_, toEnd := source.Trail.BytesAround(source.From.Position)
			total += passes * toEnd
		}
		return total
	}
}

func allOf(trails ...*trail.Trail) (all []trail.Selection) {
	for _, t := range trails {
		all = append(all, trail.All(t))
	}
	return all
}

// TrailsOf returns the trail of each source.
func TrailsOf(sources ...trail.Selection) (trails []*trail.Trail) {
	for _, source := range sources {
		trails = append(trails, source.Trail)
	}
	return trails
}

// SourcePaths returns every file of the sources.
func SourcePaths(sources ...trail.Selection) (paths []string) {
	for _, source := range sources {
		paths = append(paths, source.Trail.Paths()...)
	}
	return paths
}

package commands

import (
	"logdump/trail"
	"logdump/trail/analyze"
)

// sources returns the trails that paths name or, with none, the open one from that point.
func (s *Session) sources(paths []string, from trail.Cursor) ([]analyze.Source, error) {
	var sources []analyze.Source
	switch {
	case len(paths) > 0:
		found, err := trail.Find(paths...)
		if err != nil {
			return nil, err
		}
		s.noteSkipped(found.Skipped)
		for _, t := range found.Trails {
			sources = append(sources, analyze.Source{Trail: t, From: t.Start()})
		}
	case s.trail == nil:
		return nil, errNotOpen
	default:
		sources = []analyze.Source{{Trail: s.trail, From: from}}
	}
	s.expectPasses(1, sources...)
	return sources, nil
}

// here returns the open trail from the cursor on, the record that it stands on included.
func (s *Session) here() (analyze.Source, error) {
	sources, err := s.sources(nil, s.cursor.Before())
	if err != nil {
		return analyze.Source{}, err
	}
	return sources[0], nil
}

// expectPasses tells the progress bar how much will be read.
func (s *Session) expectPasses(passes int64, sources ...analyze.Source) {
	s.expected = func() (total int64) {
		for _, source := range sources {
			_, after := source.Trail.BytesAround(source.From.Position)
			total += passes * after
		}
		return total
	}
}

// start returns the start of the open trail, if one is open.
func (s *Session) start() trail.Cursor {
	if s.trail == nil {
		return trail.Cursor{}
	}
	return s.trail.Start()
}

// sourcePaths returns every file of the sources.
func sourcePaths(sources ...analyze.Source) (paths []string) {
	for _, source := range sources {
		paths = append(paths, source.Trail.Paths()...)
	}
	return paths
}

// remindOfCursor tells a person, who may just have listed the whole trail, that a command covers only its rest.
func (s *Session) remindOfCursor(source analyze.Source) {
	if s.script == nil && source.From.Position != source.Trail.Start().Position {
		s.note("from the cursor at %s on; POS FIRST goes to the start", source.From.Position)
	}
}

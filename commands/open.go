package commands

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

var errNotOpen = errors.New("no trail is open; use OPEN")

type openArgs struct {
	Paths []syntax.Text `parser:"@@*"`
}

func openCommand() action {
	var list syntax.Grammar[openArgs]
	var one syntax.Grammar[pathArgs]
	return func(s *Session, statement syntax.Statement) error {
		if statement.Text == "" {
			return s.showOpen()
		}
		if s.script != nil {
			s.closeTrail() // or it would go on in the old trail, if this fails
		}
		whole, err := one.Parse(statement)
		if err != nil {
			return err
		}
		// Several words are one path with blanks, unless they are what a shell made of a wildcard.
		words, _ := list.Parse(statement)
		var paths []string
		for _, word := range words.Paths {
			paths = append(paths, word.Path())
		}
		if slices.ContainsFunc(paths, func(path string) bool { _, err := os.Stat(path); return err != nil }) {
			paths = []string{whole.Path.Path()}
		}
		return s.open(paths)
	}
}

func (s *Session) open(paths []string) error {
	t, err := trail.Open(s.ctx, paths[0], paths[1:]...)
	if err != nil {
		return err
	}
	s.noteSkipped(t.Skipped)
	s.use(t, t.Start())
	s.reverse = false
	if s.quiet {
		return nil
	}
	return s.showOpen()
}

// use makes t the open trail.
func (s *Session) use(t *trail.Trail, at trail.Cursor) {
	s.closeTrail()
	s.trail = t
	s.moveTo(at)
}

func (s *Session) noteSkipped(paths []string) {
	for _, path := range paths {
		s.note("skipped %s, which is not named like a trail file", path)
	}
}

func (s *Session) showOpen() error {
	if s.trail == nil {
		s.out.Linef("Current LogTrail is *Not Open* ")
		return nil
	}
	path, err := s.trail.Path(s.cursor.Seqno)
	s.out.Linef("Current LogTrail is %s ", path)
	if s.trail.IsSeries() {
		paths := s.trail.Paths()
		s.out.Linef("Reading %s as one trail, up to %s ", text.Count(len(paths), "file"), filepath.Base(paths[len(paths)-1]))
	}
	return err
}

func (s *Session) announceFile(seqno int) {
	if path, err := s.trail.Path(seqno); err == nil {
		s.reply("Current LogTrail is %s ", path)
	}
}

func (s *Session) closeTrail() {
	s.closeReaders()
	s.trail, s.derived, s.mentioned = nil, derived{}, trail.Position{RBA: trail.NoRBA}
}

func (s *Session) closeReaders() {
	for _, r := range []*trail.Reader{s.reader, s.peeker} {
		if r != nil {
			r.Close()
		}
	}
	s.reader, s.peeker = nil, nil
}

func (s *Session) nextTrail() error {
	if s.trail == nil {
		return errNotOpen
	}
	path, err := s.trail.Path(s.cursor.Seqno)
	if err != nil {
		return err
	}
	next, ok := trail.NextPath(path)
	if !ok {
		return fmt.Errorf("%s has no sequence number in its name", path)
	}
	if seqno, _ := trail.SeqnoOf(next); s.trail.IsSeries() {
		if _, err := s.trail.Path(seqno); err == nil {
			s.moveTo(trail.At(trail.Position{Seqno: seqno}))
			s.reverse = false
			s.announceFile(seqno)
			return nil
		}
	}
	// A script must not go on in the old file as if it were the new one. A person can see that it failed.
	if _, err := os.Stat(next); err == nil || s.script != nil {
		s.closeTrail()
		s.reply("LogTrail %s closed ", path)
	}
	return s.open([]string{next})
}

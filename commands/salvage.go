package commands

import (
	"cmp"
	"os"

	"logdump/commands/syntax"
	"logdump/trail/analyze"
)

type salvageArgs struct {
	Path    syntax.Path `parser:"@@"`
	Replace bool        `parser:"@'!'?"`
}

func (s *Session) salvage(args *salvageArgs) error {
	sources, err := s.sources(nil, s.start())
	if err != nil {
		return err
	}
	path, err := targetPath(args.Path)
	if err != nil {
		return err
	}
	whole, err := s.trail.Whole() // its neighbours are read too
	if err != nil {
		return err
	}
	salvage := &analyze.Salvage{Kept: s.out.Kept, Lost: s.out.Lost}
	err = s.write(outputFile{path, args.Replace, sourcePaths(analyze.Source{Trail: whole})}, func(file *os.File) error {
		salvage.Writer = newWriter(file, path)
		// Without its list of losses, the new file would be taken for complete.
		return cmp.Or(salvage.Run(s.ctx, sources[0].Trail), s.out.Err())
	})
	if err != nil {
		return err
	}
	s.out.Salvaged(salvage, path)
	s.noteDoubtful(salvage.Writer.Doubtful())
	if !salvage.Writer.HasHeader() {
		s.note("the new file has no file header, as no file of the source has a readable one")
	}
	return nil
}

package commands

import (
	"fmt"
	"io"

	"logdump/commands/syntax"
	"logdump/trail/charset"
	"logdump/trail/ogg/defgen"
	"logdump/trail/text"
)

func (s *Session) sourceDefs(args *pathArgs) error {
	path := args.Path.Path()
	return readText(path, func(file io.Reader) error {
		definitions, err := defgen.Read(file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		s.decoding.Definitions, s.derived = s.decoding.Definitions.With(definitions), derived{}
		s.reply("Loaded %s from %s ", text.Count(len(definitions.All()), "definition"), path)
		return nil
	})
}

type charsetArgs struct {
	Name *syntax.Text `parser:"@@?"`
}

func (s *Session) charset(args *charsetArgs) error {
	switch {
	case args.Name != nil:
		set, err := charset.Lookup(args.Name.Value)
		if err != nil {
			return err
		}
		s.decoding.Charset, s.derived = set, derived{}
	case s.decoding.Charset == nil:
		s.out.Linef("Charset is not set ")
	default:
		s.out.Linef("Charset is %s ", s.decoding.Charset.Name)
	}
	return nil
}

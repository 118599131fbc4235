package commands

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
)

type optionalPathArgs struct {
	Path *syntax.Rest `parser:"@@?"`
}

func (s *Session) changeDirectory(args *optionalPathArgs) error {
	if args.Path != nil {
		return os.Chdir(args.Path.Path())
	}
	dir, err := os.Getwd()
	if err == nil {
		s.out.Linef("Current Directory is %s ", dir)
	}
	return err
}

func (s *Session) files(args *optionalPathArgs) error {
	pattern := "."
	if args.Path != nil {
		pattern = args.Path.Path()
	}
	paths, err := listFiles(pattern)
	longest := 0
	for _, path := range paths {
		longest = max(longest, len(path))
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			s.out.Linef("%-*s %s", longest, path, err)
			continue
		}
		size, summary := fmt.Sprint(info.Size()), ""
		if info.IsDir() {
			size = "directory"
		} else if header := trail.ReadHeader(path); header != nil {
			summary = "  " + s.out.HeaderSummary(header)
		}
		s.out.Linef("%-*s %10s %s%s", longest, path, size, s.out.Clock.Seconds(trail.TimestampOf(info.ModTime())), summary)
		if s.ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(err, s.ctx.Err())
}

// listFiles returns what is in a directory, or what a name, a wildcard or a trail's prefix stands for.
func listFiles(pattern string) (paths []string, err error) {
	if entries, err := os.ReadDir(pattern); err == nil {
		for _, entry := range entries {
			paths = append(paths, filepath.Join(pattern, entry.Name()))
		}
		return paths, nil
	}
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}, nil
	}
	if paths, err = filepath.Glob(pattern); err == nil && paths == nil {
		paths, err = filepath.Glob(pattern + "[0-9]*")
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s matches no file", pattern)
	}
	return paths, err
}

type programArgs struct {
	Words []syntax.Text `parser:"@@+"`
}

func (s *Session) runProgram(args *programArgs) error {
	var words []string
	for _, word := range args.Words {
		words = append(words, word.Path())
	}
	program := exec.CommandContext(s.ctx, words[0], words[1:]...)
	program.WaitDelay = time.Second // for a child that it leaves behind with our pipes
	program.Stdout, program.Stderr = s.console.Stdout, s.console.Stderr
	if s.streams.log != nil {
		program.Stdout = s.streams.stdout()
		program.Stderr = program.Stdout // one writer, so that exec copies from one goroutine
	}
	if s.script == nil {
		program.Stdin = s.console.Stdin // a script's own lines are not the program's input
	}
	s.Flush()
	if err := program.Run(); err != nil {
		return cmp.Or(s.ctx.Err(), fmt.Errorf("%s: %w", words[0], err))
	}
	return nil
}

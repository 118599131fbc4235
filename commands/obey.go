package commands

import (
	"fmt"
	"io"

	"logdump/commands/internal/call"
	"logdump/trail/text"
)

const maxObeyDepth = 16

func (s *Session) obey(c *call.Call, args *call.PathArg) error {
	path := args.Path.Path()
	if s.state.Script == nil {
		s.state.Script = &call.Script{OnTerminal: true}
		defer func() { s.state.Script = nil }()
	}
	script := s.state.Script
	switch {
	case script.IsObeying(path):
		return fmt.Errorf("OBEY files form a loop: %s is being obeyed already", path)
	case len(script.Files) == maxObeyDepth:
		script.Unwinding = true
		return fmt.Errorf("OBEY files are nested more than %d deep", maxObeyDepth)
	case s.state.IsLog(path):
		return fmt.Errorf("%s is the open log", path)
	}
	ctx, done := c.Console.Watch(c.ExpectedBytes) // so that Ctrl-C ends the wait for a named pipe
	file, err := call.OpenText(ctx, path)
	done()
	if err == nil {
		defer func() { _ = file.Close() }() // it was only read
	}
	if ctx.Err() != nil { // even if the file has opened meanwhile, or the signal would be lost
		s.endIfUnattended()
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	return s.obeyLines(path, text.NewLines(file))
}

func (s *Session) obeyLines(path string, lines *text.Lines) error {
	script, earlierFailures := s.state.Script, s.state.Script.Failures
	script.Files = append(script.Files, call.ObeyFile{Path: path, Lines: lines})
	for !s.ended && !script.Unwinding {
		line, err := lines.Next()
		if err != nil {
			if err != io.EOF {
				s.fail(err, call.SetsUp, unreadLine)
			}
			break
		}
		s.state.LogLine(script.FileAndLine(), line)
		s.runLine(line)
	}
	script.Files = script.Files[:len(script.Files)-1]
	if len(script.Files) == 0 {
		script.Unwinding = false
	}
	if script.Failures > earlierFailures {
		return call.ErrReported
	}
	if script.MissedSearch != "" {
		return call.ErrNotFound
	}
	return nil
}

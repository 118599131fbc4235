package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
)

// These bound the history of a script that sends a line for every record.
const (
	keptLines  = 1000
	keptLength = 16 << 10
)

// history is the lines of this session, under the numbers of their prompts.
type history struct {
	count int
	lines []numberedLine
	// recalling says that the running line comes from FC.
	recalling bool
}

type numberedLine struct {
	number int
	text   string
}

func (h *history) next() int { return h.count + 1 }

func (h *history) add(line string) {
	line = strings.TrimSpace(line)
	if line == "" {
		return
	}
	h.count++
	if len(h.lines) == 2*keptLines {
		h.lines = slices.Delete(h.lines, 0, keptLines)
	}
	if len(line) > keptLength {
		line = "-- a line too long to keep"
	}
	h.lines = append(h.lines, numberedLine{h.count, line})
}

type historyArgs struct {
	N     *syntax.Number `parser:"@@?"`
	Clear bool           `parser:"@'CLEAR'?"`
}

func (s *Session) listHistory(_ *call.Call, args *historyArgs) error {
	lines := s.history.lines
	if !args.Clear || args.N != nil {
		shown := int(min(args.N.Or(keptLines), int64(len(lines))))
		for _, line := range lines[len(lines)-shown:] {
			s.state.Out.Linef("%d> %s", line.number, line.text)
		}
	}
	if !args.Clear {
		return nil
	}
	s.history.lines = nil
	if s.editor != nil {
		return s.editor.ClearHistory()
	}
	return nil
}

type recallArgs struct {
	N      *syntax.Integer `parser:"( @@"`
	Prefix *syntax.Rest    `parser:"| @@ )?"`
}

func (s *Session) recall(_ *call.Call, args *recallArgs) error {
	if s.history.recalling {
		return errors.New("FC cannot run another FC")
	}
	typed := "FC" // for the error
	wanted := func(line numberedLine) bool { return !strings.EqualFold(strings.Fields(line.text)[0], "FC") }
	switch {
	case args.N != nil:
		number := args.N.Value
		typed = fmt.Sprint(number)
		if number < 0 {
			number += int64(s.history.next())
		}
		wanted = func(line numberedLine) bool { return int64(line.number) == number }
	case args.Prefix != nil:
		typed = args.Prefix.Value
		wanted = func(line numberedLine) bool {
			return strings.HasPrefix(strings.ToUpper(line.text), strings.ToUpper(typed))
		}
	}
	for _, line := range slices.Backward(s.history.lines) {
		switch {
		case !wanted(line):
			continue
		case s.editor != nil && s.state.Script == nil:
			s.editor.Prefill(line.text)
		default:
			s.history.recalling = true
			s.runLine(line.text)
			s.history.recalling = false
		}
		return nil
	}
	return fmt.Errorf("the history has no line for %s", syntax.Excerpt(typed))
}

package repl

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/chzyer/readline"

	"logdump/trail/text"
)

// editor is the one place that knows readline.
type editor struct {
	*readline.Instance
	history historyFile
	prefill string
}

func newEditor(historyPath string, complete completeFunc) (*editor, error) {
	c := &completer{complete: complete}
	instance, err := readline.NewEx(&readline.Config{
		AutoComplete: c, Listener: c, InterruptPrompt: "^C", EOFPrompt: "\n",
		HistoryLimit: historyLines, HistorySearchFold: true, DisableAutoSaveHistory: true,
	})
	if err != nil {
		return nil, err
	}
	e := &editor{Instance: instance, history: historyFile{historyPath}}
	lines, err := e.history.load()
	e.checkHistory(err)
	for _, line := range lines {
		_ = e.SaveHistory(line) // fails only with a file of readline's own
	}
	return e, nil
}

func (e *editor) Interactive() bool { return true }

func (e *editor) Prefill(line string) { e.prefill = line }

func (e *editor) ReadLine() (string, error) {
	line, err := e.ReadlineWithDefault(e.prefill)
	switch e.prefill = ""; {
	case errors.Is(err, readline.ErrInterrupt):
		return "", nil
	case len(line) > text.MaxLine:
		return "", text.ErrLongLine
	case strings.TrimSpace(line) != "":
		_ = e.SaveHistory(line)
		e.checkHistory(e.history.add(line))
	}
	return line, err
}

func (e *editor) ClearHistory() error {
	e.ResetHistory()
	return e.history.rewrite(nil)
}

// checkHistory says once that the file cannot be used. The session works without it.
func (e *editor) checkHistory(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "Note: the history is not kept:", err)
		e.history.path = ""
	}
}

package repl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/chzyer/readline"

	"logdump/trail/text"
)

// editor is the one place that knows readline.
type editor struct {
	*readline.Instance
	*keyboard
	history historyFile
	prefill string
}

func newEditor(historyPath string, complete completeFunc) (*editor, error) {
	c := &completer{complete: complete}
	e := &editor{keyboard: &keyboard{terminal: readline.Stdin}, history: historyFile{historyPath}}
	var err error
	e.Instance, err = readline.NewEx(&readline.Config{
		Stdin:                  readline.NewCancelableStdin(e.keyboard),
		AutoComplete:           c,
		Listener:               c,
		InterruptPrompt:        "^C",
		EOFPrompt:              "\n",
		HistoryLimit:           historyLines,
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
		FuncFilterInputRune:    e.leaveModes,
	})
	if err != nil {
		return nil, err
	}
	lines, err := e.history.load()
	e.checkHistory(err)
	for _, line := range lines {
		_ = e.SaveHistory(line) // fails only with a file of readline's own
	}
	return e, nil
}

// leaveModes sees each key before readline does. During completion or a search, readline's Ctrl-C would only
// leave that mode; leaving it here first makes Ctrl-C clear the line too. It also closes a list of
// completions when typing goes on, so that the next Tab completes and does not start to select.
func (e *editor) leaveModes(key rune) (rune, bool) {
	op := e.Operation
	interrupt := key == readline.CharInterrupt
	if interrupt || key != readline.CharTab && !op.IsInCompleteSelectMode() {
		op.ExitCompleteMode(false)
	}
	if interrupt && op.IsSearchMode() {
		op.ExitSearchMode(false)
	}
	return key, true
}

func (e *editor) Interactive() bool { return true }

func (e *editor) Prefill(line string) { e.prefill = line }

func (e *editor) ReadLine() (string, error) {
	// SetBuffer is called only when needed: it prints the prompt before the terminal is raw, and a Ctrl-D typed then is lost.
	if e.prefill != "" {
		e.Operation.SetBuffer(e.prefill)
	}
	line, err := e.Readline()
	e.prefill = ""
	switch {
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

// checkHistory reports a failure of the history file, and then goes on without the file.
func (e *editor) checkHistory(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "Note: the history is not kept:", err)
		e.history.path = ""
	}
}

type completeFunc func(line string) (typed string, candidates []string)

// completer lets Tab correct the case of what was typed. Readline's own
// completion can only add to a word, so Do leaves a replacement, and OnChange puts that in.
type completer struct {
	complete    completeFunc
	replacement []rune
	replaced    int // how many runes before the cursor it replaces
}

// Do implements readline.AutoCompleter.
func (c *completer) Do(line []rune, pos int) (endings [][]rune, length int) {
	word, candidates := c.complete(string(line[:pos]))
	typed := []rune(word)
	c.replacement = nil
	if len(candidates) == 0 {
		return nil, 0
	}
	commonPrefix := []rune(candidates[0])
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, string(commonPrefix)) {
			commonPrefix = commonPrefix[:len(commonPrefix)-1]
		}
	}
	if len(commonPrefix) >= len(typed) && !strings.HasPrefix(string(commonPrefix), word) {
		c.replacement, c.replaced = commonPrefix, len(typed)
		return nil, 0
	}
	for _, candidate := range candidates {
		if runes := []rune(candidate); len(runes) >= len(typed) && strings.EqualFold(string(runes[:len(typed)]), word) {
			endings = append(endings, runes[len(typed):])
		}
	}
	return endings, len(typed)
}

// OnChange implements readline.Listener.
func (c *completer) OnChange(line []rune, pos int, key rune) ([]rune, int, bool) {
	if key != readline.CharTab || c.replacement == nil {
		return nil, 0, false
	}
	start := pos - c.replaced
	replacement := c.replacement
	c.replacement = nil
	return slices.Concat(line[:start], replacement, line[pos:]), start + len(replacement), true
}

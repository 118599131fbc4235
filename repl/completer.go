package repl

import (
	"slices"
	"strings"

	"github.com/chzyer/readline"
)

type completeFunc func(line string) (typed string, candidates []string)

// completer lets Tab correct the case of what was typed. Readline's own
// completion can only add to it, so the listener replaces the word instead.
type completer struct {
	complete    completeFunc
	replacement []rune
	replaced    int
}

// Do implements readline.AutoCompleter.
func (c *completer) Do(line []rune, pos int) (endings [][]rune, length int) {
	word, candidates := c.complete(string(line[:pos]))
	typed := []rune(word)
	c.replacement = nil
	if len(candidates) == 0 {
		return nil, 0
	}
	shared := []rune(candidates[0])
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(shared) >= len(typed) && !strings.HasPrefix(string(shared), word) {
		c.replacement, c.replaced = shared, len(typed)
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

package text

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles an expression at its first use. Compiling them all would be a good part of the program's start-up.
func LazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

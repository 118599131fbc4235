package trail

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrChanged is returned when a file shrinks or is replaced while it is open.
// Positions in it no longer mean anything.
var ErrChanged = errors.New("open it again")

// Guard runs work, and returns ErrChanged in place of the crash that reading
// the mapping of a truncated file causes. It covers the calling goroutine only.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("a file shrank, or its disk failed, while it was being read: %w", ErrChanged)
		default:
			panic(fault)
		}
	}()
	return work()
}

func changedSince(p Position) error {
	return fmt.Errorf("the trail changed after %s while it was being read: %w", p, ErrChanged)
}

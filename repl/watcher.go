package repl

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"logdump/commands"
	"logdump/trail"
)

// watcher turns Ctrl-C into the end of the running command's context, so that
// the command can remove what it has half written. One handler serves the
// whole run: setting one up for each command would cost more than a NEXT.
type watcher struct {
	interactive atomic.Bool
	progress    progress
	showsBar    bool
	terminal    *term.State // as it was at the start, or nil

	mutex   sync.Mutex
	ctx     context.Context // serves one command after another until it is cancelled
	cancel  context.CancelFunc
	running bool
	leaving bool // SIGTERM, SIGQUIT or SIGHUP has come, so exit once the command has cleaned up
}

func newWatcher(showsBar bool) *watcher {
	w := &watcher{showsBar: showsBar}
	w.terminal, _ = term.GetState(int(os.Stdin.Fd()))
	signals := make(chan os.Signal, 1)
	// With SIGPIPE caught, a closed stdout is an error that ends the session in good order.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		for received := range signals {
			if received != syscall.SIGPIPE {
				w.interrupt(received != os.Interrupt)
			}
		}
	}()
	return w
}

// interrupt handles Ctrl-C or, with terminate, a signal to end the program.
//
// A person's Ctrl-C only ever cancels the running command. Any other signal also cancels it, so that it can clean up,
// and then the program ends: a script's session ends by itself, and a person's in done. If no command is running,
// or it was cancelled already, the program exits at once.
func (w *watcher) interrupt(terminate bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	backToPrompt := w.interactive.Load() && !terminate
	switch {
	case w.running && (w.ctx.Err() == nil || backToPrompt):
		w.cancel()
		w.leaving = terminate && w.interactive.Load()
	case !backToPrompt: // waiting for input, or stuck on a write since the last signal
		w.exit()
	}
}

func (w *watcher) exit() {
	if w.terminal != nil {
		_ = term.Restore(int(os.Stdin.Fd()), w.terminal) // readline keeps it raw at the prompt
	}
	os.Exit(int(commands.Interrupted))
}

func (w *watcher) watch(expected func() int64) (context.Context, func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.ctx == nil || w.ctx.Err() != nil {
		w.ctx, w.cancel = context.WithCancel(context.Background())
		if w.showsBar {
			w.ctx = trail.WithProgress(w.ctx, w.progress.advance)
		}
	}
	w.running = true
	if w.showsBar {
		w.progress.start(expected)
	}
	return w.ctx, w.done
}

func (w *watcher) done() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.running = false
	if w.showsBar {
		w.progress.hide()
	}
	if w.leaving {
		w.exit()
	}
}

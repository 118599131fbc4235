package repl

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// barDelay is how long a command may be silent before its bar is shown.
const barDelay = time.Second

// progress shows a bar on stderr. Its methods may be called from any goroutine.
type progress struct {
	mutex    sync.Mutex
	expected func() int64 // nil if there is to be no bar
	read     int64
	bar      *progressbar.ProgressBar
	screen   delayedScreen
}

// delayedScreen drops the bar's first drawings. The bar runs from the start all
// the same, or its rate and time left would be wrong.
type delayedScreen struct {
	quietSince time.Time // when anything else was last printed
	drawn      bool
}

func (s *delayedScreen) Write(b []byte) (int, error) {
	s.drawn = s.drawn || time.Since(s.quietSince) >= barDelay
	if !s.drawn {
		return len(b), nil
	}
	return os.Stderr.Write(b)
}

func (p *progress) start(expected func() int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.expected = expected
	p.read = 0
	p.bar = nil
	p.screen = delayedScreen{quietSince: time.Now()}
}

func (p *progress) advance(bytes int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.read += bytes
	if p.expected == nil {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(max(p.expected(), 1),
			progressbar.OptionSetWriter(&p.screen), progressbar.OptionShowBytes(true), progressbar.OptionSetWidth(30),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionUseANSICodes(os.Getenv("TERM") != "dumb"),
			progressbar.OptionSetTheme(progressbar.Theme{Saucer: "=", SaucerPadding: " ", BarStart: "[", BarEnd: "]"}))
	}
	// The bar is kept short of full, as expected is an estimate, and a full bar finishes for good.
	_ = p.bar.Set64(min(p.read, p.bar.GetMax64()-1)) // a bar that cannot be drawn is not a reason to stop
	_ = p.bar.RenderBlank()                          // by itself it is drawn only at each whole percent
}

// stop does without the bar for the rest of the command, as a pager has the screen.
func (p *progress) stop() {
	p.hide()
	p.start(nil)
}

// hide clears the bar away for other output. It comes back after another silence.
func (p *progress) hide() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.screen.drawn {
		_ = p.bar.Clear()
	}
	p.screen = delayedScreen{quietSince: time.Now()}
}

package cutover

import (
	"errors"
	"fmt"
	"slices"

	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
)

// Extracts is the primary Extracts of a text, and whether a new one can take over from them.
type Extracts struct {
	All []*info.Process
	// Agree says that their recovery and current checkpoints are the same, thread by thread.
	Agree bool
	// Obstacle says why there are no commands, or is nil.
	Obstacle error
}

// CompareExtracts returns nil where the text has no primary Extract's SHOWCH.
func CompareExtracts(processes []*info.Process) *Extracts {
	e := &Extracts{}
	for _, p := range processes {
		if p.Kind == ogg.Extract && p.NoTrail {
			e.All = append(e.All, p)
		}
	}
	if !slices.ContainsFunc(e.All, func(p *info.Process) bool { return len(p.Threads) > 0 }) {
		return nil
	}
	e.Obstacle = e.compare()
	return e
}

func (e *Extracts) compare() error {
	for _, p := range e.All {
		slices.SortStableFunc(p.Threads, func(a, b info.Thread) int { return a.Number - b.Number })
		incomplete := len(p.Threads) == 0
		for i, t := range p.Threads {
			incomplete = incomplete || t.Current == (info.LogPosition{}) || t.Recovery == (info.LogPosition{}) ||
				len(p.Threads) > 1 && (t.Number == 0 || i > 0 && t.Number == p.Threads[i-1].Number)
		}
		if incomplete {
			return fmt.Errorf("cannot tell whether they agree: the text lacks checkpoints of %s; save INFO EXTRACT *, SHOWCH", p.Name)
		}
	}
	first := e.All[0]
	for _, p := range e.All[1:] {
		if !slices.EqualFunc(first.Threads, p.Threads, func(a, b info.Thread) bool {
			return a.Number == b.Number && same(a.Recovery, b.Recovery) && same(a.Current, b.Current)
		}) {
			return fmt.Errorf("the checkpoints of %s and %s do not agree; start them, and stop them again while the database is quiet", first.Name, p.Name)
		}
	}
	e.Agree = true
	if i := slices.IndexFunc(e.All, func(p *info.Process) bool { return !p.Status.IsDown() }); i >= 0 {
		return fmt.Errorf("%s is running, so its checkpoints move; stop it, and save INFO again", e.All[i].Name)
	}
	if slices.ContainsFunc(first.Threads, func(t info.Thread) bool { return !t.Current.HasSequence || !t.Recovery.HasSequence }) {
		return errors.New("an integrated Extract is positioned by SCN, and its recovery checkpoint cannot be set")
	}
	return nil
}

func same(a, b info.LogPosition) bool {
	if a.HasSequence {
		a.SCN, b.SCN = "", ""
	}
	return a == b
}

// Commands returns the GGSCI commands that give a new Extract the same checkpoints, or nil.
func (e *Extracts) Commands(name string) (commands []string) {
	if e.Obstacle != nil {
		return nil
	}
	threads := e.All[0].Threads
	alter := func(prefix string, at info.LogPosition, thread int) {
		command := fmt.Sprintf("ALTER EXTRACT %s, %sEXTSEQNO %d, %sEXTRBA %d", name, prefix, at.Sequence, prefix, at.RBA)
		if len(threads) > 1 {
			command += fmt.Sprintf(", THREAD %d", thread)
		}
		commands = append(commands, command)
	}
	// The first sets the recovery checkpoint too, so the order matters.
	for _, t := range threads {
		alter("", t.Current, t.Number)
	}
	for _, t := range threads {
		alter("IO", t.Recovery, t.Number)
	}
	return commands
}

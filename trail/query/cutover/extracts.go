package cutover

import (
	"fmt"
	"slices"

	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
)

// PrimaryExtracts picks the Extracts that read a database's log, and sorts their threads. It returns nil where none has its SHOWCH.
func PrimaryExtracts(processes []*info.Process) (all []*info.Process) {
	for _, p := range processes {
		if p.Kind == ogg.Extract && p.NoTrail {
			slices.SortStableFunc(p.Threads, func(a, b info.Thread) int { return a.Number - b.Number })
			all = append(all, p)
		}
	}
	if !slices.ContainsFunc(all, func(p *info.Process) bool { return len(p.Threads) > 0 }) {
		return nil
	}
	return all
}

// ExtractObstacle says why a new Extract cannot be given the checkpoints of the old ones, or returns nil.
func ExtractObstacle(all []*info.Process) error {
	for _, p := range all {
		switch {
		case lacksCheckpoints(p):
			return fmt.Errorf("the text lacks checkpoints of %s; save INFO EXTRACT *, SHOWCH", p.Name)
		case slices.ContainsFunc(p.Threads, lacksSequence):
			return fmt.Errorf("%s is positioned by SCN, as an integrated Extract is, so its recovery checkpoint cannot be set", p.Name)
		case !p.Status.IsDown():
			return fmt.Errorf("%s is not shown to be stopped; stop it, and save INFO again", p.Name)
		case !slices.EqualFunc(p.Threads, all[0].Threads, sameThread):
			return fmt.Errorf("the checkpoints of %s are not those of the first; start them, and stop them again while the database is quiet", p.Name)
		}
	}
	return nil
}

func lacksCheckpoints(p *info.Process) bool {
	previous := 0
	for _, t := range p.Threads {
		if t.Current == (info.LogPosition{}) || t.Recovery == (info.LogPosition{}) {
			return true
		}
		// Each of several threads needs a number of its own.
		if len(p.Threads) > 1 && t.Number == previous {
			return true
		}
		previous = t.Number
	}
	return len(p.Threads) == 0
}

func lacksSequence(t info.Thread) bool { return !t.Current.HasSequence || !t.Recovery.HasSequence }

func sameThread(a, b info.Thread) bool {
	samePlace := func(a, b info.LogPosition) bool { return a.Sequence == b.Sequence && a.RBA == b.RBA }
	return a.Number == b.Number && samePlace(a.Recovery, b.Recovery) && samePlace(a.Current, b.Current)
}

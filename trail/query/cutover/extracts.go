package cutover

import (
	"slices"

	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
)

// Extracts is the primary Extracts of a text, and whether a new one can take over from them.
type Extracts struct {
	// All have their threads in order.
	All     []*info.Process
	Verdict ExtractVerdict
	// Culprit is the one that a verdict against a merge is about.
	Culprit *info.Process
}

// ExtractVerdict says whether a new Extract can be given the checkpoints of the old ones.
type ExtractVerdict int

// The verdicts. From StillRunning on, the recovery and current checkpoints agree, thread by thread.
const (
	Incomplete ExtractVerdict = iota // the text lacks some of its checkpoints
	Disagrees                        // with the first
	StillRunning
	BySCN // an integrated Extract's recovery checkpoint cannot be set
	Mergeable
)

// CompareExtracts returns nil where the text has no primary Extract's SHOWCH.
func CompareExtracts(processes []*info.Process) *Extracts {
	var all []*info.Process
	for _, p := range processes {
		if p.Kind == ogg.Extract && p.NoTrail {
			slices.SortStableFunc(p.Threads, func(a, b info.Thread) int { return a.Number - b.Number })
			all = append(all, p)
		}
	}
	if !slices.ContainsFunc(all, func(p *info.Process) bool { return len(p.Threads) > 0 }) {
		return nil
	}
	objections := []func(*info.Process) bool{
		Incomplete:   lacksCheckpoints,
		Disagrees:    func(p *info.Process) bool { return !slices.EqualFunc(p.Threads, all[0].Threads, sameThread) },
		StillRunning: func(p *info.Process) bool { return !p.Status.IsDown() },
		BySCN:        func(p *info.Process) bool { return slices.ContainsFunc(p.Threads, lacksSequence) },
	}
	for verdict, holds := range objections {
		if i := slices.IndexFunc(all, holds); i >= 0 {
			return &Extracts{all, ExtractVerdict(verdict), all[i]}
		}
	}
	return &Extracts{All: all, Verdict: Mergeable}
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
	return a.Number == b.Number && samePlace(a.Recovery, b.Recovery) && samePlace(a.Current, b.Current)
}

func samePlace(a, b info.LogPosition) bool {
	if a.HasSequence {
		a.SCN, b.SCN = "", ""
	}
	return a == b
}

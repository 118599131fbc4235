package balance

import (
	"fmt"
	"slices"
)

// layout places each group.
type layout struct {
	homes   [][]int // by group, the process of each of its ranges
	weights []int64 // by process
	optimal bool
}

func (p *planner) newLayout(processes int) *layout {
	return &layout{homes: make([][]int, len(p.groups)), weights: make([]int64, processes)}
}

// put gives a group's k ranges to consecutive processes, since THREADRANGE takes no others.
func (l *layout) put(group int, weight int64, first, k int) {
	for n := range k {
		l.homes[group] = append(l.homes[group], first+n)
		l.weights[first+n] += Share{Range: n + 1, Ranges: k}.Part(weight)
	}
}

func (l *layout) heaviest() int64 { return slices.Max(l.weights) }

// rangeTries bounds the choices of ranges that are each given a full placing.
const rangeTries = 60

// divide makes the heaviest of n processes as light as it can. Hot tables get
// as few ranges as will do: finer ones must gain at least 1%.
func (p *planner) divide(n int) *layout {
	fair := max(ceilDiv(p.total, int64(n)), 1)
	hot := 0 // groups are in order of weight, so the hot ones come first
	for hot < len(p.groups) && p.groups[hot].Weight > fair {
		hot++
	}
	var best *layout
	var bestRanges []int
	tried := map[string]bool{}
	try := func(ranges []int) {
		for i, k := range ranges {
			ranges[i] = max(min(k, n, p.groups[i].maxRanges), 1)
		}
		if key := fmt.Sprint(ranges); !tried[key] && len(tried) < rangeTries {
			tried[key] = true
			if l := p.place(n, ranges); best == nil || l.heaviest() < best.heaviest()-best.heaviest()/100 {
				best, bestRanges = l, ranges
			}
		}
	}
	// First all hot tables alike, in ranges of ever smaller parts of a fair share, then each on its own.
	for _, percent := range []int64{0, 50, 65, 80, 90, 100, 125, 150, 200, 300, 100 * int64(n)} {
		ranges := make([]int, hot)
		for i := range ranges {
			ranges[i] = int(ceilDiv(p.groups[i].Weight*percent/100, fair))
		}
		try(ranges)
	}
	for i := range hot {
		for _, step := range []int{-2, -1, 1, 2} {
			ranges := slices.Clone(bestRanges)
			ranges[i] += step
			try(ranges)
		}
	}
	return best
}

// place puts the ranges of the hot groups first, then the whole groups on top of them.
func (p *planner) place(processes int, ranges []int) *layout {
	l := p.newLayout(processes)
	s := search{loads: l.weights}
	var whole []int
	for i, g := range p.groups {
		if i < len(ranges) && ranges[i] > 1 {
			l.put(i, g.Weight, lightestWindow(l.weights, ranges[i]), ranges[i])
		} else {
			whole, s.weights = append(whole, i), append(s.weights, g.Weight)
		}
	}
	l.optimal = s.run()
	for item, group := range whole {
		l.homes[group] = s.homes[item : item+1]
	}
	return l
}

// lightestWindow returns the first of k consecutive processes whose heaviest is lightest.
func lightestWindow(weights []int64, k int) (first int) {
	lightest := slices.Max(weights[:k])
	for at := 1; at+k <= len(weights); at++ {
		if heaviest := slices.Max(weights[at : at+k]); heaviest < lightest {
			first, lightest = at, heaviest
		}
	}
	return first
}

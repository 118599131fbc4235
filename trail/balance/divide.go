package balance

import (
	"fmt"
	"slices"
)

// layout places each group: its ranges go to the processes from its home on,
// since THREADRANGE takes consecutive threads only.
type layout struct {
	homes, ranges []int   // by group
	weights       []int64 // by process
	optimal       bool
}

func (p *planner) newLayout(processes int) *layout {
	n := len(p.groups)
	return &layout{homes: make([]int, n), ranges: slices.Repeat([]int{1}, n), weights: make([]int64, processes)}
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
	tried := map[string]bool{}
	try := func(ranges []int) {
		l := p.newLayout(n)
		for i, k := range ranges {
			l.ranges[i] = max(min(k, n, p.groups[i].maxRanges), 1)
		}
		if key := fmt.Sprint(l.ranges[:hot]); !tried[key] && len(tried) < rangeTries {
			tried[key] = true
			p.place(l)
			if best == nil || l.heaviest() < best.heaviest()-best.heaviest()/100 {
				best = l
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
			ranges := slices.Clone(best.ranges[:hot])
			ranges[i] += step
			try(ranges)
		}
	}
	return best
}

// place puts the ranges first, then the whole groups on top of them.
func (p *planner) place(l *layout) {
	s := search{loads: l.weights}
	var whole []int
	for i, g := range p.groups {
		k := l.ranges[i]
		if k == 1 {
			whole, s.weights = append(whole, i), append(s.weights, g.Weight)
			continue
		}
		l.homes[i] = lightestWindow(l.weights, k)
		for n := range k {
			l.weights[l.homes[i]+n] += Share{Range: n + 1, Ranges: k}.Part(g.Weight)
		}
	}
	l.optimal = s.run()
	for item, home := range s.homes {
		l.homes[whole[item]] = home
	}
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

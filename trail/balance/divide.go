package balance

import (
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

// divide makes the heaviest of n processes as light as it can. Hot tables get
// as few ranges as will do: finer ones must gain at least 1%.
func (p *planner) divide(n int) *layout {
	fair := max(ceilDiv(p.total, int64(n)), 1)
	var best *layout
	var tried []int
	for _, fineness := range []int64{0, 100, 125, 150, 200, 300, 100 * int64(n)} {
		l := p.newLayout(n)
		for i, g := range p.groups {
			if g.Weight > fair {
				l.ranges[i] = int(max(min(ceilDiv(g.Weight*fineness/100, fair), int64(n), int64(g.maxRanges)), 1))
			}
		}
		if slices.Equal(l.ranges, tried) {
			continue
		}
		tried = l.ranges
		if p.place(l); best == nil || l.heaviest() < best.heaviest()-best.heaviest()/100 {
			best = l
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

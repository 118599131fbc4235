package balance

import (
	"fmt"
	"slices"
)

// layout places each cluster.
type layout struct {
	homes   [][]int // by cluster, the process of each of its ranges
	weights []int64 // by process
	optimal bool
}

func (p *planner) newLayout(processes int) *layout {
	return &layout{homes: make([][]int, len(p.clusters)), weights: make([]int64, processes)}
}

// put gives a cluster's k ranges to consecutive processes, since THREADRANGE takes no others.
func (l *layout) put(cluster int, weight int64, first, k int) {
	for n := range k {
		l.homes[cluster] = append(l.homes[cluster], first+n)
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
	hot := 0 // clusters are in order of weight, so the hot ones come first
	for hot < len(p.clusters) && p.clusters[hot].Weight > fair {
		hot++
	}
	var best *layout
	var bestRanges []int
	tried := map[string]bool{}
	try := func(ranges []int) {
		for i, k := range ranges {
			ranges[i] = max(min(k, n, p.clusters[i].Limit.Ranges), 1)
		}
		key := fmt.Sprint(ranges)
		if tried[key] || len(tried) == rangeTries {
			return
		}
		tried[key] = true
		l := p.place(n, ranges)
		if best == nil || l.heaviest() < best.heaviest()-best.heaviest()/100 {
			best, bestRanges = l, ranges
		}
	}
	// First all hot tables alike, in ranges of ever smaller parts of a fair share, then each on its own.
	for _, percent := range []int64{0, 50, 65, 80, 90, 100, 125, 150, 200, 300, 100 * int64(n)} {
		ranges := make([]int, hot)
		for i := range ranges {
			ranges[i] = int(ceilDiv(p.clusters[i].Weight*percent/100, fair))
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

// place puts the ranges of the hot clusters first, then the whole ones on top of them.
func (p *planner) place(processes int, ranges []int) *layout {
	l := p.newLayout(processes)
	s := search{loads: l.weights}
	var whole []int
	for i, c := range p.clusters {
		if i < len(ranges) && ranges[i] > 1 {
			l.put(i, c.Weight, lightestWindow(l.weights, ranges[i]), ranges[i])
		} else {
			whole = append(whole, i)
			s.weights = append(s.weights, c.Weight)
		}
	}
	l.optimal = s.run()
	for item, cluster := range whole {
		l.homes[cluster] = s.homes[item : item+1]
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

const (
	// Up to exactItems the search always runs to its end. Beyond, it is given searchSteps.
	exactItems  = 12
	searchSteps = 2_000_000
	// improveRounds bounds the moves and swaps.
	improveRounds = 2000
)

// search puts weights, heaviest first, on top of loads so that the highest is
// lowest: greedily, then by moves and swaps, then by branch and bound.
type search struct {
	weights []int64
	loads   []int64 // updated to the result
	homes   []int   // the result, by item

	// No result can be lower than floor, and best is the highest load of the best so far.
	floor, best int64
	trialLoads  []int64
	trialHomes  []int
	steps       int
}

// run reports whether the result is known to be the best.
func (s *search) run() bool {
	s.trialLoads = slices.Clone(s.loads)
	s.trialHomes = make([]int, len(s.weights))
	s.homes = make([]int, len(s.weights))
	var total int64
	for _, load := range slices.Concat(s.loads, s.weights) {
		total += load
	}
	s.floor = max(ceilDiv(total, int64(len(s.loads))), slices.Max(s.loads))
	if len(s.weights) > 0 {
		s.floor = max(s.floor, slices.Min(s.loads)+s.weights[0])
	}
	for item, weight := range s.weights {
		s.homes[item] = slices.Index(s.loads, slices.Min(s.loads))
		s.loads[s.homes[item]] += weight
	}
	for range improveRounds {
		evenEnough := slices.Max(s.loads) <= s.floor+s.floor/10_000
		if evenEnough || !s.improve() {
			break
		}
	}
	s.best = slices.Max(s.loads)
	return s.branch(0, slices.Max(s.trialLoads))
}

// improve makes the move or swap that most relieves the heaviest process.
func (s *search) improve() bool {
	heavy := slices.Index(s.loads, slices.Max(s.loads))
	light := slices.Index(s.loads, slices.Min(s.loads))
	// A swap gives one item to another process, and takes one of its own or, with -1, none.
	type swap struct{ give, take, process int }
	var best *swap
	lowest := s.loads[heavy]
	consider := func(trial swap, shift int64) {
		if higher := max(s.loads[heavy]-shift, s.loads[trial.process]+shift); higher < lowest {
			lowest = higher
			best = new(trial)
		}
	}
	for item, weight := range s.weights {
		if s.homes[item] != heavy {
			continue
		}
		consider(swap{item, -1, light}, weight)
		// Only a lighter item can be swapped in, and only one that is not much lighter.
		for other := item + 1; other < len(s.weights) && weight-s.weights[other] < s.loads[heavy]-s.loads[light]; other++ {
			consider(swap{item, other, s.homes[other]}, weight-s.weights[other])
		}
	}
	if best == nil {
		return false
	}
	s.move(best.give, best.process)
	if best.take >= 0 {
		s.move(best.take, heavy)
	}
	return true
}

func (s *search) move(item, to int) {
	s.loads[s.homes[item]] -= s.weights[item]
	s.loads[to] += s.weights[item]
	s.homes[item] = to
}

// branch tries every place for an item and those after it that could beat the
// best so far. It reports false if it ran out of steps.
func (s *search) branch(item int, highest int64) bool {
	if s.best <= s.floor || highest >= s.best {
		return true
	}
	if item == len(s.weights) {
		s.best = highest
		copy(s.loads, s.trialLoads)
		copy(s.homes, s.trialHomes)
		return true
	}
	for process, load := range s.trialLoads {
		s.steps += 1 + process/8
		if s.steps > searchSteps && len(s.weights) > exactItems {
			return false
		}
		if load+s.weights[item] >= s.best || slices.Contains(s.trialLoads[:process], load) {
			continue // no better, or the same as a process already tried
		}
		s.trialLoads[process] = load + s.weights[item]
		s.trialHomes[item] = process
		finished := s.branch(item+1, max(highest, s.trialLoads[process]))
		s.trialLoads[process] = load
		if !finished {
			return false
		}
	}
	return true
}

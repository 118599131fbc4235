package balance

import (
	"slices"
)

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

	floor, best int64
	trialLoads  []int64
	trialHomes  []int
	steps       int
}

// run reports whether the result is known to be the best.
func (s *search) run() bool {
	s.trialLoads, s.homes = slices.Clone(s.loads), make([]int, len(s.weights))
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
	for round := 0; round < improveRounds && slices.Max(s.loads) > s.floor+s.floor/10_000 && s.improve(); round++ {
	}
	s.best, s.trialHomes = slices.Max(s.loads), make([]int, len(s.weights))
	return s.branch(0, slices.Max(s.trialLoads))
}

// improve makes the move or swap that most relieves the heaviest process.
func (s *search) improve() bool {
	heavy := slices.Index(s.loads, slices.Max(s.loads))
	light := slices.Index(s.loads, slices.Min(s.loads))
	lowest, give, take, to := s.loads[heavy], -1, -1, 0
	consider := func(item, other, process int, shift int64) {
		if higher := max(s.loads[heavy]-shift, s.loads[process]+shift); higher < lowest {
			lowest, give, take, to = higher, item, other, process
		}
	}
	for item, weight := range s.weights {
		if s.homes[item] != heavy {
			continue
		}
		consider(item, -1, light, weight)
		// Only a lighter item can be swapped in, and only one that is not much lighter.
		for other := item + 1; other < len(s.weights) && weight-s.weights[other] < s.loads[heavy]-s.loads[light]; other++ {
			consider(item, other, s.homes[other], weight-s.weights[other])
		}
	}
	if give < 0 {
		return false
	}
	s.move(give, to)
	if take >= 0 {
		s.move(take, heavy)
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
		s.trialLoads[process], s.trialHomes[item] = load+s.weights[item], process
		finished := s.branch(item+1, max(highest, s.trialLoads[process]))
		s.trialLoads[process] = load
		if !finished {
			return false
		}
	}
	return true
}

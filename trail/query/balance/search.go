package balance

import (
	"cmp"
	"math"
	"slices"

	"logdump/trail"
)

// piece is a cluster, or one of its ranges.
type piece struct {
	*Cluster
	Portion
	// homes is the cluster's entry in layout.homes.
	homes  []int
	weight int64
	// stays is, by group, the weight that does not move if the piece goes there.
	stays []int64
}

// staying returns 0 for a process that does not exist today.
func (part *piece) staying(process int) int64 {
	if process >= len(part.stays) {
		return 0
	}
	return part.stays[process]
}

// layout says where the pieces are.
type layout struct {
	clusters []*Cluster
	// homes has, by cluster, the process of each of its ranges.
	homes [][]int
	// By process: its weight, its number of pieces and, under a limit, its bytes in each hour.
	weights []int64
	counts  []int
	hours   []map[trail.Timestamp]int64
	limit   int64
	// used counts the processes with a piece.
	used int
}

const (
	unplaced = -1 // in layout.homes
	noLimit  = 0
)

// The signs for layout.add and search.addWaiting.
const putIn, takeOut = 1, -1

func (p *Plan) newLayout(processes int, limit int64) *layout {
	l := &layout{clusters: p.Clusters, homes: make([][]int, len(p.Clusters)), weights: make([]int64, processes), counts: make([]int, processes), limit: limit}
	for range processes {
		l.hours = append(l.hours, map[trail.Timestamp]int64{})
	}
	return l
}

// cut returns a cluster's ranges, which are yet to be placed.
func (l *layout) cut(cluster, ranges int) (pieces []piece) {
	c := l.clusters[cluster]
	l.homes[cluster] = slices.Repeat([]int{unplaced}, ranges)
	for n := range ranges {
		portion := Portion{n + 1, ranges}
		pieces = append(pieces, piece{Cluster: c, Portion: portion, homes: l.homes[cluster], weight: portion.Of(c.Weight)})
	}
	return pieces
}

// putAll gives the pieces to consecutive processes.
func (l *layout) putAll(pieces []piece, first int) {
	for n := range pieces {
		l.add(&pieces[n], first+n, putIn)
	}
}

// add puts a piece into a process, or takes it out again.
func (l *layout) add(part *piece, process, sign int) {
	part.homes[part.Range-1] = unplaced
	if sign == putIn {
		part.homes[part.Range-1] = process
	}
	l.weights[process] += int64(sign) * part.weight
	l.used += min(l.counts[process]+sign, 1) - min(l.counts[process], 1) // changes with a process's first or last piece
	l.counts[process] += sign
	if l.limit > 0 {
		for _, h := range part.hours {
			l.hours[process][h.Start] += int64(sign) * part.Of(h.Bytes)
		}
	}
}

// hasRoom reports whether the process would stay within the limit in every hour.
func (l *layout) hasRoom(part *piece, process int) bool {
	overLimit := func(h HourLoad) bool { return l.hours[process][h.Start]+part.Of(h.Bytes) > l.limit }
	return l.limit == noLimit || !slices.ContainsFunc(part.hours, overLimit)
}

// The search is given enough steps to finish with up to fewPieces. With more it keeps what it has found by then.
const (
	fewPieces                 = 12
	stepsForFew, stepsForMany = 200_000_000, 500_000
)

// search places pieces by branch and bound, with no process over the ceiling. A placing's cost is the weight
// that leaves today's groups. Each one that is found sets a tighter bound for the next: on the cost or,
// where there are no groups and so no cost, on the ceiling.
//
// The pieces go heaviest first, each to its own group, or else to the process that will be lightest. So the
// first placing is the greedy one, and the rest of the search revises that from the lightest piece back.
type search struct {
	trial, best *layout
	// groups is how many of the processes exist today, and allowed how many processes may get a piece.
	groups, allowed     int
	ceiling, costToBeat int64
	fullestFirst        bool

	// waiting is, by process, the weight that can stay only there and is not yet placed.
	waiting []int64
	// closed marks the groups that are to get nothing.
	closed []bool
	// exact is false where a placing must be 0.1% more even than the last, to make the search go further back.
	exact     bool
	stepsLeft int
}

func (s *search) run(pieces []piece) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(b.weight, a.weight) })
	processes := len(s.trial.weights)
	s.waiting = make([]int64, processes)
	s.closed = make([]bool, processes)
	var total, cost int64
	for i := range pieces {
		part := &pieces[i]
		part.findStays(s.groups)
		s.addWaiting(part, putIn)
		total += part.weight
		cost += part.weight - slices.Max(part.stays) // that much moves wherever it goes
	}
	if s.groups == 0 { // any placing has that cost
		s.costToBeat = cost + 1
	}
	s.stepsLeft = stepsForFew
	s.exact = len(pieces) <= fewPieces
	if !s.exact {
		s.stepsLeft = stepsForMany + len(pieces)*processes
		s.closeLightest()
	}
	s.branch(pieces, total, cost)
}

// findStays fills in stays. Where the number of ranges changes, it assumes that each new range has an equal part of each old one.
func (part *piece) findStays(groups int) {
	part.stays = make([]int64, groups+1) // never empty, for slices.Max
	for _, t := range part.Tables {
		for _, h := range t.today {
			has := part.Of(t.Weight)
			switch {
			case h.group >= groups: // the search is not about moves
				continue
			case h.Ranges != part.Ranges:
				has /= int64(h.Ranges)
			case h.Range != part.Range:
				has = 0
			}
			part.stays[h.group] = min(part.stays[h.group]+has, part.weight)
		}
	}
}

// addWaiting counts a piece in s.waiting, or takes it out again, if just one group has any of it today.
func (s *search) addWaiting(part *piece, sign int64) {
	isHome := func(weight int64) bool { return weight > 0 }
	if home := slices.IndexFunc(part.stays, isHome); home >= 0 && !slices.ContainsFunc(part.stays[home+1:], isHome) {
		s.waiting[home] += sign * part.stays[home]
	}
}

// closeLightest settles which groups a merge does away with, as the search would not get back to that in its steps.
func (s *search) closeLightest() {
	weights := slices.Clone(s.waiting)
	for range s.groups - s.allowed {
		lightest := slices.Index(weights, slices.Min(weights))
		s.closed[lightest] = true
		weights[lightest] = math.MaxInt64
	}
}

// branch tries each promising place for the first of the pieces. Total is their weight, and cost the least that any placing from here has.
func (s *search) branch(pieces []piece, total, cost int64) {
	if !s.mayImprove(pieces, total, cost) {
		return
	}
	if len(pieces) == 0 {
		s.keep(cost)
		return
	}
	part := &pieces[0]
	s.addWaiting(part, takeOut)
	beforeAll := place{leaves: -1}
	for at, ok := s.nextPlace(part, beforeAll); ok; at, ok = s.nextPlace(part, at) {
		s.trial.add(part, at.process, putIn)
		s.branch(pieces[1:], total-part.weight, cost+at.leaves)
		s.trial.add(part, at.process, takeOut)
	}
	s.addWaiting(part, putIn)
}

// mayImprove is false if the pieces cannot fit, or if too much must move: whatever would lift a process over the ceiling if it stayed.
func (s *search) mayImprove(pieces []piece, total, cost int64) bool {
	for process, weight := range s.trial.weights {
		room := s.ceiling - weight
		cost += max(s.waiting[process]-room, 0)
		if total > 0 && room >= pieces[len(pieces)-1].weight { // room counts only if the lightest piece fits
			total -= room
		}
	}
	return total <= 0 && cost < s.costToBeat
}

func (s *search) keep(cost int64) {
	s.best = &layout{weights: slices.Clone(s.trial.weights)}
	for _, homes := range s.trial.homes {
		s.best.homes = append(s.best.homes, slices.Clone(homes))
	}
	s.stepsLeft -= len(s.trial.homes)
	heaviest := slices.Max(s.best.weights)
	switch {
	case s.groups > 0:
		s.costToBeat = cost
	case s.exact:
		s.ceiling = heaviest - 1
	default:
		s.ceiling = heaviest - 1 - heaviest/1000
	}
}

// place is a process for a piece. Places are tried in the order of leaves, weight and group.
type place struct {
	// leaves is how much more of the piece moves than must, and weight what the process will have.
	leaves, weight int64
	// group is the same for all new processes. Those of one weight are alike, so only the first is tried.
	group, process int
}

func (a place) before(b place) bool {
	if a.leaves != b.leaves {
		return a.leaves < b.leaves
	}
	return a.weight < b.weight || a.weight == b.weight && a.group < b.group
}

// nextPlace returns the best place with room for the piece, of those after the last.
func (s *search) nextPlace(part *piece, last place) (next place, ok bool) {
	if s.stepsLeft < 0 {
		return next, false
	}
	l := s.trial
	s.stepsLeft -= len(l.weights)
	most := slices.Max(part.stays)
	for process, weight := range l.weights {
		at := place{most - part.staying(process), weight + s.waiting[process], min(process, s.groups), process}
		if s.fullestFirst {
			at.weight = -at.weight
		}
		isNext := last.before(at) && (!ok || at.before(next))
		if !isNext || weight+part.weight > s.ceiling {
			continue
		}
		isOpen := l.counts[process] > 0 || l.used < s.allowed && !s.closed[process]
		if isOpen && !slices.Contains(part.homes, process) && l.hasRoom(part, process) {
			next, ok = at, true
		}
	}
	return next, ok
}

package balance

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// moveSteps is what the search for fewer moves is given beyond its first try, with many pieces and with few.
const moveSteps, exactMoveSteps = 200_000, 20_000_000

// leastMoves returns, of the layouts within 2% of the best, the one that takes the least load from where it is today.
func (p *planner) leastMoves(best *layout) *layout {
	m := &mover{planner: p, allowed: len(best.weights), ceiling: best.heaviest() + best.heaviest()/50, moved: math.MaxInt64}
	// Three numbers of ranges are tried for each cluster: the best layout's, today's, and today's only where it is spread.
	var planned, present, mixed []int
	for i, c := range p.clusters {
		planned = append(planned, len(best.homes[i]))
		if today := c.Tables[0].rangesToday(); today > 1 && today <= min(c.Limit.Ranges, m.allowed) {
			present = append(present, today)
			mixed = append(mixed, today)
		} else {
			present = append(present, 1)
			mixed = append(mixed, planned[i])
		}
	}
	m.startTrial(planned)
	m.matchToToday(best)
	for _, ranges := range slices.CompactFunc([][]int{present, mixed, planned}, slices.Equal) {
		if p.Today > m.allowed {
			m.startTrial(ranges)
			m.closeLightest()
			m.branch(0, 0)
		}
		m.startTrial(ranges)
		m.branch(0, 0)
	}
	m.result.optimal = best.optimal && m.result.heaviest() <= best.heaviest()
	return m.result
}

// piece is a cluster, or one of its ranges.
type piece struct {
	cluster int
	Share
	weight int64
	// stays gives the weight that does not move if the piece goes to a process, most first.
	stays []stay
}

type stay struct {
	process int
	weight  int64
}

func (part *piece) staying(process int) int64 {
	for _, s := range part.stays {
		if s.process == process {
			return s.weight
		}
	}
	return 0
}

// mover searches by branch and bound. It may pick any of today's groups, and new ones up to the number allowed.
//
// It places the pieces in turn, and gives up on a trial once that must move as much as the result so far.
// A trial must move what it has moved already, what the other pieces move wherever they go (forced),
// and whatever would lift a process over the ceiling if all that is there today stayed (waiting).
type mover struct {
	*planner
	allowed int
	ceiling int64
	result  *layout
	moved   int64 // by the result

	pieces []piece // heaviest first
	trial  *layout
	hours  [][]int64 // by process, under a limit
	counts []int     // by process, its pieces
	closed []int     // processes that get none
	used   int       // processes with a piece
	// waiting is, by process, the weight that can stay only there and is not yet placed.
	waiting []int64
	// forced is, by piece, what it and those after it move wherever they go.
	forced []int64
	steps  int
}

// startTrial cuts each cluster into that many ranges, and places none.
func (m *mover) startTrial(ranges []int) {
	processes := max(m.allowed, m.Today)
	m.trial = m.newLayout(processes)
	m.counts = make([]int, processes)
	m.waiting = make([]int64, processes)
	m.used = 0
	if m.Limit > 0 {
		m.hours = m.hoursOf(m.trial)
	}
	m.pieces = m.pieces[:0]
	m.closed = nil
	for i, k := range ranges {
		m.trial.homes[i] = slices.Repeat([]int{-1}, k)
		for n := range k {
			m.pieces = append(m.pieces, m.newPiece(i, Share{Range: n + 1, Ranges: k}))
		}
	}
	slices.SortStableFunc(m.pieces, func(a, b piece) int { return cmp.Compare(b.weight, a.weight) })
	m.forced = make([]int64, len(m.pieces)+1)
	for i, part := range slices.Backward(m.pieces) {
		m.forced[i] = m.forced[i+1] + part.weight
		if len(part.stays) > 0 {
			m.forced[i] -= part.stays[0].weight
		}
		m.addWaiting(&part, 1)
	}
	m.steps = moveSteps + len(m.pieces)*processes
	if len(m.pieces) <= exactItems {
		m.steps = exactMoveSteps
	}
}

// closeLightest makes a trial of the likeliest merge, which a search with many pieces would not reach in its steps.
func (m *mover) closeLightest() {
	for process := range m.Today {
		m.closed = append(m.closed, process)
	}
	slices.SortStableFunc(m.closed, func(a, b int) int { return cmp.Compare(m.waiting[a], m.waiting[b]) })
	m.closed = m.closed[:m.Today-m.allowed]
}

func (m *mover) newPiece(cluster int, share Share) piece {
	part := piece{cluster: cluster, Share: share, weight: share.Part(m.clusters[cluster].Weight)}
	for _, share.Table = range m.clusters[cluster].Tables {
		for _, holder := range share.Today {
			at := slices.IndexFunc(part.stays, func(s stay) bool { return s.process == holder.Group })
			if at < 0 {
				at = len(part.stays)
				part.stays = append(part.stays, stay{process: holder.Group})
			}
			part.stays[at].weight = min(part.stays[at].weight+holder.has(share, m.By), part.weight)
		}
	}
	part.stays = slices.DeleteFunc(part.stays, func(s stay) bool { return s.weight == 0 })
	slices.SortStableFunc(part.stays, func(a, b stay) int { return cmp.Compare(b.weight, a.weight) })
	return part
}

func (m *mover) addWaiting(part *piece, sign int64) {
	if len(part.stays) == 1 {
		m.waiting[part.stays[0].process] += sign * part.stays[0].weight
	}
}

func (m *mover) fits(part *piece, process int) bool {
	switch {
	case m.trial.weights[process]+part.weight > m.ceiling:
		return false
	case m.counts[process] == 0 && m.used >= m.allowed:
		return false
	case slices.Contains(m.trial.homes[part.cluster], process): // it has another range of the cluster
		return false
	}
	overLimit := func(h hourBytes) bool { return m.hours[process][h.place]+part.Part(h.bytes) > m.Limit }
	return m.Limit == 0 || !slices.ContainsFunc(m.clusters[part.cluster].hours, overLimit)
}

func (m *mover) put(part *piece, process int) {
	m.trial.homes[part.cluster][part.Range-1] = process
	m.add(part, process, 1)
	if m.counts[process] == 1 {
		m.used++
	}
}

func (m *mover) remove(part *piece) (process int) {
	process = m.trial.homes[part.cluster][part.Range-1]
	m.trial.homes[part.cluster][part.Range-1] = -1
	m.add(part, process, -1)
	if m.counts[process] == 0 {
		m.used--
	}
	return process
}

func (m *mover) add(part *piece, process int, sign int64) {
	m.trial.weights[process] += sign * part.weight
	m.counts[process] += int(sign)
	if m.Limit > 0 {
		for _, h := range m.clusters[part.cluster].hours {
			m.hours[process][h.place] += sign * part.Part(h.bytes)
		}
	}
}

func (m *mover) keepTrial(moved int64) {
	m.moved = moved
	m.result = &layout{weights: slices.Clone(m.trial.weights)}
	for _, homes := range m.trial.homes {
		m.result.homes = append(m.result.homes, slices.Clone(homes))
	}
}

// matchToToday makes a first result of the best layout: each of its processes becomes
// the group with which it has most in common, and what fits goes back home.
func (m *mover) matchToToday(best *layout) {
	type pair struct{ planned, today int }
	common := map[pair]int64{}
	for _, part := range m.pieces {
		for _, s := range part.stays {
			common[pair{best.homes[part.cluster][part.Range-1], s.process}] += s.weight
		}
	}
	mostInCommon := func(a, b pair) int {
		return cmp.Or(cmp.Compare(common[b], common[a]), a.planned-b.planned, a.today-b.today)
	}
	names := slices.Repeat([]int{-1}, m.allowed) // by process of the best layout, the group that it becomes
	taken := make([]bool, len(m.counts))
	for _, p := range slices.SortedFunc(maps.Keys(common), mostInCommon) {
		if names[p.planned] < 0 && !taken[p.today] {
			names[p.planned] = p.today
			taken[p.today] = true
		}
	}
	for i := range m.pieces {
		part := &m.pieces[i]
		name := &names[best.homes[part.cluster][part.Range-1]]
		if *name < 0 {
			*name = slices.Index(taken, false)
			taken[*name] = true
		}
		m.put(part, *name)
	}
	var moved int64
	for i := range m.pieces {
		part := &m.pieces[i]
		process := m.remove(part)
		if len(part.stays) > 0 && m.fits(part, part.stays[0].process) {
			process = part.stays[0].process
		}
		m.put(part, process)
		moved += part.weight - part.staying(process)
	}
	m.keepTrial(moved)
}

// branch tries each place for a piece and those after it that could move less than the result.
func (m *mover) branch(item int, moved int64) {
	bound := moved + m.forced[item]
	for process, load := range m.trial.weights {
		bound += max(load+m.waiting[process]-m.ceiling, 0)
	}
	m.steps -= len(m.counts)
	switch {
	case bound >= m.moved:
		return
	case item == len(m.pieces):
		m.keepTrial(moved)
		m.steps -= len(m.pieces)
		return
	}
	part := &m.pieces[item]
	m.addWaiting(part, -1)
	defer m.addWaiting(part, 1)
	for _, process := range m.places(part) {
		if m.steps < 0 {
			return
		}
		m.put(part, process)
		m.branch(item+1, moved+part.weight-part.staying(process))
		m.remove(part)
	}
}

// places lists the processes that have room for a piece: its home first, then those that will be lightest.
func (m *mover) places(part *piece) (places []int) {
	for process := range m.counts {
		likeTheLast := process > m.Today && m.counts[process-1] == 0 // new processes that are still empty are all alike
		if !likeTheLast && !slices.Contains(m.closed, process) && m.fits(part, process) {
			places = append(places, process)
		}
	}
	slices.SortFunc(places, func(a, b int) int {
		return cmp.Or(cmp.Compare(part.staying(b), part.staying(a)), cmp.Compare(m.trial.weights[a]+m.waiting[a], m.trial.weights[b]+m.waiting[b]), a-b)
	})
	return places
}

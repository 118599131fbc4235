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
	planned, present, mixed := make([]int, len(p.groups)), make([]int, len(p.groups)), make([]int, len(p.groups))
	for i, g := range p.groups {
		planned[i], present[i], mixed[i] = len(best.homes[i]), 1, len(best.homes[i])
		if today := g.Tables[0].Today; len(today) > 0 && today[0].Ranges > 1 && today[0].Ranges <= min(g.maxRanges, m.allowed) {
			present[i], mixed[i] = today[0].Ranges, today[0].Ranges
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

// piece is a group, or one of its ranges.
type piece struct {
	group int
	Share
	weight int64
	// stays gives the weight that does not move if the piece goes to a process, most first.
	stays []stay
}

type stay struct {
	process int
	weight  int64
}

func (c *piece) staying(process int) int64 {
	for _, s := range c.stays {
		if s.process == process {
			return s.weight
		}
	}
	return 0
}

// mover searches by branch and bound. It may pick any of today's groups, and new ones up to the number allowed.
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

// startTrial cuts each group into that many ranges, and places none.
func (m *mover) startTrial(ranges []int) {
	processes := max(m.allowed, m.Today)
	m.trial, m.counts, m.waiting, m.used = m.newLayout(processes), make([]int, processes), make([]int64, processes), 0
	if m.Limit > 0 {
		m.hours = m.hoursOf(m.trial)
	}
	m.pieces, m.closed = m.pieces[:0], nil
	for i, k := range ranges {
		m.trial.homes[i] = slices.Repeat([]int{-1}, k)
		for n := range k {
			m.pieces = append(m.pieces, m.newPiece(i, Share{Range: n + 1, Ranges: k}))
		}
	}
	slices.SortStableFunc(m.pieces, func(a, b piece) int { return cmp.Compare(b.weight, a.weight) })
	m.forced = make([]int64, len(m.pieces)+1)
	for i, c := range slices.Backward(m.pieces) {
		m.forced[i] = m.forced[i+1] + c.weight
		if len(c.stays) > 0 {
			m.forced[i] -= c.stays[0].weight
		}
		m.addWaiting(&c, 1)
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

func (m *mover) newPiece(group int, share Share) piece {
	c := piece{group: group, Share: share, weight: share.Part(m.groups[group].Weight)}
	for _, share.Table = range m.groups[group].Tables {
		for _, holder := range share.Today {
			at := slices.IndexFunc(c.stays, func(s stay) bool { return s.process == holder.Group })
			if at < 0 {
				at, c.stays = len(c.stays), append(c.stays, stay{process: holder.Group})
			}
			c.stays[at].weight = min(c.stays[at].weight+holder.Part(share, m.By), c.weight)
		}
	}
	c.stays = slices.DeleteFunc(c.stays, func(s stay) bool { return s.weight == 0 })
	slices.SortStableFunc(c.stays, func(a, b stay) int { return cmp.Compare(b.weight, a.weight) })
	return c
}

func (m *mover) addWaiting(c *piece, sign int64) {
	if len(c.stays) == 1 {
		m.waiting[c.stays[0].process] += sign * c.stays[0].weight
	}
}

func (m *mover) fits(c *piece, process int) bool {
	overLimit := func(h hourBytes) bool { return m.hours[process][h.place]+c.Part(h.bytes) > m.Limit }
	return m.trial.weights[process]+c.weight <= m.ceiling && (m.counts[process] > 0 || m.used < m.allowed) &&
		!slices.Contains(m.trial.homes[c.group], process) && (m.Limit == 0 || !slices.ContainsFunc(m.groups[c.group].hours, overLimit))
}

func (m *mover) put(c *piece, process int) {
	m.trial.homes[c.group][c.Range-1] = process
	if m.add(c, process, 1); m.counts[process] == 1 {
		m.used++
	}
}

func (m *mover) remove(c *piece) (process int) {
	process, m.trial.homes[c.group][c.Range-1] = m.trial.homes[c.group][c.Range-1], -1
	if m.add(c, process, -1); m.counts[process] == 0 {
		m.used--
	}
	return process
}

func (m *mover) add(c *piece, process int, sign int64) {
	m.trial.weights[process] += sign * c.weight
	m.counts[process] += int(sign)
	if m.Limit > 0 {
		for _, h := range m.groups[c.group].hours {
			m.hours[process][h.place] += sign * c.Part(h.bytes)
		}
	}
}

func (m *mover) keepTrial(moved int64) {
	m.moved, m.result = moved, &layout{weights: slices.Clone(m.trial.weights)}
	for _, homes := range m.trial.homes {
		m.result.homes = append(m.result.homes, slices.Clone(homes))
	}
}

// matchToToday makes a first result of the best layout: each of its processes becomes
// the group with which it has most in common, and what fits goes back home.
func (m *mover) matchToToday(best *layout) {
	type pair struct{ planned, today int }
	common := map[pair]int64{}
	for _, c := range m.pieces {
		for _, s := range c.stays {
			common[pair{best.homes[c.group][c.Range-1], s.process}] += s.weight
		}
	}
	names, taken := slices.Repeat([]int{-1}, m.allowed), make([]bool, len(m.counts))
	for _, p := range slices.SortedFunc(maps.Keys(common), func(a, b pair) int {
		return cmp.Or(cmp.Compare(common[b], common[a]), a.planned-b.planned, a.today-b.today)
	}) {
		if names[p.planned] < 0 && !taken[p.today] {
			names[p.planned], taken[p.today] = p.today, true
		}
	}
	for i := range m.pieces {
		c := &m.pieces[i]
		name := &names[best.homes[c.group][c.Range-1]]
		if *name < 0 {
			*name = slices.Index(taken, false)
			taken[*name] = true
		}
		m.put(c, *name)
	}
	var moved int64
	for i := range m.pieces {
		c := &m.pieces[i]
		process := m.remove(c)
		if len(c.stays) > 0 && m.fits(c, c.stays[0].process) {
			process = c.stays[0].process
		}
		m.put(c, process)
		moved += c.weight - c.staying(process)
	}
	m.keepTrial(moved)
}

// branch tries each place for a piece and those after it that could move less than the result.
func (m *mover) branch(item int, moved int64) {
	bound := moved + m.forced[item]
	for process, load := range m.trial.weights {
		bound += max(load+m.waiting[process]-m.ceiling, 0)
	}
	switch m.steps -= len(m.counts); {
	case bound >= m.moved:
		return
	case item == len(m.pieces):
		m.keepTrial(moved)
		m.steps -= len(m.pieces)
		return
	}
	c := &m.pieces[item]
	m.addWaiting(c, -1)
	defer m.addWaiting(c, 1)
	for _, process := range m.places(c) {
		if m.steps < 0 {
			return
		}
		m.put(c, process)
		m.branch(item+1, moved+c.weight-c.staying(process))
		m.remove(c)
	}
}

// places lists the processes that have room for a piece: its home first, then those that will be lightest.
func (m *mover) places(c *piece) (places []int) {
	for process := range m.counts {
		// New processes that are still empty are all alike.
		if (process <= m.Today || m.counts[process-1] > 0) && !slices.Contains(m.closed, process) && m.fits(c, process) {
			places = append(places, process)
		}
	}
	slices.SortFunc(places, func(a, b int) int {
		return cmp.Or(cmp.Compare(c.staying(b), c.staying(a)), cmp.Compare(m.trial.weights[a]+m.waiting[a], m.trial.weights[b]+m.waiting[b]), a-b)
	})
	return places
}

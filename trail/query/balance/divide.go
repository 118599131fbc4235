package balance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"logdump/trail/text"
)

// divide makes the heaviest of n processes as light as it can. Hot tables get
// as few ranges as will do: finer ones must gain at least 1%.
func (p *Plan) divide(n int) (best *layout) {
	fair := max(ceilDiv(p.Total, int64(n)), 1)
	hot := only(p.Clusters, func(c *Cluster) bool { return c.Weight > fair }) // the first of p.Clusters, so ranges[i] is for cluster i
	bound := p.lowerBound(n)
	toBeat := int64(math.MaxInt64)
	var tried []int
	// Each try gives a hot cluster so many ranges for every 100 fair shares of its weight.
	for _, percent := range []int64{0, 50, 65, 80, 90, 100, 125, 150, 200, 300, 100 * int64(n)} {
		var ranges []int
		for _, c := range hot {
			ranges = append(ranges, max(min(int(ceilDiv(c.Weight*percent/100, fair)), n, c.maxRanges), 1))
		}
		if best != nil && (slices.Equal(ranges, tried) || toBeat <= bound) {
			continue
		}
		tried = ranges
		l := p.mostEven(n, ranges)
		if heaviest := slices.Max(l.weights); heaviest < toBeat {
			best, toBeat = l, heaviest-heaviest/100
		}
	}
	return best
}

// mostEven cuts cluster i into ranges[i] ranges, places those greedily, and then searches for the places of the uncut clusters.
// A cluster's ranges go to consecutive processes, since THREADRANGE takes no others.
func (p *Plan) mostEven(n int, ranges []int) *layout {
	l := p.newLayout(n, noLimit)
	var whole []piece
	for i := range p.Clusters {
		if i >= len(ranges) || ranges[i] == 1 {
			whole = append(whole, l.cut(i, 1)...)
			continue
		}
		var heaviest []int64 // for each choice of the first process, the heaviest that the ranges would go to
		for first := range n - ranges[i] + 1 {
			heaviest = append(heaviest, slices.Max(l.weights[first:][:ranges[i]]))
		}
		l.putAll(l.cut(i, ranges[i]), slices.Index(heaviest, slices.Min(heaviest)))
	}
	s := &search{trial: l, allowed: n, ceiling: p.Total}
	s.run(whole)
	// Where each process gets just a few clusters, filling one after another comes closer.
	s.fullestFirst = true
	s.run(whole)
	return s.best
}

// leastMoves returns, of the layouts within 2% of the best, the one that takes the least load from where it is today.
func (p *Plan) leastMoves(best *layout) *layout {
	heaviest := slices.Max(best.weights)
	s := &search{best: best, groups: p.groups, allowed: len(best.weights), ceiling: heaviest + heaviest*2/100, costToBeat: math.MaxInt64}
	// Three ways to cut the clusters are tried: as today; as today where they are spread, and else as in best; and as in best.
	var present, mixed, planned []int
	for i, c := range p.Clusters {
		planned = append(planned, len(best.homes[i]))
		if today := c.Tables[0].rangesToday(); today > 1 && today <= min(c.maxRanges, s.allowed) {
			present = append(present, today)
			mixed = append(mixed, today)
		} else {
			present = append(present, 1)
			mixed = append(mixed, planned[i])
		}
	}
	for _, ranges := range slices.CompactFunc([][]int{present, mixed, planned}, slices.Equal) {
		s.trial = p.newLayout(max(s.allowed, s.groups), p.Limit)
		var pieces []piece
		for i, k := range ranges {
			pieces = append(pieces, s.trial.cut(i, k)...)
		}
		s.run(pieces)
	}
	return s.best
}

// underLimit looks for the fewest processes that each stay within the limit in every hour.
func (p *Plan) underLimit() (*layout, error) {
	best, err := p.firstFit()
	if err != nil {
		return nil, err
	}
	// First fit fills some processes to the brim. An even division is better where it fits, and may need fewer.
	const evenTries = 8
	most := len(best.weights)
	fewest := max(int(ceilDiv(Busiest(p.Hours).Bytes, p.Limit)), most-evenTries, 1)
	for n := most; n >= fewest; n-- {
		even := p.divide(n)
		if !slices.ContainsFunc(p.processesOf(even), func(process *Process) bool { return process.Peak.Bytes > p.Limit }) {
			best = even
		} else if n < most {
			break
		}
	}
	return best, nil
}

// firstFit gives each cluster, the highest peak first, to the first processes with room for it.
func (p *Plan) firstFit() (*layout, error) {
	l := p.newLayout(p.Target.maxProcesses(), p.Limit)
	var clusters [][]piece
	for i, c := range p.Clusters {
		peak := Busiest(c.hours).Bytes
		ranges := max(ceilDiv(peak, p.Limit), 1)
		if ranges > int64(c.maxRanges) {
			return nil, fmt.Errorf("the cluster of %s with %s has %d bytes in one hour, which alone exceeds the limit of %d, and %s",
				text.Count(len(c.Tables), "table"), text.FirstFew(c.Names(), 5), peak, p.Limit, cmp.Or(c.Tables[0].NoRanges, "it cannot be spread any further"))
		}
		clusters = append(clusters, l.cut(i, int(ranges)))
	}
	slices.SortStableFunc(clusters, func(a, b []piece) int { return cmp.Compare(Busiest(b[0].hours).Bytes, Busiest(a[0].hours).Bytes) })
	for _, pieces := range clusters {
		first := 0
		for at := 0; at < min(first+len(pieces), len(l.weights)); at++ {
			if !l.hasRoom(&pieces[0], at) { // the first range is the largest
				first = at + 1
			}
		}
		if first+len(pieces) > len(l.weights) {
			return nil, fmt.Errorf("staying under %d bytes an hour takes more than %d processes", p.Limit, len(l.weights))
		}
		l.putAll(pieces, first)
	}
	l.weights = l.weights[:l.used]
	return l, nil
}

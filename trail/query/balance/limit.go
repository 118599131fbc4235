package balance

import (
	"cmp"
	"fmt"
	"slices"

	"logdump/trail/text"
)

// evenTries bounds the numbers of processes for which an even division is tried under a limit.
const evenTries = 8

// fewestUnderLimit returns the lower bound of the number of processes.
func (p *planner) fewestUnderLimit() int {
	return int(max(ceilDiv(Busiest(p.hours).Bytes, p.Limit), 1))
}

// underLimit looks for the fewest processes that each stay within the limit in every hour.
func (p *planner) underLimit() (best *layout, err error) {
	for _, c := range p.clusters {
		if ceilDiv(c.peak, int64(c.Limit.Ranges)) > p.Limit {
			subject := text.FirstFew(c.Names(), 5)
			if len(c.Tables) > 1 {
				subject = fmt.Sprintf("the cluster of %d tables with %s", len(c.Tables), subject)
			}
			return nil, fmt.Errorf("%s has %d bytes in one hour, which alone exceeds the limit of %d, and %s",
				subject, c.peak, p.Limit, cmp.Or(c.Limit.Why, "it has too few keys for more ranges"))
		}
	}
	fewest := p.fewestUnderLimit()
	if fewest <= p.Target.MaxProcesses() {
		best = p.firstFit()
	}
	if best == nil {
		return nil, fmt.Errorf("staying under %d bytes an hour takes more than %d processes", p.Limit, p.Target.MaxProcesses())
	}
	// First fit fills some processes to the brim. An even division is better where it fits, and may need fewer.
	for n := len(best.weights); n >= max(fewest, len(best.weights)-evenTries); n-- {
		if even := p.divide(n); p.fits(even) {
			best = even
		} else if n < len(best.weights) {
			break
		}
	}
	return best, nil
}

// firstFit gives each cluster, the highest peak first, to the first processes with room for it.
func (p *planner) firstFit() *layout {
	l := p.newLayout(0)
	order := make([]int, len(p.clusters))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.clusters[b].peak, p.clusters[a].peak) })
	var hours [][]int64
	for _, i := range order {
		c := p.clusters[i]
		k := int(max(ceilDiv(c.peak, p.Limit), 1))
		home := 0 // the first of k processes in a row that have room for a range
		for at := 0; at < min(home+k, len(hours)); at++ {
			if slices.ContainsFunc(c.hours, func(h hourBytes) bool { return hours[at][h.place]+ceilDiv(h.bytes, int64(k)) > p.Limit }) {
				home = at + 1
			}
		}
		if home+k > p.Target.MaxProcesses() {
			return nil
		}
		for len(hours) < home+k {
			hours = append(hours, make([]int64, len(p.hours)))
			l.weights = append(l.weights, 0)
		}
		l.put(i, c.Weight, home, k)
		c.addTo(hours, l.homes[i])
	}
	return l
}

// addTo divides the cluster's hours among its homes.
func (c *Cluster) addTo(hours [][]int64, homes []int) {
	for n, home := range homes {
		share := Share{Range: n + 1, Ranges: len(homes)}
		for _, h := range c.hours {
			hours[home][h.place] += share.Part(h.bytes)
		}
	}
}

func (p *planner) fits(l *layout) bool {
	return !slices.ContainsFunc(p.hoursOf(l), func(hours []int64) bool { return slices.Max(hours) > p.Limit })
}

// hoursOf returns each process's bytes in each hour.
func (p *planner) hoursOf(l *layout) [][]int64 {
	hours := make([][]int64, len(l.weights))
	for i := range hours {
		hours[i] = make([]int64, len(p.hours))
	}
	for i, c := range p.clusters {
		c.addTo(hours, l.homes[i])
	}
	return hours
}

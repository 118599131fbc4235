package balance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// evenTries bounds the numbers of processes for which an even division is tried under a limit.
const evenTries = 8

func (g *Group) peak() (bytes int64) {
	for _, h := range g.hours {
		bytes = max(bytes, h.bytes)
	}
	return bytes
}

// underLimit looks for the fewest processes that each stay within the limit
// in every hour, and returns the lower bound of their number too.
func (p *planner) underLimit() (best *layout, fewest int, err error) {
	for _, g := range p.groups {
		if ceilDiv(g.peak(), int64(g.maxRanges)) > p.Limit {
			return nil, 0, fmt.Errorf("%s has %d bytes in one hour, which alone exceeds the limit of %d, and %s",
				g.subject(), g.peak(), p.Limit, g.whyWhole())
		}
	}
	fewest = int(max(ceilDiv(slices.Max(p.allHours()), p.Limit), 1))
	if fewest <= p.Target.MaxProcesses() {
		best = p.firstFit()
	}
	if best == nil {
		return nil, 0, fmt.Errorf("staying under %d bytes an hour takes more than %d processes", p.Limit, p.Target.MaxProcesses())
	}
	// First fit fills some processes to the brim. An even division is better where it fits, and may need fewer.
	for n := len(best.weights); n >= max(fewest, len(best.weights)-evenTries); n-- {
		if even := p.divide(n); p.fits(even) {
			best = even
		} else if n < len(best.weights) {
			break
		}
	}
	return best, fewest, nil
}

func (g *Group) subject() string {
	var names []string
	for _, table := range g.Tables[:min(len(g.Tables), 5)] {
		names = append(names, table.Name)
	}
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("the group of %d tables with %s", len(g.Tables), strings.Join(names, ", "))
}

func (g *Group) whyWhole() string {
	if len(g.Tables) > 1 {
		return "its tables must stay together"
	}
	return cmp.Or(g.noRanges, "it has too few keys for more ranges")
}

// firstFit gives each group, the highest peak first, to the first processes with room for it.
func (p *planner) firstFit() *layout {
	l := p.newLayout(0)
	order := make([]int, len(p.groups))
	peaks := make([]int64, len(p.groups))
	for i, g := range p.groups {
		order[i], peaks[i] = i, g.peak()
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(peaks[b], peaks[a]) })
	var hours [][]int64
	for _, i := range order {
		g, k := p.groups[i], int(max(ceilDiv(peaks[i], p.Limit), 1))
		home := 0
		for at := 0; at < min(home+k, len(hours)); at++ {
			if slices.ContainsFunc(g.hours, func(h hourBytes) bool { return hours[at][h.place]+ceilDiv(h.bytes, int64(k)) > p.Limit }) {
				home = at + 1
			}
		}
		if home+k > p.Target.MaxProcesses() {
			return nil
		}
		for len(hours) < home+k {
			hours, l.weights = append(hours, make([]int64, len(p.hours))), append(l.weights, 0)
		}
		l.put(i, g.Weight, home, k)
		g.addTo(hours, l.homes[i]...)
	}
	return l
}

// addTo divides the group's hours among its homes.
func (g *Group) addTo(hours [][]int64, homes ...int) {
	for n, home := range homes {
		share := Share{Range: n + 1, Ranges: len(homes)}
		for _, h := range g.hours {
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
	for i, g := range p.groups {
		g.addTo(hours, l.homes[i]...)
	}
	return hours
}

func (p *planner) allHours() []int64 {
	all := [][]int64{make([]int64, len(p.hours))}
	for _, g := range p.groups {
		g.addTo(all, 0)
	}
	return all[0]
}

func (p *planner) hourLoads(bytes []int64) []HourLoad {
	loads := make([]HourLoad, len(bytes))
	for i := range loads {
		loads[i] = HourLoad{p.hours[i], bytes[i]}
	}
	return loads
}

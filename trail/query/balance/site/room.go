package site

import (
	"fmt"
	"slices"

	"logdump/trail/query/balance"
)

// size counts the processes that the plan takes: its groups, or its threads and the groups beside them.
func (p *Proposal) size() int {
	if p.Target == balance.Coordinated {
		return len(p.Processes) + len(p.blocks) - 1
	}
	return len(p.blocks)
}

// makeRoom plans again where wildcards need more groups than were asked for. To drop one would
// lose the tables that the sample never saw, so the plan gives up as little balance as it can.
func (p *Proposal) makeRoom() (*Proposal, error) {
	asked := p.Request.Processes
	fewer, whole := p.Request, p.withRangeCaps(1)
	fewer.Processes -= p.size() - asked
	// As a last resort each wildcard keeps today's tables, and so can stand beside them as it does today.
	asToday := whole
	for _, w := range p.findWildcards() {
		asToday.Together = append(slices.Clip(asToday.Together), p.takenBy(w))
	}
	var best *Proposal
	for _, request := range []balance.Request{p.withRangeCaps(max(asked-1, 1)), whole, fewer, asToday} {
		if request.Processes < 1 {
			continue
		}
		other, err := p.Site.propose(p.tables, p.Load, request)
		if err != nil {
			return nil, err
		}
		if other.size() <= asked && (best == nil || other.Heaviest < best.Heaviest) {
			best = other
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s needs a group of its own, as in any other it would map a table twice, or its exclusions would cancel a statement: "+
			"ask for %d processes, or name its tables in that file", p.loneWildcards[0], p.size())
	}
	if best.loneWildcards == nil {
		best.Notes = append(best.Notes, fmt.Sprintf("the plan leaves room for %s, which maps the tables that the sample never saw, and so may be less even. "+
			"To do without it, name the tables in that file", p.loneWildcards[0]))
	}
	return best, nil
}

// withRangeCaps returns the request with so many ranges at most for the tables that a wildcard would take.
func (p *Proposal) withRangeCaps(ranges int) balance.Request {
	request := p.Request
	request.Caps = map[*balance.Table]balance.Cap{}
	for _, w := range p.findWildcards() {
		limit := balance.Cap{Ranges: ranges, Why: fmt.Sprintf("a group with a range of it could not keep %s", w)}
		for t := range w.covers {
			request.Caps[t.Table] = limit
		}
	}
	return request
}

// takenBy lists the tables that the wildcard maps today.
func (p *Proposal) takenBy(w *wildcard) (tables []*balance.Table) {
	for _, t := range p.tables {
		if slices.ContainsFunc(w.covers[t], func(m mapping) bool { return slices.Contains(t.mappings, m) }) {
			tables = append(tables, t.Table)
		}
	}
	return tables
}

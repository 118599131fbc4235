// Package balance divides weighed tables among processes, and writes the
// parameters for a plan. It reads no trail: weigh does that, site plans for
// the groups that exist, and advice puts them together for BALANCE.
package balance

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Request is what is asked of a plan.
type Request struct {
	// Processes is how many to use. With Limit, the most bytes in any hour, it is found.
	Processes int
	Limit     int64
	By        Measure
	// Together lists sets of tables that must share a process.
	Together                    [][]*Table
	Schemas, Uncoupled, NoRange bool
	// Target is the kind of process, where that is known. It limits their number, and the use of ranges.
	Target Target
	// Today is the number of groups that exist. Of the plans near the best, the one that moves the least from them is taken.
	Today int
	// Caps gives some tables fewer ranges than their keys allow.
	Caps map[*Table]Cap
}

// Target is the kind of process that a plan is for.
type Target string

// The targets.
const (
	Replicat    Target = "REPLICAT"
	Coordinated Target = "COORDINATED"
	Extract     Target = "EXTRACT"
)

// MaxProcesses is the most processes that a plan can have.
const MaxProcesses = 1000

// MaxProcesses returns the most processes of this kind. GoldenGate allows a coordinated Replicat 500 threads.
func (t Target) MaxProcesses() int {
	if t == Coordinated {
		return 500
	}
	return MaxProcesses
}

// Cap is the most ranges that a table may have, and the reason.
type Cap struct {
	Ranges int
	Why    string
}

// Plan says which process takes which tables.
type Plan struct {
	Request
	Load      Load
	Processes []*Process
	// Groups is the sets of several tables that stay together, heaviest first.
	Groups []*Group
	// Unspread is the tables heavier than a fair share that are not spread, with the reason.
	Unspread []Reason
	// LeftOut is the tables none of whose changes passed the filter.
	LeftOut []*Table
	// Idle is those of them that follow no process, in the sets that must stay together.
	Idle [][]*Table
	// Hours is the load of all tables, in order.
	Hours []HourLoad
	// Total, Heaviest and LowerBound are in bytes or records, as asked.
	Total, Heaviest, LowerBound int64
	// FewestProcesses is the lower bound under a Limit.
	FewestProcesses int
	// Optimal says that no other placing of the same groups and ranges is better.
	Optimal bool
}

// Home says where a table's changes go. Above 0, it is one process or one set of them.
type Home int

// The homes of a table that nobody takes, and of one that is spread.
const (
	Nowhere Home = 0
	Several Home = -1
)

// Homes returns a function that finds tables in the plan by name.
func (p *Plan) Homes() func(*Table) (Home, error) {
	homes := map[string]Home{}
	for i, process := range p.Processes {
		for _, share := range process.Shares {
			if homes[share.Name] = Home(i + 1); share.Spread() {
				homes[share.Name] = Several
			}
		}
	}
	return func(t *Table) (Home, error) { return homes[t.Name], nil }
}

// Reason says why a table is not spread.
type Reason struct {
	*Table
	Why string
}

func (r Reason) String() string {
	return r.Name + " is heavier than a fair share and is not spread: " + r.Why
}

// Process is one Replicat, thread or Extract.
type Process struct {
	// Number counts from 0. Those below Request.Today are the groups that exist.
	Number int
	// Group is its name, where it has one.
	Group          string
	Shares         []Share
	Bytes, Records int64
	Peak           HourLoad
	// Followers are left-out tables that transactions tie to this process's tables.
	Followers []*Table
}

// Make finds a plan. The same input always gives the same one.
func Make(load Load, request Request) (*Plan, error) {
	p := newPlanner(load, request)
	if len(p.groups) == 0 {
		return nil, errors.New("there are no changes to balance")
	}
	best, fewest, err := p.best()
	if err != nil {
		return nil, err
	}
	processes := len(best.weights)
	if request.Today > 0 && request.Target != Coordinated {
		best = p.leastMoves(best)
	}
	plan := p.plan(best, processes)
	plan.Load, plan.FewestProcesses = load, fewest
	return plan, nil
}

func (p *planner) best() (l *layout, fewest int, err error) {
	if p.Limit > 0 {
		return p.underLimit()
	}
	return p.divide(min(p.Processes, p.Target.MaxProcesses())), 0, nil
}

// plan turns a layout into processes, without those that have no work.
func (p *planner) plan(l *layout, allowed int) *Plan {
	plan := &Plan{Request: p.Request, LeftOut: p.leftOut, Idle: p.idle, Total: p.total, Optimal: l.optimal, Hours: p.hourLoads(p.allHours())}
	processes := make([]*Process, len(l.weights))
	for i := range processes {
		processes[i] = &Process{Number: i}
	}
	fair := ceilDiv(p.total, int64(allowed))
	plan.LowerBound = fair
	for i, g := range p.groups {
		ranges := len(l.homes[i])
		for n, home := range l.homes[i] {
			processes[home].take(g, n+1, ranges)
		}
		if len(g.Tables) > 1 {
			plan.Groups = append(plan.Groups, g)
		}
		plan.LowerBound = max(plan.LowerBound, ceilDiv(g.Weight, int64(min(g.maxRanges, allowed))))
		if g.Weight > fair && ranges == 1 && len(g.Tables) == 1 && g.noRanges != "" {
			plan.Unspread = append(plan.Unspread, Reason{g.Tables[0], g.noRanges})
		}
	}
	for _, process := range processes {
		if len(process.Shares) == 0 {
			continue
		}
		process.Sum(p.By)
		plan.Heaviest = max(plan.Heaviest, p.By.Of(process.Bytes, process.Records))
		plan.Processes = append(plan.Processes, process)
	}
	return plan
}

func (p *Process) take(g *Group, n, ranges int) {
	for _, table := range g.Tables {
		p.Shares = append(p.Shares, Share{table, n, ranges})
	}
	p.Followers = append(p.Followers, g.followers...)
}

// Sum works out the process's totals and busiest hour from its shares, and puts the heaviest of them first.
func (p *Process) Sum(by Measure) {
	hours := map[int64]int64{}
	for _, share := range p.Shares {
		p.Bytes += share.Part(share.Bytes)
		p.Records += share.Part(share.Records)
		for _, h := range share.Hours {
			hours[h.Hour] += share.Part(h.Bytes)
		}
	}
	for i, hour := range slices.Sorted(maps.Keys(hours)) {
		if i == 0 || hours[hour] > p.Peak.Bytes {
			p.Peak = HourLoad{hour, hours[hour]}
		}
	}
	slices.SortStableFunc(p.Shares, func(a, b Share) int { return cmp.Compare(b.Weight(by), a.Weight(by)) })
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

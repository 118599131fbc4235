package balance

import (
	"cmp"
	"errors"
	"slices"
)

// Request is what is asked of a plan.
type Request struct {
	// Processes is how many to use. With Limit, the most bytes in any hour, it is found.
	Processes int
	Limit     int64
	By        Measure
	// Only, if set, picks the tables to plan for.
	Only func(table string) bool
	// Together lists sets of tables that must share a process.
	Together                    [][]*Table
	Schemas, Uncoupled, NoRange bool
	// Target is the kind of process, where that is known. It limits their number, and the use of ranges.
	Target Target
	// Anyway accepts what a [RiskError] would refuse.
	Anyway bool
	// Today is the number of groups that exist. Of the plans near the best, the one that moves the least from them is taken.
	Today int

	// severalTrails says that the load is of more than one.
	severalTrails bool
	// caps gives some tables fewer ranges than their keys allow.
	caps map[*Table]RangeLimit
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

// Plan says which process takes which tables.
type Plan struct {
	Request
	Load      Load
	Processes []*Process
	// Clusters is those with several tables, heaviest first.
	Clusters []*Cluster
	// Unspread is the tables heavier than a fair share that are not spread.
	Unspread []*Cluster
	// Hours is the load of all tables, in order.
	Hours []HourLoad
	// Total, Heaviest and LowerBound are in bytes or records, as asked.
	Total, Heaviest, LowerBound int64
	// FewestProcesses is the lower bound under a Limit.
	FewestProcesses int
	// Optimal says that no other placing of the same clusters and ranges is better.
	Optimal bool

	// idle is the sets of tables that must stay together, and have no weight.
	idle [][]*Table
}

// Process is one Replicat, thread or Extract.
type Process struct {
	// Number counts from 0. Those below Request.Today are the groups that exist.
	Number int
	// Group is its name, where it has one.
	Group                   string
	Shares                  []Share
	Bytes, Records, Changes int64
	Peak                    HourLoad

	// followers is the tables with no weight that must stay with its own.
	followers []Share
}

// Weight returns its load.
func (p *Process) Weight(by Measure) int64 { return by.Of(p.Bytes, p.Records) }

// sum works out the process's totals and busiest hour from its shares, and puts the heaviest of them first.
func (p *Process) sum(by Measure) {
	for _, share := range p.Shares {
		p.Bytes += share.Part(share.Bytes)
		p.Records += share.Part(share.Records)
		p.Changes += share.Part(share.Changes)
	}
	p.Peak = Busiest(sumHours(p.Shares))
	slices.SortStableFunc(p.Shares, func(a, b Share) int { return cmp.Compare(b.Weight(by), a.Weight(by)) })
}

// Make finds a plan. The same input always gives the same one.
func Make(load Load, request Request) (*Plan, error) {
	p := newPlanner(load, request)
	if len(p.clusters) == 0 {
		return nil, errors.New("there are no changes to balance")
	}
	var best *layout
	if p.Limit > 0 {
		var err error
		if best, err = p.underLimit(); err != nil {
			return nil, err
		}
	} else {
		best = p.divide(min(p.Processes, p.Target.MaxProcesses()))
	}
	allowed := len(best.weights)
	if request.Today > 0 && request.Target != Coordinated {
		best = p.leastMoves(best)
	}
	plan := p.plan(best, allowed)
	plan.Load = load
	return plan, nil
}

// plan turns a layout into processes, without those that have no work.
func (p *planner) plan(l *layout, allowed int) *Plan {
	fair := ceilDiv(p.total, int64(allowed))
	plan := &Plan{Request: p.Request, Hours: p.hours, Total: p.total, LowerBound: fair, Optimal: l.optimal, idle: p.idle}
	if p.Limit > 0 {
		plan.FewestProcesses = p.fewestUnderLimit()
	}
	processes := make([]*Process, len(l.weights))
	for i := range processes {
		processes[i] = &Process{Number: i}
	}
	for i, c := range p.clusters {
		ranges := len(l.homes[i])
		for n, home := range l.homes[i] {
			process := processes[home]
			process.Shares = append(process.Shares, sharesOf(c.Tables, n+1, ranges)...)
			process.followers = append(process.followers, sharesOf(c.followers, n+1, ranges)...)
		}
		plan.LowerBound = max(plan.LowerBound, ceilDiv(c.Weight, int64(min(c.Limit.Ranges, allowed))))
		if len(c.Tables) > 1 {
			plan.Clusters = append(plan.Clusters, c)
		} else if c.Weight > fair && ranges == 1 && c.Limit.Why != "" {
			plan.Unspread = append(plan.Unspread, c)
		}
	}
	for _, process := range processes {
		if len(process.Shares) > 0 {
			process.sum(p.By)
			plan.Heaviest = max(plan.Heaviest, process.Weight(p.By))
			plan.Processes = append(plan.Processes, process)
		}
	}
	return plan
}

// Untied returns the plan with nothing held together, to show what that costs.
func (p *Plan) Untied() *Plan {
	request := Request{Processes: max(p.Request.Processes, len(p.Processes)), By: p.By, Uncoupled: true, NoRange: p.NoRange, Target: p.Target}
	free, _ := Make(p.Load, request) // with no limit, a load that has one plan has another
	return free
}

// homes returns a function that finds tables in the plan by name.
func (p *Plan) homes() homeFinder {
	homes := map[string]home{}
	for i, process := range p.Processes {
		for _, share := range process.Shares {
			homes[share.Name] = home(i + 1)
			if share.Spread() {
				homes[share.Name] = several
			}
		}
	}
	return func(t *Table) (home, error) { return homes[t.Name], nil }
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

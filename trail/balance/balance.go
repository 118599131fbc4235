// Package balance divides weighed tables among processes, and writes the
// parameters for a plan. It knows nothing of the trail format.
package balance

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Table is a table's load.
type Table struct {
	Name string
	// Parts is the name as catalog, schema and table, or as many of them as it has.
	Parts          []string
	Bytes, Records int64
	// Hours lists the hours in which it has bytes.
	Hours []HourLoad
	// Keys names the key columns, where they are known.
	Keys []string
	// MaxRanges is how many ranges its keys can fill. NoRanges says why it must have none.
	MaxRanges int
	NoRanges  string
	// Transactions counts those that change several of its rows, which ranges can split.
	Transactions int64
	// Coupling is the same for all tables that transactions tie together, and 0 for a table tied to none.
	Coupling int
	// Sequence says that it is not a table but a sequence, and Truncated that the trail has a truncate record for it.
	Sequence, Truncated bool
	// OnlyDDL says that the trail has DDL on it, and no other change.
	OnlyDDL bool
	// Unseen says that the trail does not have it, and only a file names it.
	Unseen bool
	// Today lists who has it now, where a plan starts from groups that exist.
	Today []Holder
}

// Holder is one of Request.Today, with the table's Range-th part or, if Ranges is 1, all of it.
type Holder struct{ Group, Range, Ranges int }

// Weighed reports whether any of the table's changes passed the filter.
func (t *Table) Weighed() bool { return t.Records > 0 }

// HourLoad is the bytes of one hour, counted from 1970.
type HourLoad struct{ Hour, Bytes int64 }

// Load is what a sample of trails shows.
type Load struct {
	Tables []*Table
	// Ties counts, for each Coupling, the transactions that change several of its tables.
	Ties   map[int]int64
	HasDDL bool
}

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

// Share is a table, or with Ranges above 1, the Range-th part of it.
type Share struct {
	*Table
	Range, Ranges int
}

// Spread reports whether the share is one of several.
func (s Share) Spread() bool { return s.Ranges > 1 }

// Part returns the share's part of one of its table's numbers. The parts add up exactly.
func (s Share) Part(n int64) int64 {
	k := int64(max(s.Ranges, 1))
	if int64(s.Range) <= n%k {
		return n/k + 1
	}
	return n / k
}

// Weight returns the share's load.
func (s Share) Weight(by Measure) int64 { return s.Part(by.Of(s.Bytes, s.Records)) }

// Measure is what size means. The zero value is bytes.
type Measure string

// ByRecords is the measure other than bytes.
const ByRecords Measure = "RECORDS"

// Of picks the number that the measure goes by.
func (m Measure) Of(bytes, records int64) int64 {
	if m == ByRecords {
		return records
	}
	return bytes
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

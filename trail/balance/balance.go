// Package balance divides weighed tables among processes, and writes the
// parameters for a plan. It knows nothing of the trail format.
package balance

import (
	"cmp"
	"errors"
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
}

// Weighed reports whether any of the table's changes passed the filter.
func (t *Table) Weighed() bool { return t.Records > 0 }

// HourLoad is the bytes of one hour, counted from 1970.
type HourLoad struct{ Hour, Bytes int64 }

// Load is what a sample of trails shows.
type Load struct {
	Tables []*Table
	// Ties counts, for each Coupling, the transactions that change several of its tables.
	Ties map[int]int64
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
}

// Plan says which process takes which tables.
type Plan struct {
	Request
	Processes []*Process
	// Groups is the sets of several tables that stay together, heaviest first.
	Groups []*Group
	// Unspread is the tables heavier than a fair share that are not spread, with the reason.
	Unspread []Reason
	// LeftOut is the tables none of whose changes passed the filter.
	LeftOut []*Table
	// Hours is the load of all tables, in order.
	Hours []HourLoad
	// Total, Heaviest and LowerBound are in bytes or records, as asked.
	Total, Heaviest, LowerBound int64
	// FewestProcesses is the lower bound under a Limit.
	FewestProcesses int
	// Optimal says that no other placing of the same groups and ranges is better.
	Optimal bool
}

// Reason says why a table is not spread.
type Reason struct {
	*Table
	Why string
}

// Process is one Replicat, thread or Extract.
type Process struct {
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
	if request.Limit == 0 {
		return p.plan(p.divide(request.Processes)), nil
	}
	layout, fewest, err := p.underLimit()
	if err != nil {
		return nil, err
	}
	plan := p.plan(layout)
	plan.FewestProcesses = fewest
	return plan, nil
}

// plan turns a layout into processes, without those that have no work.
func (p *planner) plan(l *layout) *Plan {
	plan := &Plan{Request: p.Request, LeftOut: p.leftOut, Total: p.total, Optimal: l.optimal, Hours: p.hourLoads(p.allHours())}
	processes := make([]*Process, len(l.weights))
	for i := range processes {
		processes[i] = &Process{}
	}
	fair := ceilDiv(p.total, int64(len(processes)))
	plan.LowerBound = fair
	for i, g := range p.groups {
		ranges := l.ranges[i]
		for n := range ranges {
			processes[l.homes[i]+n].take(g, n+1, ranges)
		}
		if len(g.Tables) > 1 {
			plan.Groups = append(plan.Groups, g)
		}
		plan.LowerBound = max(plan.LowerBound, ceilDiv(g.Weight, int64(min(g.maxRanges, len(processes)))))
		if g.Weight > fair && ranges == 1 && len(g.Tables) == 1 && g.noRanges != "" {
			plan.Unspread = append(plan.Unspread, Reason{g.Tables[0], g.noRanges})
		}
	}
	for i, hours := range p.hoursOf(l) {
		process := processes[i]
		if len(process.Shares) == 0 {
			continue
		}
		peak := slices.Index(hours, slices.Max(hours))
		process.Peak = HourLoad{p.hours[peak], hours[peak]}
		slices.SortStableFunc(process.Shares, func(a, b Share) int {
			return cmp.Compare(b.Part(p.By.Of(b.Bytes, b.Records)), a.Part(p.By.Of(a.Bytes, a.Records)))
		})
		plan.Heaviest = max(plan.Heaviest, p.By.Of(process.Bytes, process.Records))
		plan.Processes = append(plan.Processes, process)
	}
	return plan
}

func (p *Process) take(g *Group, n, ranges int) {
	for _, table := range g.Tables {
		share := Share{table, n, ranges}
		p.Shares = append(p.Shares, share)
		p.Bytes += share.Part(table.Bytes)
		p.Records += share.Part(table.Records)
	}
	p.Followers = append(p.Followers, g.followers...)
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

package balance

import (
	"cmp"
	"errors"
	"slices"
)

// Request is what is asked of a plan.
type Request struct {
	// Count is how many processes to use. Or Limit is the most bytes that one may get in any hour, and their number is found.
	Count int
	Limit int64

	ByRecords, Schemas, Uncoupled, NoRange bool
	// Only, if set, picks the tables to plan for.
	Only func(table string) bool
	// Target is the kind of process, where that is known. It limits their number, and the use of ranges.
	Target Target
	// Anyway accepts what a [RiskError] would refuse.
	Anyway bool

	// together lists sets of tables that must share a process.
	together [][]*Table
	// groups is how many the site has today. Of the plans near the best, the one that moves the least from them is taken.
	groups int
	// caps gives some tables fewer ranges than their keys allow.
	caps map[*Table]int
}

// Plans reports whether a plan is asked for, and not just a survey of today's layout.
func (r Request) Plans() bool { return r.Count > 0 || r.Limit > 0 }

func (r Request) mayUseRanges() bool { return !r.NoRange && !r.Schemas && r.Target != Extract }

// Target is the kind of process that a plan is for.
type Target string

// The targets.
const (
	Replicat    Target = "REPLICAT"
	Coordinated Target = "COORDINATED"
	Extract     Target = "EXTRACT"
)

// MaxProcesses is the most that a plan can have.
const MaxProcesses = 1000

func (t Target) maxProcesses() int {
	if t == Coordinated {
		return 500 // GoldenGate's limit on threads
	}
	return MaxProcesses
}

// Plan says which process takes which tables.
type Plan struct {
	Request
	Processes []*Process
	// Clusters is heaviest first.
	Clusters []*Cluster
	// Hours is the load of all tables, in order.
	Hours []HourLoad
	// Total, Heaviest and LowerBound are weights: of all, of one process, and the least that the heaviest could have.
	Total, Heaviest, LowerBound int64

	load Load
	// idle is the sets of tables that must stay together, and have no weight.
	idle [][]*Table
}

// Process is one Replicat, thread or Extract.
type Process struct {
	Volume
	// Group is its name, where it has one.
	Group string
	// Shares is heaviest first.
	Shares []Share
	Peak   HourLoad

	// number counts from 0. Those below Request.groups are the groups that exist.
	number int
	// followers is the tables with no weight that must stay with its own.
	followers []Share
}

// sum works out the process's totals and busiest hour from its shares.
func (p *Process) sum() {
	for _, share := range p.Shares {
		p.Bytes += share.Of(share.Bytes)
		p.Records += share.Of(share.Records)
		p.Changes += share.Of(share.Changes)
		p.Weight += share.Of(share.Weight)
	}
	p.Peak = Busiest(sumHours(p.Shares))
	slices.SortStableFunc(p.Shares, func(a, b Share) int { return cmp.Compare(b.Of(b.Weight), a.Of(a.Weight)) })
}

// Cluster is one table, or several that stay together. It is what a plan places.
type Cluster struct {
	Tables []*Table
	Weight int64
	// Ties counts the transactions that change more than one of them.
	Ties int64

	maxRanges int
	// followers is its tables with no weight.
	followers []*Table
	hours     []HourLoad
}

// Names returns the names of its tables.
func (c *Cluster) Names() (names []string) {
	for _, t := range c.Tables {
		names = append(names, t.Name)
	}
	return names
}

// makePlan always gives the same plan for the same input.
func makePlan(load Load, request Request) (p *Plan, err error) {
	p = &Plan{Request: request, load: load, Hours: sumHours(sharesOf(load.Tables, allRows))}
	p.findClusters()
	if len(p.Clusters) == 0 {
		return nil, errors.New("there are no changes to balance")
	}
	var best *layout
	if p.Limit == 0 {
		best = p.divide(min(p.Count, p.Target.maxProcesses()))
	} else if best, err = p.underLimit(); err != nil {
		return nil, err
	}
	p.LowerBound = p.lowerBound(len(best.weights))
	if p.groups > 0 && p.Target != Coordinated {
		best = p.leastMoves(best)
	}
	p.Processes = p.processesOf(best)
	p.Heaviest = slices.Max(best.weights)
	return p, nil
}

func (p *Plan) findClusters() {
	tables := slices.SortedFunc(slices.Values(p.load.Tables), heaviestFirst)
	sets := slices.Clone(p.together)
	if !p.Uncoupled {
		sets = append(sets, p.load.Coupled...)
	}
	if p.Schemas {
		sets = append(sets, groupBy(tables, (*Table).schema)...)
	}
	tied := ties{}
	for _, set := range sets {
		tied.join(set...)
	}
	named := map[*Table]bool{}
	for _, t := range slices.Concat(only(p.together, func(set []*Table) bool { return len(set) > 1 })...) {
		named[t] = true
	}
	for _, set := range groupBy(tables, tied.find) {
		if slices.ContainsFunc(set, (*Table).Weighed) {
			p.addCluster(set, named)
		} else {
			p.idle = append(p.idle, set)
		}
	}
	slices.SortStableFunc(p.Clusters, func(a, b *Cluster) int { return cmp.Compare(b.Weight, a.Weight) })
}

// addCluster also settles how many ranges the tables may have. Those that are named in Request.together get none.
//
// Tables that transactions tie are spread only if the site spreads them all today: it has then chosen
// columns that keep related rows in one range, and the plan keeps those columns. Likewise, a table
// with NoRanges may keep the ranges that it has today, and gets no more.
func (p *Plan) addCluster(set []*Table, named map[*Table]bool) {
	c := &Cluster{maxRanges: MaxProcesses}
	for _, t := range set {
		if t.Weighed() {
			c.Tables = append(c.Tables, t)
			c.Weight += t.Weight
		} else {
			c.followers = append(c.followers, t)
		}
		if !p.Uncoupled {
			c.Ties += t.ties
		}
		ranges := t.rangesToday()
		if t.NoRanges == "" {
			ranges = max(ranges, t.maxRanges)
		}
		c.maxRanges = min(c.maxRanges, ranges, cmp.Or(p.caps[t], MaxProcesses))
	}
	staysWhole := slices.ContainsFunc(set, func(t *Table) bool { return named[t] || len(set) > 1 && t.rangesToday() == 1 })
	if staysWhole || !p.mayUseRanges() {
		c.maxRanges = 1
	}
	c.hours = sumHours(sharesOf(c.Tables, allRows))
	p.Clusters = append(p.Clusters, c)
	p.Total += c.Weight
}

// lowerBound returns the least that the heaviest of n processes can have.
func (p *Plan) lowerBound(n int) int64 {
	bound := ceilDiv(p.Total, int64(n))
	for _, c := range p.Clusters {
		bound = max(bound, ceilDiv(c.Weight, int64(c.maxRanges)))
	}
	return bound
}

// processesOf leaves out those that have no work.
func (p *Plan) processesOf(l *layout) (processes []*Process) {
	for number := range l.weights {
		processes = append(processes, &Process{number: number})
	}
	for i, c := range p.Clusters {
		for n, home := range l.homes[i] {
			portion := Portion{n + 1, len(l.homes[i])}
			process := processes[home]
			process.Shares = append(process.Shares, sharesOf(c.Tables, portion)...)
			process.followers = append(process.followers, sharesOf(c.followers, portion)...)
		}
	}
	for _, process := range processes {
		process.sum()
	}
	return only(processes, func(process *Process) bool { return process.Shares != nil })
}

package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail/query/balance"
	"logdump/trail/text"
)

const (
	listedTables = 25
	listedHours  = 48
)

// balanceView is BALANCE on screen.
type balanceView struct {
	*render.Printer
	*balance.Result
	by    balance.Measure
	total int64
}

// printBalance writes the report for people. The trail is as they would name it in a command.
func printBalance(p *render.Printer, result *balance.Result, trail string) {
	v := &balanceView{Printer: p, Result: result}
	if result.Survey != nil {
		v.by = result.Survey.By
		v.sample("Today's layout", text.Count(len(result.Survey.Groups), "group"))
		v.survey()
		return
	}
	v.by = result.Plan.By
	tables := v.sample("Load balance", processCount(len(result.Plan.Processes)))
	v.heavyTables(tables)
	v.overTime()
	v.plan()
	v.limits()
	p.Heading("Largest transactions")
	printTransactions(p, result.Sample.Largest)
	if result.Proposal != nil {
		v.moves(trail)
	}
}

// sample writes the head of a report, and returns the tables that were weighed, heaviest first.
func (v *balanceView) sample(title, over string) []*balance.Table {
	tables := slices.DeleteFunc(slices.Clone(v.Sample.Tables), func(t *balance.Table) bool { return !t.Weighed() })
	slices.SortFunc(tables, func(a, b *balance.Table) int {
		return cmp.Or(cmp.Compare(b.Weight(v.by), a.Weight(v.by)), cmp.Compare(a.Name, b.Name))
	})
	var bytes int64
	for _, t := range tables {
		bytes += t.Bytes
		v.total += t.Weight(v.by)
	}
	v.StyledLine(v.Colors.Strong, "%s: %s over %s", title, text.Count(len(tables), "table"), over)
	if len(tables) > 0 {
		v.Field("Sample", "%s to %s (%s)", v.Clock.Seconds(v.Sample.First), v.Clock.Seconds(v.Sample.Last), v.ZoneName(v.Sample.Last))
	}
	v.Field("Volume", "%s of data, %s, %s", render.Size(bytes), text.Count(v.Sample.Changes, "change"), text.Count(v.Sample.Transactions, "transaction"))
	return tables
}

func processCount(n int) string {
	if n == 1 {
		return "1 process"
	}
	return fmt.Sprintf("%d processes", n)
}

func (v *balanceView) amount(weight int64) string {
	if v.by == balance.ByRecords {
		return fmt.Sprint(weight)
	}
	return render.Size(weight)
}

func (v *balanceView) percent(weight int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(weight)/float64(max(v.total, 1)))
}

func (v *balanceView) tableName(name string) string { return v.Colors.Table.Paint(text.Safe(name)) }

// loadGrid returns a grid for a name, an amount, a percentage and one more column.
func loadGrid(last render.GridColumn) *render.Grid {
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Right: true}, render.GridColumn{Right: true}, last)
	g.Indent = 2
	return g
}

func (v *balanceView) heavyTables(tables []*balance.Table) {
	v.Heading("Who is heavy, by %s", strings.ToLower(cmp.Or(string(v.by), "bytes")))
	g := loadGrid(render.GridColumn{Bar: true})
	rest := v.total
	for _, t := range tables[:min(len(tables), listedTables)] {
		weight := t.Weight(v.by)
		g.AddWithBar(weight, v.tableName(t.Name), v.amount(weight), v.percent(weight), "")
		rest -= weight
	}
	if more := len(tables) - listedTables; more > 0 {
		g.Add(text.Count(more, "more table"), v.amount(rest), v.percent(rest), "")
	}
	v.PutGrid(g, nil)
}

func (v *balanceView) hour(h balance.HourLoad) string {
	return v.Clock.Seconds(h.Start())[:len("2006/01/02 15:04")]
}

// overTime shows every hour, or of a long sample the busiest of each stretch.
func (v *balanceView) overTime() {
	hours := v.Plan.Hours
	stretch := (len(hours) + listedHours - 1) / listedHours
	if stretch == 1 {
		v.Heading("Volume by hour")
	} else {
		v.Heading("Volume by hour: the busiest of every %d", stretch)
	}
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Right: true}, render.GridColumn{Bar: true})
	g.Indent = 2
	for some := range slices.Chunk(hours, stretch) {
		h := balance.Busiest(some)
		g.AddWithBar(h.Bytes, v.hour(h), render.Size(h.Bytes), "")
	}
	v.PutGrid(g, nil)
}

// processes lists each process with its shares. One with no name is called what unnamed returns.
func (v *balanceView) processes(processes []*balance.Process, unnamed func(i int) string) {
	g := loadGrid(render.GridColumn{Bar: true})
	heads := map[int]*balance.Process{} // by line
	line := 0
	for i, process := range processes {
		name := process.Group
		if name == "" {
			name = unnamed(i)
		}
		weight := process.Weight(v.by)
		g.AddWithBar(weight, v.Colors.Strong.Paint(text.Safe(name)), v.amount(weight), v.percent(weight), "")
		heads[line] = process
		line += 1 + len(process.Shares)
		for _, share := range process.Shares {
			part := ""
			if share.Spread() {
				part = fmt.Sprintf("range %d of %d, an estimate", share.Range, share.Ranges)
			}
			g.Add("  "+v.tableName(share.Name), v.amount(share.Weight(v.by)), v.percent(share.Weight(v.by)), part)
		}
	}
	v.PutGrid(g, func(line int) {
		if p := heads[line]; p != nil && p.Records > 0 {
			v.Linef("    busiest hour %s, %s", v.hour(p.Peak), render.Size(p.Peak.Bytes))
		}
	})
	v.Put("\n")
}

func (v *balanceView) say(format string, args ...any) {
	v.Paragraph("  ", fmt.Sprintf(format, args...))
}

func (v *balanceView) plan() {
	plan := v.Plan
	v.Heading("The plan")
	v.processes(plan.Processes, func(i int) string { return fmt.Sprintf("Process %d", i+1) })
	verdict := fmt.Sprintf("The heaviest process has %s of the load (%s). The lower bound is %s (%s).",
		v.percent(plan.Heaviest), v.amount(plan.Heaviest), v.percent(plan.LowerBound), v.amount(plan.LowerBound))
	if plan.Optimal {
		verdict += " No other placing of these tables and ranges is more even."
	}
	v.say("%s", verdict)
	if plan.Limit > 0 {
		v.say("Each process stays within %s an hour. The lower bound is %s. These are trail bytes, which are usually far fewer than redo bytes.",
			render.Size(plan.Limit), processCount(plan.FewestProcesses))
	}
}

func (v *balanceView) limits() {
	plan := v.Plan
	v.Heading("What limits it")
	for _, c := range plan.Clusters[:min(len(plan.Clusters), listedTables)] {
		why := "tied by " + text.Count(c.Ties, "transaction")
		if c.Ties == 0 {
			why = "kept together as asked"
		}
		if c.Ties == 0 && v.Proposal != nil {
			why += ", or for a target that they share"
		}
		v.say("Cluster of %s, %s: %s", v.percent(c.Weight), why, render.SomeNames(c.Names(), listedTables))
	}
	if more := len(plan.Clusters) - listedTables; more > 0 {
		v.say("And %s.", text.Count(more, "lighter cluster"))
	}
	if len(plan.Clusters) > 0 {
		if free := plan.Untied().Heaviest; free+free/1000 < plan.Heaviest {
			v.say("With no table held to another, the heaviest process would have %s, not %s.", v.percent(free), v.percent(plan.Heaviest))
		} else {
			v.say("Keeping these together costs no balance.")
		}
	}
	v.sentences(balanceRisks(v.Result, true))
	v.say("Coupling is only what this sample shows. Foreign keys that it does not exercise need TOGETHER.")
}

func (v *balanceView) sentences(sentences []string) {
	for _, sentence := range sentences {
		v.say("%s.", sentence)
	}
}

// balanceRisks says what a user of the answer must know, whatever form it is written in.
// With asAsked, that includes the limits that the line itself has set.
func balanceRisks(r *balance.Result, asAsked bool) (risks []string) {
	if r.Survey != nil {
		return slices.Concat(r.Survey.Faults, r.Survey.Doubts, r.Notes)
	}
	add := func(format string, args ...any) { risks = append(risks, fmt.Sprintf(format, args...)) }
	plan := r.Plan
	switch used := len(plan.Processes); {
	case used >= plan.Request.Processes:
	case used == plan.Target.MaxProcesses():
		add("There is a limit of %d threads in a coordinated Replicat", used)
	default:
		add("There is work for only %d of the %d processes asked for", used, plan.Request.Processes)
	}
	for _, c := range plan.Unspread {
		why := c.Limit.Why
		if why == balance.KeyUnknown {
			why += "; SOURCEDEFS loads the definition"
		}
		if asAsked || !c.Limit.AsAsked {
			add("%s is heavier than a fair share and is not spread: %s", c.Tables[0].Name, why)
		}
	}
	for _, process := range plan.Processes {
		for _, share := range process.Shares {
			if !share.Spread() || share.Range != 1 {
				continue
			}
			add("%s is spread over %d ranges, which can split %s. Their shares are estimates, as Oracle has not published its hash",
				share.Name, share.Ranges, text.Count(share.Transactions, "transaction"))
			if share.NoRanges != "" {
				add("%s keeps ranges only because it has them today: %s", share.Name, share.NoRanges)
			}
		}
	}
	if plan.Uncoupled {
		add("UNCOUPLED: the plan splits %d of the sample's %s", r.Splits, text.Count(r.Sample.Transactions, "transaction"))
	}
	return append(risks, r.Notes...)
}

// survey writes today's layout.
func (v *balanceView) survey() {
	s := v.Survey
	v.Heading("The groups")
	groups := slices.Clip(s.Groups)
	if len(s.Unmapped.Shares) > 0 {
		groups = append(groups, s.Unmapped)
	}
	v.processes(groups, func(int) string { return "Nobody maps" })
	v.say("Transactions that are split between groups, or can be by ranges: %d.", v.Splits)
	if len(s.Faults)+len(s.Doubts) == 0 {
		v.say("No two groups apply the same rows to one target, and no range is missing.")
	}
	if len(s.Faults) > 0 {
		v.Heading("Faults")
		v.sentences(s.Faults)
	}
	if len(s.Doubts)+len(v.Notes) > 0 {
		v.Heading("To check")
		v.sentences(slices.Concat(s.Doubts, v.Notes))
	}
}

// moves writes what changes for the groups that exist, and how to do it.
func (v *balanceView) moves(trail string) {
	p := v.Proposal
	if len(p.Moves)+len(p.Added)+len(p.Retired) == 0 {
		v.Heading("Nothing moves")
		v.say("Today's layout is within 2%% of the best plan.")
		return
	}
	v.Heading("The moves: %s of the load", v.percent(p.Moved))
	g := loadGrid(render.GridColumn{})
	isShort := func(m balance.Move) bool { return len(m.From)+len(m.To) == 2 }
	for _, m := range p.Moves {
		where := ""
		if isShort(m) {
			where = m.From[0] + " to " + m.To[0]
		}
		g.Add(v.tableName(m.Table), v.amount(m.Weight), v.percent(m.Weight), where)
	}
	v.PutGrid(g, func(line int) {
		if m := p.Moves[line]; !isShort(m) {
			v.Paragraph("    ", fmt.Sprintf("from %s to %s", strings.Join(m.From, ", "), strings.Join(m.To, ", ")))
		}
	})
	printBalanceSteps(v.Printer, p, trail)
}

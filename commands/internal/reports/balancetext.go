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
	byRecords bool
	total     balance.Volume
}

// printBalance writes the report for people. Trail is the name to use in the commands that it offers.
func printBalance(p *render.Printer, result *balance.Result, byRecords bool, trail string) {
	v := &balanceView{Printer: p, Result: result, byRecords: byRecords}
	tables := result.Heaviest()
	for _, t := range tables {
		v.total.Bytes += t.Bytes
		v.total.Weight += t.Weight
	}
	v.StyledLine(v.Colors.Strong, "The load of %s", text.Count(len(tables), "table"))
	if len(tables) > 0 {
		v.Field("Sample", "%s to %s (%s)", v.Clock.Seconds(v.First), v.Clock.Seconds(v.Last), v.ZoneName(v.Last))
	}
	v.Field("Volume", "%s of data, %s, %s", render.Size(v.total.Bytes), text.Count(v.Changes, "change"), text.Count(v.Transactions, "transaction"))
	if result.Survey != nil {
		v.survey()
		return
	}
	v.heavyTables(tables)
	v.overTime()
	v.plan()
	p.Heading("Largest transactions")
	printTransactions(p, result.Largest)
	if result.Proposal != nil {
		v.moves(trail)
	}
}

func (v *balanceView) say(format string, args ...any) {
	v.Paragraph("  ", fmt.Sprintf(format, args...))
}

func (v *balanceView) section(title string, sentences []string) {
	if len(sentences) > 0 {
		v.Heading("%s", title)
	}
	for _, sentence := range sentences {
		v.say("%s.", sentence)
	}
}

func (v *balanceView) percent(weight int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(weight)/float64(max(v.total.Weight, 1)))
}

func (v *balanceView) hour(h balance.HourLoad) string {
	return v.Clock.Seconds(h.Start)[:len("2006/01/02 15:04")]
}

// loadGrid returns a grid for a name, an amount, a percentage and a bar.
func loadGrid() *render.Grid {
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Right: true}, render.GridColumn{Right: true}, render.GridColumn{Bar: true})
	g.Indent = 2
	return g
}

// loadCells returns the cells of a line in a loadGrid.
func (v *balanceView) loadCells(name string, weight int64, remark string) []string {
	amount := render.Size(weight)
	if v.byRecords {
		amount = text.Count(weight, "record")
	}
	return []string{name, amount, v.percent(weight), remark}
}

func (v *balanceView) tableName(name string) string { return v.Colors.Table.Paint(text.Safe(name)) }

func (v *balanceView) heavyTables(tables []*balance.Table) {
	v.Heading("Who is heavy")
	g := loadGrid()
	rest := v.total.Weight
	for _, t := range tables[:min(len(tables), listedTables)] {
		g.AddWithBar(t.Weight, v.loadCells(v.tableName(t.Name), t.Weight, "")...)
		rest -= t.Weight
	}
	if more := len(tables) - listedTables; more > 0 {
		g.Add(v.loadCells(text.Count(more, "more table"), rest, "")...)
	}
	v.PutGrid(g, nil)
}

// overTime shows every hour or, if there are more than listedHours, the busiest of each stretch.
func (v *balanceView) overTime() {
	stretch := (len(v.Plan.Hours) + listedHours - 1) / listedHours
	if stretch == 1 {
		v.Heading("Volume by hour")
	} else {
		v.Heading("Volume by hour: the busiest of every %d", stretch)
	}
	g := render.NewGrid(render.GridColumn{}, render.GridColumn{Right: true}, render.GridColumn{Bar: true})
	g.Indent = 2
	for some := range slices.Chunk(v.Plan.Hours, stretch) {
		h := balance.Busiest(some)
		g.AddWithBar(h.Bytes, v.hour(h), render.Size(h.Bytes), "")
	}
	v.PutGrid(g, nil)
}

// processes lists each process with its shares.
func (v *balanceView) processes(title string) {
	v.Heading("%s", title)
	g := loadGrid()
	for i, process := range v.Processes() {
		name := cmp.Or(process.Group, fmt.Sprint("Process ", i+1))
		if process.Group == "" && v.Survey != nil {
			name = "Nobody maps"
		}
		g.AddWithBar(process.Weight, v.loadCells(v.Colors.Strong.Paint(text.Safe(name)), process.Weight, "")...)
		for _, share := range process.Shares {
			remark := ""
			if share.Spread() {
				remark = fmt.Sprintf("range %d of %d, an estimate", share.Range, share.Ranges)
			}
			g.Add(v.loadCells("  "+v.tableName(share.Name), share.Of(share.Weight), remark)...)
		}
		if process.Records > 0 {
			g.Add("  in its busiest hour", render.Size(process.Peak.Bytes), "", v.hour(process.Peak))
		}
	}
	v.PutGrid(g, nil)
	v.Put("\n")
}

func (v *balanceView) plan() {
	plan := v.Plan
	v.processes("The plan")
	v.say("The heaviest process has %s of the load. The lower bound is %s.", v.percent(plan.Heaviest), v.percent(plan.LowerBound))
	if plan.Limit > 0 {
		v.say("Each process stays within %s an hour. These are trail bytes, which are usually far fewer than redo bytes.", render.Size(plan.Limit))
	}
	var limits []string
	for _, c := range plan.Clusters {
		if len(c.Tables) > 1 && len(limits) < listedTables {
			limits = append(limits, fmt.Sprintf("%s of the load stays together, and shares %s: %s",
				v.percent(c.Weight), text.Count(c.Ties, "transaction"), render.SomeNames(c.Names(), listedTables)))
		}
	}
	limits = append(limits, balanceRisks(v.Result)...)
	v.section("What limits it", append(limits, "Coupling is only what this sample shows. Foreign keys that it does not exercise need TOGETHER"))
}

// balanceRisks says what a user of the answer must know, whatever form it is written in.
func balanceRisks(r *balance.Result) (risks []string) {
	if r.Survey != nil {
		return slices.Concat(r.Survey.Faults, r.Survey.Doubts, r.Notes)
	}
	add := func(format string, args ...any) { risks = append(risks, fmt.Sprintf(format, args...)) }
	plan := r.Plan
	if len(plan.Processes) < plan.Count {
		add("The plan has work for only %d of the %d processes asked for", len(plan.Processes), plan.Count)
	}
	fairShare := plan.Total / int64(max(plan.Count, len(plan.Processes)))
	for _, process := range plan.Processes {
		for _, share := range process.Shares {
			why := strings.Replace(share.NoRanges, balance.KeyUnknown, balance.KeyUnknown+"; SOURCEDEFS loads the definition", 1)
			switch {
			case share.Range > 1: // the table's first range has said it all
			case share.Spread():
				add("%s is spread over %d ranges, which can split %s. Their shares are estimates, as Oracle has not published its hash",
					share.Name, share.Ranges, text.Count(share.Transactions, "transaction"))
				if why != "" {
					add("%s keeps ranges only because it has them today: %s", share.Name, why)
				}
			case share.Weight > fairShare && why != "":
				add("%s is heavier than a fair share and is not spread: %s", share.Name, why)
			}
		}
	}
	if plan.Uncoupled {
		add("UNCOUPLED: the plan splits %d of the sample's %s", r.Splits, text.Count(r.Transactions, "transaction"))
	}
	return append(risks, r.Notes...)
}

func (v *balanceView) survey() {
	s := v.Survey
	v.processes("Today's layout")
	v.say("Transactions that are split between groups, or can be by ranges: %d.", v.Splits)
	if len(s.Faults)+len(s.Doubts) == 0 {
		v.say("No two groups apply the same rows to one target, and no range is missing.")
	}
	v.section("Faults", s.Faults)
	v.section("To check", slices.Concat(s.Doubts, v.Notes))
}

// moves writes what changes for the groups that exist, and how to do it.
func (v *balanceView) moves(trail string) {
	p := v.Proposal
	if len(p.Moves)+len(p.Added)+len(p.Retired) == 0 {
		v.section("Nothing moves", []string{"Today's layout is within 2% of the best plan"})
		return
	}
	v.Heading("The moves")
	for _, m := range p.Moves {
		v.say("%s: from %s to %s", m.Table, strings.Join(m.From, ", "), strings.Join(m.To, ", "))
	}
	printBalanceSteps(v.Printer, p, trail)
}

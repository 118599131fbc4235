package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/render"
	"logdump/trail/query/balance"
	"logdump/trail/query/balance/advice"
	"logdump/trail/query/balance/weigh"
	"logdump/trail/text"
)

const (
	listedTables = 25
	listedHours  = 48
	barWidth     = 20
)

type balanceView struct {
	*render.Printer
	*advice.Answer
	by        balance.Measure
	total     int64
	nameWidth int
}

// printBalance writes the report for people. The trail is as they would name it in a command.
func printBalance(p *render.Printer, answer *advice.Answer, trail string) {
	if answer.Survey != nil {
		printSurvey(p, answer)
		return
	}
	v := &balanceView{Printer: p, Answer: answer, by: answer.Plan.By}
	v.heavyTables(v.sample("Load balance", processCount(len(answer.Plan.Processes))))
	v.overTime()
	v.plan()
	v.limits()
	p.Heading("Largest transactions")
	list := newTransactionList(p)
	for _, tx := range answer.Sample.Largest {
		list.Add(tx)
	}
	if answer.Proposal != nil {
		v.moves(trail)
	}
}

// sample writes the head of a report, and returns the tables that were weighed, heaviest first.
func (v *balanceView) sample(title, over string) []*balance.Table {
	tables := slices.DeleteFunc(slices.Clone(v.Sample.Tables), func(t *balance.Table) bool { return !t.Weighed() })
	slices.SortFunc(tables, func(a, b *balance.Table) int {
		return cmp.Or(cmp.Compare(v.weight(b), v.weight(a)), cmp.Compare(a.Name, b.Name))
	})
	var bytes, records int64
	v.nameWidth = 20
	for _, t := range tables {
		bytes, records = bytes+t.Bytes, records+t.Records
		v.nameWidth = max(v.nameWidth, min(render.Width(text.Safe(t.Name)), 36))
	}
	v.total = v.by.Of(bytes, records)
	v.StyledLine(v.Colors.Strong, "%s: %s over %s", title, text.Count(len(tables), "table"), over)
	if zone, _ := v.Sample.Last.Time().In(v.Clock.Zone()).Zone(); records > 0 {
		v.Field("Sample", "%s to %s (%s)", v.Clock.Seconds(v.Sample.First), v.Clock.Seconds(v.Sample.Last), zone)
	}
	v.Field("Volume", "%s of data, %s, %s", render.Size(bytes), text.Count(records, "record"), text.Count(v.Sample.Transactions, "transaction"))
	return tables
}

func processCount(n int) string {
	if n == 1 {
		return "1 process"
	}
	return fmt.Sprintf("%d processes", n)
}

func (v *balanceView) weight(t *balance.Table) int64 { return v.by.Of(t.Bytes, t.Records) }

func (v *balanceView) amount(weight int64) string {
	if v.by == balance.ByRecords {
		return fmt.Sprint(weight)
	}
	return render.Size(weight)
}

func (v *balanceView) percent(weight int64) float64 {
	return 100 * float64(weight) / float64(max(v.total, 1))
}

// barLine writes a label, an amount and a bar of part against whole.
func (v *balanceView) barLine(s render.Style, label, amount string, part, whole int64) {
	v.Put("  ")
	v.PutCell(s, text.Safe(label), v.nameWidth)
	v.Put(" ", amount, " ", v.Colors.Bar.Paint(v.Bar(part, whole, barWidth)))
	v.EndLine()
	v.Flush()
}

func (v *balanceView) share(weight int64) string {
	return fmt.Sprintf("%9s %5.1f%%", v.amount(weight), v.percent(weight))
}

func (v *balanceView) heavyTables(tables []*balance.Table) {
	v.Heading("Who is heavy, by %s", strings.ToLower(cmp.Or(string(v.by), "bytes")))
	var rest int64
	for i, t := range tables {
		if i < listedTables {
			v.barLine(v.Colors.Table, t.Name, v.share(v.weight(t)), v.weight(t), v.weight(tables[0]))
		} else {
			rest += v.weight(t)
		}
	}
	if more := len(tables) - listedTables; more > 0 {
		v.barLine(render.Style{}, text.Count(more, "more table"), v.share(rest), 0, 1)
	}
}

func (v *balanceView) hour(n int64) string {
	return v.Clock.Seconds(weigh.HourStart(n))[:len("2006/01/02 15:04")]
}

// overTime shows every hour, or of a long sample the busiest of each stretch.
func (v *balanceView) overTime() {
	hours := v.Plan.Hours
	byBytes := func(a, b balance.HourLoad) int { return cmp.Compare(a.Bytes, b.Bytes) }
	stretch := (len(hours) + listedHours - 1) / listedHours
	if stretch == 1 {
		v.Heading("Volume by hour")
	} else {
		v.Heading("Volume by hour: the busiest of every %d", stretch)
	}
	peak := slices.MaxFunc(hours, byBytes)
	for chunk := range slices.Chunk(hours, stretch) {
		h := slices.MaxFunc(chunk, byBytes)
		v.barLine(render.Style{}, v.hour(h.Hour), fmt.Sprintf("%9s       ", render.Size(h.Bytes)), h.Bytes, peak.Bytes)
	}
}

func (v *balanceView) process(label string, process *balance.Process, heaviest int64) {
	weight := v.by.Of(process.Bytes, process.Records)
	v.barLine(v.Colors.Strong, label, v.share(weight), weight, heaviest)
	if process.Records > 0 {
		v.Linef("    busiest hour %s, %s", v.hour(process.Peak.Hour), render.Size(process.Peak.Bytes))
	}
	for _, share := range process.Shares {
		v.Put("    ")
		v.PutCell(v.Colors.Table, text.Safe(share.Name), v.nameWidth-2)
		v.Put(" ", v.share(share.Weight(v.by)))
		if share.Spread() {
			v.Putf(" range %d of %d, an estimate", share.Range, share.Ranges)
		}
		v.Put("\n")
	}
	v.Flush()
}

func (v *balanceView) plan() {
	plan := v.Plan
	v.Heading("The plan")
	for i, process := range plan.Processes {
		v.process(cmp.Or(process.Group, fmt.Sprintf("Process %d", i+1)), process, plan.Heaviest)
	}
	v.Put("\n")
	verdict := fmt.Sprintf("The heaviest process has %.1f%% of the load (%s). The lower bound is %.1f%% (%s).",
		v.percent(plan.Heaviest), v.amount(plan.Heaviest), v.percent(plan.LowerBound), v.amount(plan.LowerBound))
	if plan.Optimal {
		verdict += " No other placing of these tables and ranges is more even."
	}
	v.Paragraph("  ", verdict)
	if plan.Limit > 0 {
		v.Paragraph("  ", fmt.Sprintf("Each process stays within %s an hour. The lower bound is %s. These are trail bytes, which are usually far fewer than redo bytes.",
			render.Size(plan.Limit), processCount(plan.FewestProcesses)))
	}
}

func (v *balanceView) limits() {
	plan := v.Plan
	v.Heading("What limits it")
	say := func(format string, args ...any) { v.Paragraph("  ", fmt.Sprintf(format, args...)) }
	if unused := unusedProcesses(plan); unused != "" {
		say("There is %s.", unused)
	}
	for _, g := range plan.Groups[:min(len(plan.Groups), listedTables)] {
		why := "tied by " + text.Count(g.Ties, "transaction")
		if g.Ties == 0 {
			why = "kept together as asked"
		}
		if g.Ties == 0 && v.Proposal != nil {
			why += ", or for a target that they share"
		}
		say("Group of %.1f%%, %s: %s", v.percent(g.Weight), why, render.SomeNames(tableNames(g.Tables), listedTables))
	}
	if more := len(plan.Groups) - listedTables; more > 0 {
		say("And %s.", text.Count(more, "lighter group"))
	}
	switch free := v.Untied(); {
	case free == nil:
	case free.Heaviest+free.Heaviest/1000 < plan.Heaviest:
		say("With no table held to another, the heaviest process would have %.1f%%, not %.1f%%.", v.percent(free.Heaviest), v.percent(plan.Heaviest))
	default:
		say("Keeping these together costs no balance.")
	}
	for _, reason := range plan.Unspread {
		say("%s.", reason)
	}
	for _, risk := range balanceRisks(v.Answer) {
		say("%s.", risk)
	}
	say("Coupling is only what this sample shows. Foreign keys that it does not exercise need TOGETHER.")
}

// balanceRisks says what a user of the answer must know, whatever form it is written in.
func balanceRisks(r *advice.Answer) (risks []string) {
	if r.Survey != nil {
		return slices.Concat(r.Survey.Faults, r.Survey.Doubts, r.Notes)
	}
	for _, process := range r.Plan.Processes {
		for _, share := range process.Shares {
			if share.Spread() && share.Range == 1 {
				risks = append(risks, fmt.Sprintf("%s is spread over %d ranges, which can split %s. Their shares are estimates, as Oracle has not published its hash",
					share.Name, share.Ranges, text.Count(share.Transactions, "transaction")))
			}
		}
	}
	if r.Plan.Uncoupled {
		risks = append(risks, fmt.Sprintf("UNCOUPLED: the plan splits %d of the sample's %s", r.Splits, text.Count(r.Sample.Transactions, "transaction")))
	}
	if left := r.Plan.LeftOut; len(left) > 0 {
		risks = append(risks, "Left out by the filter: "+strings.Join(tableNames(left), " "))
	}
	return append(risks, r.Notes...)
}

// unusedProcesses says that a plan has fewer processes than were asked for, or returns "".
func unusedProcesses(plan *balance.Plan) string {
	if plan == nil || len(plan.Processes) >= plan.Request.Processes {
		return ""
	}
	if most := plan.Target.MaxProcesses(); len(plan.Processes) == most {
		return fmt.Sprintf("a limit of %d threads in a coordinated Replicat", most)
	}
	return fmt.Sprintf("work for only %d of the %d processes asked for", len(plan.Processes), plan.Request.Processes)
}

func tableNames(tables []*balance.Table) []string {
	list := make([]string, len(tables))
	for i, t := range tables {
		list[i] = t.Name
	}
	return list
}

package reports

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/query/cutover"
	"logdump/trail/text"
)

func printCutover(p *render.Printer, site cutover.Site, results []*cutover.Result) {
	gap := ""
	for _, r := range results {
		p.Put(gap)
		p.StyledLine(p.Colors.Strong, "Trail %s", r.Trail.Name())
		printReaders(p, r)
		p.Put("\n")
		printConsumed(p, r)
		p.Put("\n")
		printMerge(p, r)
		p.Put("\n")
		printPurge(p, r)
		gap = "\n"
	}
	if extracts := cutover.CompareExtracts(site.Processes); extracts != nil {
		p.Put(gap)
		printExtracts(p, extracts)
	}
	if others := otherProcesses(site, results); others != "" && len(results) > 0 {
		p.Put("\n")
		p.Paragraph("", others)
	}
}

func printReaders(p *render.Printer, r *cutover.Result) {
	grid := render.NewGrid(
		render.GridColumn{Heading: "Reader"}, render.GridColumn{Heading: "Status"}, render.GridColumn{Heading: "Checkpoint"},
		render.GridColumn{Heading: "Changes", Right: true}, render.GridColumn{Heading: "Transactions", Right: true},
		render.GridColumn{Heading: "Behind"})
	for _, s := range r.Readers {
		status := "-"
		if s.Process != nil && s.Process.Status != info.Unknown {
			status = string(s.Process.Status)
		}
		atLeast := ""
		if s.Hidden != nil {
			atLeast = ">="
		}
		behind := "-"
		if s.Pending.Changes > 0 {
			behind = hoursMinutesSeconds(s.Pending.Last.Time().Sub(s.Pending.First.Time()))
		}
		if s.Pending.Inside != nil {
			behind += "  mid-transaction"
		}
		if s.Process != nil && len(s.Process.Also) > 0 {
			behind += "  earliest of several positions"
		}
		grid.Add(s.Name, status, s.Checkpoint.String(), fmt.Sprint(atLeast, s.Pending.Changes), fmt.Sprint(atLeast, s.Pending.Transactions.N), behind)
	}
	p.PutGrid(grid, nil)
}

// printVerdict writes a label, and a text that wraps beside it.
func printVerdict(p *render.Printer, label, format string, args ...any) {
	p.Paragraph(fmt.Sprintf("%-10s", label), fmt.Sprintf(format, args...))
}

// printVerdictCommand writes a command under a verdict, on one line, so that it can be pasted.
func printVerdictCommand(p *render.Printer, command string) {
	p.StyledLine(p.Colors.Strong, "%10s%s", "", command)
}

// readerNames lists the first few readers of which something holds, or returns "".
func readerNames(r *cutover.Result, holds func(*cutover.Standing) bool) string {
	var names []string
	for _, s := range r.Readers {
		if holds(s) {
			names = append(names, s.Name)
		}
	}
	return text.FirstFew(names, 8)
}

func printConsumed(p *render.Printer, r *cutover.Result) {
	consumed, doubt := r.Consumed()
	switch {
	case doubt != nil:
		printVerdict(p, "Consumed", "Cannot tell: %s.", doubt)
	case consumed:
		printVerdict(p, "Consumed", "Yes: nothing follows any of these checkpoints.")
	default:
		printVerdict(p, "Consumed", "No: changes are pending for %s.", readerNames(r, func(s *cutover.Standing) bool { return s.Pending.Changes > 0 }))
		if r.More != nil {
			printVerdict(p, "", "More is to come: %s.", r.More)
		}
	}
	for _, condition := range conditions(r) {
		printVerdict(p, "", "%s", condition)
	}
}

// conditions returns a sentence for each thing that limits what the verdicts mean.
func conditions(r *cutover.Result) (sentences []string) {
	if readerNames(r, func(s *cutover.Standing) bool { return s.Process != nil && s.Process.FromReply }) != "" {
		all := readerNames(r, func(*cutover.Standing) bool { return true })
		sentences = append(sentences, fmt.Sprintf("These verdicts are about %s only: a reply of the REST API lists no other readers.", all))
	}
	if len(r.Possible) > 0 {
		first := r.Possible[0]
		sentences = append(sentences, fmt.Sprintf("USING also names %s, which may read this trail, but no checkpoint is given: "+
			"add its INFO or %s seqno:rba, or %s ELSEWHERE if it is retired or reads another trail.", text.FirstFew(r.Possible, 8), first, first))
	}
	for _, w := range r.Writers {
		if !w.Status.IsDown() {
			sentences = append(sentences, fmt.Sprintf("The writer %s is not shown to be stopped, so more may come at any time.", w.Name))
		}
	}
	return sentences
}

// withRemedy words a doubt. For groups with no checkpoint it adds how to give one.
func withRemedy(doubt error) string {
	if unplaced, ok := errors.AsType[cutover.UnplacedError](doubt); ok {
		return fmt.Sprintf("%s; add each one's own INFO to the text, or to the command %s seqno:rba, or %[2]s ELSEWHERE if it reads another trail", doubt, unplaced[0])
	}
	return doubt.Error()
}

func printMerge(p *render.Printer, r *cutover.Result) {
	isPump := func(s *cutover.Standing) bool { return s.Kind() == ogg.Extract }
	isPath := func(s *cutover.Standing) bool { return s.Kind() == info.DistPath }
	hasReplicat := readerNames(r, func(s *cutover.Standing) bool { return !isPump(s) && !isPath(s) }) != ""
	at := r.Merge()
	if at == nil {
		printVerdict(p, "Merge", "No command is offered.")
		printObstacles(p, r)
		if pumps := readerNames(r, isPump); pumps != "" && hasReplicat {
			printVerdict(p, "", "To leave out the pumps (%s), type the Replicats' positions.", pumps)
		}
		return
	}

	kind, noun := ogg.Extract, "pump"
	if hasReplicat {
		kind, noun = ogg.Replicat, "Replicat"
	}
	printVerdict(p, "Merge", "A new %s loses and doubles nothing if it takes over at:", noun)
	printVerdictCommand(p, alterCommand(kind, anyGroup, *at))
	for _, fault := range faultsAhead(r) {
		printVerdict(p, "", "%s", fault)
	}
	if idle := readerNames(r, func(s *cutover.Standing) bool { return !isPath(s) && s.Pending.Changes > r.Furthest.Pending.Changes }); idle != "" {
		printVerdict(p, "", "The changes on the way there are to tables that the parameters of %s do not map.", idle)
	}
	if senders := readerNames(r, func(s *cutover.Standing) bool { return isPath(s) || isPump(s) && hasReplicat }); senders != "" {
		printVerdict(p, "", "It does not take the place of the pumps or paths (%s).", senders)
	}
	if unplaced := slices.Concat(r.Unplaced, r.Possible); len(unplaced) > 0 {
		printVerdict(p, "", "It does not take the place of %s, for which no checkpoint is given.", text.FirstFew(unplaced, 8))
	}
	if readerNames(r, func(s *cutover.Standing) bool { return s.Process == nil }) != "" {
		printVerdict(p, "", "That holds only if none of these is running, and any coordinated, integrated or parallel Replicat was stopped cleanly.")
	}
}

// faultsAhead returns a sentence for each fault of the trail that a new reader would meet, as today's would.
func faultsAhead(r *cutover.Result) (sentences []string) {
	if r.SecondCopy != nil {
		sentences = append(sentences, fmt.Sprintf("After the merge's position a stretch comes twice, the second time at %s: "+
			"a Replicat needs a checkpoint table to pass over that.", r.SecondCopy))
	}
	if r.Lost != nil {
		sentences = append(sentences, fmt.Sprintf("The transaction at %s is lost to any reader: a restart abandoned it, and it was never sent again.", r.Lost))
	}
	return sentences
}

func printObstacles(p *render.Printer, r *cutover.Result) {
	if r.Furthest == nil {
		printVerdict(p, "", "Only distribution paths read this trail.")
	}
	var unmapped []string
	for _, o := range r.Obstacles {
		printVerdict(p, "", "%s", obstacleWords(o, r.Furthest))
		if o.Kind == cutover.NotClean {
			printVerdictCommand(p, "SYNCHRONIZE REPLICAT "+o.Reader.Name)
		}
		if o.Kind == cutover.Lags && o.Reader.Maps == nil {
			unmapped = append(unmapped, o.Reader.Name)
		}
	}
	if unmapped != nil {
		printVerdict(p, "", "Every table counts for %s, unless USING gives the parameter file.", text.FirstFew(unmapped, 8))
	}
}

func obstacleWords(o cutover.Obstacle, furthest *cutover.Standing) string {
	const passIt = "VERIFY shows the stretch: let today's readers pass it, and ask again."
	s := o.Reader
	switch o.Kind {
	case cutover.Running:
		return fmt.Sprintf("%s is not shown to be stopped: stop it, and save INFO again.", s.Name)
	case cutover.NotClean:
		return fmt.Sprintf("%s did not stop cleanly, and its mode is %s, so it may have applied changes beyond its checkpoint. Save INFO of it after:", s.Name, s.Process.Mode)
	case cutover.TwoPositions:
		return fmt.Sprintf("The text has several positions for %s, and it may have applied changes beyond the earliest. Save one INFO of it, after a clean stop.", s.Name)
	case cutover.MidTransaction:
		if !s.Pending.Inside.HasStart {
			return fmt.Sprintf("%s stands inside a transaction whose start is missing.", s.Name)
		}
		return fmt.Sprintf("%s stands inside the transaction at %s: let it finish that.", s.Name, s.Pending.Inside.Start)
	case cutover.Repeats:
		return fmt.Sprintf("The transaction at %s came before the checkpoint too, so a new Replicat would apply it twice. %s", o.At, passIt)
	case cutover.MayRepeat:
		return fmt.Sprintf("The CSN goes back at %s, so that transaction may have come before, in a purged file. %s", o.At, passIt)
	case cutover.Damaged:
		return fmt.Sprintf("Cannot tell what %s has yet to apply before %s: damage lies between.", s.Name, furthest.Checkpoint)
	case cutover.EarlyCopy:
		return fmt.Sprintf("Cannot tell what %s has yet to apply before %s: file %d seems to be an early copy.", s.Name, furthest.Checkpoint, o.At.Seqno)
	case cutover.MayLag:
		return fmt.Sprintf("Cannot tell whether %s applies %s on the way to %s, where %s stands.", s.Name, text.Count(o.Changes, "change"), furthest.Checkpoint, furthest.Name)
	}
	owed := text.Count(o.Changes, "change")
	if s.Hidden != nil {
		owed = "at least " + owed
	}
	if o.DDL > 0 {
		owed += fmt.Sprintf(" (%d DDL)", o.DDL)
	}
	return fmt.Sprintf("%s must first apply %s, up to %s, where %s stands.", s.Name, owed, furthest.Checkpoint, furthest.Name)
}

func printPurge(p *render.Printer, r *cutover.Result) {
	if doubt := r.PurgeDoubt(); doubt != nil {
		printVerdict(p, "Purge", "Cannot tell: %s.", withRemedy(doubt))
		return
	}
	n := len(r.Purgeable)
	if n == 0 {
		printVerdict(p, "Purge", "No file: %s still needs the oldest.", r.Holder.Name)
		return
	}
	names := filepath.Base(r.Purgeable[0])
	if n > 1 {
		names += " to " + filepath.Base(r.Purgeable[n-1])
	}
	warning := ""
	if len(r.Possible) > 0 {
		warning = fmt.Sprintf("Not before you have checked %s, which may still need any file. ", text.FirstFew(r.Possible, 8))
	}
	printVerdict(p, "Purge", "%sThese readers have finished %s, %s: %s. Nothing was deleted. Readers that CUTOVER was not told of are not counted.",
		warning, text.Count(n, "file"), render.Size(r.PurgeableBytes), names)
}

// otherProcesses names the processes of a text that no result counts, or returns "".
func otherProcesses(site cutover.Site, results []*cutover.Result) string {
	counted := map[*info.Process]bool{}
	for _, r := range results {
		for _, s := range r.Readers {
			counted[s.Process] = true
		}
	}
	var names []string
	for _, p := range site.Processes {
		switch {
		case counted[p]:
		case p.Trail != "":
			names = append(names, p.Name+" (reads "+p.Trail+")")
		case len(p.Writes) > 0:
			names = append(names, p.Name+" (writes "+cmp.Or(p.Writes[0].Trail, "a trail")+")")
		case p.NoTrail:
			names = append(names, p.Name+" (reads no trail)")
		case slices.Contains(site.Elsewhere, p.Name):
			names = append(names, p.Name+" (said to read elsewhere)")
		case len(results) == 0: // otherwise the verdicts name it
			names = append(names, p.Name+" (the text does not say what it reads)")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Not counted as readers: " + strings.Join(names, ", ") + "."
}

// printExtracts writes whether a new primary Extract can take over.
func printExtracts(p *render.Printer, e *cutover.Extracts) {
	p.StyledLine(p.Colors.Strong, "Primary Extracts")
	grid := render.NewGrid(
		render.GridColumn{Heading: "Extract"}, render.GridColumn{Heading: "Status"}, render.GridColumn{Heading: "Thread", Right: true},
		render.GridColumn{Heading: "Recovery"}, render.GridColumn{Heading: "Current"})
	for _, x := range e.All {
		for _, t := range x.Threads {
			grid.Add(x.Name, string(x.Status), fmt.Sprint(max(t.Number, 1)), logPosition(t.Recovery), logPosition(t.Current))
		}
	}
	p.PutGrid(grid, nil)
	p.Put("\n")

	if e.Verdict != cutover.Mergeable {
		printVerdict(p, "Merge", "No command is offered: "+extractObstacles[e.Verdict]+".", e.Culprit.Name)
		return
	}
	printVerdict(p, "Merge", "A new Extract gets the same checkpoints from these, in this order. Oracle calls IOEXTSEQNO unsupported.")
	threads := e.All[0].Threads
	alter := func(prefix string, at info.LogPosition, thread int) {
		command := fmt.Sprintf("ALTER EXTRACT %s, %sEXTSEQNO %d, %sEXTRBA %d", anyGroup, prefix, at.Sequence, prefix, at.RBA)
		if len(threads) > 1 {
			command += fmt.Sprintf(", THREAD %d", thread)
		}
		printVerdictCommand(p, command)
	}
	// The first sets the recovery checkpoint too, so the order matters.
	for _, t := range threads {
		alter("", t.Current, t.Number)
	}
	for _, t := range threads {
		alter("IO", t.Recovery, t.Number)
	}
}

var extractObstacles = map[cutover.ExtractVerdict]string{
	cutover.Incomplete:   "the text lacks checkpoints of %s; save INFO EXTRACT *, SHOWCH",
	cutover.Disagrees:    "the checkpoints of %s are not those of the first; start them, and stop them again while the database is quiet",
	cutover.StillRunning: "%s is running, so its checkpoints move; stop it, and save INFO again",
	cutover.BySCN:        "%s is integrated, so it is positioned by SCN, and its recovery checkpoint cannot be set",
}

func logPosition(at info.LogPosition) string {
	switch {
	case at.HasSequence:
		return fmt.Sprintf("%d:%d", at.Sequence, at.RBA)
	case at.SCN != "":
		return "SCN " + at.SCN
	}
	return "not in the text"
}

// hoursMinutesSeconds writes a lag as INFO does.
func hoursMinutesSeconds(d time.Duration) string {
	d = max(d, 0)
	return fmt.Sprintf("%02d:%02d:%02d", d/time.Hour, d/time.Minute%60, d/time.Second%60)
}

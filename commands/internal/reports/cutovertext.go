package reports

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/trail/ogg"
	"logdump/trail/ogg/info"
	"logdump/trail/query/cutover"
	"logdump/trail/text"
)

// listedReaders bounds the names in one sentence.
const listedReaders = 8

func (a *cutoverAnswer) print(p *render.Printer) {
	gap := ""
	for _, r := range a.results {
		p.Put(gap)
		p.StyledLine(p.Colors.Strong, "Trail %s", r.Trail.Name())
		printReaders(p, r)
		printVerdict(p, "Consumed", consumedText(r))
		printMerge(p, r)
		printVerdict(p, "Purge", purgeText(r))
		if notes := conditions(r); notes != nil {
			printVerdict(p, "Note", strings.Join(notes, " "))
		}
		gap = "\n"
	}
	if extracts := cutover.PrimaryExtracts(a.site.Processes); extracts != nil {
		p.Put(gap)
		printExtracts(p, extracts)
	}
	if others := a.otherProcesses(); others != "" && len(a.results) > 0 {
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
		grid.Add(s.Name, status, s.Checkpoint.String(), fmt.Sprint(atLeast, s.Pending.Changes), fmt.Sprint(atLeast, s.Pending.Transactions.N), behind)
	}
	p.PutGrid(grid, nil)
}

// printVerdict writes a label, and a text that wraps beside it. With no label it goes on with the verdict above.
func printVerdict(p *render.Printer, label, verdict string) {
	if label != "" {
		p.Put("\n")
	}
	p.Paragraph(fmt.Sprintf("%-10s", label), verdict)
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
	return text.FirstFew(names, listedReaders)
}

func consumedText(r *cutover.Result) string {
	consumed, doubt := r.Consumed()
	switch {
	case doubt != nil:
		return fmt.Sprintf("Cannot tell: %s.", doubt)
	case consumed:
		return "Yes: nothing follows any of these checkpoints."
	}
	verdict := fmt.Sprintf("No: changes are pending for %s.", readerNames(r, func(s *cutover.Standing) bool { return s.Pending.Changes > 0 }))
	if r.More != nil {
		verdict += fmt.Sprintf(" More is to come: %s.", r.More)
	}
	return verdict
}

// conditions returns a sentence for each thing that limits what the verdicts mean.
func conditions(r *cutover.Result) (sentences []string) {
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if slices.ContainsFunc(r.Readers, func(s *cutover.Standing) bool { return s.Process != nil && s.Process.FromReply }) {
		add("These verdicts are about %s only: a reply of the REST API lists no other readers.", readerNames(r, func(*cutover.Standing) bool { return true }))
	}
	if len(r.Possible) > 0 {
		add("USING also names %s, which may still need any file of this trail: add its INFO or %s seqno:rba, or %[2]s ELSEWHERE if it is retired or reads another trail.",
			text.FirstFew(r.Possible, listedReaders), r.Possible[0])
	}
	for _, w := range r.Writers {
		if !w.Status.IsDown() {
			add("The writer %s is not shown to be stopped, so more may come at any time.", w.Name)
		}
	}
	if names := readerNames(r, func(s *cutover.Standing) bool { return s.IsDatedLater }); names != "" {
		add("The text dates the checkpoint of %s days after the last change here. Unless the source was idle, this is an old copy or another trail.", names)
	}
	if r.Faulty != "" {
		add("%s has another size than its header says: run VERIFY before you purge it.", filepath.Base(r.Faulty))
	}
	for _, sign := range call.SignsOfLoss(r.Ahead) {
		add("Among what is pending, %s.", sign)
	}
	if r.GoesBack != nil {
		add("Between the checkpoints the CSN goes back, at %s, so what a reader has yet to apply may be second copies. Run VERIFY before you start it.", r.GoesBack)
	}
	if r.SecondCopy != nil && r.Merge() != nil {
		add("After the merge's position a stretch comes twice, the second time at %s: a Replicat needs a checkpoint table to pass over that.", r.SecondCopy)
	}
	if r.Lost != nil && r.Merge() != nil {
		add("The transaction at %s is lost to any reader: a restart abandoned it, and it was never sent again.", r.Lost)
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
	if r.Merge() == nil {
		printObstacles(p, r)
		return
	}
	// A new Replicat takes over from the Replicats, and a typed reader counts as one. With none, a new pump
	// takes over from the pumps. No command is offered for a distribution path.
	kind, noun := ogg.Replicat, "Replicat"
	names := readerNames(r, func(s *cutover.Standing) bool { return s.Kind() != ogg.Extract && s.Kind() != info.DistPath })
	if names == "" {
		kind, noun = ogg.Extract, "pump"
		names = readerNames(r, func(s *cutover.Standing) bool { return s.Kind() == ogg.Extract })
	}
	printVerdict(p, "Merge", fmt.Sprintf("A new %s gets just what is left for %s, if it takes over from no other and starts at:", noun, names))
	printVerdictCommand(p, alterCommand(kind, anyGroup, *r.Merge()))
	isTyped := func(s *cutover.Standing) bool { return s.Process == nil }
	if slices.ContainsFunc(r.Readers, isTyped) {
		printVerdict(p, "", "That holds only if none of these is running, and any coordinated, integrated or parallel Replicat was stopped cleanly.")
	}
}

func printObstacles(p *render.Printer, r *cutover.Result) {
	printVerdict(p, "Merge", "No command is offered.")
	if r.Furthest == nil {
		printVerdict(p, "", "Only distribution paths read this trail.")
	}
	for _, s := range r.Readers {
		if errors.Is(s.Obstacle, cutover.ErrNotClean) {
			printVerdict(p, "", fmt.Sprintf("%s (mode %s) %s. Save INFO of it after:", s.Name, s.Process.Mode, s.Obstacle))
			printVerdictCommand(p, "SYNCHRONIZE REPLICAT "+s.Name)
		} else if s.Obstacle != nil {
			printVerdict(p, "", fmt.Sprintf("%s %s.", s.Name, s.Obstacle))
		}
	}
	if names := readerNames(r, func(s *cutover.Standing) bool { return s.Maps == nil && errors.Is(s.Obstacle, cutover.ErrLags) }); names != "" {
		printVerdict(p, "", fmt.Sprintf("Every table counts for %s, unless USING gives the parameter file.", names))
	}
}

func purgeText(r *cutover.Result) string {
	if doubt := r.PurgeDoubt(); doubt != nil {
		return fmt.Sprintf("Cannot tell: %s.", withRemedy(doubt))
	}
	n := len(r.Purgeable)
	if n == 0 {
		return fmt.Sprintf("No file: %s still needs the oldest.", r.Holder.Name)
	}
	names := filepath.Base(r.Purgeable[0])
	if n > 1 {
		names += " to " + filepath.Base(r.Purgeable[n-1])
	}
	verdict := fmt.Sprintf("These readers have finished %s, %s: %s. Nothing was deleted. Readers that CUTOVER was not told of are not counted.",
		text.Count(n, "file"), render.Size(r.PurgeableBytes), names)
	if len(r.Possible) > 0 {
		return fmt.Sprintf("Not before you have checked %s. %s", text.FirstFew(r.Possible, listedReaders), verdict)
	}
	return verdict
}

// otherProcesses names the processes of a text that no result counts, or returns "".
func (a *cutoverAnswer) otherProcesses() string {
	var names []string
	for _, p := range a.site.Processes {
		mayRead := func(r *cutover.Result) bool { return slices.Contains(r.Unplaced, p.Name) }
		switch {
		case a.counted[p], slices.ContainsFunc(a.results, mayRead): // the verdicts name it
		case p.Trail != "":
			names = append(names, p.Name+" (reads "+p.Trail+")")
		case p.NoTrail:
			names = append(names, p.Name+" (reads no trail)")
		case slices.Contains(a.site.Elsewhere, p.Name):
			names = append(names, p.Name+" (said to read elsewhere)")
		default:
			names = append(names, p.Name+" (the text does not say what it reads)")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Not counted as readers: " + strings.Join(names, ", ") + "."
}

// printExtracts writes whether a new primary Extract can take over.
func printExtracts(p *render.Printer, extracts []*info.Process) {
	p.StyledLine(p.Colors.Strong, "Primary Extracts")
	grid := render.NewGrid(
		render.GridColumn{Heading: "Extract"}, render.GridColumn{Heading: "Status"}, render.GridColumn{Heading: "Thread", Right: true},
		render.GridColumn{Heading: "Recovery"}, render.GridColumn{Heading: "Current"})
	for _, x := range extracts {
		for _, t := range x.Threads {
			grid.Add(x.Name, string(x.Status), fmt.Sprint(max(t.Number, 1)), logPosition(t.Recovery), logPosition(t.Current))
		}
	}
	p.PutGrid(grid, nil)
	if err := cutover.ExtractObstacle(extracts); err != nil {
		printVerdict(p, "Merge", fmt.Sprintf("No command is offered: %s.", err))
		return
	}
	printVerdict(p, "Merge", "A new Extract gets the same checkpoints from these, in this order. Oracle calls IOEXTSEQNO unsupported.")
	threads := extracts[0].Threads
	alter := func(prefix string, at info.LogPosition, thread int) {
		command := fmt.Sprintf("ALTER EXTRACT %s, %sEXTSEQNO %d, %sEXTRBA %d", anyGroup, prefix, at.Sequence, prefix, at.RBA)
		if len(threads) > 1 {
			command += fmt.Sprintf(", THREAD %d", thread)
		}
		printVerdictCommand(p, command)
	}
	// EXTSEQNO sets the recovery checkpoint too, so IOEXTSEQNO must come after it.
	for _, t := range threads {
		alter("", t.Current, t.Number)
	}
	for _, t := range threads {
		alter("IO", t.Recovery, t.Number)
	}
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

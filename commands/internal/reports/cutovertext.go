package reports

import (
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

// printCutover writes CUTOVER's answer. Extracts may be nil, and using says that parameter files were given.
func printCutover(p *render.Printer, results []*cutover.Result, extracts *cutover.Extracts, others string, using bool) {
	gap := ""
	for _, r := range results {
		p.Put(gap)
		printTrailCutover(p, r, using)
		gap = "\n"
	}
	if extracts != nil {
		p.Put(gap)
		printExtracts(p, extracts)
		gap = "\n"
	}
	if others != "" && len(results) > 0 {
		p.Put(gap)
		p.Paragraph("", others)
	}
}

func printTrailCutover(p *render.Printer, r *cutover.Result, using bool) {
	p.StyledLine(p.Colors.Strong, "Trail %s", r.Trail.Name())
	printReaders(p, r)
	p.Put("\n")
	printConsumed(p, r)
	p.Put("\n")
	printMerge(p, r, using)
	p.Put("\n")
	printPurge(p, r)
}

func printReaders(p *render.Printer, r *cutover.Result) {
	names, places := len("Reader"), len("Checkpoint")
	for _, s := range r.Readers {
		names, places = max(names, len(s.Name)), max(places, len(s.Checkpoint.String()))
	}
	const layout = "%-*s  %-8s %-*s %11s %12s  %s"
	p.StyledLine(p.Colors.Faint, layout, names, "Reader", "Status", places, "Checkpoint", "Changes", "Transactions", "Behind")
	for _, s := range r.Readers {
		status, atLeast, behind := "-", "", "-"
		if s.Process != nil && s.Process.Status != info.Unknown {
			status = string(s.Process.Status)
		}
		if s.Hidden != nil {
			atLeast = ">="
		}
		if s.Records > 0 {
			behind = fmt.Sprintf("%02d:%02d:%02d", s.Behind/time.Hour, s.Behind/time.Minute%60, s.Behind/time.Second%60)
		}
		if s.Inside != nil {
			behind += "  mid-transaction"
		}
		p.Linef(layout, names, s.Name, status, places, s.Checkpoint, fmt.Sprint(atLeast, s.Records), fmt.Sprint(atLeast, s.Transactions), behind)
	}
}

// printVerdict writes a label, and a text that wraps beside it.
func printVerdict(p *render.Printer, label, format string, args ...any) {
	p.Paragraph(fmt.Sprintf("%-10s", label), fmt.Sprintf(format, args...))
}

func readerNames(r *cutover.Result, is func(*cutover.Standing) bool) (names []string) {
	for _, s := range r.Readers {
		if is(s) {
			names = append(names, s.Name)
		}
	}
	return names
}

func printConsumed(p *render.Printer, r *cutover.Result) {
	switch consumed, doubt := r.Consumed(); {
	case doubt != nil:
		printVerdict(p, "Consumed", "Cannot tell: %s.", doubt)
	case consumed && len(r.Unplaced.Possible) > 0:
		printVerdict(p, "Consumed", "Yes, by these readers: nothing follows any of their checkpoints.")
	case consumed:
		printVerdict(p, "Consumed", "Yes: nothing follows any of these checkpoints.")
	default:
		printVerdict(p, "Consumed", "No: changes are pending for %s.", text.FirstFew(readerNames(r, func(s *cutover.Standing) bool { return s.Records > 0 }), 8))
		if r.More != nil {
			printVerdict(p, "", "More is to come: %s.", r.More)
		}
	}
	if len(r.Unplaced.Possible) > 0 {
		printVerdict(p, "", "%s.", possibleReaders(r))
	}
	for _, w := range r.Writers {
		if !w.Status.IsDown() {
			printVerdict(p, "", "The writer %s is running, so more may come at any time.", w.Name)
		}
	}
}

// possibleReaders names the groups that may be readers too, and says how to settle whether they count.
func possibleReaders(r *cutover.Result) string {
	groups := r.Unplaced.Possible
	remedy := fmt.Sprintf("Add the output of %s to the text", cutover.InfoCommands(groups))
	if r.Readers[0].Process == nil {
		remedy = fmt.Sprintf("Type each reader's position, as in %s seqno:rba", groups[0].Name)
	}
	return fmt.Sprintf("The input also names %s, which may read this trail, but no checkpoint is given. %s, or leave out any group that is retired or reads another trail",
		cutover.Names(groups), remedy)
}

func isPump(s *cutover.Standing) bool { return s.Process != nil && s.Process.Kind == ogg.Extract }

func mayBeAhead(s *cutover.Standing) bool {
	return s.Process != nil && s.Process.Integrated && s.Process.Status != info.Stopped && s.Records > 0
}

func printMerge(p *render.Printer, r *cutover.Result, using bool) {
	pumps, at := readerNames(r, isPump), r.Merge()
	mixed := len(pumps) > 0 && len(pumps) < len(r.Readers)
	if at == nil {
		printVerdict(p, "Merge", "No command is offered.")
		for _, o := range r.Obstacles {
			printVerdict(p, "", "%s", obstacleText(r, o, using))
		}
		if mixed {
			printVerdict(p, "", "To leave out the pumps (%s), type the Replicats' positions.", text.FirstFew(pumps, 8))
		}
		return
	}
	kind, noun := ogg.Replicat, "Replicat"
	if len(pumps) == len(r.Readers) {
		kind, noun = ogg.Extract, "pump"
	}
	printVerdict(p, "Merge", "A new %s loses and doubles nothing if it takes over at:", noun)
	p.StyledLine(p.Colors.Strong, "          %s", alterCommand(kind, anyGroup, *at))
	if idle := readerNames(r, func(s *cutover.Standing) bool { return s.Records > r.Furthest.Records }); len(idle) > 0 {
		printVerdict(p, "", "The changes on the way there are to tables that the parameters of %s do not map.", text.FirstFew(idle, 8))
	}
	if mixed {
		printVerdict(p, "", "It does not take the place of the pumps (%s).", text.FirstFew(pumps, 8))
	}
	if unplaced := slices.Concat(r.Unplaced.Listed, r.Unplaced.Possible); len(unplaced) > 0 {
		printVerdict(p, "", "It does not take the place of %s, for which no checkpoint is given.", cutover.Names(unplaced))
	}
	if ahead := readerNames(r, mayBeAhead); len(ahead) > 0 {
		printVerdict(p, "", "But an integrated Replicat that abended (%s) may have applied changes beyond its checkpoint. To be sure, start it and stop it cleanly.", text.FirstFew(ahead, 8))
	}
	if r.Readers[0].Process == nil {
		printVerdict(p, "", "That holds only if none of these is running, and any coordinated or parallel Replicat was stopped cleanly.")
	}
}

func obstacleText(r *cutover.Result, o cutover.Obstacle, using bool) string {
	s, goal := o.Reader, r.Furthest.Checkpoint
	switch o.Kind {
	case cutover.Running:
		if s.Process.Status == info.Unknown {
			return fmt.Sprintf("The text does not show that %s is stopped.", s.Name)
		}
		return fmt.Sprintf("%s is running: stop it, and save INFO again.", s.Name)
	case cutover.NotClean:
		remedy := "start it, and stop it cleanly"
		if s.Process.Mode == info.Coordinated {
			remedy = "run SYNCHRONIZE REPLICAT " + s.Name
		}
		return fmt.Sprintf("%s is %s and did not stop cleanly, so its threads may stand at different places: %s.", s.Name, s.Process.Mode, remedy)
	case cutover.MidTransaction:
		if !s.Inside.HasStart {
			return fmt.Sprintf("%s stands inside a transaction whose start is missing.", s.Name)
		}
		return fmt.Sprintf("%s stands inside the transaction at %s: let it finish that.", s.Name, s.Inside.Start)
	case cutover.Repeats:
		return fmt.Sprintf("The CSN goes back or repeats at %s, so a new Replicat may apply changes twice. VERIFY shows the stretch: let today's readers pass it, and ask again.", r.Repeat)
	case cutover.Damaged:
		return fmt.Sprintf("Cannot tell what %s has yet to apply before %s: damage lies between.", s.Name, goal)
	}
	owed, hint := text.Count(s.Owed, "change"), ""
	if s.Hidden != nil {
		owed = "at least " + owed
	}
	if s.OwedDDL > 0 {
		owed += fmt.Sprintf(" (%d DDL)", s.OwedDDL)
	}
	if s.Maps == nil && using {
		hint = " USING has no file for it, so every table counts."
	} else if s.Maps == nil && o == lastLagging(r) {
		hint = " With USING, only the tables that a reader maps count."
	}
	return fmt.Sprintf("%s must first apply %s, up to %s, where %s stands.%s", s.Name, owed, goal, r.Furthest.Name, hint)
}

func lastLagging(r *cutover.Result) (last cutover.Obstacle) {
	for _, o := range r.Obstacles {
		if o.Kind == cutover.Lagging {
			last = o
		}
	}
	return last
}

func printPurge(p *render.Printer, r *cutover.Result) {
	switch n := len(r.Purgeable); {
	case r.Unplaced.Doubt() != nil:
		printVerdict(p, "Purge", "Cannot tell: %s.", r.Unplaced.Doubt())
	case n == 0 && r.Holder.HasUnseenThreads():
		printVerdict(p, "Purge", "Cannot tell: INFO shows only one of the threads of %s.", r.Holder.Name)
	case n == 0:
		printVerdict(p, "Purge", "No file: %s still needs the oldest.", r.Holder.Name)
	default:
		names := filepath.Base(r.Purgeable[0])
		if n > 1 {
			names += map[bool]string{true: " and ", false: " to "}[n == 2] + filepath.Base(r.Purgeable[n-1])
		}
		warning := ""
		if groups := r.Unplaced.Possible; len(groups) > 0 {
			warning = fmt.Sprintf("Not before you have checked %s, which may still need any file. ", cutover.Names(groups))
		}
		printVerdict(p, "Purge", "%sThese readers have finished %s, %s: %s. Nothing was deleted. Readers that CUTOVER was not told of are not counted.",
			warning, text.Count(n, "file"), render.Size(r.PurgeableBytes), names)
	}
}

// printExtracts writes whether a new primary Extract can take over.
func printExtracts(p *render.Printer, e *cutover.Extracts) {
	p.StyledLine(p.Colors.Strong, "Primary Extracts")
	const layout = "%-8s  %-8s %6s  %-24s %s"
	p.StyledLine(p.Colors.Faint, layout, "Extract", "Status", "Thread", "Recovery", "Current")
	for _, x := range e.All {
		for _, t := range x.Threads {
			p.Linef(layout, x.Name, x.Status, fmt.Sprint(max(t.Number, 1)), logPosition(t.Recovery), logPosition(t.Current))
		}
	}
	p.Put("\n")
	agree := ""
	if e.Agree && len(e.All) > 1 {
		agree = "Their checkpoints agree. "
	}
	if e.Obstacle != nil {
		printVerdict(p, "Merge", "%sNo command is offered: %s.", agree, e.Obstacle)
		return
	}
	printVerdict(p, "Merge", "%sA new Extract gets the same checkpoints from:", agree)
	for _, command := range e.Commands(anyGroup) {
		p.StyledLine(p.Colors.Strong, "          %s", command)
	}
	printVerdict(p, "", "Keep that order. Oracle calls IOEXTSEQNO unsupported.")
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

// otherProcesses names the processes of an INFO text that no result counts, or returns "".
func otherProcesses(all []*info.Process, results []*cutover.Result) string {
	var names []string
	for _, x := range all {
		counted := slices.ContainsFunc(results, func(r *cutover.Result) bool {
			return slices.ContainsFunc(r.Readers, func(s *cutover.Standing) bool { return s.Process == x })
		})
		switch {
		case counted, x.OnlyListed && len(results) > 0: // the verdicts name it
		case x.OnlyListed:
			names = append(names, x.Name+" (the text does not say what it reads)")
		case x.Trail != "":
			names = append(names, x.Name+" (reads "+x.Trail+")")
		case len(x.Writes) > 0:
			names = append(names, x.Name+" (writes "+x.Writes[0].Trail+")")
		default:
			names = append(names, x.Name+" (reads no trail)")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Not counted as readers: " + strings.Join(names, ", ") + "."
}

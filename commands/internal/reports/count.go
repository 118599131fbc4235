package reports

import (
	"os"
	"slices"
	"strings"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func countCommand() call.Command {
	return call.Command{
		Names: "COUNT", Run: call.Browsing(runCount), Takes: call.Paths | call.Tables | call.Clauses,
		Usage: []string{"COUNT [DETAIL] [START time] [END time] [INTERVAL minutes] [path ...]", "  [FILE table] [clause ...] " + call.ReportUsage,
			"COUNT BY column [, column] [TOP n] [path ...] [clause ...]", "  " + call.ReportUsage},
		Summary: "counts records from the cursor to the end, or in the files named", Example: "COUNT DETAIL dirdat/aa*",
		Help: "DETAIL adds a block for each table; as CSV, that is the sheet for load balancing. Intervals start at START, or at midnight. " +
			"With a clause, BY, AS or TO it is a question.\n" +
			"BY gives the commonest values, 20 by default, of columns or of anything else that WHERE can read, such as @TABLE. Past 2 million different values it refuses.",
	}
}

type countArgs struct {
	call.Destination
	Detail   bool            `parser:"| @'DETAIL' 'ON'?"`
	Start    *syntax.Time    `parser:"| ('START' | 'STARTTIME') @@"`
	End      *syntax.Time    `parser:"| ('END' | 'ENDTIME') @@"`
	Interval *syntax.Number  `parser:"| ('INT' | 'INTERVAL') @@"`
	Tables   []syntax.Table  `parser:"| ('FILE' | 'FILENAME') @@"`
	By       *syntax.Columns `parser:"| 'BY' @@"`
	Top      *syntax.Number  `parser:"| 'TOP' @@"`
	syntax.Scope
	Paths []syntax.Path `parser:"| ',' | ('LOG' | 'LOGTRAIL') @@ | @@ )*"`
}

// isClassic reports whether this is COUNT as Oracle's logdump has it. That runs even after a failed command, and scripts parse all that it prints.
func (a *countArgs) isClassic() bool {
	return a.By == nil && !a.HasClauses() && a.Destination == call.Destination{}
}

// counting is one run of any COUNT except COUNT BY.
type counting struct {
	*call.Call
	args    *countArgs
	sources []trail.Selection
	start   trail.Timestamp // of START, from which intervals are counted
	damage  call.DamageReport
	scanned call.Scanned
	out     call.Report

	files int
	// These are of the file being counted. Its path is "" before a trail's first.
	trail    *trail.Trail
	path     string
	seqno    int
	selected int64
}

func runCount(c *call.Browser, args *countArgs) error {
	if args.By == nil && args.Top != nil {
		return syntax.Errorf(`"TOP" needs BY`)
	}
	if err := args.Interval.Within(1, call.MaxSliceMinutes); err != nil {
		return err
	}
	trails, err := c.FindTrails(syntax.Paths(args.Paths))
	if err != nil {
		return err
	}
	if trails == nil && c.Trail == nil {
		return call.ErrNotOpen
	}
	options, err := countOptions(c, args)
	if err != nil {
		return err
	}
	asking := call.Asking{Scope: args.Scope, Trails: trails, Narrower: options}
	if args.By != nil {
		return countBy(c.Call, args, asking)
	}
	run := &counting{Call: c.Call, args: args, damage: c.NewDamageReport()}
	if args.Start != nil {
		run.start, _ = c.Timestamp(args.Start) // countOptions has checked it
	}
	if args.isClassic() {
		return run.countFromCursor(c.Cursor, asking)
	}
	return run.ask(asking)
}

// countOptions returns START, END and FILE as a filter.
func countOptions(c *call.Browser, args *countArgs) (filter.Filter, error) {
	const line = 0 // all are typed on one
	options := filter.Filter{Include: filter.List{Match: filter.MatchAll}}
	for _, table := range args.Tables {
		options.Add(&options.Include, line, filter.Table(table.Text))
	}
	add := func(typed *syntax.Time, bound func(filter.Time) filter.Criterion) error {
		if typed == nil {
			return nil
		}
		criterion, err := c.TimeBound(typed, bound)
		options.Add(&options.Include, line, criterion)
		return err
	}
	if err := add(args.Start, filter.From); err != nil {
		return options, err
	}
	return options, add(args.End, filter.Until)
}

// countFromCursor is the original's COUNT.
func (c *counting) countFromCursor(cursor trail.Cursor, a call.Asking) error {
	for _, t := range a.Trails {
		c.sources = append(c.sources, trail.All(t))
	}
	if c.sources == nil {
		c.sources = []trail.Selection{{Trail: c.Trail, From: cursor.After()}}
	}
	c.ExpectPasses(1, c.sources...)
	program, err := c.Compile(filter.Options{EachRecord: true}, c.sources, a.Narrower)
	if err != nil {
		return err
	}
	if first := c.sources[0]; c.Script == nil && !first.IsFromStart() {
		c.Note("from the cursor at %s on; COUNT FROM FIRST counts all changes", first.From.Position)
	}
	c.scanned = c.NewScanned()
	return c.Report(call.Destination{}, nil, func(out call.Report) error {
		counts, coverage, err := c.count(out)
		if err != nil {
			return err
		}
		if counts.Records == 0 {
			c.NoteNoTable(program, call.TrailsOf(c.sources...)...)
		}
		c.NoteUntested(coverage.Untested)
		return c.damage.Err()
	})
}

func (c *counting) ask(a call.Asking) error {
	if a.Scope.HasClauses() {
		a.Narrower.Where = filter.OnlyChanges()
	}
	q, err := c.Ask(a)
	if err != nil {
		return err
	}
	c.sources = q.Selections
	return q.Report(c.args.Destination, q.Files(), func(out call.Report) (err error) {
		var coverage trail.Coverage
		if out.Format == tabular.JSON && c.args.Detail && c.args.Interval == nil {
			coverage, err = writeTableCounts(q, out)
		} else {
			_, coverage, err = c.count(out)
		}
		if err != nil {
			return err
		}
		if coverage.Abandoned > 0 { // Cover would call them left out
			q.Remark("the records include %s that a restart abandoned", text.Count(coverage.Abandoned, "change"))
			coverage.Abandoned = 0
		}
		return c.args.cover(q, coverage)
	})
}

// count reads the sources, and writes the report.
func (c *counting) count(out call.Report) (*overview.Counts, trail.Coverage, error) {
	c.out = out
	isSheet := out.Format == tabular.CSV && c.args.Detail && c.args.Interval == nil // the balancing sheet counts only records
	counter := &overview.Counter{Visit: c.visit, Changes: !isSheet && (out.Format != "" || c.args.HasClauses())}
	coverage, err := c.read(counter)
	if err != nil {
		return nil, coverage, err
	}
	if out.Format != "" {
		counts := counter.Counts(trail.IOType.IsChange)
		if isSheet {
			return counts, coverage, writeBalancingSheet(out, counts.Blocks)
		}
		return counts, coverage, writeCounts(out, counts, c.files, counter.Slicing != nil)
	}
	counts := counter.Counts(func(trail.IOType) bool { return true })
	if !c.listsFiles() || c.files > 1 {
		printFileCount(out.Printer, c.name(), counts.Records)
	}
	detail := c.args.Detail || c.Display.Detail != render.Off
	filtered := c.Filter.Active() && !c.args.HasClauses()
	printCounts(out.Printer, counts, detail, filtered)
	if c.args.HasClauses() {
		out.Heading("That is %s", text.Count(counts.Changes, "change"))
	}
	return counts, coverage, c.transactionHistory(out)
}

func (c *counting) read(counter *overview.Counter) (coverage trail.Coverage, err error) {
	if c.args.Interval != nil {
		if err := text.CheckZone(c.Zone); err != nil {
			return coverage, err
		}
		origin := c.start.Time().In(c.Zone)
		if c.start == 0 {
			origin = c.FirstMidnight(c.sources[0])
		}
		counter.Slicing = &overview.Slicing{Origin: origin, Length: time.Duration(c.args.Interval.Value) * time.Minute}
	}
	for _, source := range c.sources {
		c.trail = source.Trail
		if err := c.enterFile(source.From.Seqno); err != nil {
			return coverage, err
		}
		covered, err := counter.Count(c.Ctx, source)
		if err == nil {
			err = c.enterFile(c.trail.NewestSeqno()) // the newest file may still be empty, and then is in no chunk
		}
		if err != nil {
			return coverage, err
		}
		c.leaveFile()
		coverage.Add(covered)
	}
	if !c.listsFiles() {
		c.scanned.End()
	}
	return coverage, nil
}

// name is what the total is given for.
func (c *counting) name() string {
	var names []string
	for _, source := range c.sources {
		names = append(names, source.Trail.Name())
	}
	if len(c.args.Paths) == 1 && len(names) > 1 {
		return c.args.Paths[0].Value
	}
	return strings.Join(names, ",")
}

// listsFiles reports whether each file gets lines of its own.
func (c *counting) listsFiles() bool {
	return len(c.args.Paths) > 0 && c.out.Format == "" && !c.args.HasClauses()
}

// visit follows the count from file to file. The original's COUNT tells of each fault where it lies; a question has its coverage.
func (c *counting) visit(chunk *trail.Chunk, parts []overview.FilePart) error {
	for _, part := range parts {
		if err := c.enterFile(part.Records[0].Seqno); err != nil {
			return err
		}
		c.scanned.Add(part.Records)
		c.selected += part.Selected
	}
	for _, d := range []*trail.Damage{chunk.Damage, chunk.Unfinished} {
		// A missing file is reported under the one before it, and so is damage in a neighbouring file that the scan read on into.
		if d != nil && d.Kind != trail.MissingFile && c.hasFile(d.Seqno) {
			if err := c.enterFile(d.Seqno); err != nil {
				return err
			}
		}
		switch {
		case d == nil || !c.args.isClassic():
		case d == chunk.Unfinished:
			c.NoteUnfinishedAgain(d)
		case c.args.mayBeAbsent(d):
			c.Note("%s", d)
		default:
			c.damage.Add(d)
		}
	}
	return c.out.Err()
}

func (c *counting) hasFile(seqno int) bool {
	_, err := c.trail.Path(seqno) // which also finds a file that has appeared since
	return err == nil
}

// enterFile ends the file being counted and starts the one with that number, unless they are the same.
func (c *counting) enterFile(seqno int) (err error) {
	if c.path != "" && seqno == c.seqno {
		return nil
	}
	c.leaveFile()
	if c.path, err = c.trail.Path(seqno); err != nil {
		return err
	}
	c.seqno = seqno
	c.files++
	if c.listsFiles() && c.args.To == nil {
		c.Reply("Current LogTrail is %s ", c.path)
	}
	return nil
}

func (c *counting) leaveFile() {
	if c.path != "" && c.listsFiles() {
		c.scanned.End()
		printFileCount(c.out.Printer, c.path, c.selected)
		if c.args.To == nil {
			c.Reply("LogTrail %s closed ", c.path)
		}
	}
	c.path, c.selected = "", 0
}

// mayBeAbsent reports whether a file's absence is not a fault of the count: it
// is empty, and so has no records, or lies between files that were named one by one. Nor is a loss that only the headers suggest.
func (a *countArgs) mayBeAbsent(d *trail.Damage) bool {
	isPattern := func(p syntax.Path) bool {
		_, err := os.Stat(p.Value)
		return err != nil
	}
	named := len(a.Paths) > 0
	liesBetween := d.Kind == trail.MissingFile && !slices.ContainsFunc(a.Paths, isPattern)
	isSuggested := a.isClassic() && (d.Kind == trail.EarlyCopy || d.Kind == trail.WrongFile)
	isNoFault := d.Kind == trail.EmptyFile || liesBetween || isSuggested
	return named && isNoFault
}

// cover ends a question, with a remark in place of an error for each file that may be absent.
func (a *countArgs) cover(q *call.Question, coverage trail.Coverage) error {
	listed := coverage.Damage
	coverage.Damage = nil
	for _, d := range listed {
		if a.mayBeAbsent(d) {
			q.Remark("%s", d)
			coverage.Damaged--
		} else {
			coverage.Damage = append(coverage.Damage, d)
		}
	}
	return q.Cover(coverage)
}

func (c *counting) transactionHistory(out call.Report) error {
	settings := c.TransHist
	if settings.N == 0 {
		return nil
	}
	largest := transactions.Largest{N: int(settings.N)}
	for _, source := range c.sources {
		// The count has said what cannot be tested, and what is damaged.
		_, err := transactions.Each(c.Ctx, source, func(tx transactions.Summary) error {
			tx.Bytes += recordOverhead * tx.Records
			if tx.Records >= settings.Records || tx.Bytes >= settings.Bytes {
				largest.Offer(tx)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	printTransactionHistory(out.Printer, largest.Sorted(), settings.Records, settings.Bytes)
	return nil
}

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

func countCommands() []call.Command {
	return []call.Command{{
		Names: "COUNT", Run: call.Browsing(runCount), Takes: call.Paths | call.Tables | call.Clauses,
		Usage: []string{"COUNT [DETAIL] [START time] [END time] [INTERVAL minutes] [path ...]", "  [FILE table] [clause ...] " + call.ReportUsage,
			"COUNT BY column [, column] [TOP n] [path ...] [clause ...]", "  " + call.ReportUsage},
		Summary: "counts records from the cursor to the end, or in the files named", Example: "COUNT DETAIL dirdat/aa*",
		Help: "DETAIL adds a block for each table; as CSV, that is the sheet for load balancing. Intervals start at START, or at midnight. " +
			"With a clause, BY, AS or TO it is a question.\n" +
			"BY gives the commonest values, 20 by default, of columns or of anything else that WHERE can read, such as @TABLE. Past 2 million different values it refuses.",
	}}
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

// isOriginals reports whether this is the original's COUNT. That goes on after a mistake, and scripts parse all that it prints.
func (a *countArgs) isOriginals() bool {
	return a.By == nil && !a.HasClauses() && a.Destination == call.Destination{}
}

// counting is one run of COUNT, but for COUNT BY.
type counting struct {
	*call.Call
	args    *countArgs
	sources []trail.Selection
	// origin is where slices are counted from, if START says so.
	origin  trail.Timestamp
	damage  call.DamageReport
	scanned call.Scanned
	out     call.Report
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
		run.origin, _ = c.Timestamp(args.Start) // countOptions has checked it
	}
	if args.isOriginals() {
		return run.countFromCursor(c.Cursor, asking)
	}
	return run.ask(asking)
}

// countOptions returns START, END and FILE as a filter.
func countOptions(c *call.Browser, args *countArgs) (filter.Filter, error) {
	options := filter.Filter{Include: filter.List{Match: filter.MatchAll}}
	for _, table := range args.Tables {
		options.Add(&options.Include, 0, filter.Table(table.Text))
	}
	add := func(typed *syntax.Time, bound func(filter.Time) filter.Criterion) error {
		if typed == nil {
			return nil
		}
		criterion, err := c.TimeBound(typed, bound)
		options.Add(&options.Include, 0, criterion)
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
		if counts.Total.Records == 0 {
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
	return q.Report(c.args.Destination, q.Files(), func(out call.Report) error {
		_, coverage, err := c.count(out)
		if err != nil {
			return err
		}
		return q.Cover(withoutAbsentFiles(coverage, c.args))
	})
}

// isDetailed reports whether the tables are listed. The switch DETAIL is for text alone.
func (c *counting) isDetailed() bool {
	return c.args.Detail || c.out.Format == "" && c.Display.Detail != render.Off
}

// newCounter returns a counter that works out just what this form of COUNT shows.
func (c *counting) newCounter() (*overview.Counter, error) {
	counter := &overview.Counter{Events: c, Decoding: c.Decoding}
	switch {
	case c.out.Format == "":
		counter.Changes = c.args.HasClauses()
	case c.isDetailed() && c.args.Interval == nil:
		counter.ChangesByTable = c.out.Format == tabular.JSON // the balancing sheet has records alone
	default:
		counter.Changes = true
	}
	if c.args.Interval == nil {
		return counter, nil
	}
	origin := c.origin.Time().In(c.Zone)
	if c.origin == 0 {
		origin = c.FirstMidnight(c.sources[0])
	}
	counter.Slicing = &overview.Slicing{Origin: origin, Length: time.Duration(c.args.Interval.Value) * time.Minute}
	return counter, text.CheckZone(c.Zone)
}

// count reads the sources, and writes the report.
func (c *counting) count(out call.Report) (*overview.Counts, trail.Coverage, error) {
	c.out = out
	var coverage trail.Coverage
	counter, err := c.newCounter()
	if err != nil {
		return nil, coverage, err
	}
	for _, source := range c.sources {
		covered, err := counter.Count(c.Ctx, source)
		if err != nil {
			return nil, coverage, err
		}
		coverage.Add(covered)
	}
	if !c.listsFiles() {
		c.scanned.End()
	}
	counts := counter.Counts()
	if out.Format != "" {
		return counts, coverage, writeCounts(out, counts, c.isDetailed(), c.args.Interval != nil)
	}
	if !c.listsFiles() || counts.Files > 1 {
		printFileCount(out.Printer, c.name(), counts.Total.Records)
	}
	printCounts(out.Printer, counts, c.isDetailed(), c.Filter.Active() && !c.args.HasClauses())
	if c.args.HasClauses() {
		out.Heading("That is %s", text.Count(counts.Total.Changes, "change"))
	}
	return counts, coverage, c.transactionHistory(out)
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

// StartFile and the four after it implement overview.Events.
func (c *counting) StartFile(path string) {
	if c.listsFiles() && c.args.To == nil {
		c.Reply("Current LogTrail is %s ", path)
	}
}

func (c *counting) Read(records []trail.Record) { c.scanned.Add(records) }

// Damaged and Unfinished are for the original's COUNT, which tells of each where it lies. A question has its coverage.
func (c *counting) Damaged(d *trail.Damage) {
	switch {
	case c.args.mayBeAbsent(d):
		c.Note("%s", d)
	case c.args.isOriginals():
		c.damage.Add(d)
	}
}

func (c *counting) Unfinished(d *trail.Damage) {
	if c.args.isOriginals() {
		c.NoteUnfinishedAgain(d)
	}
}

func (c *counting) EndFile(path string, records int64) error {
	if c.listsFiles() {
		c.scanned.End()
		printFileCount(c.out.Printer, path, records)
		if c.args.To == nil {
			c.Reply("LogTrail %s closed ", path)
		}
	}
	return c.out.Err()
}

// mayBeAbsent reports whether a file's absence is not a fault of the count: it
// is empty, and so has no records, or lies between files that were named one by one.
func (a *countArgs) mayBeAbsent(d *trail.Damage) bool {
	isPattern := func(p syntax.Path) bool {
		_, err := os.Stat(p.Value)
		return err != nil
	}
	named := len(a.Paths) > 0
	liesBetween := d.Kind == trail.MissingFile && !slices.ContainsFunc(a.Paths, isPattern)
	return named && (d.Kind == trail.EmptyFile || liesBetween)
}

func withoutAbsentFiles(coverage trail.Coverage, args *countArgs) trail.Coverage {
	listed := len(coverage.Damage)
	coverage.Damage = slices.DeleteFunc(coverage.Damage, args.mayBeAbsent)
	coverage.Damaged -= listed - len(coverage.Damage)
	return coverage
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

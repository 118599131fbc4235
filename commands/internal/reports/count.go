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
	Detail   bool            `parser:"( @'DETAIL' 'ON'?"`
	Start    *syntax.Time    `parser:"| ('START' | 'STARTTIME') @@"`
	End      *syntax.Time    `parser:"| ('END' | 'ENDTIME') @@"`
	Interval *syntax.Number  `parser:"| ('INT' | 'INTERVAL') @@"`
	Tables   []syntax.Table  `parser:"| ('FILE' | 'FILENAME') @@"`
	By       *syntax.Columns `parser:"| 'BY' @@"`
	Top      *syntax.Number  `parser:"| 'TOP' @@"`
	call.Destination
	syntax.Scope
	Paths []syntax.Path `parser:"| ',' | ('LOG' | 'LOGTRAIL') @@ | @@ )*"`
}

// isOriginals reports whether this is the original's COUNT. That goes on after a mistake, and scripts parse all that it prints.
func (a *countArgs) isOriginals() bool {
	return a.By == nil && a.IsEmpty() && a.Destination == call.Destination{}
}

// countJob is one run of COUNT, but for COUNT BY.
type countJob struct {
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
	job := &countJob{Call: c.Call, args: args, damage: c.NewDamageReport()}
	if args.Start != nil {
		job.origin, _ = c.Timestamp(args.Start) // countOptions has checked it
	}
	if args.isOriginals() {
		return job.countFromCursor(c.Cursor, asking)
	}
	return job.ask(asking)
}

// countOptions returns START, END and FILE as a filter.
func countOptions(c *call.Browser, args *countArgs) (filter.Filter, error) {
	options := filter.Filter{Include: filter.List{Match: filter.MatchAll}}
	for _, table := range args.Tables {
		options.Add(&options.Include, 0, filter.Table(table.TablePattern))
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
func (j *countJob) countFromCursor(cursor trail.Cursor, a call.Asking) error {
	for _, t := range a.Trails {
		j.sources = append(j.sources, trail.All(t))
	}
	if j.sources == nil {
		j.sources = []trail.Selection{{Trail: j.Trail, From: cursor.After()}}
	}
	j.ExpectPasses(1, j.sources...)
	program, err := j.Compile(filter.Options{EachRecord: true}, j.sources, a.Narrower)
	if err != nil {
		return err
	}
	if first := j.sources[0]; j.Script == nil && !first.IsFromStart() {
		j.Note("from the cursor at %s on; COUNT FROM FIRST counts all changes", first.From.Position)
	}
	j.scanned = j.NewScanned()
	return j.Report(call.Destination{}, nil, func(out call.Report) error {
		counts, coverage, err := j.count(out)
		if err != nil {
			return err
		}
		if counts.Total.Records == 0 {
			j.NoteNoTable(program, call.TrailsOf(j.sources...)...)
		}
		j.NoteUntested(coverage.Untested)
		return j.damage.Err()
	})
}

func (j *countJob) ask(a call.Asking) error {
	if !a.Scope.IsEmpty() {
		a.Narrower.Where = filter.OnlyChanges()
	}
	q, err := j.Ask(a)
	if err != nil {
		return err
	}
	j.sources = q.Selections
	return q.Report(j.args.Destination, q.Files(), func(out call.Report) error {
		_, coverage, err := j.count(out)
		if err != nil {
			return err
		}
		return q.Cover(withoutAbsentFiles(coverage, j.args))
	})
}

// count reads the sources, and writes the report.
func (j *countJob) count(out call.Report) (*overview.Counts, trail.Coverage, error) {
	j.out = out
	detail := j.args.Detail || out.Format == "" && j.Display.Detail != render.Off
	counter := newCounter(out.Format, detail && j.args.Interval == nil)
	counter.Changes = counter.Changes || out.Format == "" && !j.args.IsEmpty()
	counter.Events, counter.Decoding = j, j.Decoding
	var coverage trail.Coverage
	if j.args.Interval != nil {
		if err := text.CheckZone(j.Zone); err != nil {
			return nil, coverage, err
		}
		origin := j.origin.Time().In(j.Zone)
		if j.origin == 0 {
			origin = j.FirstMidnight(j.sources[0])
		}
		counter.Slicing = &overview.Slicing{Origin: origin, Length: time.Duration(j.args.Interval.Value) * time.Minute}
	}
	for _, source := range j.sources {
		covered, err := counter.Count(j.Ctx, source)
		if err != nil {
			return nil, coverage, err
		}
		coverage.Add(covered)
	}
	if !j.listsFiles() {
		j.scanned.End()
	}
	counts := counter.Counts()
	if out.Format != "" {
		return counts, coverage, writeCounts(out, counts, detail, j.args.Interval != nil)
	}
	if !j.listsFiles() || counts.Files > 1 {
		printFileCount(out.Printer, j.name(), counts.Total.Records)
	}
	printCounts(out.Printer, counts, detail, j.Filter.Active() && j.args.IsEmpty())
	if !j.args.IsEmpty() {
		out.Heading("That is %s", text.Count(counts.Changes, "change"))
	}
	return counts, coverage, j.transactionHistory(out)
}

// name is what the total is given for.
func (j *countJob) name() string {
	var names []string
	for _, source := range j.sources {
		names = append(names, source.Trail.Name())
	}
	if len(j.args.Paths) == 1 && len(names) > 1 {
		return j.args.Paths[0].Value
	}
	return strings.Join(names, ",")
}

// listsFiles reports whether each file gets lines of its own.
func (j *countJob) listsFiles() bool {
	return len(j.args.Paths) > 0 && j.out.Format == "" && j.args.IsEmpty()
}

// StartFile and the four after it implement overview.Events.
func (j *countJob) StartFile(path string) {
	if j.listsFiles() && j.args.To == nil {
		j.Reply("Current LogTrail is %s ", path)
	}
}

func (j *countJob) Read(records []trail.Record) { j.scanned.Add(records) }

// Damaged and Unfinished are for the original's COUNT, which tells of each where it lies. A question has its coverage.
func (j *countJob) Damaged(d *trail.Damage) {
	switch {
	case j.args.mayBeAbsent(d):
		j.Note("%s", d)
	case j.args.isOriginals():
		j.damage.Add(d)
	}
}

func (j *countJob) Unfinished(d *trail.Damage) {
	if j.args.isOriginals() {
		j.NoteUnfinishedAgain(d)
	}
}

func (j *countJob) EndFile(path string, records int64) error {
	if j.listsFiles() {
		j.scanned.End()
		printFileCount(j.out.Printer, path, records)
		if j.args.To == nil {
			j.Reply("LogTrail %s closed ", path)
		}
	}
	return j.out.Err()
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

func (j *countJob) transactionHistory(out call.Report) error {
	settings := j.TransHist
	if settings.N == 0 {
		return nil
	}
	largest := transactions.Largest{N: int(settings.N)}
	for _, source := range j.sources {
		// The count has said what cannot be tested, and what is damaged.
		listing := transactions.Listing{Selection: source, Damaged: func(*trail.Damage) error { return nil }}
		err := listing.Each(j.Ctx, func(tx transactions.Summary) error {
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

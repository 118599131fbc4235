package reports

import (
	"cmp"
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
		Names: "COUNT", Run: call.With(runCount), Takes: call.Paths | call.Tables,
		Usage: []string{"COUNT [DETAIL] [START time] [END time] [INTERVAL minutes] [path ...]", "  [FILE table] " + call.ReportUsage,
			"COUNT BY column [, column] [TOP n] [path ...] " + call.ReportUsage},
		Summary: "counts records from the cursor to the end, or in the files named", Example: "COUNT DETAIL dirdat/aa*",
		Help: "DETAIL adds a block for each table; as CSV, that is the sheet for load balancing. Intervals start at START, or at midnight. " +
			"If it meets damage, it reports that, counts the rest, and fails.\n" +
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
	Paths []syntax.Path `parser:"| ',' | ('LOG' | 'LOGTRAIL') @@ | @@ )*"`
}

// countJob is one run of COUNT.
type countJob struct {
	*call.Call
	args    *countArgs
	sources []trail.Selection
	program *filter.Program
	damage  call.DamageReport
	scanned call.Scanned
	out     call.Report
}

func runCount(c *call.Call, args *countArgs) (err error) {
	job := &countJob{Call: c, args: args, damage: c.NewDamageReport(), scanned: c.NewScanned()}
	if job.sources, err = c.Sources(syntax.Paths(args.Paths), c.Cursor.After()); err != nil {
		return err
	}
	// The original's COUNT goes on after a mistake, and scripts parse all that it prints.
	isOriginals := args.By == nil && args.Destination == call.Destination{}
	check := c.Script.CheckMistakeAndSearch
	if len(args.Paths) > 0 { // the cursor does not matter
		check = c.Script.CheckMistake
	}
	if err := check("COUNT"); err != nil && !isOriginals {
		return err
	}
	if args.By != nil {
		return job.countBy()
	} else if args.Top != nil {
		return syntax.Errorf(`"TOP" needs BY`)
	}
	if err := cmp.Or(args.Interval.Within(1, call.MaxSliceMinutes), job.compileFilter(filter.Options{EachRecord: true})); err != nil {
		return err
	}
	if !isOriginals {
		c.NotePurged(job.program, call.TrailsOf(job.sources...))
	}
	if c.Script == nil || !isOriginals || c.ListedFrom != nil && *c.ListedFrom != c.Cursor.Position {
		c.NoteStart(job.sources[0])
	}
	return c.Report(args.Destination, call.SourcePaths(job.sources...), job.run)
}

// compileFilter joins START, END and FILE to the session's filter.
func (j *countJob) compileFilter(how filter.Options) (err error) {
	options := filter.Filter{Include: filter.List{Match: filter.MatchAll}}
	for _, table := range j.args.Tables {
		options.Add(&options.Include, 0, filter.Table(table.TablePattern))
	}
	add := func(typed *syntax.Time, bound func(filter.Time) filter.Criterion) error {
		if typed == nil {
			return nil
		}
		criterion, err := j.TimeBound(typed, bound)
		options.Add(&options.Include, 0, criterion)
		return err
	}
	if err = cmp.Or(add(j.args.Start, filter.From), add(j.args.End, filter.Until)); err == nil {
		j.program, err = j.Compile(how, j.Filter, call.TrailsOf(j.sources...), options)
	}
	return err
}

func (j *countJob) run(out call.Report) error {
	detail := j.args.Detail || j.Display.Detail != render.Off
	counter := newCounter(out.Format, detail && j.args.Interval == nil)
	counter.Events, counter.Decoding = j, j.Decoding
	if j.out = out; j.args.Interval != nil {
		if err := text.CheckZone(j.Zone); err != nil {
			return err
		}
		counter.Slicing = &overview.Slicing{Origin: j.origin().Time().In(j.Zone), Length: time.Duration(j.args.Interval.Value) * time.Minute}
	}
	var doubts trail.Coverage
	for _, source := range j.sources {
		source.Filter = j.program.Filter()
		covered, err := counter.Count(j.Ctx, source)
		if err != nil {
			return err
		}
		doubts.Add(trail.Coverage{Untested: covered.Untested}) // the rest has been told as it was met
	}
	if !j.listsFiles() {
		j.scanned.End()
	}
	if err := j.Cover(doubts); err != nil {
		return err
	}
	counts := counter.Counts()
	if out.Format != "" {
		return cmp.Or(writeCounts(out, counts, detail, j.args.Interval != nil), j.damage.Err())
	}
	if len(j.args.Paths) == 0 || counts.Files > 1 {
		printFileCount(out.Printer, j.name(), counts.Total.Records)
	}
	printCounts(out.Printer, counts, detail, j.Filter.Active())
	return cmp.Or(j.transactionHistory(out), j.damage.Err())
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
func (j *countJob) listsFiles() bool { return len(j.args.Paths) > 0 && j.out.Format == "" }

// StartFile and the four after it implement overview.Events.
func (j *countJob) StartFile(path string) {
	if j.listsFiles() && j.args.To == nil {
		j.Reply("Current LogTrail is %s ", path)
	}
}

func (j *countJob) Read(records []trail.Record) {
	if j.out.Format == "" {
		j.scanned.Add(records)
	}
}

func (j *countJob) Damaged(d *trail.Damage) {
	if j.mayBeAbsent(d) {
		j.Note("%s", d)
	} else {
		j.damage.Add(d)
	}
}

func (j *countJob) Unfinished(d *trail.Damage) { j.NoteUnfinishedAgain(d) }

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
func (j *countJob) mayBeAbsent(d *trail.Damage) bool {
	isPattern := func(p syntax.Path) bool {
		_, err := os.Stat(p.Value)
		return err != nil
	}
	named := len(j.args.Paths) > 0
	return named && (d.Kind == trail.EmptyFile || d.Kind == trail.MissingFile && !slices.ContainsFunc(j.args.Paths, isPattern))
}

// origin returns where slices are counted from: START, or else midnight before the first change.
func (j *countJob) origin() trail.Timestamp {
	if j.args.Start != nil {
		at, _ := j.Timestamp(j.args.Start) // compileFilter has checked it
		return at
	}
	return trail.TimestampOf(j.FirstMidnight(j.sources[0]))
}

func (j *countJob) transactionHistory(out call.Report) error {
	settings := j.TransHist
	if settings.N == 0 {
		return nil
	}
	largest := transactions.Largest{N: int(settings.N)}
	for _, source := range j.sources {
		// The count has said what cannot be tested, and what is damaged.
		source.Filter = j.program.Filter()
		source.Need, source.NewSelector = j.program.Need(), func() trail.Selector { return j.program.Matcher().Selector() }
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

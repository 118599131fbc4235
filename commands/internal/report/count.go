package report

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
	"logdump/trail/analyze"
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
}

func runCount(c *call.Call, args *countArgs) (err error) {
	job := &countJob{Call: c, args: args, damage: c.NewDamageReport()}
	if job.sources, err = c.Sources(syntax.Paths(args.Paths), c.Cursor.After()); err != nil {
		return err
	}
	if args.By != nil {
		return job.countBy()
	} else if args.Top != nil {
		return syntax.Errorf(`"TOP" needs BY`)
	}
	const tenYears = 10 * 366 * 24 * 60
	if err := cmp.Or(args.Interval.Within(1, tenYears), job.compileFilter(filter.Options{EachRecord: true})); err != nil {
		return err
	}
	c.NoteStart(job.sources[0])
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

func (j *countJob) newSelector() trail.Selector { return j.NewMatcher(j.program).Selector() }

func (j *countJob) run(out call.Report) error {
	counter := analyze.Counter{
		NewSelector: j.newSelector,
		FileDone:    func(f analyze.FileCount) error { return j.fileDone(out, f) },
	}
	if j.args.Interval != nil {
		counter.Interval, counter.Origin = time.Duration(j.args.Interval.Value)*time.Minute, j.origin()
	}
	for _, source := range j.sources {
		if err := counter.Count(j.Ctx, source.Trail, source.From); err != nil {
			return err
		}
	}
	counts, detail := counter.Counts(), j.args.Detail || j.Display.Detail != render.Off
	if out.Format != "" {
		return cmp.Or(writeCounts(out, counts, detail, j.args.Interval != nil), j.damage.Err())
	}
	if len(j.args.Paths) == 0 || counts.Files > 1 {
		out.FileCount(j.name(), counts.Total.Records)
	}
	out.Counts(counts, detail, j.Filter.Active())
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

func (j *countJob) fileDone(out call.Report, f analyze.FileCount) error {
	listed := len(j.args.Paths) > 0 && out.Format == ""
	if listed && j.args.To == nil {
		j.Reply("Current LogTrail is %s ", f.Path)
		defer j.Reply("LogTrail %s closed ", f.Path)
	}
	f.Damages.First = slices.DeleteFunc(f.Damages.First, func(d *trail.Damage) bool {
		excused := j.mayBeAbsent(d)
		if excused {
			f.Damages.Count--
			j.Note("%s", d)
		}
		return excused
	})
	j.damage.AddAll(f.Damages)
	j.NoteUnfinishedAgain(f.Unfinished)
	if listed {
		out.FileCount(f.Path, f.Records)
	}
	return out.Err()
}

// mayBeAbsent reports whether a file's absence is no fault of the count: it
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
	r := j.sources[0].Trail.Reader(j.Ctx, j.sources[0].From)
	defer r.Close()
	first, ok := call.NearestChangeTime(r, false)
	if !ok {
		first = trail.UnixEpoch
	}
	year, month, day := first.Time().In(j.Zone).Date()
	return trail.TimestampOf(time.Date(year, month, day, 0, 0, 0, 0, j.Zone))
}

func (j *countJob) transactionHistory(out call.Report) error {
	settings := j.History
	if settings.N == 0 {
		return nil
	}
	largest := analyze.Largest{N: int(settings.N)}
	listing := analyze.Listing{
		Selector: j.program.Matcher().Selector(),           // the count has said what cannot be tested
		Damaged:  func(*trail.Damage) error { return nil }, // and what is damaged
		Each: func(tx analyze.Summary) error {
			tx.Bytes += render.RecordOverhead * tx.Records
			if tx.Records >= settings.Records || tx.Bytes >= settings.Bytes {
				largest.Offer(tx)
			}
			return nil
		},
	}
	for _, source := range j.sources {
		if _, err := listing.Run(j.Ctx, source.Trail, source.From); err != nil {
			return err
		}
	}
	out.TransactionHistory(largest.Sorted(), settings.Records, settings.Bytes)
	return nil
}

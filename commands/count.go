package commands

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/analyze"
)

// historySettings is TRANSHIST and its limits.
type historySettings struct{ n, records, bytes int64 }

type countArgs struct {
	Detail   bool            `parser:"( @'DETAIL' 'ON'?"`
	Start    *syntax.Time    `parser:"| ('START' | 'STARTTIME') @@"`
	End      *syntax.Time    `parser:"| ('END' | 'ENDTIME') @@"`
	Interval *syntax.Number  `parser:"| ('INT' | 'INTERVAL') @@"`
	Tables   []syntax.Table  `parser:"| ('FILE' | 'FILENAME') @@"`
	By       *syntax.Columns `parser:"| 'BY' @@"`
	Top      *syntax.Number  `parser:"| 'TOP' @@"`
	destination
	Paths []syntax.Path `parser:"| ',' | ('LOG' | 'LOGTRAIL') @@ | @@ )*"`
}

// countJob is one run of COUNT.
type countJob struct {
	*Session
	args    *countArgs
	sources []analyze.Source
	program *filter.Program
	damage  damageReport
}

func (s *Session) count(args *countArgs) (err error) {
	job := &countJob{Session: s, args: args, damage: damageReport{Session: s}}
	if job.sources, err = s.sources(syntax.Paths(args.Paths), s.cursor.After()); err != nil {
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
	s.remindOfCursor(job.sources[0])
	return s.report(args.destination, sourcePaths(job.sources...), job.run)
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
		criterion, err := j.timeBound(typed, bound)
		options.Add(&options.Include, 0, criterion)
		return err
	}
	if err = cmp.Or(add(j.args.Start, filter.From), add(j.args.End, filter.Until)); err == nil {
		j.program, err = j.compile(how, j.filter, trailsOf(j.sources...), options)
	}
	return err
}

func (j *countJob) newSelector() trail.Selector { return j.newMatcher(j.program).Selector() }

func (j *countJob) run(out report) error {
	counter := analyze.Counter{
		NewSelector: j.newSelector,
		FileDone:    func(f analyze.FileCount) error { return j.fileDone(out, f) },
	}
	if j.args.Interval != nil {
		counter.Interval, counter.Origin = time.Duration(j.args.Interval.Value)*time.Minute, j.origin()
	}
	for _, source := range j.sources {
		if err := counter.Count(j.ctx, source.Trail, source.From); err != nil {
			return err
		}
	}
	counts, detail := counter.Counts(), j.args.Detail || j.display.Detail != render.Off
	if out.format != "" {
		return cmp.Or(writeCounts(out, counts, detail, j.args.Interval != nil), j.damage.result())
	}
	if len(j.args.Paths) == 0 || counts.Files > 1 {
		out.FileCount(j.name(), counts.Total.Records)
	}
	out.Counts(counts, detail, j.filter.Active())
	return cmp.Or(j.transactionHistory(out), j.damage.result())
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

func (j *countJob) fileDone(out report, f analyze.FileCount) error {
	listed := len(j.args.Paths) > 0 && out.format == ""
	if listed && j.args.To == nil {
		j.reply("Current LogTrail is %s ", f.Path)
		defer j.reply("LogTrail %s closed ", f.Path)
	}
	f.Damages.First = slices.DeleteFunc(f.Damages.First, func(d *trail.Damage) bool {
		excused := j.mayBeAbsent(d)
		if excused {
			f.Damages.Count--
			j.note("%s", d)
		}
		return excused
	})
	j.damage.addAll(f.Damages)
	if f.Unfinished != nil {
		j.mentioned.RBA = trail.NoRBA // a count is short by it every time
		j.mentionUnfinished(f.Unfinished)
	}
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
		at, _ := j.timestamp(j.args.Start) // compileFilter has checked it
		return at
	}
	r := j.sources[0].Trail.Reader(j.ctx, j.sources[0].From)
	defer r.Close()
	first, ok := nearestChangeTime(r, false)
	if !ok {
		first = trail.UnixEpoch
	}
	year, month, day := first.Time().In(j.zone).Date()
	return trail.TimestampOf(time.Date(year, month, day, 0, 0, 0, 0, j.zone))
}

func (j *countJob) transactionHistory(out report) error {
	settings := j.largest
	if settings.n == 0 {
		return nil
	}
	largest := analyze.Largest{N: int(settings.n)}
	counted := j.line.matchers
	defer func() { j.line.matchers = counted }() // the count has said what cannot be tested
	listing := analyze.Listing{
		Selector: j.newSelector(),
		Damaged:  func(*trail.Damage) error { return nil }, // and what is damaged
		Each: func(tx analyze.Summary) error {
			tx.Bytes += render.RecordOverhead * tx.Records
			if tx.Records >= settings.records || tx.Bytes >= settings.bytes {
				largest.Offer(tx)
			}
			return nil
		},
	}
	for _, source := range j.sources {
		if _, err := listing.Run(j.ctx, source.Trail, source.From); err != nil {
			return err
		}
	}
	out.TransactionHistory(largest.Sorted(), settings.records, settings.bytes)
	return nil
}

package reports

import (
	"cmp"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/countby"
	"logdump/filter/where"
	"logdump/trail"
)

// defaultTop is how many values COUNT BY shows unless TOP is typed.
const defaultTop = 20

// countBy is COUNT with BY.
func (j *countJob) countBy() error {
	args := j.args
	if args.Detail || args.Interval != nil {
		return syntax.Errorf("BY cannot be combined with DETAIL or INTERVAL; to count by table, add @TABLE")
	}
	operands, err := where.Operands(args.By.Text, j.WhereEnvironment())
	if err = cmp.Or(err, args.Top.Within(1, countby.MaxValues)); err != nil {
		return err
	}
	options := filter.Options{NotesAbandoned: true}
	var headings []string
	for _, o := range operands {
		options.Reads, headings = append(options.Reads, o.Operand), append(headings, o.Text)
	}
	if _, err := j.Compile(options, filter.Filter{}, call.TrailsOf(j.sources...)); err != nil {
		return where.Locate(err, args.By.Text)
	}
	if err := j.compileFilter(options); err != nil {
		return err
	}
	j.NoteStart(j.sources[0])
	return j.Report(args.Destination, call.SourcePaths(j.sources...), func(out call.Report) error {
		counter, err := j.countValues()
		if err != nil {
			return err
		}
		groups := counter.Top(int(args.Top.Or(defaultTop)))
		if out.Format == "" {
			printCountBy(out.Printer, headings, groups, counter)
			return cmp.Or(out.Err(), j.damage.Err())
		}
		return cmp.Or(writeGroups(out, groups), j.damage.Err())
	})
}

func (j *countJob) countValues() (*countby.Counter, error) {
	counter := new(countby.Counter)
	newMatcher := func() *filter.Matcher { return j.NewMatcher(j.program) }
	for _, source := range j.sources {
		scan := trail.Scan{Trail: source.Trail, From: source.From, Need: j.program.Need()}
		err := counter.Count(j.Ctx, scan, newMatcher, func(c *trail.Chunk) {
			if c.Damage != nil {
				j.Damaged(c.Damage)
			}
			j.Unfinished(c.Unfinished)
		})
		if err != nil {
			return nil, err
		}
	}
	return counter, nil
}

func writeGroups(out call.Report, groups []countby.Group) error {
	s := out.Sheet("values", "records", "bytes")
	for _, g := range groups {
		if err := s.Values(g.Values).Int(g.Records).Int(g.Bytes).End(); err != nil {
			return err
		}
	}
	return s.Err()
}

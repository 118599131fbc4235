package commands

import (
	"cmp"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/countby"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/sheet"
)

// defaultTop is how many values COUNT BY shows unless TOP is typed.
const defaultTop = 20

// countBy is COUNT with BY.
func (j *countJob) countBy() error {
	args := j.args
	if args.Detail || args.Interval != nil {
		return syntax.Errorf("BY cannot be combined with DETAIL or INTERVAL; to count by table, add @TABLE")
	}
	operands, err := where.Operands(args.By.Text, j.whereEnvironment())
	if err = cmp.Or(err, args.Top.Within(1, countby.MaxValues)); err != nil {
		return err
	}
	var options filter.Options
	var headings []string
	for _, o := range operands {
		options.Reads, headings = append(options.Reads, o.Operand), append(headings, o.Text)
	}
	if _, err := j.compile(options, filter.Filter{}, trailsOf(j.sources...)); err != nil {
		return where.Locate(err, args.By.Text)
	}
	if err := j.compileFilter(options); err != nil {
		return err
	}
	j.remindOfCursor(j.sources[0])
	return j.report(args.destination, sourcePaths(j.sources...), func(out report) error {
		counter, err := j.countValues()
		if err != nil {
			return err
		}
		groups := counter.Top(int(args.Top.Or(defaultTop)))
		if out.format == "" {
			out.Commonest(headings, groups, counter)
			return cmp.Or(out.Err(), j.damage.result())
		}
		return cmp.Or(writeGroups(out, groups), j.damage.result())
	})
}

func (j *countJob) countValues() (*countby.Counter, error) {
	counter := new(countby.Counter)
	newMatcher := func() *filter.Matcher { return j.newMatcher(j.program) }
	for _, source := range j.sources {
		scan := trail.Scan{Trail: source.Trail, From: source.From, Need: j.program.Need()}
		err := counter.Count(j.ctx, scan, newMatcher, func(c *trail.Chunk) {
			if c.Damage != nil && j.mayBeAbsent(c.Damage) {
				j.note("%s", c.Damage)
			} else if c.Damage != nil {
				j.damage.add(c.Damage)
			}
			j.mentionUnfinished(c.Unfinished)
		})
		if err != nil {
			return nil, err
		}
	}
	return counter, nil
}

func writeGroups(out report, groups []countby.Group) error {
	s := sheet.New(out.out, sheet.Format(out.format), "values", "records", "bytes")
	for _, g := range groups {
		s.List(func() {
			for _, v := range g.Values {
				s.Value(v)
			}
		})
		if err := s.Int(g.Records).Int(g.Bytes).End(); err != nil {
			return err
		}
	}
	return s.Err()
}

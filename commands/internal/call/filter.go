package call

import (
	"errors"
	"io"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
)

// Compile returns the program for a command, once it has checked what the filters name against the trails.
func (c *Call) Compile(options filter.Options, f filter.Filter, trails []*trail.Trail, narrower ...filter.Filter) (*filter.Program, error) {
	program, err := c.checked(options, f, trails, narrower...)
	if err == nil && !options.EachRecord { // nothing is added to what the original's NEXT and COUNT print
		c.NotePurged(program, trails)
		c.slips = func() []string {
			notes := program.Misspelt(trails...)
			if doubt := f.Unambiguous(); doubt != nil {
				notes = append(notes, doubt.Error())
			}
			return notes
		}
	}
	return program, err
}

// CheckFilter checks what has just been typed against the open trail, if there is one.
func (c *Call) CheckFilter(f filter.Filter) (err error) {
	if c.Trail != nil {
		_, err = c.checked(filter.Options{}, f, []*trail.Trail{c.Trail})
	}
	return err
}

func (c *Call) checked(options filter.Options, f filter.Filter, trails []*trail.Trail, narrower ...filter.Filter) (*filter.Program, error) {
	options.Decoding = c.Decoding
	program, err := filter.Compile(options, f, narrower...)
	if err != nil {
		return nil, err
	}
	if err = program.Check(c.Ctx, trails...); f.Where != nil {
		err = where.Locate(err, f.Where.Text)
	}
	return program, err
}

// TrailsOf returns the trail of each source.
func TrailsOf(sources ...trail.Selection) (trails []*trail.Trail) {
	for _, source := range sources {
		trails = append(trails, source.Trail)
	}
	return trails
}

// NewMatcher returns a matcher for one goroutine. What it cannot test is reported when the command ends.
func (c *Call) NewMatcher(program *filter.Program) *filter.Matcher {
	m := program.Matcher()
	c.matchers = append(c.matchers, m)
	return m
}

// WhereEnvironment is how a condition reads times and files.
func (c *Call) WhereEnvironment() where.Environment {
	return where.Environment{
		Zone: c.Zone,
		Time: func(text string) (filter.Time, error) {
			typed, err := syntax.ParseTime(text)
			if err != nil {
				return filter.Time{}, errors.New(err.Error()) // WHERE points at it, in place of the usage
			}
			return c.filterTime(typed)
		},
		Values: func(typed string) (values *filter.Values, err error) {
			err = c.ReadText(syntax.Text{Value: typed}.Path(), func(file io.Reader) error {
				values, err = where.ReadValues(file, typed)
				return err
			})
			if err == nil && values.Len() == 0 {
				c.Note("%s holds no values", typed)
			}
			return values, err
		},
	}
}

// ApplyFilter makes the sources select what the filter passes, for a job that reads them once.
func (c *Call) ApplyFilter(sources []trail.Selection) error {
	program, err := c.Compile(filter.Options{}, c.Filter, TrailsOf(sources...))
	if err != nil {
		return err
	}
	for i := range sources {
		sources[i].Need, sources[i].Filter = program.Need(), program.Filter()
		sources[i].NewSelector = func() trail.Selector { return c.NewMatcher(program).Selector() }
	}
	return nil
}

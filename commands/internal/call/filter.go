package call

import (
	"errors"
	"io"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/row"
)

// Compile joins the session's filter and the narrower ones into a program, checks the names in it against
// the trails, and makes it the filter of each selection.
func (c *Call) Compile(options filter.Options, selections []trail.Selection, narrower ...filter.Filter) (*filter.Program, error) {
	program, err := c.compileAndCheck(options, selections, c.Filter, narrower...)
	if err != nil {
		return nil, err
	}
	if program, err = program.Resolve(c.Ctx, selections...); err != nil {
		return nil, err
	}
	for i := range selections {
		selections[i].Filter = program.Filter()
	}
	return program, nil
}

// CheckFilter checks what has just been typed against the open trail, if there is one.
func (c *Call) CheckFilter(f filter.Filter) (err error) {
	if c.Trail != nil {
		_, err = c.compileAndCheck(filter.Options{}, allOf(c.Trail), f)
	}
	return err
}

func (c *Call) compileAndCheck(options filter.Options, selections []trail.Selection, f filter.Filter, narrower ...filter.Filter) (*filter.Program, error) {
	options.Decoding = c.Decoding
	program, err := filter.Compile(options, f, narrower...)
	if err != nil {
		return nil, err
	}
	return program, program.Check(c.Ctx, selections...)
}

// WhereEnvironment is how a condition on the open trail reads times and files.
func (c *Call) WhereEnvironment() where.Environment { return c.whereEnvironment(c.openDays()) }

func (c *Call) openDays() *trailDays {
	if c.Trail == nil {
		return c.daysOf()
	}
	return c.daysOf(c.Trail)
}

func (c *Call) whereEnvironment(days *trailDays) where.Environment {
	return where.Environment{
		Zone: c.Zone,
		Time: func(text string, isEnd bool) (filter.Time, error) {
			typed, err := syntax.ParseTime(text)
			if err != nil {
				return filter.Time{}, err
			}
			if isEnd {
				_, end, err := days.stretch(nil, typed)
				return end, err
			}
			start, _, err := days.stretch(typed, nil)
			return start, err
		},
		Stretch: func(low, high string) (start, end filter.Time, err error) {
			from, errFrom := syntax.ParseTime(low)
			until, errUntil := syntax.ParseTime(high)
			if err := errors.Join(errFrom, errUntil); err != nil {
				return start, end, err
			}
			return days.stretch(from, until)
		},
		Values: c.readValues,
	}
}

func (c *Call) readValues(typed string) (values filter.Values, err error) {
	err = c.ReadText(syntax.Text{Value: typed}.Path(), func(file io.Reader) error {
		values, err = where.ReadValues(file, typed)
		return err
	})
	if err == nil && values.Len() == 0 {
		c.Note("%s holds no values", typed)
	}
	return values, err
}

// cache is what is worked out from the settings and the open trail. It is kept
// until either changes, as a script may send a NEXT for every record.
type cache struct {
	decoder *row.Decoder
	change  row.Change
	filters map[bool]*CursorFilter // the last one compiled, under its filter.Options.EachRecord
}

// Decoder returns a decoder for the command's own goroutine.
func (c *Call) Decoder() *row.Decoder {
	if c.cache.decoder == nil {
		c.cache.decoder = row.NewDecoder(c.Decoding)
	}
	return c.cache.decoder
}

// ScratchChange returns a change to decode into, whose memory serves record after record.
func (c *Call) ScratchChange() *row.Change { return &c.cache.change }

// CursorFilter is a filter compiled for commands that move through the open trail.
type CursorFilter struct {
	*filter.Program
	// Test is for the command's own goroutine.
	Test trail.Test

	// searched is a stretch in which nothing passes.
	searched struct {
		from, to trail.Cursor
		reverse  bool
	}
}

// Searched notes a stretch in which nothing passes, so that NEXT after NEXT does not search it each time.
func (f *CursorFilter) Searched(from, to trail.Cursor, reverse bool) {
	f.searched.from, f.searched.to = from, to
	f.searched.reverse = reverse
}

// SkipSearched returns the end of the stretch that Searched has noted, if that starts at from. Otherwise it returns from.
func (f *CursorFilter) SkipSearched(from trail.Cursor, reverse bool) trail.Cursor {
	if f.searched.from == from && f.searched.reverse == reverse {
		return f.searched.to
	}
	return from
}

// CursorFilter returns the session's filter, or nil if it passes everything.
func (b *Browser) CursorFilter(eachRecord bool) (*CursorFilter, error) {
	if f := b.cache.filters[eachRecord]; f != nil || !b.Filter.Active() {
		return f, nil
	}
	program, err := b.Compile(filter.Options{EachRecord: eachRecord, OnlyShown: true}, allOf(b.Trail))
	if err != nil {
		return nil, err
	}
	f := &CursorFilter{Program: program, Test: program.NewTest()}
	b.cache.filters = map[bool]*CursorFilter{eachRecord: f}
	return f, nil
}

// ClauseFilter returns the session's filter, narrowed by the clauses TABLE and WHERE of a FOLLOW.
func (b *Browser) ClauseFilter(clauses syntax.Clauses) (*CursorFilter, error) {
	conditions, err := b.conditionsOf(clauses, b.openDays())
	if err != nil {
		return nil, err
	}
	program, err := b.Compile(filter.Options{}, allOf(b.Trail), conditions)
	if errors.Is(err, filter.ErrNoTable) {
		b.Note("so far, %v", err)         // the table's first change may be what FOLLOW waits for
		conditions.Where.IsClause = false // so that its tables need not exist
		program, err = b.Compile(filter.Options{}, allOf(b.Trail), conditions)
	}
	if err != nil {
		return nil, err
	}
	return &CursorFilter{Program: program, Test: program.NewTest()}, nil
}

// TableFilter returns a filter that passes the records of some tables, whatever the session's filter.
func (b *Browser) TableFilter(tables string) (*CursorFilter, error) {
	var named filter.Filter
	named.Add(&named.Include, 0, filter.Table(tables))
	program, err := b.compileAndCheck(filter.Options{}, allOf(b.Trail), named)
	if err != nil {
		return nil, err
	}
	return &CursorFilter{Program: program, Test: program.NewTest()}, nil
}

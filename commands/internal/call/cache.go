package call

import (
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
)

// cache is what is worked out from the settings and the open trail. It is kept
// until either changes, as a script may send a NEXT for every record.
type cache struct {
	decoder *row.Decoder
	change  row.Change
	filters map[bool]*CursorFilter // by filter.Options.EachRecord
}

// CursorFilter is a filter compiled for commands that move through the open trail.
type CursorFilter struct {
	*filter.Program
	// Selector is for the command's own goroutine. What its Tally holds is reported when the command ends.
	Selector trail.Selector
	Tally    *filter.Tally

	matcher *filter.Matcher
	// searched is a stretch in which nothing passes.
	searched struct {
		from, to trail.Cursor
		reverse  bool
	}
}

// Searched notes a stretch in which nothing passes, so that NEXT after NEXT does not search it each time.
func (f *CursorFilter) Searched(from, to trail.Cursor, reverse bool) {
	f.searched.from, f.searched.to, f.searched.reverse = from, to, reverse
}

// SkipSearched returns where a search can start in place of from.
func (f *CursorFilter) SkipSearched(from trail.Cursor, reverse bool) trail.Cursor {
	if f.searched.from == from && f.searched.reverse == reverse {
		return f.searched.to
	}
	return from
}

// CursorFilter returns the session's filter, or nil if it passes everything.
func (c *Call) CursorFilter(eachRecord bool) (_ *CursorFilter, err error) {
	if !c.Filter.Active() {
		return nil, nil
	}
	f := c.cache.filters[eachRecord]
	if f != nil {
		c.matchers = append(c.matchers, f.matcher)
	} else if f, err = c.newCursorFilter(filter.Options{EachRecord: eachRecord, NotesAbandoned: !eachRecord}, c.Filter); err == nil {
		c.cache.filters = map[bool]*CursorFilter{eachRecord: f}
	}
	return f, err
}

// TableFilter returns a filter that passes the records of some tables.
func (c *Call) TableFilter(tables filter.TablePattern) (*CursorFilter, error) {
	var named filter.Filter
	named.Add(&named.Include, 0, filter.Table(tables))
	return c.newCursorFilter(filter.Options{}, named)
}

func (c *Call) newCursorFilter(options filter.Options, f filter.Filter) (*CursorFilter, error) {
	program, err := c.Compile(options, f, []*trail.Trail{c.Trail})
	if err != nil {
		return nil, err
	}
	m := c.NewMatcher(program)
	return &CursorFilter{Program: program, Selector: m.Selector(), Tally: &m.Tally, matcher: m}, nil
}

// Selector returns the filter for a walk of the open trail on the command's own goroutine.
func (c *Call) Selector() (trail.Selector, error) {
	f, err := c.CursorFilter(false)
	if f == nil {
		return nil, err
	}
	return f.Selector, nil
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

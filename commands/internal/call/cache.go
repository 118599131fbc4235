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
	filters map[bool]*CursorFilter // by filter.Options.EachRecord
}

// CursorFilter is the filter, compiled for commands that move through the open trail.
type CursorFilter struct {
	*filter.Program
	// Selector is for the command's own goroutine.
	Selector trail.Selector
	// NoMatch is a stretch in which nothing passes, so that it is not searched again.
	NoMatch struct {
		From, To trail.Cursor
		Reverse  bool
	}

	matcher *filter.Matcher
}

// CursorFilter returns the filter, or nil if it passes everything.
func (c *Call) CursorFilter(eachRecord bool) (*CursorFilter, error) {
	if !c.Filter.Active() {
		return nil, nil
	}
	f := c.cache.filters[eachRecord]
	if f == nil {
		program, err := c.Compile(filter.Options{EachRecord: eachRecord}, c.Filter, []*trail.Trail{c.Trail})
		if err != nil {
			return nil, err
		}
		f = &CursorFilter{Program: program, matcher: program.Matcher()}
		f.Selector = f.matcher.Selector()
		c.cache.filters = map[bool]*CursorFilter{eachRecord: f}
	}
	c.matchers = append(c.matchers, f.matcher)
	return f, nil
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

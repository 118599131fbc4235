package reports

import (
	"math"
	"sync/atomic"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// List is LIST as a question. With a clause it gives a line for each of the first n changes, or of all if n is math.MaxInt64.
// With none it gives one for each record, but a filter leaves out what a restart abandoned.
func List(c *call.Call, scope syntax.Scope, n int64) error {
	asking := call.Asking{Scope: scope, Last: new(trail.ByChange)}
	if n != math.MaxInt64 {
		asking.Limit = text.Count(n, "change")
	}
	q, err := c.Ask(asking)
	if err != nil || n == 0 {
		return err
	}
	selection := q.Selection
	if asking.Limit != "" {
		if selection, err = selection.First(q.Ctx, n, trail.ByChange); err != nil {
			return err
		}
		q.CheckEnd(selection)
	}
	l := &lister{Question: q, list: q.Out.NewList(q.Decoder()), shows: (*trail.Record).Selected}
	need := trail.NeedOutcomes
	switch {
	case scope.HasClauses():
		l.shows, l.list.WholeChanges = (*trail.Record).CountsAsChange, true
	case selection.Narrows():
		l.shows = isSelectedAndNotAbandoned
	default:
		need = trail.NeedRecords
	}
	l.widths.Store(new(l.list.ListWidths))
	coverage, err := trail.Read(q.Ctx, selection.Scan(need), l.newWorker, l.merge)
	if err != nil {
		return err
	}
	if !l.hasLines {
		q.Remark("found nothing")
	}
	if l.list.NoDecoder != "" {
		q.Remark("some text is written in hex: %s; %s", l.list.NoDecoder, render.CharsetHint)
	}
	return q.Cover(coverage)
}

func isSelectedAndNotAbandoned(rec *trail.Record) bool {
	return rec.Selected() && (!rec.IsChange() || rec.Transaction().Ending != trail.Abandon)
}

// lister has workers lay out the lines. Columns widen as a list goes on, so workers use
// the latest widths, and a chunk whose widths were out of date is laid out again.
type lister struct {
	*call.Question
	list     *render.List
	shows    func(*trail.Record) bool
	widths   atomic.Pointer[render.ListWidths]
	hasLines bool
}

// listedLines is a chunk's lines, with the widths before and after them.
type listedLines struct {
	text          []byte
	before, after render.ListWidths
	noDecoder     string
}

func (l *lister) newWorker() trail.Work[listedLines] {
	own := l.list.Fork(row.NewDecoder(l.Decoding))
	return func(c *trail.Chunk, lines *listedLines) error {
		lines.text, lines.before = lines.text[:0], *l.widths.Load()
		own.ListWidths, own.NoDecoder = lines.before, ""
		for i := range c.Records {
			if rec := &c.Records[i]; l.shows(rec) {
				lines.text = own.Append(lines.text, rec)
			}
		}
		lines.after, lines.noDecoder = own.ListWidths, own.NoDecoder
		return nil
	}
}

func (l *lister) merge(c *trail.Chunk, lines *listedLines) error {
	switch {
	case len(lines.text) == 0:
		return nil
	case l.hasLines && lines.before == l.list.ListWidths: // the first chunk is laid out again too, as Add writes the heading
		l.list.AddLines(lines.text, lines.after, lines.noDecoder)
	default:
		for i := range c.Records {
			if rec := &c.Records[i]; l.shows(rec) {
				l.list.Add(rec)
			}
		}
	}
	l.hasLines = true
	l.widths.Store(new(l.list.ListWidths))
	return l.Out.Err()
}

package diagnose

import (
	"context"
	"errors"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
)

// History is what the trail holds of a candidate's row before it.
type History struct {
	// Table is the trail's name for the row's table.
	Table string
	// Key is the columns of Schema by which the row was looked for.
	Key    row.Row
	Schema *row.Schema
	// Unknown says why the row cannot be looked for, or is nil.
	Unknown error
	// Last is the last earlier change to the row, or nil if the trail has none.
	Last *Earlier
	// Doubt is something after Last that may have changed the row unseen, or nil.
	Doubt *Earlier

	id rowID
	// keepsKey marks an update that can clash only with another row, on another unique index.
	keepsKey bool
}

var errNoRow = errors.New("the change is not of one row")

// rowID names a row. With no key it stands for all rows of the table, and with no table for those of every table.
type rowID struct{ table, key string }

// Earlier is a change to a row, or a doubt about it.
type Earlier struct {
	trail.Position
	Time   trail.Timestamp
	Effect row.Effect
	// Exists says that the row is there afterwards.
	Exists bool
	// Why is set for a doubt.
	Why string

	id rowID
}

// Explains reports whether the trail itself leaves the row in the state that gives the error.
func (h *History) Explains(cause report.Cause) bool {
	if h == nil || h.Last == nil {
		return false
	}
	if cause == report.DuplicateRow {
		return h.Last.Exists && !h.keepsKey
	}
	return !h.Last.Exists
}

// isKnown reports whether older files can add nothing to a candidate's history.
func (c *Candidate) isKnown() bool { return c.History.Last != nil || c.History.Unknown != nil }

// findHistories reads back in stretches that double, as the change is mostly near and the trail can be vast.
func (j *job) findHistories(ctx context.Context) error {
	if err := j.readKeys(ctx); err != nil || j.Count == 0 {
		return err
	}
	until := j.Candidates[len(j.Candidates)-1].Position
	lastPath, err := j.trail.Path(until.Seqno)
	if err != nil {
		return err
	}
	paths := j.trail.Paths()
	unread := slices.Index(paths, lastPath) + 1
	waiting := slices.DeleteFunc(slices.Clone(j.Candidates), (*Candidate).isKnown)
	for files := 1; unread > 0 && len(waiting) > 0; files *= 2 {
		unread = max(unread-files, 0)
		from := j.trail.Start()
		if seqno, ok := trail.SeqnoOf(paths[unread]); ok {
			from = trail.At(trail.Position{Seqno: seqno})
		}
		if err := j.newStretch(waiting).read(ctx, from, until); err != nil {
			return err
		}
		until = from.Position
		waiting = slices.DeleteFunc(waiting, (*Candidate).isKnown)
	}
	return nil
}

func (j *job) readKeys(ctx context.Context) error {
	r := j.trail.Reader(trail.WithoutProgress(ctx), j.trail.Start())
	defer r.Close()
	r.Need = trail.NeedChanges
	events := row.NewEventReader(j.trail, j.settings)
	for _, c := range j.Candidates {
		r.Seek(c.Before())
		rec, err := r.Next()
		if err != nil {
			return err
		}
		e := events.Read(rec.Change())
		h := &History{Table: e.Table, Schema: e.Schema, keepsKey: e.Effect == row.Updates, Unknown: e.Fault}
		c.History = h
		if e.Schema == nil && h.Unknown == nil {
			h.Unknown = errNoRow
		}
		key, spelt := e.Old, e.OldKey
		if key == nil || j.Cause == report.DuplicateRow && e.New != nil {
			key, spelt = e.New, e.NewKey
		}
		h.id = rowID{e.Table, string(spelt)}
		for _, cell := range key {
			cell.Bytes = slices.Clone(cell.Bytes)
			h.Key = append(h.Key, cell)
		}
	}
	return nil
}

// stretch follows the candidates' rows through a part of the trail. All later parts have been read.
type stretch struct {
	*job
	// waiting is the candidates that the walk has not come to, in order.
	waiting []*Candidate
	// rows and tables are those of the candidates. Workers read them.
	rows   map[rowID]bool
	tables map[string]bool
	// last and doubts have the latest so far.
	last, doubts map[rowID]*Earlier
}

func (j *job) newStretch(waiting []*Candidate) *stretch {
	s := &stretch{
		job: j, waiting: waiting, rows: map[rowID]bool{}, tables: map[string]bool{},
		last: map[rowID]*Earlier{}, doubts: map[rowID]*Earlier{},
	}
	for _, c := range waiting {
		s.rows[c.History.id] = true
		s.tables[c.History.Table] = true
	}
	return s
}

func (s *stretch) read(ctx context.Context, from trail.Cursor, until trail.Position) error {
	scan := trail.Scan{Trail: s.trail, From: from, Need: trail.NeedOutcomes}
	_, err := trail.Read(ctx, scan, s.newWorker, func(chunk *trail.Chunk, found *[]*Earlier) error {
		for _, e := range *found {
			if s.trail.Compare(e.Position, until) < 0 {
				s.add(e)
			}
		}
		if n := len(chunk.Records); n > 0 && s.trail.Compare(chunk.Records[n-1].Position, until) >= 0 {
			return trail.ErrStop
		}
		if d := chunk.Damage; d != nil {
			s.add(&Earlier{Position: d.Position, Why: d.Cause})
		}
		return nil
	})
	for _, c := range s.waiting {
		s.settle(c)
	}
	return err
}

func (s *stretch) add(e *Earlier) {
	for len(s.waiting) > 0 && s.trail.Compare(s.waiting[0].Position, e.Position) <= 0 {
		s.settle(s.waiting[0])
		s.waiting = s.waiting[1:]
	}
	if e.Why != "" {
		s.doubts[e.id] = e
	} else {
		s.last[e.id] = e
	}
}

// settle gives a candidate what has been seen so far.
func (s *stretch) settle(c *Candidate) {
	h := c.History
	allRows := rowID{table: h.Table}
	h.Last = s.later(s.last[h.id], s.last[allRows])
	doubt := s.later(s.doubts[allRows], s.doubts[rowID{}])
	if h.Doubt == nil && s.later(h.Last, doubt) == doubt {
		h.Doubt = doubt
	}
}

func (s *stretch) later(a, b *Earlier) *Earlier {
	if a == nil || b != nil && s.trail.Compare(a.Position, b.Position) < 0 {
		return b
	}
	return a
}

func (s *stretch) newWorker() trail.Work[[]*Earlier] {
	events := row.NewEventReader(s.trail, s.settings, slices.Collect(maps.Keys(s.tables))...)
	return func(chunk *trail.Chunk, found *[]*Earlier) error {
		*found = (*found)[:0]
		add := func(e *row.Event, key []byte) *Earlier {
			earlier := &Earlier{Position: e.Position, Time: e.Time(), Effect: e.Effect, id: rowID{e.Table, string(key)}}
			*found = append(*found, earlier)
			return earlier
		}
		for e := range events.Events(chunk) {
			switch e.Effect {
			case row.Truncates:
				add(e, nil)
			case row.MayMoveRows:
				add(e, nil).Why = "DDL there may have removed rows, or brought some"
			case row.Undecodable:
				add(e, nil).Why = e.Fault.Error()
			}
			if s.rows[rowID{e.Table, string(e.OldKey)}] {
				add(e, e.OldKey)
			}
			if s.rows[rowID{e.Table, string(e.NewKey)}] {
				add(e, e.NewKey).Exists = true
			}
		}
		return nil
	}
}

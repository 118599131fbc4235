package diagnose

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
)

// History is what the trail holds of a candidate's row before it.
type History struct {
	// Key is as "ID = 5".
	Key string
	// Unknown says why the row cannot be looked for, or is nil.
	Unknown error
	// Last is the last earlier change to the row, or nil if the trail has none.
	Last *Earlier
	// Doubt is something after Last that may have changed the row unseen, or nil.
	Doubt *Earlier
	// Explains says that Last leaves the row in the state that gives the error.
	Explains bool
	// IsRolledBack says that Last is in the group or the transaction that failed, so Replicat may apply it again.
	IsRolledBack bool
	// KeepsKey marks an update, which can clash only with another row, on another unique index.
	KeepsKey bool

	id rowID
}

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

// newHistory names the row that is missing, or that is there already.
func newHistory(e *row.Event, cause report.Cause) *History {
	key, spelt := e.Old, e.OldKey
	if key == nil || cause == report.DuplicateRow && e.New != nil {
		key, spelt = e.New, e.NewKey
	}
	h := &History{Unknown: e.Fault, id: rowID{e.Table, string(spelt)}, KeepsKey: e.Effect == row.Updates}
	if e.Schema != nil {
		h.Key = string(e.Schema.AppendKeyText(nil, key))
	} else if h.Unknown == nil {
		h.Unknown = errors.New("the change is not of one row")
	}
	return h
}

// findHistories finds the last earlier change to each candidate's row. It reads
// back in stretches that double, as that change is mostly near and the trail can be vast.
func (j *job) findHistories(ctx context.Context) error {
	isKnown := func(c *Candidate) bool { return c.History == nil || c.History.Last != nil || c.History.Unknown != nil }
	until := j.Candidates[len(j.Candidates)-1].Position
	lastPath, err := j.trail.Path(until.Seqno)
	if err != nil {
		return err
	}
	paths := j.trail.Paths()
	unread := slices.Index(paths, lastPath) + 1
	waiting := slices.DeleteFunc(slices.Clone(j.Candidates), isKnown)
	for files := 1; unread > 0 && len(waiting) > 0; files *= 2 {
		unread = max(unread-files, 0)
		from := j.trail.Start()
		if seqno, ok := trail.SeqnoOf(paths[unread]); ok {
			from = trail.At(trail.Position{Seqno: seqno})
		}
		s := &stretch{job: j, waiting: waiting, last: map[rowID]*Earlier{}, doubts: map[rowID]*Earlier{}}
		if err := s.read(ctx, from, until); err != nil {
			return err
		}
		until = from.Position
		waiting = slices.DeleteFunc(waiting, isKnown)
	}
	for _, c := range j.Candidates {
		if h := c.History; h != nil && h.Last != nil {
			from := cmp.Or(j.GroupStart, &c.Transaction.Start)
			h.IsRolledBack = j.trail.Compare(h.Last.Position, *from) >= 0
		}
	}
	return nil
}

// stretch follows the candidates' rows through a part of the trail. All later parts have been read.
type stretch struct {
	*job
	// waiting is the candidates that the walk has not come to, in order.
	waiting []*Candidate
	// last and doubts have, for each row, the latest change and the latest doubt so far.
	last, doubts map[rowID]*Earlier
}

func (s *stretch) read(ctx context.Context, from trail.Cursor, until trail.Position) error {
	rows := map[rowID]bool{}
	var tables []string
	for _, c := range s.waiting {
		rows[c.History.id] = true
		tables = append(tables, c.History.id.table)
	}
	slices.Sort(tables)
	tables = slices.Compact(tables)
	newWorker := func() trail.Work[[]*Earlier] {
		return findEarlier(row.NewEventReader(s.trail, s.settings, tables...), rows)
	}
	scan := trail.Scan{Trail: s.trail, From: from, Need: trail.NeedOutcomes}
	_, err := trail.Read(ctx, scan, newWorker, func(chunk *trail.Chunk, found *[]*Earlier) error {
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
		s.settle(c.History)
	}
	return err
}

func (s *stretch) add(e *Earlier) {
	for len(s.waiting) > 0 && s.trail.Compare(s.waiting[0].Position, e.Position) <= 0 {
		s.settle(s.waiting[0].History)
		s.waiting = s.waiting[1:]
	}
	if e.Why != "" {
		s.doubts[e.id] = e
	} else {
		s.last[e.id] = e
	}
}

// settle gives a history what has been seen so far.
func (s *stretch) settle(h *History) {
	allRows := rowID{table: h.id.table}
	h.Last = s.later(s.last[h.id], s.last[allRows])
	doubt := s.later(s.doubts[allRows], s.doubts[rowID{}])
	// A doubt counts only after Last, and one from a later stretch stays.
	if h.Doubt == nil && s.later(h.Last, doubt) == doubt {
		h.Doubt = doubt
	}
	switch {
	case h.Last == nil || !s.Fitting:
	case s.Cause == report.DuplicateRow:
		h.Explains = h.Last.Exists && !h.KeepsKey
	default:
		h.Explains = !h.Last.Exists
	}
}

func (s *stretch) later(a, b *Earlier) *Earlier {
	if a == nil || b != nil && s.trail.Compare(a.Position, b.Position) < 0 {
		return b
	}
	return a
}

// findEarlier returns the work of finding, in a chunk, all that bears on those rows.
func findEarlier(events *row.EventReader, rows map[rowID]bool) trail.Work[[]*Earlier] {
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
			if rows[rowID{e.Table, string(e.OldKey)}] {
				add(e, e.OldKey)
			}
			if rows[rowID{e.Table, string(e.NewKey)}] {
				add(e, e.NewKey).Exists = true
			}
		}
		return nil
	}
}

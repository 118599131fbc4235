package rowlife

import (
	"bytes"
	"context"
	"sort"

	"logdump/trail"
	"logdump/trail/row"
)

// asked stands for the key asked for, however a definition encodes it. It is too short to be any other key.
const asked = "?"

// event is a row.Event that outlives its reader's next step, as long as its chunk.
type event struct {
	trail.Change
	effect row.Effect
	// schema is nil for DDL, and where the table or its definition is not known.
	schema *row.Schema
	fault  error
	// oldKey and newKey are empty where there is no such row.
	oldKey, newKey string
	// These say that several rows may have the old key, and the new one.
	oldHasTwins, newHasTwins bool
}

// readAgain is the second or the third pass.
func (s *Search) readAgain(ctx context.Context, marks []trail.Mark, merge func(*trail.Chunk, *[]event) error) error {
	scan := trail.All(s.question.Trail).Scan(trail.NeedOutcomes)
	scan.Again = marks
	newWorker := func() trail.Work[[]event] {
		r := s.newReader(s.Table)
		return func(c *trail.Chunk, found *[]event) error {
			*found = (*found)[:0]
			for e := range r.Events(c) {
				*found = append(*found, r.keep(e))
			}
			return nil
		}
	}
	_, err := trail.Read(trail.WithoutProgress(ctx), scan, newWorker, merge)
	return err
}

// reader reads events, and knows the key asked for among their keys. It belongs to one worker.
type reader struct {
	*row.EventReader
	search *Search
	// askedKeys has nil for the tables that do not match.
	askedKeys trail.TableCache[*askedKey]
}

func (s *Search) newReader(tables ...string) *reader {
	r := &reader{EventReader: row.NewEventReader(s.question.Trail, s.question.Decoding, tables...), search: s}
	r.WithAbandoned = true
	return r
}

// askedKey returns the key asked for under the definition of a record's table, or nil if the table does not match.
func (r *reader) askedKey(rec *trail.Record) *askedKey {
	k, known := r.askedKeys.Get(rec.Table)
	if known && k == nil {
		return nil
	}
	if !known && !r.search.question.Match(rec.Table.Name) {
		r.askedKeys.Put(rec.Table, nil)
		return nil
	}
	schema, err := r.Schema(rec)
	if !known || schema != k.schema {
		k = r.search.newAskedKey(rec.Table.Name, schema, err)
		r.askedKeys.Put(rec.Table, k)
	}
	return k
}

// keep copies what the later passes need of an event.
func (r *reader) keep(e *row.Event) event {
	kept := event{Change: e.Change, effect: e.Effect, fault: e.Fault}
	if e.Type == trail.DDL || e.Record.Table == nil {
		return kept
	}
	k := r.askedKey(e.Record)
	kept.schema = k.schema
	if !e.IsOfOneRow() && e.Effect != row.Undecodable {
		return kept
	}
	if err := k.fault(e); err != nil {
		kept.effect, kept.fault = row.Undecodable, err
		return kept
	}
	keyOf := func(key []byte) string {
		if bytes.Equal(key, k.encoded) {
			return asked
		}
		return string(key)
	}
	kept.oldKey, kept.newKey = keyOf(e.OldKey), keyOf(e.NewKey)
	kept.oldHasTwins = e.Old != nil && e.Schema.MayHaveTwins(e.Old)
	kept.newHasTwins = e.New != nil && e.Schema.MayHaveTwins(e.New)
	return kept
}

// standing says whether an event counts, by what the first pass has learnt of its transaction.
func (s *Search) standing(e *event) Standing {
	order := s.question.Trail.Compare
	i := sort.Search(len(s.void), func(i int) bool { return order(s.void[i].end, e.Position) > 0 })
	switch {
	case !e.IsChange():
	case i < len(s.void) && order(s.void[i].start, e.Position) <= 0:
		return s.void[i].Standing
	case e.Transaction().Ending == trail.Abandon:
		return abandoned
	}
	return Stands
}

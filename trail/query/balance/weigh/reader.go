package weigh

import (
	"bytes"
	"fmt"
	"slices"

	"logdump/trail"
)

// reading is what the scale needs of a record, so that only workers touch its bytes.
type reading struct {
	// table is nil for DDL, and for what is not a change to a table.
	table *trail.Table
	time  trail.Timestamp
	bytes uint16
	taken bool
	// isRow is false for the before image of an update.
	isRow, hasKey bool
	bucket        uint8 // of the key
	obstacle      obstacle
}

// reader is a worker.
type reader struct {
	selector trail.Selector
	keyring  *keyring
	keys     trail.TableCache[*key]
	old, now []span // of the current record's key
}

// read gives a reading for each record of each part. An abandoned transaction is sent again, so it has none.
func (w *reader) read(c *trail.Chunk, result *[]reading) (err error) {
	*result = (*result)[:0]
	for i := range c.Parts {
		part := &c.Parts[i]
		if part.Ending == trail.Abandon {
			continue
		}
		start := len(*result)
		*result = slices.Grow(*result, len(part.Records))[:start+len(part.Records)]
		for j := range part.Records {
			if err := w.readRecord(&part.Records[j], &(*result)[start+j]); err != nil {
				*result = (*result)[:start]
				return err
			}
		}
	}
	return nil
}

func (w *reader) readRecord(rec *trail.Record, r *reading) (err error) {
	*r = reading{}
	switch {
	case !rec.IsChange():
		return nil
	case rec.Outside():
	case rec.LostName():
		return fmt.Errorf("the change at %s has no name: its table's definition is missing", rec.Position)
	case rec.Table != nil || rec.Type == trail.DDL:
		r.taken, err = w.selector.Takes(rec)
	}
	if rec.Table != nil && rec.Type != trail.DDL {
		r.table, r.time, r.bytes, r.isRow = rec.Table, rec.Time(), uint16(rec.Len()), !rec.IsBefore() || !rec.Type.IsUpdate()
		r.obstacle = w.readKey(rec, r)
	}
	return err
}

// readKey finds the record's key, and returns what it shows against ranges.
func (w *reader) readKey(rec *trail.Record, r *reading) obstacle {
	key, ok := w.keys.Get(rec.Table)
	if !ok {
		key = w.keyring.of(rec)
		w.keys.Put(rec.Table, key)
	}
	switch {
	case rec.Type.IsKeyUpdate():
		return keyUpdated
	case rec.Type == trail.Truncate:
		return truncated
	case rec.Type == trail.SequenceOp:
		return sequence
	case rec.Type == trail.LargeObject: // it goes where its row has gone
		return none
	case key == nil:
		return keyUnknown
	case len(key.indexes) == 0:
		return noKey
	}
	if !rec.HasColumns() {
		return keyUnreadable
	}
	before, after, err := rec.ColumnLists()
	if err != nil {
		return keyUnreadable
	}
	// The scan pairs the halves of an update unless their keys differ, or the second is yet to be written.
	if !r.isRow && after == nil && rec.Change().Second == nil && rec.End() != rec.Transaction().End {
		return keyUpdated
	}
	if len(w.now) < len(key.indexes) {
		w.now, w.old = make([]span, len(key.indexes)), make([]span, len(key.indexes))
	}
	order, n := rec.File().ColumnOrder(), len(key.indexes)
	key.findIn(after, order, w.now[:n])
	key.findIn(before, order, w.old[:n])
	var hash uint64
	for i, now := range w.now[:n] {
		value := now.of(after)
		switch old := w.old[i]; {
		case now.start == 0:
			value = old.of(before)
		case old.start != 0 && !bytes.Equal(value, old.of(before)):
			return keyUpdated
		}
		switch {
		case len(value) < 2 || value[0] != value[1]:
			return keyUnreadable
		case value[0] != 0:
			return nullKey
		}
		hash = mix(hash, value[2:])
	}
	r.hasKey, r.bucket = true, bucketOf(hash)
	return none
}

package row

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/tablename"
)

// Effect is what a change does to the rows of a table.
type Effect uint8

// The effects. The first four are on one row, which the event's keys name.
const (
	Inserts Effect = iota // also an upsert, whose row may exist already
	Updates               // and keeps the key
	Rekeys
	Deletes
	Truncates   // removes every row, by a truncate record or by DDL
	MayMoveRows // DDL that may remove or bring rows, with no record for each
	OtherDDL
	Redefines   // a definition of the table, which every file repeats
	Piece       // part of a large value of the row that was changed last
	Undecodable // a change whose row cannot be told
)

// ErrLostName is the fault of a change that may be of any table.
var ErrLostName = errors.New("the definition that names its table is lost")

// Event is what one change does to which key. It is valid until its reader's next step.
type Event struct {
	trail.Change
	Effect Effect
	// Table is the trail's name for the table. It is empty where Fault is ErrLostName.
	Table string
	// Schema is set for a change of one row, and for a definition that can be read.
	Schema *Schema
	// Old and New are the row's key before and after, nil where there is no such row.
	Old, New Row
	// OldKey and NewKey are Old and New as Schema.AppendKey spells them, for use in a map.
	OldKey, NewKey []byte
	// Fault says why the change is Undecodable, or why a definition has no Schema.
	Fault error
	// NoDecoder says that text in the key is bytes, for want of a decoder.
	NoDecoder bool
}

// IsOfOneRow reports whether the event has a key.
func (e *Event) IsOfOneRow() bool { return e.Effect <= Deletes }

// EventReader turns changes into events. It belongs to one goroutine.
type EventReader struct {
	// WithAbandoned also gives the changes of transactions that a restart abandoned.
	WithAbandoned bool

	decoder *Decoder
	// named has the watched tables under their names in DDL, which lack the catalog.
	named map[string][]string
	// ambiguous has those of the names that stand for tables of several catalogs.
	ambiguous map[string]bool
	watched   trail.TableCache[bool]

	// The last event, and memory that is used again for each.
	event          Event
	change         Change
	old, new       Row
	oldKey, newKey []byte
}

// NewEventReader returns a reader that watches the tables with those exact names.
func NewEventReader(t *trail.Trail, settings Settings, tables ...string) *EventReader {
	r := &EventReader{decoder: NewDecoder(settings), change: Change{KeysOnly: true}, named: map[string][]string{}, ambiguous: map[string]bool{}}
	for _, table := range tables {
		name := tablename.WithoutCatalog(table)
		if !slices.Contains(r.named[name], table) {
			r.named[name] = append(r.named[name], table)
		}
	}
	for _, table := range t.Tables() {
		name := tablename.WithoutCatalog(table.Name)
		for _, watched := range r.named[name] {
			if watched != table.Name {
				r.ambiguous[name] = true
			}
		}
	}
	return r
}

// Events yields, in order, all that a chunk does or may do to the watched
// tables, selected or not. The scan must have trail.NeedOutcomes.
func (r *EventReader) Events(c *trail.Chunk) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for i := range c.Records {
			rec := &c.Records[i]
			change := rec.Change()
			if change.Record != rec && !change.Outside() {
				continue // the second half of an update
			}
			if rec.IsChange() && rec.Transaction().Ending == trail.Abandon && !r.WithAbandoned {
				continue
			}
			more := true
			switch {
			case rec.Type == trail.DDL:
				more = r.yieldDDL(change, yield)
			case rec.Type == trail.Metadata && r.watches(rec.Table):
				r.event = Event{Change: change, Effect: Redefines, Table: rec.Table.Name}
				r.event.Schema, r.event.Fault = r.decoder.Schema(rec)
				more = yield(&r.event)
			case rec.IsChange() && (rec.LostName() || r.watches(rec.Table)):
				more = yield(r.Read(change))
			}
			if !more {
				return
			}
		}
	}
}

func (r *EventReader) watches(table *trail.Table) bool {
	if table == nil {
		return false
	}
	watched, known := r.watched.Get(table)
	if !known {
		watched = slices.Contains(r.named[tablename.WithoutCatalog(table.Name)], table.Name)
		r.watched.Put(table, watched)
	}
	return watched
}

// Schema is Decoder.Schema.
func (r *EventReader) Schema(rec *trail.Record) (*Schema, error) { return r.decoder.Schema(rec) }

// Read returns the event of a change that is not DDL, whatever its table.
func (r *EventReader) Read(change trail.Change) *Event {
	e := &r.event
	*e = Event{Change: change, Table: change.Name()}
	switch {
	case change.LostName():
		e.Effect, e.Fault = Undecodable, ErrLostName
	case change.Type == trail.Truncate:
		e.Effect = Truncates
	case change.IsPiece():
		e.Effect = Piece
	default:
		r.readKeys(e)
	}
	return e
}

// readKeys sets the keys and the effect of a change of one row.
func (r *EventReader) readKeys(e *Event) {
	c := &r.change
	r.decoder.Decode(e.Change, c)
	key := c.WholeKey()
	if len(key) == 0 {
		r.old = c.Key(r.old[:0])
		key = r.old
		e.Fault = keyFault(c, key)
	}
	if e.Fault != nil {
		e.Effect = Undecodable
		return
	}
	e.Schema, e.NoDecoder = c.Schema, c.NoDecoder != ""
	r.oldKey = e.Schema.AppendKey(r.oldKey[:0], key)
	switch c.Op {
	case Insert:
		e.Effect = Inserts
		e.New, e.NewKey = key, r.oldKey
		return
	case Delete:
		e.Effect = Deletes
		e.Old, e.OldKey = key, r.oldKey
		return
	}
	e.Old, e.OldKey = key, r.oldKey
	e.New = c.After // the images have only the key's columns
	if len(e.New) < len(key) {
		r.new = c.After.Over(key, r.new[:0])
		e.New = r.new
	}
	r.newKey = e.Schema.AppendKey(r.newKey[:0], e.New)
	e.Effect, e.NewKey = Updates, r.newKey
	if !bytes.Equal(e.OldKey, e.NewKey) {
		e.Effect = Rekeys
	}
}

var errNoKey = errors.New("the change does not hold the whole of a key")

func keyFault(c *Change, key Row) error {
	switch {
	case c.Schema == nil:
		return cmp.Or(c.Fault, errNoKey)
	case len(key) == 0:
		return fmt.Errorf("the definition of %s marks no key", c.Name)
	case slices.ContainsFunc(key, func(cell Cell) bool { return cell.Kind == Absent }):
		return errNoKey
	}
	return nil
}

func (r *EventReader) yieldDDL(change trail.Change, yield func(*Event) bool) bool {
	tags, _ := change.DDL() // with no tags it names no table
	if !mayBeOfTable(tags) {
		return true
	}
	name := tags.Object()
	for _, table := range r.named[name] {
		r.event = Event{Change: change, Effect: effectOfDDL(tags), Table: table}
		if r.event.Effect == Truncates && r.ambiguous[name] {
			r.event.Effect = MayMoveRows // it may be the table of another catalog
		}
		if !yield(&r.event) {
			return false
		}
	}
	return true
}

func mayBeOfTable(tags format.DDLTags) bool {
	kind := string(tags.Get(format.TagObjectType))
	return kind == "" || strings.EqualFold(kind, "TABLE")
}

// MayRemoveRows reports whether a change may take rows from a table without naming them, as a truncate does.
func MayRemoveRows(change trail.Change) bool {
	if change.Type != trail.DDL {
		return change.Type == trail.Truncate
	}
	tags, _ := change.DDL()
	return mayBeOfTable(tags) && effectOfDDL(tags) != OtherDDL
}

// effectOfDDL goes by a statement's words, as each database has a grammar of its own.
func effectOfDDL(tags format.DDLTags) Effect {
	words := strings.Fields(strings.ToUpper(string(tags.Get(format.TagOperation)) + " " + string(tags.Get(format.TagStatement))))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	onPartition := has("PARTITION", "SUBPARTITION", "PARTITIONS", "SUBPARTITIONS")
	renamesTable := has("RENAME") && !has("COLUMN", "CONSTRAINT") && !onPartition
	switch {
	case onPartition && has("TRUNCATE", "DROP", "EXCHANGE", "DETACH", "SWITCH"):
		return MayMoveRows
	case len(words) > 0 && (words[0] == "TRUNCATE" || words[0] == "DROP"):
		return Truncates
	case has("FLASHBACK") || renamesTable:
		return MayMoveRows
	}
	return OtherDDL
}

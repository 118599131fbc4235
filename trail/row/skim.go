package row

import (
	"bytes"
	"math"

	"logdump/trail"
	"logdump/trail/format"
)

// This file serves a pass that must know whether changes can be written, and writes none.
// It tests values where convert.go makes them, which takes half as long.

// MaxOrdinary is the most bytes of an ordinary value, in UTF-8 if it is text.
const MaxOrdinary = 2000

// Outline says which columns a change holds.
type Outline struct {
	// HasKey says that the change holds the key under which it finds its row, and no NULL in a key column.
	HasKey bool
	// IsWhole says that its first image has every column.
	IsWhole bool
	// HasOldValues says that the before image has each column of the after image, the key aside.
	HasOldValues bool
}

// Skim returns the outline of a change that is ordinary. That is an insert, an update or a delete
// which Decode would give with no fault, doubt or pieces, and whose values any database can
// take: none is long, bad text or of an unknown type, and none has a NUL, a zone or an infinity.
// It may fail for an ordinary change too, so a failure only means that it must be decoded.
func (d *Decoder) Skim(change trail.Change, schema *Schema) (o Outline, ok bool) {
	before, after, ok := ordinaryLists(change)
	if !ok {
		return o, false
	}
	order := change.File().ColumnOrder()
	var old, now keyCount
	d.oldFields = d.oldFields[:0]
	if len(before) > 0 {
		fields := d.skimList(before, order, schema)
		if fields == nil {
			return o, false
		}
		old = countKeys(fields, before, schema)
		o.IsWhole = len(fields) == len(schema.Columns)
		if !o.IsWhole {
			d.oldFields = append(d.oldFields, fields...)
		}
	}
	o.HasOldValues = o.IsWhole
	if len(after) > 0 {
		fields := d.skimList(after, order, schema)
		if fields == nil {
			return o, false
		}
		now = countKeys(fields, after, schema)
		if len(before) == 0 {
			o.IsWhole = change.Type.IsInsert() && len(fields) == len(schema.Columns)
		} else if !o.IsWhole {
			o.HasOldValues = holdsAll(d.oldFields, fields, schema)
		}
	}
	keys := len(schema.Keys)
	isFound := old.held == keys || now.held == keys && !change.Last().Type.IsKeyUpdate()
	o.HasKey = isFound && !old.hasNull && !now.hasNull
	return o, true
}

// ordinaryLists returns a change's column lists, if it has those that its operation needs and nothing casts doubt on them.
func ordinaryLists(change trail.Change) (before, after []byte, ok bool) {
	if !isSound(change.Record) {
		return nil, nil, false
	}
	before, after, err := change.ColumnLists()
	if second := change.Second; second != nil && err == nil {
		var oldKey []byte
		oldKey, after, err = second.ColumnLists()
		isAlike := second.Table == change.Table && second.File() == change.File()
		if !isAlike || !isSound(second) || len(oldKey) > 0 {
			return nil, nil, false
		}
	}
	switch OperationOf(change.Type) {
	case Delete:
		ok = len(before) > 0
	case Insert, Update:
		ok = len(after) > 0 && change.Type != trail.Upsert
	}
	return before, after, ok && err == nil
}

func isSound(rec *trail.Record) bool {
	return rec.HasColumns() && !rec.HasPieces() && !rec.DefinitionInDoubt()
}

// skimList returns the fields of a list whose values are ordinary, or nil.
func (d *Decoder) skimList(list []byte, order format.ByteOrder, schema *Schema) []field {
	s := &d.splitter
	n := splitFor[order][allColumns](s, list, schema.Columns)
	if n <= 0 || s.unordered {
		return nil
	}
	isOrdinary := func(at link) bool {
		return d.isOrdinary(s.field(at).value(list), schema.Columns[s.field(at).index()].ColumnType)
	}
	for at := s.chains[asText]; at != 0; at = s.field(at).next() {
		b := s.field(at).value(list)
		isPlain := len(b) <= MaxOrdinary && isASCIIWithoutNUL(b)
		if !isPlain && !isOrdinary(at) {
			return nil
		}
	}
	for at := s.chains[asDigits]; at != 0; at = s.field(at).next() {
		if !isPlainNumber(s.field(at).value(list)) && !isOrdinary(at) {
			return nil
		}
	}
	for at := s.chains[asTime]; at != 0; at = s.field(at).next() {
		b := s.field(at).value(list)
		isWhole := len(b) == len(TimeShape) && isWholeTime((*wholeTime)(b))
		if !isWhole && !isOrdinary(at) {
			return nil
		}
	}
	for at := s.chains[asOther]; at != 0; at = s.field(at).next() {
		if !isOrdinary(at) {
			return nil
		}
	}
	return s.fields[:n]
}

// isOrdinary is the whole test of a value, where the quick one has not settled it.
func (d *Decoder) isOrdinary(b []byte, t *ColumnType) (ok bool) {
	d.scratch = d.scratch[:0]
	switch t.Kind {
	case Text:
		b, ok = d.text.Decode(t.charset, b, &d.scratch)
		ok = ok && bytes.IndexByte(b, 0) < 0
	case Number:
		d.scratch, ok = AppendNumber(d.scratch, b)
		b = d.scratch
	case Time:
		d.scratch, ok = appendTime(d.scratch, b)
		b = d.scratch
		ok = ok && hasDateAndNoZone(b)
	case Float:
		ok = math.Abs(readFloat(b)) <= math.MaxFloat64
	case Binary:
		ok = true
	}
	return ok && len(b) <= MaxOrdinary
}

func hasDateAndNoZone(b []byte) bool {
	hasDate := len(b) > len("0000") && b[len("0000")] == '-'
	return hasDate && len(bytes.TrimRight(b, ".0123456789")) <= len("0000-00-00 00:00:")
}

// keyCount is what an image has of the key's columns.
type keyCount struct {
	held    int
	hasNull bool
}

func countKeys(fields []field, list []byte, schema *Schema) (count keyCount) {
	if len(schema.Keys) == 0 {
		return count
	}
	lastKey := schema.Keys[len(schema.Keys)-1]
	for _, f := range fields {
		if f.index() > lastKey {
			break
		}
		if t := schema.Columns[f.index()].ColumnType; t.Key {
			count.held++
			count.hasNull = count.hasNull || list[f.start()-t.prefix] != 0
		}
	}
	return count
}

// holdsAll reports whether old has each column of now that is not of the key.
func holdsAll(old, now []field, schema *Schema) bool {
	for _, f := range now {
		for len(old) > 0 && old[0].index() < f.index() {
			old = old[1:]
		}
		isHeld := len(old) > 0 && old[0].index() == f.index()
		if !isHeld && !schema.Columns[f.index()].Key {
			return false
		}
	}
	return true
}

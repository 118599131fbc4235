package row

import (
	"bytes"
	"math"

	"logdump/trail"
	"logdump/trail/format"
)

// This file serves the first pass of an SQL script, which must know whether each change can be written, and
// writes none. A skim splits the column lists as Decode does. It then only tests the values that convert.go
// would convert, and so takes half as long. It must never pass a change that Decode would find a fault in.
//
// A value is ordinary if every database can take it. That rules out a long one, bad text, an unknown
// type, text with a NUL, a time with a zone or without a date, and a float that is not finite.

// MaxOrdinary is the most bytes of an ordinary value, in UTF-8 if it is text.
const MaxOrdinary = 2000

// Outline says which columns a change holds.
type Outline struct {
	// HasKey says that the change holds every key column as it was before, and that neither image has a NULL in one.
	HasKey bool
	// IsWhole says that the before image, or the after image of an insert, has every column.
	IsWhole bool
	// HasOldValues says that the before image has all that an undo must restore: each
	// column of the after image, the key aside, or for a delete every column.
	HasOldValues bool
}

// Skim returns the outline of an insert, an update or a delete that has only ordinary values, and which
// Decode would give with no fault, doubt or pieces. It may fail for such a change too, so a
// failure only means that the change must be decoded.
func (d *Decoder) Skim(change trail.Change, schema *Schema) (o Outline, ok bool) {
	before, after, ok := listsToSkim(change)
	if !ok {
		return o, false
	}
	order := change.File().ColumnOrder()
	var beforeKeys, afterKeys keyCount
	d.beforeFields = d.beforeFields[:0]
	if len(before) > 0 {
		fields := d.skimList(before, order, schema)
		if fields == nil {
			return o, false
		}
		beforeKeys = countKeys(fields, before, schema)
		o.IsWhole = len(fields) == len(schema.Columns)
		if !o.IsWhole {
			d.beforeFields = append(d.beforeFields, fields...) // a copy, as the next skimList overwrites them
		}
	}
	o.HasOldValues = o.IsWhole
	if len(after) > 0 {
		fields := d.skimList(after, order, schema)
		if fields == nil {
			return o, false
		}
		afterKeys = countKeys(fields, after, schema)
		if len(before) == 0 {
			o.IsWhole = change.Type.IsInsert() && len(fields) == len(schema.Columns)
		} else if !o.IsWhole {
			o.HasOldValues = hasOldValues(d.beforeFields, fields, schema)
		}
	}
	keys := len(schema.Keys)
	// Unless the key is updated, the after image has the old key too.
	hasOldKey := beforeKeys.held == keys || afterKeys.held == keys && !change.Last().Type.IsKeyUpdate()
	o.HasKey = hasOldKey && !beforeKeys.hasNull && !afterKeys.hasNull
	return o, true
}

// listsToSkim returns a change's column lists. It fails if the list that the operation needs is missing,
// and for the rare forms that are left to Decode, such as an upsert.
func listsToSkim(change trail.Change) (before, after []byte, ok bool) {
	if !canSkim(change.Record) {
		return nil, nil, false
	}
	before, after, err := change.ColumnLists()
	if second := change.Second; second != nil && err == nil {
		var oldKey []byte
		oldKey, after, err = second.ColumnLists()
		decodesAlike := second.Table == change.Table && second.File() == change.File() // by one schema, in one byte order
		if !decodesAlike || !canSkim(second) || len(oldKey) > 0 {                      // an old key would have to be merged into the before image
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

func canSkim(rec *trail.Record) bool {
	return rec.HasColumns() && !rec.HasPieces() && !rec.DefinitionInDoubt()
}

// skimList returns the fields of a list, valid until the next split. It returns nil unless they are in
// column order and all ordinary. NULLs and binary integers always are, so their chains are not walked.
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

// isOrdinary is the full test of a stored value, for one that fails the quick test of its chain.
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
		ok = math.Abs(readFloat(b)) <= math.MaxFloat64 // not NaN or an infinity
	case Binary:
		ok = true
	}
	return ok && len(b) <= MaxOrdinary
}

// hasDateAndNoZone takes a time from appendTime. A zone, which follows the seconds, would stop the trim short of them.
func hasDateAndNoZone(b []byte) bool {
	hasDate := len(b) > len("0000") && b[len("0000")] == '-'
	return hasDate && len(bytes.TrimRight(b, ".0123456789")) <= len("0000-00-00 00:00:")
}

// keyCount is what an image has of the key's columns.
type keyCount struct {
	held    int
	hasNull bool
}

// countKeys takes fields in column order.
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
			nullIndicator := list[f.start()-t.prefix]
			count.hasNull = count.hasNull || nullIndicator != 0
		}
	}
	return count
}

// hasOldValues reports whether before has each column of after, the key aside. Both are in column order.
func hasOldValues(before, after []field, schema *Schema) bool {
	for _, f := range after {
		for len(before) > 0 && before[0].index() < f.index() {
			before = before[1:]
		}
		isHeld := len(before) > 0 && before[0].index() == f.index()
		if !isHeld && !schema.Columns[f.index()].Key {
			return false
		}
	}
	return true
}

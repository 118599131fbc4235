package rowlife

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/row"
	"logdump/trail/text"
)

// NotKeyError says that the columns by which a row is asked for are not its table's key.
type NotKeyError string

func (e NotKeyError) Error() string { return string(e) }

// askedKey is the key asked for, under one definition of a table.
type askedKey struct {
	table  string
	schema *row.Schema
	// err says why the row cannot be looked for under that definition, or is nil.
	err    error
	names  []string
	values []Value
	// encoded is the key in the form of row.Event's OldKey and NewKey.
	encoded      []byte
	hasTime      bool
	mayHaveTwins bool
}

func (s *Search) newAskedKey(table string, schema *row.Schema, undefined error) *askedKey {
	k := &askedKey{table: table, schema: schema, err: undefined}
	if schema == nil {
		return k
	}
	for _, index := range schema.Keys {
		k.names = append(k.names, schema.Name(index))
	}
	names, typed := strings.Join(k.names, ", "), s.question.Key
	switch {
	case len(k.names) == 0:
		k.err = NotKeyError(fmt.Sprintf("the definition of %s marks no key", table))
	case s.keyNames != nil && !slices.Equal(s.keyNames, k.names):
		k.err = fmt.Errorf("the table has another key there: %s", names)
	case len(k.names) > 1 && len(typed) == 1:
		k.err = fmt.Errorf("the key of %s is (%s); type %d values, not 1, with commas between them and outside any quotes", table, names, len(k.names))
	case len(k.names) != len(typed):
		k.err = fmt.Errorf("the key of %s is (%s); type %s, not %d", table, names, text.Count(len(k.names), "value"), len(typed))
	default:
		k.err = k.parse(typed, s.zoned)
	}
	return k
}

// fault says why it cannot be told whether a change of a row is under the key, or is nil.
func (k *askedKey) fault(e *row.Event) error {
	switch {
	case k.err != nil:
		return k.err
	case e.Fault != nil:
		return e.Fault
	case e.NoDecoder:
		return errors.New("its key is in a character set that cannot be decoded")
	}
	return nil
}

var wantedByKind = map[row.Kind]string{
	row.Number: "a number", row.Float: "a number", row.Time: "a time such as '2026-03-02 09:30:00'", row.Binary: "bytes in hex",
}

func (k *askedKey) parse(typed []Typed, zoned []Value) error {
	typed, err := k.inKeyOrder(typed)
	if err != nil {
		return err
	}
	var key row.Row
	for i, index := range k.schema.Keys {
		kind := k.schema.Columns[index].Kind
		if kind == row.Opaque {
			kind = row.Binary
		}
		value, ok := row.Value{Kind: row.Null}, true
		if !typed[i].Null {
			value, ok = row.Parse(kind, typed[i].Text)
		}
		if !ok {
			return fmt.Errorf("column %s of the key takes %s, not %.60q", k.names[i], wantedByKind[kind], typed[i].Text)
		}
		if value.Kind == row.Time {
			k.hasTime = true
			if i < len(zoned) && zoned[i].Column == k.names[i] && zoned[i].Kind == row.Time {
				value = zoned[i].Value
			}
		}
		key = append(key, row.Cell{Index: index, Value: value})
		k.values = append(k.values, Value{k.names[i], value})
	}
	k.encoded = k.schema.AppendKey(nil, key)
	k.mayHaveTwins = k.schema.MayHaveTwins(key)
	return nil
}

// inKeyOrder sorts values that are named. There are as many as the key has columns.
func (k *askedKey) inKeyOrder(typed []Typed) ([]Typed, error) {
	if !slices.ContainsFunc(typed, func(t Typed) bool { return t.Column != "" }) {
		return typed, nil
	}
	var sorted []Typed
	typed = slices.Clone(typed)
	for _, name := range k.names {
		i := slices.IndexFunc(typed, func(t Typed) bool { return t.Column == name })
		if i < 0 {
			i = slices.IndexFunc(typed, func(t Typed) bool { return strings.EqualFold(t.Column, name) })
		}
		if i < 0 {
			return nil, NotKeyError(fmt.Sprintf("the key of %s is (%s); name each of those columns, or none", k.table, strings.Join(k.names, ", ")))
		}
		sorted = append(sorted, typed[i])
		typed = slices.Delete(typed, i, i+1)
	}
	return sorted, nil
}

// zoneKeys is the first few keys that differ from the one asked for only by the zones of their times.
// The zone is part of a key, but people leave it out. Where just one key can be meant, that is taken.
type zoneKeys []zoneKey

type zoneKey struct {
	encoded string
	values  []Value
}

// consider adds a key that is not the one asked for, if only its zones differ. The key may be nil.
func (z *zoneKeys) consider(k *askedKey, key row.Row, encoded []byte) {
	var a, b [64]byte
	sameButForZone := func(cell row.Cell, wanted Value) bool {
		if (cell.Kind == row.Null) != (wanted.Kind == row.Null) {
			return false
		}
		padded := k.schema.Columns[cell.Index].Padded
		return bytes.Equal(row.AppendKey(a[:0], cell.Value, padded), row.AppendKey(b[:0], wanted.Value, padded))
	}
	if !slices.EqualFunc(key, k.values, sameButForZone) {
		return
	}
	found := zoneKey{encoded: string(encoded)}
	for i, cell := range key {
		found.values = append(found.values, Value{k.names[i], row.Value{Kind: cell.Kind, Bytes: bytes.Clone(cell.Bytes)}})
	}
	z.add(found)
}

func (z *zoneKeys) add(key zoneKey) {
	const most = 5
	if len(*z) < most && !slices.ContainsFunc(*z, func(known zoneKey) bool { return known.encoded == key.encoded }) {
		*z = append(*z, key)
	}
}

// meant returns the trail's key for a typed one that the trail lacks. That is clear only if z has just one, and no zone was typed.
func (z zoneKeys) meant(typed []Value) ([]Value, error) {
	if len(z) == 1 && !slices.ContainsFunc(typed, Value.HasZone) {
		return z[0].values, nil
	}
	var times []string
	for _, key := range z {
		for _, value := range key.values {
			quoted := "'" + string(value.Bytes) + "'"
			if value.Kind == row.Time && !slices.Contains(times, quoted) {
				times = append(times, quoted)
			}
		}
	}
	return nil, fmt.Errorf("cannot tell which row is meant, as the zone is part of the key; type its time as the trail has it: %s", strings.Join(times, ", "))
}

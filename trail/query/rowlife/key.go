package rowlife

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail/row"
	"logdump/trail/text"
)

// tableKey is the key asked for, under one definition of a table.
type tableKey struct {
	table  string
	schema *row.Schema
	// misfit says why the row cannot be looked for under it, or is nil.
	misfit  error
	names   []string
	key     []Value
	encoded []byte
	hasTime bool
	// mayHaveTwins says that several rows may have the key.
	mayHaveTwins bool
}

func (s *Search) newTableKey(table string, schema *row.Schema, undefined error) *tableKey {
	k := &tableKey{table: table, schema: schema, misfit: undefined}
	if schema == nil {
		return k
	}
	for _, index := range schema.Keys {
		k.names = append(k.names, schema.Name(index))
	}
	switch names := strings.Join(k.names, ", "); {
	case len(k.names) == 0:
		k.misfit = fmt.Errorf("the definition of %s marks no key; WHERE finds changes by any column", table)
	case s.names != nil && !slices.Equal(s.names, k.names):
		k.misfit = fmt.Errorf("the table has another key there: %s", names)
	case len(k.names) != len(s.Question.Key):
		k.misfit = fmt.Errorf("the key of %s is (%s); type %s, not %d", table, names, text.Count(len(k.names), "value"), len(s.Question.Key))
	default:
		k.misfit = k.readKey(s.Question.Key, s.zoned)
	}
	return k
}

func (k *tableKey) readKey(typed []Typed, zoned []Value) error {
	typed, err := k.inKeyOrder(typed)
	if err != nil {
		return err
	}
	var key row.Row
	for i, index := range k.schema.Keys {
		kind := k.schema.Columns[index].Kind
		value, ok := row.Value{Kind: row.Null}, true
		if kind == row.Opaque {
			kind = row.Binary
		}
		if !typed[i].Null {
			value, ok = row.Parse(kind, typed[i].Text)
		}
		if !ok {
			wanted := map[row.Kind]string{row.Number: "a number", row.Float: "a number", row.Time: "a time such as '2026-03-02 09:30:00'", row.Binary: "bytes in hex"}
			return fmt.Errorf("column %s of the key takes %s, not %.60q", k.names[i], wanted[kind], typed[i].Text)
		}
		if value.Kind == row.Time {
			if k.hasTime = true; i < len(zoned) && zoned[i].Column == k.names[i] && zoned[i].Kind == row.Time {
				value = zoned[i].Value
			}
		}
		key, k.key = append(key, row.Cell{Index: index, Value: value}), append(k.key, Value{k.names[i], value})
	}
	k.encoded, k.mayHaveTwins = k.schema.AppendKey(nil, key), k.schema.MayHaveTwins(key)
	return nil
}

// inKeyOrder sorts values that are named. There are as many as the key has columns.
func (k *tableKey) inKeyOrder(typed []Typed) ([]Typed, error) {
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
			return nil, fmt.Errorf("the key of %s is (%s); name each of those columns, or none; WHERE finds changes by any other", k.table, strings.Join(k.names, ", "))
		}
		sorted = append(sorted, typed[i])
		typed = slices.Delete(typed, i, i+1)
	}
	return sorted, nil
}

package rowlife

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"logdump/trail/row"
)

// differsByZone takes a key that is not the one asked for, and reports whether it would be, but for the zones of its times.
func (k *tableKey) differsByZone(key row.Row) bool {
	var a, b [64]byte
	return k.hasTime && slices.EqualFunc(key, k.key, func(cell row.Cell, wanted Value) bool {
		padded := k.schema.Columns[cell.Index].Padded
		return (cell.Kind == row.Null) == (wanted.Kind == row.Null) && bytes.Equal(row.AppendKey(a[:0], cell.Value, padded), row.AppendKey(b[:0], wanted.Value, padded))
	})
}

func (k *tableKey) named(key row.Row) (values []Value) {
	for i, cell := range key {
		values = append(values, Value{k.names[i], row.Value{Kind: cell.Kind, Bytes: bytes.Clone(cell.Bytes)}})
	}
	return values
}

// zoneKeys is the first few keys that differ from the one asked for only by their zones.
type zoneKeys []zoneKey

type zoneKey struct {
	encoded string
	values  []Value
}

func (z *zoneKeys) add(key zoneKey) {
	const most = 5
	if len(*z) < most && !slices.ContainsFunc(*z, func(known zoneKey) bool { return known.encoded == key.encoded }) {
		*z = append(*z, key)
	}
}

// meant returns the key that is meant by one which the trail lacks. That is clear if there is one, and no zone was typed.
func (z zoneKeys) meant(typed []Value) ([]Value, error) {
	if len(z) == 1 && !slices.ContainsFunc(typed, Value.HasZone) {
		return z[0].values, nil
	}
	var times []string
	for _, key := range z {
		for _, value := range key.values {
			if quoted := "'" + string(value.Bytes) + "'"; value.Kind == row.Time && !slices.Contains(times, quoted) {
				times = append(times, quoted)
			}
		}
	}
	return nil, fmt.Errorf("cannot tell which row is meant, as the zone is part of the key; type its time as the trail has it: %s", strings.Join(times, ", "))
}

package mask

import (
	"math"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// keptColumns is the columns of one table that the user wants unmasked.
type keptColumns struct {
	byIndex []bool
	matched []int // the indexes in Mask.keep that name them
}

func (m *Masker) columns(rec *trail.Record) {
	before, after, err := rec.Images()
	if err != nil {
		m.giveUp(rec.Data())
		return
	}
	m.keepFirst(rec.Data(), rec.Type.BeforeLengthSize())
	schema, _ := m.decoder.Schema(rec)
	m.outcome.kept = m.keptColumns(rec.Table, schema)
	var kept []bool
	// Under a wrong definition, a name may stand for another column's value.
	if m.outcome.kept != nil && !rec.DefinitionInDoubt() && m.decoder.Check(rec) == nil {
		kept = m.outcome.kept.byIndex
	}
	for _, image := range [...]format.Image{before, after} {
		for field := range image.Fields() {
			at := m.offset(field.Value)
			m.keep(m.source[at-format.FieldPrefix : at+format.NullIndicatorSize])
			m.field(field, image.Order, schema, kept != nil && kept[field.Index])
		}
	}
}

func (m *Masker) keptColumns(table *trail.Table, schema *row.Schema) *keptColumns {
	if schema == nil || m.mask.keep == nil {
		return nil
	}
	kept, known := m.kept.Get(table)
	if known {
		return kept
	}
	for i, wanted := range m.mask.keep {
		for index, column := range schema.Columns {
			if !names(wanted, table.Name, column.Name) {
				continue
			}
			if kept == nil {
				kept = &keptColumns{byIndex: make([]bool, len(schema.Columns))}
			}
			kept.byIndex[index], kept.matched = true, append(kept.matched, i)
		}
	}
	m.kept.Put(table, kept)
	return kept
}

// names reports whether typed is the end of the column's full name. Only a part in quotes keeps its case.
func names(typed, table, column string) bool {
	parts, full := trail.SplitName(typed), append(trail.SplitName(table), column)
	return len(parts) <= len(full) && slices.EqualFunc(parts, full[len(full)-len(parts):], func(part, name string) bool {
		return part == name || strings.EqualFold(part, name) && !strings.Contains(typed, `"`+part+`"`)
	})
}

// field masks what follows a value's null indicator.
func (m *Masker) field(field format.Field, order format.ByteOrder, schema *row.Schema, keep bool) {
	stored := field.Value[format.NullIndicatorSize:]
	var value []byte
	fits := schema != nil && field.Index < len(schema.Columns)
	if fits {
		value, fits = schema.Columns[field.Index].Payload(field.Value, order)
	}
	ownLength := stored[:len(stored)-len(value)]
	switch isNull := field.Value[0] != 0; {
	case isNull: // its filler may be an earlier value
		if fits && len(ownLength) > 0 && int(order.Uint16(ownLength)) == len(value) {
			m.keep(ownLength)
		}
	case !fits:
		m.outcome.Untyped = true
		m.maskBytes(stored, nil)
	case keep:
		m.keep(stored)
	default:
		m.keep(ownLength)
		if !m.maskValue(value, schema.Columns[field.Index].ColumnType, schema) {
			m.outcome.Untyped = true
			m.maskBytes(value, nil)
		}
	}
}

// maskValue fails for a value that is not of its column's type.
func (m *Masker) maskValue(value []byte, t *row.ColumnType, schema *row.Schema) bool {
	switch isInteger, signed := t.IsInteger(); {
	case isInteger:
		m.maskInteger(value, signed, t.Scale)
	case t.Kind == row.Number:
		return m.maskDecimal(value)
	case t.Kind == row.Float:
		m.maskBytes(value, isFinite)
	case t.Kind == row.Time:
		return m.maskTime(value)
	case t.IsInterval() && m.maskInterval(value), t.IsGUID() && m.maskGUID(value), t.IsXML() && m.maskXML(value, t.Charset()):
	case t.Kind == row.Text:
		m.maskText(value, t.Charset(), schema.Charset)
	default:
		m.maskBytes(value, nil)
	}
	return true
}

func isFinite(b []byte) bool {
	if len(b) == 4 {
		return math.Abs(float64(math.Float32frombits(format.BigEndian.Uint32(b)))) <= math.MaxFloat32
	}
	return math.Abs(math.Float64frombits(format.BigEndian.Uint64(b))) <= math.MaxFloat64
}

// maskBytes gives any bytes or, unless that is nil, some that are suitable.
func (m *Masker) maskBytes(value []byte, suitable func([]byte) bool) {
	out := m.at(value)
	for from := value; ; from = out {
		if len(from) > maxPermutedBytes {
			m.cipher.bytes(out, from)
		} else {
			m.digits = m.digits[:0]
			for _, b := range from {
				m.digits = append(m.digits, digit{uint32(b), 256})
			}
			m.cipher.permute(m.digits, ofBytes)
			for i, d := range m.digits {
				out[i] = byte(d.value)
			}
		}
		if suitable == nil || suitable(out) {
			return
		}
	}
}

package mask

import (
	"math"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// keptColumns is the columns of one table that the user wants unmasked.
type keptColumns struct {
	byIndex []bool
	names   []string // as they were typed
}

// columns masks a row in two steps. The first goes through the images and queues each value,
// and the second masks them. By then their slots among the recent values have come from memory.
func (m *Masker) columns(rec *trail.Record) {
	before, after, err := rec.Images()
	if err != nil {
		m.giveUp(rec.Data())
		return
	}
	m.keepFirst(rec.Data(), rec.Type.BeforeLengthSize())
	schema, _ := m.decoder.Schema(rec)
	kept := m.keptColumns(rec.Table, schema)
	m.outcome.kept = kept.names
	// Under a wrong definition, a name may stand for another column's value.
	keepsAny := kept.names != nil && !rec.DefinitionInDoubt() && m.decoder.Check(rec) == nil
	m.queue = m.queue[:0]
	for _, image := range [...]format.Image{before, after} {
		for field := range image.Fields() {
			at := m.offset(field.Value)
			m.keep(m.source[at-format.FieldPrefix : at+format.NullIndicatorSize])
			t := valueType{order: image.Order}
			if schema != nil && field.Index < len(schema.Columns) {
				t.column, t.database = schema.Columns[field.Index].ColumnType, schema.Charset
			}
			m.field(field.Value, t, keepsAny && kept.byIndex[field.Index])
		}
	}
	for i := range m.queue {
		m.maskValue(&m.queue[i])
	}
}

func (m *Masker) keptColumns(table *trail.Table, schema *row.Schema) keptColumns {
	if schema == nil || m.mask.keep == nil {
		return keptColumns{}
	}
	kept, known := m.kept.Get(table)
	if known {
		return kept
	}
	kept = keptColumns{byIndex: make([]bool, len(schema.Columns))}
	for _, name := range m.mask.keep {
		for index, column := range schema.Columns {
			if namesColumn(name, table.Name, column.Name) {
				kept.byIndex[index] = true
				kept.names = append(kept.names, name)
			}
		}
	}
	m.kept.Put(table, kept)
	return kept
}

// namesColumn reports whether typed is the end of the column's full name. A wildcard names none, as it could keep more than was meant.
func namesColumn(typed, table, column string) bool {
	name := tablename.Parse(typed)
	full := append(tablename.Split(table), column)
	return !name.IsPattern() && len(name) <= len(full) && name.MatchEnd(full)
}

// queuedValue is a value, with its null indicator, whose slot is being loaded.
type queuedValue struct {
	valueType
	field []byte
	slot  *recentValue
}

// field deals with what follows a null indicator, or leaves it to maskValue.
func (m *Masker) field(field []byte, t valueType, keep bool) {
	stored := field[format.NullIndicatorSize:]
	isNull := field[0] != 0
	switch {
	case isNull && t.column == nil: // it stays zeros
	case isNull: // only its length is kept, as its filler may be an earlier value
		filler, fits := t.column.Payload(field, t.order)
		ownLength := stored[:len(stored)-len(filler)]
		if fits && len(ownLength) > 0 && int(t.order.Uint16(ownLength)) == len(filler) {
			m.keep(ownLength)
		}
	case t.column == nil:
		m.maskUntyped(stored)
	case keep && fits(field, t):
		m.keep(stored)
	default:
		m.queue = append(m.queue, queuedValue{t, field, m.recent.slot(stored, t.column)})
	}
}

func fits(field []byte, t valueType) bool {
	_, fits := t.column.Payload(field, t.order)
	return fits
}

func (m *Masker) maskValue(v *queuedValue) {
	stored := v.field[format.NullIndicatorSize:]
	if v.slot.get(m.at(stored), stored, v.valueType) {
		return
	}
	payload, fits := v.column.Payload(v.field, v.order)
	if !fits {
		m.maskUntyped(stored)
		return
	}
	m.keep(stored[:len(stored)-len(payload)]) // its own length
	if m.maskByType(payload, v.column, v.database) {
		v.slot.put(m.at(stored), stored, v.valueType)
	} else {
		m.maskUntyped(payload)
	}
}

func (m *Masker) maskUntyped(value []byte) {
	m.outcome.Untyped = true
	m.maskBytes(value, nil)
}

// maskByType fails for a value that is not of its column's type.
func (m *Masker) maskByType(value []byte, t *row.ColumnType, database *charset.Charset) bool {
	isInteger, signed := t.IsInteger()
	switch {
	case isInteger:
		m.maskInteger(value, signed, t.Scale)
	case t.Kind == row.Number:
		return m.maskDecimal(value)
	case t.Kind == row.Float:
		m.maskBytes(value, isFinite)
	case t.Kind == row.Time:
		return m.maskTime(value)
	default:
		m.maskOther(value, t, database)
	}
	return true
}

// maskOther keeps the form of an interval, a GUID or XML, where the value has it.
func (m *Masker) maskOther(value []byte, t *row.ColumnType, database *charset.Charset) {
	var done bool
	switch {
	case t.IsInterval():
		done = m.maskInterval(value)
	case t.IsGUID():
		done = m.maskGUID(value)
	case t.IsXML():
		done = m.maskXML(value, t.Charset())
	}
	if done {
		return
	}
	if t.Kind == row.Text {
		m.maskText(value, t.Charset(), database)
	} else {
		m.maskBytes(value, nil)
	}
}

func isFinite(b []byte) bool {
	if len(b) == 4 {
		return math.Abs(float64(math.Float32frombits(format.BigEndian.Uint32(b)))) <= math.MaxFloat32
	}
	return math.Abs(math.Float64frombits(format.BigEndian.Uint64(b))) <= math.MaxFloat64
}

// maskBytes replaces a value by bytes that are suitable. With nil, any are.
func (m *Masker) maskBytes(value []byte, suitable func([]byte) bool) {
	const maxPermutedBytes = maxSizeBits / 8
	out := m.at(value)
	for from := value; ; from = out {
		if len(from) > maxPermutedBytes {
			m.scrambler.hashToBytes(out, ofBytes, from)
		} else {
			m.digits = m.digits[:0]
			for _, b := range from {
				m.digits = append(m.digits, digit{uint32(b), 256})
			}
			m.scrambler.permute(m.digits, ofBytes)
			for i, d := range m.digits {
				out[i] = byte(d.value)
			}
		}
		if suitable == nil || suitable(out) {
			return
		}
	}
}

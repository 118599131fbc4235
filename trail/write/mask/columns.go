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

// field deals with what follows a null indicator.
func (m *Masker) field(field []byte, t valueType, keep bool) {
	stored := field[format.NullIndicatorSize:]
	isNull := field[0] != 0
	if t.column == nil {
		if !isNull {
			m.maskUntyped(stored)
		}
		return
	}
	payload, fits := t.column.Payload(field, t.order)
	ownLength := stored[:len(stored)-len(payload)]
	switch {
	case isNull: // only its length is kept, as its filler may be an earlier value
		if fits && len(ownLength) > 0 && int(t.order.Uint16(ownLength)) == len(payload) {
			m.keep(ownLength)
		}
	case !fits:
		m.maskUntyped(stored)
	case keep:
		m.keep(stored)
	default:
		m.keep(ownLength)
		m.maskValue(payload, t)
	}
}

func (m *Masker) maskValue(value []byte, t valueType) {
	slot := m.recent.slot(value, t.column)
	switch {
	case slot.get(m.at(value), value, t): // it was masked lately
	case m.maskByType(value, t.column, t.database):
		slot.put(m.at(value), value, t)
	default:
		m.maskUntyped(value)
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

// maskBytes replaces a value by other bytes, again and again until they are suitable. A nil test takes any.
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

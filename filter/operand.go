package filter

import (
	"errors"
	"slices"
	"time"

	"logdump/trail"
	"logdump/trail/row"
)

// value is what an operand has read. It is valid until that operand reads again.
type value struct {
	row.Value
	column *row.Column // nil for a value that is not a column's
}

func (v *value) padded() bool { return v.column != nil && v.column.Padded }

func (v *value) isNull() bool { return v != nil && v.Kind == row.Null }

// reader reads an operand, or gives nil. It answers no where the change cannot have such a value, as when its table lacks the column.
type reader = func(*trail.Record) (*value, verdict)

// Operand is something to read from a change: a column, or a fact such as its time.
type Operand struct {
	// Kind is that of its values, or row.Absent where the table decides.
	Kind row.Kind

	columns []columnUse
	tokens  []string
	bind    func(*matcher) reader
}

// Is holds where the predicate does for the operand's value.
func (o Operand) Is(p Predicate) Condition {
	c := newCondition(trail.NeedChanges, func(m *matcher) test {
		read := o.bind(m)
		return func(rec *trail.Record) verdict {
			v, result := read(rec)
			if result != yes {
				return result
			}
			return p.judge(m, v)
		}
	})
	c.columns, c.tokens = o.columns, o.tokens
	if o.Kind == row.Absent { // a column, whose type Check must find fit for the predicate
		c.columns = []columnUse{{name: o.columns[0].name, predicate: p}}
	}
	return c
}

// Against compares two operands.
func (o Operand) Against(comparison Comparison, other Operand) Condition {
	accepted := comparison.accepted()
	c := newCondition(trail.NeedChanges, func(m *matcher) test {
		readA, readB := o.bind(m), other.bind(m)
		return func(rec *trail.Record) verdict {
			a, hasA := readA(rec)
			b, hasB := readB(rec)
			if a.isNull() || b.isNull() {
				return no
			}
			if both := min(hasA, hasB); both != yes {
				return both
			}
			order, err := row.Compare(a.Value, b.Value, a.padded() || b.padded())
			if err != nil {
				return m.incomparable(err, a, b)
			}
			return accepted.of(order)
		}
	})
	c.columns, c.tokens = slices.Concat(o.columns, other.columns), slices.Concat(o.tokens, other.tokens)
	return c
}

// incomparable says why values could not be compared.
func (m *matcher) incomparable(err error, values ...*value) verdict {
	for _, v := range values {
		if v.Kind == row.BadText || v.Kind == row.Opaque {
			why := v.column.WhyUndecoded(v.Value).Error()
			if v.Kind == row.BadText && !v.column.Charset().HasDecoder() {
				why += "; name it, or one like it, with CHARSET"
			}
			return m.doubts(trail.Doubt(why))
		}
	}
	if errors.Is(err, row.ErrNoDate) {
		return m.fails(err) // Check could not refuse it, as only a value shows this
	}
	return m.doubts(trail.Doubt(err.Error()))
}

// Constant is an operand that always has that value.
func Constant(constant row.Value) Operand {
	v := &value{Value: constant}
	return Operand{Kind: v.Kind, bind: func(*matcher) reader {
		return func(*trail.Record) (*value, verdict) { return v, yes }
	}}
}

// fact returns an operand that is not a column. Its function appends the value, or nothing for NULL.
func fact(kind row.Kind, read func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict)) Operand {
	return Operand{Kind: kind, bind: func(m *matcher) reader {
		v := new(value)
		return func(rec *trail.Record) (_ *value, result verdict) {
			v.Kind = kind
			v.Bytes, result = read(m, rec, v.Bytes[:0])
			if result != yes {
				return nil, result
			}
			if len(v.Bytes) == 0 {
				v.Kind = row.Null
			}
			return v, yes
		}
	}}
}

// TableName is the name of a change's table, or of the object of DDL.
func TableName() Operand {
	return fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		name, result := m.tableOf(rec)
		if result == cannotTell {
			return dst, result
		}
		return append(dst, name...), yes
	})
}

// Operation is a change's op_type in EXPORT JSON. With findRaw it decodes each row, to
// see whether that is RAW. Without, the record's type decides.
func Operation(findRaw bool) Operand {
	return fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		op := row.OperationOf(rec.Type)
		if findRaw {
			m.decoder.Decode(rec.Change(), &m.change)
			op = m.change.Op
		}
		return append(dst, op...), yes
	})
}

// CommitTime is a change's time as a clock in that zone shows it.
func CommitTime(zone *time.Location) Operand {
	return fact(row.Time, func(_ *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		return rec.Change().Time().Time().In(zone).AppendFormat(dst, "2006-01-02 15:04:05.000000"), yes
	})
}

// OfTransaction is a text from the head of a change's transaction, such as its CSN.
func OfTransaction[Text ~string](read func(*trail.Transaction) Text) Operand {
	return fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		if tx := rec.Transaction(); tx.HasStart {
			return append(dst, read(tx)...), yes
		}
		return dst, m.doubts(noStart)
	})
}

package filter

import (
	"errors"
	"slices"
	"strconv"

	"logdump/trail"
	"logdump/trail/row"
)

// Value is a value that an operand has read. It is valid until that operand reads again.
type Value struct {
	row.Value
	// Column is nil for a value that is not a column's.
	Column *row.Column
}

func (v *Value) padded() bool { return v.Column != nil && v.Column.Padded }

// reader reads an operand into v. It answers no where the change cannot have
// such a value, as when its table lacks the column.
type reader func(rec *trail.Record, v *Value) verdict

// Operand is something to read from a change: a column, or a fact such as its time.
type Operand struct {
	// Kind is that of its values, or row.Absent where the table decides.
	Kind row.Kind

	column *ColumnName
	tokens []string // the name of a user token
	bind   func(*matcher) reader
}

// ColumnOperand is a column's value on one side of a change.
func ColumnOperand(name ColumnName, side Side) Operand {
	return Operand{column: &name, bind: func(m *matcher) reader {
		c := m.column(name)
		return func(rec *trail.Record, v *Value) verdict { return c.present(rec, side, v) }
	}}
}

// Length is the number of bytes in which the trail stores a column's value.
func Length(name ColumnName, side Side) Operand {
	return Operand{Kind: row.Number, column: &name, bind: func(m *matcher) reader {
		c, digits := m.column(name), []byte(nil)
		return func(rec *trail.Record, v *Value) verdict {
			result := c.present(rec, side, v)
			if result == yes && v.Kind != row.Null {
				digits = strconv.AppendInt(digits[:0], int64(c.storedLength(rec.Change(), side, v)), 10)
				*v = Value{Value: row.Value{Kind: row.Number, Bytes: digits}}
			}
			return result
		}
	}}
}

// condition returns a condition that reads the operands. Accepts says which kinds of column it can test.
func (o Operand) condition(accepts func(row.Kind) error, bind func(*matcher) test) Condition {
	c := Condition{need: trail.NeedChanges, tokens: o.tokens, bind: bind}
	if o.column == nil {
		return c
	}
	if o.Kind != row.Absent {
		accepts = nil
	}
	c.columns = []columnUse{{name: *o.column, accepts: accepts}}
	return c.wrapped(func(m *matcher, t test) test {
		// No cannot be trusted where the definition may have been replaced.
		return func(rec *trail.Record) verdict {
			v := t(rec)
			if v == no && rec.DefinitionInDoubt() && rec.IsChange() {
				return m.doubts(trail.Doubt(row.ErrDoubtful.Error()))
			}
			return v
		}
	})
}

// Is holds where the predicate does for the operand's value.
func (o Operand) Is(p Predicate) Condition {
	return o.condition(p.accepts, func(m *matcher) test {
		read, judge := o.bind(m), p.bind(m)
		v := new(Value)
		return func(rec *trail.Record) verdict {
			if result := read(rec, v); result != yes {
				return result
			}
			return judge(v)
		}
	})
}

// Against compares two operands.
func (o Operand) Against(comparison Comparison, other Operand) Condition {
	accepted := comparison.accepted()
	c := o.condition(nil, func(m *matcher) test {
		readA, readB := o.bind(m), other.bind(m)
		a, b := new(Value), new(Value)
		known := func(read reader, v *Value) test {
			return func(rec *trail.Record) verdict {
				if result := read(rec, v); result != yes {
					return result
				}
				return verdictOf(v.Kind != row.Null)
			}
		}
		both := combine(m, []test{known(readA, a), known(readB, b)}, no)
		return func(rec *trail.Record) verdict {
			if result := both(rec); result != yes {
				return result
			}
			order, err := row.Compare(a.Value, b.Value, a.padded() || b.padded())
			if err != nil {
				return m.incomparable(err, a, b)
			}
			return accepted.of(order)
		}
	})
	c.tokens = slices.Concat(c.tokens, other.tokens)
	if other.column != nil {
		c.columns = append(c.columns, columnUse{name: *other.column})
	}
	return c
}

// incomparable says why values could not be compared.
func (m *matcher) incomparable(err error, values ...*Value) verdict {
	for _, v := range values {
		if v.Kind == row.BadText || v.Kind == row.Opaque {
			why := v.Column.WhyBytes(v.Value).Error()
			if v.Kind == row.BadText && !v.Column.Charset().HasDecoder() {
				why += "; name it, or one like it, with CHARSET"
			}
			return m.doubts(trail.Doubt(why))
		}
	}
	if errors.Is(err, row.ErrNoDate) {
		return m.fails(err) // only a value shows this, so the check of names has let it pass
	}
	if len(values) == 1 && !errors.Is(err, row.ErrOtherZone) {
		return m.doubts(otherType)
	}
	return m.doubts(trail.Doubt(err.Error()))
}

// Changed holds for an update that sets the column to another value or, with changed false, for other changes of its table.
func Changed(name ColumnName, changed bool) Condition {
	return Operand{column: &name}.condition(nil, func(m *matcher) test {
		c := m.column(name)
		before, after := new(Value), new(Value)
		return func(rec *trail.Record) verdict {
			if result := c.load(rec); result != yes {
				return result
			}
			c.read(Before, before)
			c.read(After, after)
			switch change := &m.picker.change; {
			case change.Op != row.Update:
				return verdictOf(!changed)
			case before.Kind != row.Absent && after.Kind != row.Absent:
				order, err := row.Compare(before.Value, after.Value, before.padded())
				same := before.Equal(after.Value) || err == nil && order == 0
				return verdictOf(same != changed)
			case before.Kind != row.Absent, after.Column.Key && !change.Type.IsKeyUpdate():
				return verdictOf(!changed)
			}
			return m.doubts(leftOut)
		}
	})
}

package filter

import (
	"time"

	"logdump/trail"
	"logdump/trail/row"
)

// fact returns an operand that is not a column. Its function appends the value, or nothing for NULL.
func fact(kind row.Kind, read func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict)) Operand {
	return Operand{Kind: kind, bind: func(m *matcher) reader {
		var buffer []byte
		return func(rec *trail.Record, v *Value) (result verdict) {
			buffer, result = read(m, rec, buffer[:0])
			*v = Value{Value: row.Value{Kind: kind, Bytes: buffer}}
			if len(buffer) == 0 {
				v.Kind = row.Null
			}
			return result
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

// Operation is a change's op_type in EXPORT JSON. Only with decoded is a row's data
// read to see whether it is RAW; otherwise the record's type decides.
func Operation(decoded bool) Operand {
	return fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		op := row.OperationOf(rec.Type)
		if decoded {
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

// CSNText is the CSN of a change's transaction, as text.
func CSNText() Operand {
	return transactionFact(func(tx *trail.Transaction, dst []byte) []byte { return append(dst, tx.CSN()...) })
}

// XID is the id of a change's transaction.
func XID() Operand {
	return transactionFact(func(tx *trail.Transaction, dst []byte) []byte { return append(dst, tx.ID()...) })
}

func transactionFact(read func(*trail.Transaction, []byte) []byte) Operand {
	return fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		if tx := rec.Transaction(); tx.HasStart {
			return read(tx, dst), yes
		}
		return dst, m.doubts(noStart)
	})
}

// Constant is an operand that always has that value.
func Constant(value row.Value) Operand {
	return Operand{Kind: value.Kind, bind: func(*matcher) reader {
		return func(_ *trail.Record, v *Value) verdict {
			*v = Value{Value: value}
			return yes
		}
	}}
}

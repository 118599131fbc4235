package export

import (
	"context"
	"encoding/hex"
	"io"
	"strconv"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// JSON writes an object a line for each change.
func JSON(ctx context.Context, out io.Writer, s Selection) (Outcome, error) {
	p := s.newPass(ctx)
	defer p.records.Close()
	err := p.run(p.changes.Next, NewJSONEncoder(out).Encode)
	return p.Outcome, err
}

// JSONEncoder writes changes with the field names of GoldenGate's own JSON formatter.
type JSONEncoder struct {
	out    io.Writer
	line   []byte
	clock  *text.Clock
	labels trail.TableCache[[][]byte]

	transaction trail.Position
	identity    []byte // the fields that all changes of that transaction share
}

// NewJSONEncoder returns an encoder that makes one Write for each change.
func NewJSONEncoder(out io.Writer) *JSONEncoder {
	return &JSONEncoder{out: out, clock: text.DataClock(), transaction: trail.Position{RBA: trail.NoRBA}}
}

// Encode writes one change that a row.Reader gave.
func (e *JSONEncoder) Encode(c *row.Change) error {
	b := append(e.line[:0], `{"table":`...)
	if c.Name == "" {
		b = append(b, "null"...)
	} else {
		b = appendString(b, c.Name)
	}
	b = append(append(append(b, `,"op_type":"`...), c.Op...), `","op_ts":"`...)
	b = append(e.clock.Append(b, c.Time), `","pos":"`...)
	b = appendPosition(b, c.Position)
	b = appendUserTokens(append(b, e.identify(c.Transaction)...), c.UserTokens)
	if c.Before != nil {
		b = e.appendRow(append(b, `,"before":`...), c, c.Before)
	}
	if c.After != nil {
		b = e.appendRow(append(b, `,"after":`...), c, c.After)
	}
	switch c.Op {
	case row.DDL:
		b = appendText(append(b, `,"ddl":`...), c.DDL.Get(trail.TagStatement))
	case row.Raw:
		b = strconv.AppendInt(append(b, `,"io_type":`...), int64(c.Type), 10)
		b = append(hex.AppendEncode(append(b, `,"data":"`...), c.Data), '"')
		b = appendString(append(b, `,"reason":`...), c.Fault.Error())
	}
	e.line = append(b, "}\n"...)
	_, err := e.out.Write(e.line)
	return err
}

// appendPosition writes the value of pos, and the fields seqno and rba, which have the same digits.
func appendPosition(b []byte, p trail.Position) []byte {
	const zeros = "0000000000"
	var buffer [40]byte
	seqno := strconv.AppendInt(buffer[:0], int64(p.Seqno), 10)
	rba := strconv.AppendInt(buffer[20:20], p.RBA, 10)
	b = append(append(b, zeros[min(len(seqno), len(zeros)):]...), seqno...)
	b = append(append(b, zeros[min(len(rba), len(zeros)):]...), rba...)
	b = append(append(b, `","seqno":`...), seqno...)
	return append(append(b, `,"rba":`...), rba...)
}

func (e *JSONEncoder) identify(tx *trail.Transaction) []byte {
	if tx.Start != e.transaction {
		e.transaction, e.identity = tx.Start, e.identity[:0]
		if csn := tx.CSN(); csn != "" {
			e.identity = appendString(append(e.identity, `,"csn":`...), string(csn))
		}
		if id := tx.ID(); id != "" {
			e.identity = appendString(append(e.identity, `,"xid":`...), id)
		}
	}
	return e.identity
}

func appendUserTokens(b []byte, tokens trail.UserTokens) []byte {
	if len(tokens) == 0 {
		return b
	}
	b = append(b, `,"tokens":`...)
	if !tokens.WellFormed() {
		return appendHex(b, tokens)
	}
	separator := byte('{')
	for name, value := range tokens.All() {
		b = appendText(append(appendString(append(b, separator), name), ':'), value)
		separator = ','
	}
	return append(b, '}')
}

func (e *JSONEncoder) appendRow(b []byte, c *row.Change, cells row.Row) []byte {
	labels := e.labelsOf(c)
	separator := byte('{')
	for _, cell := range cells {
		b = append(b, separator)
		if labels != nil {
			b = append(b, labels[cell.Index]...)
		} else {
			b = append(appendString(b, c.Schema.Name(cell.Index)), ':')
		}
		b, separator = appendValue(b, cell.Value), ','
	}
	return append(b, '}')
}

func (e *JSONEncoder) labelsOf(c *row.Change) [][]byte {
	if c.Schema == nil {
		return nil
	}
	labels, ok := e.labels.Get(c.Table)
	if !ok {
		for _, column := range c.Schema.Columns {
			labels = append(labels, append(appendString(nil, column.Name), ':'))
		}
		e.labels.Put(c.Table, labels)
	}
	return labels
}

func appendValue(b []byte, v row.Value) []byte {
	switch {
	case v.Kind == row.Null:
		return append(b, "null"...)
	case v.IsBytes():
		return appendHex(b, v.Bytes)
	case v.IsFinite():
		return append(b, v.Bytes...)
	}
	return appendString(b, v.Bytes)
}

func appendText(b, value []byte) []byte {
	if !utf8.Valid(value) {
		return appendHex(b, value)
	}
	return appendString(b, value)
}

func appendHex(b, value []byte) []byte {
	return append(hex.AppendEncode(append(b, `{"hex":"`...), value), `"}`...)
}

// appendString escapes more than JSON demands, so that the line is safe on a terminal.
func appendString[S string | []byte](b []byte, s S) []byte {
	plain := text.PlainLength(s, '"', '\\')
	b = append(append(b, '"'), s[:plain]...)
	if plain == len(s) {
		return append(b, '"')
	}
	for _, r := range string(s[plain:]) {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case text.IsControl(r):
			b = hex.AppendEncode(append(b, `\u`...), []byte{byte(r >> 8), byte(r)})
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

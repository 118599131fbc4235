package export

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

// JSON writes an object a line for each change.
func JSON(ctx context.Context, out io.Writer, j Job) (Outcome, error) {
	newFormatter := func(w *worker) formatter {
		encoder := NewJSONEncoder()
		return func(b *batch) error {
			for c := range w.decode(b) {
				b.text = encoder.Append(b.text, c)
			}
			return nil
		}
	}
	return newPass(ctx, j).run(ctx, newFormatter, writeTo(out))
}

// JSONEncoder spells changes with the field names of GoldenGate's own JSON formatter.
type JSONEncoder struct {
	clock   *text.Clock
	objects *objectWriter
	tables  trail.TableCache[*jsonTable]
	// undefined stands for any table with no schema.
	undefined jsonTable

	// position is a template for file seqno, such as: ","pos":"00000000070000000000","seqno":7,"rba":
	seqno    int
	position []byte
	posEnd   int // where the digits of pos end in it

	transaction trail.Position
	identity    []byte // the fields that all changes of that transaction share
}

// NewJSONEncoder returns an encoder for one goroutine.
func NewJSONEncoder() *JSONEncoder {
	return &JSONEncoder{objects: newObjectWriter(false), clock: text.DataClock(), transaction: trail.Position{RBA: trail.NoRBA}}
}

// Append appends the line for a change, whose transaction has its outcome.
func (e *JSONEncoder) Append(b []byte, c *row.Change) []byte {
	table := e.tableOf(c)
	b = append(append(append(b, table.head...), c.Op...), `","op_ts":"`...)
	b = e.clock.Append(b, c.Time)
	b = append(e.appendPosition(b, c.Position), e.identify(c.Transaction)...)
	if isUpsert(c) {
		b = append(b, `,"upsert":true`...)
	}
	if c.HasPieces {
		b = append(b, `,"has_pieces":true`...)
	}
	if len(c.UserTokens) > 0 {
		b = AppendTokens(append(b, `,"tokens":`...), c.UserTokens)
	}
	if len(c.Before) > 0 {
		b = e.objects.append(append(b, `,"before":`...), c.Schema, table.names, c.Before)
	}
	if len(c.After) > 0 {
		b = e.objects.append(append(b, `,"after":`...), c.Schema, table.names, c.After)
	}
	switch c.Op {
	case row.DDL:
		b = appendText(append(b, `,"ddl":`...), c.DDL.Get(format.TagStatement))
	case row.Raw:
		b = strconv.AppendInt(append(b, `,"io_type":`...), int64(c.Type), 10)
		b = append(hex.AppendEncode(append(b, `,"data":"`...), c.Data), '"')
		b = tabular.AppendJSON(append(b, `,"reason":`...), c.Fault.Error())
	}
	return append(b, "}\n"...)
}

func isUpsert(c *row.Change) bool { return c.Type == trail.Upsert && c.Op == row.Insert }

// jsonTable is what the lines of one table share.
type jsonTable struct {
	head  []byte // up to the value of op_type
	names []tabular.Snippet
}

func (e *JSONEncoder) tableOf(c *row.Change) *jsonTable {
	if c.Schema == nil {
		e.undefined.head = appendHead(e.undefined.head[:0], c.Name)
		return &e.undefined
	}
	table, known := e.tables.Get(c.Table)
	if !known {
		table = &jsonTable{appendHead(nil, c.Name), e.objects.namesOf(c.Schema)}
		e.tables.Put(c.Table, table)
	}
	return table
}

func appendHead(b []byte, table string) []byte {
	if table == "" {
		return append(b, `{"table":null,"op_type":"`...)
	}
	return append(tabular.AppendJSON(append(b, `{"table":`...), table), `,"op_type":"`...)
}

// appendPosition writes the fields pos, seqno and rba. pos is the other two in ten digits each,
// so the RBA is spelt once, and copied over the template's last zeros.
func (e *JSONEncoder) appendPosition(b []byte, p trail.Position) []byte {
	if e.seqno != p.Seqno || e.position == nil {
		e.seqno = p.Seqno
		e.position = fmt.Appendf(e.position[:0], `","pos":"%010d%010d`, p.Seqno, 0)
		e.posEnd = len(e.position)
		e.position = fmt.Appendf(e.position, `","seqno":%d,"rba":`, p.Seqno)
	}
	if p.RBA >= 1e10 {
		return fmt.Appendf(b, `","pos":"%010d%d","seqno":%[1]d,"rba":%d`, p.Seqno, p.RBA)
	}
	posEnd := len(b) + e.posEnd
	b = append(b, e.position...)
	start := len(b)
	b = text.AppendInt(b, p.RBA)
	copy(b[posEnd-(len(b)-start):], b[start:])
	return b
}

// identify returns the fields csn, xid and tx_state, as far as the transaction has them.
func (e *JSONEncoder) identify(tx *trail.Transaction) []byte {
	if tx.Start == e.transaction {
		return e.identity
	}
	b := e.identity[:0]
	csn, id := tx.Identity()
	if len(csn) > 0 {
		b = tabular.AppendJSON(append(b, `,"csn":`...), csn)
	}
	if len(id) > 0 {
		b = tabular.AppendJSON(append(b, `,"xid":`...), id)
	}
	if tx.Ending != trail.Commit {
		b = tabular.AppendJSON(append(b, `,"tx_state":`...), string(tx.State()))
	}
	e.transaction, e.identity = tx.Start, b
	return b
}

// AppendTokens appends user tokens as a JSON object, if there are any.
func AppendTokens(b []byte, tokens format.UserTokens) []byte {
	if len(tokens) == 0 {
		return b
	}
	if !tokens.WellFormed() {
		return appendHex(b, tokens)
	}
	separator := byte('{')
	for name, value := range tokens.All() {
		b = appendText(append(tabular.AppendJSON(append(b, separator), name), ':'), value)
		separator = ','
	}
	return append(b, '}')
}

func appendText(b, value []byte) []byte {
	if !utf8.Valid(value) {
		return appendHex(b, value)
	}
	return tabular.AppendValidJSON(b, value)
}

func appendHex(b, value []byte) []byte {
	return append(hex.AppendEncode(append(b, `{"hex":"`...), value), `"}`...)
}

package row

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/text"
)

// KeyReader reads the keys of changes. It belongs to one goroutine.
type KeyReader struct {
	*Decoder
	// Change is the last one read, with its key's columns only.
	Change   Change
	old, now Row
}

// NewKeyReader returns a reader with those settings.
func NewKeyReader(settings Settings) *KeyReader {
	return &KeyReader{Decoder: NewDecoder(settings), Change: Change{KeysOnly: true}}
}

var errNoKey = errors.New("the change does not hold the whole of a key")

// Read returns the row's key before the change and after it, nil where there
// is no such row. They are valid until the next call.
func (k *KeyReader) Read(change trail.Change) (old, now Row, err error) {
	c := &k.Change
	if k.Decode(change, c); c.Schema == nil {
		return nil, nil, cmp.Or(c.Fault, errNoKey)
	} else if len(c.Schema.Keys) == 0 {
		return nil, nil, fmt.Errorf("the definition of %s marks no key", c.Name)
	}
	k.old = c.Key(k.old[:0])
	k.now = append(k.now[:0], k.old...)
	for i, cell := range k.now {
		if cell.Kind == Absent {
			return nil, nil, errNoKey
		} else if value := c.After.Get(cell.Index); value.Kind != Absent {
			k.now[i].Value = value
		}
	}
	switch c.Op {
	case Insert:
		return nil, k.now, nil
	case Delete:
		return k.old, nil, nil
	}
	return k.old, k.now, nil
}

// AppendKey appends bytes that are the same for keys that a database takes for equal. Each column adds at least three.
func (s *Schema) AppendKey(b []byte, key Row) []byte {
	for _, cell := range key {
		start := len(b)
		if cell.Kind == Null {
			b = append(b, 0xff, 0xff, 0xff)
			continue
		}
		b = AppendKey(b, cell.Value, s.Columns[cell.Index].Padded)
		if cell.Kind == Time {
			b = withZone(b, start, cell.Bytes)
		}
		n := len(b) - start
		b = append(b, byte(n), byte(n>>8), byte(n>>16))
	}
	return b
}

// AppendKeyText appends a key as people read it: ID = 5, CODE = 'a'.
func (s *Schema) AppendKeyText(b []byte, key Row) []byte {
	for i, cell := range key {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = text.AppendSafe(b, s.Name(cell.Index))
		b = AppendText(append(b, " = "...), cell.Value)
	}
	return b
}

// AppendText spells a value so that no two look alike: text is in quotes,
// which also shows its padding, and NULL and absent are not.
func AppendText(b []byte, v Value) []byte {
	switch {
	case v.Kind == Absent:
		return append(b, "(absent)"...)
	case v.Kind == Null:
		return append(b, "NULL"...)
	case v.IsBytes():
		return hex.AppendEncode(append(b, "0x"...), v.Bytes)
	case v.Kind == Text:
		return append(text.AppendSafe(append(b, '\''), v.Bytes), '\'')
	}
	return append(b, v.Bytes...)
}

package row

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
)

// Operation is what a change does, by the letter that GoldenGate's JSON gives it.
type Operation string

// The operations.
const (
	Insert   Operation = "I" // also of a trail.Upsert, whose row may exist already
	Update   Operation = "U"
	Delete   Operation = "D"
	Truncate Operation = "T"
	DDL      Operation = "DDL"
	Raw      Operation = "RAW" // cannot be decoded
)

// ErrPiece is the fault of a record that holds part of a large value or row.
var ErrPiece = errors.New("it is a piece of a large value, whose layout is not known")

// ErrDoubtful describes a change that is Doubtful.
var ErrDoubtful = errors.New("damage earlier in the file may have held a newer definition of the table")

// Change is a decoded change. It is valid as long as its record, and reuses
// its memory when it is decoded into again.
type Change struct {
	Op Operation
	trail.Position
	Type  trail.IOType
	Time  trail.Timestamp
	Table *trail.Table
	// Name is that of the table, or of the object of DDL. It may be empty.
	Name string
	// Schema is nil without a definition. The cells are then Opaque, null indicator included.
	Schema *Schema
	// Before and After are nil where the change has no such image.
	Before, After Row
	DDL           trail.DDLTags
	Data          []byte
	UserTokens    trail.UserTokens
	// Fault says why Op is Raw, or why Schema is nil.
	Fault error
	// Doubtful says that damage may have swallowed a newer definition than Schema.
	Doubtful bool
	// Transaction is set by a Reader.
	Transaction *trail.Transaction

	// KeysOnly, set by the caller, leaves the other columns out once their lengths are checked.
	KeysOnly bool

	cells Row
	arena []byte
}

// Decode makes c the change in rec. What cannot be decoded becomes Raw.
func (d *Decoder) Decode(rec *trail.Record, c *Change) {
	c.Position, c.Type, c.Time, c.Table, c.Name = rec.Position, rec.Type, rec.Time(), rec.Table, rec.Name()
	c.Schema, c.Before, c.After, c.DDL, c.Fault = nil, nil, nil, nil, nil
	c.Data, c.UserTokens, c.cells, c.arena = rec.Data(), rec.UserTokens(), c.cells[:0], c.arena[:0]
	c.Doubtful = rec.DefinitionInDoubt()
	var err error
	switch {
	case rec.HasColumns():
		err = d.decodeImages(rec, c)
	case rec.Type == trail.Truncate:
		c.Op = Truncate
	case rec.Type == trail.LargeObject || rec.Type == trail.RecordFragment || rec.Header().Continued != 0:
		err = ErrPiece
	case rec.Type == trail.DDL:
		c.DDL, err = rec.DDL()
		c.Op, c.Name = DDL, c.DDL.Object()
	default:
		err = fmt.Errorf("the layout of this %s record is not known", rec.Type)
	}
	if err != nil {
		c.Op, c.Fault, c.Schema, c.Before, c.After = Raw, err, nil, nil, nil
	}
}

// errEncrypted is the fault of a record in a file none of whose column lists can be read.
var errEncrypted = errors.New("the data seems to be encrypted")

// Images is Record.Images, with encryption told from a broken list.
func Images(rec *trail.Record) (before, after trail.Image, err error) {
	if before, after, err = rec.Images(); err != nil && rec.HasColumns() && rec.File().SeemsEncrypted() {
		err = errEncrypted
	}
	return before, after, err
}

func (d *Decoder) decodeImages(rec *trail.Record, c *Change) error {
	before, after, err := Images(rec)
	if err != nil {
		return err
	}
	c.Op = Update
	switch rec.Type {
	case trail.Insert, trail.Upsert:
		c.Op = Insert
	case trail.Delete:
		c.Op = Delete
	}
	c.Schema, c.Fault = d.Schema(rec)
	if c.Before, err = c.decodeImage(before); err != nil {
		return err
	}
	c.After, err = c.decodeImage(after)
	return err
}

func (c *Change) decodeImage(image trail.Image) (Row, error) {
	if len(image.Bytes) == 0 {
		return nil, nil
	}
	start, ordered, last := len(c.cells), true, -1
	for field := range image.Fields() {
		ordered, last = ordered && field.Index > last, field.Index
		if err := c.decodeField(field, image.Order); err != nil {
			return nil, err
		}
	}
	row := c.cells[start:]
	if ordered {
		return row, nil
	}
	slices.SortStableFunc(row, func(a, b Cell) int { return cmp.Compare(a.Index, b.Index) })
	row = slices.CompactFunc(row, func(a, b Cell) bool { return a.Index == b.Index && a.Equal(b.Value) })
	for i := 1; i < len(row); i++ {
		if row[i].Index == row[i-1].Index {
			return nil, fmt.Errorf("column %s has two values in one image", c.Schema.Name(row[i].Index))
		}
	}
	return row, nil
}

func (c *Change) decodeField(field trail.Field, order trail.ByteOrder) error {
	if c.Schema == nil {
		c.cells = append(c.cells, Cell{field.Index, Value{Opaque, field.Value}})
		return nil
	}
	if field.Index >= len(c.Schema.Columns) {
		return fmt.Errorf("the definition does not fit: it has %d columns, and the record has column #%d", len(c.Schema.Columns), field.Index)
	}
	n, column := len(c.cells), &c.Schema.Columns[field.Index]
	c.cells = slices.Grow(c.cells, 1)[:n+1]
	cell := &c.cells[n]
	cell.Index = field.Index
	err := column.unwrap(field.Value, order, &cell.Value)
	switch {
	case err != nil:
	case c.KeysOnly && !column.Key:
		c.cells = c.cells[:n]
	default:
		err = column.spell(&cell.Value, &c.arena)
	}
	if err != nil {
		return fmt.Errorf("the definition does not fit the value of %s: %w", column.Name, err)
	}
	return nil
}

// detach copies what c holds of its record, so that it outlives it.
func (c *Change) detach() {
	keep := func(b []byte) []byte {
		c.arena = append(c.arena, b...)
		return c.arena[len(c.arena)-len(b):]
	}
	c.Data, c.UserTokens = keep(c.Data), keep(c.UserTokens)
	for i := range c.Before {
		c.Before[i].Bytes = keep(c.Before[i].Bytes)
	}
}

// Key appends to dst the key under which the change finds its row.
func (c *Change) Key(dst Row) Row {
	if c.Schema == nil {
		return dst
	}
	dst = slices.Grow(dst, len(c.Schema.Keys))
	for _, index := range c.Schema.Keys {
		dst = dst[:len(dst)+1]
		cell := &dst[len(dst)-1] // filled in place, which is much faster than appending a Cell
		cell.Index, cell.Value = index, c.Before.Get(index)
		if cell.Kind == Absent && !c.Type.IsKeyUpdate() {
			cell.Value = c.After.Get(index)
		}
	}
	return dst
}

package row

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/text"
)

// Decoder decodes records. It belongs to one goroutine, and allocates nothing
// for a change that fits its table's definition.
type Decoder struct {
	settings Settings
	schemas  trail.CharsetCache[*compiled]
	text     charset.Decoder
	pieces   trail.PieceCounter
	found    locator
}

// NewDecoder returns a decoder with those settings.
func NewDecoder(settings Settings) *Decoder { return &Decoder{settings: settings} }

// Decode makes c that change. What cannot be decoded becomes Raw.
func (d *Decoder) Decode(change trail.Change, c *Change) {
	wanted := columnSet{extent: allColumns}
	if c.KeysOnly {
		if schema, err := d.Schema(change.Record); err == nil {
			wanted = columnSet{wantedColumns, schema.Keys}
		}
	}
	d.decodeHalves(change, wanted, c)
}

// Each decodes a change into c, and yields it: whole or, if it is Apart, each half on its own.
func (d *Decoder) Each(change trail.Change, c *Change) iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		if d.Decode(change, c); change.Second == nil || !c.Apart {
			yield(c)
			return
		}
		for _, half := range [...]*trail.Record{change.Record, change.Second} {
			if d.Decode(trail.Change{Record: half}, c); !yield(c) {
				return
			}
		}
	}
}

// Pick is Decode for some columns, by index. Of the others it only checks the lengths.
func (d *Decoder) Pick(change trail.Change, indexes []int, c *Change) {
	d.decodeHalves(change, columnSet{wantedColumns, indexes}, c)
}

// PickValues is Pick for a search, which knows the record's schema. It need
// set no more of c than Op, Type, Schema, Before, After and Fault.
func (d *Decoder) PickValues(change trail.Change, schema *Schema, indexes []int, c *Change) {
	if change.Second == nil {
		c.Op, c.Type, c.Schema, c.Fault = OperationOf(change.Type), change.Type, schema, nil
		c.Before, c.After, c.cells, c.arena = nil, nil, c.cells[:0], c.arena[:0]
		if d.decodeImages(change.Record, columnSet{wantedColumns, indexes}, c) == nil {
			return
		}
	}
	d.Pick(change, indexes, c)
}

func (d *Decoder) decodeHalves(change trail.Change, wanted columnSet, c *Change) {
	d.decode(change.Record, wanted, c)
	if change.Second == nil {
		return
	}
	if c.second == nil {
		c.second = new(Change)
	}
	second := c.second
	second.RawIntegers = c.RawIntegers
	d.decode(change.Second, wanted, second)
	if c.Apart = c.Op == Raw || second.Op == Raw; c.Apart {
		if c.Op != Raw {
			c.giveUp(second.Fault)
		}
		return
	}
	c.Type, c.After = second.Type, second.After
	c.Doubtful, c.NoDecoder = c.Doubtful || second.Doubtful, cmp.Or(c.NoDecoder, second.NoDecoder)
	c.HasPieces = c.HasPieces || second.HasPieces
	if second.Before != nil { // the old key
		c.merged = c.Before.Over(second.Before, slices.Grow(c.merged[:0], 1))
		c.Before = c.merged
	}
	if len(c.UserTokens) == 0 {
		c.UserTokens = second.UserTokens
	}
}

// Check says whether the column lists of a record that HasColumns are sound, and
// their indexes and lengths fit the table's definition, if it has one. If only
// the latter fails, the error holds ErrMisfit.
func (d *Decoder) Check(rec *trail.Record) error {
	schema, _ := d.Schema(rec)
	if schema == nil {
		_, _, err := Images(rec)
		return err
	}
	return d.decodeImages(rec, columnSet{}, &Change{Schema: schema})
}

// Fits is a quick Check, which is false also where the table has no definition.
func (d *Decoder) Fits(rec *trail.Record) bool {
	schema, _ := d.Schema(rec)
	before, after, err := rec.ColumnLists()
	locate := locators[rec.File().ColumnOrder()][noColumns]
	return schema != nil && err == nil &&
		(len(before) == 0 || locate(&d.found, before, schema.Columns) >= 0) && (len(after) == 0 || locate(&d.found, after, schema.Columns) >= 0)
}

func (d *Decoder) decode(rec *trail.Record, wanted columnSet, c *Change) {
	c.Position, c.Type, c.Time, c.Table, c.Name = rec.Position, rec.Type, rec.Time(), rec.Table, rec.Name()
	c.Schema, c.Before, c.After, c.DDL, c.Fault, c.NoDecoder = nil, nil, nil, nil, nil, ""
	c.Data, c.UserTokens, c.cells, c.arena = rec.Data(), rec.UserTokens(), c.cells[:0], c.arena[:0]
	c.Transaction, c.Doubtful, c.Apart = rec.Transaction(), rec.DefinitionInDoubt(), false
	c.HasPieces = rec.HasPieces()
	if len(c.UserTokens) > 0 {
		c.UserTokens = d.looseText(rec, c.UserTokens, c)
	}
	var err error
	switch {
	case rec.HasColumns():
		c.Op = OperationOf(rec.Type)
		c.Schema, c.Fault = d.Schema(rec)
		err = d.decodeImages(rec, wanted, c)
	case rec.Type == trail.Truncate:
		c.Op = Truncate
	case rec.IsPiece():
		err = ErrPiece
		if number, total := d.pieces.Count(rec); total > 1 {
			err = PieceError{number, total}
		}
	case rec.Type == trail.DDL:
		c.DDL, err = rec.DDL()
		for i := range c.DDL {
			c.DDL[i].Value = d.looseText(rec, c.DDL[i].Value, c)
		}
		c.Op, c.Name = DDL, c.DDL.Object()
	default:
		err = fmt.Errorf("the layout of this %s record is not known", rec.Type)
	}
	if err != nil {
		c.giveUp(err)
	}
}

func (c *Change) giveUp(fault error) {
	c.Op, c.Fault, c.Schema, c.Before, c.After = Raw, fault, nil, nil, nil
}

// OperationOf returns that of a type of record, provided that its data can be decoded.
func OperationOf(t trail.IOType) Operation {
	switch {
	case t == trail.Insert || t == trail.Upsert:
		return Insert
	case t == trail.Delete:
		return Delete
	case t.IsUpdate():
		return Update
	case t == trail.Truncate:
		return Truncate
	case t == trail.DDL:
		return DDL
	}
	return Raw
}

// DatabaseCharset returns the character set of a record's database, or nil if it is not known.
func (d *Decoder) DatabaseCharset(rec *trail.Record) *charset.Charset {
	var db *format.Database
	if rec.Table != nil {
		db = rec.Table.Database
	}
	return d.settings.databaseCharset(db, rec.File().Header)
}

// looseText returns DDL or user tokens as UTF-8. The trail does not give their
// character set, so what is not UTF-8 is tried in the database's, or left as it is.
func (d *Decoder) looseText(rec *trail.Record, b []byte, c *Change) []byte {
	if text.IsASCII(b) || utf8.Valid(b) {
		return b
	}
	set := d.DatabaseCharset(rec)
	if decoded, ok := d.text.Decode(set, b, &c.arena); ok && set.ExtendsASCII() {
		return decoded
	}
	return b
}

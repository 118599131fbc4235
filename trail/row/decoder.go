// Package row decodes the data of records into typed values, by the trail's
// own definitions or by DEFGEN files, and tells what a change does to its row.
//
// # How a change is decoded
//
// A table's definition is compiled once into a [Schema], which all workers share. A record's
// data is one or two column lists, and a [Decoder] turns each into a [Row] in two steps:
//
//  1. split walks the list, checks each length against the schema, and links the
//     columns that are stored alike into chains: all texts, all integers, all NULLs.
//  2. convert turns one chain after another into values.
//
// One loop with a switch on the type would be shorter. But the types and NULLs of a row follow
// no pattern that a processor can learn, and a branch that it guesses wrong costs more
// than a column does. For the same reason both steps only say whether all went well. After a failure,
// fault.go walks the list again, plainly, to name the cause. It must find one wherever either step fails.
//
// [Decoder.Skim] takes the first step, and only tests whether the second would succeed.
//
// Nothing is allocated. A value is a view of the file where its bytes will do as they are, and
// otherwise lies in its [Change], which is used again. Two things must stay true:
//
//   - A value that is Bare is written with no escapes. Code that gives it other bytes must keep that mark right.
//   - The quick tests read past a value's end, within its slice's capacity. The last values of a file have
//     no such room and take the slow way, so a test of a quick way needs a record after its own.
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
	splitter splitter

	// Memory for Skim.
	scratch      []byte
	beforeFields []field
}

// NewDecoder returns a decoder with those settings.
func NewDecoder(settings Settings) *Decoder { return &Decoder{settings: settings} }

// Decode makes c that change. What cannot be decoded becomes Raw.
func (d *Decoder) Decode(change trail.Change, c *Change) {
	wanted := columnSet{extent: allColumns}
	if c.KeysOnly {
		if schema, err := d.Schema(change.Record); err == nil {
			wanted = columnSet{extent: wantedColumns, indexes: schema.Keys}
		}
	}
	d.decodeHalves(change, wanted, c)
}

// Each decodes a change into c, and yields it: whole or, if it is Apart, each half on its own.
func (d *Decoder) Each(change trail.Change, c *Change) iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		d.Decode(change, c)
		if !c.Apart {
			yield(c)
			return
		}
		for _, half := range [...]*trail.Record{change.Record, change.Second} {
			d.Decode(trail.Change{Record: half}, c)
			if !yield(c) {
				return
			}
		}
	}
}

// Pick is Decode for some columns, by index. Of the others it only checks the lengths.
// It sets only Op, Type, Schema, Fault and the images.
func (d *Decoder) Pick(change trail.Change, indexes []int, c *Change) {
	d.decodeHalves(change, columnSet{extent: wantedColumns, indexes: indexes, onlyValues: true}, c)
}

// DecodeSparing is Decode, but may leave out of the before image the columns that are neither in the key nor in the after image.
func (d *Decoder) DecodeSparing(change trail.Change, c *Change) {
	d.decodeHalves(change, columnSet{extent: allColumns, sparing: change.Second == nil}, c)
}

// decodeHalves decodes a change and, if it is an update of two records, joins them.
func (d *Decoder) decodeHalves(change trail.Change, wanted columnSet, c *Change) {
	d.decode(change.Record, wanted, c)
	if change.Second == nil {
		return
	}
	if c.second == nil {
		c.second = new(Change)
	}
	second := c.second
	d.decode(change.Second, wanted, second)
	c.Apart = c.Op == Raw || second.Op == Raw
	if c.Apart {
		if c.Op != Raw {
			c.giveUp(second.Fault)
		}
		return
	}
	c.Type, c.After = second.Type, second.After
	c.Doubtful = c.Doubtful || second.Doubtful
	c.NoDecoder = cmp.Or(c.NoDecoder, second.NoDecoder)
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
// the latter fails, the error holds ErrMismatch.
func (d *Decoder) Check(rec *trail.Record) error {
	schema, _ := d.Schema(rec)
	if schema == nil {
		_, _, err := rec.Images()
		return err
	}
	return d.decodeImages(rec, columnSet{extent: noColumns}, &Change{Schema: schema})
}

func (d *Decoder) decode(rec *trail.Record, wanted columnSet, c *Change) {
	c.Before, c.After = nil, nil
	c.Fault = nil
	c.cells, c.arena = c.cells[:0], c.arena[:0]
	c.Type, c.Schema = rec.Type, nil
	if !wanted.onlyValues {
		d.describe(rec, c)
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
			c.DDL[i].Value = d.guessText(rec, c.DDL[i].Value, c)
		}
		c.Op, c.Name = DDL, c.DDL.Object()
	default:
		err = fmt.Errorf("the layout of this %s record is not known", rec.Type)
	}
	if err != nil {
		c.giveUp(err)
	}
}

// describe sets what a change has besides its values.
func (d *Decoder) describe(rec *trail.Record, c *Change) {
	c.Position = rec.Position
	c.Time = rec.Time()
	c.Table, c.Name = rec.Table, rec.Name()
	c.Transaction = rec.Transaction()
	c.Data = rec.Data()
	c.Doubtful = rec.DefinitionInDoubt()
	c.HasPieces = rec.HasPieces()
	c.DDL, c.NoDecoder = nil, ""
	c.Apart = false
	c.UserTokens = rec.UserTokens()
	if len(c.UserTokens) > 0 {
		c.UserTokens = d.guessText(rec, c.UserTokens, c)
	}
}

func (c *Change) giveUp(fault error) {
	c.Op, c.Fault = Raw, fault
	c.Schema = nil
	c.Before, c.After = nil, nil
}

// columnSet says which columns of an image to decode.
type columnSet struct {
	extent
	indexes    []int // of the wanted ones
	onlyValues bool  // see Pick
	sparing    bool  // see DecodeSparing
}

// decodeImages sets c.Before and c.After by c.Schema.
func (d *Decoder) decodeImages(rec *trail.Record, wanted columnSet, c *Change) error {
	before, after, err := rec.ColumnLists()
	if err != nil || c.Schema == nil {
		return c.opaqueImages(rec)
	}
	c.duplicate = -1
	order := rec.File().ColumnOrder()
	maySpare := wanted.sparing && len(before) > len(after)    // otherwise there is little to leave out
	if maySpare && d.decodeSparing(before, after, order, c) { // after a failure, the full way finds the cause
		return nil
	}
	if wanted.extent == wantedColumns && !slices.Equal(wanted.indexes, d.splitter.marked) {
		d.splitter.want(wanted.indexes)
	}
	list, ok := before, true // the list that was decoded last, and whether that went well
	if len(before) > 0 {
		c.Before, ok = d.decodeImage(before, order, wanted.extent, c)
	}
	if len(after) > 0 && ok {
		list = after
		c.After, ok = d.decodeImage(after, order, wanted.extent, c)
	}
	if ok {
		return nil
	}
	if _, _, err := rec.Images(); err != nil {
		return err
	}
	return c.mismatch(format.Image{Bytes: list, Order: order})
}

func (d *Decoder) decodeSparing(before, after []byte, order format.ByteOrder, c *Change) (ok bool) {
	d.splitter.want(c.Schema.Keys)
	if len(after) > 0 {
		if c.After, ok = d.decodeImage(after, order, allColumns, c); !ok {
			return false
		}
	}
	for i := range c.After {
		d.splitter.alsoWant(c.After[i].Index)
	}
	c.Before, ok = d.decodeImage(before, order, wantedColumns, c)
	return ok
}

// decodeImage appends columns of a list to c.cells, and returns them.
func (d *Decoder) decodeImage(list []byte, order format.ByteOrder, take extent, c *Change) (Row, bool) {
	n := splitFor[order][take](&d.splitter, list, c.Schema.Columns)
	if n < 0 {
		return nil, false
	}
	start := len(c.cells)
	c.cells = slices.Grow(c.cells, n+1)[:start+n] // one more, so that an image with no wanted column is not nil
	cells := c.cells[start:]
	if !d.convert(cells, list, c) {
		return nil, false
	}
	if d.splitter.unordered {
		return c.sorted(cells)
	}
	return cells, true
}

// sorted puts cells in column order. It fails if a column has two values.
func (c *Change) sorted(cells Row) (Row, bool) {
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Index, b.Index) })
	cells = slices.CompactFunc(cells, func(a, b Cell) bool { return a.Index == b.Index && a.Equal(b.Value) })
	for i := 1; i < len(cells); i++ {
		if cells[i].Index == cells[i-1].Index {
			c.duplicate = cells[i].Index
			return nil, false
		}
	}
	return cells, true
}

// opaqueImages is decodeImages with no schema. For a record whose lists cannot be found, it returns the cause.
func (c *Change) opaqueImages(rec *trail.Record) error {
	before, after, err := rec.Images()
	if err == nil {
		c.Before, err = c.opaqueImage(before)
	}
	if err == nil {
		c.After, err = c.opaqueImage(after)
	}
	return err
}

func (c *Change) opaqueImage(image format.Image) (Row, error) {
	if len(image.Bytes) == 0 {
		return nil, nil
	}
	start := len(c.cells)
	for field := range image.Fields() {
		c.cells = append(c.cells, Cell{Index: field.Index, Value: Value{Kind: Opaque, Bytes: field.Value}})
	}
	cells, ok := c.sorted(c.cells[start:])
	if !ok {
		return nil, c.mismatch(image)
	}
	return cells, nil
}

// DatabaseCharset returns the character set of a record's database, or nil if it is not known.
func (d *Decoder) DatabaseCharset(rec *trail.Record) *charset.Charset {
	var db *format.Database
	if rec.Table != nil {
		db = rec.Table.Database
	}
	return d.settings.databaseCharset(db, rec.File().Header)
}

// guessText returns DDL or user tokens as UTF-8. The trail does not give their
// character set, so what is not UTF-8 is tried in the database's, or left as it is.
func (d *Decoder) guessText(rec *trail.Record, b []byte, c *Change) []byte {
	if text.IsASCII(b) || utf8.Valid(b) {
		return b
	}
	set := d.DatabaseCharset(rec)
	if decoded, ok := d.text.Decode(set, b, &c.arena); ok && set.ExtendsASCII() {
		return decoded
	}
	return b
}

package row

import (
	"cmp"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
)

// columnSet says which columns of an image to decode.
type columnSet struct {
	extent
	indexes []int // of the wanted ones
}

// decodeImages sets c.Before and c.After by c.Schema.
func (d *Decoder) decodeImages(rec *trail.Record, wanted columnSet, c *Change) error {
	before, after, err := rec.ColumnLists()
	if err != nil || c.Schema == nil {
		return c.opaqueImages(rec)
	}
	c.doubled = -1
	order, list, ok := rec.File().ColumnOrder(), before, true
	d.found.want(wanted.indexes)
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
	if _, _, err := Images(rec); err != nil {
		return err
	}
	return c.misfit(format.Image{Bytes: list, Order: order})
}

// decodeImage appends columns of a list to c.cells, and returns them.
func (d *Decoder) decodeImage(list []byte, order format.ByteOrder, take extent, c *Change) (Row, bool) {
	n, start := locators[order][take](&d.found, list, c.Schema.Columns), len(c.cells)
	if n < 0 {
		return nil, false
	}
	c.cells = slices.Grow(c.cells, n+1)[:start+n] // an image with no wanted column is not nil
	cells := c.cells[start:]
	if !d.spell(cells, list, c) {
		return nil, false
	} else if d.found.unordered {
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
			c.doubled = cells[i].Index
			return nil, false
		}
	}
	return cells, true
}

// opaqueImages is decodeImages with no schema. It also says why a record's lists cannot be found.
func (c *Change) opaqueImages(rec *trail.Record) error {
	before, after, err := Images(rec)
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
		return nil, c.misfit(image)
	}
	return cells, nil
}

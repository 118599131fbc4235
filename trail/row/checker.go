package row

import (
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
)

// Flaw is what is wrong with a record whose frame is good.
type Flaw string

// The flaws.
const (
	BadDefinition     Flaw = "definition"
	MissingDefinition Flaw = "missing_definition"
	BadColumns        Flaw = "column_list"
	BadTokens         Flaw = "tokens"
	BadTransInd       Flaw = "transaction"
	// Misfit is a value that does not fit its type. It comes with no error, as too little is certain about how
	// types are stored to call that damage, or to drop a transaction for it.
	Misfit Flaw = "misfit"
)

// Checker says whether records can be decoded, without decoding them. It belongs to one goroutine.
type Checker struct {
	decoder     *Decoder
	definitions trail.TableCache[ownDefinition]
}

// NewChecker returns a checker that also holds records against the definitions of those settings.
func NewChecker(settings Settings) *Checker { return &Checker{decoder: NewDecoder(settings)} }

// Check returns a nil error for a sound record, and for any file header.
func (c *Checker) Check(rec *trail.Record) (Flaw, error) {
	if rec.Type == trail.FileHeader {
		return "", nil
	}
	if !rec.IsChange() {
		if flaw, err := c.checkDefinition(rec); err != nil {
			return flaw, err
		}
	}
	switch {
	case rec.LostName():
		index, _ := rec.TableIndex()
		return MissingDefinition, fmt.Errorf("table index %d has no definition before it in the file", index)
	case rec.IsChange() && rec.TransInd() > trail.Only:
		return BadTransInd, fmt.Errorf("TransInd is %d, not 0 to 3", rec.TransInd())
	case !rec.Tokens().WellFormed():
		return BadTokens, errors.New("the GoldenGate tokens do not fill their part of the record")
	case rec.HasColumns() && !rec.File().SeemsEncrypted() && !c.decoder.fits(rec):
		return c.checkColumns(rec)
	}
	return "", nil
}

func (c *Checker) checkDefinition(rec *trail.Record) (Flaw, error) {
	switch {
	case rec.MetadataKind() == trail.DatabaseMetadata:
		_, err := format.ParseDatabase(rec.Data(), rec.Order())
		return BadDefinition, err
	case rec.MetadataKind() == trail.TableMetadata || rec.MetadataKind() == trail.ReferenceMetadata:
		err := c.definitionOf(rec.Table).err
		if errors.Is(err, trail.ErrUndefined) {
			return MissingDefinition, fmt.Errorf("the definition that %s refers to is missing", rec.Name())
		}
		if err != nil {
			return BadDefinition, fmt.Errorf("%s: %w", rec.Name(), err)
		}
	}
	return "", nil
}

// ownDefinition is what a table's own definition says: its number of columns, or why there is none.
type ownDefinition struct {
	columns int
	err     error
}

func (c *Checker) definitionOf(table *trail.Table) ownDefinition {
	if table == nil {
		return ownDefinition{err: trail.ErrUndefined}
	}
	d, known := c.definitions.Get(table)
	if !known {
		def, err := table.Definition()
		d.err = err
		if err == nil {
			d.columns = len(def.Columns)
		}
		c.definitions.Put(table, d)
	}
	return d
}

// checkColumns looks for the cause where a record does not fit its table, or no definition is known.
// The decoder goes by the trail's own definition or, if the trail has none, by a DEFGEN file.
func (c *Checker) checkColumns(rec *trail.Record) (Flaw, error) {
	err := c.decoder.Check(rec)
	own := c.definitionOf(rec.Table)
	switch {
	case err != nil && !errors.Is(err, ErrMismatch):
		return BadColumns, err
	case own.err == nil:
		if highest, _ := rec.HighestColumn(); highest >= own.columns {
			return BadColumns, fmt.Errorf("%s has %d columns, and the record has column #%d", rec.Name(), own.columns, highest)
		}
	case !errors.Is(own.err, trail.ErrUndefined):
		return MissingDefinition, fmt.Errorf("the definition of %s cannot be read", rec.Name())
	case err != nil:
		return BadDefinition, fmt.Errorf("%s, as the definitions file describes it: %w", rec.Name(), err)
	}
	if schema, _ := c.decoder.Schema(rec); schema != nil {
		return Misfit, nil
	}
	return "", nil
}

// fits reports whether a record's values are as its table's definition has them. It is false also where there is none.
// Any bytes are text, or a binary number, so only digits and times are looked into.
func (d *Decoder) fits(rec *trail.Record) bool {
	schema, _ := d.Schema(rec)
	before, after, err := rec.ColumnLists()
	if schema == nil || err != nil {
		return false
	}
	order := rec.File().ColumnOrder()
	if len(before) > 0 && !d.listFits(before, order, schema) {
		return false
	}
	return len(after) == 0 || d.listFits(after, order, schema)
}

func (d *Decoder) listFits(list []byte, order format.ByteOrder, schema *Schema) bool {
	s := &d.splitter
	ok := splitFor[order][allColumns](s, list, schema.Columns) >= 0
	for at := s.chains[asDigits]; ok && at != 0; at = s.field(at).next() {
		if b := s.field(at).value(list); !isPlainNumber(b) {
			d.scratch, ok = AppendNumber(d.scratch[:0], b)
		}
	}
	for at := s.chains[asTime]; ok && at != 0; at = s.field(at).next() {
		if b := s.field(at).value(list); len(b) != len(TimeShape) || !isWholeTime((*wholeTime)(b)) {
			d.scratch, ok = appendTime(d.scratch[:0], b)
		}
	}
	return ok
}

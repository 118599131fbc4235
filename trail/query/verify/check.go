package verify

import (
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// Kind is a trail.DamageKind, or one of the faults of records whose frames are good.
type Kind string

// The faults beyond damage.
const (
	BadHeader         Kind = "header"
	BadSequence       Kind = "sequence_number"
	BadDefinition     Kind = "definition"
	MissingDefinition Kind = "missing_definition"
	BadColumns        Kind = "column_list"
	BadTokens         Kind = "tokens"
	BadTransaction    Kind = "transaction"
	Repeated          Kind = "repeated"
	OutOfOrder        Kind = "out_of_order"
)

// Checker looks inside records. It belongs to one goroutine.
type Checker struct {
	decoder     *row.Decoder
	definitions trail.TableCache[described]
}

// NewChecker returns a checker that also holds records against the definitions of those settings.
func NewChecker(settings row.Settings) *Checker { return &Checker{decoder: row.NewDecoder(settings)} }

// Check returns a nil error for a sound record.
func (c *Checker) Check(rec *trail.Record) (Kind, error) {
	if !rec.IsChange() {
		if kind, err := c.checkDescription(rec); err != nil || rec.Type == trail.FileHeader {
			return kind, err
		}
	}
	switch {
	case rec.LostName():
		index, _ := rec.TableIndex()
		return MissingDefinition, fmt.Errorf("table index %d has no definition before it in the file", index)
	case rec.IsChange() && rec.TransInd() > trail.Only:
		return BadTransaction, fmt.Errorf("TransInd is %d, not 0 to 3", rec.TransInd())
	case !rec.Tokens().WellFormed():
		return BadTokens, errors.New("the GoldenGate tokens do not fill their part of the record")
	case rec.HasColumns() && !rec.File().SeemsEncrypted() && !c.decoder.Fits(rec):
		return c.checkColumns(rec)
	}
	return "", nil
}

// checkDescription looks at a header or a definition.
func (c *Checker) checkDescription(rec *trail.Record) (Kind, error) {
	switch {
	case rec.Type == trail.FileHeader:
		return CheckHeader(rec.File())
	case rec.MetadataKind() == trail.DatabaseMetadata:
		_, err := rec.Database()
		return BadDefinition, err
	case rec.MetadataKind() == trail.TableMetadata || rec.MetadataKind() == trail.ReferenceMetadata:
		if err := c.describe(rec.Table).err; errors.Is(err, trail.ErrUndefined) {
			return MissingDefinition, fmt.Errorf("the definition that %s refers to is missing", rec.Name())
		} else if err != nil {
			return BadDefinition, fmt.Errorf("%s: %w", rec.Name(), err)
		}
	}
	return "", nil
}

// described is what a table's own definition says: its number of columns, or why there is none.
type described struct {
	columns int
	err     error
}

func (c *Checker) describe(table *trail.Table) described {
	if table == nil {
		return described{err: trail.ErrUndefined}
	}
	d, known := c.definitions.Get(table)
	if !known {
		def, err := table.Definition()
		if d.err = err; err == nil {
			d.columns = len(def.Columns)
		}
		c.definitions.Put(table, d)
	}
	return d
}

func (c *Checker) checkColumns(rec *trail.Record) (Kind, error) {
	err, own := c.decoder.Check(rec), c.describe(rec.Table)
	switch {
	case err == nil && own.err == nil:
	case err != nil && !errors.Is(err, row.ErrMismatch):
		return BadColumns, err
	case own.err == nil:
		// A value that does not fit its type is not a fault: how each type is stored is not certain enough to lose a transaction for.
		if highest, _ := rec.HighestColumn(); highest >= own.columns {
			return BadColumns, fmt.Errorf("%s has %d columns, and the record has column #%d", rec.Name(), own.columns, highest)
		}
	case !errors.Is(own.err, trail.ErrUndefined):
		return MissingDefinition, fmt.Errorf("the definition of %s cannot be read", rec.Name())
	case err != nil:
		return BadDefinition, fmt.Errorf("%s, as SOURCEDEFS describes it: %w", rec.Name(), err)
	}
	return "", nil
}

// CheckHeader returns a nil error for a file whose header agrees with it.
func CheckHeader(f *trail.File) (Kind, error) {
	for group := range f.Header.Groups() {
		if !group.WellFormed() {
			return BadHeader, fmt.Errorf("the tokens of group x%02x do not fill it", group.ID)
		}
	}
	if !f.Header.HasSignature() {
		return BadHeader, errors.New("the signature is wrong, as after a transfer in text mode")
	}
	if seqno, ok := f.Header.Field(format.KeySeqno).Number(); ok && seqno%1_000_000 != int64(f.Seqno%1_000_000) {
		return BadSequence, fmt.Errorf("the name says sequence number %d, and the header %d: the file was renamed", f.Seqno, seqno)
	}
	if extra := -f.Shortfall(); extra > 0 {
		return Kind(trail.WrongSize), fmt.Errorf("the file is %d bytes longer than its header says", extra)
	}
	return "", nil
}

package analyze

import (
	"errors"
	"fmt"

	"logdump/trail"
)

// FaultKind is a trail.DamageKind, or one of the faults of a record whose frame is good.
type FaultKind string

// The faults beyond damage.
const (
	BadHeader         FaultKind = "header"
	BadSequence       FaultKind = "sequence_number"
	BadDefinition     FaultKind = "definition"
	MissingDefinition FaultKind = "missing_definition"
	BadColumns        FaultKind = "column_list"
	BadTokens         FaultKind = "tokens"
	BadTransaction    FaultKind = "transaction"
)

// checkRecord looks inside a record. It returns a nil error for a sound one.
func checkRecord(rec *trail.Record) (FaultKind, error) {
	switch {
	case rec.Type == trail.FileHeader:
		return checkHeader(rec.File())
	case rec.MetadataKind() == trail.DatabaseMetadata:
		_, err := rec.Database()
		return BadDefinition, err
	case rec.MetadataKind() == trail.TableMetadata || rec.MetadataKind() == trail.ReferenceMetadata:
		if _, err := rec.Table.Definition(); errors.Is(err, trail.ErrUndefined) {
			return MissingDefinition, fmt.Errorf("the definition that %s refers to is missing", rec.Name())
		} else if err != nil {
			return BadDefinition, fmt.Errorf("%s: %w", rec.Name(), err)
		}
	case rec.LostName():
		index, _ := rec.TableIndex()
		return MissingDefinition, fmt.Errorf("table index %d has no definition before it in the file", index)
	case rec.Type.IsChange() && rec.TransInd() > trail.Only:
		return BadTransaction, fmt.Errorf("TransInd is %d, not 0 to 3", rec.TransInd())
	case !rec.Tokens().WellFormed():
		return BadTokens, errors.New("the GoldenGate tokens do not fill their part of the record")
	case rec.HasColumns() && !rec.File().SeemsEncrypted():
		return checkColumns(rec)
	}
	return "", nil
}

func checkHeader(f *trail.File) (FaultKind, error) {
	for group := range f.Header.Groups() {
		if !group.WellFormed() {
			return BadHeader, fmt.Errorf("the tokens of group x%02x do not fill it", group.ID)
		}
	}
	if !f.Header.HasSignature() {
		return BadHeader, errors.New("the signature is wrong, as after a transfer in text mode")
	}
	if seqno, ok := f.Header.Field(trail.KeySeqno).Number(); ok && seqno%1_000_000 != int64(f.Seqno%1_000_000) {
		return BadSequence, fmt.Errorf("the name says sequence number %d, and the header %d: the file was renamed", f.Seqno, seqno)
	}
	if extra := -f.Shortfall(); extra > 0 {
		return FaultKind(trail.WrongSize), fmt.Errorf("the file is %d bytes longer than its header says", extra)
	}
	return "", nil
}

func checkColumns(rec *trail.Record) (FaultKind, error) {
	highest, err := rec.HighestColumn()
	if err != nil || rec.Table == nil {
		return BadColumns, err
	}
	switch def, err := rec.Table.Definition(); {
	case errors.Is(err, trail.ErrUndefined):
	case err != nil:
		return MissingDefinition, fmt.Errorf("the definition of %s cannot be read", rec.Name())
	case highest >= len(def.Columns):
		return BadColumns, fmt.Errorf("%s has %d columns, and the record has column #%d", rec.Name(), len(def.Columns), highest)
	}
	return "", nil
}

package trail

import (
	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

// recordFlags spare most jobs a second look at the file.
type recordFlags uint16

const (
	isChange recordFlags = 1 << iota
	isBefore
	hasColumns // the same bit as flagColumnList, so that it is copied with no test
	isIndexed  // and as flagTableIndex
	isFirst
	isLast
	isUsual // its frame has that shape
	isInDoubt
	mayHaveColumns // in place of hasColumns, where Continued is set
	isOutside
	isLeftOut // by the selection
	isUntested
)

// recordStart reaches to the end of a table's index.
type recordStart [frame.NameAt + 2]byte

// readFields completes a record whose frame b starts with, but for its place and its table.
func (r *Record) readFields(b *recordStart, shape frame.Shape, order format.ByteOrder) {
	fields := b[frame.FieldsAt:]
	flags := isChange | placeFlags[fields[atTransInd]] | recordFlags(fields[atPartition]&(flagColumnList|flagTableIndex))
	if flags &= typeFlags[fields[atIOType]]; fields[atBeforeAfter] == 'B' {
		flags |= isBefore
	}
	if shape == frame.Usual {
		flags |= isUsual
	}
	if fields[atContinued] != 0 && flags&hasColumns != 0 {
		flags ^= hasColumns | mayHaveColumns
	}
	if r.frame.NameEnd < frame.NameAt+2 {
		flags &^= isIndexed
	}
	r.Type, r.transInd, r.index = IOType(fields[atIOType]), TransInd(fields[atTransInd]), order.Uint16(fields[atName:])
	r.order, r.flags = order, flags
}

var placeFlags = [256]recordFlags{First: isFirst, Last: isLast, Only: isFirst | isLast}

// typeFlags is those that a record of each type can have.
var typeFlags = func() (flags [256]recordFlags) {
	for t := range FileHeader {
		if t != Metadata {
			flags[t] = isIndexed
		}
		if t.IsChange() {
			flags[t] |= isChange | isFirst | isLast
		}
		if t.holdsColumns() {
			flags[t] |= hasColumns
		}
	}
	return flags
}()

package trail

import (
	"errors"
	"fmt"
	"math"

	"logdump/trail/internal/frame"
)

const firstWithMetadata = 5 // the Compatibility of release 12.2

// A copy has no damage to show that a definition is in doubt. So the
// definition's AuditPos, which nothing needs, then holds this mark, and in its
// low bits the RBA of the first change in doubt.
const (
	doubtMark    = 0xff4451 << doubtRBABits
	doubtRBABits = 40
)

// doubtFrom returns the RBA that a metadata record's mark gives, or 0.
func (r *Record) doubtFrom() int64 {
	rba := r.order.Uint64(r.fields()[atAuditPos:]) ^ doubtMark // clears the high bits, if they are the mark
	if rba < 1<<doubtRBABits {
		return int64(rba)
	}
	return 0
}

// writtenDefinitions is the metadata of a Writer's new file.
type writtenDefinitions struct {
	tables    TableCache[writtenTable]
	lastTable int
	databases map[string]int // by their whole description
}

type writtenTable struct {
	number int
	// auditPosAt is where the mark of doubt would go, or 0 once it is there.
	auditPosAt int64
}

func (d *writtenDefinitions) numberOf(def *definition) int {
	if def.table == nil {
		return d.databases[fmt.Sprint(def.database)]
	}
	table, _ := d.tables.Get(def.table)
	return table.number
}

func (d *writtenDefinitions) addDatabase(def *definition) int {
	if d.databases == nil {
		d.databases = map[string]int{}
	}
	if d.numberOf(def) == 0 {
		d.databases[fmt.Sprint(def.database)] = len(d.databases) + 1
	}
	return d.numberOf(def)
}

// addTable notes a definition that is written at rba, and returns its number: the next one, if number is 0.
func (d *writtenDefinitions) addTable(def *definition, number int, rba int64) int {
	if number == 0 {
		d.lastTable++
		number = d.lastTable
	}
	d.tables.Put(def.table, writtenTable{number, rba + frame.FieldsAt + atAuditPos})
	return number
}

// defineOnce returns a definition's number in the new file, writing it if it is not there yet.
func (w *Writer) defineOnce(f *File, def *definition) (int, error) {
	if number := w.written.numberOf(def); number > 0 {
		return number, nil
	}
	return w.define(f, def)
}

// define writes a metadata record, and returns its number in the new file.
func (w *Writer) define(f *File, def *definition) (number int, err error) {
	if level := w.header.Compatibility(); level > 0 && level < firstWithMetadata {
		return 0, errors.New("it needs metadata, and the new file's header is of a format before 12.2")
	}
	var rec Record
	if !f.read(def.rba, &rec) {
		return 0, ErrChanged
	}
	rec.setDefinition(def)
	database, table := rec.MetadataIndexes()
	if def.parent != nil {
		if database, err = w.defineOnce(f, def.parent); err != nil {
			return 0, err
		}
	}
	switch rec.MetadataKind() {
	case DatabaseMetadata:
		number = w.written.addDatabase(def)
		database = number
	case ReferenceMetadata:
		if def.base == nil {
			return 0, errors.New("the definition that it refers to is missing")
		}
		if table, err = w.defineOnce(f, def.base); err != nil {
			return 0, err
		}
		number = w.written.addTable(def, 0, w.Size()) // a reference always takes the next number
	default:
		number = w.written.addTable(def, w.written.numberOf(def), w.Size())
		table = number
	}
	if number > math.MaxUint16 {
		return 0, fmt.Errorf("a file holds at most %d definitions", math.MaxUint16)
	}
	fields := w.add(&rec, nil)
	indexes := fields[atAuditRBA:atTransInd] // see Record.MetadataIndexes
	w.order.Put(indexes[:indexSize], uint64(database))
	w.order.Put(indexes[indexSize:], uint64(table))
	if def.doubtFrom > 0 {
		clear(fields[atAuditPos:atAuditRBA]) // the mark's RBA holds only for the old file
	}
	return number, nil
}

// markDoubt puts the table's definition in doubt from that RBA on.
func (w *Writer) markDoubt(t *Table, rba int64) error {
	table, _ := w.written.tables.Get(t)
	if table.auditPosAt == 0 {
		return nil
	}
	w.written.tables.Put(t, writtenTable{number: table.number})
	var mark [atAuditRBA - atAuditPos]byte
	w.order.Put(mark[:], doubtMark|uint64(rba))
	return w.patch(table.auditPosAt, mark[:])
}

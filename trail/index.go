package trail

import (
	"bytes"
	"io/fs"
	"sort"
)

// landmarkSpacing bounds the walk that finds what lies at any byte.
const landmarkSpacing = 32 << 10

// index is what walks have learnt of one file, from its start up to scanned.
// It lets a reader name records after a jump, and tell a record from bytes
// inside a column that only look like one.
type index struct {
	info               fs.FileInfo // as last seen, to notice a file that is replaced or shrinks
	witness            []byte
	witnessAt          int64
	order              ByteOrder
	ordered            bool // a record has shown the order
	sampled, encrypted bool

	scanned      int64
	landmarks    []int64 // starts of records and of damaged stretches
	nextLandmark int64

	tables    [][]*definition    // by table index, each in file order
	latest    []latestDefinition // the last of each, which is what a forward walk needs
	databases map[int]*definition
	metadata  map[int64]*definition // by RBA
	holed     bool                  // damage may have swallowed a definition
	// lost and lostAtEnd are the missing bytes that damage can account for.
	lost, lostAtEnd int64
	undoubted       []*definition
}

// definition is a metadata record's place in its file.
type definition struct {
	rba       int64
	number    int // its index, or 0 where that cannot be told
	table     *Table
	database  *Database
	doubtFrom int64       // where damage may have swallowed its successor, or 0
	parent    *definition // a table's database record
	base      *definition // what a reference refers to
}

type latestDefinition struct {
	rba        int64
	table      *Table
	definition *definition
}

// stillDescribes reports whether the file has only been appended to since the
// last look, going by the bytes that it ended in then, and takes another look.
func (x *index) stillDescribes(f *File, info fs.FileInfo) bool {
	const witnessSize = 256
	if known := x.info; known != nil {
		if !bytes.Equal(x.witness, f.Bytes(x.witnessAt, int64(len(x.witness)))) {
			return false
		}
		x.sampled = x.sampled && (known.Size() == info.Size() || known.Size() >= settledSize)
	}
	x.info, x.witness = info, x.witness[:0]
	if f.Header != nil || x.ordered {
		// A writer completes the header later, and a network file can show zeros until its data arrives.
		x.witnessAt = max(f.Size()-witnessSize, f.Header.size())
		x.witness = append(x.witness, bytes.TrimRight(f.Bytes(x.witnessAt, witnessSize), "\x00")...)
	}
	return true
}

// pass notes that a walk has crossed the stretch that begins at scanned.
func (x *index) pass(end int64) {
	if x.scanned >= x.nextLandmark {
		x.landmarks = append(x.landmarks, x.scanned)
		x.nextLandmark = x.scanned + landmarkSpacing
	}
	x.scanned = end
}

func (x *index) doubtDefinitions(from int64) {
	for _, def := range x.undoubted {
		def.doubtFrom = from
	}
	x.undoubted = x.undoubted[:0]
}

// landmark returns a start of a record or damage at or shortly before rba.
func (x *index) landmark(rba int64) int64 {
	if rba >= x.scanned {
		return x.scanned
	}
	return x.landmarks[sort.Search(len(x.landmarks), func(i int) bool { return x.landmarks[i] > rba })-1]
}

// table returns the definition of that index that is in force at rba, or nil.
func (x *index) table(number int, rba int64) *definition {
	if number >= len(x.tables) {
		return nil
	}
	versions := x.tables[number]
	if i := sort.Search(len(versions), func(i int) bool { return versions[i].rba > rba }); i > 0 {
		return versions[i-1]
	}
	return nil
}

// define enters a metadata record that a walk meets for the first time.
func (x *index) define(rec *Record, names *registry) {
	database, number := rec.MetadataIndexes()
	def := &definition{rba: rec.RBA}
	data := rec.Data()
	switch rec.MetadataKind() {
	case DatabaseMetadata:
		db, _ := rec.Database() // one that cannot be decoded leaves its tables without
		def.database, def.number = names.database(db), database
		x.databases[database], x.metadata[rec.RBA] = def, def
		return
	case TableMetadata:
	case ReferenceMetadata:
		def.base, data = x.table(number, rec.RBA), nil
		if def.base != nil {
			data = def.base.table.data
		}
		number = max(len(x.tables), 1) // not stored: the highest so far, plus one
	default:
		return
	}
	def.parent = x.databases[database]
	if def.parent != nil {
		def.database = def.parent.database
	}
	name, _, _ := bytes.Cut(rec.raw[nameStart:rec.nameEnd], nul)
	def.table = names.defined(name, data, rec.order, def.database)
	x.metadata[rec.RBA] = def
	if x.holed && rec.MetadataKind() == ReferenceMetadata {
		return
	}
	for number >= len(x.tables) {
		x.tables, x.latest = append(x.tables, nil), append(x.latest, latestDefinition{})
	}
	def.number, x.tables[number] = number, append(x.tables[number], def)
	x.undoubted = append(x.undoubted, def)
	x.latest[number] = latestDefinition{def.rba, def.table, def}
}

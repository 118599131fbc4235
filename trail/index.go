package trail

import (
	"slices"
)

const (
	// landmarkSpacing bounds the walk that finds what lies at any byte.
	landmarkSpacing = 32 << 10
	// cachedIndexes bounds memory on a series of thousands of files.
	cachedIndexes = 4
	// farJump is the distance from which a scan on all cores extends the index sooner than a reader would.
	farJump = 4 << 20
)

// index is what walks have learnt of one file, from its start up to scanned.
//
// What lies at a byte can be told only by a walk from the file's start: bytes inside a
// column may look like a record, and a change's table is defined somewhere before it. So
// each walk that passes scanned extends the index, with the definitions that it meets
// and, now and then, a landmark. A reader that jumps walks on from the last landmark before its goal.
type index struct {
	path string
	lastLook

	scanned      int64
	landmarks    []int64 // starts of records and of damaged stretches
	nextLandmark int64

	catalog catalogBuilder
	// lost is how many missing bytes the damage before scanned can account for, and lostAtEnd the damage at the file's end.
	lost, lostAtEnd int64
}

// pass notes that a walk has gone on from scanned to end.
func (x *index) pass(end int64) {
	if x.scanned >= x.nextLandmark {
		x.landmarks = append(x.landmarks, x.scanned)
		x.nextLandmark = x.scanned + landmarkSpacing
	}
	x.scanned = end
	x.lostAtEnd = 0 // what was the end is now a record, or counted in lost
}

// landmark returns a start of a record or damage at or shortly before rba.
func (x *index) landmark(rba int64) int64 {
	if rba >= x.scanned {
		return x.scanned
	}
	after, _ := slices.BinarySearch(x.landmarks, rba+1)
	return x.landmarks[after-1]
}

// indexCache is the indexes of the files read last, the most recent at the end.
type indexCache []*index

func (c *indexCache) of(path string) *index {
	x := &index{path: path}
	if i := slices.IndexFunc(*c, func(x *index) bool { return x.path == path }); i >= 0 {
		x = (*c)[i]
	}
	c.put(x)
	return x
}

func (c *indexCache) put(x *index) {
	*c = append(slices.DeleteFunc(*c, func(other *index) bool { return other.path == x.path }), x)
	*c = slices.Delete(*c, 0, max(len(*c)-cachedIndexes, 0))
}

func (c *indexCache) clone() *indexCache {
	var clone indexCache
	for _, x := range *c {
		own := *x
		own.landmarks = slices.Clip(x.landmarks)
		own.catalog = x.catalog.clone()
		clone = append(clone, &own)
	}
	return &clone
}

// adopt takes what a clone, which is no longer in use, has learnt.
func (c *indexCache) adopt(clone *indexCache) {
	for _, learnt := range *clone {
		x := c.of(learnt.path)
		if learnt.scanned > x.scanned {
			*x = *learnt
		}
	}
}

// read makes rec the record at rba, which is the start of a record or of
// damage, and reports whether there is one.
func (r *Reader) read(rba int64, rec *Record) bool {
	r.ahead.KeepAhead(r.file.data, rba)
	if !r.file.read(rba, rec) {
		return false
	}
	if x := r.index; rba == x.scanned {
		if rec.Type == Metadata {
			x.catalog.define(rec, r.trail.tables)
		}
		x.pass(rec.End().RBA)
	}
	r.index.catalog.name(rec, &r.names)
	return true
}

// skipDamage returns the end of the damage that begins at rba.
func (r *Reader) skipDamage(rba int64) (int64, error) {
	f, x := r.file, r.index
	end, err := f.afterDamage(rba, &r.progress)
	if err != nil {
		return 0, err
	}
	b := f.data[rba:end]
	switch {
	case rba != x.scanned: // the index has it already
	case end == f.Size(): // the index stops here, as a writer may yet make a record of these bytes
		x.lostAtEnd = f.mayHaveLost(b)
	default:
		x.lost += f.mayHaveLost(b)
		x.catalog.noteDamage(rba, f.mayHoldDefinition(b))
		x.catalog.noteBlockEdge(rba, b)
		x.nextLandmark -= landmarkSpacing / 8 // a search costs far more than a step, so landmarks draw closer
		x.pass(end)
	}
	return end, nil
}

// span is a record, or the damage between two records.
type span struct {
	start, end int64
	damaged    bool
}

// spanAt returns the span that holds the byte at rba, as a walk from the
// start of the file would find it.
func (r *Reader) spanAt(rba int64) (span, error) {
	if err := r.indexUpTo(rba); err != nil {
		return span{}, err
	}
	var rec Record
	for at := r.index.landmark(rba); ; {
		s := span{start: at, damaged: !r.read(at, &rec)}
		var err error
		if s.damaged {
			s.end, err = r.skipDamage(at)
		} else {
			s.end = rec.End().RBA
			err = r.progress.advance(s.end - at)
		}
		if err != nil || rba < s.end {
			return s, err
		}
		at = s.end
	}
}

// indexUpTo has all cores build the index, if rba lies far beyond it.
func (r *Reader) indexUpTo(rba int64) error {
	if rba-r.index.scanned < farJump || !r.file.read(r.index.scanned, new(Record)) {
		return nil
	}
	r.trail.indexes.put(r.index) // other readers may have pushed it out
	scan := Scan{Trail: r.trail, From: Between(Position{r.file.Seqno, r.index.scanned}), indexUpTo: rba}
	return Walk(r.progress.ctx, scan, func(*Chunk) error { return nil })
}

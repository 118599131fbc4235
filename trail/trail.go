package trail

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// cachedIndexes bounds memory on a series of thousands of files.
const cachedIndexes = 8

// Trail is one file, or consecutive files of a series. It holds none of them
// open. A Trail and its readers belong to one goroutine; see [EachFile].
type Trail struct {
	// Skipped lists what the wildcard given to Open matched beside trail names.
	Skipped []string

	files   []member
	pattern string // that a new file's name must match to join; "" if none can
	memory  *memory
	whole   *Trail
}

// memory is what a trail's readers share.
type memory struct {
	names   registry
	indexes []cachedIndex // most recently used last
}

type cachedIndex struct {
	path  string
	index *index
}

func newMemory() *memory {
	return &memory{names: registry{tables: map[string]*tableVersions{}, databases: map[string]*Database{}}}
}

func (m *memory) index(path string) *index {
	entry := cachedIndex{path: path}
	if i := slices.IndexFunc(m.indexes, func(c cachedIndex) bool { return c.path == path }); i >= 0 {
		entry = m.indexes[i]
		m.indexes = slices.Delete(m.indexes, i, i+1)
	} else {
		entry.index = &index{databases: map[int]*definition{}, metadata: map[int64]*definition{}}
	}
	if len(m.indexes) == cachedIndexes {
		m.indexes = slices.Delete(m.indexes, 0, 1)
	}
	m.indexes = append(m.indexes, entry)
	return entry.index
}

func newTrail(files []member, pattern string) *Trail {
	if first := &files[0]; first.digits == 0 {
		seqno, _ := ReadHeader(first.path).Field(KeySeqno).Number()
		first.seqno, pattern = max(int(seqno), 0), ""
	}
	return &Trail{files: files, pattern: pattern, memory: newMemory()}
}

// IsSeries reports whether the trail goes on from file to file.
func (t *Trail) IsSeries() bool { return t.pattern != "" || len(t.files) > 1 }

// Name returns the absolute path of the file, or of the series with its wildcard.
func (t *Trail) Name() string {
	first := t.files[0]
	switch {
	case !t.IsSeries():
		return first.path
	case t.pattern == "" || t.pattern == "*":
		return first.prefix() + "*"
	}
	return filepath.Join(filepath.Dir(first.path), t.pattern)
}

// Paths returns the files, oldest first.
func (t *Trail) Paths() []string {
	paths := make([]string, len(t.files))
	for i, m := range t.files {
		paths[i] = m.path
	}
	return paths
}

// Path returns the file with that sequence number.
func (t *Trail) Path(seqno int) (string, error) {
	i, err := t.find(seqno)
	if err != nil {
		return "", err
	}
	return t.files[i].path, nil
}

// Tables returns, in no order, the latest form of each table that walks have met so far.
func (t *Trail) Tables() []*Table {
	tables := make([]*Table, 0, len(t.memory.names.tables))
	for _, versions := range t.memory.names.tables {
		tables = append(tables, cmp.Or(versions.latest, &versions.undefined))
	}
	return tables
}

// Start returns the point before the first byte.
func (t *Trail) Start() Cursor { return boundary(Position{Seqno: t.files[0].seqno}) }

// BytesAround returns how many bytes of the trail lie before and after p.
func (t *Trail) BytesAround(p Position) (before, after int64) {
	for _, m := range t.files {
		info, err := os.Stat(m.path)
		if err != nil {
			continue
		}
		if t.Compare(Position{Seqno: m.seqno}, Position{Seqno: p.Seqno}) < 0 {
			before += info.Size()
		} else {
			after += info.Size()
		}
	}
	return before + p.RBA, after - p.RBA
}

// Compare orders two positions, also where six digits have wrapped.
func (t *Trail) Compare(a, b Position) int {
	if a.Seqno == b.Seqno {
		return cmp.Compare(a.RBA, b.RBA)
	}
	return cmp.Compare(t.age(a.Seqno), t.age(b.Seqno))
}

// age returns how many files after the first one seqno comes.
func (t *Trail) age(seqno int) int {
	first := t.files[0]
	age := seqno - first.seqno
	switch {
	case first.digits != shortDigits || seqno >= shortSeqnos:
	case age < -shortSeqnos/2:
		age += shortSeqnos
	case age > shortSeqnos/2 && t.files[len(t.files)-1].digits == shortDigits:
		age -= shortSeqnos
	}
	return age
}

func (t *Trail) search(seqno int) (int, bool) {
	return slices.BinarySearchFunc(t.files, t.age(seqno), func(m member, age int) int { return cmp.Compare(t.age(m.seqno), age) })
}

// find returns the place of a file in the trail.
func (t *Trail) find(seqno int) (int, error) {
	i, ok := t.search(seqno)
	if !ok && i == len(t.files) {
		if err := t.refresh(); err != nil {
			return 0, err
		}
		i, ok = t.search(seqno)
	}
	if !ok {
		return 0, fmt.Errorf("%s has no file with sequence number %d", t.Name(), seqno)
	}
	return i, nil
}

// onDisk lists the series that the trail is part of, oldest first.
func (t *Trail) onDisk() ([]member, error) {
	newest := t.files[len(t.files)-1]
	series, err := listSeries(newest.prefix())
	if err != nil {
		return nil, fmt.Errorf("cannot look for the other files of the series: %w", err)
	}
	if ordered, err := inSequence(slices.Clone(series)); err == nil {
		return ordered, nil
	}
	// Names of both lengths share numbers, so they are two series.
	return inSequence(slices.DeleteFunc(series, func(m member) bool { return m.digits != newest.digits }))
}

// refresh adds the files that have been written since the last look.
func (t *Trail) refresh() error {
	if t.pattern == "" {
		return nil
	}
	series, err := t.onDisk()
	newest := t.age(t.files[len(t.files)-1].seqno)
	for _, m := range series {
		if matches, _ := filepath.Match(t.pattern, filepath.Base(m.path)); t.age(m.seqno) > newest {
			if !matches {
				break
			}
			t.files = append(t.files, m)
		}
	}
	return err
}

// Whole returns the trail with all the other files of its series on disk.
// Positions and tables are the same in both.
func (t *Trail) Whole() (*Trail, error) {
	if t.pattern == "*" || t.files[0].digits == 0 {
		return t, nil
	}
	if t.whole == nil {
		series, err := t.onDisk()
		if err != nil {
			return nil, err
		}
		oldest := t.age(t.files[0].seqno)
		older := slices.DeleteFunc(series, func(m member) bool { return t.age(m.seqno) >= oldest })
		t.whole = &Trail{files: append(older, t.files...), pattern: "*", memory: t.memory}
		if err := t.whole.refresh(); err != nil {
			t.whole = nil
			return nil, err
		}
	}
	return t.whole, nil
}

// hasFileAfter reports whether the series goes on after that file, in this trail or only on disk.
func (t *Trail) hasFileAfter(seqno int) (bool, error) {
	goesOn := func(t *Trail) bool { return t.files[len(t.files)-1].seqno != seqno }
	if goesOn(t) {
		return true, nil
	}
	whole, err := t.Whole()
	if err == nil {
		err = whole.refresh()
	}
	return err == nil && goesOn(whole), err
}

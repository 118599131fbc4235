package trail

import (
	"cmp"

	"logdump/trail/internal/source"
)

// Trail is one file, or consecutive files of a series. It holds none of them
// open. A Trail and its readers belong to one goroutine; a [Scan] uses the others.
type Trail struct {
	// Skipped lists what the wildcard given to Open matched beside trail names.
	Skipped []string

	series  source.Series
	whole   *Trail
	indexes *indexCache
	tables  *registry // safe for any goroutine
	// trustsEnds is set by [Trail.TrustingEnds].
	trustsEnds bool
}

// IsSeries reports whether the trail goes on from file to file.
func (t *Trail) IsSeries() bool { return !t.series.IsOneFile() }

// Name returns the absolute path of the file, or of the series with its wildcard.
func (t *Trail) Name() string { return t.series.Name() }

// Prefix returns the path that the names of the trail's files start with, as /ogg/dirdat/aa, if they are numbered.
func (t *Trail) Prefix() (string, bool) {
	return t.series.Newest().Prefix(), t.series.Newest().Numbered()
}

// Paths returns the files, oldest first.
func (t *Trail) Paths() []string {
	paths := make([]string, len(t.series.Files))
	for i, m := range t.series.Files {
		paths[i] = m.Path
	}
	return paths
}

// Path returns the file with that sequence number.
func (t *Trail) Path(seqno int) (string, error) {
	i, err := t.series.Place(seqno)
	if err != nil {
		return "", err
	}
	return t.series.Files[i].Path, nil
}

// HasFile reports whether a file that a walk has met is one of the trail's, not a neighbour.
// Unlike Path it changes nothing, so a scan's workers may call it.
func (t *Trail) HasFile(seqno int) bool { return t.series.Has(seqno) }

// Tables returns, in no order, the latest form of each table that walks have met so far.
func (t *Trail) Tables() []*Table { return t.tables.latest() }

// SetKeys names the key columns of tables that the trail does not define, by
// which the halves of an update are known. Any goroutine may call keys.
func (t *Trail) SetKeys(keys func(table string) []int) { t.tables.keys.Store(&keys) }

// Start returns the point before the first byte.
func (t *Trail) Start() Cursor { return Between(Position{Seqno: t.series.Files[0].Seqno}) }

// NewestSeqno returns the sequence number of the last file.
func (t *Trail) NewestSeqno() int { return t.series.Newest().Seqno }

// BytesAround returns how many bytes of the trail lie before and after p. For compressed files it is an estimate.
func (t *Trail) BytesAround(p Position) (before, after int64) {
	for _, m := range t.series.Files {
		if t.Compare(Position{Seqno: m.Seqno}, Position{Seqno: p.Seqno}) < 0 {
			before += source.Shared.Size(m.Path)
		} else {
			after += source.Shared.Size(m.Path)
		}
	}
	return before + p.RBA, max(after-p.RBA, 0)
}

// Compare orders two positions, also where six digits have wrapped.
func (t *Trail) Compare(a, b Position) int {
	if a.Seqno == b.Seqno {
		return cmp.Compare(a.RBA, b.RBA)
	}
	return cmp.Compare(t.series.Offset(a.Seqno), t.series.Offset(b.Seqno))
}

// Whole returns the trail with all the other files of its series on disk.
// Positions and tables are the same in both.
func (t *Trail) Whole() (*Trail, error) {
	if t.series.IsWhole() {
		return t, nil
	}
	if t.whole == nil {
		files, err := t.series.Whole()
		if err != nil {
			return nil, err
		}
		t.whole = &Trail{series: files, indexes: t.indexes, tables: t.tables, trustsEnds: t.trustsEnds}
	}
	return t.whole, nil
}

// Fork returns the same trail for another goroutine, or to gain files on its own. It starts with all that t has learnt.
func (t *Trail) Fork() *Trail {
	return &Trail{series: t.series.Clone(), indexes: t.indexes.clone(), tables: t.tables, trustsEnds: t.trustsEnds}
}

// hasFileAfter reports whether the series goes on after that file, in this trail or only on disk.
func (t *Trail) hasFileAfter(seqno int) (bool, error) {
	if t.series.Newest().Seqno != seqno {
		return true, nil
	}
	whole, err := t.Whole()
	if err != nil {
		return false, err
	}
	if err := whole.series.Refresh(); err != nil {
		return false, err
	}
	return whole.series.Newest().Seqno != seqno, nil
}

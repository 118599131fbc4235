package trail

import (
	"context"
	"slices"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// Glimpse is what one end of a file shows, without a walk through the file.
type Glimpse struct {
	Header *format.Header
	// Database is from the first database record, or nil.
	Database *format.Database
	// Change is the change nearest to that end, and Start the nearest that begins a transaction. Either may be nil.
	Change, Start *Sighting
	// Whole says that all of the file was seen, and Bytes how much that was.
	Whole bool
	Bytes int64
	// FileSize is set by Tail.
	FileSize int64
	// Damage lies between Change and that end. Unfinished is a last record that is still being written.
	Damage, Unfinished *Damage
}

// Sighting is a change that a Glimpse has found.
type Sighting struct {
	Position
	Time Timestamp
	CSN  format.CSN
}

// Member is one file of a trail, as its folder shows it.
type Member struct {
	Path  string
	Seqno int
	// Size is that of the plain file. For a compressed one it is an estimate.
	Size int64
	// Gap is the files that are missing before this one, or nil, and Missing their number.
	Gap     *Damage
	Missing int
}

// Members returns the trail's files, oldest first, with any that have come since it was opened.
func (t *Trail) Members() ([]Member, error) {
	if err := t.series.Refresh(); err != nil {
		return nil, err
	}
	members := make([]Member, len(t.series.Files))
	for i, file := range t.series.Files {
		m := &members[i]
		m.Path, _, _ = source.Locate(file.Path) // a glimpse tells of one that is gone
		m.Size = sources.Size(file.Path)
		if m.Seqno = file.Seqno; i > 0 {
			m.Gap = gap(t.series.Files[i-1], file)
			_, m.Missing = t.series.Files[i-1].MissingBefore(file)
		}
	}
	return members, nil
}

// Head looks at the first n bytes of a file, and unpacks no more than those.
func (m Member) Head(ctx context.Context, n int64) (Glimpse, error) {
	f := &File{Path: m.Path, Seqno: m.Seqno, data: sources.ReadStart(m.Path, int(n))}
	f.Header = format.ParseHeader(f.data)
	g, p := Glimpse{Header: f.Header, Whole: f.Size() < n, Bytes: f.Size()}, &progress{ctx: ctx}
	if err := f.detectOrder(p); err != nil {
		return g, err
	}
	err := f.skim(f.Header.Size(), p, func(rec *Record) bool {
		if rec.MetadataKind() == DatabaseMetadata && g.Database == nil {
			g.Database, _ = rec.Database() // the header says most of it too
		}
		if rec.IsChange() && g.Change == nil {
			g.Change = sight(rec)
		}
		if rec.Begins() {
			g.Start = sight(rec)
		}
		return g.Start == nil
	}, func(start, end int64) {
		if g.Change == nil && g.Damage == nil && end < f.Size() { // the last stretch is for Tail to judge
			g.Damage = f.damage(start, end)
		}
	})
	return g, err
}

// LastTime returns the time of a change near the trail's end, if a glimpse at its last files finds one.
func (t *Trail) LastTime(ctx context.Context) (Timestamp, bool) {
	const files = 3 // the newest may have no change yet
	for _, file := range slices.Backward(t.series.Files[max(len(t.series.Files)-files, 0):]) {
		if g, err := t.Tail(ctx, Member{Path: file.Path, Seqno: file.Seqno}, 2*frame.MaxRecord); err == nil && g.Change != nil {
			return g.Change.Time, true
		}
	}
	return 0, false
}

// Tail looks at the last n bytes of a file. It has to unpack all of a compressed one.
func (t *Trail) Tail(ctx context.Context, m Member, n int64) (Glimpse, error) {
	r := t.Reader(ctx, Between(Position{Seqno: m.Seqno}))
	defer r.Close()
	f, err := r.File()
	if err != nil {
		return Glimpse{}, err
	}
	from := max(f.Size()-n, f.Header.Size())
	g := Glimpse{Header: f.Header, Whole: from == f.Header.Size(), Bytes: f.Size() - from, FileSize: f.Size()}
	if !g.Whole && f.ordered { // it starts inside some record
		if at, err := frame.AfterDamage(f.data, from, f.order, r.progress.advance); err != nil {
			return g, err
		} else if at < f.Size() {
			from = at
		}
	}
	var change, start Record
	hole := false // lies after start
	err = f.skim(from, &r.progress, func(rec *Record) bool {
		if rec.Begins() {
			start, hole = *rec, false
		} else if rec.IsChange() && hole {
			start, g.Whole = Record{}, false // it is another transaction's
		}
		if rec.IsChange() {
			change, g.Damage = *rec, nil
		}
		return true
	}, func(from, to int64) { g.Damage, hole = f.damage(from, to), true })
	g.Change, g.Start = sight(&change), sight(&start)
	if err == nil && g.Damage != nil && g.Damage.Next == NoRBA {
		g.Unfinished, err = r.unfinishedTail(g.Damage)
	}
	if g.Damage == nil || g.Unfinished != nil {
		g.Damage = r.endFault(m.Seqno == t.NewestSeqno())
	}
	return g, err
}

// skim walks from an RBA to the file's end, or until visit returns false. Its records have no tables.
func (f *File) skim(at int64, p *progress, visit func(*Record) bool, damaged func(start, end int64)) (err error) {
	var rec Record
	for at < f.Size() {
		if f.read(at, &rec) {
			if at = rec.End().RBA; !visit(&rec) {
				break
			}
			continue
		}
		end := f.Size()
		if f.ordered {
			if end, err = frame.AfterDamage(f.data, at, f.order, p.advance); err != nil {
				return err
			}
		}
		damaged(at, end)
		at = end
	}
	return p.check()
}

func sight(rec *Record) *Sighting {
	if rec.file == nil {
		return nil
	}
	return &Sighting{rec.Position, rec.Time(), rec.CSN()}
}

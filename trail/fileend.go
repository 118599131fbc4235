package trail

import (
	"context"
	"slices"

	"logdump/trail/format"
	"logdump/trail/internal/frame"
	"logdump/trail/internal/source"
)

// FileEnd is what one end of a file shows, without a walk through the file.
type FileEnd struct {
	Header *format.Header
	// Database is from the first database record, or nil.
	Database *format.Database
	// Change is the change nearest to that end, and Start the nearest that begins a transaction. Either may be nil.
	Change, Start *FoundChange
	// Whole says that all of the file was seen. Bytes is how many were looked at.
	Whole bool
	Bytes int64
	// FileSize is set by Tail.
	FileSize int64
	// Damage lies between Change and that end. Unfinished is a last record that is still being written.
	Damage, Unfinished *Damage
}

// FoundChange is a change near the end of a file.
type FoundChange struct {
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

// AddNewFiles adds the files that have been written since the trail was opened.
func (t *Trail) AddNewFiles() error { return t.series.Refresh() }

// Members returns the trail's files, oldest first.
func (t *Trail) Members() []Member {
	members := make([]Member, len(t.series.Files))
	for i, file := range t.series.Files {
		m := &members[i]
		m.Seqno = file.Seqno
		m.Path, _, _ = source.Locate(file.Path) // if the file is gone, Tail reports that
		m.Size = source.Shared.Size(file.Path)
		if i > 0 {
			m.Gap = gap(t.series.Files[i-1], file)
			_, m.Missing = t.series.Files[i-1].MissingBefore(file)
		}
	}
	return members
}

// startOf returns the first n bytes of a file as if they were all.
func startOf(path string, seqno int, n int64) *File {
	data := source.Shared.ReadStart(path, int(n))
	return &File{Path: path, Seqno: seqno, data: data, Header: format.ParseHeader(data)}
}

// Head looks at the first n bytes of a file, and unpacks no more than those.
func (m Member) Head(ctx context.Context, n int64) (FileEnd, error) {
	f := startOf(m.Path, m.Seqno, n)
	seen := FileEnd{Header: f.Header, Whole: f.Size() < n, Bytes: f.Size()}
	p := &progress{ctx: ctx}
	if err := f.detectOrder(p); err != nil {
		return seen, err
	}
	err := f.skim(f.Header.Size(), p, func(rec *Record) bool {
		if rec.MetadataKind() == DatabaseMetadata && seen.Database == nil {
			seen.Database, _ = format.ParseDatabase(rec.Data(), rec.Order()) // the header says most of it too
		}
		if rec.IsChange() && seen.Change == nil {
			seen.Change = foundChange(rec)
		}
		if rec.Begins() {
			seen.Start = foundChange(rec)
		}
		return seen.Start == nil
	}, func(start, end int64) {
		if seen.Change == nil && seen.Damage == nil && end < f.Size() { // the last stretch is for Tail to judge
			seen.Damage = f.damage(start, end)
		}
	})
	return seen, err
}

// LastTime returns the time of a change near the trail's end, if the ends of its last files have one.
func (t *Trail) LastTime(ctx context.Context) (Timestamp, bool) {
	if last := t.lastFound(ctx, func(seen FileEnd) *FoundChange { return seen.Change }); last != nil {
		return last.Time, true
	}
	return 0, false
}

// EndsBefore returns the trail's last transaction if a time or a CSN, of which either may be left out, lies beyond it, or else nil.
func (t *Trail) EndsBefore(ctx context.Context, at Timestamp, csns ...format.CSN) *FoundChange {
	anyIsAfter := func(time Timestamp, csn format.ParsedCSN) bool {
		return at > time || slices.ContainsFunc(csns, func(asked format.CSN) bool {
			order, ok := csn.Compare(format.ParseCSN(asked))
			return !ok || order < 0
		})
	}
	// The newest header mostly settles it, which spares unpacking that file.
	if newest := outlineOf(t.series.Newest().Path); !anyIsAfter(newest.firstTime, newest.FirstCSN) {
		return nil
	}
	last := t.lastFound(ctx, func(seen FileEnd) *FoundChange { return seen.Start })
	if last == nil || !anyIsAfter(last.Time, format.ParseCSN(last.CSN)) {
		return nil
	}
	return last
}

// lastFound returns the first thing that pick finds at the ends of the last files, newest first, or nil.
func (t *Trail) lastFound(ctx context.Context, pick func(FileEnd) *FoundChange) *FoundChange {
	const lastFiles = 3 // the newest may have no change yet
	for _, file := range slices.Backward(t.series.Files[max(len(t.series.Files)-lastFiles, 0):]) {
		seen, err := t.Tail(ctx, Member{Path: file.Path, Seqno: file.Seqno}, 2*frame.MaxRecord)
		if err == nil && pick(seen) != nil {
			return pick(seen)
		}
		if seen.Change != nil && !seen.Whole { // what an earlier file has would not be the last
			return nil
		}
	}
	return nil
}

// Tail looks at the last n bytes of a file. It has to unpack all of a compressed one.
func (t *Trail) Tail(ctx context.Context, m Member, n int64) (FileEnd, error) {
	r := t.Reader(ctx, Between(Position{Seqno: m.Seqno}))
	defer r.Close()
	f, err := r.File()
	if err != nil {
		return FileEnd{}, err
	}
	from := max(f.Size()-n, f.Header.Size())
	seen := FileEnd{Header: f.Header, Whole: from == f.Header.Size(), Bytes: f.Size() - from, FileSize: f.Size()}
	if !seen.Whole { // from may lie inside a record
		at, err := f.afterDamage(from, &r.progress)
		if err != nil {
			return seen, err
		}
		if at < f.Size() {
			from = at
		}
	}
	var change, start Record
	damageAfterStart := false
	err = f.skim(from, &r.progress, func(rec *Record) bool {
		if rec.Begins() {
			start = *rec
			damageAfterStart = false
		} else if rec.IsChange() && damageAfterStart { // this change may be another transaction's
			start = Record{}
			seen.Whole = false
		}
		if rec.IsChange() {
			change = *rec
			seen.Damage = nil
		}
		return true
	}, func(from, to int64) {
		seen.Damage = f.damage(from, to)
		damageAfterStart = true
	})
	seen.Change, seen.Start = foundChange(&change), foundChange(&start)
	if err == nil && seen.Damage != nil && seen.Damage.Next == NoRBA {
		seen.Unfinished, err = r.unfinishedTail(seen.Damage)
	}
	if seen.Damage == nil || seen.Unfinished != nil {
		seen.Damage = r.endFault(m.Seqno == t.NewestSeqno())
	}
	return seen, err
}

// skim walks from an RBA to the file's end, or until visit returns false. Its records have no tables.
func (f *File) skim(at int64, p *progress, visit func(*Record) bool, damaged func(start, end int64)) error {
	var rec Record
	for at < f.Size() {
		if f.read(at, &rec) {
			at = rec.End().RBA
			if !visit(&rec) {
				break
			}
			continue
		}
		end, err := f.afterDamage(at, p)
		if err != nil {
			return err
		}
		damaged(at, end)
		at = end
	}
	return p.check()
}

// foundChange returns nil for the zero Record.
func foundChange(rec *Record) *FoundChange {
	if rec.file == nil {
		return nil
	}
	return &FoundChange{rec.Position, rec.Time(), rec.CSN()}
}

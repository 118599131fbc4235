// Package summary says what a trail is, from the ends of its files alone.
package summary

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
)

const (
	// usualRead is how much of a file's end shows that it is sound, as a rule.
	usualRead = 8 << 10
	// fullRead is how much is read otherwise, and at the trail's ends. It holds any two records.
	fullRead = 128 << 10
	// farthest is how far from the trail's ends a change and a CSN are sought.
	farthest = 32 << 20
)

// Summary is what the ends of a trail's files show.
type Summary struct {
	Files []trail.Member
	// Bytes is the size of the plain files. Estimated says that some compressed one does not state it.
	Bytes     int64
	Estimated bool
	// First and Last are in the trail's order, which times and CSNs need not follow.
	First, Last End
	// Origins has an entry for each run of files whose headers say the same.
	Origins []Origin
	// Damage is the faults at the ends of the files. Gaps are in Files.
	Damage     []*trail.Damage
	Unfinished *trail.Damage
}

// End is the first or the last change of a trail.
type End struct {
	// Time is 0 and CSN "" where they were not found.
	Time trail.Timestamp
	CSN  format.CSN
	// Doubt says that damage may hide a change that lies further out.
	Doubt bool
	// Empty says that all of the trail was seen, and it has no change.
	Empty bool
}

// Read looks at the ends of every file. Of compressed files it unpacks only the
// start, but for the one that holds the trail's last change.
func Read(ctx context.Context, t *trail.Trail) (*Summary, error) { return read(ctx, t, false) }

// Brief is Read for the oldest and the newest files alone. It unpacks no member of a series.
func Brief(ctx context.Context, t *trail.Trail) (*Summary, error) { return read(ctx, t, true) }

type reader struct {
	*Summary
	ctx   context.Context
	trail *trail.Trail
	brief bool
	sizes map[int]int64 // those that are known exactly, by file
}

func read(ctx context.Context, t *trail.Trail, brief bool) (*Summary, error) {
	files, err := t.Members()
	if err != nil {
		return nil, err
	}
	r := &reader{&Summary{Files: files}, trail.WithoutProgress(ctx), t, brief, map[int]int64{}}
	return r.Summary, trail.Guard(func() (err error) {
		if r.First, err = r.findEnd(1, r.head); err != nil {
			return err
		}
		if r.Last, err = r.findEnd(-1, r.tail); err != nil {
			return err
		}
		for i, m := range files {
			if brief && 0 < i && i < len(files)-1 {
				r.addSize(m, false)
				continue
			}
			compressed := trail.CompressorOf(m.Path) != ""
			if err := r.check(m, compressed); err != nil {
				return err
			}
			r.addSize(m, !brief && !compressed)
		}
		slices.SortFunc(r.Damage, func(a, b *trail.Damage) int { return t.Compare(a.Position, b.Position) })
		return nil
	})
}

func (r *reader) addSize(m trail.Member, knownPlain bool) {
	size, exact := r.sizes[m.Seqno]
	r.Bytes += cmp.Or(size, m.Size)
	r.Estimated = r.Estimated || !exact && !knownPlain
}

// check notes who wrote a file, and whether its ends are sound.
func (r *reader) check(m trail.Member, compressed bool) error {
	head, err := r.head(m, usualRead)
	if err == nil && (head.Start == nil || head.Damage != nil) {
		head, err = r.head(m, fullRead)
	}
	if err != nil {
		return err
	}
	r.noteDamage(head)
	r.addOrigin(m, head)
	if compressed {
		if size, stated := head.Header.FileSize(); stated && r.sizes[m.Seqno] == 0 {
			r.sizes[m.Seqno] = size
		}
		if r.brief || head.Header != nil || head.Change != nil {
			return nil
		}
	}
	if tail, err := r.trail.Tail(r.ctx, m, usualRead); err != nil || tail.Change != nil && tail.Damage == nil && tail.Unfinished == nil {
		return err
	}
	for n := int64(fullRead); ; n *= 16 {
		tail, err := r.trail.Tail(r.ctx, m, n)
		if err != nil || tail.Damage == nil || tail.Change != nil || tail.Whole || n >= farthest {
			r.noteDamage(tail)
			return err
		}
	}
}

func (r *reader) noteDamage(g trail.Glimpse) {
	r.Unfinished = cmp.Or(r.Unfinished, g.Unfinished)
	if d := g.Damage; d != nil && !slices.ContainsFunc(r.Damage, func(known *trail.Damage) bool { return known.Position == d.Position }) {
		r.Damage = append(r.Damage, d)
	}
}

func (r *reader) head(m trail.Member, n int64) (trail.Glimpse, error) {
	g, err := m.Head(r.ctx, n)
	if err == nil && g.Whole && g.Change == nil && g.Damage == nil && (!r.brief || trail.CompressorOf(m.Path) == "") {
		var tail trail.Glimpse // only Tail tells why a file has no record
		tail, err = r.trail.Tail(r.ctx, m, n)
		g.Damage = tail.Damage
	}
	return g, err
}

func (r *reader) tail(m trail.Member, n int64) (trail.Glimpse, error) {
	if r.brief && r.trail.IsSeries() && trail.CompressorOf(m.Path) != "" { // a single file was unpacked when it was opened
		return trail.Glimpse{Bytes: farthest}, nil
	}
	g, err := r.trail.Tail(r.ctx, m, n)
	r.sizes[m.Seqno] = g.FileSize
	return g, err
}

// findEnd goes inwards from one end of the trail, until it has a change and the start of a transaction.
func (r *reader) findEnd(step int, look func(trail.Member, int64) (trail.Glimpse, error)) (end End, err error) {
	i, left := 0, int64(farthest)
	if step < 0 {
		i = len(r.Files) - 1
	}
	for ; 0 <= i && i < len(r.Files); i += step {
		var g trail.Glimpse
		for n := int64(fullRead); g.Start == nil && !g.Whole && g.Bytes < left && n <= farthest; n *= 16 {
			if g, err = look(r.Files[i], n); err != nil {
				return end, err
			}
		}
		r.noteDamage(g)
		// Across damage, a transaction's start is not that of the change found before.
		broken := g.Damage != nil && end.Time != 0
		if end.Time == 0 {
			end.Doubt = end.Doubt || g.Damage != nil
			if g.Change != nil {
				end.Time = g.Change.Time
			}
		}
		if g.Start != nil && !broken {
			end.CSN = g.Start.CSN
		}
		next := max(i, i+step)
		gap := next < len(r.Files) && r.Files[next].Gap != nil
		if left -= g.Bytes; g.Start != nil || !g.Whole || left <= 0 || broken || gap && end.Time != 0 {
			return end, nil
		}
		end.Doubt = end.Doubt || gap
	}
	end.Empty = end.Time == 0 && !end.Doubt
	return end, nil
}

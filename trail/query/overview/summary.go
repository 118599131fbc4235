package overview

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
)

const (
	// usualRead is how much of a file's end shows that it is sound, as a rule.
	usualRead = 8 << 10
	// fullRead is how much is read otherwise, and at the trail's ends. It holds any two records.
	fullRead = 128 << 10
	// farthest is how far from the trail's ends a change and a CSN are sought.
	farthest = 32 << 20
	// readGrowth is how many times longer each further look is.
	readGrowth = 16
)

// Summary is what the ends of a trail's files show.
type Summary struct {
	Trail *trail.Trail
	Files []trail.Member
	// Bytes is the size of the plain files. Estimated says that some compressed one does not state it.
	Bytes     int64
	Estimated bool
	// First and Last are in the trail's order, which times and CSNs need not follow.
	First, Last End
	// Damage is the faults at the ends of the files.
	Damage     []*trail.Damage
	Unfinished *trail.Damage
	// MissingNext is nil unless the trail goes on beyond its last file. SummarizeBriefly leaves it nil.
	MissingNext *trail.MissingNext

	// These are from the newest file's start. What it does not say is "" or 0.
	Producer, Host, Release string
	Compatibility           int
	Database, Charset, Zone string

	ctx   context.Context
	brief bool
	// exactSizes has the plain size of each file for which that is known, by sequence number.
	exactSizes map[int]int64
}

// End is the first or the last change of a trail.
type End struct {
	// Time is 0 and CSN "" where they were not found.
	Time trail.Timestamp
	CSN  format.CSN
	// IsHeadless says that the first change lacks the start of its transaction, so that CSN is the next one's.
	IsHeadless bool
	// Doubt says that damage may hide a change that lies further out.
	Doubt bool
	// Empty says that all of the trail was seen, and it has no change.
	Empty bool
}

// IsKnown reports whether the change was found, and is certainly the outermost.
func (e End) IsKnown() bool { return e.Time != 0 && !e.Doubt }

// Gaps returns the files before which others are missing.
func (s *Summary) Gaps() []trail.Member {
	return slices.DeleteFunc(slices.Clone(s.Files), func(m trail.Member) bool { return m.Gap == nil })
}

// Summarize looks at the ends of every file of the trails, several trails at once. Of compressed
// files it unpacks only the start, but for the one that holds a trail's last change.
func Summarize(ctx context.Context, trails ...*trail.Trail) ([]*Summary, error) {
	summaries := make([]*Summary, len(trails))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range trails {
		group.Go(func() error {
			summaries[i] = &Summary{Trail: t, ctx: trail.WithoutProgress(ctx)}
			return trail.Guard(summaries[i].read)
		})
	}
	return summaries, group.Wait()
}

// SummarizeBriefly looks at the oldest and the newest files alone. It unpacks no member of a series.
func SummarizeBriefly(ctx context.Context, t *trail.Trail) (*Summary, error) {
	s := &Summary{Trail: t, ctx: trail.WithoutProgress(ctx), brief: true}
	return s, trail.Guard(s.read)
}

func (s *Summary) read() (err error) {
	s.Files, s.exactSizes = s.Trail.Members(), map[int]int64{}
	if s.First, err = s.findEnd(0, 1, s.head); err != nil {
		return err
	}
	if s.Last, err = s.findEnd(len(s.Files)-1, -1, s.tail); err != nil {
		return err
	}
	for i, m := range s.Files {
		if !s.brief || i == 0 || i == len(s.Files)-1 {
			if err := s.checkFile(m); err != nil {
				return err
			}
		}
		size, exact := s.exactSizes[m.Seqno]
		s.Bytes += cmp.Or(size, m.Size)
		s.Estimated = s.Estimated || !exact
	}
	if !s.brief {
		for _, gap := range s.Trail.HiddenGaps() {
			s.noteDamage(trail.FileEnd{Damage: gap})
		}
		s.MissingNext = trail.All(s.Trail).MissingNext()
	}
	slices.SortFunc(s.Damage, func(a, b *trail.Damage) int { return s.Trail.Compare(a.Position, b.Position) })
	return nil
}

// findEnd goes inwards from s.Files[first], by a step of 1 or -1, until it has a change and the start of a
// transaction, which has the CSN. The two may lie in different files. If damage or a gap comes before the change,
// the End is in doubt. If it comes between the two, the start may be another transaction's, so the CSN is left out.
func (s *Summary) findEnd(first, step int, look func(trail.Member, int64) (trail.FileEnd, error)) (end End, err error) {
	budget := int64(farthest)
	var outermost trail.Position
	for i := first; 0 <= i && i < len(s.Files); i += step {
		var seen trail.FileEnd
		for n := int64(fullRead); n <= farthest; n *= readGrowth {
			if seen, err = look(s.Files[i], n); err != nil {
				return end, err
			}
			if seen.Start != nil || seen.Whole || seen.Bytes >= budget {
				break
			}
		}
		budget -= seen.Bytes
		s.noteDamage(seen)

		followsGap := i != first && s.Files[max(i, i-step)].Gap != nil // a gap is noted at the later file
		if seen.Damage != nil || followsGap {
			if end.Time != 0 {
				return end, nil
			}
			end.Doubt = true
		}
		if end.Time == 0 && seen.Change != nil {
			end.Time, outermost = seen.Change.Time, seen.Change.Position
		}
		// All changes of a transaction have one time. If the earlier file ends at another, its last transaction is not ours.
		isEarlierFile := step < 0 && i != first
		isOthers := isEarlierFile && seen.Change != nil && seen.Change.Time != end.Time
		if seen.Start != nil && !isOthers {
			end.CSN = seen.Start.CSN
			end.IsHeadless = step > 0 && seen.Start.Position != outermost
		}
		if seen.Start != nil || !seen.Whole || budget <= 0 {
			return end, nil
		}
	}
	end.Empty = end.Time == 0 && !end.Doubt
	return end, nil
}

// checkFile notes who wrote a file, its size, and whether its ends are sound.
func (s *Summary) checkFile(m trail.Member) error {
	head, err := s.head(m, usualRead)
	if err == nil && (head.Start == nil || head.Damage != nil) {
		head, err = s.head(m, fullRead)
	}
	if err != nil {
		return err
	}
	s.noteDamage(head)
	s.noteOrigin(head)
	size, isClosed := head.Header.FileSize()
	compressor := trail.CompressorOf(m.Path)
	if compressor == "" {
		return s.checkTail(m)
	}
	if isClosed && s.exactSizes[m.Seqno] == 0 {
		s.exactSizes[m.Seqno] = size
	}
	startsLikeTrail := head.Header != nil || head.Change != nil
	seemsCut := compressor == "gzip" && isClosed && m.Size != size // such a file ends in its size
	if s.brief || startsLikeTrail && !seemsCut {
		return nil
	}
	return s.checkTail(m) // only unpacking it tells what is wrong
}

// checkTail looks further back for as long as it sees nothing but damage, to find where that starts.
func (s *Summary) checkTail(m trail.Member) error {
	tail, err := s.Trail.Tail(s.ctx, m, usualRead)
	isSound := tail.Change != nil && tail.Damage == nil && tail.Unfinished == nil
	for n := int64(fullRead); err == nil && !isSound; n *= readGrowth {
		tail, err = s.Trail.Tail(s.ctx, m, n)
		onlyDamage := tail.Damage != nil && tail.Change == nil
		if !onlyDamage || tail.Whole || n >= farthest {
			break
		}
	}
	s.noteDamage(tail)
	s.exactSizes[m.Seqno] = tail.FileSize
	return err
}

func (s *Summary) head(m trail.Member, n int64) (trail.FileEnd, error) {
	head, err := m.Head(s.ctx, n)
	seemsEmpty := head.Whole && head.Change == nil && head.Damage == nil
	if err != nil || !seemsEmpty || s.mustNotUnpack(m) {
		return head, err
	}
	tail, err := s.Trail.Tail(s.ctx, m, n) // only this tells why a file has no record
	head.Damage = tail.Damage
	return head, err
}

func (s *Summary) tail(m trail.Member, n int64) (trail.FileEnd, error) {
	if s.Trail.IsSeries() && s.mustNotUnpack(m) { // a single file was unpacked when it was opened
		return trail.FileEnd{Bytes: farthest}, nil // which uses up findEnd's budget
	}
	tail, err := s.Trail.Tail(s.ctx, m, n)
	s.exactSizes[m.Seqno] = tail.FileSize
	return tail, err
}

func (s *Summary) mustNotUnpack(m trail.Member) bool {
	return s.brief && trail.CompressorOf(m.Path) != ""
}

func (s *Summary) noteDamage(seen trail.FileEnd) {
	s.Unfinished = cmp.Or(s.Unfinished, seen.Unfinished)
	isKnown := func(d *trail.Damage) bool { return d.Position == seen.Damage.Position }
	if seen.Damage != nil && !slices.ContainsFunc(s.Damage, isKnown) {
		s.Damage = append(s.Damage, seen.Damage)
	}
}

// noteOrigin is given the files in order. A file with no change has no database record, so what earlier files said of the database stays.
func (s *Summary) noteOrigin(head trail.FileEnd) {
	if head.Header == nil && head.Database == nil {
		return
	}
	if db := head.Database; db != nil {
		s.Database, s.Zone = db.Name, db.TimeZone
		s.Charset = charset.Name(db.Charset)
	} else if code, ok := head.Header.Field(format.KeyDatabaseCharset).Number(); ok {
		s.Charset = charset.Name(format.Charset(code))
	}
	s.Producer, _ = head.Header.Field(format.KeyProducer).Text()
	s.Host, _ = head.Header.Field(format.KeyHost).Text()
	s.Release, _ = head.Header.Field(format.KeyProducerVersion).Text()
	s.Compatibility = head.Header.Compatibility()
	database, _ := head.Header.Field(format.KeyDatabaseName).Text()
	zone, _ := head.Header.Field(format.KeyDatabaseZone).Text()
	s.Database, s.Zone = cmp.Or(database, s.Database), cmp.Or(zone, s.Zone)
}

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
	// Origins has an entry for each run of files whose headers say the same.
	Origins []Origin
	// Damage is the faults at the ends of the files.
	Damage     []*trail.Damage
	Unfinished *trail.Damage
	// MissingNext is nil unless the writer has moved on to a file that is not here.
	MissingNext *trail.MissingNext
}

// HasFault reports whether a file is missing, or damaged at an end.
func (s *Summary) HasFault() bool {
	return len(s.Damage) > 0 || len(s.Gaps()) > 0 || s.MissingNext != nil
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

// IsKnown reports whether the change was found, and is certainly the outermost.
func (e End) IsKnown() bool { return e.Time != 0 && !e.Doubt }

// Origin is who wrote a run of files, and from what.
type Origin struct {
	// Seqno and Header are those of the run's first file. Header is nil before release 10.
	Seqno  int
	Header *format.Header
	originFacts
}

// originFacts is what a file's start says. What it does not say is "" or 0.
type originFacts struct {
	Producer, Host, Release string
	Compatibility           int
	Database, Charset, Zone string
}

// Newest returns the origin of the newest file that has one.
func (s *Summary) Newest() Origin {
	if len(s.Origins) == 0 {
		return Origin{}
	}
	return s.Origins[len(s.Origins)-1]
}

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
		group.Go(func() (err error) {
			summaries[i], err = summarize(ctx, t, false)
			summaries[i].MissingNext = trail.All(t).MissingNext()
			return err
		})
	}
	return summaries, group.Wait()
}

// SummarizeBriefly looks at the oldest and the newest files alone. It unpacks no member of a series.
func SummarizeBriefly(ctx context.Context, t *trail.Trail) (*Summary, error) {
	return summarize(ctx, t, true)
}

// summarizer fills in one Summary.
type summarizer struct {
	*Summary
	ctx   context.Context
	brief bool
	// exactSizes has the plain size of each file for which that is known, by sequence number.
	exactSizes map[int]int64
}

func summarize(ctx context.Context, t *trail.Trail, brief bool) (*Summary, error) {
	s := &summarizer{
		Summary:    &Summary{Trail: t, Files: t.Members()},
		ctx:        trail.WithoutProgress(ctx),
		brief:      brief,
		exactSizes: map[int]int64{},
	}
	return s.Summary, trail.Guard(s.read)
}

func (s *summarizer) read() (err error) {
	s.First, err = s.findEnd(0, 1, s.head)
	if err != nil {
		return err
	}
	s.Last, err = s.findEnd(len(s.Files)-1, -1, s.tail)
	if err != nil {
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
	slices.SortFunc(s.Damage, func(a, b *trail.Damage) int { return s.Trail.Compare(a.Position, b.Position) })
	return nil
}

// findEnd goes inwards from one end of the trail, until it has a change and the start of a
// transaction, which has the CSN. The two may lie in different files. If damage or a gap comes
// before the change, that is in doubt. If it comes between the two, the start may be another transaction's.
func (s *summarizer) findEnd(first, step int, look func(trail.Member, int64) (trail.FileEnd, error)) (End, error) {
	var end End
	budget := int64(farthest)
	for i := first; 0 <= i && i < len(s.Files); i += step {
		var seen trail.FileEnd
		for n := int64(fullRead); n <= farthest; n *= readGrowth {
			var err error
			seen, err = look(s.Files[i], n)
			if err != nil {
				return end, err
			}
			if seen.Start != nil || seen.Whole || seen.Bytes >= budget {
				break
			}
		}
		budget -= seen.Bytes
		s.noteDamage(seen)

		if seen.Damage != nil {
			if end.Time != 0 {
				return end, nil
			}
			end.Doubt = true
		}
		if end.Time == 0 && seen.Change != nil {
			end.Time = seen.Change.Time
		}
		if seen.Start != nil {
			end.CSN = seen.Start.CSN
			return end, nil
		}
		if !seen.Whole || budget <= 0 {
			return end, nil
		}
		later := max(i, i+step) // a gap is noted at the file after it
		if later < len(s.Files) && s.Files[later].Gap != nil {
			if end.Time != 0 {
				return end, nil
			}
			end.Doubt = true
		}
	}
	end.Empty = end.Time == 0 && !end.Doubt
	return end, nil
}

// checkFile notes who wrote a file, its size, and whether its ends are sound.
func (s *summarizer) checkFile(m trail.Member) error {
	head, err := s.head(m, usualRead)
	if err == nil && (head.Start == nil || head.Damage != nil) {
		head, err = s.head(m, fullRead)
	}
	if err != nil {
		return err
	}
	s.noteDamage(head)
	s.noteOrigin(m, head)

	if trail.CompressorOf(m.Path) == "" {
		s.exactSizes[m.Seqno] = m.Size
		return s.checkTail(m)
	}
	if size, stated := head.Header.FileSize(); stated && s.exactSizes[m.Seqno] == 0 {
		s.exactSizes[m.Seqno] = size
	}
	if s.brief || head.Header != nil || head.Change != nil {
		return nil
	}
	return s.checkTail(m) // it does not start like a trail, and only unpacking it tells why
}

// checkTail looks further back for as long as it sees nothing but damage, to find where that starts.
func (s *summarizer) checkTail(m trail.Member) error {
	tail, err := s.Trail.Tail(s.ctx, m, usualRead)
	if err != nil {
		return err
	}
	if tail.Change != nil && tail.Damage == nil && tail.Unfinished == nil {
		return nil
	}
	for n := int64(fullRead); ; n *= readGrowth {
		tail, err := s.Trail.Tail(s.ctx, m, n)
		if err != nil {
			return err
		}
		onlyDamage := tail.Damage != nil && tail.Change == nil
		if !onlyDamage || tail.Whole || n >= farthest {
			s.noteDamage(tail)
			return nil
		}
	}
}

func (s *summarizer) head(m trail.Member, n int64) (trail.FileEnd, error) {
	head, err := m.Head(s.ctx, n)
	seemsEmpty := head.Whole && head.Change == nil && head.Damage == nil
	if err != nil || !seemsEmpty || s.mustNotUnpack(m) {
		return head, err
	}
	tail, err := s.Trail.Tail(s.ctx, m, n) // only this tells why a file has no record
	head.Damage = tail.Damage
	return head, err
}

func (s *summarizer) tail(m trail.Member, n int64) (trail.FileEnd, error) {
	if s.Trail.IsSeries() && s.mustNotUnpack(m) { // a single file was unpacked when it was opened
		return trail.FileEnd{Bytes: farthest}, nil
	}
	tail, err := s.Trail.Tail(s.ctx, m, n)
	s.exactSizes[m.Seqno] = tail.FileSize
	return tail, err
}

func (s *summarizer) mustNotUnpack(m trail.Member) bool {
	return s.brief && trail.CompressorOf(m.Path) != ""
}

func (s *Summary) noteDamage(seen trail.FileEnd) {
	s.Unfinished = cmp.Or(s.Unfinished, seen.Unfinished)
	if seen.Damage == nil {
		return
	}
	if !slices.ContainsFunc(s.Damage, func(known *trail.Damage) bool { return known.Position == seen.Damage.Position }) {
		s.Damage = append(s.Damage, seen.Damage)
	}
}

// noteOrigin starts a new run of files if this one says something else than the last.
func (s *Summary) noteOrigin(m trail.Member, head trail.FileEnd) {
	if head.Header == nil && head.Database == nil {
		return
	}
	facts := originOf(head)
	if len(s.Origins) > 0 {
		last := &s.Origins[len(s.Origins)-1]
		if head.Database == nil { // a file with no change has no database record
			facts.Database = cmp.Or(facts.Database, last.Database)
			facts.Charset = cmp.Or(facts.Charset, last.Charset)
			facts.Zone = cmp.Or(facts.Zone, last.Zone)
		}
		last.Zone = cmp.Or(last.Zone, facts.Zone)
		if last.originFacts == facts {
			return
		}
	}
	s.Origins = append(s.Origins, Origin{m.Seqno, head.Header, facts})
}

func originOf(head trail.FileEnd) originFacts {
	field := func(key format.HeaderKey) string {
		value, _ := head.Header.Field(key).Text()
		return value
	}
	facts := originFacts{
		Producer:      field(format.KeyProducer),
		Host:          field(format.KeyHost),
		Release:       field(format.KeyProducerVersion),
		Compatibility: head.Header.Compatibility(),
		Database:      field(format.KeyDatabaseName),
		Zone:          field(format.KeyDatabaseZone),
	}
	if code, ok := head.Header.Field(format.KeyDatabaseCharset).Number(); ok {
		facts.Charset = charset.Name(format.Charset(code))
	}
	if db := head.Database; db != nil {
		facts.Database = cmp.Or(facts.Database, db.Name)
		facts.Charset = charset.Name(db.Charset)
		facts.Zone = cmp.Or(facts.Zone, db.TimeZone)
	}
	return facts
}

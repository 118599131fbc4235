package summary

import (
	"cmp"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
)

// Origin is who wrote a run of files, and from what.
type Origin struct {
	// Seqno and Header are those of the run's first file. Header is nil before release 10.
	Seqno  int
	Header *format.Header
	facts
}

// facts is what a file's start says. What it does not say is "" or 0.
type facts struct {
	Producer, Host, Release string
	Compatibility           int
	Database, Charset, Zone string
}

func (s *Summary) addOrigin(m trail.Member, head trail.Glimpse) {
	if head.Header == nil && head.Database == nil {
		return
	}
	field := func(key format.HeaderKey) string {
		value, _ := head.Header.Field(key).Text()
		return value
	}
	f := facts{
		Producer: field(format.KeyProducer), Host: field(format.KeyHost), Release: field(format.KeyProducerVersion),
		Compatibility: head.Header.Compatibility(), Database: field(format.KeyDatabaseName), Zone: field(format.KeyDatabaseZone),
	}
	if code, ok := head.Header.Field(format.KeyDatabaseCharset).Number(); ok {
		f.Charset = charset.Name(format.Charset(code))
	}
	if db := head.Database; db != nil {
		f.Database, f.Charset, f.Zone = cmp.Or(f.Database, db.Name), charset.Name(db.Charset), cmp.Or(f.Zone, db.TimeZone)
	}
	if n := len(s.Origins); n > 0 {
		last := &s.Origins[n-1]
		if head.Database == nil { // as a file with no change has none
			f.Database, f.Charset, f.Zone = cmp.Or(f.Database, last.Database), cmp.Or(f.Charset, last.Charset), cmp.Or(f.Zone, last.Zone)
		}
		if last.Zone = cmp.Or(last.Zone, f.Zone); last.facts == f {
			return
		}
	}
	s.Origins = append(s.Origins, Origin{m.Seqno, head.Header, f})
}

// Newest returns the origin of the newest file that has one.
func (s *Summary) Newest() Origin {
	if len(s.Origins) == 0 {
		return Origin{}
	}
	return s.Origins[len(s.Origins)-1]
}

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
	Facts
}

// Facts is what a file's start says. What it does not say is "" or 0.
type Facts struct {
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
	facts := Facts{
		Producer: field(format.KeyProducer), Host: field(format.KeyHost), Release: field(format.KeyProducerVersion),
		Compatibility: head.Header.Compatibility(), Database: field(format.KeyDatabaseName), Zone: field(format.KeyDatabaseZone),
	}
	if code, ok := head.Header.Field(format.KeyDatabaseCharset).Number(); ok {
		facts.Charset = charset.Name(format.Charset(code))
	}
	if db := head.Database; db != nil {
		facts.Database, facts.Charset, facts.Zone = cmp.Or(facts.Database, db.Name), charset.Name(db.Charset), cmp.Or(facts.Zone, db.TimeZone)
	}
	if n := len(s.Origins); n > 0 {
		last := &s.Origins[n-1]
		if head.Database == nil { // as a file with no change has none
			facts.Database, facts.Charset, facts.Zone = cmp.Or(facts.Database, last.Database), cmp.Or(facts.Charset, last.Charset), cmp.Or(facts.Zone, last.Zone)
		}
		if last.Zone = cmp.Or(last.Zone, facts.Zone); last.Facts == facts {
			return
		}
	}
	s.Origins = append(s.Origins, Origin{m.Seqno, head.Header, facts})
}

// Newest returns the origin of the newest file that has one.
func (s *Summary) Newest() Origin {
	if len(s.Origins) == 0 {
		return Origin{}
	}
	return s.Origins[len(s.Origins)-1]
}

package trail

import (
	"strconv"
	"time"
)

// Position is a byte in a trail: a file's sequence number and an offset in it.
type Position struct {
	Seqno int
	RBA   int64
}

func (p Position) String() string {
	return strconv.Itoa(p.Seqno) + ":" + strconv.FormatInt(p.RBA, 10)
}

// Cursor is a point between bytes, or stands on a record. Reading forward
// continues after it, and reading in reverse before it.
type Cursor struct {
	Position
	length  int64
	aligned bool // known to lie between records, so no search is needed
}

// At returns a cursor at any byte. A reader finds out what lies there.
func At(p Position) Cursor { return Cursor{Position: p} }

// Between returns a cursor at a position that a walk has shown to lie between records, which spares a search.
func Between(p Position) Cursor { return Cursor{Position: p, aligned: true} }

// OnRecord reports whether c stands on a record.
func (c Cursor) OnRecord() bool { return c.length > 0 }

// Before returns the point just before c.
func (c Cursor) Before() Cursor {
	c.length = 0
	return c
}

// After returns the point just after c.
func (c Cursor) After() Cursor {
	c.RBA += c.length
	return c.Before()
}

// Timestamp is a Julian timestamp: microseconds since noon GMT on 1 January 4713 BC.
type Timestamp int64

// UnixEpoch is the start of 1970 in UTC.
const UnixEpoch Timestamp = 210866760000000000

// TimestampOf converts a time, dropping anything finer than a microsecond.
func TimestampOf(t time.Time) Timestamp { return Timestamp(t.UnixMicro()) + UnixEpoch }

// Time returns the instant in UTC.
func (t Timestamp) Time() time.Time { return time.UnixMicro(int64(t - UnixEpoch)).UTC() }

package trail

import "strconv"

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

// Between returns a cursor at a position that a walk has shown to lie between records, which spares a search.
func Between(p Position) Cursor { return Cursor{Position: p, aligned: true} }

// Package verify finds what is wrong with a trail, and the whole transactions on either side of each fault.
package verify

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// Fault is something wrong with a trail.
type Fault struct {
	Kind Kind
	Path string
	trail.Position
	Length  int64
	Message string
	// Before and After are the nearest whole transactions, or nil if none was found.
	// Where the fault stands for many records, After follows the last of them.
	Before, After *trail.Transaction

	run *run // until it is reported
}

// Verification is what a check of one or more trails has covered.
type Verification struct {
	Settings row.Settings

	Files, Records, Transactions, Faults int64
	// Remarks are what is normal but worth knowing.
	Remarks []string
}

// Verify checks a whole trail and calls report for each fault, in order.
func (v *Verification) Verify(ctx context.Context, t *trail.Trail, report func(*Fault) error) error {
	whole, err := t.Whole()
	if err != nil {
		return err
	}
	scan := trail.Scan{Trail: t, From: t.Start(), Need: trail.NeedChanges}
	m := &merger{Verification: v, oldestFile: whole.Start().Seqno}
	m.queue = queue{report: report, runs: map[tableFault]*Fault{}, order: order{ctx: ctx, index: txn.Index{Scan: scan}}}
	err = trail.Run(ctx, scan, func() trail.Work[findings] { return NewChecker(v.Settings).checkChunk }, m.merge)
	if err != nil {
		return err
	}
	v.Files += int64(len(t.Paths()))
	m.addRemarks(t)
	err = m.queue.flush()
	v.Faults += m.queue.faults
	return err
}

// findings is what a worker has found in a chunk.
type findings struct {
	faults []recordFault // in order
	parts  []partCheck   // one for each of the chunk's
	span   txn.Span
	files  []*trail.File // in which records lie
}

type recordFault struct {
	rec  *trail.Record
	kind Kind
	err  error
}

type partCheck struct {
	id     txn.Identity
	flawed bool // one of its changes has a fault
}

func (c *Checker) checkChunk(chunk *trail.Chunk, found *findings) error {
	found.faults, found.parts, found.files = found.faults[:0], found.parts[:0], found.files[:0]
	found.span = txn.Span{}
	var file *trail.File
	for i := range chunk.Records {
		rec := &chunk.Records[i]
		if rec.File() != file {
			file, found.files = rec.File(), append(found.files, rec.File())
		}
		if kind, err := c.Check(rec); err != nil {
			found.faults = append(found.faults, recordFault{rec, kind, err})
		}
	}
	for i := range chunk.Parts {
		part := &chunk.Parts[i]
		found.parts = append(found.parts, partCheck{txn.IdentityOf(part.Transaction), c.flawedOutside(part.Records)})
		found.span.Include(found.parts[i].id.CSN)
	}
	return nil
}

func (c *Checker) flawedOutside(records []trail.Record) bool {
	if !records[0].Outside() && !records[len(records)-1].Outside() {
		return false
	}
	for i := range records {
		if rec := &records[i]; rec.Outside() && rec.IsChange() {
			if _, err := c.Check(rec); err != nil {
				return true
			}
		}
	}
	return false
}

func (m *merger) addRemarks(t *trail.Trail) {
	switch d := m.unfinished; {
	case d != nil && d.Seqno == t.NewestSeqno():
		m.remark("%s ends in an unfinished record at RBA %d, as a file does while it is written", d.Path, d.RBA)
	case t.IsSeries():
		if why := t.ExpectedAfter(); why != nil {
			m.remark("%s", why)
		}
	}
	if m.unlisted > 0 {
		m.remark("a usable definition is missing for %s, up to %s; a reader that starts before that meets some", text.Count(m.unlisted, "more record"), m.unlistedEnd)
	}
	if m.abandoned > 0 {
		m.remark("restarts abandoned %s, the first at %s; the writer sends those again", text.Count(m.abandoned, "transaction"), m.firstAbandoned)
	}
	if m.encrypted > 0 {
		m.remark("the data of %s seems to be encrypted, so its column lists were not checked", text.Count(m.encrypted, "file"))
	}
}

func (v *Verification) remark(format string, args ...any) {
	v.Remarks = append(v.Remarks, fmt.Sprintf(format, args...))
}

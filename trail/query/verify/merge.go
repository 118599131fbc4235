package verify

import (
	"fmt"

	"logdump/trail"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// merger turns the findings of one trail's chunks into faults, in order.
type merger struct {
	*Verification
	queue      queue
	oldestFile int // on disk

	path      string // of the file being read
	open      openTransaction
	explained bool // damage comes just before the open transaction, which accounts for a missing start
	anyEnded  bool

	abandoned, encrypted int64
	firstAbandoned       trail.Position
	unfinished           *trail.Damage
	// unlisted counts the records that repeat a fault of their table.
	unlisted    int64
	unlistedEnd trail.Position
}

type openTransaction struct {
	path   string // of its first change that is not Outside, or "" if there is none
	first  trail.Position
	flawed bool
}

func (m *merger) merge(c *trail.Chunk, found *findings) error {
	m.Records += int64(len(c.Records))
	m.countEncrypted(found.files)
	faults := found.faults
	for i := range c.Parts {
		part := &c.Parts[i]
		m.enter(part, found.parts[i].flawed)
		for last := &part.Records[len(part.Records)-1]; len(faults) > 0 && m.queue.isBefore(faults[0].rec.Position, last.End()); faults = faults[1:] {
			m.recordFault(faults[0])
		}
		if part.Closes {
			m.end(part.Transaction, &found.parts[i].id)
		}
	}
	for _, f := range faults {
		m.recordFault(f)
	}
	if m.unfinished = c.Unfinished; c.Damage != nil {
		d := c.Damage
		m.explained = true
		m.queue.add(&Fault{Kind: Kind(d.Kind), Path: d.Path, Position: d.Position, Length: d.Length, Message: d.Cause})
	}
	return m.queue.endChunk(c, found.span)
}

func (m *merger) countEncrypted(files []*trail.File) {
	for _, f := range files {
		if f.Path != m.path && f.SeemsEncrypted() {
			m.encrypted++
		}
		m.path = f.Path
	}
}

func (m *merger) enter(part *trail.Part, flawed bool) {
	if part.Opens {
		m.open = openTransaction{}
	}
	m.open.flawed = m.open.flawed || flawed
	for i := 0; m.open.path == "" && i < len(part.Records); i++ {
		if rec := &part.Records[i]; rec.IsChange() && !rec.Outside() {
			m.open.path, m.open.first = rec.File().Path, rec.Position
		}
	}
}

func (m *merger) recordFault(f recordFault) {
	rec := f.rec
	m.open.flawed = m.open.flawed || rec.IsChange()
	var started *run
	if f.kind == MissingDefinition || f.kind == BadDefinition && rec.IsChange() {
		index, _ := rec.TableIndex()
		key := tableFault{rec.Seqno, index, rec.Table}
		if m.queue.extendRun(key, rec.End()) {
			m.unlisted, m.unlistedEnd = m.unlisted+1, rec.End()
			return
		}
		started = &run{key, 1, rec.End()}
	}
	m.queue.add(&Fault{Kind: f.kind, Path: rec.File().Path, Position: rec.Position, Length: int64(len(rec.Bytes())), Message: f.err.Error(), run: started})
}

func (m *merger) end(tx *trail.Transaction, id *txn.Identity) {
	inside, explained, oldest := m.open.path != "", m.explained, !m.anyEnded
	m.explained, m.anyEnded = false, true
	committed := tx.HasStart && tx.Ending == trail.Commit
	if committed && inside {
		m.queue.checkOrder(tx, id, m.open.path, m.open.first)
	}
	switch {
	case committed && !m.open.flawed:
		if inside {
			m.Transactions++
		}
		m.queue.whole(tx)
	case !inside:
	case tx.Ending == trail.Abandon:
		m.abandoned++
		if m.abandoned == 1 {
			m.firstAbandoned = tx.Start
		}
	case tx.Ending == trail.CutOff:
		m.transactionFault(tx, "a transaction has no end: the next one starts first")
	case !tx.HasStart && oldest && tx.Start.Seqno == m.oldestFile && m.oldestFile > 0:
		m.remark("the transaction at %s starts in an earlier file, which is not here", tx.Start)
	case !tx.HasStart && !explained:
		m.transactionFault(tx, "a transaction has no start")
	case tx.Ending == trail.Unfinished:
		m.remark("the transaction at %s has not ended yet", tx.Start)
	}
}

func (m *merger) transactionFault(tx *trail.Transaction, message string) {
	message += fmt.Sprintf(" (%s, up to %s)", text.Count(tx.Records, "change"), tx.End)
	m.queue.add(&Fault{Kind: BadTransaction, Path: m.open.path, Position: m.open.first, Length: lengthOf(m.open.first, tx.End), Message: message})
}

// lengthOf is 0 for a stretch that crosses files.
func lengthOf(from, to trail.Position) int64 {
	if from.Seqno != to.Seqno {
		return 0
	}
	return to.RBA - from.RBA
}

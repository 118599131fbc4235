package verify

import (
	"fmt"
	"sort"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// merger turns the findings of one trail's chunks into faults and remarks, in order.
type merger struct {
	Result
	account    *txn.Account
	queue      queue
	oldestFile int // the sequence number of the series' oldest file on disk

	file        *trail.File // that is being read
	open        openTransaction
	afterDamage bool // damage comes just before the open transaction, which accounts for a missing start
	anyEnded    bool // some transaction has ended, so the open one is not the trail's first

	encrypted int64 // files
	abandoned map[txn.Fate]*tally
	// unlisted counts the records of each table's run of faults, but for the first. Its position is the end of the last.
	unlisted tally
	// spliced counts the transactions that may be, which is no sure fault. Its position is the last one's.
	spliced tally
}

// tally counts things for a remark, which names the position of one.
type tally struct {
	count int64
	at    trail.Position
}

// openTransaction is what the parts so far have shown.
type openTransaction struct {
	partCheck
	// file and first are those of its first change that is not Outside. File is nil if there is none.
	file  *trail.File
	first trail.Position
}

func (m *merger) merge(c *trail.Chunk, found *findings) error {
	if err := m.account.Judge(c, found.entries); err != nil {
		return err
	}
	m.Records += int64(len(c.Records))
	m.countEncrypted(c.Records)
	if m.Misfits == 0 && len(found.misfits) > 0 {
		m.FirstMisfit = found.misfits[0]
	}
	m.Misfits += int64(len(found.misfits))
	faults := found.faults
	for i := range c.Parts {
		part := &c.Parts[i]
		m.addPart(part, found.parts[i])
		for len(faults) > 0 && m.queue.isBefore(faults[0].rec.Position, part.Records[len(part.Records)-1].End()) {
			m.addRecordFault(faults[0])
			faults = faults[1:]
		}
		if part.Closes {
			m.endTransaction(part.Transaction, &found.entries[i])
		}
	}
	for _, f := range faults {
		m.addRecordFault(f)
	}
	if d := c.Damage; d != nil {
		m.afterDamage = true
		f := m.queue.add(Fault{Kind: Kind(d.Kind), Path: d.Path, Position: d.Position, Length: d.Length, Message: d.Cause})
		// Unless the file is known to lack its end, the loss may lie before any of its transactions.
		if d.Kind == trail.WrongSize && !lacksItsEnd(d, f.Before) {
			f.Before = m.queue.lastWholeBefore(d.Seqno)
		}
	}
	return m.queue.endChunk()
}

func lacksItsEnd(d *trail.Damage, last *trail.Transaction) bool {
	return last != nil && trail.EndsLater(d.Path, format.ParseCSN(last.CSN()), last.LastTime)
}

func (m *merger) countEncrypted(records []trail.Record) {
	for len(records) > 0 {
		f := records[0].File()
		records = records[sort.Search(len(records), func(i int) bool { return records[i].File() != f }):]
		isNew := m.file == nil || f.Path != m.file.Path
		if isNew && f.SeemsEncrypted() {
			m.encrypted++
		}
		m.file = f
	}
}

func (m *merger) addPart(part *trail.Part, check partCheck) {
	if part.Opens {
		m.open = openTransaction{}
	}
	m.open.changes += check.changes
	m.open.flawed = m.open.flawed || check.flawed
	m.open.outOfBounds = m.open.outOfBounds || check.outOfBounds
	for i := 0; m.open.file == nil && i < len(part.Records); i++ {
		if rec := &part.Records[i]; rec.IsChange() && !rec.Outside() {
			m.open.file, m.open.first = rec.File(), rec.Position
		}
	}
}

func (m *merger) addRecordFault(f recordFault) {
	rec := f.rec
	m.open.flawed = m.open.flawed || rec.IsChange()
	fault := Fault{Kind: f.kind, Path: rec.File().Path, Position: rec.Position, Length: int64(len(rec.Bytes())), Message: f.err.Error()}
	isOfTable := f.kind == MissingDefinition || f.kind == BadDefinition && rec.IsChange()
	if !isOfTable {
		m.queue.add(fault)
		return
	}
	index, _ := rec.TableIndex()
	run := m.queue.addToRun(runKey{MissingDefinition, rec.Seqno, index, rec.Table}, fault, rec.End())
	if run.count > 1 {
		m.unlisted.count++
		m.unlisted.at = rec.End()
	}
}

// endTransaction takes in a transaction whose last part has come.
func (m *merger) endTransaction(tx *trail.Transaction, e *txn.Entry) {
	isInside := m.open.file != nil // it has a change in the files that were asked for
	if isInside {
		m.checkFate(tx, e)
		// A transaction that goes back has a fault already, and no scan passes over one that has no start.
		if m.open.outOfBounds && tx.HasStart && !e.Fate.GoesBack() {
			fault := m.faultOfOpen(OutOfBounds, tx, "a CSN or a time lies outside the first and last in the file's header, by which questions pass over the file")
			m.queue.addToRun(runKey{kind: OutOfBounds, seqno: tx.Start.Seqno}, fault, tx.End)
		}
	}
	if e.Fate.Commits() && !m.open.flawed {
		m.queue.addWhole(tx)
		if isInside {
			m.Transactions++
		}
		if isInside && tx.MayBeSpliced(m.open.file.Header) {
			m.spliced.count++
			m.spliced.at = tx.Start
		}
	}
	m.afterDamage = false
	m.anyEnded = true
}

func (m *merger) checkFate(tx *trail.Transaction, e *txn.Entry) {
	switch e.Fate {
	case txn.Whole:
		if e.CSN.Valid() {
			m.queue.endGoingBack()
		}
	case txn.SecondCopy, txn.Late:
		run := m.queue.addToRun(goingBack, m.faultOfOpen(OutOfOrder, tx, ""), tx.End)
		if run.count == 1 {
			run.firstCSN = tx.CSN()
		}
		if e.Fate == txn.SecondCopy && !e.IsLonger {
			run.copies++
		} else if run.firstNew == nil {
			run.firstNew = new(tx.Start)
		}
	case txn.Lost:
		message := fmt.Sprintf("CSN %s: %s", tx.CSN(), e.Incomplete(tx))
		m.queue.add(m.faultOfOpen(NotResent, tx, message+m.extent(tx)))
	case txn.SentAgain, txn.Awaited, txn.Untraced:
		if m.abandoned[e.Fate] == nil {
			m.abandoned[e.Fate] = &tally{at: tx.Start}
		}
		m.abandoned[e.Fate].count++
	case txn.Open, txn.Broken:
		m.checkIncomplete(tx)
	}
}

func (m *merger) checkIncomplete(tx *trail.Transaction) {
	followsPurge := !m.anyEnded && tx.Start.Seqno == m.oldestFile && m.oldestFile > 0
	switch {
	case tx.Ending == trail.CutOff:
		m.queue.add(m.faultOfOpen(BadTransaction, tx, "a transaction has no end: the next one starts first"+m.extent(tx)))
	case !tx.HasStart && followsPurge:
		m.remark("the transaction at %s starts in an earlier file, which is not here", tx.Start)
	case !tx.HasStart && !m.afterDamage:
		m.queue.add(m.faultOfOpen(BadTransaction, tx, "a transaction has no start"+m.extent(tx)))
	case tx.Ending == trail.Unfinished:
		m.remark("the transaction at %s does not end in these files", tx.Start)
	}
}

func (m *merger) faultOfOpen(kind Kind, tx *trail.Transaction, message string) Fault {
	return Fault{Kind: kind, Path: m.open.file.Path, Position: m.open.first, Length: lengthOf(m.open.first, tx.End), Message: message}
}

func (m *merger) extent(tx *trail.Transaction) string {
	return fmt.Sprintf(" (%s, up to %s)", text.Count(m.open.changes, "change"), tx.End)
}

// lengthOf is 0 for a stretch that crosses files.
func lengthOf(from, to trail.Position) int64 {
	if from.Seqno != to.Seqno {
		return 0
	}
	return to.RBA - from.RBA
}

func (m *merger) addRemarks(t *trail.Trail, unfinished *trail.Damage) {
	if unfinished != nil && unfinished.Seqno == t.NewestSeqno() {
		m.remark("%s ends in an unfinished record at RBA %d, as a file does while it is written", unfinished.Path, unfinished.RBA)
	}
	if m.unlisted.count > 0 {
		m.remark("a usable definition is missing for %s, up to %s; a reader that starts before that meets some", text.Count(m.unlisted.count, "more record"), m.unlisted.at)
	}
	if m.spliced.count > 0 {
		m.remark("the commit time changes inside %s, as at %s: such a one may be the halves of two, with changes lost between", text.Count(m.spliced.count, "transaction"), m.spliced.at)
	}
	m.remarkOnAbandoned(txn.SentAgain, "the writer sent those again")
	m.remarkOnAbandoned(txn.Awaited, "the writer has not sent those again yet")
	m.remarkOnAbandoned(txn.Untraced, "cannot tell whether the writer sent those again")
	if m.encrypted > 0 {
		m.remark("the data of %s seems to be encrypted, so its column lists were not checked", text.Count(m.encrypted, "file"))
	}
}

func (m *merger) remarkOnAbandoned(fate txn.Fate, outcome string) {
	if abandoned := m.abandoned[fate]; abandoned != nil {
		m.remark("restarts abandoned %s, the first at %s; %s", text.Count(abandoned.count, "transaction"), abandoned.at, outcome)
	}
}

func (m *merger) remark(format string, args ...any) {
	m.Remarks = append(m.Remarks, fmt.Sprintf(format, args...))
}

// Package verify finds what is wrong with a trail, and the whole transactions on either side of each fault.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// Kind is a trail.DamageKind, a row.Flaw, or a fault of a header or a transaction.
type Kind string

// The kinds that the check itself tells apart.
const (
	BadHeader         Kind = "header"
	BadSequence       Kind = "sequence_number"
	BadDefinition          = Kind(row.BadDefinition)
	MissingDefinition      = Kind(row.MissingDefinition)
	BadTransaction    Kind = "transaction"
	Repeated          Kind = "repeated"
	OutOfOrder        Kind = "out_of_order"
	NotResent         Kind = "not_resent"
	OutOfBounds       Kind = "out_of_bounds"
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
}

// Result is what a check has covered.
type Result struct {
	Files, Records, Transactions, Faults int64
	// Remarks are what is normal but worth knowing.
	Remarks []string
	// Misfits counts the records with a [row.Misfit], and FirstMisfit is the first.
	Misfits     int64
	FirstMisfit trail.Position
	// MissingNext is no fault, as a copy of closed files ends so. But what was checked is then not all of the trail.
	MissingNext *trail.MissingNext
}

// Verify checks a whole trail and calls report for each fault, in order.
func Verify(ctx context.Context, t *trail.Trail, settings row.Settings, report func(*Fault) error) (Result, error) {
	series, err := t.Whole()
	if err != nil {
		return Result{}, err
	}
	bounds := boundsBySeqno(t)
	newWorker := func() trail.Work[findings] {
		w := &worker{Checker: row.NewChecker(settings), bounds: bounds}
		return w.checkChunk
	}
	m := &merger{
		account:    txn.NewAccount(ctx, t),
		queue:      queue{trail: t, report: report, runs: map[runKey]*waitingFault{}},
		oldestFile: series.Start().Seqno,
		abandoned:  map[txn.Fate]*tally{},
	}
	coverage, err := trail.Read(ctx, trail.All(t).Scan(trail.NeedChanges), newWorker, m.merge)
	if err != nil {
		return Result{}, err
	}
	err = m.queue.flush()
	m.addRemarks(t, coverage.Unfinished)
	m.Files = int64(len(t.Paths()))
	m.MissingNext = trail.All(t).MissingNext()
	m.Faults = m.queue.faults
	return m.Result, err
}

// boundsBySeqno returns the bounds by which a scan would pass over a trail's files.
func boundsBySeqno(t *trail.Trail) map[int]*trail.Bounds {
	all := map[int]*trail.Bounds{}
	for _, path := range t.Paths() {
		seqno, numbered := trail.SeqnoOf(path)
		if !numbered {
			seqno = t.Start().Seqno
		}
		if bounds, known := trail.BoundsOnDisk(path); known {
			all[seqno] = &bounds
		}
	}
	return all
}

// findings is what a worker has found in a chunk.
type findings struct {
	faults  []recordFault // in order
	misfits []trail.Position
	entries txn.Entries
	parts   []partCheck // one for each of the chunk's
}

type recordFault struct {
	rec  *trail.Record
	kind Kind
	err  error
}

type partCheck struct {
	flawed      bool  // one of its changes has a fault
	outOfBounds bool  // its CSN, or the time of a change, lies outside those of the file that it starts in
	changes     int64 // counted only where the transaction does not commit
}

type worker struct {
	*row.Checker
	bounds map[int]*trail.Bounds
}

func (w *worker) checkChunk(c *trail.Chunk, found *findings) error {
	found.faults, found.misfits = found.faults[:0], found.misfits[:0]
	for i := range c.Records {
		rec := &c.Records[i]
		if flaw, err := w.Check(rec); err != nil {
			found.faults = append(found.faults, recordFault{rec, Kind(flaw), err})
		} else if flaw == row.Misfit && !rec.Outside() {
			found.misfits = append(found.misfits, rec.Position)
		}
		if rec.Type != trail.FileHeader {
			continue
		}
		if kind, err := CheckHeader(rec.File()); err != nil {
			found.faults = append(found.faults, recordFault{rec, kind, err})
		}
	}

	found.entries.Fill(c)
	found.parts = slices.Grow(found.parts[:0], len(c.Parts))[:len(c.Parts)]
	var bounds *trail.Bounds
	for i := range c.Parts {
		part := &c.Parts[i]
		if i == 0 || part.Start.Seqno != c.Parts[i-1].Start.Seqno {
			bounds = w.bounds[part.Start.Seqno]
		}
		check := &found.parts[i]
		*check = partCheck{flawed: w.isFlawedOutside(part.Records)}
		if bounds != nil {
			check.outOfBounds = !holdsCSN(bounds, found.entries[i].CSN) || !holdsTimes(bounds, part)
		}
		if !part.Commits() {
			check.changes = txn.ChangesIn(part)
		}
	}
	return nil
}

// CheckHeader returns a nil error for a file whose header agrees with it.
func CheckHeader(f *trail.File) (Kind, error) {
	for group := range f.Header.Groups() {
		if !group.WellFormed() {
			return BadHeader, fmt.Errorf("the tokens of group x%02x do not fill it", group.ID)
		}
	}
	if !f.Header.HasSignature() {
		return BadHeader, errors.New("the signature is wrong, as after a transfer in text mode")
	}
	const wrap = 1_000_000 // a name may have only six digits
	if seqno, ok := f.Header.Field(format.KeySeqno).Number(); ok && seqno%wrap != int64(f.Seqno%wrap) {
		return BadSequence, fmt.Errorf("the name says sequence number %d, and the header %d: the file was renamed", f.Seqno, seqno)
	}
	if stated, isClosed := f.Header.FileSize(); isClosed && f.Size() > stated {
		return Kind(trail.WrongSize), fmt.Errorf("the file is %d bytes longer than its header says", f.Size()-stated)
	}
	return "", nil
}

// isFlawedOutside checks the changes that a transaction has in files which were not asked for.
func (w *worker) isFlawedOutside(records []trail.Record) bool {
	if !records[0].Outside() && !records[len(records)-1].Outside() {
		return false
	}
	for i := range records {
		if rec := &records[i]; rec.Outside() && rec.IsChange() {
			if _, err := w.Check(rec); err != nil {
				return true
			}
		}
	}
	return false
}

// holdsCSN is also true of a transaction with no CSN, as no question can select that by one.
func holdsCSN(bounds *trail.Bounds, csn format.ParsedCSN) bool {
	if !csn.Valid() {
		return true
	}
	toFirst, ok := csn.Compare(bounds.FirstCSN)
	toLast, _ := csn.Compare(bounds.LastCSN)
	return ok && toFirst >= 0 && toLast <= 0
}

func holdsTimes(bounds *trail.Bounds, part *trail.Part) bool {
	for i := range part.Records {
		rec := &part.Records[i]
		if !rec.IsChange() || rec.Outside() {
			continue
		}
		if time := rec.Time(); time < bounds.Earliest || time > bounds.Latest {
			return false
		}
	}
	return true
}

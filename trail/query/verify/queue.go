package verify

import (
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

// maxWaiting bounds the faults that wait. Beyond it the oldest is reported as it stands.
const maxWaiting = 10_000

// queue holds each fault back until it is complete, and reports them in order.
//
// A fault is complete when the whole transaction after it is known. Some faults would repeat for
// every record of a table or every transaction of a stretch. Such a run is one fault, at its first
// member, and also waits until no more can come. Its After follows the last member, as a
// transaction within the run would be mistaken for a safe place to restart.
type queue struct {
	trail  *trail.Trail
	report func(*Fault) error
	faults int64

	waiting   []*waitingFault
	lackAfter []*waitingFault          // those whose After is not known yet
	runs      map[runKey]*waitingFault // that may still grow

	lastWhole *trail.Transaction
	// endOfEarlierFile is the last whole one that ends in an earlier file than lastWhole does.
	endOfEarlierFile *trail.Transaction
	inChunk          bool // lastWhole points into the current chunk, and must be cloned to be kept
}

// runKey tells runs apart. Every run ends with its file, except goingBack.
type runKey struct {
	kind  Kind
	seqno int
	// A table is known by its index or by its name.
	index int
	table *trail.Table
}

// goingBack is the run of transactions that are late or second copies. The next one in order ends it.
var goingBack = runKey{kind: OutOfOrder}

type waitingFault struct {
	Fault
	reported bool

	// The rest is only for a run.
	key   runKey
	count int64
	end   trail.Position
	// Of transactions that go back: the CSN of the first, how many only repeat, and the first that brings a new change.
	firstCSN format.CSN
	copies   int64
	firstNew *trail.Position
}

func (q *queue) isBefore(a, b trail.Position) bool { return q.trail.Compare(a, b) < 0 }

func (q *queue) add(fault Fault) *waitingFault {
	f := &waitingFault{Fault: fault}
	f.Before = q.keepLastWhole()
	q.waiting = append(q.waiting, f)
	q.lackAfter = append(q.lackAfter, f)
	q.faults++
	return f
}

// addToRun extends the run with that key up to a position, or starts one with the fault.
func (q *queue) addToRun(key runKey, fault Fault, end trail.Position) *waitingFault {
	f := q.runs[key]
	switch {
	case f == nil:
		f = q.add(fault)
		f.key = key
		q.runs[key] = f
	case f.After != nil:
		f.After = nil
		q.lackAfter = append(q.lackAfter, f)
	}
	f.count++
	f.end = end
	return f
}

func (q *queue) endGoingBack() {
	if len(q.runs) > 0 { // which spares most transactions a map operation
		delete(q.runs, goingBack)
	}
}

func (q *queue) addWhole(tx *trail.Transaction) {
	if q.lastWhole != nil && q.lastWhole.End.Seqno != tx.End.Seqno {
		q.endOfEarlierFile = q.keepLastWhole()
	}
	q.lastWhole, q.inChunk = tx, true
	if len(q.lackAfter) == 0 {
		return
	}
	q.lackAfter = slices.DeleteFunc(q.lackAfter, func(f *waitingFault) bool {
		startsInRun := f.count > 0 && q.isBefore(tx.Start, f.end)
		if startsInRun {
			return false
		}
		f.After = q.keepLastWhole()
		return true
	})
}

// lastWholeBefore returns the last whole transaction that ends before the file being read, or nil.
func (q *queue) lastWholeBefore(seqno int) *trail.Transaction {
	if q.lastWhole != nil && q.lastWhole.End.Seqno == seqno {
		return q.endOfEarlierFile
	}
	return q.keepLastWhole()
}

func (q *queue) keepLastWhole() *trail.Transaction {
	if q.inChunk {
		q.lastWhole, q.inChunk = q.lastWhole.Clone(), false
	}
	return q.lastWhole
}

// endChunk reports the faults that are complete.
func (q *queue) endChunk() error {
	q.keepLastWhole()
	for len(q.waiting) > 0 {
		isFull := len(q.waiting) > maxWaiting+len(q.runs) // open runs need no limit, as a file has only so many tables
		if !isFull && !q.isComplete(q.waiting[0]) {
			break
		}
		if err := q.reportFirst(); err != nil {
			return err
		}
	}
	q.lackAfter = slices.DeleteFunc(q.lackAfter, func(f *waitingFault) bool { return f.reported })
	return nil
}

func (q *queue) isComplete(f *waitingFault) bool {
	if f.After == nil {
		return false
	}
	if q.runs[f.key] != f { // no run, or one that has ended
		return true
	}
	fileHasEnded := q.lastWhole.Start.Seqno != f.key.seqno
	return f.key != goingBack && fileHasEnded
}

func (q *queue) flush() error {
	for len(q.waiting) > 0 {
		if err := q.reportFirst(); err != nil {
			return err
		}
	}
	return nil
}

// reportFirst reports the oldest fault. If that is a run which may still grow, later members start a new one.
func (q *queue) reportFirst() error {
	f := q.waiting[0]
	q.waiting = q.waiting[1:]
	if q.runs[f.key] == f {
		delete(q.runs, f.key)
	}
	f.describeRun()
	f.reported = true
	return q.report(new(f.Fault))
}

func (f *waitingFault) describeRun() {
	switch f.key.kind {
	case MissingDefinition:
		if f.count > 1 {
			f.Message += fmt.Sprintf(" (%d records, up to %s)", f.count, f.end)
		}
	case OutOfBounds:
		f.Message += fmt.Sprintf(" (%s, up to %s)", text.Count(f.count, "transaction"), f.end)
	case OutOfOrder:
		f.Length = lengthOf(f.Position, f.end)
		which := fmt.Sprintf("%s from CSN %s on, up to %s", text.Count(f.count, "transaction"), f.firstCSN, f.end)
		switch f.copies {
		case f.count:
			f.Kind = Repeated
			f.Message = "the trail already holds these: " + which
		case 0:
			f.Message = "the CSN goes back: " + which
		default:
			f.Message = fmt.Sprintf("the CSN goes back: %s; the trail already holds %d of them, but not all changes of the one at %s", which, f.copies, f.firstNew)
			if others := f.count - f.copies - 1; others > 0 {
				f.Message += fmt.Sprintf(" and %d more", others)
			}
		}
	}
}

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
// member, and also waits until no more can come. Its After follows the last member, as any
// earlier one would pass for a place to restart.
type queue struct {
	trail  *trail.Trail
	report func(*Fault) error
	faults int64

	waiting   []*waitingFault
	lackAfter []*waitingFault
	runs      map[runKey]*waitingFault // that may still grow

	lastWhole *trail.Transaction
	inChunk   bool // lastWhole is not a copy, and goes with the chunk
}

// runKey tells runs apart. All end with their file, but for that of the transactions that go back.
type runKey struct {
	kind  Kind
	seqno int
	// A table is known by its index or by its name.
	index int
	table *trail.Table
}

var goingBack = runKey{kind: OutOfOrder}

type waitingFault struct {
	Fault
	reported bool

	// The rest is only for a run.
	key   runKey
	count int64
	end   trail.Position
	// Of transactions that go back: the CSN of the first, and how many are second copies.
	firstCSN format.CSN
	copies   int64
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
	if len(q.runs) > 0 {
		delete(q.runs, goingBack)
	}
}

func (q *queue) addWhole(tx *trail.Transaction) {
	q.lastWhole, q.inChunk = tx, true
	if len(q.lackAfter) == 0 {
		return
	}
	q.lackAfter = slices.DeleteFunc(q.lackAfter, func(f *waitingFault) bool {
		if f.count > 0 && q.isBefore(tx.Start, f.end) {
			return false
		}
		f.After = q.keepLastWhole()
		return true
	})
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
		isFull := len(q.waiting) > maxWaiting+len(q.runs) // the tables of a file bound its runs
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
	if q.runs[f.key] != f {
		return true
	}
	return f.key != goingBack && q.lastWhole.Start.Seqno != f.key.seqno
}

func (q *queue) flush() error {
	for len(q.waiting) > 0 {
		if err := q.reportFirst(); err != nil {
			return err
		}
	}
	return nil
}

// reportFirst also ends a run: what is left of it becomes a fault of its own.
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
			f.Message = fmt.Sprintf("the CSN goes back: %s; the trail already holds %d of them", which, f.copies)
		}
	}
}

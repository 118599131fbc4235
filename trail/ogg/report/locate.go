package report

import (
	"cmp"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/internal/pasted"
)

// The forms that give a position.
var (
	repositioned       = pasted.New("Repositioning to rba <number> in seqno <number><end>")
	failedOperation    = pasted.New("Operation failed at seqno <number> rba <number><end>")
	abortedTransaction = pasted.New("Aborting transaction on <path> beginning at seqno <number> rba <number>{ error at seqno <number> rba <number>|}<end>")
	opened             = pasted.New("{Opened trail file|Switching to next trail file} <path>{ at |,}")
	reading            = pasted.New("Reading <path>,current RBA <number><end>")
	location           = pasted.New("FILE:<path> SEQNO:<number> RBA:<number><end>")
	committed          = pasted.New("Trail name:<path> Hdr-Ind<...> Len <number> RBA <number><end>")
)

// locate finds the position that says most about the failure.
func (r *run) locate(a *Abend, fatal *message) {
	r.lastKnown(a)
	t := fatal.normalized()
	if m := badRecord.Find(t); m != nil {
		if at := a.inFile(m.Fields[0], m.Fields[1]); at != nil {
			a.At, a.Precision = *at, AtRecord
		}
		return
	}
	// These errors come without a rollback, so any repositioning belongs to something earlier.
	if !badLength.In(t) && !badIndex.In(t) && a.Cause != BadRecord && !a.Extract {
		r.rolledBack(a)
	}
	for i := r.failure; i < len(r.messages); i++ {
		t := r.messages[i].normalized()
		if m := failedOperation.Find(t); m != nil {
			a.At, a.Precision = pasted.Position(m.Fields[0], m.Fields[1]), AtRecord
		} else if m := abortedTransaction.Find(t); m != nil {
			a.Trail = m.Fields[0].Path()
			if m.Fields[3] != "" {
				a.At, a.Precision = pasted.Position(m.Fields[3], m.Fields[4]), AtRecord
			} else if a.Precision < AtTransaction {
				// What was aborted is the target's transaction, which can be a whole group.
				a.At, a.Precision = pasted.Position(m.Fields[1], m.Fields[2]), AtGroup
			}
		}
	}
}

// lastKnown finds the trail, and the group's last position in it.
func (r *run) lastKnown(a *Abend) {
	var file, place, good, read *trail.Position
	if m := opened.Find(r.file.normalized()); m != nil {
		file = a.inFile(m.Fields[0], "")
	}
	for i, m := range append([]message{r.place}, r.messages...) {
		var at *trail.Position
		t := m.normalized()
		if f := reading.Find(t); f != nil {
			at = a.inFile(f.Fields[0], f.Fields[1])
		} else if f := location.Find(t); f != nil {
			a.inFile(f.Fields[0], "")
			at = new(pasted.Position(f.Fields[1], f.Fields[2]))
		} else if f := repositioned.Find(t); f != nil {
			place = new(pasted.Position(f.Fields[1], f.Fields[0]))
		} else if f := committed.Find(t); f != nil {
			good = a.inFile(f.Fields[0], f.Fields[2])
		}
		if place = cmp.Or(at, place); at != nil && i > r.failure {
			// Of two that differ, the nearer may be only where a rollback left it.
			if read = at; a.LastRead == nil || isBefore(*a.LastRead, *at) {
				a.LastRead = at
			}
		}
	}
	if r.fileIsLater && file != nil && place != nil && file.Seqno != place.Seqno {
		place = nil
	}
	if at := cmp.Or(read, good, place, file); at != nil {
		a.At, a.Precision = *at, LastKnown
	}
}

// inFile notes the trail of a file, and returns a position in the file, or nil if its name has no number.
func (a *Abend) inFile(file, rba pasted.Text) *trail.Position {
	prefix, seqno, ok := file.TrailFile()
	if !ok {
		return nil
	}
	a.Trail = prefix
	return &trail.Position{Seqno: seqno, RBA: rba.Number()}
}

func isBefore(a, b trail.Position) bool {
	return a.Seqno < b.Seqno || a.Seqno == b.Seqno && a.RBA < b.RBA
}

// rolledBack reads the repositionings. Replicat goes back to the start of its
// group of transactions, tries them singly, and goes back again to the start of
// the one that fails. A repositioning after BATCHSQL gives up is neither.
func (r *run) rolledBack(a *Abend) {
	failed := &r.messages[r.failure]
	var last *message
	groupedSince := false // whether a group was rolled back after the message in hand, before last
	for i, m := range slices.Backward(r.messages) {
		t := m.normalized()
		f := repositioned.Find(t)
		if f == nil {
			groupedSince = groupedSince || last != nil && grouped.In(t)
			continue
		}
		at, afterBatch := pasted.Position(f.Fields[1], f.Fields[0]), i > 0 && r.messages[i-1].code == batchSuspended
		if last != nil {
			earlier := groupedSince && last.stamp.since(m.stamp) > sameAbend
			if !afterBatch && !earlier && !isBefore(a.At, at) {
				a.Precision = AtTransaction
			}
			return
		}
		if afterBatch || failed.stamp.since(m.stamp) > sameAbend || a.Table == "" && a.Target == "" {
			return
		}
		last, a.At, a.Precision = &r.messages[i], at, AtGroup
	}
}

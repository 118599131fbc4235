package analyze

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/text"
)

// waitingFaults bounds the faults that wait for the whole transaction after them.
const waitingFaults = 10_000

// Fault is something wrong with a trail.
type Fault struct {
	Kind FaultKind
	Path string
	trail.Position
	Length  int64
	Message string
	// Before and After are the nearest whole transactions, or nil if none was found.
	Before, After *trail.Transaction
}

// Verification is what a check of one or more trails has covered.
type Verification struct {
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
	w := &verifier{Verification: v, report: report, oldestFile: whole.Start().Seqno, named: map[missing]bool{}}
	unfinished, err := t.Transactions(ctx, t.Start(), trail.Visitor{Record: w.record, End: w.end, Damage: w.damage})
	if err != nil {
		return err
	}
	paths := t.Paths()
	v.Files += int64(len(paths))
	switch newest := paths[len(paths)-1]; {
	case unfinished != nil && unfinished.Path == newest:
		w.remark("%s ends in an unfinished record at RBA %d, as a file does while it is written", newest, unfinished.RBA)
	case t.IsSeries():
		if why := t.ExpectedAfter(); why != nil {
			w.remark("%s", why)
		}
	}
	if w.abandoned > 0 {
		w.remark("restarts abandoned %s, the first at %s; the writer sends those again", text.Count(w.abandoned, "transaction"), w.firstAbandoned)
	}
	if w.encrypted > 0 {
		w.remark("the data of %s seems to be encrypted, so its column lists were not checked", text.Count(w.encrypted, "file"))
	}
	return w.flush(nil)
}

type verifier struct {
	*Verification
	report     func(*Fault) error
	oldestFile int // on disk

	waiting   []*Fault
	lastWhole trail.Transaction
	hasWhole  bool
	named     map[missing]bool // faults of this file that would repeat for every change of a table
	file      *trail.File

	first          trail.Position // of the first change of the open transaction that lies inside
	firstPath      string
	changes        int64 // of the open transaction that lie inside
	flawed         bool  // one of its records has a fault
	explained      bool  // damage comes just before it, which accounts for a missing start
	anyTransaction bool

	abandoned, encrypted int64
	firstAbandoned       trail.Position
}

// missing is a table with no usable definition, known by its index or its name.
type missing struct {
	index int
	table *trail.Table
}

func (w *verifier) remark(format string, args ...any) {
	w.Remarks = append(w.Remarks, fmt.Sprintf(format, args...))
}

func (w *verifier) record(rec *trail.Record, inside bool) error {
	kind, err := checkRecord(rec)
	w.flawed = w.flawed || err != nil && rec.Type.IsChange()
	if !inside {
		return nil
	}
	w.Records++
	if rec.File() != w.file {
		w.file = rec.File()
		if w.file.SeemsEncrypted() {
			w.encrypted++
		}
		clear(w.named)
	}
	if rec.Type.IsChange() {
		w.changes++
		if w.changes == 1 {
			w.first, w.firstPath = rec.Position, w.file.Path
		}
	}
	if err == nil {
		return nil
	}
	if kind == MissingDefinition {
		index, _ := rec.TableIndex()
		if w.named[missing{index, rec.Table}] {
			return nil
		}
		w.named[missing{index, rec.Table}] = true
	}
	return w.fault(&Fault{Kind: kind, Path: w.file.Path, Position: rec.Position, Length: int64(len(rec.Bytes())), Message: err.Error()})
}

func (w *verifier) damage(d *trail.Damage, inside bool) error {
	w.explained = true
	if !inside {
		return nil
	}
	return w.fault(&Fault{Kind: FaultKind(d.Kind), Path: d.Path, Position: d.Position, Length: d.Length, Message: d.Cause})
}

func (w *verifier) end(tx *trail.Transaction) error {
	inside, flawed, explained, oldest := w.changes > 0, w.flawed, w.explained, !w.anyTransaction
	w.changes, w.flawed, w.explained, w.anyTransaction = 0, false, false, true
	switch {
	case tx.State() == trail.StateCommitted && !flawed:
		if inside {
			w.Transactions++
		}
		err := w.flush(tx)
		tx.CopyTo(&w.lastWhole)
		w.hasWhole = true
		return err
	case !inside:
	case tx.Ending == trail.Abandon:
		w.abandoned++
		if w.abandoned == 1 {
			w.firstAbandoned = tx.Start
		}
	case tx.Ending == trail.CutOff:
		return w.transactionFault(tx, "a transaction has no end: the next one starts first")
	case !tx.HasStart && oldest && tx.Start.Seqno == w.oldestFile && w.oldestFile > 0:
		w.remark("the transaction at %s starts in an earlier file, which is not here", tx.Start)
	case !tx.HasStart && !explained:
		return w.transactionFault(tx, "a transaction has no start")
	case tx.Ending == trail.Unfinished:
		w.remark("the transaction at %s has not ended yet", tx.Start)
	}
	return nil
}

func (w *verifier) transactionFault(tx *trail.Transaction, message string) error {
	fault := &Fault{Kind: BadTransaction, Path: w.firstPath, Position: w.first, Message: message}
	if tx.End.Seqno == w.first.Seqno {
		fault.Length = tx.End.RBA - w.first.RBA
	}
	fault.Message += fmt.Sprintf(" (%s, up to %s)", text.Count(tx.Records, "change"), tx.End)
	return w.fault(fault)
}

func (w *verifier) fault(f *Fault) error {
	w.Faults++
	if len(w.waiting) > 0 {
		f.Before = w.waiting[0].Before
	} else if w.hasWhole {
		f.Before = w.lastWhole.Clone()
	}
	w.waiting = append(w.waiting, f)
	if len(w.waiting) < waitingFaults {
		return nil
	}
	return w.flush(nil)
}

func (w *verifier) flush(after *trail.Transaction) error {
	for _, f := range w.waiting {
		if after != nil {
			f.After = after.Clone()
		}
		if err := w.report(f); err != nil {
			return err
		}
	}
	w.waiting = w.waiting[:0]
	return nil
}

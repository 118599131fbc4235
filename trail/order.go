package trail

import (
	"bytes"
	"context"

	"logdump/trail/format"
)

// This file finds [Coverage.GoesBack]. To read every CSN would cost as much again as a count does. So each
// worker picks out the few transactions at which the order may break, and the merge compares only those.

// maxSharingIDs bounds the ids that are remembered for one CSN.
const maxSharingIDs = 1 << 16

// findSuspects picks from the chunk's selected transactions, committed or still open: the first and the last, to be
// compared with those of other chunks, and each two neighbours that may be out of order. On its way it notes the signs of splice.go.
func (c *Chunk) findSuspects() {
	var last *Transaction
	for i := range c.Parts {
		part := &c.Parts[i]
		if i > 0 && isBreak(c.Parts[i-1].Transaction, part) {
			c.broken = append(c.broken, i)
		}
		endsTrail := part.Closes && part.Ending == Unfinished // it can be the first part of a second copy
		if !part.Commits() && !endsTrail {
			continue
		}
		if part.Commits() && part.HasTwoTimes() && part.MayBeSpliced(part.Records[0].file.Header) {
			c.spliced = append(c.spliced, part.Transaction)
		}
		// One with no start has no CSN, and must not stand between two that have.
		if !part.HasStart || !part.HasSelected() {
			continue
		}
		// What is sent again keeps its commit time, so the order cannot break where the time rises.
		if last == nil {
			c.suspects = append(c.suspects, part.Transaction)
		} else if part.Time <= last.Time && !followsByCSN(part.Transaction, last) {
			c.suspects = append(c.suspects, last, part.Transaction)
		}
		last = part.Transaction
	}
	if last != nil {
		c.suspects = append(c.suspects, last)
	}
}

// lookBack is how many records GoesBackAt reads at most, so that a question stays short.
const lookBack = 10_000

// GoesBackAt returns the start of the first transaction from a cursor on, if it repeats one shortly before it, or has a lower
// CSN than those or the file before. Otherwise it returns nil. A scan from the cursor cannot see this.
func (t *Trail) GoesBackAt(ctx context.Context, from Cursor) *Position {
	r := t.Reader(WithoutProgress(ctx), from)
	defer r.Close()
	first, err := r.StepTo((*Record).Begins, false)
	if err != nil {
		return nil // there is none, or the scan says why
	}
	start, csn := first.Position, format.ParseCSN(first.CSN())
	id := string(first.Tokens().Text(format.TokenTransactionID))

	var endOfFileBefore format.ParsedCSN
	if r.place > 0 {
		endOfFileBefore = outlineOf(t.series.Files[r.place-1].Path).LastCSN
	}
	step, byHeader := csn.Compare(endOfFileBefore)
	if byHeader && step < 0 {
		return &start
	}
	// To step back into a file takes a walk through it, which its header can spare.
	staysInFile := byHeader && step > 0
	commits := false // what a restart abandoned is passed over, as it is meant to come again
	for range lookBack {
		rec, err := r.Prev()
		if err != nil || staysInFile && rec.RBA == 0 {
			break
		}
		commits = commits || rec.Ends()
		if !commits || !rec.Begins() {
			continue
		}
		commits = false
		step, ok := csn.Compare(format.ParseCSN(rec.CSN()))
		isRepeat := step == 0 && id != "" && id == string(rec.Tokens().Text(format.TokenTransactionID))
		if ok && (step < 0 || isRepeat) {
			return &start
		}
	}
	return nil
}

// followsByCSN reports whether tx has no CSN, or one whose text is plainly higher than other's. It parses neither.
func followsByCSN(tx, other *Transaction) bool {
	a, b := tx.tokens().Text(format.TokenCSN), other.tokens().Text(format.TokenCSN)
	return len(a) == 0 || len(a) == len(b) && bytes.Compare(a, b) > 0
}

// orderCheck is what the merge knows of the last suspect.
type orderCheck struct {
	start Position
	csn   format.ParsedCSN
	ids   map[string]bool // of the suspects with that CSN
}

// goesBack returns the start of the first suspect whose CSN is lower than the last one's, or whose CSN and id are a repeat, or nil.
func (o *orderCheck) goesBack(suspects []*Transaction) *Position {
	for _, tx := range suspects {
		if o.csn.Valid() && tx.Start == o.start { // the same transaction, picked twice
			continue
		}
		text, id := tx.Identity()
		csn := format.ParseCSN(text)
		step, ok := csn.Compare(o.csn)
		switch {
		case !ok:
			o.ids = map[string]bool{}
		case step > 0:
			clear(o.ids)
		case step < 0 || o.ids[string(id)]:
			return new(tx.Start)
		}
		o.start, o.csn = tx.Start, csn
		if len(id) > 0 && len(o.ids) < maxSharingIDs {
			o.ids[string(id)] = true
		}
	}
	return nil
}

package export

import (
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/txn"
)

// Disorder is the selected transactions that are not as a sound trail has them.
type Disorder struct {
	// Fate is that of the first, which lies at First: txn.SecondCopy, txn.Late or txn.Lost.
	Fate  txn.Fate
	First trail.Position
	// Other is the transaction that the fate refers to.
	Other trail.Position
	// Changes counts the exported changes of all these transactions.
	Changes int64
	// Next is where to go on so that none is lost: the first from there on that is no second copy, or nil.
	Next *trail.Position
	// Longer is the first copy before Next that has more changes than it had the first time, or nil.
	Longer *trail.Position
}

// orderCheck applies the account of transactions to an export's first pass.
type orderCheck struct {
	Job
	outcome *Outcome
	account *txn.Account
	// highest is the CSN of the last exported transaction that was in order. A late one is out of order only if its CSN is lower.
	highest format.ParsedCSN
}

func (o *orderCheck) add(c *trail.Chunk, b *batch) error {
	if err := o.account.Judge(c, b.entries); err != nil {
		return err
	}
	for i := range b.entries {
		if e := &b.entries[i]; e.Fate == txn.Lost && o.outcome.Lost == nil && o.mayHold(&c.Parts[i], e.CSN) {
			o.outcome.Lost = &Disorder{Fate: e.Fate, First: c.Parts[i].Start, Other: e.Other, Next: new(e.Other)}
		}
	}
	for _, part := range b.parts {
		o.addTaken(part, &b.entries[part.index])
	}
	return nil
}

func (o *orderCheck) addTaken(part takenPart, e *txn.Entry) {
	goesBack := e.Fate == txn.SecondCopy
	if e.Fate == txn.Late {
		order, _ := e.CSN.Compare(o.highest)
		goesBack = order < 0
		if o.outcome.Late == nil {
			o.outcome.Late = new(part.Start)
		}
	}
	if goesBack && o.outcome.GoingBack == nil {
		o.outcome.GoingBack = &Disorder{Fate: e.Fate, First: part.Start, Other: e.Other}
	}
	back := o.outcome.GoingBack
	if goesBack {
		back.Changes += part.changes
	}
	switch {
	case back == nil || back.Next != nil:
	case e.Fate != txn.SecondCopy:
		back.Next = new(part.Start)
	case e.IsLonger && back.Longer == nil:
		back.Longer = new(part.Start)
	}
	if !goesBack && e.CSN.Valid() {
		o.highest = e.CSN
	}
}

// mayHold reports whether the selection might take a change of a lost transaction.
// Its tables and values do not count, as those of its missing changes are not known.
func (o *orderCheck) mayHold(part *trail.Part, csn format.ParsedCSN) bool {
	if part.HasSelected() {
		return true
	}
	if o.Trail.Compare(part.End, o.From.Position) <= 0 || o.isPastUntil(part.Start) {
		return false
	}
	if part.Time < o.Earliest || o.Latest != 0 && part.Time > o.Latest {
		return false
	}
	return o.Filter == nil || o.Filter.MayTake(trail.Bounds{FirstCSN: csn, LastCSN: csn, Earliest: part.Time, Latest: part.Time})
}

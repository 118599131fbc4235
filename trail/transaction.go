package trail

import (
	"logdump/trail/format"
)

// Ending says how a transaction's run of changes stops.
type Ending uint8

// The ways in which a transaction ends.
const (
	Unfinished Ending = iota // the trail ends first
	Commit
	Abandon // by a RestartAbend, after which a writer should send it again
	CutOff  // by the start of the next one
	Hidden  // by damage
)

// State sums up a transaction in one word.
type State string

// The states of a transaction.
const (
	StateCommitted State = "committed"
	StateOpen      State = "open"
	StateAbandoned State = "abandoned"
	StateHeadless  State = "headless"
)

// Transaction is a run of changes. Damage always ends one, so the two sides
// of a hole are never taken for one transaction.
type Transaction struct {
	// Start is its first change, and End the byte after its last.
	Start, End Position
	// Time is that of its first change, and LastTime of its last.
	Time, LastTime Timestamp
	// Records and Bytes count its changes and their data.
	Records, Bytes int64
	// HasStart is false when the first change found is not the first one written.
	HasStart bool
	Ending   Ending

	// The CSN and the id are among the tokens of the first change. Few jobs ask for them, so
	// they are found through that record when asked for. Only a clone has its own copy.
	first  *Record
	copied format.Tokens
}

// Transaction returns the transaction of a change, if the walk has a [Need] for it. Otherwise it is nil.
func (r *Record) Transaction() *Transaction { return r.tx }

// State returns the transaction's state.
func (tx *Transaction) State() State {
	switch {
	case tx.Ending == Abandon:
		return StateAbandoned
	case !tx.HasStart:
		return StateHeadless
	case tx.Ending == Commit:
		return StateCommitted
	}
	return StateOpen
}

// CSN returns the commit sequence number, or "" if the trail does not give it.
func (tx *Transaction) CSN() format.CSN { return format.CSN(tx.tokens().Text(format.TokenCSN)) }

// ID returns the source's transaction id, or "" if the trail does not give it.
func (tx *Transaction) ID() string { return string(tx.tokens().Text(format.TokenTransactionID)) }

// Identity is CSN and ID for jobs that ask for every transaction. The bytes are valid as long as tx is.
func (tx *Transaction) Identity() (csn, id []byte) {
	tokens := tx.tokens()
	return tokens.Text(format.TokenCSN), tokens.Text(format.TokenTransactionID)
}

func (tx *Transaction) tokens() format.Tokens {
	switch {
	case !tx.HasStart:
		return format.Tokens{}
	case tx.first != nil:
		return tx.first.Tokens()
	}
	return tx.copied
}

// Clone returns a copy that stays valid when the walk moves on.
func (tx *Transaction) Clone() *Transaction {
	clone := new(Transaction)
	tx.CopyTo(clone)
	return clone
}

// CopyTo is Clone into memory that is used again.
func (tx *Transaction) CopyTo(other *Transaction) {
	tokens := tx.tokens()
	tokens.Bytes = append(other.copied.Bytes[:0], tokens.Bytes...)
	*other = *tx
	other.first, other.copied = nil, tokens
}

// follower is the one place that turns TransInd into transactions, for the scan and the cursor.
type follower struct {
	tx   *Transaction // the open transaction, or the memory for the next one
	open bool
}

// interruptedBy reports whether rec ends the open transaction without being part of it.
func (f *follower) interruptedBy(rec *Record) bool {
	switch {
	case rec.Begins():
		return f.end(CutOff)
	case rec.Type == RestartAbend:
		return f.end(Abandon)
	}
	return false
}

// add takes in a change, and reports whether it commits the transaction.
func (f *follower) add(rec *Record) bool {
	if !f.open {
		f.start(rec)
	}
	f.tx.count(rec)
	f.reach(rec)
	return rec.Ends()
}

func (f *follower) start(first *Record) {
	f.open = true
	tx := f.tx // set field by field, which is faster than a new value
	tx.Start = first.Position
	tx.Time = first.time
	tx.Records, tx.Bytes = 0, 0
	tx.HasStart = first.Begins()
	tx.Ending = Unfinished
	tx.first = first
}

func (tx *Transaction) count(change *Record) {
	tx.Records++
	tx.Bytes += int64(change.Len())
}

// reach makes a change the last so far of the open transaction, which it may commit.
func (f *follower) reach(last *Record) {
	tx := f.tx
	tx.End, tx.LastTime = last.End(), last.time
	if last.Ends() {
		f.open, tx.Ending = false, Commit
	}
}

// end closes the open transaction, and reports whether there was one.
func (f *follower) end(how Ending) bool {
	if !f.open {
		return false
	}
	f.open = false
	f.tx.Ending = how
	return true
}

// closesAll reports whether no transaction is open after rec, whatever came before it.
func closesAll(rec *Record) bool { return rec.Ends() || rec.Type == RestartAbend }

// HasTwoTimes reports whether it ends at another time than it starts.
func (tx *Transaction) HasTwoTimes() bool { return tx.LastTime != tx.Time }

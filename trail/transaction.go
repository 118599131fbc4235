package trail

import "bytes"

// Ending says how a transaction's run of changes stops.
type Ending uint8

// The ways in which a transaction ends.
const (
	Unfinished Ending = iota // the trail ends first
	Commit
	Abandon // by a RestartAbend: the writer sends the transaction again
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

	tokens Tokens // a copy of those on the first change
}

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
func (tx *Transaction) CSN() CSN { return CSN(tx.token(TokenCSN)) }

// ID returns the source's transaction id, or "" if the trail does not give it.
func (tx *Transaction) ID() string { return string(tx.token(TokenTransactionID)) }

func (tx *Transaction) token(id byte) []byte { return tx.tokens.text(id) }

// CSN returns the commit sequence number on a transaction's first change, or "".
func (r *Record) CSN() CSN { return CSN(r.Tokens().text(TokenCSN)) }

func (t Tokens) text(id byte) []byte { return bytes.TrimRight(t.inside(id).Bytes, "\x00") }

// Cursor returns the point before the transaction's first change.
func (tx *Transaction) Cursor() Cursor { return boundary(tx.Start) }

// Clone returns a copy that stays valid when the walk moves on.
func (tx *Transaction) Clone() *Transaction {
	clone := &Transaction{}
	tx.CopyTo(clone)
	return clone
}

// CopyTo is Clone into memory that is used again.
func (tx *Transaction) CopyTo(other *Transaction) {
	tokens := append(other.tokens.Bytes[:0], tx.tokens.Bytes...)
	*other = *tx
	other.tokens.Bytes = tokens
}

// grouper is the one place that turns TransInd into transactions.
type grouper struct {
	tx   Transaction
	open bool
}

// interruptedBy reports whether rec ends the open transaction without being part of it.
func (g *grouper) interruptedBy(rec *Record) bool {
	switch {
	case !g.open:
		return false
	case rec.Type == RestartAbend:
		return g.end(Abandon)
	}
	return rec.Begins() && g.end(CutOff)
}

// add takes in a record, and reports whether it commits the transaction.
func (g *grouper) add(rec *Record) bool {
	if !rec.Type.IsChange() {
		return false
	}
	tx := &g.tx
	if !g.open {
		g.open = true
		tx.Start, tx.Time, tx.Records, tx.Bytes = rec.Position, rec.Time(), 0, 0
		tx.HasStart, tx.Ending = rec.Begins(), Unfinished
		tx.tokens.Bytes, tx.tokens.order = tx.tokens.Bytes[:0], rec.order
		if tx.HasStart {
			tx.tokens.Bytes = append(tx.tokens.Bytes, rec.Tokens().Bytes...)
		}
	}
	tx.End, tx.LastTime = rec.End(), rec.Time()
	tx.Records++
	tx.Bytes += int64(rec.Len())
	return rec.Ends() && g.end(Commit)
}

// end closes the open transaction, and reports whether there was one.
func (g *grouper) end(how Ending) bool {
	if !g.open {
		return false
	}
	g.open, g.tx.Ending = false, how
	return true
}

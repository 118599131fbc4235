package export

import (
	"fmt"

	"logdump/trail"
	"logdump/trail/format"
)

// maxSharing bounds the transactions of one CSN that are remembered.
const maxSharing = 100_000

// csnOrder finds the first stretch in which the CSN goes back or a transaction
// comes again. Several transactions may share a CSN, as on RAC.
type csnOrder struct {
	highest format.ParsedCSN
	top     trail.Transaction // the first one with that CSN
	sharing map[string]bool   // the ids of the others
	// first and last are the ends of the stretch.
	first, last *trail.Transaction
}

// add returns the refusal once the stretch has ended.
func (o *csnOrder) add(tx *trail.Transaction, csn format.ParsedCSN) error {
	order, comparable := csn.Compare(o.highest)
	switch {
	case !csn.Valid():
	case (order > 0 || !comparable) && o.first != nil:
		return o.refusal(tx)
	case order > 0 || !comparable:
		o.highest, o.sharing = csn, nil
		tx.CopyTo(&o.top)
	case order < 0 || o.comesAgain(tx.ID()):
		if o.last = tx.Clone(); o.first == nil {
			o.first = o.last
		}
	case o.first != nil:
		return o.refusal(tx)
	}
	return nil
}

func (o *csnOrder) comesAgain(id string) bool {
	if id == "" {
		return false
	}
	if id == o.top.ID() || o.sharing[id] {
		return true
	}
	if o.sharing == nil {
		o.sharing = map[string]bool{}
	}
	if len(o.sharing) < maxSharing {
		o.sharing[id] = true
	}
	return false
}

func (o *csnOrder) refusal(next *trail.Transaction) error {
	advice := "export what comes before them with n RECORDS"
	if next != nil {
		advice += fmt.Sprintf(", and the rest after POS %s", next.Start)
	}
	return fmt.Errorf("the CSN goes back: the transactions from %s (CSN %s) to %s (CSN %s) follow CSN %s at %s, so a script might apply changes twice or out of order. VERIFY says which; %s",
		o.first.Start, o.first.CSN(), o.last.Start, o.last.CSN(), o.top.CSN(), o.top.Start, advice)
}

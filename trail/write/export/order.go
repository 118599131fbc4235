package export

import (
	"fmt"

	"logdump/trail"
	"logdump/trail/txn"
)

// csnOrder finds the first stretch in which the CSN goes back or a transaction comes again, as VERIFY does.
type csnOrder struct {
	seen   txn.Order
	before trail.Transaction // the last one that was in order
	// first and last are the ends of the stretch.
	first, last *trail.Transaction
}

// add returns the refusal once the stretch has ended.
func (o *csnOrder) add(tx *trail.Transaction, id *txn.Identity) error {
	switch {
	case !id.CSN.Valid():
	case o.seen.GoesBack(id):
		if o.last = tx.Clone(); o.first == nil {
			o.first = o.last
		}
	case o.first != nil:
		return o.refusal(tx)
	default:
		tx.CopyTo(&o.before)
	}
	return nil
}

func (o *csnOrder) refusal(next *trail.Transaction) error {
	stretch := fmt.Sprintf("the transactions from %s (CSN %s) to %s (CSN %s) follow", o.first.Start, o.first.CSN(), o.last.Start, o.last.CSN())
	if o.first == o.last {
		stretch = fmt.Sprintf("the transaction at %s (CSN %s) follows", o.first.Start, o.first.CSN())
	}
	advice := "export what comes before with n RECORDS"
	if next != nil {
		advice += fmt.Sprintf(", and the rest after POS %s", next.Start)
	}
	return fmt.Errorf("the CSN goes back or repeats: %s CSN %s at %s, so a script might apply changes twice or out of order. VERIFY says which; %s",
		stretch, o.before.CSN(), o.before.Start, advice)
}

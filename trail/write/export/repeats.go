package export

import (
	"logdump/trail"
	"logdump/trail/txn"
)

// takenPart is the changes that a batch has of one transaction.
type takenPart struct {
	start   trail.Position
	id      txn.Identity
	changes int64
}

func appendTaken(parts []takenPart, changes []trail.Change) []takenPart {
	for _, change := range changes {
		if tx := change.Transaction(); len(parts) == 0 || parts[len(parts)-1].start != tx.Start {
			parts = append(parts, takenPart{start: tx.Start, id: txn.IdentityOf(tx)})
		}
		parts[len(parts)-1].changes++
	}
	return parts
}

// repeatCount counts, for JSON and CSV, the changes that a script would refuse for their order.
type repeatCount struct {
	*Outcome
	seen     txn.Order
	last     trail.Position // a transaction can go on in the next batch
	started  bool
	goesBack bool
}

func (r *repeatCount) add(parts []takenPart) {
	for i := range parts {
		part := &parts[i]
		if !r.started || part.start != r.last {
			r.started, r.last, r.goesBack = true, part.start, r.seen.GoesBack(&part.id)
		}
		if r.goesBack {
			if r.GoingBack == 0 {
				r.GoesBackAt = part.start
			}
			r.GoingBack += part.changes
		}
	}
}

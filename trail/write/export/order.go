package export

import (
	"logdump/trail"
	"logdump/trail/txn"
)

// GoingBack is the exported transactions whose CSN goes back or repeats.
type GoingBack struct {
	First   trail.Position
	Changes int64
	// Next is the start of the first later transaction that is in order, or nil.
	Next *trail.Position
}

type csnOrder struct {
	seen      txn.Order
	last      *trail.Position
	goesBack  bool
	goingBack *GoingBack
}

func (o *csnOrder) add(parts []takenPart) {
	for _, part := range parts {
		if o.last == nil {
			o.last = &trail.Position{RBA: trail.NoRBA}
		}
		if *o.last != part.Start {
			id := txn.IdentityOf(part.Transaction)
			*o.last, o.goesBack = part.Start, o.seen.GoesBack(&id)
		}
		switch {
		case o.goesBack && o.goingBack == nil:
			o.goingBack = &GoingBack{First: part.Start, Changes: part.changes}
		case o.goesBack:
			o.goingBack.Changes += part.changes
		case o.goingBack != nil && o.goingBack.Next == nil:
			o.goingBack.Next = new(part.Start)
		}
	}
}

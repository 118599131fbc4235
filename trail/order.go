package trail

import (
	"bytes"

	"logdump/trail/format"
)

// This file finds [Coverage.GoesBack]. To read every CSN would cost as much again as a count does. So each
// worker picks out the few transactions at which the order may break, and the merge compares only those.

// maxSharingIDs bounds the ids that are remembered for one CSN.
const maxSharingIDs = 1 << 16

// findSuspects keeps, of the selected transactions that commit, the first, the last, and both sides of each doubtful step.
func (c *Chunk) findSuspects() {
	var last *Transaction
	for i := range c.Parts {
		part := &c.Parts[i]
		if part.Ending != Commit || !part.HasSelected() {
			continue
		}
		// A copy has the time of its first, so a later time shows that none starts here.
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

// followsByCSN is true where the texts show that tx has the higher CSN, unparsed, or where it has none to compare.
func followsByCSN(tx, other *Transaction) bool {
	a, b := tx.tokens().Text(format.TokenCSN), other.tokens().Text(format.TokenCSN)
	return len(a) == 0 || len(a) == len(b) && bytes.Compare(a, b) > 0
}

// order is what the merge knows of the last suspect.
type order struct {
	start Position
	csn   format.ParsedCSN
	ids   map[string]bool // of all with that CSN
}

// goesBack returns the start of the first that has a lower CSN than the one before, or that has come before, or nil.
func (o *order) goesBack(suspects []*Transaction) *Position {
	for _, tx := range suspects {
		if o.csn.Valid() && tx.Start == o.start {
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

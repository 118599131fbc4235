package site

import (
	"cmp"
	"fmt"
	"slices"
)

// blockSlot is a slot, with the block that it is in.
type blockSlot struct {
	*block
	slot
}

func (p *Proposal) slots() map[*table][]blockSlot {
	slots := make(map[*table][]blockSlot, len(p.tables))
	for _, b := range p.blocks {
		for t, slot := range b.tables {
			slots[t] = append(slots[t], blockSlot{b, slot})
		}
	}
	return slots
}

func withRange(group string, n, of int) string {
	if of <= 1 {
		return group
	}
	return fmt.Sprintf("%s (range %d of %d)", group, n, of)
}

func (p *Proposal) listMoves() {
	slots, files := p.slots(), p.Site.Files
	for _, t := range p.tables {
		move := Move{Table: t.Name}
		for _, h := range t.Today {
			move.From = append(move.From, withRange(files[h.Group].Group, h.Range, h.Ranges))
		}
		for _, at := range slots[t] {
			share := at.Share
			if at.thread > 0 || !share.Spread() {
				share.Range, share.Ranges = 1, 1
			}
			moving := share.Weight(p.By)
			for _, h := range t.Today {
				if h.Group == at.today {
					moving -= min(h.Part(share, p.By), moving)
				}
			}
			move.To, move.Weight = append(move.To, withRange(at.name, share.Range, share.Ranges)), move.Weight+moving
		}
		if len(move.From) > 0 && !slices.Equal(move.From, move.To) {
			p.Moves, p.Moved = append(p.Moves, move), p.Moved+move.Weight
		}
	}
	for _, b := range p.blocks {
		for _, w := range b.wildcards {
			for _, m := range w.statements {
				if m.group != b.today || m.Range.Of > 1 {
					from := withRange(files[m.group].Group, m.Range.Number, m.Range.Of)
					p.Moves = append(p.Moves, Move{Table: "the rest of " + m.Source.String(), From: []string{from}, To: []string{b.name}})
				}
			}
		}
		if b.today < 0 {
			p.Added = append(p.Added, b.name)
		}
	}
	for group, f := range files {
		if p.blockOf(group) == nil {
			p.Retired = append(p.Retired, f.Group)
		} else {
			p.Kept = append(p.Kept, f.Group)
		}
	}
	slices.SortStableFunc(p.Moves, func(a, b Move) int { return cmp.Compare(b.Weight, a.Weight) })
}

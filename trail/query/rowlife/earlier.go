package rowlife

import (
	"context"
	"slices"

	"logdump/trail"
)

// earlierKeys is the keys that rows had before they got the one asked for.
type earlierKeys struct {
	// after has those that are followed once a change has freed them.
	after map[trail.Position][]string
	// fromStart has those that nothing in the trail frees first.
	fromStart map[string]bool
}

// traceBack goes backwards from the last update that gives the key to a row.
func (s *Search) traceBack(ctx context.Context) (earlierKeys, error) {
	keys, traced := earlierKeys{after: map[trail.Position][]string{}}, map[string]bool{}
	n := len(s.chunks)
	for n > 0 && !s.chunks[n-1].movesIn {
		n--
	}
	marks := s.marks(n, func(chunkNote) bool { return true })
	slices.Reverse(marks)
	err := s.scan(ctx, marks, func(_ *trail.Chunk, found *mentions) error {
		for i := range slices.Backward(found.all) {
			t := &found.all[i]
			old, now := found.keys(t)
			switch {
			case t.kind == removesAll:
				for key := range traced {
					keys.after[t.Position] = append(keys.after[t.Position], key)
				}
				clear(traced)
			case t.kind == changesRow && old != nil && string(old) != string(now):
				ours := now != nil && (string(now) == asked || traced[string(now)])
				if delete(traced, string(now)); traced[string(old)] {
					delete(traced, string(old))
					keys.after[t.Position] = []string{string(old)}
				}
				if ours && string(old) != asked {
					traced[string(old)] = true
				}
			}
			if len(traced)+len(keys.after) > maxRows {
				return errTooMany
			}
		}
		return nil
	})
	keys.fromStart = traced
	return keys, err
}

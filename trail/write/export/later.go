package export

import (
	"context"

	"logdump/trail"
	"logdump/trail/row"
)

// maxFollowed is the most changes of an UNDO whose rows are followed through the rest of the trail.
const maxFollowed = 100_000

// Later is the changes that an UNDO leaves in place, on rows that it reverts
// from before them. The script cannot notice one that left the reverted values as they were.
type Later struct {
	Changes int64
	// First is the first of them, and Reverted the first change of the script on that row.
	First, Reverted trail.Position
	// HiddenFrom is the damage that ended the search, or nil.
	HiddenFrom *trail.Position
}

// findLater reads the selection's chunks for its rows, and then what the filter or the limit leaves out after them.
func (s *scriptCheck) findLater(ctx context.Context) (later Later, err error) {
	rows, err := s.revertedRows(ctx)
	if err != nil || len(rows.tables) == 0 {
		return later, err
	}
	unfiltered := *s.job
	unfiltered.Trail = s.Trail.Fork() // the last pass must have the files that the first one had
	unfiltered.From, unfiltered.NewSelector, unfiltered.whole, unfiltered.end = s.first, nil, nil, nil
	_, err = run(ctx, pass{job: &unfiltered}, rows.newFinder, func(_ *trail.Chunk, b *batch[Later]) error {
		if later.Changes == 0 {
			later = b.extra
		} else {
			later.Changes += b.extra.Changes
		}
		return nil
	})
	if d := trail.AsDamage(err); d != nil && s.job.end != nil { // it lies beyond the limit, so the script is whole
		later.HiddenFrom, err = &d.Position, nil
	}
	return later, err
}

// revertedRows is what an UNDO touches.
type revertedRows struct {
	tables  map[string]bool
	changes map[trail.Position]bool
	// since holds the first change of each row, by the name that the change leaves it with.
	since map[string]trail.Position
}

// touch is a change, with its table and the name of its row.
type touch struct {
	at         trail.Position
	table, row string
}

func (s *scriptCheck) revertedRows(ctx context.Context) (*revertedRows, error) {
	rows := &revertedRows{map[string]bool{}, map[trail.Position]bool{}, map[string]trail.Position{}}
	_, err := run(ctx, pass{job: s.job, again: s.chunks}, func(w *worker) formatter[[]touch] {
		namer := rowNamer{keys: row.NewKeyReader(w.Settings)}
		return func(changes []trail.Change, b *batch[[]touch]) error {
			b.extra = b.extra[:0]
			for _, change := range changes {
				if name := namer.name(change, true); name != nil {
					b.extra = append(b.extra, touch{change.Position, change.Table.Name, string(name)})
				}
			}
			return nil
		}
	}, func(_ *trail.Chunk, b *batch[[]touch]) error {
		for _, t := range b.extra {
			rows.tables[t.table], rows.changes[t.at] = true, true
			if _, known := rows.since[t.row]; !known {
				rows.since[t.row] = t.at
			}
		}
		return nil
	})
	return rows, err
}

func (r *revertedRows) newFinder(w *worker) formatter[Later] {
	namer := rowNamer{keys: row.NewKeyReader(w.Settings)}
	return func(changes []trail.Change, b *batch[Later]) error {
		b.extra = Later{}
		for _, change := range changes {
			if change.Table == nil || !r.tables[change.Table.Name] {
				continue
			}
			since, isReverted := r.since[string(namer.name(change, false))]
			if !isReverted || r.changes[change.Position] || w.Trail.Compare(change.Position, since) < 0 {
				continue
			}
			if b.extra.Changes++; b.extra.Changes == 1 {
				b.extra.First, b.extra.Reverted = change.Position, since
			}
		}
		return nil
	}
}

// rowNamer names rows by their table and key.
type rowNamer struct {
	keys  *row.KeyReader
	bytes []byte
}

// name returns the name of the row that a change finds or, with after, leaves. It is nil without a key.
func (n *rowNamer) name(change trail.Change, after bool) []byte {
	key, now, err := n.keys.Read(change)
	if err != nil {
		return nil
	} else if key == nil || after && now != nil {
		key = now
	}
	c := &n.keys.Change
	n.bytes = c.Schema.AppendKey(append(append(n.bytes[:0], c.Name...), 0), key)
	return n.bytes
}

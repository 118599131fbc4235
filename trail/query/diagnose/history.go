package diagnose

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// History is what the trail holds of a candidate's row before it.
type History struct {
	// Table is the trail's name for the row's table.
	Table string
	// Key is the columns by which the row was looked for, and Names their names.
	Key   row.Row
	Names []string
	// KeepsKey says that the candidate is an update which leaves the key as it is.
	KeepsKey bool
	// Unknown says why the row cannot be looked for, or is nil.
	Unknown error
	// Last is the last earlier change to the row, or nil if the trail has none.
	Last *Earlier
	// Original is the start of an earlier transaction with the candidate's CSN and id, or nil.
	// It proves that the candidate came twice.
	Original *trail.Position
	// Doubt is damage that may hide a later change than Last, or nil.
	Doubt *trail.Damage
}

// Earlier is a change to a row.
type Earlier struct {
	trail.Position
	Time trail.Timestamp
	Op   row.Operation
	// Exists says that the row is there afterwards.
	Exists bool

	// These are of its transaction.
	start     trail.Position
	identity  txn.Identity
	committed bool
}

func newEarlier(change trail.Change, op row.Operation, exists bool) Earlier {
	tx := change.Transaction()
	return Earlier{change.Position, change.Time(), op, exists, tx.Start, txn.IdentityOf(tx), tx.State() == trail.StateCommitted}
}

// isCopyOf reports whether the change belongs to another, whole copy of a transaction. Several can share a CSN, so it takes the id too.
func (e *Earlier) isCopyOf(tx *trail.Transaction) bool {
	return e.committed && e.start != tx.Start && e.identity.CSN.Valid() && e.identity == txn.IdentityOf(tx) && tx.ID() != ""
}

// needsOlder reports whether older files can add to a candidate's history.
func needsOlder(c *Candidate) bool {
	h := c.History
	if h.Last == nil {
		return true
	}
	// A row last changed at a higher CSN shows that the trail went back, so a first copy may lie before that change.
	order, ok := h.Last.identity.CSN.Compare(txn.IdentityOf(c.transaction).CSN)
	return h.Original == nil && ok && order > 0
}

// Explains reports whether the trail itself leaves the row in the state that gives the error.
func (h *History) Explains(cause report.Cause) bool {
	return h != nil && h.Last != nil && !h.MeetsOtherRow(cause) && h.Last.Exists == (cause == report.DuplicateRow)
}

// MeetsOtherRow reports whether the duplicate must be on another unique index than the key.
func (h *History) MeetsOtherRow(cause report.Cause) bool {
	return h != nil && h.KeepsKey && cause == report.DuplicateRow
}

// CameTwice reports whether the trail is known to hold the candidate's transaction earlier too.
func (c *Candidate) CameTwice() bool { return c.History != nil && c.History.Original != nil }

// rowChange is an earlier change to a candidate's row. A truncate has no key, and changes all the table's rows.
type rowChange struct {
	table, key string
	Earlier
}

// historyFinder looks for the last earlier change to each candidate's row.
type historyFinder struct {
	*job
	// wanted has the candidates by appendKey. Workers only read it.
	wanted map[string][]*Candidate
}

// findHistories reads back in stretches that double, as the change is mostly near and the trail can be vast.
func (j *job) findHistories(ctx context.Context) error {
	h := &historyFinder{j, map[string][]*Candidate{}}
	if err := trail.Guard(func() error { return h.readKeys(ctx) }); err != nil || len(h.wanted) == 0 {
		return err
	}
	until, paths := j.Candidates[len(j.Candidates)-1].Position, j.trail.Paths()
	path, err := j.trail.Path(until.Seqno)
	end := slices.Index(paths, path) + 1
	for files := 1; err == nil && end > 0 && len(h.wanted) > 0; files *= 2 {
		end = max(end-files, 0)
		from := j.trail.Start()
		if seqno, ok := trail.SeqnoOf(paths[end]); ok {
			from = trail.At(trail.Position{Seqno: seqno})
		}
		err = h.readStretch(ctx, from, until)
		until = from.Position
	}
	return err
}

func (h *historyFinder) readKeys(ctx context.Context) error {
	r := h.trail.Reader(trail.WithoutProgress(ctx), h.trail.Start())
	defer r.Close()
	r.Need = trail.NeedChanges
	keys := row.NewKeyReader(h.settings)
	for _, c := range h.Candidates {
		r.Seek(c.Before())
		rec, err := r.Next()
		if err != nil {
			return err
		}
		old, now, err := keys.Read(rec.Change())
		c.History = &History{Table: keys.Change.Name}
		key := old
		if old == nil || h.Cause == report.DuplicateRow && now != nil {
			key = now
		}
		if c.History.Unknown = err; err != nil {
			continue
		}
		for _, cell := range key {
			cell.Bytes = slices.Clone(cell.Bytes)
			c.History.Key, c.History.Names = append(c.History.Key, cell), append(c.History.Names, keys.Change.Schema.Name(cell.Index))
		}
		id := string(appendKey(nil, c.History.Table, key))
		c.History.KeepsKey = old != nil && now != nil && bytes.Equal(appendKey(nil, "", old), appendKey(nil, "", now))
		h.wanted[id] = append(h.wanted[id], c)
	}
	return nil
}

// readStretch takes in the changes of one stretch. All later stretches have been read.
func (h *historyFinder) readStretch(ctx context.Context, from trail.Cursor, until trail.Position) error {
	before := func(at trail.Position, c *Candidate) bool {
		return h.trail.Compare(at, until) < 0 && h.trail.Compare(at, c.Position) < 0
	}
	var damage *trail.Damage // the stretch's last
	scan := trail.Scan{Trail: h.trail, From: from, Need: trail.NeedOutcomes}
	err := trail.Run(ctx, scan, h.newWorker, func(chunk *trail.Chunk, found *[]rowChange) error {
		for _, change := range *found {
			candidates := h.wanted[change.key]
			if change.key == "" {
				candidates = h.Candidates
			}
			for _, c := range candidates {
				if c.History.Table != change.table || !before(change.Position, c) {
					continue
				}
				if last := c.History.Last; last == nil || h.trail.Compare(last.Position, change.Position) <= 0 {
					c.History.Last = &change.Earlier
				}
				if c.History.Original == nil && change.isCopyOf(c.transaction) {
					c.History.Original = &change.start
				}
			}
		}
		if n := len(chunk.Records); n > 0 && h.trail.Compare(chunk.Records[n-1].Position, until) >= 0 {
			return trail.ErrStop
		}
		damage = cmp.Or(chunk.Damage, damage)
		return nil
	})
	for key, candidates := range h.wanted {
		for _, c := range candidates {
			if damage != nil && (c.History.Last == nil || h.trail.Compare(c.History.Last.Position, damage.Position) < 0) {
				c.History.Doubt = cmp.Or(c.History.Doubt, damage)
			}
		}
		if !slices.ContainsFunc(candidates, needsOlder) {
			delete(h.wanted, key)
		}
	}
	return err
}

func (h *historyFinder) newWorker() trail.Work[[]rowChange] {
	tables, keys := h.newTableMatcher(), row.NewKeyReader(h.settings)
	var id []byte
	return func(chunk *trail.Chunk, found *[]rowChange) error {
		*found = (*found)[:0]
		for change := range chunk.Changes() {
			if !tables.matches(change.Table) || change.Transaction().Ending == trail.Abandon {
				continue
			}
			if change.Type == trail.Truncate {
				*found = append(*found, rowChange{change.Name(), "", newEarlier(change, row.Truncate, false)})
				continue
			}
			old, now, _ := keys.Read(change) // a change with no key is not a row's
			for i, key := range [...]row.Row{old, now} {
				if id = appendKey(id[:0], change.Name(), key); key != nil && h.wanted[string(id)] != nil {
					*found = append(*found, rowChange{change.Name(), string(id), newEarlier(change, keys.Change.Op, i == 1)})
				}
			}
		}
		return nil
	}
}

// appendKey spells a row's table and key exactly. Unlike Schema.AppendKey, which must match typed values, it keeps the zone of a time.
func appendKey(b []byte, table string, key row.Row) []byte {
	b = append(append(b, table...), 0)
	for _, cell := range key {
		b = append(binary.AppendUvarint(append(b, byte(cell.Kind)), uint64(len(cell.Bytes))), cell.Bytes...)
	}
	return b
}

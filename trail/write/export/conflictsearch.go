package export

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/txn"
)

// This file reads the rest of the series for an undo, and hands its changes to the watch of conflict.go.

// maxWatched is the most changes of an undo whose rows are watched.
const maxWatched = 1_000_000

// Search is what an undo has found of later changes.
type Search struct {
	// End is the byte after the last change that was searched, and EndTime that change's time.
	End     trail.Position
	EndTime trail.Timestamp
	// Incomplete is the first reason why a conflict may have gone unseen, or nil.
	Incomplete *IncompleteError
	// ComesAgain is the first second copy of a transaction from the script's stretch, or nil.
	ComesAgain *trail.Position
	// Excepted is the rows that are left out, and Split the transactions that are reverted in part because of it.
	Excepted []Conflict
	Split    []trail.Position

	leftOut map[trail.Position]bool
}

// IncompleteError refuses an undo that would have to rely on a search which is incomplete.
type IncompleteError struct{ Reason string }

func (e *IncompleteError) Error() string {
	return "the search for conflicts is incomplete: " + e.Reason
}

// settleConflicts refuses the script, or leaves rows out of it, as the options say.
func (s *Script) settleConflicts(ctx context.Context) error {
	search := &searcher{Script: s, tables: map[string]*watchedTable{}}
	search.values.decoder = row.NewDecoder(s.pass.Settings)
	search.overwrite = s.options.Overwrite
	if err := search.run(trail.WithoutProgress(ctx)); err != nil {
		return err
	}
	if s.Search.Incomplete != nil && (s.options.Overwrite || s.options.ExceptConflicts) {
		return s.Search.Incomplete
	}
	if s.options.ExceptConflicts {
		search.leaveOutConflicts()
		return nil
	}
	if conflicts := search.conflicts(); conflicts != nil {
		return &ConflictError{conflicts, s.Search.Incomplete}
	}
	return nil
}

// searcher is the pass that feeds a watch.
type searcher struct {
	*Script
	watch
	series  *trail.Trail
	marks   *keyMarks
	account *txn.Account
	// values decodes changes that are not reverted. The workers do not, as few are of a watched row and only the merge can tell which.
	values     valueReader
	keptValues []setValue // its memory
	// tables has a table from its first reverted change on. An earlier change cannot conflict.
	tables map[string]*watchedTable
}

// doubt notes why the search is incomplete. Only the first reason is kept.
func (s *searcher) doubt(format string, args ...any) {
	if s.Search.Incomplete == nil {
		s.Search.Incomplete = &IncompleteError{fmt.Sprintf(format, args...)}
	}
}

func (s *searcher) run(ctx context.Context) error {
	if s.twins != "" {
		s.doubt("rows of %s have no key that tells them apart", s.twins)
	}
	if s.Late != nil {
		s.doubt("the transaction at %s comes after later ones", s.Late)
	}
	series, err := s.pass.Trail.Whole()
	if err != nil {
		return err
	}
	s.series = series
	if missing := (trail.Selection{Trail: series, From: trail.Between(s.start)}).MissingNext(); missing != nil {
		s.doubt("%s", missing)
	}
	takesAllTheRest := !s.pass.Narrows() && s.Unended+s.Coverage.Abandoned == 0 && series == s.pass.Trail
	if takesAllTheRest {
		return nil
	}
	selection := s.pass.Selection
	selection.Trail = series.Fork() // the last pass must have the files that the first one had
	selection.From, selection.Reach = trail.Between(s.start), trail.Everything
	scan := selection.Scan(trail.NeedOutcomes)
	hasOthers, err := s.markKeys(ctx, scan)
	if err != nil || !hasOthers {
		return err
	}
	newWorker := func() trail.Work[rowChanges] {
		return (&changeReader{searcher: s, events: s.newEventReader(), values: valueReader{decoder: row.NewDecoder(s.pass.Settings)}}).read
	}
	s.account = txn.NewAccount(ctx, selection.Trail)
	_, err = trail.Read(ctx, scan, newWorker, s.merge)
	return err
}

func (s *searcher) newEventReader() *row.EventReader {
	events := row.NewEventReader(s.series, s.pass.Settings, slices.Collect(maps.Keys(s.Counts))...)
	events.WithAbandoned = true
	return events
}

// reverts reports whether a change is in the script. What lies after the
// script's end is in files that are not open, or has been written since the first pass.
func (s *searcher) reverts(change trail.Change) bool {
	return s.takes(change) && s.series.Compare(change.Position, s.end) < 0
}

func (s *searcher) encloses(at trail.Position) bool {
	return s.series.Compare(at, s.start) >= 0 && s.series.Compare(at, s.end) < 0
}

// reach notes that a pass has read a chunk. Each pass overwrites the End of the one before.
func (s *Search) reach(c *trail.Chunk) {
	if n := len(c.Parts); n > 0 {
		s.End, s.EndTime = c.Parts[n-1].End, c.Parts[n-1].LastTime
	}
}

func (s *searcher) merge(c *trail.Chunk, found *rowChanges) error {
	s.Search.reach(c)
	if err := s.account.Judge(c, found.entries); err != nil {
		return err
	}
	for i, entry := range found.entries {
		if entry.Fate == txn.Lost {
			s.doubt("the transaction at %s is lost", c.Parts[i].Start)
		}
		if entry.Fate == txn.SecondCopy && s.Search.ComesAgain == nil && s.encloses(entry.Other) {
			s.Search.ComesAgain = new(c.Parts[i].Start)
		}
		if entry.IsLonger {
			s.doubt("the transaction at %s came before with fewer changes", c.Parts[i].Start)
		}
	}
	if at := firstSignOfLoss(c); at != nil {
		s.doubt("changes may be lost at the transaction at %s", at)
	}
	part := 0
	for i := range found.all {
		change := &found.all[i]
		for change.IsChange() && c.Parts[part].Transaction != change.Transaction() {
			part++
		}
		if !change.IsChange() || isApplied(found.entries[part].Fate) {
			s.take(change)
		}
	}
	switch d := c.Damage; {
	case d == nil:
	case d.Kind == trail.MissingFile:
		s.doubt("file %d is missing", d.Seqno)
	default:
		s.doubt("there is damage at %s", d.Position)
	}
	return nil
}

// firstSignOfLoss returns the start of the first transaction that lacks an end or may be the halves of two, or nil.
func firstSignOfLoss(c *trail.Chunk) *trail.Position {
	for i := range c.Parts {
		part := &c.Parts[i]
		isSpliced := part.Commits() && part.HasTwoTimes() && part.MayBeSpliced(part.Records[0].File().Header)
		if !part.HasStart || part.Ending == trail.CutOff || isSpliced {
			return new(part.Start)
		}
	}
	return nil
}

// isApplied reports whether a transaction's changes count as made in the database at this place in the trail, and
// not at that of another copy. Those of an open transaction do, as GoldenGate writes only what has committed.
func isApplied(fate txn.Fate) bool {
	return fate != txn.SecondCopy && fate != txn.SentAgain && fate != txn.Untraced
}

func (s *searcher) take(c *rowChange) {
	table := s.tables[c.table]
	if c.reverted && table == nil {
		table = &watchedTable{name: c.table, schema: c.schema, keys: map[string]keyUse{}}
		s.tables[c.table] = table
	}
	mayBeOfWatchedTable := c.table == "" && len(s.tables) > 0 // its table's name is lost
	if table == nil && !mayBeOfWatchedTable {
		return
	}
	switch c.effect {
	case row.Undecodable, row.Piece:
		s.doubt("the change at %s cannot be decoded", c.Position)
	case row.MayMoveRows, row.OtherDDL:
		s.doubt("%s has DDL at %s", c.table, c.Position)
	case row.Redefines:
		if !sameColumns(table.schema, c.schema) {
			s.doubt("%s gets other columns at %s", c.table, c.Position)
		}
	default:
		s.takeRow(table, c)
	}
}

func (s *searcher) takeRow(table *watchedTable, c *rowChange) {
	switch {
	case !c.reverted:
		if c.newKey != "" && table.keys[c.newKey].row != nil {
			s.keptValues = s.values.read(c, s.keptValues[:0])
		}
		if c.effect == row.Undecodable { // as reading its values has just shown
			s.take(c)
			return
		}
		s.keep(table, c)
	case len(s.changes) < maxWatched || c.oldKey == "" && c.newKey == "":
		s.revert(table, c)
	default:
		s.doubt("over %d of its changes are of rows that change again", maxWatched)
		delete(table.keys, c.oldKey) // what is expected of them is no longer known
		delete(table.keys, c.newKey)
	}
}

func sameColumns(a, b *row.Schema) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y row.Column) bool {
		return x.Name == y.Name && x.Kind == y.Kind && x.Key == y.Key
	})
}

// leaveOutConflicts takes the rows that have a conflict out of the script.
func (s *searcher) leaveOutConflicts() {
	s.spreadConflicts()
	s.Search.Excepted = s.conflicts()
	s.Search.leftOut = map[trail.Position]bool{}
	for _, c := range s.changes {
		if c.row.conflict == nil {
			continue
		}
		s.Search.leftOut[c.at] = true
		s.Counts[c.row.table.name].add(c.op, -1)
		s.Changes--
		if c.hasStatement {
			c.transaction.leftOut++
		}
	}
	var last *revertedTransaction // a transaction's changes lie together
	for _, c := range s.changes {
		if tx := c.transaction; tx != last && tx.leftOut > 0 && tx.leftOut < tx.statements {
			s.Search.Split = append(s.Search.Split, tx.start)
		}
		last = c.transaction
	}
}

// rowChanges is what a chunk does to the script's tables.
type rowChanges struct {
	entries txn.Entries
	all     []rowChange
	values  []setValue
}

// changeReader is one worker of the search.
type changeReader struct {
	searcher *searcher
	events   *row.EventReader
	values   valueReader
	text     []byte
}

var hashSeed = maphash.MakeSeed()

func (r *changeReader) read(c *trail.Chunk, found *rowChanges) error {
	found.all, found.values = found.all[:0], found.values[:0]
	found.entries.Fill(c)
	for e := range r.events.Events(c) {
		isReverted := e.IsOfOneRow() && r.searcher.reverts(e.Change)
		isFollowed := e.IsOfOneRow() && r.searcher.marks.follows(e, isReverted)
		if e.IsOfOneRow() && !isReverted && !isFollowed {
			continue
		}
		change := rowChange{Change: e.Change, effect: e.Effect, table: e.Table, schema: e.Schema, reverted: isReverted}
		if isFollowed {
			change.oldKey = uniqueKey(e.Schema, e.Old, e.OldKey)
			change.newKey = uniqueKey(e.Schema, e.New, e.NewKey)
		}
		isWatched := isReverted && isFollowed
		if isWatched {
			change.keyText = r.keyText(e)
		}
		// Split transactions are found by counting statements, and only an update's values tell whether it has one.
		maySplit := r.searcher.options.ExceptConflicts && isReverted && e.Effect == row.Updates
		if isWatched && e.New != nil || maySplit {
			found.values = r.values.read(&change, found.values)
		}
		found.all = append(found.all, change)
	}
	return nil
}

// uniqueKey returns "" for a key that several rows may have, as no watch can tell those apart.
func uniqueKey(schema *row.Schema, key row.Row, spelt []byte) string {
	if key == nil || schema.MayHaveTwins(key) {
		return ""
	}
	return string(spelt)
}

func (r *changeReader) keyText(e *row.Event) string {
	key := e.New
	if key == nil {
		key = e.Old
	}
	r.text = e.Schema.AppendKeyText(r.text[:0], key)
	return string(r.text)
}

type valueReader struct {
	decoder *row.Decoder
	change  row.Change
}

// read appends the values of a change's after image to memory, and sets change.values. If it cannot, the change becomes Undecodable.
func (r *valueReader) read(change *rowChange, memory []setValue) []setValue {
	c := &r.change
	r.decoder.Decode(change.Change, c)
	if c.After == nil || c.HasPieces {
		change.effect = row.Undecodable
		return memory
	}
	start := len(memory)
	for i := range c.After {
		cell := &c.After[i]
		column := &c.Schema.Columns[cell.Index]
		if column.Key {
			continue
		}
		name := maphash.String(hashSeed, column.Name)
		value := maphash.Bytes(hashSeed, cell.Bytes) + uint64(cell.Kind)
		memory = append(memory, setValue{
			columnValue: columnValue{uint32(name), uint32(value)},
			index:       int32(cell.Index),
			differs:     !c.Before.Find(cell.Index).Equal(cell.Value),
		})
	}
	change.values = memory[start:]
	return memory
}

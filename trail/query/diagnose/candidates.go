package diagnose

import (
	"context"
	"errors"
	"fmt"

	"logdump/trail"
	"logdump/trail/ogg/report"
)

// groupRecords is the default of GROUPTRANSOPS: Replicat commits at the first
// end of a transaction after that many records.
const groupRecords = 1000

// collector gathers the table's changes in the transactions that may have failed.
type collector struct {
	*job
	tables  *tableMatcher
	lengths *lengthFinder
	// Each list is narrower than the last: the table's changes, those of a kind
	// that gives the error, and those whose position or statement the text gives.
	ofTable, fitting, named candidateList
	// record is the change at the text's position.
	record trail.Position
	// first is the transaction there.
	first *trail.Transaction
	// lostNames says that damage took the name of some change's table.
	lostNames bool
}

type candidateList struct {
	candidates          []*Candidate
	count, transactions int
	last                trail.Position // the start of the last transaction counted
}

// collect finds the candidates of an error that comes with a position.
func (j *job) collect(ctx context.Context) error {
	first, record, err := j.transactionAt(ctx, j.At)
	if j.Precision == report.LastKnown && errors.Is(err, errPastEnd) {
		return nil // it had read on to the end
	} else if err != nil {
		return err
	}
	c := &collector{job: j, tables: j.newTableMatcher(), lengths: j.newLengthFinder(), record: record, first: first}
	j.Reach = c.reach()
	var records int64
	err = trail.Walk(ctx, trail.Scan{Trail: j.trail, From: first.Cursor(), Need: trail.NeedOutcomes}, func(chunk *trail.Chunk) error {
		for _, part := range chunk.Parts {
			if part.Ending == trail.Abandon && j.Precision == report.AtGroup {
				continue
			}
			for change := range part.Changes() {
				c.add(change)
			}
			if !part.Closes {
				continue
			}
			if records += part.Transaction.Records; part.Ending != trail.Hidden && c.isDone(part.End, records) {
				return trail.ErrStop
			}
		}
		if j.Doubt = chunk.Damage; j.Doubt != nil {
			return trail.ErrStop
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.choose()
}

// reach places the last record read. Only a repositioning leaves it anything to add.
func (c *collector) reach() Reach {
	switch {
	case c.LastRead == nil || c.Precision != report.AtGroup && c.Precision != report.AtTransaction:
		return ReadUnknown
	case *c.LastRead == c.At || *c.LastRead == c.first.Start:
		return ReadUnknown
	case c.trail.Compare(*c.LastRead, c.first.Start) < 0:
		return ReadShort
	case c.trail.Compare(*c.LastRead, c.first.End) < 0:
		return ReadWithin
	}
	return ReadPast
}

// isDone reports whether no transaction after the one that ends there can have failed.
func (c *collector) isDone(end trail.Position, records int64) bool {
	switch {
	case c.Precision != report.AtGroup:
		return true
	case c.Reach == ReadPast && c.trail.Compare(end, *c.LastRead) <= 0:
		return false // the group is at least what was read
	case records >= groupRecords:
		return true
	}
	// It cannot fail on what it has not read. But if nothing that it read gives the error, that is no bound.
	if c.Statement != "" {
		return c.hasRead(c.named)
	}
	return c.hasRead(c.fitting)
}

// hasRead reports whether the text shows that Replicat got as far as a change of the list.
func (c *collector) hasRead(l candidateList) bool {
	return c.Reach >= ReadWithin && l.count > 0 && c.trail.Compare(l.candidates[0].Position, *c.LastRead) <= 0
}

func (c *collector) add(change trail.Change) {
	c.lostNames = c.lostNames || change.LostName()
	if !c.tables.matches(change.Table) {
		return
	}
	length, _ := c.lengths.find(change) // a column that cannot be found leaves all the changes candidates
	fits := c.fits(change, length)
	if !fits && c.Cause == report.DuplicateRow && c.Statement == "" && change.Type.IsUpdate() {
		c.OtherUpdates++
	}
	named := fits && c.Statement != "" && c.Statement == verb(change)
	if c.Precision == report.AtRecord {
		if named = change.Position == c.record; named {
			c.Pointed, c.Fitting = true, fits
		}
	}
	readLast := c.Reach >= ReadWithin && (change.Position == *c.LastRead || change.Last().Position == *c.LastRead)
	c.ofTable.add(change, length, readLast)
	if fits {
		c.fitting.add(change, length, readLast)
	}
	if named {
		c.named.add(change, length, readLast)
	}
}

func (l *candidateList) add(change trail.Change, length int, readLast bool) {
	tx := change.Transaction()
	if l.count++; l.count == 1 || l.last != tx.Start {
		l.transactions, l.last = l.transactions+1, tx.Start
	}
	if l.count <= maxCandidates {
		c := newCandidate(change, length)
		c.ReadLast = readLast
		l.candidates = append(l.candidates, c)
	}
}

func newCandidate(change trail.Change, length int) *Candidate {
	return &Candidate{Cursor: change.Cursor(), Length: length, transaction: change.Transaction().Clone()}
}

// fits reports whether a change is of a kind that gives the error.
func (c *collector) fits(change trail.Change, length int) bool {
	switch c.Cause {
	case report.MissingRow:
		return change.Type == trail.Delete || change.Type.IsUpdate()
	case report.DuplicateRow:
		// An update that keeps its key can still break another unique index.
		return change.Type == trail.Insert && c.Statement != "UPDATE" || change.Last().Type.IsKeyUpdate() || change.Type.IsUpdate() && c.Statement == "UPDATE"
	case report.ColumnLength:
		return length > 0
	}
	return change.Type != trail.LargeObject && change.Type != trail.RecordFragment
}

func verb(change trail.Change) string {
	switch {
	case change.Type == trail.Insert:
		return "INSERT"
	case change.Type == trail.Delete:
		return "DELETE"
	case change.Type.IsUpdate():
		return "UPDATE"
	}
	return ""
}

// choose takes the narrowest list that has a change, or says why there is none.
func (c *collector) choose() error {
	if !c.Pointed {
		c.Fitting = c.fitting.count > 0
	}
	for _, l := range []candidateList{c.named, c.fitting, c.ofTable} {
		if l.count > 0 {
			c.Candidates, c.Count, c.Transactions = l.candidates, l.count, l.transactions
			if c.Reach != ReadUnknown && !c.hasRead(l) {
				c.Reach = ReadShort
			}
			return nil
		}
	}
	switch {
	case c.Doubt != nil:
		return fmt.Errorf("cannot tell which change of %s failed: %w", c.Table, c.Doubt)
	case c.lostNames:
		return fmt.Errorf("cannot tell which change of %s failed: damage has taken the names of tables in the transaction at %s", c.Table, c.first.Start)
	case c.Precision == report.LastKnown:
		return nil
	case c.Precision == report.AtGroup:
		return fmt.Errorf("%w: neither the transaction at %s nor those that follow within %d records change %s", ErrOtherTrail, c.first.Start, groupRecords, c.Table)
	}
	return fmt.Errorf("%w: the transaction at %s does not change %s", ErrOtherTrail, c.first.Start, c.Table)
}

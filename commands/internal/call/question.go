package call

import (
	"fmt"
	"slices"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

// Kind says which of the session's rules hold for a question.
type Kind uint8

// The kinds of question.
const (
	ForReport  Kind = iota // is only looked at
	ForExport              // is acted on
	ForSQL                 // is run in a database
	ForUndo                // is run in a database, to take changes back
	ForBalance             // plans for the whole trail
	ForCompare             // has two trails
)

func (k Kind) writesSQL() bool { return k == ForSQL || k == ForUndo }

// Asking is what a question's line says about the changes that it means.
type Asking struct {
	Kind  Kind
	Scope syntax.Scope
	// Trails is the trails that the line names, or nil for the open one.
	Trails []*trail.Trail
	// Last is what the clause LAST counts, or nil for a question that does not take it.
	Last *trail.Unit
	// Limit is how much of its selection the command takes, such as "2 changes", or "" for all.
	Limit string
	// Whole says that the command widens what it takes to whole transactions.
	Whole bool
	// All is UNDO's word for the whole trail.
	All bool
	// Narrower is criteria of the command's own. It is compiled with the clauses and the session's filter, under Options.
	Narrower filter.Filter
	Options  filter.Options
}

// Question is a [Call] with the changes that it is about. It reads forward, and cannot reach the cursor.
type Question struct {
	*Call
	// Selections has one for each trail, and Selection is the first.
	Selections []trail.Selection
	Selection  trail.Selection
	// Clauses is what was typed, and Program the filter that they make with the session's.
	Clauses syntax.Clauses
	Program *filter.Program
}

// Ask makes the selection of a question from its line and the session. The command ends with [Call.Cover].
func (c *Call) Ask(a Asking) (*Question, error) {
	c.Answering = true
	clauses, err := a.Scope.Sort()
	if err != nil {
		return nil, err
	}
	if err := c.Script.CheckMistake(c.Command); err != nil {
		return nil, err
	}
	if err := c.Filter.Unambiguous(); err != nil {
		return nil, err
	}
	selections, err := c.sessionSelections(a, clauses)
	if err != nil {
		return nil, err
	}
	q := &Question{Call: c, Selections: selections, Clauses: clauses}
	if err := q.narrow(a); err != nil {
		return nil, err
	}
	q.Selection = q.Selections[0]
	c.ExpectPasses(1, q.Selections...)
	return q, nil
}

// Files returns every file that the question may read.
func (q *Question) Files() []string { return SourcePaths(q.Selections...) }

// sessionSelections decides where a question starts, before its clauses narrow it.
//
// A line with a clause or a path of its own ignores the cursor. Any other starts where OPEN, POS, BEGIN or SCANFORCSN
// put the cursor, if it is still there. If it has moved on, nobody can tell whether the whole trail is meant or the rest.
// A person gets the whole trail for a report, which does no harm, or if they have only read on from the trail's start.
// Otherwise the line is refused, and a line is offered for each meaning.
func (c *Call) sessionSelections(a Asking, clauses syntax.Clauses) ([]trail.Selection, error) {
	if a.Trails != nil {
		return allOf(a.Trails...), nil
	}
	if c.Trail == nil {
		return nil, ErrNotOpen
	}
	if a.Kind == ForUndo {
		if err := c.checkUndoHasScope(a, clauses); err != nil {
			return nil, err
		}
	}
	p, onTerminal := &c.place, c.Script == nil
	onlyReadFromFirst := p.start == nil && p.moved == byReading
	switch {
	case a.Scope.HasClauses() && a.Kind.writesSQL():
		return allOf(c.Trail), c.checkUnmixed(a, clauses)
	case a.Scope.HasClauses(), a.All:
		return allOf(c.Trail), nil
	case p.isAtStart():
		return []trail.Selection{{Trail: c.Trail, From: p.Cursor}}, c.Script.CheckSearch(c.Command)
	case onTerminal && (a.Kind == ForReport || onlyReadFromFirst):
		return allOf(c.Trail), nil
	}
	reason := fmt.Sprintf("the cursor has moved to %s, so say where %s is to start", p.Cursor.Position, c.Command)
	return nil, &Refusal{reason, c.linesFrom(a, c.Statement.String(), &p.Cursor, p.start, new(c.Trail.Start()))}
}

// checkUndoHasScope keeps UNDO from taking everything back unasked. A start set by POS or BEGIN is no scope,
// as it may be left over from browsing. Nor is FROM FIRST alone.
func (c *Call) checkUndoHasScope(a Asking, clauses syntax.Clauses) error {
	if a.All || a.Limit != "" || c.Filter.Active() {
		return nil
	}
	refusal := &Refusal{Reason: "say which changes UNDO is to revert, with TRANSACTION, CSN, TABLE, FROM, UNTIL, WHERE or LAST"}
	if !a.Scope.HasClauses() {
		refusal.Lines = c.linesFrom(a, c.Statement.String(), c.place.start)
		if c.isInCommitted() {
			refusal.Lines = slices.Insert(refusal.Lines, 0, c.Statement.String()+" TRANSACTION HERE")
		}
		return refusal
	}
	isFromFirst := clauses.From != nil && clauses.From.First
	if isFromFirst && clauses.Until == nil && len(a.Scope.Clauses) == 1 {
		return refusal
	}
	return nil
}

// isInCommitted reports whether the cursor has been moved into a transaction that has committed.
func (c *Call) isInCommitted() bool {
	at := c.place.Cursor.Position
	tx, err := transactionAt(c.Ctx, c.Trail, at)
	if err != nil || c.Script.CheckSearch(c.Command) != nil {
		return false
	}
	return tx.State() == trail.StateCommitted && c.Trail.Compare(tx.Start, at) <= 0
}

// checkUnmixed refuses SQL and UNDO with clauses that pick changes while a filter is on, or that ignore the
// session's start. The user may think that the filter is gone, or that the start still holds.
func (c *Call) checkUnmixed(a Asking, clauses syntax.Clauses) error {
	saysWhereToStart := clauses.NamesTransactions() || clauses.From != nil || a.All
	if !saysWhereToStart {
		if err := c.Script.CheckSearch(c.Command); err != nil {
			return err
		}
	}
	var inSession []string
	line := c.Statement.String()
	if clauses.Picks() && c.Filter.Active() {
		inSession = append(inSession, c.Filter.Describe())
		line = "FILTER CLEAR; " + line
	}
	lines := []string{line}
	if start := c.place.start; start != nil && !saysWhereToStart {
		inSession = append(inSession, fmt.Sprint("a start at ", start.Position))
		if c.endsBefore(clauses.Until, start.Position) {
			start = nil // not offered, as it would enclose nothing
		}
		lines = c.linesFrom(a, line, start, new(c.Trail.Start()))
	}
	if inSession == nil {
		return nil
	}
	return &Refusal{"SQL and UNDO do not mix clauses with the session, which has " + strings.Join(inSession, ", and "), lines}
}

func (c *Call) endsBefore(until *syntax.Point, start trail.Position) bool {
	if !isPosition(until) {
		return false
	}
	end, err := c.positionOf(until, c.Trail)
	return err == nil && c.Trail.Compare(end, start) < 0
}

// linesFrom returns a copy of the line for each point, with a FROM for that point added.
// It leaves out points that are nil or lie inside a record.
func (c *Call) linesFrom(a Asking, line string, points ...*trail.Cursor) (lines []string) {
	for _, at := range points {
		if at == nil {
			continue
		}
		from := at.Before().Position
		tx, err := transactionAt(c.Ctx, c.Trail, from)
		if d := trail.AsDamage(err); d != nil && d.Kind == trail.InsideRecord {
			continue
		}
		startsEarlier := tx != nil && c.Trail.HasFile(tx.Start.Seqno) && c.Trail.Compare(tx.Start, from) < 0
		if a.Kind.writesSQL() && startsEarlier {
			from = tx.Start // a script takes no part of a transaction
		}
		point := syntax.PositionPoint(from)
		switch isCursor := at == &c.place.Cursor; {
		case !isCursor && from == c.Trail.Start().Position:
			point = "FIRST"
		case isCursor && from == at.Position:
			point = "HERE"
		}
		if offer := line + " FROM " + point; !slices.Contains(lines, offer) {
			lines = append(lines, offer)
		}
	}
	return lines
}

// Refusal is a line that is not run, as it could mean several things.
type Refusal struct {
	Reason string
	// Lines is what can be typed instead, a line for each meaning.
	Lines []string
}

func (r *Refusal) Error() string { return r.Reason }

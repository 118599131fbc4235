package call

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/filter/where"
	"logdump/trail"
)

// narrow applies the clauses and the session's filter to the selections, and puts into words what they then cover.
func (q *Question) narrow(a Asking) error {
	if err := checkClauses(a, q.Clauses, len(q.Selections)); err != nil {
		return err
	}
	days := q.daysOf(TrailsOf(q.Selections...)...)
	conditions, err := q.conditionsOf(q.Clauses, days)
	if err != nil {
		return err
	}
	from, until, err := days.stretch(timeOf(q.Clauses.From), timeOf(q.Clauses.Until))
	if err != nil {
		return err
	}
	for i := range q.Selections {
		s := &q.Selections[i]
		s.Reach = reachOf(a.Kind)
		s.Earliest, s.Latest = from.At, until.End()
	}
	transaction, err := q.applyPositions(&q.Selections[0])
	if err != nil {
		return err
	}
	a.Options.OnlyShown = a.Kind == ForReport
	if q.Program, err = q.Compile(a.Options, q.Selections, a.Narrower, conditions); err != nil {
		return err
	}
	q.describe(a, transaction)
	typedEnd := q.Selections[0].Until
	if err := q.applyLast(a); err != nil {
		return err
	}
	if s := q.Selections[0]; q.NotesGoesBack && !s.IsFromStart() {
		q.goesBackAtStart = s.Trail.GoesBackAt(q.Ctx, s.From)
	}
	for _, s := range q.Selections {
		if err := s.Trail.CheckPlace(s.From.Seqno); err != nil {
			return err
		}
		s.Until = typedEnd // not the end that applyLast has set: the true last changes may be in a missing file
		q.RemarkOnMissingNext(s)
		q.CheckEnd(s)
	}
	s := &q.Selections[0]
	if len(q.Selections) == 1 { // COMPARE has a verdict on the ends of its two
		q.remarkOnEnd(*s)
	}
	if a.Kind == ForSQL || a.Kind == ForUndo {
		if err := q.checkAtHand(*s); err != nil {
			return err
		}
	}
	if a.Whole && a.Scope.HasClauses() {
		*s, err = s.InSeries()
	}
	return err
}

// checkAtHand refuses a script of times or CSNs that lie, in part, in files before the first or after the last.
func (q *Question) checkAtHand(s trail.Selection) error {
	if q.Program.ReachesPurged(q.Ctx, s) {
		return fmt.Errorf("%s; to take what is left, start after the first change that INFO shows, or at FIRST", purgedText(s.Trail))
	}
	if q.Clauses.Until == nil && q.Clauses.CSNs == nil { // it asks for all up to the end of the files
		return nil
	}
	if missing := s.MissingNext(); missing != nil {
		return fmt.Errorf("what was asked for may go on beyond the files here, as %s; to take what they hold, leave out that end", missing)
	}
	return nil
}

// reachOf says which files a question must read besides those that hold its selection.
func reachOf(kind Kind) trail.Reach {
	switch kind {
	case ForBalance:
		return trail.Everything // it plans for every table
	case ForSQL, ForUndo:
		return trail.Onward // later files may hold a transaction's second copy, or change the same rows
	}
	return trail.Window
}

func checkClauses(a Asking, c syntax.Clauses, trails int) error {
	hasPosition := c.Transaction != nil || isPosition(c.From) || isPosition(c.Until)
	switch {
	case c.Last != nil && a.Last == nil:
		return syntax.Errorf("LAST is for LIST, EXPORT, SAVE and TRANSACTIONS")
	case c.Transaction != nil && !isPosition(c.Transaction):
		return syntax.Errorf("TRANSACTION takes a position such as 1:5432, or HERE; CSN n takes the transactions of a CSN")
	case hasPosition && trails > 1:
		return syntax.Errorf("a position belongs to one trail, and this has several; use a time or a CSN")
	case c.Until != nil && c.Until.First:
		return syntax.Errorf("nothing lies before FIRST")
	}
	if c.From != nil && c.Until != nil && c.From.CSN != "" {
		if order, _ := c.From.CSN.Compare(c.Until.CSN); order > 0 {
			return fmt.Errorf("FROM CSN %s and UNTIL CSN %s enclose nothing", c.From.CSN, c.Until.CSN)
		}
	}
	return c.Last.Within(1, 1<<62)
}

func isPosition(p *syntax.Point) bool { return p != nil && p.Position != nil }

func timeOf(p *syntax.Point) *syntax.Time {
	if p == nil {
		return nil
	}
	return p.Time
}

// conditionsOf returns the clauses that are tests of a change, as a filter.
func (c *Call) conditionsOf(clauses syntax.Clauses, days *trailDays) (filter.Filter, error) {
	var all []filter.Condition
	if clauses.Tables != nil {
		var patterns []string
		for _, table := range clauses.Tables {
			patterns = append(patterns, table.Text)
		}
		all = append(all, filter.TableIs(patterns...))
	}
	if clauses.CSNs != nil {
		all = append(all, filter.CSNIs(filter.Equal, clauses.CSNs...))
	}
	if p := clauses.From; p != nil && p.CSN != "" {
		all = append(all, filter.CSNIs(filter.GreaterEqual, p.CSN))
	}
	if p := clauses.Until; p != nil && p.CSN != "" {
		all = append(all, filter.CSNIs(filter.LessEqual, p.CSN))
	}
	for _, text := range clauses.Conditions {
		compiled, err := where.Compile(text, c.whereEnvironment(days))
		if err != nil {
			return filter.Filter{}, err
		}
		all = append(all, compiled.Condition)
	}
	if all == nil {
		return filter.Filter{}, nil
	}
	return filter.Filter{Where: &filter.Where{Condition: filter.All(all...), IsClause: true}}, nil
}

// applyPositions narrows a selection by the clauses that name positions. It returns the transaction that TRANSACTION names, or nil.
func (q *Question) applyPositions(s *trail.Selection) (*trail.Transaction, error) {
	if isPosition(q.Clauses.From) {
		from, err := q.positionOf(q.Clauses.From, s.Trail)
		if err != nil {
			return nil, err
		}
		s.From = trail.At(from)
	}
	if isPosition(q.Clauses.Until) {
		until, err := q.positionOf(q.Clauses.Until, s.Trail)
		if err != nil {
			return nil, err
		}
		if q.Clauses.From != nil && s.Trail.Compare(until, s.From.Position) < 0 {
			return nil, fmt.Errorf("FROM %s and UNTIL %s enclose nothing", s.From.Position, until)
		}
		// Or the answer would stop short of it in silence, as in a copy that was taken too early.
		if err := s.Trail.CheckBoundary(q.Ctx, until); err != nil {
			return nil, fmt.Errorf("UNTIL %s is not the start of a record: %w", until, err)
		}
		s.Until = &until
	}
	if q.Clauses.Transaction == nil {
		return nil, nil
	}
	return q.applyTransaction(s)
}

// applyTransaction takes the transaction whole, also from files that are not open.
func (q *Question) applyTransaction(s *trail.Selection) (*trail.Transaction, error) {
	at, err := q.positionOf(q.Clauses.Transaction, s.Trail)
	if err != nil {
		return nil, err
	}
	if s.Trail, err = s.Trail.Whole(); err != nil {
		return nil, err
	}
	tx, err := transactionAt(q.Ctx, s.Trail, at)
	switch {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("there is no change at %s or after it", at)
	case err != nil:
		return nil, err
	case tx.Ending == trail.Hidden:
		q.incomplete = fmt.Errorf("damage at %s hides the end of the transaction; VERIFY says more", tx.End)
	}
	if !isPosition(q.Clauses.From) || s.Trail.Compare(s.From.Position, tx.Start) < 0 {
		s.From = trail.Between(tx.Start)
	}
	if s.Until == nil || s.Trail.Compare(tx.End, *s.Until) < 0 {
		s.Until = &tx.End
	}
	return tx, nil
}

func (c *Call) positionOf(p *syntax.Point, t *trail.Trail) (trail.Position, error) {
	if !p.Position.Here {
		return p.Position.In(0), checkFileOf(p.Position, t)
	}
	if t != c.Trail {
		return trail.Position{}, errors.New("HERE is the cursor in the open trail, and the line names another")
	}
	return c.place.Cursor.Position, c.Script.CheckSearch(c.Command)
}

// transactionAt returns the transaction of the first change at or after a position.
func transactionAt(ctx context.Context, t *trail.Trail, at trail.Position) (*trail.Transaction, error) {
	r := t.Reader(trail.WithoutProgress(ctx), trail.At(at))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	for {
		rec, err := r.Next()
		if err != nil {
			return nil, err
		}
		if rec.IsChange() {
			return rec.Transaction().Clone(), nil
		}
	}
}

func (q *Question) applyLast(a Asking) (err error) {
	if q.Clauses.Last != nil {
		q.Selections[0], err = q.Selections[0].Last(q.Ctx, q.Clauses.Last.Value, *a.Last)
	}
	return err
}

// describe puts into words what narrows the question, for the line on coverage.
func (q *Question) describe(a Asking, tx *trail.Transaction) {
	c, s := q.Clauses, q.Selections[0]
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if c.Last != nil {
		add("the last %d", c.Last.Value)
	}
	if tx != nil {
		add("the transaction at %s (%s)", tx.Start, q.identity(tx))
	}
	if c.Tables != nil {
		var names []string
		for _, table := range c.Tables {
			names = append(names, q.Program.TableNamed(table.Text))
		}
		add("TABLE %s", strings.Join(names, ", "))
	}
	if c.CSNs != nil {
		add("CSN %s", strings.Trim(fmt.Sprint(c.CSNs), "[]"))
	}
	for _, text := range c.Conditions {
		add("WHERE %s", text)
	}
	for _, f := range []filter.Filter{a.Narrower, q.Filter} {
		if described := f.Describe(); described != "" {
			add("%s", described)
		}
	}
	if tx != nil && q.Filter.Describe() != "" {
		q.Remark("the filter may leave out a part of the transaction")
	}
	if stretch := q.describeStretch(s, tx != nil); stretch != "" {
		add("%s", stretch)
	}
	if zones := q.describeZones(s); zones != "" {
		add("%s", zones)
	}
	if a.Limit != "" {
		add("the first %s", a.Limit)
	}
	switch {
	case a.Whole && a.Scope.HasClauses():
		add("widened to whole transactions")
	case a.Whole && parts != nil:
		add("widened to whole transactions within the open files")
	}
	q.covered = strings.Join(parts, ", ")
	q.NotesGoesBack = a.Kind == ForReport || a.Kind == ForBalance
	q.remarkOnFiles(a.Trails == nil || a.Kind == ForCompare)
}

func (q *Question) identity(tx *trail.Transaction) string {
	identity := q.Out.Clock.Seconds(tx.Time)
	if tx.CSN() != "" {
		identity = fmt.Sprintf("CSN %s, %s", tx.CSN(), identity)
	}
	if state := tx.State(); state != trail.StateCommitted {
		identity += ", " + string(state)
	}
	return identity
}

func (q *Question) describeStretch(s trail.Selection, ofTransaction bool) string {
	var ends []string
	sessionHasStart := s.Trail == q.Trail && q.place.start != nil
	picksFromAll := q.Clauses.Until != nil || q.Clauses.Tables != nil || q.Clauses.Conditions != nil
	mayMissPurged := picksFromAll && s.Trail.IsSeries() && s.From.Seqno > 0
	switch p := q.Clauses.From; {
	case p != nil && p.CSN != "":
		ends = append(ends, fmt.Sprint("from CSN ", p.CSN))
	case p != nil && p.Time != nil:
		ends = append(ends, "from "+q.Out.Clock.Seconds(s.Earliest))
	case isPosition(p), !s.IsFromStart() && !ofTransaction:
		ends = append(ends, fmt.Sprint("from ", s.From.Position))
	case p == nil && !ofTransaction && sessionHasStart: // which the question ignores, though the user may count on it
		ends = append(ends, fmt.Sprintf("from FIRST (not from %s)", q.place.start.Position))
	case p == nil && !ofTransaction && mayMissPurged:
		ends = append(ends, fmt.Sprintf("from file %d (the oldest here)", s.From.Seqno))
	}
	switch p := q.Clauses.Until; {
	case p == nil:
	case p.CSN != "":
		ends = append(ends, fmt.Sprint("until CSN ", p.CSN))
	case p.Time != nil:
		ends = append(ends, "until "+q.Out.Clock.Seconds(s.Latest))
	default:
		ends = append(ends, fmt.Sprint("until ", s.Until))
	}
	return strings.Join(ends, " ")
}

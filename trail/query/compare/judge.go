package compare

import (
	"logdump/trail"
	"logdump/trail/txn"
)

// This file says what kind of difference a transaction is that the join has taken alone.

// surveyOf makes a side's survey when it is first needed. A pump that filters, or
// whose trail is purged, calls only for that of the second trail.
func (j *join) surveyOf(i int) (_ *survey, err error) {
	s := j.sides[i]
	if s.survey == nil {
		s.survey, err = newSurvey(j.ctx, s.trail, func(id *txn.Identity) {
			key := id.Key()
			if _, counted := j.surplus[key]; counted || len(j.surplus) < maxSurplus {
				j.surplus[key] += surplusOf[i]
			}
		})
	}
	return s.survey, err
}

// find returns where a transaction first commits in all of a side's trail.
func (j *join) find(i int, id *txn.Identity) (start trail.Position, found bool, err error) {
	survey, err := j.surveyOf(i)
	if err != nil {
		return start, false, err
	}
	return survey.Find(id)
}

// judge starts by surveying the other side, so all that it calls may use that survey.
func (j *join) judge(i int, tx *committed) error {
	own, other := j.sides[i], j.sides[1-i]
	there, found, err := j.find(1-i, &tx.Identity)
	if err != nil {
		return err
	}
	if !found {
		return j.judgeLacking(i, tx)
	}
	own.hasMet, j.related = true, true
	if tx.Fate == txn.SecondCopy {
		return j.judgeSecondCopy(i, tx, &there)
	}

	inFirst, inSecond := there, tx.start
	if i == first {
		inFirst, inSecond = tx.start, there
		// The second trail's turn will compare the two, unless its copy has no selected change.
		if isJudgedThere, err := other.changes.hasAny(there); isJudgedThere || err != nil {
			return err
		}
	}
	j.notePair(inFirst, tx.time, true)
	_, err = j.compareChanges(inFirst, inSecond)
	return err
}

// judgeSecondCopy reports as many of a transaction's copies as one trail has more than the other.
func (j *join) judgeSecondCopy(i int, tx *committed, there *trail.Position) error {
	if _, err := j.surveyOf(i); err != nil { // which completes the surplus
		return err
	}
	if surplus, counted := j.surplus[tx.Key()]; counted {
		if surplus*surplusOf[i] <= 0 { // this trail has no more copies than the other
			return nil
		}
		j.surplus[tx.Key()] -= surplusOf[i]
	}
	d, _, err := j.describe(Repeated, i, tx.start)
	if err != nil {
		return err
	}
	d.RepeatedInFirst = i == first
	if there != nil {
		other, err := j.sides[1-i].changes.start(*there)
		if err != nil {
			return err
		}
		d.set(1-i, other)
	}
	return j.report(d)
}

// judgeLacking takes a transaction that the other trail does not have at all.
func (j *join) judgeLacking(i int, tx *committed) error {
	earlier, err := j.isEarlier(i, tx)
	if err != nil {
		return err
	}
	// What lies before the other trail's start may have been purged there. But a second trail that still has
	// its file 0 has started late. That is one difference, reported at the first transaction that it lacks.
	mayStartLate := i == first && j.sides[second].hasFileZero() && j.Differences[StartsLate] == 0
	if earlier && !mayStartLate {
		j.Earlier[i]++
		return nil
	}
	if err := j.checkRelated(); err != nil {
		return err
	}
	switch {
	case tx.Fate == txn.SecondCopy && i == first:
		return nil // its first copy is the one that is missing
	case tx.Fate == txn.SecondCopy:
		return j.judgeSecondCopy(i, tx, nil)
	case j.sides[1-i].survey.mayHide(tx.CSN):
		j.Undecided["damage lies where the other trail would have them"]++
		return nil
	}

	d, absent, err := j.describe([...]Kind{first: Missing, second: Extra}[i], i, tx.start)
	if err != nil {
		return err
	}
	if earlier && !d.ByAbsentTables {
		d.Kind = StartsLate
		j.Earlier[first]++
		return j.report(d)
	}
	for table, changes := range absent {
		j.AbsentTables[table] += changes
	}
	return j.report(d)
}

func (s *side) hasFileZero() bool {
	_, numbered := s.trail.Prefix()
	return numbered && s.trail.Start().Seqno == 0
}

// isEarlier reports whether a transaction that the other trail lacks lies before that trail's start.
func (j *join) isEarlier(i int, tx *committed) (bool, error) {
	own, start := j.sides[i], &j.sides[1-i].survey.first
	order, _ := tx.CSN.Compare(start.CSN)
	if i == second && order < 0 {
		return true, nil // the first trail is purged that far, even if tx comes late in the second
	}
	if own.hasMet {
		return false, nil
	}
	if order < 0 && tx.Fate == txn.Whole && !own.passesOver {
		return true, nil // had tx come after the other trail's first transaction, its fate would be Late
	}
	// The CSNs do not settle it, so go by where this trail has the other's first transaction.
	if !own.hasSoughtStart {
		at, found, err := j.find(i, start)
		if err != nil {
			return false, err
		}
		own.hasSoughtStart = true
		if found {
			own.otherStart = &at
		}
	}
	if own.otherStart != nil {
		return own.isBefore(tx.start, *own.otherStart), nil
	}
	return order < 0, nil
}

// checkRelated keeps two trails of different sources from being reported as all missing and extra.
func (j *join) checkRelated() error {
	if j.related {
		return nil
	}
	scan := trail.All(j.sides[second].trail).Scan(trail.NeedChanges)
	err := trail.Walk(trail.WithoutProgress(j.ctx), scan, func(c *trail.Chunk) (err error) {
		for i := range c.Parts {
			id := txn.IdentityOf(c.Parts[i].Transaction)
			if !c.Parts[i].Commits() || !id.CSN.Valid() {
				continue
			}
			_, j.related, err = j.find(first, &id)
			if err != nil {
				return err
			}
			if j.related {
				return trail.ErrStop
			}
		}
		return nil
	})
	if err == nil && !j.related {
		return ErrNothingInCommon
	}
	return err
}

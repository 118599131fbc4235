package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
	"logdump/trail/txn"
)

// Location is the position in another trail from which a reader gets all that it has yet to get, and nothing that it has had.
type Location struct {
	trail.Position
	// Source is the transaction that was looked for, and Found the one that the position is of.
	Source, Found *trail.Transaction
	// AtEnd says that the position is the byte after Found, since nothing whole follows Source.
	AtEnd bool
	// Exact is false where the other trail lacks Source.
	Exact bool
	// SourceIsBehind says that Source lies before the position that was asked for, as nothing whole follows that.
	SourceIsBehind bool
	// AtSecondCopy says that the position asked for is at a transaction that came before, which the answer passes over.
	AtSecondCopy bool
	// Lacking counts the transactions, from Source up to Found, that the other trail lacks.
	Lacking int64
	// StartsLate says that the position is the start of the source's file 0, so nothing was purged, and the other trail has earlier transactions.
	StartsLate bool

	// Skipped is the transactions just before the position that the open trail does not have.
	Skipped Stretch
	// Repeated is the second copies after the position, and Lost what restarts have lost there.
	Repeated, Lost Stretch
	// MayRepeat is late transactions after the position, from before the reader's time.
	// The open trail may have had them, in a file that is purged.
	MayRepeat Stretch
	// Damage is the first that a reader would meet from the position on, or nil.
	Damage *trail.Damage
	// DamageBefore lies between the last transaction that the reader has had and the position, or is nil.
	DamageBefore *trail.Damage
}

// Stretch counts transactions, and says from where on.
type Stretch struct {
	Transactions int64
	From         trail.Position
}

func (s *Stretch) add(at trail.Position) {
	if s.Transactions == 0 {
		s.From = at
	}
	s.Transactions++
}

// locator finds the one position that is right.
//
// A reader at a position of the source has had the transactions that commit before it, and is due
// the rest. In the other trail, the position must follow every copy of what it has had, and come
// before the first of what is due. Where those two orders cross, there is none. Transactions that
// only one trail has do not decide: a pump may have filtered them out.
//
// So the source is read first, to the end, as anything may come late. Then each transaction of the
// other trail is placed: by its CSN where that is enough, and else by a look into the source's account.
type locator struct {
	Location
	ctx           context.Context
	source, other *trail.Trail
	at            trail.Position
	wanted        txn.Identity // of Source

	// These are of the source.
	account *txn.Account
	had     txn.Span // the CSNs before the position
	due     txn.Span // and after it
	// damageAtPosition lies between the last transaction that the reader has had and the first that is due, or is nil.
	damageAtPosition *trail.Damage

	// These are of the other trail, and nil until one is met.
	lastHad, firstDue *trail.Transaction
	firstSkipped      *trail.Transaction // between lastHad and firstDue
	firstDamage       *trail.Damage
	damageAfterHad    *trail.Damage

	highest       format.ParsedCSN // of the other trail
	startsEarlier bool             // the other trail starts before Source
	// again is what the reader has had, and would get once more from firstDue on.
	again       Stretch
	againIsCopy bool // the first of those is a second copy
}

// Locate finds a position of one trail in another. It fails where no one position is right. Both should be Whole.
func Locate(ctx context.Context, source *trail.Trail, at trail.Position, other *trail.Trail) (*Location, error) {
	l := &locator{ctx: ctx, source: source, other: other, at: at, account: txn.NewAccountWithin(ctx, source)}
	// readSource comes first: it indexes the position's file, which spares chooseSource a walk through that.
	firstDue, err := l.readSource()
	if err != nil {
		return nil, err
	}
	if err := l.chooseSource(firstDue); err != nil {
		return nil, err
	}
	if err := skim(ctx, other, txn.NewAccountWithin(ctx, other), l.isFarOff, l.readOther); err != nil {
		return nil, err
	}
	if err := l.conclude(); err != nil || l.Exact {
		return &l.Location, err
	}
	return &l.Location, l.countLacking()
}

// countLacking counts the source's transactions from the one that was sought, for as long as they come before Found.
func (l *locator) countLacking() error {
	found := txn.IdentityOf(l.Found)
	scan := trail.Scan{Trail: l.source, From: trail.Between(l.Source.Start), Need: trail.NeedChanges}
	return trail.Walk(trail.WithoutProgress(l.ctx), scan, func(c *trail.Chunk) error {
		for i := range c.Parts {
			if part := &c.Parts[i]; part.Commits() {
				if id := txn.IdentityOf(part.Transaction); id == found || isBelow(found.CSN, id.CSN) {
					return trail.ErrStop
				}
				l.Lacking++
			}
		}
		return nil
	})
}

// readSource sets the spans had and due. It returns the first transaction that is due, unless damage comes before it.
func (l *locator) readSource() (firstDue *trail.Transaction, err error) {
	var damaged bool
	isOnOneSide := func(c *trail.Chunk, _ txn.Span) bool {
		return l.source.Compare(c.Parts[0].Start, l.at) >= 0 || l.source.Compare(c.Parts[len(c.Parts)-1].Start, l.at) < 0
	}
	err = skim(l.ctx, l.source, l.account, isOnOneSide, func(c *trail.Chunk, entries txn.Entries) error {
		for i := range c.Parts {
			part, e := &c.Parts[i], &entries[i]
			switch {
			case !part.Commits() || e.Fate == txn.SecondCopy:
			case l.source.Compare(part.Start, l.at) < 0:
				l.had.Include(e.CSN)
				l.damageAtPosition = nil
			default:
				l.due.Include(e.CSN)
				if firstDue == nil && !damaged {
					firstDue = part.Clone()
				}
			}
		}
		if firstDue == nil && !damaged {
			l.damageAtPosition = cmp.Or(c.Damage, l.damageAtPosition)
		}
		damaged = damaged || c.Damage != nil && l.source.Compare(c.Damage.Position, l.at) >= 0
		return nil
	})
	return firstDue, err
}

// chooseSource finds the transaction at the position. Where that is a second copy, the first that is due takes its place.
func (l *locator) chooseSource(firstDue *trail.Transaction) (err error) {
	if l.Source, l.AtEnd, err = transactionAt(l.ctx, l.source, l.at); err != nil {
		return err
	}
	l.wanted = txn.IdentityOf(l.Source)
	if !l.wanted.CSN.Valid() {
		return noCSNError(l.Source.Start.String())
	}
	standing, err := l.lookUp(&l.wanted)
	switch {
	case err != nil || l.AtEnd || standing != had:
		return err
	case l.Source.ID() == "":
		return fmt.Errorf("cannot tell: transactions on both sides of %s have CSN %s, and no id to tell them apart", l.at, l.Source.CSN())
	case firstDue == nil: // only second copies follow
		l.AtEnd = true
	default:
		l.Source, l.wanted = firstDue, txn.IdentityOf(firstDue)
	}
	l.AtSecondCopy = true
	return nil
}

// standing is what a transaction is to the reader.
type standing uint8

const (
	had     standing = iota // it commits before the reader's position in the source
	due                     // at that position or after it
	unknown                 // the source does not have it
)

func (l *locator) lookUp(id *txn.Identity) (standing, error) {
	start, found, err := l.account.Find(id)
	switch {
	case err != nil:
		return unknown, fmt.Errorf("cannot tell: %w", err)
	case !found:
		return unknown, nil
	case l.source.Compare(start, l.at) < 0:
		return had, nil
	}
	return due, nil
}

func isBelow(a, b format.ParsedCSN) bool {
	order, ok := a.Compare(b)
	return ok && order < 0
}

// isFarOff reports whether a chunk of the other trail lies so far from the position that its span of CSNs settles it: all had, or all due.
func (l *locator) isFarOff(_ *trail.Chunk, span txn.Span) bool {
	near := txn.Span{Low: l.wanted.CSN, High: l.wanted.CSN}
	near.Include(l.had.High)
	near.Include(l.due.Low)
	if l.firstDue == nil {
		return isBelow(span.High, near.Low)
	}
	return isBelow(near.High, span.Low)
}

func (l *locator) readOther(c *trail.Chunk, entries txn.Entries) error {
	lastHad := l.lastHad
	for i := range c.Parts {
		part, e := &c.Parts[i], &entries[i]
		counts := part.Commits() || part.Closes && e.Fate == txn.Lost
		if !counts || !e.CSN.Valid() {
			continue
		}
		standing, err := l.place(&e.Identity)
		switch {
		case err != nil:
			return err
		case e.Fate != txn.Lost:
			l.take(part.Transaction, e, standing)
		case standing != had:
			l.Lost.add(part.Start)
		}
	}
	if l.lastHad != lastHad { // it points into the chunk, and is cloned once here rather than in each take
		l.lastHad = l.lastHad.Clone()
	}
	if d := c.Damage; d != nil {
		l.firstDamage = cmp.Or(l.firstDamage, d)
		l.damageAfterHad = cmp.Or(l.damageAfterHad, d)
		if l.firstDue != nil {
			l.Damage = cmp.Or(l.Damage, d)
		}
	}
	return nil
}

// place says what a transaction of the other trail is to the reader.
// Where that makes no difference, it may call an unknown one had, or due.
func (l *locator) place(id *txn.Identity) (standing, error) {
	if *id == l.wanted && !l.AtEnd {
		return due, nil // even if the source has it only in part
	}
	readerAt := cmp.Or(l.had.High, l.wanted.CSN)
	if l.firstDue != nil {
		if isBelow(readerAt, id.CSN) {
			return due, nil
		}
		return l.lookUp(id)
	}
	// What the source does not have from before the reader's time is purged there, or was filtered out.
	isOld := isBelow(id.CSN, readerAt)
	if isOld && (!l.due.Low.Valid() || isBelow(id.CSN, l.due.Low)) {
		return had, nil
	}
	standing, err := l.lookUp(id)
	switch {
	case err != nil || standing != unknown:
		return standing, err
	case isOld:
		return had, nil
	case l.isBeyondSource(id.CSN):
		return due, nil
	}
	return unknown, nil
}

func (l *locator) isBeyondSource(csn format.ParsedCSN) bool {
	all := l.had
	all.Include(l.due.High)
	all.Include(l.wanted.CSN)
	return isBelow(all.High, csn)
}

// take notes a transaction that commits in the other trail.
func (l *locator) take(tx *trail.Transaction, e *txn.Entry, standing standing) {
	l.Exact = l.Exact || e.Identity == l.wanted
	if e.Fate == txn.Whole {
		l.highest = e.CSN
	}
	switch {
	case standing == had && l.firstDue == nil:
		l.lastHad, l.startsEarlier = tx, true
		l.Skipped, l.damageAfterHad = Stretch{}, nil
	case standing == had:
		l.lastHad = tx
		if l.again.Transactions == 0 {
			l.againIsCopy = e.Fate == txn.SecondCopy
		}
		l.again.add(tx.Start)
	case e.Fate == txn.SecondCopy && l.firstDue != nil:
		l.Repeated.add(tx.Start)
	case l.firstDue != nil:
		if standing == unknown && e.Fate == txn.Late {
			l.MayRepeat.add(tx.Start)
		}
	case standing == due:
		l.firstDue, l.DamageBefore = tx.Clone(), l.damageAfterHad
	default: // unknown, and before firstDue
		if l.Skipped.Transactions == 0 {
			l.firstSkipped = tx.Clone()
		}
		l.Skipped.add(tx.Start)
		l.startsEarlier = l.startsEarlier || !isBelow(l.wanted.CSN, e.CSN)
	}
}

func (l *locator) conclude() error {
	if l.again.Transactions > 0 {
		return l.crossingError()
	}
	if err := l.checkCovered(); err != nil {
		return err
	}
	if err := l.checkRepeatAtEnd(); err != nil {
		return err
	}
	if !l.AtEnd {
		l.Found, l.Position = l.firstDue, l.firstDue.Start
		if l.lastHad != nil {
			l.Skipped.From = l.lastHad.End
			l.StartsLate = l.source.Start().Seqno == 0 && !l.had.High.Valid()
		}
		if l.Skipped.Transactions > 0 && l.damageAtPosition != nil {
			return fmt.Errorf("cannot tell whether a reader is to start at %s or at %s, as damage may hide what lies between: %w", l.Skipped.From, l.Position, l.damageAtPosition)
		}
		return nil
	}
	// What the source lacks from here on may be what its end, or damage, hides. So nothing is skipped.
	switch {
	case l.Exact:
		l.Found, l.Position = l.lastHad, l.lastHad.End
	case l.Skipped.Transactions > 0:
		l.Found, l.Position = l.firstSkipped, l.firstSkipped.Start
	default:
		l.Found, l.Position = l.firstDue, l.firstDue.Start
	}
	l.SourceIsBehind, l.AtEnd = true, l.Exact
	l.Skipped, l.Damage = Stretch{}, l.damageAfterHad
	l.DamageBefore = nil
	return nil
}

// checkRepeatAtEnd fails where the position is the other trail's end, and more second copies are to come there.
func (l *locator) checkRepeatAtEnd() error {
	if l.firstDue != nil {
		return nil // copies after that one of what the reader has had are in again
	}
	inRepeat, err := txn.EndsInRepeat(l.ctx, l.other)
	if inRepeat {
		return fmt.Errorf("no position is right yet, as %s ends partway through a stretch that is being sent again; let its writer catch up", l.other.Name())
	}
	return err
}

// checkCovered fails where the other trail does not reach to both sides of the position.
func (l *locator) checkCovered() error {
	lacks := fmt.Sprintf("%s lacks the transaction with CSN %s", l.other.Name(), l.Source.CSN())
	switch {
	case l.Exact && l.firstDue == nil && isBelow(l.highest, l.had.High):
		return fmt.Errorf("%s lacks the last transactions before %s: it ends earlier", l.other.Name(), l.at)
	case l.Exact:
		return nil
	case l.firstDamage != nil:
		return fmt.Errorf("cannot tell: %s, but damage may hide it: %w", lacks, l.firstDamage)
	case l.startsEarlier && l.firstDue != nil:
		return l.checkRelated()
	case l.startsEarlier:
		return errors.New(lacks + ": it ends earlier")
	case l.firstDue != nil && l.Skipped.Transactions == 0:
		return errors.New(lacks + ": it starts later")
	}
	return fmt.Errorf("cannot tell: %s, and has %s that the open trail does not know", lacks, text.Count(l.Skipped.Transactions, "transaction"))
}

// checkRelated keeps an inexact answer from leading into the trail of another database, whose CSNs happen to fit.
func (l *locator) checkRelated() error {
	for _, neighbour := range []*trail.Transaction{l.lastHad, l.firstDue} {
		if neighbour == nil {
			continue
		}
		if standing, err := l.lookUp(new(txn.IdentityOf(neighbour))); err != nil || standing != unknown {
			return err
		}
	}
	return fmt.Errorf("%w around CSN %s", ErrNothingInCommon, l.Source.CSN())
}

func (l *locator) crossingError() error {
	verdict := "no one position is right, as the order differs in " + l.other.Name()
	if l.againIsCopy {
		verdict = fmt.Sprintf("cannot tell the position, as %s holds the transaction at %s more than once", l.other.Name(), l.again.From)
	}
	return fmt.Errorf("%s. A reader that starts at %s gets again %s that it has had. One that starts at %s loses what lies between the two and does not come again",
		verdict, l.firstDue.Start, text.Count(l.again.Transactions, "transaction"), l.lastHad.End)
}

// transactionAt returns the transaction that reading goes on with. Where the
// end or damage comes first, it returns the one that ends just before.
func transactionAt(ctx context.Context, t *trail.Trail, at trail.Position) (tx *trail.Transaction, atEnd bool, err error) {
	const forward, backward = false, true
	r := t.Reader(trail.WithoutProgress(ctx), trail.At(at))
	defer r.Close()
	r.Need = trail.NeedOutcomes
	tx, err = nearest(r, forward)
	damage := trail.AsDamage(err)
	switch {
	case err == io.EOF, damage != nil && damage.Kind != trail.InsideRecord: // look backwards, below
	case err != nil:
		return nil, false, err
	case !tx.HasStart:
		return nil, false, fmt.Errorf("%s lies inside a transaction whose start is missing", at)
	case t.Compare(tx.Start, at) < 0:
		return nil, false, insideError(at, tx)
	case tx.Ending != trail.Unfinished:
		return tx, false, nil
	}
	r.Seek(trail.At(at))
	tx, err = nearest(r, backward)
	switch {
	case err == io.EOF:
		return nil, false, fmt.Errorf("cannot tell: %s has no whole transaction next to %s", t.Name(), at)
	case err != nil:
		return nil, false, fmt.Errorf("cannot tell which transaction comes before %s: %w", at, err)
	case tx.Ending != trail.Commit:
		return nil, false, insideError(at, tx)
	}
	return tx, true, nil
}

func insideError(at trail.Position, tx *trail.Transaction) error {
	return fmt.Errorf("%s lies inside the transaction that starts at %s, and a reader must not start there", at, tx.Start)
}

// nearest returns the next transaction in that direction. It passes over what a restart abandoned, as a reader does.
func nearest(r *trail.Reader, reverse bool) (*trail.Transaction, error) {
	for {
		rec, err := r.Step(reverse)
		if err != nil {
			return nil, err
		}
		if rec.IsChange() && rec.Transaction().Ending != trail.Abandon {
			return rec.Transaction().Clone(), nil
		}
	}
}

package compare

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// shownChanges bounds the differing changes that are kept of one transaction.
const shownChanges = 5

// selects takes an update of two records once, by its first.
func selects(selector trail.Selector, rec *trail.Record) (bool, error) {
	if rec.Change().Record != rec {
		return false, nil
	}
	return selector.TakesChange(rec)
}

// changeReader reads the selected changes of one transaction again.
type changeReader struct {
	reader    *trail.Reader
	selector  trail.Selector
	decoder   *row.Decoder
	tx        *trail.Transaction // whose Records counts the changes read
	change    row.Change
	order     format.ByteOrder
	encrypted bool // or so the change's data seems
}

func newChangeReader(ctx context.Context, s trail.Selection, settings row.Settings) (*changeReader, error) {
	whole, err := s.Trail.Whole() // a transaction may reach into a file that was not named
	if err != nil {
		return nil, err
	}
	r := &changeReader{reader: whole.Reader(trail.WithoutProgress(ctx), s.From), selector: s.Selector(), decoder: row.NewDecoder(settings)}
	r.reader.Need = trail.NeedOutcomes
	return r, nil
}

// start goes to a transaction, and returns it.
func (r *changeReader) start(p trail.Position) (*trail.Transaction, error) {
	r.reader.Seek(trail.Between(p))
	rec, err := r.reader.Next()
	if err != nil {
		return nil, err
	}
	r.tx = rec.Transaction().Clone()
	r.tx.Records = 0
	r.reader.Seek(trail.Between(p))
	return r.tx, nil
}

// next returns nil after the transaction's last change.
func (r *changeReader) next() (*row.Change, error) {
	for r.reader.Cursor().After().Position != r.tx.End {
		rec, err := r.reader.Next()
		if err != nil {
			return nil, err
		}
		if taken, err := selects(r.selector, rec); err != nil {
			return nil, err
		} else if taken {
			r.tx.Records++
			r.order, r.encrypted = rec.Order(), rec.File().SeemsEncrypted()
			r.decoder.Decode(rec.Change(), &r.change)
			return &r.change, nil
		}
	}
	return nil, nil
}

func (r *changeReader) hasAny(p trail.Position) (bool, error) {
	if _, err := r.start(p); err != nil {
		return false, err
	}
	c, err := r.next()
	return c != nil, err
}

// summary returns a transaction with its tables, and calls each with the table of every change.
func (r *changeReader) summary(p trail.Position, each func(table string)) (tx *trail.Transaction, tables []string, err error) {
	if tx, err = r.start(p); err != nil {
		return nil, nil, err
	}
	c, err := r.next()
	for ; c != nil; c, err = r.next() {
		each(tableOf(c))
		tables = withTable(tables, c)
	}
	return tx, tables, err
}

func tableOf(c *row.Change) string {
	if c.Table == nil {
		return ""
	}
	return c.Table.Name
}

// withTable keeps a few more names than a line can show.
func withTable(tables []string, c *row.Change) []string {
	const most = 100
	if c.Name == "" || len(tables) == most || slices.Contains(tables, c.Name) {
		return tables
	}
	return append(tables, c.Name)
}

// compareChanges reads a transaction in both trails, and reports it if it differs.
func (j *join) compareChanges(first, second trail.Position) (err error) {
	d, a, b := &Difference{Kind: Different}, j.sides[0].changes, j.sides[1].changes
	if d.First, err = a.start(first); err != nil {
		return err
	}
	if d.Second, err = b.start(second); err != nil {
		return err
	}
	var absent int64
	var unknown string
	for aligned := true; ; {
		y, errSecond := b.next()
		x, err := j.nextOfFirst(y, d, &absent)
		if err = cmp.Or(err, errSecond); err != nil {
			return err
		}
		if x == nil && y == nil {
			break
		}
		difference, why := compareChange(x, y, a.order != b.order)
		if difference != nil && (a.encrypted || b.encrypted) {
			why = "their data seems to be encrypted"
		}
		if unknown = cmp.Or(unknown, why); why == "" && difference != nil && aligned && len(d.Changes) < shownChanges {
			// After a change that was lost or added, all the later ones would seem to differ.
			d.Changes, aligned = append(d.Changes, *difference), difference.sameRow
		}
	}
	switch d.ByAbsentTables = len(d.Changes) == 0; {
	case len(d.Changes) > 0:
	case unknown != "":
		j.Undecided[unknown]++
		return nil
	case absent == 0:
		j.byValue.Store(true)
		return nil
	}
	return j.report(d, nil)
}

// nextOfFirst passes over, and counts, the changes to tables that the second trail never has.
func (j *join) nextOfFirst(second *row.Change, d *Difference, absent *int64) (*row.Change, error) {
	for {
		c, err := j.sides[0].changes.next()
		if c == nil {
			return nil, err
		}
		if d.Tables = withTable(d.Tables, c); c.Table == nil || second != nil && tableOf(second) == c.Table.Name {
			return c, nil
		}
		survey, err := j.sides[1].needSurvey(j.ctx)
		if err != nil || survey.tables[c.Table.Name] {
			return c, err
		}
		*absent++
		j.AbsentTables[c.Table.Name]++
	}
}

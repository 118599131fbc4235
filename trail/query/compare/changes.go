package compare

import (
	"cmp"
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

const (
	// shownChanges bounds the differing changes that are kept of one transaction.
	shownChanges = 5
	// namedTables bounds Difference.Tables, at a few more names than a line can show.
	namedTables = 100
)

// changeReader reads the selected changes of one transaction again.
type changeReader struct {
	reader    *trail.Reader
	test      trail.Test
	decoder   *row.Decoder
	tx        *Copy // whose Changes counts those read
	change    row.Change
	order     format.ByteOrder // of the change's record
	encrypted bool             // the change's file seems to be
}

func newChangeReader(ctx context.Context, s trail.Selection, settings row.Settings) (*changeReader, error) {
	whole, err := s.Trail.Whole() // a transaction may reach into a file that was not named
	if err != nil {
		return nil, err
	}
	r := &changeReader{reader: whole.Reader(trail.WithoutProgress(ctx), s.From), test: s.NewTest(), decoder: row.NewDecoder(settings)}
	r.reader.Need = trail.NeedOutcomes
	return r, nil
}

// start goes to a transaction, and returns it.
func (r *changeReader) start(p trail.Position) (*Copy, error) {
	r.reader.Seek(trail.Between(p))
	rec, err := r.reader.Next()
	if err != nil {
		return nil, err
	}
	r.tx = &Copy{Transaction: rec.Transaction().Clone()}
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
		if !rec.StartsChange() {
			continue
		}
		taken, _, err := r.test(rec)
		if err != nil {
			return nil, err
		}
		if taken {
			r.tx.Changes++
			r.order, r.encrypted = rec.Order(), rec.File().SeemsEncrypted()
			r.decoder.Decode(rec.Change(), &r.change)
			return &r.change, nil
		}
	}
	return nil, nil
}

// hasAny reports whether the transaction at a position has a selected change.
func (r *changeReader) hasAny(p trail.Position) (bool, error) {
	if _, err := r.start(p); err != nil {
		return false, err
	}
	c, err := r.next()
	return c != nil, err
}

// describe reads a transaction that one side has alone. Of one that is Missing,
// it also counts the changes to tables that the second trail never has.
func (j *join) describe(kind Kind, i int, start trail.Position) (d *Difference, absent map[string]int64, err error) {
	r := j.sides[i].changes
	tx, err := r.start(start)
	if err != nil {
		return nil, nil, err
	}
	d = &Difference{Kind: kind, ByAbsentTables: kind == Missing}
	d.set(i, tx)
	absent = map[string]int64{}
	for {
		c, err := r.next()
		if c == nil {
			return d, absent, err
		}
		d.addTable(c)
		if kind == Missing && j.isAbsent(c) {
			absent[c.Table.Name]++
		} else {
			d.ByAbsentTables = false
		}
	}
}

// isAbsent reports whether the second trail never has a change's table. That trail must have been surveyed.
func (j *join) isAbsent(c *row.Change) bool {
	return c.Table != nil && !j.sides[second].survey.tables[c.Table.Name]
}

func (d *Difference) set(i int, tx *Copy) {
	if i == first {
		d.First = tx
	} else {
		d.Second = tx
	}
}

func (d *Difference) addTable(c *row.Change) {
	if c.Name != "" && len(d.Tables) < namedTables && !slices.Contains(d.Tables, c.Name) {
		d.Tables = append(d.Tables, c.Name)
	}
}

// compareChanges reads a transaction in both trails, and reports it if it differs.
func (j *join) compareChanges(inFirst, inSecond trail.Position) (equal bool, err error) {
	a, b := j.sides[first].changes, j.sides[second].changes
	d := &Difference{Kind: Different}
	if d.First, err = a.start(inFirst); err != nil {
		return false, err
	}
	if d.Second, err = b.start(inSecond); err != nil {
		return false, err
	}
	var unknown string // the first reason why two changes could not be compared
	aligned := true    // after a change that was lost or added, all the later ones would seem to differ
	for {
		y, err := b.next()
		if err != nil {
			return false, err
		}
		x, err := j.nextOfFirst(y, d)
		if err != nil {
			return false, err
		}
		if x == nil && y == nil {
			break
		}
		difference, why := compareChange(x, y, a.order != b.order)
		if difference != nil && (a.encrypted || b.encrypted) {
			why = "their data seems to be encrypted"
		}
		switch {
		case why != "":
			unknown = cmp.Or(unknown, why)
		case difference != nil && aligned && len(d.Changes) < shownChanges:
			d.Changes = append(d.Changes, *difference)
			aligned = difference.sameRow
		}
	}
	switch {
	case len(d.Changes) > 0:
		d.ByAbsentTables = false
	case unknown != "":
		j.Undecided[unknown]++
		return false, nil
	case !d.ByAbsentTables:
		return true, nil
	}
	return false, j.report(d)
}

// nextOfFirst returns the first trail's change to compare with inSecond.
// It passes over, and counts, the changes to tables that the second trail never has.
func (j *join) nextOfFirst(inSecond *row.Change, d *Difference) (*row.Change, error) {
	for {
		c, err := j.sides[first].changes.next()
		if c == nil {
			return nil, err
		}
		d.addTable(c)
		isPaired := inSecond != nil && inSecond.Table != nil && inSecond.Name == c.Name
		if c.Table == nil || isPaired {
			return c, nil
		}
		if _, err := j.surveyOf(second); err != nil {
			return nil, err
		}
		if !j.isAbsent(c) {
			return c, nil
		}
		d.ByAbsentTables = true
		j.AbsentTables[c.Table.Name]++
	}
}

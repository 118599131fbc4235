package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg/report"
)

// Search says how a candidate was looked for, where the messages give no position.
type Search struct {
	From  trail.Position
	Start Start
	// Exact says that the candidate has the very length that was reported, or is DDL on an object that the message names.
	Exact bool
	// PassedOver is an earlier change that would fit too, though not exactly, or nil.
	PassedOver *trail.Position
}

// Start says why a search began where it did.
type Start string

// The starts.
const (
	AtCursor       Start = "the cursor"
	AtLastPosition Start = "the last position in the text"
	AtFileStart    Start = "the start of the last file read"
	AtOldestFile   Start = "the oldest file left"
)

// needsSearch reports whether the error says what to look for, but not where.
func needsSearch(a *report.Abend) bool {
	return a.Precision <= report.LastKnown && (a.Cause == report.ColumnLength || a.Cause == report.ColumnIndex || a.Cause == report.DDL)
}

// matches holds the first change of a stretch that fits, and the first that fits exactly.
type matches struct {
	first, exact *Candidate
	// unknown says why a change of the table could not be looked at.
	unknown error
}

func (j *job) search(ctx context.Context, cursor trail.Cursor) error {
	from, start, err := j.searchStart(ctx, cursor)
	if err == nil {
		err = j.searchFrom(ctx, from, start)
	}
	// The last record read may lie past the one that failed.
	if file := trail.At(trail.Position{Seqno: from.Seqno}); err == nil && j.Count == 0 && j.LastRead != nil && from.RBA > 0 {
		err = j.searchFrom(ctx, file, AtFileStart)
	}
	return err
}

func (j *job) searchStart(ctx context.Context, cursor trail.Cursor) (trail.Cursor, Start, error) {
	if j.Precision == report.Nowhere {
		return cursor.Before(), AtCursor, nil
	} else if start := j.trail.Start(); j.trail.Compare(j.At, start.Position) < 0 {
		return start, AtOldestFile, nil // the text's last position may be days old
	}
	tx, _, err := j.transactionAt(ctx, j.At)
	switch {
	case errors.Is(err, errPastEnd) || trail.AsDamage(err) != nil || err == nil && j.trail.Compare(tx.Start, j.At) >= 0:
		return trail.At(j.At), AtLastPosition, nil
	case err != nil:
		return cursor, AtCursor, err
	}
	return tx.Cursor(), AtLastPosition, nil
}

func (j *job) searchFrom(ctx context.Context, from trail.Cursor, start Start) error {
	j.Search, j.Doubt = &Search{From: from.Position, Start: start}, nil
	var all matches
	var damage *trail.Damage
	scan := trail.Scan{Trail: j.trail, From: from, Need: trail.NeedOutcomes}
	err := trail.Run(ctx, scan, j.newSearcher, func(c *trail.Chunk, m *matches) error {
		all = matches{cmp.Or(all.first, m.first), m.exact, cmp.Or(all.unknown, m.unknown)}
		if all.exact != nil {
			return trail.ErrStop
		}
		damage = cmp.Or(damage, c.Damage)
		return nil
	})
	found := cmp.Or(all.exact, all.first)
	switch j.Doubt = damage; {
	case err != nil:
		return err
	case found == nil && all.unknown != nil:
		return fmt.Errorf("cannot look for a long %s: %w", j.Column, all.unknown)
	case found == nil:
		return nil
	case found != all.first:
		j.Search.PassedOver = &all.first.Position
	}
	j.Candidates, j.Count, j.Transactions, j.Search.Exact = []*Candidate{found}, 1, 1, all.exact != nil
	return nil
}

func (j *job) newSearcher() trail.Work[matches] {
	tables, lengths := j.newTableMatcher(), j.newLengthFinder()
	return func(c *trail.Chunk, m *matches) error {
		*m = matches{}
		for change := range c.Changes() {
			if !tables.matches(change.Table) || change.Transaction().Ending == trail.Abandon {
				continue
			}
			length, err := lengths.find(change)
			fits, exact := length > 0, lengths.isReported(length)
			switch j.Cause {
			case report.ColumnIndex:
				fits = highestColumn(change.Record) >= j.Limit || highestColumn(change.Last()) >= j.Limit
				exact = fits
			case report.DDL:
				fits = change.Type == trail.DDL
				exact = fits && j.namesObject(change.Record)
			}
			if m.unknown = cmp.Or(m.unknown, err); fits && m.first == nil {
				m.first = newCandidate(change, length)
			}
			if exact {
				if m.exact = m.first; m.first.Position != change.Position {
					m.exact = newCandidate(change, length)
				}
				break
			}
		}
		return nil
	}
}

func highestColumn(rec *trail.Record) int {
	highest, err := rec.HighestColumn()
	if err != nil {
		return -1
	}
	return highest
}

// namesObject reports whether the message quotes the object of a DDL record. Its schema may have been mapped.
func (j *job) namesObject(rec *trail.Record) bool {
	tags, _ := rec.DDL() // with no tags there is no object
	object := string(tags.Get(format.TagObject))
	_, statement, _ := strings.Cut(j.Said[len(j.Said)-1].Text, " SQL ")
	for word := range strings.FieldsFuncSeq(statement, func(r rune) bool { return strings.ContainsRune(` ."(),;]`+"`", r) }) {
		if strings.EqualFold(word, object) {
			return true
		}
	}
	return false
}

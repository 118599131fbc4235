package save

import (
	"context"
	"fmt"

	"logdump/trail"
	"logdump/trail/whole"
	"logdump/trail/write/mask"
)

// Unit is what a Limit counts.
type Unit uint8

// The units. An update that is written as two records is one change.
const (
	Records Unit = iota
	Changes
	Bytes
)

// Limit ends a save with the record that reaches it. The zero value is none.
type Limit struct {
	N    int64
	Unit Unit
}

// Options says what to save, and how.
type Options struct {
	trail.Selection
	// NewSideSelector, if set, gives the filter for the records that are tested outside the main pass.
	// The main one may then pass the pieces of large values that it cannot test: they go with their row.
	NewSideSelector func() trail.Selector
	Limit           Limit
	// Whole takes every change of each transaction that has a match, even past the Limit.
	Whole bool
	// Extend starts with what the target's name holds now.
	Extend bool
	// TransInd and Time, if set, overwrite that field in every change.
	TransInd *trail.TransInd
	Time     *trail.Timestamp
	// Mask, if set, replaces all that is not to be shared.
	Mask *mask.Mask
}

// Outcome is what a save did.
type Outcome struct {
	// Records does not count the header and the definitions that were added.
	Records, Changes, Bytes int64
	// Partial counts the transactions of which some changes were saved, but not all.
	Partial int64
	// Abandoned changes were left out, since the new file would not show that they are.
	Abandoned int64
	// Doubtful changes have a definition that damage may have replaced. The new file shows that too.
	Doubtful int64
	// Unfinished is the record at the end that is still being written, or nil.
	Unfinished *trail.Damage
	Masked     mask.Tally
}

// job is a running save. Its workers pick and mask; it writes.
type job struct {
	Options
	Outcome
	ctx    context.Context
	writer *trail.Writer
	whole  *whole.Selection
	later  laterDefinitions
	// These are for this goroutine.
	picker *picker
	side   trail.Selector

	tx transaction
	// unended is the start of the transaction that the new file leaves open, or nil.
	unended *trail.Position
	full    bool // the limit is reached
}

// Save copies the selected records to a trail that opens on its own. It fails at damage.
func Save(ctx context.Context, target Target, o Options) (*Outcome, error) {
	j := &job{Options: o, ctx: ctx, later: laterDefinitions{ctx: ctx, trail: o.Trail}}
	if err := j.startFile(target); err != nil {
		return nil, err
	}
	if err := j.prepare(); err != nil {
		return nil, err
	}
	need := trail.NeedChanges
	if j.mayDropAbandoned() {
		need = trail.NeedOutcomes
	}
	if err := trail.Run(ctx, j.Scan(need), j.newWorker, j.merge); err != nil {
		return nil, err
	}
	j.endTransaction(false)
	if j.Doubtful = j.writer.Doubtful(); j.Mask != nil && j.Changes > 0 {
		if err := j.Mask.CheckKept(&j.Masked); err != nil {
			return nil, err
		}
	}
	return &j.Outcome, j.writer.Close()
}

func (j *job) startFile(target Target) (err error) {
	if j.Extend {
		if err := target.checkExtendable(j.Trail); err != nil {
			return err
		}
	}
	if j.writer, err = target.newWriter(); err != nil {
		return err
	}
	if j.Mask != nil {
		j.writer.Rewriter = j.Mask.NewMasker()
	}
	if j.Extend {
		if err := target.copyExisting(j.ctx, j.writer); err != nil {
			return fmt.Errorf("cannot extend the file: %w", err)
		}
	}
	return nil
}

// prepare finds where to start, and what to select.
func (j *job) prepare() (err error) {
	side := j.Selection
	if j.NewSideSelector != nil {
		side.NewSelector = j.NewSideSelector
	}
	if j.Whole {
		if j.whole, err = whole.Select(j.ctx, side); err != nil {
			return err
		}
		j.From = j.whole.From
	}
	r := j.Trail.Reader(trail.WithoutProgress(j.ctx), j.From)
	defer r.Close()
	f, err := r.File()
	if err != nil {
		return err
	}
	j.writer.SpareHeader, j.writer.TransInd, j.writer.Time = f.Header, j.TransInd, j.Time
	j.picker, j.side = j.newPicker(), side.Selector()
	return nil
}

func (j *job) newWorker() trail.Work[picks] {
	if j.Limit.N > 0 { // the merge picks, so that the filter's notes count nothing past the limit
		return func(*trail.Chunk, *picks) error { return nil }
	}
	return j.newPicker().pickAll
}

func (j *job) merge(c *trail.Chunk, result *picks) error {
	if j.Limit.N > 0 {
		if err := j.picker.each(c, result, j.take); err != nil {
			return err
		}
	} else if complete, err := result.each(c, j.take); !complete {
		return err
	}
	switch d := c.Damage; {
	case j.full && d != nil && !j.Whole:
		return trail.ErrStop
	case d != nil && d.Kind == trail.Unreadable: // SALVAGE fails there too
		return fmt.Errorf("%w; nothing was saved", d)
	case d != nil:
		return fmt.Errorf("%w; nothing was saved, and SALVAGE copies what is whole", d)
	case !j.full:
		j.Unfinished = c.Unfinished
	}
	return nil
}

// take is called with every record, picked or not. Past the limit it goes on
// only to see how the last transaction ends.
func (j *job) take(rec *trail.Record, p pick) (err error) {
	if rec.IsChange() {
		err = j.takeChange(rec, p)
	} else {
		err = j.takeOther(rec, p)
	}
	if err == nil && j.full && (!j.tx.saved || !j.Whole && j.side == nil) {
		return trail.ErrStop
	}
	return err
}

func (j *job) takeOther(rec *trail.Record, p pick) error {
	// A file has one header, so that of a later file is neither saved nor counted.
	saved := p.taken && !j.full && (rec.Type != trail.FileHeader || j.writer.Size() == 0)
	if rec.Type == trail.RestartAbend {
		if j.endTransaction(false); saved {
			j.unended = nil
		}
	}
	if !saved {
		return nil
	}
	return j.write(rec, p, false)
}

func (j *job) write(rec *trail.Record, p pick, begin bool) error {
	j.Records++
	j.Bytes += int64(rec.Len())
	if rec.IsChange() && rec.Change().Last() == rec {
		j.Changes++
	}
	if j.Limit.N > 0 {
		j.full = [...]int64{Records: j.Records, Changes: j.Changes, Bytes: j.Bytes}[j.Limit.Unit] >= j.Limit.N
	}
	if j.Mask != nil {
		j.Masked.Add(p.outcome)
	}
	return j.writer.Copy(rec, trail.Edit{Bytes: p.masked, Begin: begin, Certain: j.later.confirm(rec)})
}

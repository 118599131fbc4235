package write

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

func saveCommands() []call.Command {
	return []call.Command{{
		Names: "SAVE", Run: call.With(runSave), Role: call.Answers, Takes: call.Paths,
		Usage:   []string{"SAVE path [! | TRUNCATE | APPEND] [n RECORDS | n BYTES]", "  [TRANSIND FIRST|MIDDLE|END|ONLY|n] [COMMITTS n]"},
		Summary: "copies the records that pass the filter, from the cursor on, to a trail that opens on its own", Example: "SAVE zz000000 10 RECORDS",
		Help: "It adds the file header and the definitions that they need. Those that it adds do not count as records, and those that it meets do. An existing file is refused unless it is to be replaced or extended; " +
			"a script's later SAVEs extend the file that its first one made. TRANSIND and COMMITTS overwrite that field in every change.",
	}}
}

type saveArgs struct {
	Path     syntax.Path    `parser:"@@"`
	Replace  bool           `parser:"( @('!' | 'TRUNCATE')"`
	Append   bool           `parser:"| @'APPEND'"`
	Place    syntax.Keyword `parser:"| 'TRANSIND' ( @('FIRST' | 'MIDDLE' | 'END' | 'ONLY')"`
	TransInd *syntax.Number `parser:"  | @@ )"`
	CommitTS *syntax.Number `parser:"| 'COMMITTS' @@"`
	Refused  syntax.Keyword `parser:"| @('OLDFORMAT' | 'COMMENT' | 'EXT' | 'MEGABYTES')"`
	Ignored  *syntax.Rest   `parser:"  @@?"`
	Limits   []saveLimit    `parser:"| ',' | 'NOCOMMENT' | 'NEWFORMAT' | @@ )*"`
}

type saveLimit struct {
	N     syntax.Number `parser:"@@"`
	Bytes bool          `parser:"( 'RECORD' | 'RECORDS' | @('BYTE' | 'BYTES') )"`
}

func (a *saveArgs) check() error {
	switch {
	case a.Refused == "OLDFORMAT":
		return errors.New("OLDFORMAT " + call.OldFormat)
	case a.Refused == "COMMENT":
		return errors.New("COMMENT " + call.NoComments)
	case a.Refused != "":
		return fmt.Errorf("%s %s", a.Refused, call.NonStopOnly)
	case a.Replace && a.Append:
		return syntax.Errorf(`"APPEND" keeps the file that ! or TRUNCATE would replace`)
	case len(a.Limits) > 1:
		return syntax.Errorf(`"%d" is a second limit`, a.Limits[1].N.Value)
	case len(a.Limits) == 1 && a.Limits[0].N.Value == 0:
		return syntax.Errorf(`"0" leaves nothing to save`)
	}
	return cmp.Or(a.TransInd.Within(0, int64(trail.Only)), call.CheckTimestamp(a.CommitTS))
}

// newWriter starts a trail file whose Seqno follows its name.
func newWriter(file *os.File, path string) *trail.Writer {
	w := trail.NewWriter(file)
	if seqno, ok := trail.SeqnoOf(path); ok {
		w.Seqno = &seqno
	}
	return w
}

func runSave(c *call.Call, args *saveArgs) error {
	if err := args.check(); err != nil {
		return err
	}
	sources, err := c.Sources(nil, c.Cursor.After())
	if err != nil {
		return err
	}
	path, err := call.TargetPath(args.Path)
	if err != nil {
		return err
	}
	job := saveJob{Call: c, args: args, records: math.MaxInt64, bytes: math.MaxInt64}
	for _, limit := range args.Limits {
		if limit.Bytes {
			job.bytes = limit.N.Value
		} else {
			job.records = limit.N.Value
		}
	}
	info, err := os.Stat(path)
	extend := err == nil && !args.Replace && (args.Append || c.Script.HasSaved(path))
	err = c.WriteFile(call.Target{Path: path, Replace: args.Replace || extend, Sources: call.SourcePaths(sources...)}, func(file *os.File) error {
		job.writer = newWriter(file, path)
		if extend && info.Size() > 0 {
			if err := job.copyExisting(path); err != nil {
				return fmt.Errorf("cannot extend the file: %w", err)
			}
		}
		return job.run()
	})
	if err != nil {
		return err
	}
	c.Script.AddSaved(path)
	noteDoubtful(c, job.writer.Doubtful())
	if job.saved == 0 {
		c.Note("no record from %s on was there to save", c.Cursor.After().Position)
	}
	c.Reply("Saved %d records to %s ", job.saved, path)
	if job.parts.partial > 0 {
		c.Note("%s saved only in part", text.Count(job.parts.partial, "transaction"))
	}
	return nil
}

type saveJob struct {
	*call.Call
	args           *saveArgs
	writer         *trail.Writer
	records, bytes int64 // left to save
	saved          int64
	parts          partCounter
}

func (j *saveJob) copyExisting(path string) error {
	if name := trail.CompressorOf(path); name != "" {
		return fmt.Errorf("%s is compressed with %s; unpack it first, or save to another file", path, name)
	}
	t, err := trail.Open(j.Ctx, path)
	if err != nil {
		return err
	}
	r := t.Reader(trail.WithoutProgress(j.Ctx), t.Start())
	defer r.Close()
	if err := r.Walk(j.writer.Copy, func(d *trail.Damage) error { return d }); err != nil || r.Unfinished() == nil {
		return err
	}
	return r.Unfinished()
}

func (j *saveJob) run() error {
	f, err := j.CurrentFile()
	if err != nil {
		return err
	}
	r := j.SecondReader(j.Cursor.After())
	if j.Filter.Active() {
		r.Need = trail.NeedOutcomes
	}
	selector, err := j.Selector()
	if err != nil {
		return err
	}
	j.writer.SpareHeader = f.Header
	j.overwriteFields()
	err = r.Walk(func(rec *trail.Record) error {
		// A file has one header, so that of a later file is neither saved nor counted.
		taken, err := selector.Takes(rec)
		j.parts.add(rec, taken)
		if !taken || rec.Type == trail.FileHeader && j.writer.Size() > 0 {
			return err
		}
		j.saved++
		j.bytes -= int64(rec.Len())
		if err := j.writer.Copy(rec); err != nil || j.saved < j.records && j.bytes > 0 {
			return err
		}
		return trail.ErrStop
	}, func(d *trail.Damage) error {
		if d.Kind == trail.InsideRecord {
			return d
		}
		return fmt.Errorf("%w; nothing was saved, and SALVAGE copies what is whole", d)
	})
	if err != nil && err != trail.ErrStop {
		return err
	}
	j.parts.end(false)
	if err == nil {
		j.NoteUnfinished(r.Unfinished())
	}
	return j.writer.Close()
}

func (j *saveJob) overwriteFields() {
	places := map[syntax.Keyword]trail.TransInd{"FIRST": trail.First, "MIDDLE": trail.Middle, "END": trail.Last, "ONLY": trail.Only}
	if place, ok := places[j.args.Place]; ok {
		j.writer.TransInd = &place
	} else if j.args.TransInd != nil {
		j.writer.TransInd = new(trail.TransInd(j.args.TransInd.Value))
	}
	if j.args.CommitTS != nil {
		j.writer.Time = new(trail.Timestamp(j.args.CommitTS.Value))
	}
}

// partCounter counts the transactions of which some changes were saved, but not all.
type partCounter struct {
	partial      int64
	saved, whole bool
}

func (c *partCounter) add(rec *trail.Record, saved bool) {
	if !rec.Type.IsChange() {
		return
	}
	if rec.Begins() {
		c.end(false)
		c.whole = true
	}
	c.saved, c.whole = c.saved || saved, c.whole && saved
	if rec.Ends() {
		c.end(true)
	}
}

func (c *partCounter) end(committed bool) {
	if c.saved && (!c.whole || !committed) {
		c.partial++
	}
	c.saved, c.whole = false, false
}

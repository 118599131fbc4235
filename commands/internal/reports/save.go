package reports

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/mask"
	"logdump/trail/write/save"
)

func saveCommand() call.Command {
	return call.Command{
		Names: "SAVE", Run: call.Browsing(runSave), Role: call.Answers, Takes: call.Paths | call.Clauses,
		Usage: []string{
			"SAVE path [clause ...] [! | TRUNCATE | APPEND] [WHOLE]",
			"  [n RECORDS | n CHANGES | n BYTES] [MASK [KEEP (column [, column]...)]]",
			"  [TRANSIND FIRST|MIDDLE|END|ONLY|n] [COMMITTS n]",
		},
		Summary: "copies records to a trail that opens on its own", Example: "SAVE piece CSN 7401049 MASK",
		Help: "With a clause it takes those changes; with none, the records that pass the filter, from the cursor on. " +
			"MASK replaces every value. TRANSIND and COMMITTS overwrite that field. " +
			"A script's later SAVEs extend the file, unless either masks.",
	}
}

type saveArgs struct {
	Path     syntax.Path    `parser:"'TO'? @@"`
	Replace  bool           `parser:"( @('!' | 'TRUNCATE')"`
	Append   bool           `parser:"| @'APPEND'"`
	Whole    bool           `parser:"| @'WHOLE'"`
	Mask     bool           `parser:"| @'MASK'"`
	Keep     []syntax.Name  `parser:"| 'KEEP' ( '(' @@ ( ',' @@ )* ')' | @@ ( ',' @@ )* )"`
	Place    syntax.Keyword `parser:"| 'TRANSIND' ( @('FIRST' | 'MIDDLE' | 'END' | 'ONLY')"`
	TransInd *syntax.Number `parser:"  | @@ )"`
	CommitTS *syntax.Number `parser:"| 'COMMITTS' @@"`
	Refused  syntax.Keyword `parser:"| @('OLDFORMAT' | 'COMMENT' | 'EXT' | 'MEGABYTES')"`
	Ignored  *syntax.Rest   `parser:"  @@?"` // whatever follows a refused word
	syntax.Scope
	Limits []saveLimit `parser:"| ',' | 'NOCOMMENT' | 'NEWFORMAT' | @@ )*"`
}

type saveLimit struct {
	N    syntax.Number  `parser:"@@"`
	Unit syntax.Keyword `parser:"@('RECORD' | 'RECORDS' | 'CHANGE' | 'CHANGES' | 'BYTE' | 'BYTES')"`
}

func (a *saveArgs) check() error {
	switch {
	case a.Refused == "OLDFORMAT":
		return errors.New("OLDFORMAT " + call.OldFormat)
	case a.Refused == "COMMENT":
		return errors.New("COMMENT " + call.NoComments)
	case a.Refused != "":
		return fmt.Errorf("%s %s", a.Refused, call.NonStopOnly)
	case strings.EqualFold(a.Path.Value, "MASK") && !a.Mask:
		return syntax.Errorf("that would write real data to a file named %s; type SAVE path MASK, or ./%[1]s for such a file", a.Path.Value)
	case a.Replace && a.Append:
		return syntax.Errorf(`"APPEND" keeps the file that ! or TRUNCATE would replace`)
	case a.Mask && a.Append:
		return syntax.Errorf(`"APPEND" cannot go with MASK: what the file holds would not be masked, or under another key; save it all in one command`)
	case a.Keep != nil && !a.Mask:
		return syntax.Errorf(`"KEEP" names the columns that MASK leaves alone; type MASK KEEP (...)`)
	case len(a.Limits) > 1:
		return syntax.Errorf(`"%d" is a second limit`, a.Limits[1].N.Value)
	case len(a.Limits) == 1 && a.Limits[0].N.Value == 0:
		return syntax.Errorf(`"0" leaves nothing to save`)
	}
	if err := a.TransInd.Within(0, int64(trail.Only)); err != nil {
		return err
	}
	return call.CheckTimestamp(a.CommitTS)
}

func (a *saveArgs) kept() (columns []string) {
	for _, name := range a.Keep {
		columns = append(columns, name.Typed)
	}
	return columns
}

func (a *saveArgs) options(c *call.Call, source trail.Selection) save.Options {
	o := save.Options{Selection: source, Whole: a.Whole, OnlyChanges: a.HasClauses()}
	for _, limit := range a.Limits {
		units := map[string]save.Unit{"RECORD": save.Records, "CHANGE": save.Changes, "BYTE": save.Bytes}
		o.Limit = save.Limit{N: limit.N.Value, Unit: units[strings.TrimSuffix(string(limit.Unit), "S")]}
	}
	places := map[syntax.Keyword]trail.TransInd{"FIRST": trail.First, "MIDDLE": trail.Middle, "END": trail.Last, "ONLY": trail.Only}
	if place, ok := places[a.Place]; ok {
		o.TransInd = &place
	} else if a.TransInd != nil {
		o.TransInd = new(trail.TransInd(a.TransInd.Value))
	}
	if a.CommitTS != nil {
		o.Time = new(trail.Timestamp(a.CommitTS.Value))
	}
	if a.Mask {
		o.Mask = mask.New(c.Decoding, a.kept())
	}
	return o
}

func runSave(c *call.Browser, args *saveArgs) error {
	if err := args.check(); err != nil {
		return err
	}
	if args.HasClauses() {
		asking := call.Asking{Kind: call.ForExport, Scope: args.Scope, Last: new(trail.ByChange), Whole: args.Whole}
		for _, limit := range args.Limits {
			asking.Limit = fmt.Sprint(limit.N.Value, " ", strings.ToLower(string(limit.Unit)))
		}
		q, err := c.Ask(asking)
		if err != nil {
			return err
		}
		return writeSave(q.Call, args, q.Selection)
	}
	source, err := saveFromCursor(c, args.Whole)
	if err != nil {
		return err
	}
	return writeSave(c.Call, args, source)
}

// saveFromCursor selects what the original's SAVE does: the records after the cursor that pass the filter.
func saveFromCursor(c *call.Browser, whole bool) (s trail.Selection, err error) {
	if err := c.Script.CheckSearch("SAVE"); err != nil {
		return s, err
	}
	// People list what a filter finds in order to act on those very records.
	if from := c.ListedFrom; from != nil && *from != c.Cursor.Position && c.Filter.Active() {
		return s, fmt.Errorf("LIST has moved the cursor, so SAVE would leave out the records that it showed. "+
			"Type POS %s to take them too, or POS %s to start at the last one; LIST ALL leaves the cursor alone", from, c.Cursor.Position)
	}
	sources, err := c.Sources(nil)
	if err != nil {
		return s, err
	}
	source := &sources[0]
	source.From = c.Cursor.After()
	if c.Cursor.OnRecord() && !c.Shown {
		c.Note("SAVE starts after the record at %s; to keep that too, first type POS %[1]s", c.Cursor.Position)
	} else if c.Script == nil && !source.IsFromStart() {
		c.Note("from the cursor at %s on; POS FIRST goes to the start", source.From.Position)
	}
	if whole {
		if err := startAtTransaction(c.Ctx, source); err != nil {
			return s, err
		}
	}
	program, err := c.Compile(filter.Options{}, sources)
	if err != nil {
		return s, err
	}
	c.NotePurged(program)
	if doubt := c.Filter.Unambiguous(); doubt != nil {
		c.Note("%v", doubt)
	}
	return *source, nil
}

// startAtTransaction moves the start back to where its transaction begins, so that WHOLE also sees a match before the cursor.
func startAtTransaction(ctx context.Context, s *trail.Selection) error {
	unfiltered, err := trail.Selection{Trail: s.Trail, From: s.From}.WholeTransactions(trail.WithoutProgress(ctx))
	s.From = unfiltered.From
	return err
}

func writeSave(c *call.Call, args *saveArgs, source trail.Selection) error {
	path, err := outfile.NewTrailPath(args.Path.Value, c.Trail)
	if err != nil {
		return err
	}
	if args.Whole && source.Narrows() {
		c.ExpectPasses(2, source)
	}
	options := args.options(c, source)
	addsToFile := args.Append || c.Script.HasSaved(path)
	extend := addsToFile && !args.Replace && !args.Mask
	var outcome *save.Outcome
	err = outfile.Write(c.Ctx, c.Target(path, args.Replace || extend, source.Trail.Paths()), func(file *os.File) error {
		info, err := os.Stat(path) // not before Write, which from here on fails if the file changes
		options.Extend = extend && err == nil && info.Size() > 0
		outcome, err = save.Save(c.Ctx, save.Target{File: file, Path: path}, options)
		return withSaveHint(err)
	})
	if err != nil {
		return err
	}
	reportSave(c, options, outcome, path)
	if args.Mask {
		c.Script.ForgetSaved(path) // or a later SAVE would add real data to the masked file
		printMasked(c.Out, &outcome.Masked, args.kept())
	} else {
		c.Script.AddSaved(path)
	}
	return c.Cover(outcome.Coverage)
}

func withSaveHint(err error) error {
	damage, isDamage := errors.AsType[*trail.Damage](err)
	if isDamage && damage.Kind != trail.Unreadable { // SALVAGE cannot read such a file either
		return fmt.Errorf("%w, and SALVAGE copies what is whole", err)
	}
	return err
}

func reportSave(c *call.Call, asked save.Options, o *save.Outcome, path string) {
	if o.Doubtful > 0 {
		c.Remark("for %s, %s", text.Count(o.Doubtful, "change"), row.ErrDoubtful)
	}
	if o.Records == 0 {
		c.Remark("found no record to save from %s on", asked.From.Position)
	}
	c.Reply("Saved %d records to %s ", o.Records, path)
	c.Reply("That is %s ", text.Count(o.Changes, "change"))
	reachedLimit := asked.Limit == save.Limit{N: o.Records, Unit: save.Records}
	if c.Quiet && reachedLimit && o.Changes < o.Records {
		c.Remark("that is %s in %s; n CHANGES counts only those", text.Count(o.Changes, "change"), text.Count(o.Records, "record"))
	}
	if o.Partial > 0 {
		c.Remark("%s saved only in part", text.Count(o.Partial, "transaction"))
	}
	if o.Lost != nil {
		remarkOnLost(c, *o.Lost)
	}
	if o.SecondCopy != nil {
		c.Remark("the transaction at %s came before too, so changes may be applied twice, and VERIFY says which", o.SecondCopy)
	}
	if o.Overlaps {
		c.Remark("this was added to the file, which reached that far already, so it may now hold changes twice or out of order")
	}
	if o.Abandoned > 0 {
		c.Remark("a restart abandoned %s, and does so in the new file too", text.Count(o.Abandoned, "transaction"))
	}
}

// printMasked says what a masked trail still shows. Kept is the columns that were not masked.
func printMasked(p *render.Printer, tally *mask.Tally, kept []string) {
	p.StyledLine(p.Colors.Strong, "Everything is masked but:")
	for _, item := range mask.Kept {
		p.Linef("  %s", item)
	}
	for _, column := range kept {
		p.Linef("  the values of %s", column)
	}
	p.Paragraph("", "Equal values are still equal, so how often a value occurs stays visible. That can give away a flag or a status, "+
		"and a number that can be guessed in one column, such as a rising id, is known in all.")
	if tally.Untyped > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, values that no definition describes were masked as plain bytes. With SOURCEDEFS, those of a trail before 12.2 keep their types.",
			text.Count(tally.Untyped, "record")))
	}
	if tally.Zeroed > 0 {
		p.Paragraph("", fmt.Sprintf("In %s, data that could not be taken apart became zeros.", text.Count(tally.Zeroed, "record")))
	}
}

package reports

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
	"logdump/trail/write/save"
)

func salvageCommand() call.Command {
	return call.Command{
		Names: "SALVAGE", Usage: []string{"SALVAGE path [!] [UNALTERED] [ANYWAY]"}, Run: call.With(runSalvage), Role: call.Answers, Takes: call.Paths,
		Summary: "copies every whole transaction of the open trail to a new one, and lists what it leaves out", Example: "SALVAGE whole",
		Help: "It gives the old and the new RBAs of each stretch, and keeps second copies. " +
			"UNALTERED is your word that damage hides no new definition. " +
			"ANYWAY takes a file that has lost records at an unknown place, or was never closed.",
	}
}

type salvageArgs struct {
	Path      syntax.Path `parser:"'TO'? @@"`
	Replace   bool        `parser:"( @'!'"`
	Unaltered bool        `parser:"| @'UNALTERED'"`
	Anyway    bool        `parser:"| @'ANYWAY' )*"`
}

func runSalvage(c *call.Call, args *salvageArgs) error {
	sources, err := c.Sources(nil)
	if err != nil {
		return err
	}
	path, err := outfile.NewTrailPath(args.Path.Value, c.Trail)
	if err != nil {
		return err
	}
	whole, err := c.Trail.Whole() // neighbouring files are read too, so they must not be overwritten
	if err != nil {
		return err
	}
	options := save.SalvageOptions{
		Trail:     sources[0].Trail,
		Unaltered: args.Unaltered,
		Anyway:    args.Anyway,
		Kept:      func(k save.Kept) { printKept(c.Out, k) },
		Lost:      func(l save.Loss) { printLost(c.Out, l) },
	}
	var salvaged *save.Salvaged
	err = outfile.Write(c.Ctx, c.Target(path, args.Replace, whole.Paths()), func(file *os.File) (err error) {
		salvaged, err = save.Salvage(c.Ctx, save.Target{File: file, Path: path}, options)
		return cmp.Or(err, c.Out.Err()) // without its list of losses, the new file would be taken for complete
	})
	if errors.Is(err, save.ErrUnlocated) {
		return fmt.Errorf("%w; SALVAGE path ANYWAY keeps those that look whole, though one may lack changes or be the halves of two", err)
	}
	if err != nil {
		return err
	}
	printSalvaged(c.Out, salvaged, path)
	if salvaged.Doubtful > 0 {
		c.Remark("for %s, %s", text.Count(salvaged.Doubtful, "change"), row.ErrDoubtful)
	}
	if !salvaged.HasHeader {
		c.Remark("the new file has no file header, as no file of the source has a readable one")
	}
	return c.Cover(trail.Coverage{Spliced: salvaged.Spliced})
}

// printKept writes a stretch that SALVAGE copied.
func printKept(p *render.Printer, k save.Kept) {
	p.Linef("Kept      %s to %d, now RBA %d to %d", k.Old, k.Old.RBA+k.Length, k.NewRBA, k.NewRBA+k.Length)
}

// printLost writes what SALVAGE left out.
func printLost(p *render.Printer, l save.Loss) {
	if tx := l.Transaction; tx != nil {
		p.Hintf("Left out  %s to %s, %s, CSN %s: %s", tx.Start, tx.End, text.Count(l.Changes, "change"), cmp.Or(tx.CSN(), "unknown"), l.Why)
	} else {
		p.Alertf("Left out  %s: %s", l.Position, l.Why)
	}
}

// printSalvaged writes SALVAGE's conclusion.
func printSalvaged(p *render.Printer, s *save.Salvaged, path string) {
	p.StyledLine(p.Colors.Strong, "Wrote %s (%s) to %s", text.Count(s.Transactions, "whole transaction"), text.Count(s.Changes, "change"), path)
	say := func(format string, args ...any) { p.Paragraph("", fmt.Sprintf(format, args...)) }
	if s.Shared > 0 {
		say("It also has a part of %s whose rest is in a neighbouring file.", text.Count(s.Shared, "transaction"))
	}
	var lost []string
	if s.LeftOut > 0 {
		lost = append(lost, text.Count(s.LeftOut, "whole or partial transaction"))
	}
	if s.Faults > 0 {
		lost = append(lost, text.Count(s.Faults, "unreadable place")+", which may have held more")
	}
	if lost != nil {
		say("Left out: %s. Unless they came twice, the target does not get those changes from this file.", strings.Join(lost, " and "))
	}
	if s.Recovered != nil {
		say("Not lost, as a whole copy follows and was kept: CSN %s. Parts with no CSN may be copies too.", text.FirstFew(s.Recovered, 20))
	}
	for _, part := range s.Stranded {
		say("A neighbouring file still holds part of a transaction that was left out, at %s. Salvage that file too, or the whole series.", part)
	}
	for _, seqno := range s.Short {
		say("In doubt: cannot tell whether file %d lost its bytes only at its end. If not, a kept transaction may lack changes, "+
			"be the halves of two, or have an outdated definition. The new file does not show that.", seqno)
	}
	if s.Backward > 0 {
		say("Kept, though repeated or out of CSN order: %s. VERIFY the new file to see which, as a repeat may be applied twice.", text.Count(s.Backward, "transaction"))
	}
}

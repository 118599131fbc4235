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
	"logdump/trail/txn"
	"logdump/trail/write/save"
)

func salvageCommands() []call.Command {
	return []call.Command{{
		Names: "SALVAGE", Usage: []string{"SALVAGE path [!] [UNALTERED] [ANYWAY]"}, Run: call.With(runSalvage), Role: call.Answers, Takes: call.Paths,
		Summary: "copies every whole transaction of the open trail to a new one, and lists what it leaves out", Example: "SALVAGE whole",
		Help: "It gives the old and the new RBAs of each stretch, and keeps second copies. " +
			"UNALTERED is your word that damage hides no new definition. " +
			"ANYWAY takes a file that has lost records at an unknown place.",
	}}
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
	whole, err := c.Trail.Whole() // its neighbours are read too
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
		if err != nil {
			return withSalvageHint(err)
		}
		return c.Out.Err() // without its list of losses, the new file would be taken for complete
	})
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
	return c.Cover(trail.Coverage{})
}

func withSalvageHint(err error) error {
	if _, joins := errors.AsType[*save.JoinError](err); joins {
		return fmt.Errorf("%w; OPEN the prefix and salvage the whole series", err)
	}
	if errors.Is(err, save.ErrUnlocated) {
		return fmt.Errorf("%w; SALVAGE path ANYWAY keeps those that look whole, though one may lack changes or be the halves of two", err)
	}
	return err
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
	if s.Shared > 0 {
		p.Paragraph("", fmt.Sprintf("It also has %s of %s whose rest is in a neighbouring file.", text.Count(s.SharedChanges, "change"), text.Count(s.Shared, "transaction")))
	}
	var lost []string
	add := func(n int64, noun, why string) {
		if n > 0 {
			lost = append(lost, text.Count(n, noun)+why)
		}
	}
	add(s.Partial, "partial transaction", "")
	add(s.Undefined, "complete transaction", " with a table's definition missing")
	add(s.Faulty, "complete transaction", " with a faulty record")
	add(s.Abandoned[txn.Lost], "abandoned transaction", " that the writer never sent again")
	add(s.Abandoned[txn.Awaited], "abandoned transaction", " that the writer has yet to send again")
	add(s.Abandoned[txn.Untraced], "abandoned transaction", " that may be lost")
	add(s.Faults, "unreadable place", "")
	if lost != nil {
		p.Paragraph("", "Left out: "+strings.Join(lost, " and ")+". The target does not get those changes from this file.")
	}
	if n := s.Abandoned[txn.SentAgain]; n > 0 {
		p.Paragraph("", fmt.Sprintf("Dropped the first copy of %s that a restart abandoned, and that the writer sent again.", text.Count(n, "transaction")))
	}
	for _, part := range s.Stranded {
		p.Paragraph("", fmt.Sprintf("A neighbouring file still holds part of a transaction that was left out, at %s. Salvage that file too, or the whole series.", part))
	}
	for _, file := range s.Short {
		p.Paragraph("", shortFileDoubt(file))
	}
	if s.Backward > 0 {
		p.Paragraph("", fmt.Sprintf("Kept, though repeated or out of CSN order: %s, the first at %s. VERIFY the new file to see which, as a repeat may be applied twice.",
			text.Count(s.Backward, "transaction"), s.FirstBackward))
	}
}

func shortFileDoubt(file save.ShortFile) string {
	const risk = "a kept transaction may lack changes, be the halves of two, or have an outdated definition. The new file does not show that."
	if file.LastCSN == "" {
		return fmt.Sprintf("In doubt: cannot tell where file %d lost its bytes. Unless it was at its end, %s", file.Seqno, risk)
	}
	return fmt.Sprintf("In doubt: file %d has lost its end, as its header says that it went on to CSN %s. Cannot tell whether that is all. If it also lost records in the middle, %s",
		file.Seqno, file.LastCSN, risk)
}

package reports

import (
	"cmp"
	"os"

	"logdump/commands/internal/call"
	"logdump/commands/internal/outfile"
	"logdump/commands/syntax"
	"logdump/trail/write/save"
)

func salvageCommands() []call.Command {
	return []call.Command{{
		Names: "SALVAGE", Usage: []string{"SALVAGE path [!] [UNALTERED] [ANYWAY]"}, Run: call.With(runSalvage), Role: call.Answers, Takes: call.Paths,
		Summary: "copies every whole transaction of the open trail to a new one, and lists what it leaves out", Example: "SALVAGE whole",
		Help: "RBAs shift, so it gives the old and the new position of each stretch that it keeps. " +
			"Where damage may have held a table's new definition, the new file is marked so, and EXPORT SQL refuses those changes. Add UNALTERED if you know that no table was altered there. " +
			"A file that has lost whole records is refused unless its header shows that its end is gone. ANYWAY takes it, though a transaction may then lack changes. " +
			"Transactions that come twice are kept, and counted.",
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
	var salvage *save.Salvaged
	err = outfile.Write(c.Ctx, c.Target(path, args.Replace, whole.Paths()), func(file *os.File) (err error) {
		salvage, err = save.Salvage(c.Ctx, save.Target{File: file, Path: path},
			save.SalvageOptions{Trail: sources[0].Trail, Unaltered: args.Unaltered, Anyway: args.Anyway, Kept: func(k save.Kept) { printKept(c.Out, k) }, Lost: func(l save.Loss) { printLost(c.Out, l) }})
		// Without its list of losses, the new file would be taken for complete.
		return cmp.Or(err, c.Out.Err())
	})
	if err != nil {
		return err
	}
	printSalvaged(c.Out, salvage, path)
	noteDoubtful(c, salvage.Doubtful)
	if !salvage.HasHeader {
		c.Note("the new file has no file header, as no file of the source has a readable one")
	}
	return nil
}

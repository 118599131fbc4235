package classic

import (
	"fmt"
	"os"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/internal/reports"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/overview"
)

func openCommands() []call.Command {
	return []call.Command{{
		Names: "OPEN FROM LOGTRAIL", Usage: []string{"OPEN [path]"}, Run: openAction(), Takes: call.Paths,
		Summary: "opens a trail at RBA 0, reading forward", Example: "OPEN dirdat/aa",
		Help: "A prefix such as dirdat/aa, a wildcard or a folder opens a whole series, compressed files included. " +
			"Alone, it shows what is open.",
	}, {
		Names: "NEXTTRAIL NT", Usage: []string{"NEXTTRAIL"}, Run: call.BrowsingWithNoArguments(nextTrail),
		Summary: "goes to the file with the next sequence number", Example: "NT",
	}}
}

type openArgs struct {
	Paths []syntax.Text `parser:"@@*"`
}

func openAction() call.Action {
	var list syntax.Grammar[openArgs]
	var one syntax.Grammar[call.PathArg]
	return call.BrowsingRaw(func(c *call.Browser, statement syntax.Statement) error {
		if statement.Text == "" {
			return c.ShowOpen()
		}
		if c.Script != nil {
			c.CloseTrail() // or the script would go on in the old trail, if OPEN fails
		}
		whole, err := one.Parse(statement)
		if err != nil {
			return err
		}
		// Several words are one path with blanks, unless they are what a shell made of a wildcard.
		words, _ := list.Parse(statement)
		var paths []string
		for _, word := range words.Paths {
			paths = append(paths, word.Path())
		}
		if slices.ContainsFunc(paths, func(path string) bool { _, err := os.Stat(path); return err != nil }) {
			paths = []string{whole.Path.Path()}
		}
		isWatched := c.Script == nil && c.Out.IsTerminal()
		if err := open(c, paths); err != nil || !isWatched {
			return err
		}
		// A failure here does not fail OPEN. The commands that read the trail will report its cause.
		if brief, err := overview.SummarizeBriefly(c.Ctx, c.Trail); err == nil {
			reports.PrintBriefSummary(c.Out, brief)
		}
		return nil
	})
}

func open(c *call.Browser, paths []string) error {
	t, err := c.OpenTrail(paths[0], paths[1:]...)
	if err != nil {
		return err
	}
	c.Use(t)
	c.Reverse = false
	if c.Quiet {
		return nil
	}
	return c.ShowOpen()
}

func nextTrail(c *call.Browser) error {
	if c.Trail == nil {
		return call.ErrNotOpen
	}
	err := openNextFile(c)
	if err != nil && c.Script != nil {
		c.CloseTrail() // or the script would go on in the old file as if it were the new one
	}
	return err
}

func openNextFile(c *call.Browser) error {
	path, err := c.Trail.Path(c.Cursor.Seqno)
	if err != nil {
		return err
	}
	next, ok := trail.NextPath(path)
	if !ok {
		return fmt.Errorf("%s has no sequence number in its name", path)
	}
	if c.Trail.IsSeries() {
		seqno, _ := trail.SeqnoOf(next)
		if _, err := c.Trail.Path(seqno); err == nil {
			c.MoveTo(trail.At(trail.Position{Seqno: seqno}))
			c.Reverse = false
			c.AnnounceFile(seqno)
			return nil
		}
	}
	// A person keeps the old file if there is no new one.
	if _, err := os.Stat(next); err == nil || c.Script != nil {
		c.CloseTrail()
		c.Reply("LogTrail %s closed ", path)
	}
	return open(c, []string{next})
}

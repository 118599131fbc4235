package classic

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
)

func systemCommands() []call.Command {
	return []call.Command{{
		Names: "CD VOLUME VOL V", Usage: []string{"CD [directory]"}, Run: call.With(changeDirectory), Role: call.SetsUp, Takes: call.Paths,
		Summary: "changes the working directory, or shows it", Example: "CD dirdat",
	}, {
		Names: "FILES FI DIR FILEINFO", Usage: []string{"FILES [pattern]"}, Run: call.With(files), Takes: call.Paths,
		Summary: "lists files with their size and time, and for a trail what its header says", Example: "FILES dirdat",
	}, {
		Names: "CLEAR CLS", Usage: []string{"CLEAR"}, Run: call.NoArguments(clearScreen), Summary: "clears a terminal's screen", Example: "CLEAR",
	}, {
		Names: "X", Usage: []string{"X program [argument ...]"}, Run: call.Verbatim(runProgram), Live: true, Takes: call.Paths,
		Summary: "runs a program, with no shell", Example: "X ls -l dirdat",
	}}
}

type optionalPathArgs struct {
	Path *syntax.Rest `parser:"@@?"`
}

func changeDirectory(c *call.Call, args *optionalPathArgs) error {
	if args.Path != nil {
		return os.Chdir(args.Path.Path())
	}
	dir, err := os.Getwd()
	if err == nil {
		c.Out.Linef("Current Directory is %s ", dir)
	}
	return err
}

func files(c *call.Call, args *optionalPathArgs) error {
	pattern := "."
	if args.Path != nil {
		pattern = args.Path.Path()
	}
	paths, err := listFiles(pattern)
	if err != nil {
		return err
	}
	longest := 0
	for _, path := range paths {
		longest = max(longest, len(path))
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			c.Out.Linef("%-*s %s", longest, path, err)
			continue
		}
		size, summary := fmt.Sprint(info.Size()), ""
		if info.IsDir() {
			size = "directory"
		} else if header := trail.ReadHeader(path); header != nil {
			summary = "  " + c.Out.HeaderSummary(header)
		}
		c.Out.Linef("%-*s %10s %s%s", longest, path, size, c.Out.Clock.Seconds(trail.TimestampOf(info.ModTime())), summary)
		if err := c.Ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// listFiles returns what is in a directory, or what a name, a wildcard or a trail's prefix stands for.
func listFiles(pattern string) (paths []string, err error) {
	if entries, err := os.ReadDir(pattern); err == nil {
		for _, entry := range entries {
			paths = append(paths, filepath.Join(pattern, entry.Name()))
		}
		return paths, nil
	}
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}, nil
	}
	if paths, err = filepath.Glob(pattern); err == nil && paths == nil {
		paths, err = filepath.Glob(pattern + "[0-9]*")
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s matches no file", pattern)
	}
	return paths, err
}

type programArgs struct {
	Words []syntax.Text `parser:"@@+"`
}

func runProgram(c *call.Call, args *programArgs) error {
	var words []string
	for _, word := range args.Words {
		words = append(words, word.WithHome())
	}
	program := exec.CommandContext(c.Ctx, words[0], words[1:]...)
	program.WaitDelay = time.Second // in case the program leaves a child behind that holds our pipes open
	program.Stdout, program.Stderr = c.Console.Stdout, c.Console.Stderr
	if c.LogPath() != "" {
		program.Stdout = c.Stdout()
		program.Stderr = program.Stdout // one writer, so that exec copies from one goroutine
	}
	if c.Script == nil {
		program.Stdin = c.Console.Stdin // a script's own lines are not the program's input
	}
	c.Flush()
	err := program.Run()
	switch {
	case err == nil:
		return nil
	case c.Ctx.Err() != nil:
		return c.Ctx.Err()
	}
	return fmt.Errorf("%s: %w", words[0], err)
}

func clearScreen(c *call.Call) error {
	if c.Script == nil && c.Out.IsTerminal() {
		_, err := io.WriteString(c.Console.Stdout, "\x1b[H\x1b[2J")
		return err
	}
	if c.Filter.Active() {
		c.Note("CLEAR is for the screen, so the filter stays; FILTER CLEAR drops it")
	}
	return nil
}

func logCommands() []call.Command {
	return []call.Command{{
		Names: "LOG OUT", Usage: []string{"LOG [TO] path | STOP"}, Run: call.With(log), Takes: call.Paths,
		Summary: "appends prompts, commands, output and errors to a file", Example: "LOG TO session.log", Help: "Only its owner can read a new log.",
	}, {
		Names: "WRITELOG", Usage: []string{"WRITELOG text"}, Run: writeLog, Summary: "adds a line to the log", Example: "LOG session.log; WRITELOG checked",
	}}
}

type logArgs struct {
	Stop bool         `parser:"( @('STOP' | 'OFF')"`
	Path *syntax.Rest `parser:"| 'TO' @@ | @@ )?"`
}

func log(c *call.Call, args *logArgs) error {
	switch {
	case args.Stop:
		c.StopLog()
	case args.Path != nil:
		return c.StartLog(args.Path.Path())
	case c.LogPath() == "":
		c.Out.Linef("No log is open ")
	default:
		c.Out.Linef("Logging to %s ", c.LogPath())
	}
	return nil
}

func writeLog(c *call.Call, statement syntax.Statement) error {
	if c.LogPath() == "" {
		return errors.New("no log is open; use LOG")
	}
	c.LogLine("", statement.Unquoted())
	return nil
}

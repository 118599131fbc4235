package classic

import (
	"errors"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
)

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

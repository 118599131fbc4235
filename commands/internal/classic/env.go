package classic

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/format"
)

func showCommands() []call.Command {
	return []call.Command{{
		Names: "SHOW SH SHO", Usage: []string{"SHOW [ENV | FILTER | RECTYPE | TIME | OPEN]"}, Run: call.Browsing(showState),
		Summary: "shows the settings, the filter, the record types, the time or the open trail", Example: "SHOW RECTYPE",
	}, {
		Names: "ENV", Usage: []string{"ENV"}, Run: call.BrowsingWithNoArguments(showEnvironment), Summary: "shows the settings and the cursor", Example: "ENV",
	}}
}

type showArgs struct {
	What syntax.Keyword `parser:"@('ENV' | 'FILTER' | 'RECTYPE' | 'TIME' | 'OPEN')?"`
}

func showState(c *call.Browser, args *showArgs) error {
	switch args.What {
	case "FILTER":
		showFilter(c.Out, &c.Filter)
	case "RECTYPE":
		for t := range trail.NamedTypes() {
			c.Out.Linef("%3d - %s", uint16(t), t)
		}
	case "TIME":
		return call.ShowTime(c.Call)
	case "OPEN":
		return c.ShowOpen()
	default:
		return showEnvironment(c)
	}
	return nil
}

func showEnvironment(c *call.Browser) error {
	line := func(label, format string, args ...any) { c.Out.Linef("%-20s: %s", label, fmt.Sprintf(format, args...)) }
	charset := map[bool]string{false: "ASCII", true: "EBCDIC"}
	direction := map[bool]string{false: "Forward", true: "Reverse"}
	dir, _ := os.Getwd() // blank if it is gone
	line("Version", "logdump %s", c.Console.Version)
	line("Current Directory", "%s", dir)
	order := format.BigEndian
	if c.Trail == nil {
		line("LogTrail", "*Not Open*")
	} else if f, err := c.CurrentFile(); err != nil {
		line("LogTrail", "%s", err)
	} else {
		order = f.ColumnOrder()
		line("LogTrail", "%s", f.Path)
		line("Trail Format", "New")
		line("End of File", "%d", f.Size())
		line("Current Position", "%d %s", c.Cursor.RBA, direction[c.Reverse])
		line("Next Position", "%d", c.Beyond(c.Cursor).RBA)
		line("Last Modtime", "%s", c.Out.Clock.Format(trail.TimestampOf(f.ModTime)))
	}
	line("Display RecLen", "%d", c.Display.RecLen)
	line("Logtrail Filter", "%s", titled(onOff(c.Filter.Active())))
	line("Show Ghdr", "%s", titled(c.Display.Ghdr))
	line("Detail", "%s", titled(c.Display.Detail))
	line("Trans History", "%d Transactions, Records %d, Bytes %d", c.TransHist.N, c.TransHist.Records, c.TransHist.Bytes)
	line("Local System", "%s", nativeOrder())
	line("Logtrail Data", "%s/%s", order, charset[c.EBCDICData])
	line("Logtrail Headers", "%s", charset[c.Display.EBCDICHeader])
	line("Dump", "%s", charset[c.Display.EBCDICDump])
	line("Timeoffset", "%s", zoneName(c.Call))
	line("Scan Notify Interval", "%d records, Scrolling %s", c.Notify.Every, titled(onOff(c.Notify.Scrolling)))
	return nil
}

func nativeOrder() format.ByteOrder {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return format.LittleEndian
	}
	return format.BigEndian
}

func titled(level render.Level) string { return string(level[:1]) + strings.ToLower(string(level[1:])) }

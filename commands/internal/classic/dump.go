package classic

import "logdump/commands/internal/call"

func dumpCommands() []call.Command {
	return []call.Command{{
		Names: "DUMP", Usage: []string{"DUMP [bytes]"}, Run: call.Browsing(dump),
		Summary: "shows raw bytes from the cursor on, 256 by default", Example: "DUMP 64",
	}}
}

func dump(c *call.Browser, args *call.CountArg) error {
	f, err := c.CurrentFile()
	if err != nil {
		return err
	}
	c.Out.Dump(c.Ctx, f.Bytes(c.Cursor.RBA, args.N.Or(256)), c.Cursor.RBA, c.Display.EBCDICDump)
	return c.Ctx.Err()
}

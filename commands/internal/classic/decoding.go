package classic

import (
	"fmt"
	"io"
	"slices"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/charset"
	"logdump/trail/ogg"
	"logdump/trail/text"
)

func decodingCommands() []call.Command {
	return []call.Command{{
		Names: "SOURCEDEFS", Usage: []string{"SOURCEDEFS path"}, ChangesSettings: true, Run: call.With(sourceDefs), Role: call.SetsUp, Takes: call.Paths,
		Summary: "loads a DEFGEN file, for tables that the trail does not define", Example: "SOURCEDEFS 1a.def", Help: "Several files add up. Of two definitions of a table, the later counts.",
	}, {
		Names: "CHARSET", Usage: []string{"CHARSET [name | OFF]"}, ChangesSettings: true, Run: call.With(setCharset), Role: call.SetsUp, Example: "CHARSET WE8MSWIN1252",
		Summary: "names the character set of text that is shown in hex, by its IANA or Oracle name",
		Help:    "It also replaces a database's set that is not Unicode, in which programs may have stored other text. It lasts through OPEN.",
	}}
}

func sourceDefs(c *call.Call, args *call.PathArg) error {
	path := args.Path.Path()
	return c.ReadText(path, func(file io.Reader) error {
		definitions, err := ogg.ReadDefinitions(file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		var replaced []string
		for _, table := range definitions.All() {
			earlier := c.Decoding.Definitions.Find(table.Name)
			if earlier != nil && earlier.Name == table.Name && !slices.Equal(earlier.Definition().Columns, table.Definition().Columns) {
				replaced = append(replaced, table.Name)
			}
		}
		if replaced != nil {
			c.Note("%s gives other columns to %s, such as %s, and replaces what was loaded before", path, text.Count(len(replaced), "table"), replaced[0])
		}
		c.Decoding.Definitions = c.Decoding.Definitions.With(definitions)
		c.Reply("Loaded %s from %s ", text.Count(len(definitions.All()), "definition"), path)
		return nil
	})
}

type charsetArgs struct {
	Off  bool         `parser:"( @'OFF'"`
	Name *syntax.Text `parser:"| @@ )?"`
}

func setCharset(c *call.Call, args *charsetArgs) error {
	switch {
	case args.Off:
		c.Decoding.Charset = nil
	case args.Name != nil:
		set, err := charset.Lookup(args.Name.Value)
		if err != nil {
			return err
		}
		c.Decoding.Charset = set
	case c.Decoding.Charset == nil:
		c.Out.Linef("Charset is not set ")
	default:
		c.Out.Linef("Charset is %s ", c.Decoding.Charset.Name)
	}
	return nil
}

// ebcdicCommands is the original's three pairs of switches between ASCII and EBCDIC.
func ebcdicCommands() []call.Command {
	pair := func(suffix, what string, field func(*call.Call) *bool) []call.Command {
		one := func(name, as string, ebcdic bool) call.Command {
			return call.Command{
				Names: name, Usage: []string{name + " [ON|OFF]"}, ChangesSettings: true, Run: flagSwitch(name, ebcdic, field),
				Summary: "reads " + what + " as " + as, Example: name + " ON",
			}
		}
		return []call.Command{one("ASCII"+suffix, "ASCII, which is the default", false), one("EBCDIC"+suffix, "EBCDIC, in code page 37", true)}
	}
	return slices.Concat(
		pair("DATA", "the text of later STRING criteria", func(c *call.Call) *bool { return &c.EBCDICData }),
		pair("DUMP", "the text column of dumps", func(c *call.Call) *bool { return &c.Display.EBCDICDump }),
		pair("HEADER", "the names that NEXT shows", func(c *call.Call) *bool { return &c.Display.EBCDICHeader }))
}

package classic

import (
	"math"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail/text"
)

func displayCommands() []call.Command {
	return []call.Command{{
		Names: "DETAIL DET", Usage: []string{"DETAIL [ON | OFF | DATA | VALUES | CHANGES]"}, Example: "DETAIL VALUES",
		ChangesSettings: true, Run: levelSwitch("Detail", func(d *render.Display) *render.Level { return &d.Detail }, render.Data, render.Values, render.Changes),
		Summary: "makes NEXT show a record's columns: their lengths (ON), also their bytes (DATA), or their names and values (VALUES)",
		Help:    "Under VALUES, * marks a key and > a value that changes. CHANGES shows only those, and leaves out the NULLs of an insert or a delete. Any level but OFF makes COUNT's text detailed.",
	}, {
		Names: "GHDR", Usage: []string{"GHDR [ON|OFF]"}, Summary: "shows each record's header", Example: "GHDR ON",
		ChangesSettings: true, Run: levelSwitch("Ghdr", func(d *render.Display) *render.Level { return &d.Ghdr }),
	}, {
		Names: "FILEHEADER", Usage: []string{"FILEHEADER [ON|OFF|DETAIL]"}, Example: "FILEHEADER DETAIL; POS 0; N",
		ChangesSettings: true, Run: levelSwitch("FileHeader", func(d *render.Display) *render.Level { return &d.FileHeader }, render.Detail),
		Summary: "shows the file header's tokens, and with DETAIL their values",
	}, {
		Names: "HEADERTOKEN", Usage: []string{"HEADERTOKEN [ON|OFF|DETAIL]"}, Summary: "shows the parts that a record is made of", Example: "HEADERTOKEN ON",
		ChangesSettings: true, Run: levelSwitch("HeaderToken", func(d *render.Display) *render.Level { return &d.HeaderTokens }, render.Detail),
	}, {
		Names: "GGSTOKEN", Usage: []string{"GGSTOKEN [ON|OFF|DETAIL]"}, Summary: "shows GoldenGate's tokens, such as the CSN", Example: "GGSTOKEN DETAIL",
		ChangesSettings: true, Run: levelSwitch("GGSToken", func(d *render.Display) *render.Level { return &d.GGSTokens }, render.Detail),
	}, {
		Names: "USERTOKEN", Usage: []string{"USERTOKEN [ON|OFF|DETAIL]"}, Summary: "shows user tokens", Example: "USERTOKEN DETAIL",
		ChangesSettings: true, Run: levelSwitch("UserToken", func(d *render.Display) *render.Level { return &d.UserTokens }, render.Detail),
	}, {
		Names: "RECLEN", Usage: []string{"RECLEN [n]"}, ChangesSettings: true, Run: call.With(recLen),
		Summary: "limits each dump of data to n bytes, 140 by default", Example: "RECLEN 1000",
	}, {
		Names: "PAGER", Usage: []string{"PAGER [ON|OFF]"}, ChangesSettings: true, Run: flagSwitch("Pager", false, func(c *call.Call) *bool { return &c.NoPager }),
		Summary: "sends output that is longer than a terminal's screen through $PAGER, or less", Example: "PAGER OFF",
		Help: "It is on by default. Scripts and pipes never get a pager, nor do FOLLOW and X.",
	}, {
		Names: "NOTIFY NOTIFYINTERVAL", Usage: []string{"NOTIFY [n]"}, Summary: "prints a line for every n records of a scan, a COUNT or a filtered NEXT", Example: "NOTIFY 100000",
		ChangesSettings: true, Run: numberSetting("Notify", "RECORDS", math.MaxInt64, func(c *call.Call) *int64 { return &c.Notify.Every }),
	}, {
		Names: "SCANSCROLLING", Usage: []string{"SCANSCROLLING [ON|OFF]"}, Summary: "makes NOTIFY rewrite one line", Example: "SCANSCROLLING ON",
		ChangesSettings: true, Run: flagSwitch("ScanScrolling", true, func(c *call.Call) *bool { return &c.Notify.Scrolling }),
	}, {
		Names: "TRANSHIST", Usage: []string{"TRANSHIST [n]"}, ChangesSettings: true, Run: numberSetting("TransHist", "TRANSACTIONS", call.MaxLargest, func(c *call.Call) *int64 { return &c.TransHist.N }),
		Summary: "makes COUNT end with the n largest transactions that reach TRANSRECLIMIT or TRANSBYTELIMIT", Example: "TRANSHIST 5", Help: "The default is 0, for none.",
	}, {
		Names: "TRANSRECLIMIT", Usage: []string{"TRANSRECLIMIT [n]"},
		ChangesSettings: true, Run: numberSetting("TransRecLimit", "RECORDS", math.MaxInt64, func(c *call.Call) *int64 { return &c.TransHist.Records }),
		Summary: "sets how many records make a transaction large for TRANSHIST, 100 by default", Example: "TRANSRECLIMIT 10",
	}, {
		Names: "TRANSBYTELIMIT", Usage: []string{"TRANSBYTELIMIT [n]"},
		ChangesSettings: true, Run: numberSetting("TransByteLimit", "BYTES", math.MaxInt64, func(c *call.Call) *int64 { return &c.TransHist.Bytes }),
		Summary: "sets how many bytes make a transaction large for TRANSHIST, 100000 by default", Example: "TRANSBYTELIMIT 2000",
	}}
}

func recLen(c *call.Call, args *call.CountArg) error {
	if args.N == nil {
		c.Out.Linef("Reclen is %d ", c.Display.RecLen)
		return nil
	}
	if err := args.N.Within(0, math.MaxInt32); err != nil {
		return err
	}
	c.Display.RecLen = int(args.N.Value)
	c.Reply("Reclen set to %d ", args.N.Value)
	return nil
}

func zoneCommands() []call.Command {
	return []call.Command{{
		Names: "TIMEOFFSET", Usage: []string{"TIMEOFFSET [LOCAL | GMT [+hh[:mm]] | zone]"}, ChangesSettings: true, Run: call.With(timeOffset), Role: call.SetsUp,
		Summary: "sets the zone in which times are shown and typed", Example: "TIMEOFFSET Asia/Seoul",
	}}
}

type zoneArgs struct {
	Zone *syntax.Rest `parser:"@@?"`
}

func timeOffset(c *call.Call, args *zoneArgs) error {
	if args.Zone == nil {
		c.Out.Linef("Timeoffset is %s ", zoneName(c))
		return nil
	}
	zone, err := syntax.ParseZone(args.Zone.Value)
	if err != nil {
		return err
	}
	if zone.String() != c.Zone.String() && c.Filter.HasTimes() {
		c.Note("the filter's times stay in the zone that they were typed in, %s; to mean the new one, FILTER CLEAR and type them again", zoneName(c))
	}
	c.Zone = zone
	return nil
}

func zoneName(c *call.Call) string {
	if c.Zone == text.LocalZone() {
		return "LOCAL"
	}
	return c.Zone.String()
}

type onOffArgs struct {
	State syntax.Keyword `parser:"@('ON' | 'OFF')?"`
}

type levelArgs struct {
	Level string `parser:"( @('ON' | 'OFF') | @('DETAIL' | 'DATA' | 'VALUES' | 'CHANGES')"`
	Off   bool   `parser:"@'OFF'? )?"` // DETAIL DATA OFF is the opposite of DETAIL DATA ON
}

// levelSwitch makes the action of a switch that takes ON, OFF and more levels, and prints its state when given none.
func levelSwitch(name string, field func(*render.Display) *render.Level, more ...render.Level) call.Action {
	levels := append(more, render.On, render.Off)
	return call.With(func(c *call.Call, args *levelArgs) error {
		switch level := render.Level(strings.ToUpper(args.Level)); {
		case level == "":
			c.Out.Linef("%s is %s ", name, *field(&c.Display))
		case !slices.Contains(levels, level):
			return &syntax.Error{Reason: "unexpected " + syntax.Excerpt(args.Level), Unexpected: args.Level}
		case args.Off:
			*field(&c.Display) = render.Off
		default:
			*field(&c.Display) = level
		}
		return nil
	})
}

// flagSwitch makes the action of a switch whose ON sets a flag to meansOn.
func flagSwitch(name string, meansOn bool, field func(*call.Call) *bool) call.Action {
	return call.With(func(c *call.Call, args *onOffArgs) error {
		if args.State != "" {
			isOn := args.State == "ON"
			*field(c) = isOn == meansOn
		} else {
			c.Out.Linef("%s is %s ", name, onOff(*field(c) == meansOn))
		}
		return nil
	})
}

func onOff(on bool) render.Level {
	if on {
		return render.On
	}
	return render.Off
}

type amountArgs struct {
	N    *syntax.Number `parser:"( @@"`
	Unit syntax.Keyword `parser:"  @Word? )?"`
}

// numberSetting makes the action of a setting that takes a number, which its unit may follow, and prints its value when given none.
func numberSetting(name string, unit syntax.Keyword, most int64, field func(*call.Call) *int64) call.Action {
	return call.With(func(c *call.Call, args *amountArgs) error {
		if args.Unit != "" && args.Unit != unit && args.Unit+"S" != unit {
			return syntax.Errorf("unexpected %s", syntax.Excerpt(string(args.Unit)))
		}
		if args.N == nil {
			c.Out.Linef("%s is %d ", name, *field(c))
			return nil
		}
		if err := args.N.Within(0, most); err != nil {
			return err
		}
		*field(c) = args.N.Value
		return nil
	})
}

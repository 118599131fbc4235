package classic

import (
	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail/text"
)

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
	if err == nil && zone.String() != c.Zone.String() && c.Filter.HasTimes() {
		c.Note("the filter's times stay in the zone that they were typed in, %s; to mean the new one, FILTER CLEAR and type them again", zoneName(c))
	}
	c.Zone = zone
	return err
}

func zoneName(c *call.Call) string {
	if c.Zone == text.LocalZone() {
		return "LOCAL"
	}
	return c.Zone.String()
}

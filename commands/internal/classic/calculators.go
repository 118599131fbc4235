package classic

import (
	"math"
	"strconv"
	"strings"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

func calculatorCommands() []call.Command {
	return []call.Command{{
		Names: "TIME", Usage: []string{"TIME"}, Run: call.NoArguments(call.ShowTime), Summary: "shows the time in GMT and in the TIMEOFFSET zone", Example: "TIME",
	}, {
		Names: "COMPUTETIMESTAMP", Usage: []string{"COMPUTETIMESTAMP time"}, Run: call.Browsing(computeTimestamp),
		Summary: "turns a time into a Julian timestamp", Example: "COMPUTETIMESTAMP 2005-01-01 12:00:00",
	}, {
		Names: "INTERPRETTIMESTAMP", Usage: []string{"INTERPRETTIMESTAMP n"}, Run: call.With(interpretTimestamp),
		Summary: "turns a Julian timestamp into a time", Example: "INTERPRETTIMESTAMP 211976584185800569",
	}, {
		Names: "INTERPRETINTERVAL", Usage: []string{"INTERPRETINTERVAL n"}, Run: call.With(interpretInterval),
		Summary: "turns microseconds into days and time", Example: "INTERPRETINTERVAL 1234567",
	}, {
		Names: "CTIME", Usage: []string{"CTIME n"}, Run: call.With(ctime), Summary: "turns Unix seconds into a time", Example: "CTIME 1109823330",
	}, {
		Names: "FLOAT", Usage: []string{"FLOAT value [F32|F64] [FORMAT spec]"}, Run: call.With(float),
		Summary: "shows a float with its bits; 0x and hex digits give the bits", Example: "FLOAT 2.1",
	}}
}

func computeTimestamp(c *call.Browser, args *call.TimeArg) error {
	today := time.Now()
	if !args.Time.HasDate {
		if at, ok := c.TimeAtCursor(); ok {
			today = at.Time()
		}
	}
	t, err := args.Time.In(c.Zone, today)
	if err == nil {
		c.Out.Linef("%s is JulianTimestamp %d", args.Time.Typed, trail.TimestampOf(t))
	}
	return err
}

type numberArg struct {
	N syntax.Number `parser:"@@"`
}

func interpretTimestamp(c *call.Call, args *numberArg) error {
	err := call.CheckTimestamp(&args.N)
	if err == nil {
		c.PrintTimes(trail.Timestamp(args.N.Value))
	}
	return err
}

func interpretInterval(c *call.Call, args *numberArg) error {
	micros := args.N.Value
	seconds := micros / 1e6
	c.Out.Linef("Interval %d is %d-%02d:%02d:%02d.%03d.%03d",
		micros, seconds/86400, seconds/3600%24, seconds/60%60, seconds%60, micros/1000%1000, micros%1000)
	return nil
}

func ctime(c *call.Call, args *numberArg) error {
	if err := args.N.Within(0, call.LastTime.Unix()); err != nil {
		return err
	}
	if err := text.CheckZone(c.Zone); err != nil {
		return err
	}
	t := time.Unix(args.N.Value, 0)
	c.Out.Linef("timestamp  = %d (0x%08[1]x)", args.N.Value)
	c.Out.Linef("localtime  = %s", t.In(c.Zone).Format(time.ANSIC))
	c.Out.Linef("gmtime     = %s", t.UTC().Format(time.ANSIC))
	return nil
}

type floatArgs struct {
	Value  syntax.Text    `parser:"@@"`
	Size   syntax.Keyword `parser:"( @('F32' | 'F64')"`
	Format *syntax.Text   `parser:"| 'FORMAT' @@ )*"`
}

var floatFormat = text.LazyRegexp(`^%[-+ 0#]*\d{0,2}(\.\d{1,2})?l?[eEfFgG]$`)

func float(c *call.Call, args *floatArgs) error {
	format := "%f"
	if args.Format != nil {
		format = args.Format.Value
		if !floatFormat().MatchString(format) {
			return syntax.Errorf("%s is not a format for a float, such as %%.3e", syntax.Excerpt(format))
		}
	}
	digits, isHex := strings.CutPrefix(strings.ToLower(args.Value.Value), "0x")
	looksSingle := isHex && len(digits) == 8
	bits := 64
	if args.Size == "F32" || args.Size == "" && looksSingle {
		bits = 32
	}
	value, err := strconv.ParseFloat(text.Ungroup(digits), bits)
	pattern := math.Float64bits(value)
	if bits == 32 {
		pattern = uint64(math.Float32bits(float32(value)))
	}
	if isHex || err != nil && len(digits) == bits/4 { // the bit pattern was typed, with or without 0x
		pattern, err = strconv.ParseUint(digits, 16, bits)
		value = math.Float64frombits(pattern)
		if bits == 32 {
			value = float64(math.Float32frombits(uint32(pattern)))
		}
	}
	if err != nil {
		return syntax.Errorf("%s is not a float of %d bits", syntax.Excerpt(args.Value.Value), bits)
	}
	format = strings.Replace(format, "l", "", 1) // C's %lf is Go's %f
	c.Out.Linef("%0*x  "+format, bits/4, pattern, value)
	return nil
}

package commands

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/text"
)

func (s *Session) computeTimestamp(args *timeArg) error {
	today := time.Now()
	if !args.Time.HasDate {
		if at, ok := s.timeAtCursor(); ok {
			today = at.Time()
		}
	}
	t, err := args.Time.In(s.zone, today)
	if err == nil {
		s.out.Linef("%s is JulianTimestamp %d", args.Time.Typed, trail.TimestampOf(t))
	}
	return err
}

type numberArg struct {
	N syntax.Number `parser:"@@"`
}

// lastTime is the last that has four digits in its year.
var lastTime = time.Date(9999, time.December, 31, 23, 59, 59, 999_999_999, time.UTC)

func checkTimestamp(n *syntax.Number) error {
	return n.Within(int64(trail.TimestampOf(time.Time{})), int64(trail.TimestampOf(lastTime)))
}

func (s *Session) interpretTimestamp(args *numberArg) error {
	err := checkTimestamp(&args.N)
	if err == nil {
		s.printTimes(trail.Timestamp(args.N.Value))
	}
	return err
}

func (s *Session) printTimes(t trail.Timestamp) {
	s.out.Linef("%s GMT", text.ScreenClock(time.UTC).Format(t))
	s.out.Linef("%s LCT", s.out.Clock.Format(t))
}

func (s *Session) interpretInterval(args *numberArg) error {
	micros := args.N.Value
	seconds := micros / 1e6
	s.out.Linef("Interval %d is %d-%02d:%02d:%02d.%03d.%03d",
		micros, seconds/86400, seconds/3600%24, seconds/60%60, seconds%60, micros/1000%1000, micros%1000)
	return nil
}

func (s *Session) ctime(args *numberArg) error {
	if err := args.N.Within(0, lastTime.Unix()); err != nil {
		return err
	}
	t := time.Unix(args.N.Value, 0)
	s.out.Linef("timestamp  = %d (0x%08[1]x)", args.N.Value)
	s.out.Linef("localtime  = %s", t.In(s.zone).Format(time.ANSIC))
	s.out.Linef("gmtime     = %s", t.UTC().Format(time.ANSIC))
	return nil
}

type floatArgs struct {
	Value  syntax.Text    `parser:"@@"`
	Size   syntax.Keyword `parser:"( @('F32' | 'F64')"`
	Format *syntax.Text   `parser:"| 'FORMAT' @@ )*"`
}

func (s *Session) float(args *floatArgs) error {
	bits, format := 64, "%f"
	digits, isHex := strings.CutPrefix(strings.ToLower(args.Value.Value), "0x")
	if args.Size == "F32" || args.Size == "" && isHex && len(digits) == 8 {
		bits = 32
	}
	if args.Format != nil {
		format = args.Format.Value
		if !regexp.MustCompile(`^%[-+ 0#]*\d{0,2}(\.\d{1,2})?l?[eEfFgG]$`).MatchString(format) {
			return syntax.Errorf("%s is no format for a float, such as %%.3e", syntax.Excerpt(format))
		}
	}
	value, err := strconv.ParseFloat(text.Ungroup(digits), bits)
	pattern := math.Float64bits(value)
	if bits == 32 {
		pattern = uint64(math.Float32bits(float32(value)))
	}
	if isHex || err != nil && len(digits) == bits/4 {
		pattern, err = strconv.ParseUint(digits, 16, bits)
		value = math.Float64frombits(pattern)
		if bits == 32 {
			value = float64(math.Float32frombits(uint32(pattern)))
		}
	}
	if err != nil {
		return syntax.Errorf("%s is no float of %d bits", syntax.Excerpt(args.Value.Value), bits)
	}
	s.out.Linef("%0*x  "+strings.Replace(format, "l", "", 1), bits/4, pattern, value)
	return nil
}

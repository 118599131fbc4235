package commands

import (
	"math"

	"logdump/commands/render"
	"logdump/commands/syntax"
)

type onOffArgs struct {
	State syntax.Keyword `parser:"@('ON' | 'OFF')?"`
}

type tokenLevelArgs struct {
	State syntax.Keyword `parser:"@('ON' | 'OFF' | 'DETAIL')?"`
}

type detailArgs struct {
	State syntax.Keyword `parser:"@('ON' | 'OFF' | 'DATA' | 'VALUES')?"`
}

func (a onOffArgs) level() render.Level      { return render.Level(a.State) }
func (a tokenLevelArgs) level() render.Level { return render.Level(a.State) }
func (a detailArgs) level() render.Level     { return render.Level(a.State) }

// levelSwitch makes the action of a switch that prints its state when given none.
func levelSwitch[G interface{ level() render.Level }](name string, field func(*render.Display) *render.Level) action {
	return with(func(s *Session, args *G) error {
		if level := (*args).level(); level != "" {
			*field(&s.display) = level
		} else {
			s.out.Linef("%s is %s ", name, *field(&s.display))
		}
		return nil
	})
}

// flagSwitch makes the action of a switch whose ON sets a flag to meansOn.
func flagSwitch(name string, meansOn bool, field func(*Session) *bool) action {
	return with(func(s *Session, args *onOffArgs) error {
		if args.State != "" {
			*field(s) = args.State == "ON" == meansOn
		} else {
			s.out.Linef("%s is %s ", name, onOff(*field(s) == meansOn))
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

// numberSetting makes the action of a number that prints its value when given none.
func numberSetting(name string, most int64, field func(*Session) *int64) action {
	return with(func(s *Session, args *countArg) error {
		if args.N == nil {
			s.out.Linef("%s is %d ", name, *field(s))
		} else if err := args.N.Within(0, most); err != nil {
			return err
		}
		*field(s) = args.N.Or(*field(s))
		return nil
	})
}

func (s *Session) recLen(args *countArg) error {
	if args.N == nil {
		s.out.Linef("Reclen is %d ", s.display.RecLen)
		return nil
	}
	if err := args.N.Within(0, math.MaxInt32); err != nil {
		return err
	}
	s.display.RecLen = int(args.N.Value)
	s.reply("Reclen set to %d ", args.N.Value)
	return nil
}

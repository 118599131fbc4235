package classic

import (
	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
)

type onOffArgs struct {
	State syntax.Keyword `parser:"@('ON' | 'OFF')?"`
}

type tokenLevelArgs struct {
	State syntax.Keyword `parser:"( @('ON' | 'OFF') | @'DETAIL'"`
	Off   bool           `parser:"@'OFF'? )?"`
}

type detailArgs struct {
	State syntax.Keyword `parser:"( @('ON' | 'OFF') | @('DATA' | 'VALUES' | 'CHANGES')"`
	Off   bool           `parser:"@'OFF'? )?"`
}

func (a onOffArgs) level() render.Level      { return render.Level(a.State) }
func (a tokenLevelArgs) level() render.Level { return levelOrOff(a.State, a.Off) }
func (a detailArgs) level() render.Level     { return levelOrOff(a.State, a.Off) }

// levelOrOff takes DETAIL DATA OFF as the opposite of DETAIL DATA ON.
func levelOrOff(level syntax.Keyword, off bool) render.Level {
	if off {
		return render.Off
	}
	return render.Level(level)
}

// levelSwitch makes the action of a switch that prints its state when given none.
func levelSwitch[G interface{ level() render.Level }](name string, field func(*render.Display) *render.Level) call.Action {
	return call.With(func(c *call.Call, args *G) error {
		if level := (*args).level(); level != "" {
			*field(&c.Display) = level
		} else {
			c.Out.Linef("%s is %s ", name, *field(&c.Display))
		}
		return nil
	})
}

// flagSwitch makes the action of a switch whose ON sets a flag to meansOn.
func flagSwitch(name string, meansOn bool, field func(*call.Call) *bool) call.Action {
	return call.With(func(c *call.Call, args *onOffArgs) error {
		if args.State != "" {
			*field(c) = args.State == "ON" == meansOn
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

// numberSetting makes the action of a number that prints its value when given none.
func numberSetting(name string, unit syntax.Keyword, most int64, field func(*call.Call) *int64) call.Action {
	return call.With(func(c *call.Call, args *amountArgs) error {
		if args.Unit != "" && args.Unit != unit && args.Unit+"S" != unit {
			return syntax.Errorf("unexpected %s", syntax.Excerpt(string(args.Unit)))
		}
		if args.N == nil {
			c.Out.Linef("%s is %d ", name, *field(c))
		} else if err := args.N.Within(0, most); err != nil {
			return err
		}
		*field(c) = args.N.Or(*field(c))
		return nil
	})
}

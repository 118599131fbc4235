package commands

import (
	"fmt"

	"logdump/trail"
	"logdump/trail/analyze"
)

// listedDamage bounds the messages for a trail that is damaged throughout.
const listedDamage = 20

// damageReport tells of damage as a command meets it, and makes the command fail in the end.
type damageReport struct {
	*Session
	count int
}

func (r *damageReport) add(d *trail.Damage) {
	r.count++
	if r.count <= listedDamage {
		r.printError(d)
	}
}

func (r *damageReport) addAll(damages analyze.Damages) {
	for _, d := range damages.First {
		r.add(d)
	}
	r.count += damages.Count - len(damages.First)
}

func (r *damageReport) result() error {
	if r.count == 0 {
		return nil
	}
	if r.count > listedDamage {
		r.printError(fmt.Errorf("and %d more damaged stretches; VERIFY lists them all", r.count-listedDamage))
	}
	return errReported
}

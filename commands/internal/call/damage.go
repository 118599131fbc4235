package call

import (
	"fmt"

	"logdump/trail"
)

// listedDamage bounds the messages for a trail that is damaged throughout.
const listedDamage = 20

// DamageReport tells of damage as a command meets it, and makes the command fail in the end.
type DamageReport struct {
	call  *Call
	count int
}

// NewDamageReport returns an empty report.
func (c *Call) NewDamageReport() DamageReport { return DamageReport{call: c} }

// Add reports one stretch.
func (r *DamageReport) Add(d *trail.Damage) {
	r.count++
	if r.count <= listedDamage {
		r.call.PrintError(d)
	}
}

// Any reports whether there was damage.
func (r *DamageReport) Any() bool { return r.count > 0 }

// Err ends the report. It is what the command returns.
func (r *DamageReport) Err() error {
	if r.count == 0 {
		return nil
	}
	if r.count > listedDamage {
		r.call.PrintError(fmt.Errorf("and %d more damaged stretches; VERIFY lists them all", r.count-listedDamage))
	}
	return ErrReported
}

package analyze

import "logdump/trail"

// Source is a trail from some point on.
type Source struct {
	Trail *trail.Trail
	From  trail.Cursor
}

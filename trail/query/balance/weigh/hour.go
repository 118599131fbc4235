package weigh

import (
	"time"

	"logdump/trail"
)

const hour = trail.Timestamp(time.Hour / time.Microsecond)

// HourStart returns when an hour of a balance.HourLoad begins.
func HourStart(n int64) trail.Timestamp { return trail.UnixEpoch + trail.Timestamp(n)*hour }

func hourOf(t trail.Timestamp) int64 {
	n := int64((t - trail.UnixEpoch) / hour)
	if HourStart(n) > t {
		n--
	}
	return n
}

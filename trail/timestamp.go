package trail

import "time"

// Timestamp is a Julian timestamp: microseconds since noon GMT on 1 January 4713 BC.
type Timestamp int64

// UnixEpoch is the start of 1970 in UTC.
const UnixEpoch Timestamp = 210866760000000000

// TimestampOf converts a time, dropping anything finer than a microsecond.
func TimestampOf(t time.Time) Timestamp { return Timestamp(t.UnixMicro()) + UnixEpoch }

// Time returns the instant in UTC.
func (t Timestamp) Time() time.Time { return time.UnixMicro(int64(t - UnixEpoch)).UTC() }

package timeline

import (
	"sync/atomic"
	"time"

	"logdump/trail"
	"logdump/trail/query/count"
)

// The format has no checksum, so a time can be any number. Only those from 1970 to 9999 are dates.
const lastDate = trail.UnixEpoch + 253402300799e6

// share is one table's part of a run of changes in one slice.
type share struct {
	time  trail.Timestamp // of one change of the run
	table string
	Volume
	id int // the table's ID plus one, or 0
}

type worker struct {
	selector         trail.Selector
	slicing          count.Slicing
	length, timeless *atomic.Int64
	places           []int // by a share's id: where it may be in the result
}

func (w *worker) count(c *trail.Chunk, result *[]share) error {
	shares := (*result)[:0]
	defer func() { *result = shares }()
	w.slicing.Length = time.Duration(w.length.Load())
	var from, to trail.Timestamp
	run := 0 // where the shares of the current slice start
	for i := range c.Records {
		rec := &c.Records[i]
		if taken, err := w.selector.TakesChange(rec); err != nil {
			return err
		} else if !taken {
			continue
		}
		at, id := rec.Time(), 0
		if at < from || at >= to {
			if at < trail.UnixEpoch || at > lastDate {
				w.timeless.Add(1)
				continue
			}
			from, to = w.slicing.Around(at)
			run = len(shares)
		}
		if rec.Table != nil {
			id = rec.Table.ID + 1
		}
		for id >= len(w.places) {
			w.places = append(w.places, 0)
		}
		place := w.places[id]
		if place < run || place >= len(shares) || shares[place].id != id {
			place, w.places[id] = len(shares), len(shares)
			shares = append(shares, share{time: at, table: rec.Name(), id: id})
		}
		shares[place].Records++
		shares[place].Bytes += int64(rec.Len())
	}
	return nil
}

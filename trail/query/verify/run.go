package verify

import (
	"fmt"

	"logdump/trail"
)

// tableFault would repeat for every change of a table in a file. The table is known by its index or its name.
type tableFault struct {
	seqno, index int
	table        *trail.Table
}

// run is the records that share a tableFault. They are reported as one fault, at the first.
type run struct {
	key     tableFault
	records int64
	end     trail.Position
}

// extendRun adds a record to the run with that key, and reports whether there is one.
func (q *queue) extendRun(key tableFault, end trail.Position) bool {
	f := q.runs[key]
	if f == nil {
		return false
	}
	f.run.records, f.run.end = f.run.records+1, end
	if f.After != nil { // it would pass for a place to restart
		f.After, q.extended = nil, append(q.extended, f)
	}
	return true
}

// isOpenRun reports whether more records, or the whole transaction after them, may yet come.
func (q *queue) isOpenRun(f *Fault) bool {
	return f.run != nil && (f.Seqno == q.seqno || f.After == nil)
}

func (q *queue) closeRun(f *Fault) {
	if f.run.records > 1 {
		f.Message += fmt.Sprintf(" (%d records, up to %s)", f.run.records, f.run.end)
	}
	delete(q.runs, f.run.key)
	f.run = nil
}

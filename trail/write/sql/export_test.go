package sql

import "logdump/trail"

// EndPauses makes Check try its short cut on the change, whatever came before.
func (w *Writer) EndPauses(change trail.Change) {
	if t := w.knownTable(change.Record); t != nil {
		t.skimPause = 0
	}
}

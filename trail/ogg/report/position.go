package report

import (
	"cmp"
	"slices"

	"logdump/trail"
	"logdump/trail/ogg"
)

// The ways in which a file and a position are written, in whatever message they stand.
var (
	trailFile    = ogg.NewPattern("<file>")
	seqnoThenRBA = ogg.NewPattern("{seqno|sequence|sequence number}{ |:|=|#}<number>{,| | and | at }{ext|}rba{ |:|=}<number><end>")
	rbaThenSeqno = ogg.NewPattern("rba{ |:|=}<number>{,| | in | of }{seqno|sequence|sequence number}{ |:|=}<number><end>")
	rbaInFile    = ogg.NewPattern("{ |,|(}{rba|offset} <number><end>")
	abortedTrail = ogg.NewPattern("transaction on <path> beginning at")
)

// The words that say what a position means.
var (
	repositioning = ogg.NewPattern("Repositioning to")
	failedRecord  = ogg.NewPattern("Operation failed at|error at seqno|processing the record at|Retrying SQL error")
	abortedGroup  = ogg.NewPattern("beginning at seqno")
	lastRead      = ogg.NewPattern("current RBA|Last log location read")
	lastCommitted = ogg.NewPattern("Last record for the last committed")
	inRedoLog     = ogg.NewPattern("redo|archive")
	groupFailed   = ogg.NewPattern("grouped transaction")
)

// file returns the trail and the number of the file that a message names.
func (p *parsed) file() (prefix string, seqno int, ok bool) {
	if found := trailFile.Find(p.pasted); found != nil {
		return found.Fields[0].TrailFile()
	}
	return "", 0, false
}

// position returns the last one that a message gives, or nil.
func (p *parsed) position() *trail.Position {
	if _, found := seqnoThenRBA.Sections(p.pasted); found != nil {
		last := found[len(found)-1]
		return new(ogg.Position(last.Fields[0], last.Fields[1]))
	}
	if found := rbaThenSeqno.Find(p.pasted); found != nil {
		return new(ogg.Position(found.Fields[1], found.Fields[0]))
	}
	_, seqno, hasFile := p.file()
	if found := rbaInFile.Find(p.pasted); found != nil && hasFile {
		return &trail.Position{Seqno: seqno, RBA: found.Fields[0].Number()}
	}
	return nil
}

// furthestOf returns the latest position or start of a file that any of the messages gives, or nil,
// and whether any of them names a file.
func furthestOf(messages ...message) (furthest *trail.Position, namesFile bool) {
	for i := range messages {
		p := &parsed{pasted: ogg.Normalize(string(messages[i].words()))}
		at := p.position()
		_, seqno, hasFile := p.file()
		namesFile = namesFile || hasFile
		// The RBA that comes with a new file is where the old one ended.
		if hasFile && (at == nil || messages[i].kind == openedFile) {
			at = &trail.Position{Seqno: seqno}
		}
		if at != nil && (furthest == nil || isBefore(*furthest, *at)) {
			furthest = at
		}
	}
	return furthest, namesFile
}

// locate finds the position that says most about the failure. All is the episode's messages, and own
// the last of them, which belong to the failure. File and place are the group's last to give a trail file and a position.
func (a *Abend) locate(own, all []*parsed, file, place *parsed) {
	a.locateEarlier(file, place)
	var wentBackTo *trail.Position
	for _, p := range own {
		a.noteFile(p)
		at := p.position()
		if at == nil {
			continue
		}
		precision := a.meaning(p)
		if lastRead.In(p.pasted) && (a.LastRead == nil || isBefore(*a.LastRead, *at)) {
			a.LastRead = at // of two that differ, the nearer may be only where a rollback left it
		}
		if repositioning.In(p.pasted) {
			wentBackTo = at
		}
		if precision >= a.Precision && precision > Nowhere {
			a.At, a.Precision = *at, precision
		}
	}
	// A record that failed is tried again. If Replicat then goes back to a later one, it got past the first.
	if a.Precision == AtRecord && (wentBackTo == nil || !isBefore(a.At, *wentBackTo)) {
		return
	}
	isRolledBack := a.isOfChange() && !a.needsNoRollback() && a.Program == Replicat
	if wentBackTo != nil && isRolledBack {
		a.locateRollback(all)
	}
}

// locateEarlier finds the trail, and where the group was last seen in it.
func (a *Abend) locateEarlier(file, place *parsed) {
	prefix, seqno, hasFile := file.file()
	if hasFile {
		a.Trail = prefix
		a.At, a.Precision = trail.Position{Seqno: seqno}, Earlier
	}
	at := place.position()
	fileIsLater := hasFile && file.number > place.number
	if at == nil || fileIsLater && at.Seqno != seqno {
		return
	}
	prefix, _, _ = place.file()
	a.Trail = cmp.Or(prefix, a.Trail)
	a.At, a.Precision = *at, Earlier
}

// noteFile takes the trail that a message names. A file that an error blames comes before any other.
func (a *Abend) noteFile(p *parsed) {
	if found := abortedTrail.Find(p.pasted); found != nil {
		a.Trail = found.Fields[0].Path()
	}
	if prefix, seqno, ok := p.file(); ok && !a.FileBlamed {
		a.Trail, a.File = prefix, &seqno
		a.FileBlamed = p.kind != position && (p.severity != warning || a.Outcome == Warned)
	}
}

// meaning says what lies at a message's position. Unless its words are known, that is only Near the fault.
func (a *Abend) meaning(p *parsed) Precision {
	_, _, hasFile := p.file()
	switch {
	case p.Cause == BadRecord || failedRecord.In(p.pasted):
		return AtRecord
	case abortedGroup.In(p.pasted): // what was aborted is the target's transaction, which can be a whole group
		return AtGroup
	case lastCommitted.In(p.pasted):
		return Earlier
	case !hasFile && (a.Program == Extract || inRedoLog.In(p.pasted)):
		return Nowhere
	}
	return Near
}

// locateRollback reads the repositionings. Replicat goes back to the start of its
// group of transactions, tries them singly, and goes back again to the start of
// the one that fails. A repositioning after BATCHSQL gives up is neither.
func (a *Abend) locateRollback(all []*parsed) {
	var found []int
	for i, p := range all {
		if repositioning.In(p.pasted) && p.position() != nil {
			found = append(found, i)
		}
	}
	followsBatch := func(i int) bool { return i > 0 && batchFailed.In(all[i-1].pasted) }
	last := found[len(found)-1]
	isStale := last+1 < len(all) && all[last+1].since(all[last].message) > sameAttempt
	if followsBatch(last) || isStale {
		return
	}
	a.At, a.Precision = *all[last].position(), AtGroup
	a.GroupStart = new(a.At)
	if len(found) == 1 {
		return
	}

	// If another group has failed since, the previous retry had ended well.
	previous := found[len(found)-2]
	endedWell := slices.ContainsFunc(all[previous:last], func(p *parsed) bool { return groupFailed.In(p.pasted) })
	if !endedWell && !followsBatch(previous) && !isBefore(a.At, *all[previous].position()) {
		a.Precision, a.GroupStart = AtTransaction, all[previous].position()
	}
}

func isBefore(a, b trail.Position) bool {
	return a.Seqno < b.Seqno || a.Seqno == b.Seqno && a.RBA < b.RBA
}

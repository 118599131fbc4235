package call

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

// Cover ends a command that has read a trail. It prints the damage and then, unless the answer is complete and
// of the whole trail, one line on stderr with what it covers and what it lacks. It fails if there was damage.
func (c *Call) Cover(coverage trail.Coverage) error {
	for _, d := range coverage.Damage {
		c.PrintError(d)
	}
	c.printUnlistedDamage(coverage)
	c.printCoverage(coverage)
	if c.covered != "" {
		c.incomplete = cmp.Or(c.incomplete, coverage.CheckNames())
	}
	c.covered = ""
	c.remarks, c.unmatched = nil, nil
	if coverage.Damaged > 0 {
		return ErrReported
	}
	return c.incomplete
}

// printUnlistedDamage counts the damage beyond the few stretches that a coverage keeps.
func (c *Call) printUnlistedDamage(coverage trail.Coverage) {
	if more := coverage.Damaged - len(coverage.Damage); more > 0 {
		c.PrintError(fmt.Errorf("and %d more damaged stretches; VERIFY lists them all", more))
	}
}

// Remark adds to the line that Cover prints.
func (c *Call) Remark(format string, args ...any) {
	c.remarks = append(c.remarks, fmt.Sprintf(format, args...))
}

// printCoverage puts the notes first, as nobody reads to the end of a line that starts as it always does.
func (c *Call) printCoverage(coverage trail.Coverage) {
	notes := strings.Join(c.Notes(coverage), "; ")
	covered := c.Covered(coverage)
	switch {
	case notes != "" && covered != "":
		c.Note("%s. Covered: %s", strings.TrimSuffix(notes, "."), covered)
	case notes != "":
		c.Note("%s", notes)
	case covered != "":
		c.Errs.Hintf("Covered: %s", covered)
	}
}

// Covered says what narrows the question, or "" for the whole trail.
func (c *Call) Covered(coverage trail.Coverage) string {
	if coverage.PassedOver > 0 && c.covered != "" {
		return fmt.Sprintf("%s; passed over %s outside that", c.covered, text.Count(coverage.PassedOver, "file"))
	}
	return c.covered
}

// Notes returns what the answer lacks or leaves in doubt, and the command's remarks.
func (c *Call) Notes(coverage trail.Coverage) (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if c.unmatched != nil {
		notes = c.unmatched()
	}
	notes = append(notes, c.remarks...)
	if back := cmp.Or(c.goesBackAtStart, coverage.GoesBack); back != nil && c.NotesGoesBack {
		add("the CSN goes back at or before %s, so changes may be here twice, as when a pump sends them again; VERIFY says which", back)
	}
	notes = append(notes, SignsOfLoss(coverage)...)
	for _, why := range slices.Sorted(maps.Keys(coverage.Untested)) {
		did := "could not test"
		if why == filter.LaterInDay {
			did = "left out"
		}
		add("%s %s: %s", did, text.Count(coverage.Untested[why], "change"), why)
	}
	for _, why := range slices.Sorted(maps.Keys(coverage.Undecoded)) {
		add("for %s, %s", text.Count(coverage.Undecoded[why], "change"), why)
	}
	if coverage.Unfinished != nil {
		add("%s", unfinishedText(coverage.Unfinished))
	}
	if coverage.Abandoned > 0 {
		add("left out %s that a restart abandoned", text.Count(coverage.Abandoned, "change"))
	}
	return notes
}

// SignsOfLoss words what shows that changes may be lost, though every record is sound.
func SignsOfLoss(coverage trail.Coverage) (signs []string) {
	if at := coverage.Broken; at != nil {
		signs = append(signs, fmt.Sprintf("the transaction at %s lacks its start or its end, so changes may be lost there, and VERIFY says more", at))
	}
	if at := coverage.Spliced; at != nil {
		signs = append(signs, fmt.Sprintf("the commit time changes inside the transaction at %s, so it may be the halves of two, with changes lost between", at))
	}
	return signs
}

func unfinishedText(d *trail.Damage) string {
	return fmt.Sprintf("%s ends in an unfinished record at RBA %d: it is still being written, or this is an early copy", d.Path, d.RBA)
}

// remarkOnFiles says so if the question asks for what may be purged or, if it means a whole series, for files that are not open.
func (q *Question) remarkOnFiles(meansSeries bool) {
	for _, s := range q.Selections {
		if q.Program.ReachesPurged(q.Ctx, s) {
			q.Remark("%s", purgedText(s.Trail))
		}
		if s.Trail.IsSeries() && s.Trail.EndsWithOlderFile() {
			q.Remark("the last file is older than the first, as when a writer has begun again, and VERIFY says more")
		}
		if meansSeries {
			q.RemarkOnOtherFiles(s.Trail)
		}
	}
	q.unmatched = func() []string { return q.Program.Unmatched(TrailsOf(q.Selections...)...) }
}

// CheckEnd makes the question fail in the end if a selection stops inside a file that has lost
// records at an unknown place. Its scan would not come to the file's end, where such a loss shows.
func (q *Question) CheckEnd(s trail.Selection) {
	end := s.Until
	if end == nil || end.RBA <= 0 || q.incomplete != nil {
		return
	}
	if loss := trail.AsDamage(s.Trail.HiddenLoss(q.Ctx, *end, *end)); loss != nil {
		q.incomplete = loss
	}
}

// remarkOnEnd says where the trail ends, if the clauses name a time or a CSN beyond that. Its newest file may be an early copy.
func (q *Question) remarkOnEnd(s trail.Selection) {
	csns := slices.Clone(q.Clauses.CSNs)
	for _, point := range []*syntax.Point{q.Clauses.From, q.Clauses.Until} {
		if point != nil && point.CSN != "" {
			csns = append(csns, point.CSN)
		}
	}
	const second = 1_000_000 // which UNTIL takes in whole
	latest := max(s.Earliest, s.Latest-second)
	if latest == 0 && csns == nil || s.Trail.HasLaterFile() {
		return
	}
	switch last := s.Trail.EndsBefore(trail.WithoutProgress(q.Ctx), latest, csns...); {
	case last == nil:
	case s.Trail.GoesBackAt(q.Ctx, trail.Between(last.Position)) != nil:
		q.Remark("the CSN goes back at the trail's end, to %s, as when a pump is sending again", last.CSN)
	default:
		q.Remark("the last file ends before that, with CSN %s at %s", last.CSN, q.Out.Clock.Seconds(last.Time))
	}
}

// RemarkOnMissingNext says so if a selection may reach into a file that the writer has moved on to, and that is not here.
func (c *Call) RemarkOnMissingNext(s trail.Selection) {
	missing := s.MissingNext()
	if missing == nil {
		return
	}
	if missing.IsEarlyCopy {
		c.Remark("%s", missing)
		return
	}
	since := ""
	if missing.Since != 0 {
		since = fmt.Sprintf(", from %s %s,", c.Out.Clock.Seconds(missing.Since), c.Out.ZoneAt(missing.Since))
	}
	state := "not here"
	if missing.IsEmpty {
		state = "empty"
	}
	c.Remark("after %s%s the trail goes on in a file that is %s", missing.After, since, state)
}

// RemarkOnOtherFiles says so if a trail is only a part of its series.
func (c *Call) RemarkOnOtherFiles(t *trail.Trail) {
	series, err := t.Whole()
	if err != nil || len(t.Paths()) >= len(series.Paths()) {
		return // a scan that needs the others says why it cannot list them
	}
	prefix, _ := series.Prefix()
	c.Remark("this covers %d of the series' %d files, and OPEN %s takes them all", len(t.Paths()), len(series.Paths()), syntax.Quote(prefix))
}

// describeZones names the zone of a question that has times, and the database's if its clocks differ.
// The times in a condition are spelt out, as they may have been typed with no date.
func (q *Question) describeZones(s trail.Selection) string {
	const mostShown = 4
	times := q.Program.Times()
	var shown []string
	for _, t := range times[:min(len(times), mostShown)] {
		shown = append(shown, q.Out.Clock.Seconds(t))
	}
	at := slices.Max(append(times, s.Earliest, s.Latest))
	if at == 0 { // the question has no time
		return ""
	}
	description := "in " + q.Out.ZoneName(at)
	if shown != nil {
		description = fmt.Sprintf("with %s %s", strings.Join(shown, " and "), description)
	}
	name := q.databaseZone(s.Trail)
	if zone, err := syntax.ParseZone(name); name != "" && err == nil {
		_, own := at.Time().In(q.Zone).Zone()
		if _, other := at.Time().In(zone).Zone(); other != own {
			description += fmt.Sprintf(" (the database is in %s)", name)
		}
	}
	return description
}

func (c *Call) databaseZone(t *trail.Trail) string {
	r := t.Reader(trail.WithoutProgress(c.Ctx), t.Start())
	defer r.Close()
	rec, err := r.StepTo((*trail.Record).IsChange, false)
	if err != nil {
		return ""
	}
	if rec.Table != nil && rec.Table.Database != nil {
		return rec.Table.Database.TimeZone
	}
	zone, _ := rec.File().Header.Field(format.KeyDatabaseZone).Text()
	return zone
}

// DamageReport tells of damage as a command meets it, and makes the command fail in the end.
// It is for commands that show records as they go; a question has [Call.Cover].
type DamageReport struct {
	call     *Call
	coverage trail.Coverage
}

// NewDamageReport returns an empty report.
func (c *Call) NewDamageReport() DamageReport { return DamageReport{call: c} }

// Add reports one stretch.
func (r *DamageReport) Add(d *trail.Damage) {
	r.coverage.AddDamage(d)
	if isListed := r.coverage.Damaged == len(r.coverage.Damage); isListed {
		r.call.PrintError(d)
	}
}

// Any reports whether there was damage.
func (r *DamageReport) Any() bool { return r.coverage.Damaged > 0 }

// Err ends the report. It is what the command returns.
func (r *DamageReport) Err() error {
	r.call.printUnlistedDamage(r.coverage)
	if r.Any() {
		return ErrReported
	}
	return nil
}

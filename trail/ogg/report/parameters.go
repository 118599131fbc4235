package report

import (
	"regexp"
	"strconv"

	"logdump/trail/text"
)

// defaultGroupSize is the default of GROUPTRANSOPS.
const defaultGroupSize = 1000

var (
	comment = text.LazyRegexp(`--.*`)
	// Under these, Replicat may apply a change as another operation, or miss a row that is there.
	converting = text.LazyRegexp(`(?i)\b(INSERT(ALLRECORDS|UPDATES|DELETES|MISSINGUPDATES)|UPDATE(INSERTS|DELETES)|HANDLECOLLISIONS|COMPARECOLS|IGNORE(INSERTS|DELETES))\b`)
	groupSize  = text.LazyRegexp(`(?i)\bGROUPTRANSOPS\s+(\d+)`)
)

// allowFor drops the clues that a report's parameters make worthless, as the target does not get what the trail has.
// It does not ask which MAP a parameter holds for: a clue too few only gives more candidates.
func (a *Abend) allowFor(parameters string) {
	parameters = comment().ReplaceAllString(parameters, "")
	a.GroupSize = defaultGroupSize
	for _, found := range groupSize().FindAllStringSubmatch(parameters, -1) {
		size, _ := strconv.ParseInt(found[1], 10, 64) // one that is too large gives the largest
		a.GroupSize = max(a.GroupSize, size)
	}
	if converting().MatchString(parameters) {
		a.Statement, a.NotStatement = "", ""
		if a.Cause == MissingRow || a.Cause == DuplicateRow {
			a.Cause = Other
		}
	}
	if a.Column != "" && !a.IsOfDefinition() {
		assigned := `(?is)\bCOL(MAP|MATCH)\b[^;]*\b` + regexp.QuoteMeta(a.Column) + `"?\s*=`
		if isMapped, _ := regexp.MatchString(assigned, parameters); isMapped {
			a.Cause, a.Column = Other, ""
		}
	}
}

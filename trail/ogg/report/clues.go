package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

// The databases' numbers for errors.
const (
	oracleDuplicate = 1
	oracleNoData    = 1403
	sqlNoData       = 100
)

// The change that meets one of these errors is not to blame, and must not be skipped.
var (
	// noSpace is a table, index, LOB or undo segment that cannot grow, or a quota that is used up.
	noSpace  = ogg.NewPattern("ORA-{01536|01653|01654|01683|01688|01691|30036}")
	deadlock = ogg.NewPattern("ORA-00060|deadlock {detected|found|victim}")
)

// sameAttempt is how long before the reason a warning may come, and still be taken as part of the failure.
const sameAttempt = 5 * time.Minute

// The words that give clues, in whatever message they stand.
var (
	mapped      = ogg.NewPattern("{mapping from|mapping|replicating}{ source|}{ table|} <table> to ")
	inTable     = ogg.NewPattern("{in|for} table <table>,")
	columnName  = ogg.NewPattern("{for|in|into} column <table>{ in | of | at | is | violates|(|,}|column'<table>'|{into|update}(<table>)")
	errorNumber = ogg.NewPattern("{SQL error|Database error|on error}{:| }{-|}<number><end>")
	oracleError = ogg.NewPattern("ORA-<number>:")
	noRow       = ogg.NewPattern("No data found|Record not found|ORA-26787")
	duplicate   = ogg.NewPattern("unique constraint|unique index|Duplicate {entry|key}|SQL0803N|SQLSTATE{=|:| }23505")
	isNull      = ogg.NewPattern("{insert|value} NULL into|) to NULL|null value in column|cannot be null")
	tooLong     = ogg.NewPattern("{column length|too large|too long}<...>{(<number>)|actual:<number>}<...>maximum{:| <...> }<number><end>")
	badIndex    = ogg.NewPattern("column index(<number>)<...>max columns=<number><end>")
	failedDDL   = ogg.NewPattern("executing DDL|DDL {replication|statement|operation}|operation[{ALTER|CREATE|DROP}")
	badRecord   = ogg.NewPattern("Incompatible record|Unexpected LOB record|TrailDataSource")
	hasChild    = ogg.NewPattern("ORA-02292")
	lacksParent = ogg.NewPattern("ORA-02291")
	actionAbend = ogg.NewPattern("action ABEND")
	java        = ogg.NewPattern("Java or JNI|java.lang.|oracle.goldengate.")
	batchFailed = ogg.NewPattern("BATCHSQL suspended")
)

// misleading marks a failure whose other error, such as "no data found", is not about the change's row.
// A trigger, or the database's recursive SQL, ran a statement of its own on any table.
// With ORA-26786 the row is there, and has other values than the change expects.
var misleading = ogg.NewPattern("ORA-{04088|06512|00604|26786}|execution of trigger|PL/pgSQL function")

// name is that of a table or a column, with its schema and its quotes.
const name = "(?:\"[^\",]+\"|`[^`]+`|\\[[\\pL_]\\w*\\]|[\\pL_][\\pL\\d_$#]*)"

var (
	dottedName  = text.LazyRegexp(dottedText)
	namedThing  = text.LazyRegexp(`(?i)\b(?:table|column|relation|object|field|index|view|sequence) ['(]?(` + name + `)`)
	afterMapped = text.LazyRegexp(`(?i)(?:mapping|replicating) .*? to (?:target )?(?:table )?(` + dottedText + `)`)
	rolledBack  = text.LazyRegexp(`(?i)(?:transaction on|target table) (?:table )?'?(` + dottedText + `)`)
	sqlVerb     = text.LazyRegexp(`(?i)(?:SQL ?[<(]|\bwith (?:compressed |unified |key |PK )*)(?:/\*.*?\*/ ?)?(INSERT|UPDATE|DELETE)\b` +
		`|\b(INSERT|UPDATE|DELETE) (?:/\*.*?\*/ ?)?(?:INTO |FROM |statement conflicted |\S+ (?:\w+ )?SET |NULL into|\(")`)
	onlyAbending = text.LazyRegexp(`(?i)^\w+ abending\b[^a-z]*$`)
)

const dottedText = name + `(?:\.` + name + `)+`

// notTheTrail has the few reasons that are known to have nothing to do with a trail.
var notTheTrail = []struct {
	form   ogg.Pattern
	reason string
}{
	{ogg.NewPattern("Connection {timed out|refused}|No route to host|Network is unreachable|ORA-{12154|12170|12514|12541}"), "it could not reach another host"},
	{ogg.NewPattern("ORA-{01017|28000|28001}|Login failed for user|password authentication failed|Access denied for user"), "it could not log in"},
	{ogg.NewPattern("ORA-{01033|01034|01089}"), "the database is not open"},
	{ogg.NewPattern("Unrecognized parameter|) line <number>:Parsing error"), "its parameter file has a mistake"},
	{ogg.NewPattern("task <word> abended"), "the task of an initial load failed, and such a task reads no trail"},
}

// parsed is a message with its clues.
type parsed struct {
	*message
	Clues
	// pasted is its words for patterns, which allow for a cut at any line's end.
	pasted ogg.Pasted
	// line is its words on one line, with a guess at where a terminal cut a word.
	line string
}

// parse reads a message. Width is that of the text's longest line.
func parse(m *message, width int) *parsed {
	var line strings.Builder
	prefixLeft := m.end
	for piece := range strings.SplitSeq(string(m.text), "\n") {
		line.WriteString(piece[min(prefixLeft, len(piece)):])
		prefixLeft = max(prefixLeft-len(piece)-1, 0)
		// A terminal cut a line as long as the width. One that was cut in its prefix is joined already, and so is a multiple.
		if wasCut := len(piece)%width == 0; !wasCut {
			line.WriteByte(' ')
		}
	}
	p := &parsed{message: m, pasted: ogg.Normalize(string(m.words()))}
	p.line = strings.TrimSuffix(strings.Join(strings.Fields(strings.TrimLeft(line.String(), ":")), " "), " (main)")
	if m.kind != position {
		p.readNames()
		p.readCause()
	}
	return p
}

func (p *parsed) readNames() {
	if found := mapped.Find(p.pasted); found != nil && dottedName().MatchString(found.Fields[0].Joined()) {
		p.Table = unquote(found.Fields[0].Joined())
		p.Target = unquote(firstGroup(afterMapped().FindStringSubmatch(p.line)))
	} else {
		p.Target = unquote(firstGroup(rolledBack().FindStringSubmatch(p.line)))
	}
	p.Statement = strings.ToUpper(firstGroup(sqlVerb().FindStringSubmatch(p.line)))
}

func (p *parsed) readCause() {
	if found := errorNumber.Find(p.pasted); found != nil {
		p.databaseError = found.Fields[0].Number()
	} else if found := oracleError.Find(p.pasted); found != nil {
		p.databaseError = found.Fields[0].Number()
	}
	length, index := tooLong.Find(p.pasted), badIndex.Find(p.pasted)
	switch {
	case badRecord.In(p.pasted):
		p.Cause = BadRecord
	case failedDDL.In(p.pasted):
		p.Cause = DDL
	case index != nil:
		p.Cause = ColumnIndex
		p.Found, p.Limit = int(index.Fields[0].Number()), int(index.Fields[1].Number())
	case length != nil && p.readColumn():
		p.Cause = ColumnLength
		p.Found, p.Limit = int(cmp.Or(length.Fields[0], length.Fields[1]).Number()), int(length.Fields[2].Number())
	case isNull.In(p.pasted) && p.readColumn():
		p.Cause = NullColumn
	case p.databaseError == oracleDuplicate || duplicate.In(p.pasted):
		p.Cause = DuplicateRow
	case p.databaseError == oracleNoData || p.databaseError == sqlNoData || noRow.In(p.pasted):
		p.Cause = MissingRow
	}
	if found := inTable.Find(p.pasted); found != nil && p.IsOfDefinition() {
		p.Table = unquote(found.Fields[0].Joined())
	}
}

// readColumn reports whether the message names a column.
func (p *parsed) readColumn() bool {
	found := columnName.Find(p.pasted)
	if found == nil {
		return false
	}
	column := unquote(cmp.Or(found.Fields...).Joined())
	dot := strings.LastIndexByte(column, '.')
	p.Column = column[dot+1:]
	if dot > 0 && p.Target == "" {
		p.Target = column[:dot]
	}
	return true
}

// firstGroup returns the first of a match's groups that is not empty.
func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return cmp.Or(match[1:]...)
}

var unquote = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace

func (c *Clues) isOfChange() bool { return c.Table+c.Target+c.Statement != "" || c.Cause != "" }

// IsOfDefinition reports whether GoldenGate itself found a record at odds with its table's definition.
func (c *Clues) IsOfDefinition() bool {
	return c.Cause == ColumnIndex || c.Cause == ColumnLength && c.databaseError == 0
}

// needsNoRollback holds for errors that stop a process at once. They bring no warnings, so earlier warnings belong to something else.
func (c *Clues) needsNoRollback() bool {
	return c.IsOfDefinition() || c.Cause == BadRecord || c.Cause == DDL
}

// contradicts reports whether two messages must be about different failures.
func (c *Clues) contradicts(other *Clues) bool {
	if c.Table != "" && other.Table != "" && c.Table != other.Table {
		return true
	}
	if c.Cause != "" && other.Cause != "" {
		return c.Cause != other.Cause
	}
	return c.databaseError != 0 && other.databaseError != 0 && c.databaseError != other.databaseError
}

// fillFrom takes what c lacks.
func (c *Clues) fillFrom(other *Clues) {
	if c.Cause == "" {
		c.Cause, c.Column = other.Cause, other.Column
		c.Found, c.Limit = other.Found, other.Limit
	}
	c.Table = cmp.Or(c.Table, other.Table)
	c.Target = cmp.Or(c.Target, other.Target)
	c.Statement = cmp.Or(c.Statement, other.Statement)
	c.databaseError = cmp.Or(c.databaseError, other.databaseError)
}

// mayGiveReason is false for the messages that only say where the process stood, or that it ends.
func (p *parsed) mayGiveReason() bool {
	if p.kind == position || p.kind == entryTime {
		return false
	}
	return !onlyAbending().MatchString(p.line) && !repositioning.In(p.pasted)
}

// abendOf reads one of the group's episodes.
func (g *group) abendOf(e *episode, width int) *Abend {
	var all []*parsed
	for i := range e.messages {
		all = append(all, parse(&e.messages[i], width))
	}
	a := &Abend{Group: g.name, Code: e.main().codeText(), Restarted: e.wentOn, Program: g.program, Outcome: outcome(e, all)}
	main := mainMessage(all)
	a.Time, a.Zone = e.main().when()
	if e.main().isOlderThan(all[main].message) {
		a.Time, a.Zone = all[main].when()
	}
	own := a.gatherClues(all, main)
	a.quote(own, all)
	file, place := &g.file, &g.place
	if e.hasError {
		file, place = &e.file, &e.place
	}
	a.locate(own, all, parse(file, width), parse(place, width))
	switch {
	case a.needsNoRollback():
	case anySays(own, misleading):
		a.Cause, a.Column = Other, ""
	case anySays(own, hasChild):
		a.NotStatement = "INSERT"
	case anySays(own, lacksParent):
		a.NotStatement = "DELETE"
	}
	a.allowFor(string(g.parameters))
	for line := range strings.Lines(string(e.values)) {
		if column, value, ok := strings.Cut(line, "="); ok {
			a.Values = append(a.Values, Value{unquote(strings.Trim(column, "> \t")), strings.TrimSpace(value)})
		}
	}
	a.InJava = anySays(own, java)
	a.Cause = cmp.Or(a.Cause, Other)
	switch {
	case a.FileBlamed || a.Outcome != Abended:
	case a.Cause == Other && anySays(own, noSpace):
		a.NotTheTrail = "the database has run out of space"
	case a.Cause == Other && anySays(own, deadlock):
		a.NotTheTrail = "it met another session in a deadlock, which a new start may get past"
	case a.Table == "":
		a.NotTheTrail = reasonOutsideTrail(own)
	}
	return a
}

func anySays(messages []*parsed, words ogg.Pattern) bool {
	return slices.ContainsFunc(messages, func(p *parsed) bool { return words.In(p.pasted) })
}

func outcome(e *episode, all []*parsed) Outcome {
	abends := func(p *parsed) bool { return p.severity == failure || actionAbend.In(p.pasted) }
	switch {
	case !e.hasError:
		return Warned
	case e.has(abending) || slices.ContainsFunc(all, abends):
		return Abended
	}
	return Discarded
}

// mainMessage returns the index of the message that the failure is read from.
// That is an error with a clue: of several within a minute the first, as the
// others follow from it. With none, the reason is in a warning, maybe long before.
func mainMessage(all []*parsed) int {
	main := -1
	for i, p := range all {
		if !p.isError() || p.Clues == (Clues{}) {
			continue
		}
		// A paste may lack the start between an abend and a failed login, which must not take its place.
		hidesChange := main >= 0 && all[main].isOfChange() && !p.isOfChange()
		if main < 0 || p.since(all[main].message) > time.Minute && !hidesChange {
			main = i
		}
	}
	if main >= 0 {
		return main
	}
	firstError := slices.IndexFunc(all, func(p *parsed) bool { return p.isError() })
	if firstError < 0 {
		return len(all) - 1
	}
	for i, p := range slices.Backward(all[:firstError]) {
		if p.kind != position && all[firstError].since(p.message) <= time.Hour {
			return i
		}
	}
	return firstError
}

// gatherClues reads on from the main message, and then back as far as the messages
// agree. It returns those of the failure, without earlier troubles that the group got over.
func (a *Abend) gatherClues(all []*parsed, main int) []*parsed {
	for _, p := range all[main:] {
		isNextFailure := p.isError() && p.since(all[main].message) > time.Minute
		if !isNextFailure && !a.contradicts(&p.Clues) {
			a.fillFrom(&p.Clues)
		}
	}
	const repositioningsOfOneFailure = 2 // see locateRollback
	first, repositionings := main, 0
	for ; first > 0 && !batchFailed.In(all[first].pasted); first-- {
		p := all[first-1]
		if repositioning.In(p.pasted) {
			repositionings++
		}
		isStale := repositionings > repositioningsOfOneFailure || all[main].since(p.message) > sameAttempt
		isOther := a.contradicts(&p.Clues) || a.needsNoRollback() && p.severity == warning
		if isStale || isOther {
			break
		}
		a.fillFrom(&p.Clues)
	}
	return all[first:]
}

// quote chooses the messages to show: the database's own words, and the errors.
// Where nothing is understood, the reason may be in the last warnings too.
func (a *Abend) quote(own, all []*parsed) {
	const most = 3
	var reason *parsed
	var warnings []*parsed
	for _, p := range own {
		isBetter := reason == nil || oracleError.In(p.pasted) || !oracleError.In(reason.pasted)
		tellsCause := p.Cause == a.Cause && (p.Cause != "" || p.databaseError != 0)
		if tellsCause && isBetter {
			reason = p
		}
		if !p.isError() && p.mayGiveReason() {
			warnings = append(warnings, p)
		}
	}
	if reason != nil && (reason.Cause != "" || oracleError.In(reason.pasted)) {
		warnings = []*parsed{reason}
	}
	warnings = warnings[max(len(warnings)-most, 0):]

	errorCount := 0
	for _, p := range all {
		said := Message{p.codeText(), p.line}
		isError := p.isError() && p.mayGiveReason() && errorCount < most
		if !isError && !slices.Contains(warnings, p) || slices.Contains(a.Said, said) {
			continue
		}
		if isError {
			errorCount++
		}
		if isError && (errorCount == 1 || p == reason) {
			a.Code = said.Code
		}
		a.Said = append(a.Said, said)
		a.Names = append(a.Names, namesIn(p.line)...)
	}
	if a.Said == nil {
		last := all[len(all)-1]
		a.Said = []Message{{last.codeText(), last.line}}
	}
	if a.Outcome == Warned {
		a.Code = a.Said[0].Code
	}
}

func namesIn(line string) []string {
	names := dottedName().FindAllString(line, -1)
	for _, found := range namedThing().FindAllStringSubmatch(line, -1) {
		names = append(names, found[1])
	}
	return strings.FieldsFunc(strings.ToUpper(unquote(strings.Join(names, "."))), func(r rune) bool { return r == '.' })
}

// reasonOutsideTrail returns the reason in notTheTrail that the failure's last telling message gives.
// It returns "" if there is none, or if any message but a warning may give another.
func reasonOutsideTrail(own []*parsed) string {
	reason := ""
	for _, p := range own {
		if !p.mayGiveReason() {
			continue
		}
		reason = ""
		for _, known := range notTheTrail {
			if p.Cause == "" && known.form.In(p.pasted) {
				reason = known.reason
			}
		}
		if reason == "" && p.severity != warning {
			return ""
		}
	}
	return reason
}

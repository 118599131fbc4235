package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"logdump/trail/ogg/internal/pasted"
)

// sameAbend is how long before the error a warning may come, and still be taken as part of it.
const sameAbend = 5 * time.Minute

// The forms that say what went wrong.
var (
	mapping     = pasted.New("{Error mapping from|Problem replicating} <table> to <table>")
	sqlError    = pasted.New("SQL error {-|}<number> mapping <table> to <table>")
	grouped     = pasted.New("grouped transaction on {'|}<table>{'|},{Database error {-|}<number>|}")
	oracleError = pasted.New("ORA-<number>:")
	actionError = pasted.New("action <word> on error {-|}<number><end>")
	noData      = pasted.New("No data found|Record not found")
	duplicate   = pasted.New("unique constraint|Duplicate entry|duplicate key")
	tooLarge    = pasted.New("value too large for column <table>(actual:<number>,maximum:<number>)")
	statement   = pasted.New("SQL{<|(}{/*<...>*/|}<word>")
	badIndex    = pasted.New("Bad column index(<number>)specified for table <table>,max columns=<number><end>")
	badLength   = pasted.New("Bad column length(<number>)specified for column <table> in table <table>,maximum allowable length is <number><end>")
	failedDDL   = pasted.New("error executing DDL")
	badRecord   = pasted.New("{Incompatible record|Unexpected LOB record}<...> in <path>,rba <number><end>")
	badSource   = pasted.New("Error reading LCR from data source<...>TrailDataSource")
	isAbending  = pasted.New("PROCESS ABENDING")
)

// readsAsError tells a fatal message that was pasted without its severity from a mention of its code.
func readsAsError(m *message) bool {
	t := m.normalized()
	return slices.ContainsFunc([]pasted.Pattern{mapping, badIndex, badLength, failedDDL, badRecord, badSource, isAbending},
		func(p pasted.Pattern) bool { return p.In(t) })
}

func (m *message) normalized() pasted.Text {
	return pasted.Normalize(string(m.text[m.start():]))
}

// parse reads the group's last abend. Width is that of the text's longest line.
func (g *groupLog) parse(width int) *Abend {
	r := &g.abend
	failed := &r.messages[r.failure]
	a := &Abend{Group: g.name, Extract: g.extract, RanAgain: g.ranAgain, Time: failed.stamp.String(), Cause: Other}
	var database, fatal *message // the target's error, and the one that ended the run
	for i := r.firstOfAbend(); i < len(r.messages); i++ {
		m := &r.messages[i]
		if m.isOnlyAPosition() {
			continue
		}
		t := m.normalized()
		// Of the warnings that repeat the database's error, one with the database's own words says most.
		if cause, ok := a.readDatabaseError(t); ok {
			if database == nil || a.Cause != cause && cause != Other || !oracleError.In(database.normalized()) {
				database = m
			}
			if cause != Other {
				a.Cause = cause
			}
		}
		if m.isFailure() && (fatal == nil || fatal.code == abending || badRecord.In(t) && m.code > 0) {
			fatal = m
		}
		a.readTables(t)
	}
	a.readError(fatal.normalized())
	a.Code = fatal.codeText()
	if database != nil && database != fatal && (a.Table != "" || a.Target != "") {
		a.Said = append(a.Said, database.said(width))
	}
	a.Said = append(a.Said, fatal.said(width))
	a.Discarded = a.Discarded && !r.ended
	r.locate(a, fatal)
	return a
}

// firstOfAbend passes over the run's earlier troubles, which it got over.
func (r *run) firstOfAbend() int {
	failed, repositionings := &r.messages[r.failure], 0
	for i := r.failure - 1; i >= 0; i-- {
		m := &r.messages[i]
		if m.code == repositioning {
			repositionings++
		}
		if failed.stamp.since(m.stamp) > sameAbend || m.code == batchSuspended || repositionings > 2 {
			return i + 1
		} else if m.code == discardEntry {
			return i
		}
	}
	return 0
}

// readDatabaseError reports whether t holds an error of the target's, and of what kind.
func (a *Abend) readDatabaseError(t pasted.Text) (Cause, bool) {
	var number pasted.Text
	if m := actionError.Find(t); m != nil {
		number, a.Discarded = m.Fields[1], m.Fields[0].Upper() != "ABEND"
	}
	if m := oracleError.Find(t); m != nil {
		number = m.Fields[0]
	}
	if m := grouped.Find(t); m != nil {
		number = cmp.Or(m.Fields[1], number)
	}
	if m := sqlError.Find(t); m != nil {
		number = m.Fields[0]
	}
	if m := statement.Find(t); m != nil {
		for _, verb := range []string{"INSERT", "UPDATE", "DELETE"} {
			if strings.HasPrefix(m.Fields[0].Upper(), verb) {
				a.Statement = verb
			}
		}
	}
	switch n, large := number.Number(), tooLarge.Find(t); {
	case large != nil:
		column := tableName(large.Fields[0])
		a.Column, a.Found, a.Limit = column[strings.LastIndexByte(column, '.')+1:], int(large.Fields[1].Number()), int(large.Fields[2].Number())
		return ColumnLength, true
	case n == 1403 || n == 100 || n == 0 && noData.In(t):
		return MissingRow, true
	case n == 1 || duplicate.In(t):
		return DuplicateRow, true
	default:
		return Other, n != 0
	}
}

func (a *Abend) readTables(t pasted.Text) {
	if m := mapping.Find(t); m != nil {
		a.Table, a.Target = tableName(m.Fields[0]), lastName(m.Fields[1])
	} else if m := sqlError.Find(t); m != nil {
		a.Table, a.Target = tableName(m.Fields[1]), lastName(m.Fields[2])
	} else if m := grouped.Find(t); m != nil && a.Table == "" {
		a.Target = tableName(m.Fields[0])
	}
}

// readError takes the message of the error itself, which overrules the warnings before it.
func (a *Abend) readError(t pasted.Text) {
	only := func(cause Cause) {
		a.Cause, a.Table, a.Target, a.Column, a.Statement, a.Found, a.Limit = cause, "", "", "", "", 0, 0
	}
	if m := badLength.Find(t); m != nil {
		only(ColumnLength)
		a.Found, a.Column, a.Table, a.Limit = int(m.Fields[0].Number()), tableName(m.Fields[1]), tableName(m.Fields[2]), int(m.Fields[3].Number())
	} else if m := badIndex.Find(t); m != nil {
		only(ColumnIndex)
		a.Found, a.Table, a.Limit = int(m.Fields[0].Number()), tableName(m.Fields[1]), int(m.Fields[2].Number())
	} else if failedDDL.In(t) {
		only(DDL)
	} else if badRecord.In(t) || badSource.In(t) {
		only(BadRecord)
	} else if !mapping.In(t) && !sqlError.In(t) && !isAbending.In(t) && !failedOperation.In(t) && !abortedTransaction.In(t) {
		only(Other)
	}
}

func tableName(t pasted.Text) string { return strings.ReplaceAll(t.Joined(), `"`, "") }

// lastName reads a name that nothing but a full stop or a line end follows, so
// that a cut in it cannot always be told from its end.
func lastName(t pasted.Text) string {
	name, rest, more := strings.Cut(string(t), "\n")
	for more && (!strings.Contains(strings.TrimSuffix(name, "."), ".") || !strings.HasSuffix(name, ".") && strings.Contains(rest+"\n", ".\n")) {
		var piece string
		piece, rest, more = strings.Cut(rest, "\n")
		name += piece
	}
	return strings.TrimSuffix(tableName(pasted.Text(name)), ".")
}

func (m *message) codeText() string {
	if m.code < 0 {
		return ""
	}
	return fmt.Sprintf("OGG-%05d", m.code)
}

// said returns the message's own words, without the unrelated lines that follow it in a report.
func (m *message) said(width int) Message {
	start := m.start()
	var words strings.Builder
	at := 0
	for line := range strings.SplitSeq(string(m.text), "\n") {
		length := len(line)
		if at == 0 {
			length += m.prefixLength
		}
		words.WriteString(line[min(max(start-at, 0), len(line)):])
		at += len(line) + 1
		// Only a line as wide as the text can have been cut inside a word. The first may have been joined already.
		if length%max(width, 1) == 0 && length > 0 && !strings.HasSuffix(line, ".") {
			continue
		}
		if trimmed := strings.TrimSpace(line); at > start && (trimmed == "" || strings.HasSuffix(trimmed, ".") && length != width) {
			break
		}
		if length != width {
			words.WriteByte(' ')
		}
	}
	return Message{m.codeText(), strings.TrimSuffix(strings.Join(strings.Fields(words.String()), " "), " (main)")}
}

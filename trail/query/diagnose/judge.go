package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// match is the set of clues that a change agrees with. A higher one outweighs all lower ones together.
type match uint8

const (
	sameKey     match = 1 << iota // nothing says that the discarded row has another key
	inTime                        // it was not committed after the failure
	columnNamed                   // a message mentions a column of its table
	tableNamed                    // or its table
	sameVerb                      // it is the operation of the SQL that failed
	givesError                    // it is of a kind that gives the error
	sameTable                     // its table is the source's, or has the target's name
	pointedAt                     // it is the record at the text's position
)

func (m match) has(clues match) bool { return m&clues == clues }

// A stored value starts with two bytes that say whether it is NULL. For some types its length follows, in two more.
const shortPrefix, longPrefix = 2, 4

// judge compares changes with the clues. It belongs to one goroutine.
type judge struct {
	*report.Abend
	deadline trail.Timestamp
	decoder  *row.Decoder
	decoded  row.Change
	tables   trail.TableCache[tableMatch]
}

// tableMatch is what holds for all changes of a table.
type tableMatch struct {
	match
	// column is the index of the column that failed, or -1, and prefix the bytes stored before its value.
	column, prefix int
	// columnErr says why that column cannot be looked at.
	columnErr   error
	lacksColumn bool
}

func (j *job) newJudge() *judge {
	// No true candidate may be lost, so an unknown zone counts as the one in which the failure is latest.
	furthestWest := time.FixedZone("", -12*60*60)
	return &judge{Abend: j.Abend, deadline: Deadline(j.Abend, furthestWest), decoder: row.NewDecoder(j.settings)}
}

func (j *judge) table(rec *trail.Record) tableMatch {
	if rec.Table == nil {
		return tableMatch{column: -1}
	}
	t, known := j.tables.Get(rec.Table)
	if !known {
		t = j.matchTable(rec)
		j.tables.Put(rec.Table, t)
	}
	return t
}

func (j *judge) matchTable(rec *trail.Record) tableMatch {
	t := tableMatch{column: -1}
	name := tablename.Split(rec.Table.Name)
	wanted := j.Table
	if wanted == "" {
		wanted = j.Target[strings.LastIndexByte(j.Target, '.')+1:] // a MAP mostly changes only the schema
	}
	if wanted != "" && tablename.Parse(wanted).MatchEnd(name) {
		t.match |= sameTable
	}
	if j.mentions(name[len(name)-1]) {
		t.match |= tableNamed
	}
	schema, err := j.decoder.Schema(rec)
	if err != nil {
		t.columnErr = err
		return t
	}
	for i, column := range schema.Columns {
		if j.mentions(column.Name) {
			t.match |= columnNamed
		}
		if strings.EqualFold(column.Name, j.Column) {
			t.column, t.prefix = i, shortPrefix
			if (format.Column{Type: column.Type}).HasOwnLength() {
				t.prefix = longPrefix
			}
		}
	}
	if t.column < 0 {
		t.lacksColumn = true
		t.columnErr = fmt.Errorf("%s has no column %s here", rec.Name(), j.Column)
	}
	return t
}

func (j *judge) mentions(name string) bool { return slices.Contains(j.Names, strings.ToUpper(name)) }

// match returns the clues that a change agrees with.
func (j *judge) match(change trail.Change) match {
	m := j.table(change.Record).match
	if j.givesError(change) {
		m |= givesError
	}
	if j.hasVerb(change) {
		m |= sameVerb
	}
	if change.Transaction().Time <= j.deadline {
		m |= inTime
	}
	if !j.hasOtherKey(change) {
		m |= sameKey
	}
	return m
}

// hasVerb reports whether a change is of the SQL's operation or, where the text quotes no SQL, of one that the error allows.
func (j *judge) hasVerb(change trail.Change) bool {
	if j.Statement == "" && j.NotStatement != "" {
		return !isOperation(change, j.NotStatement)
	}
	return isOperation(change, j.Statement)
}

func isOperation(change trail.Change, verb string) bool {
	switch verb {
	case "INSERT":
		return change.Type.IsInsert()
	case "DELETE":
		return change.Type == trail.Delete
	case "UPDATE":
		return change.Type.IsUpdate()
	}
	return true
}

func (j *judge) givesError(change trail.Change) bool {
	switch j.Cause {
	case report.MissingRow:
		return change.Type == trail.Delete || change.Type.IsUpdate()
	case report.DuplicateRow:
		if j.Statement == "UPDATE" { // one that keeps its key can still break another unique index
			return change.Type.IsUpdate()
		}
		return change.Type.IsInsert() || change.Last().Type.IsKeyUpdate()
	case report.ColumnLength:
		if j.IsOfDefinition() {
			return j.excessLength(change) > 0
		}
		return j.setsRefusedLength(change)
	case report.NullColumn:
		return j.leavesNull(change)
	case report.ColumnIndex:
		return j.hasExtraColumn(change.Record) || j.hasExtraColumn(change.Last())
	case report.DDL:
		return change.Type == trail.DDL
	}
	return !change.IsPiece()
}

// isUndecodable finds a change that may be damaged. Where GoldenGate blames the definition, that is the cause.
func (j *judge) isUndecodable(change trail.Change) bool {
	if j.IsOfDefinition() || !change.HasColumns() || change.File().SeemsEncrypted() {
		return false
	}
	j.decoder.Decode(change, &j.decoded)
	return j.decoded.Op == row.Raw
}

func (j *judge) hasExtraColumn(rec *trail.Record) bool {
	highest, err := rec.HighestColumn()
	return err == nil && highest >= j.Limit
}

// leavesNull reports whether a change sets the column to NULL, or inserts a row without it.
func (j *judge) leavesNull(change trail.Change) bool {
	t := j.table(change.Record)
	if t.column < 0 {
		return t.lacksColumn && t.has(sameTable) && change.Type.IsInsert() // only the target has the column
	}
	j.decoder.Decode(change, &j.decoded)
	value := j.decoded.After.Get(t.column)
	if value.Kind == row.Absent {
		return j.decoded.Op == row.Insert
	}
	return value.Kind == row.Null || value.Kind == row.Text && len(value.Bytes) == 0 // which is NULL to Oracle
}

// setsRefusedLength reports whether a change gives the column a value of the length that the target refused.
// The target counts characters, or bytes in a character set of its own, which is taken to be UTF-8 or the source's.
func (j *judge) setsRefusedLength(change trail.Change) bool {
	column := j.table(change.Record).column
	if column < 0 {
		return false
	}
	j.decoder.Decode(change, &j.decoded)
	value := j.decoded.After.Get(column)
	if value.Kind == row.Absent || value.Kind == row.Null {
		return false
	}
	return j.Found == len(value.Bytes) || j.Found == utf8.RuneCount(value.Bytes) || j.Found == j.excessLength(change)
}

// excessLength returns the stored length of a value of the column that is over the limit, or 0.
// Of several, it prefers the one that the message reports.
func (j *judge) excessLength(change trail.Change) (length int) {
	t := j.table(change.Record)
	if t.column < 0 || !change.HasColumns() {
		return 0
	}
	for _, rec := range [...]*trail.Record{change.Record, change.Second} {
		if rec == nil || rec.Len() <= j.Limit {
			continue
		}
		before, after, _ := rec.Images() // what cannot be split has no fields
		for _, image := range [...]format.Image{before, after} {
			for field := range image.Fields() {
				n := len(field.Value) - t.prefix
				isExcess := field.Index == t.column && n > j.Limit && field.Value[0] == 0 // a NULL starts otherwise
				if isExcess && !j.isReported(length) {
					length = n
				}
			}
		}
	}
	return length
}

// isReported reports whether the message gives that length, with a prefix or without.
func (j *judge) isReported(length int) bool {
	return length > 0 && slices.Contains([]int{0, shortPrefix, longPrefix}, j.Found-length)
}

// hasOtherKey reports whether a change differs from the discarded row in a column of its key.
// Only numbers and text are compared, as a discard file has its own forms for the rest.
func (j *judge) hasOtherKey(change trail.Change) bool {
	if len(j.Values) == 0 {
		return false
	}
	j.decoder.Decode(change, &j.decoded)
	if j.decoded.Schema == nil {
		return false
	}
	for _, cell := range j.decoded.Key(nil) {
		column := j.decoded.Schema.Columns[cell.Index].Name
		isGiven := func(v report.Value) bool { return strings.EqualFold(v.Column, column) }
		agrees := func(v report.Value) bool {
			given, ok := row.Parse(cell.Kind, v.Text)
			isSame := func(own row.Value) bool { return given.Trimmed(true).Equal(own.Trimmed(true)) }
			return isGiven(v) && ok && slices.ContainsFunc([]row.Value{cell.Value, j.decoded.After.Get(cell.Index)}, isSame)
		}
		isComparable := cell.Kind == row.Number || cell.Kind == row.Text
		if isComparable && slices.ContainsFunc(j.Values, isGiven) && !slices.ContainsFunc(j.Values, agrees) {
			return true
		}
	}
	return false
}

func (j *judge) candidate(change trail.Change) *Candidate {
	c := newCandidate(change)
	j.decoder.Decode(change, &j.decoded)
	if j.decoded.Schema != nil && j.decoded.Op != row.Insert {
		c.LacksKey = slices.ContainsFunc(j.decoded.Key(nil), func(cell row.Cell) bool { return cell.Kind == row.Absent })
	}
	return c
}

package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"logdump/filter/where"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

// Scope is the clauses with which a question says which changes it means. It is one more
// alternative, to be embedded among a grammar's own, and before any list of paths.
type Scope struct {
	Clauses []Clause `parser:"| @@"`
}

// ClauseWords is the words that start a clause.
var ClauseWords = []string{"FROM", "SINCE", "UNTIL", "TABLE", "CSN", "SCN", "TRANSACTION", "WHERE", "LAST"}

// Clause is one of ClauseWords, with what follows it.
type Clause struct {
	From        *Point     `parser:"  ('FROM' | 'SINCE') @@"`
	To          *toPoint   `parser:"  @@?"`
	Until       *Point     `parser:"| 'UNTIL' @@"`
	Tables      *tableList `parser:"| 'TABLE' @@"`
	CSNs        *csnList   `parser:"| ('CSN' | 'SCN') '='? @@"`
	Transaction *Point     `parser:"| 'TRANSACTION' @@"`
	Where       *condition `parser:"| 'WHERE' @@"`
	Last        *Number    `parser:"| 'LAST' @@"`
}

// Clauses is a scope with each clause in its place.
type Clauses struct {
	From, Until, Transaction *Point
	Tables                   []Table
	CSNs                     []format.CSN
	// Conditions is the text of each WHERE.
	Conditions []string
	Last       *Number
}

// Picks reports whether the clauses choose among the changes of a stretch, as a filter does.
func (c Clauses) Picks() bool {
	return c.NamesTransactions() || c.Tables != nil || c.Conditions != nil
}

// NamesTransactions reports whether the clauses name transactions, by CSN or by position.
func (c Clauses) NamesTransactions() bool { return c.CSNs != nil || c.Transaction != nil }

// HasClauses reports whether any clause was typed.
func (s Scope) HasClauses() bool { return len(s.Clauses) > 0 }

// Sort puts the clauses in their places. Only WHERE may come twice: a second
// TABLE would select nothing, where it was surely meant to add a table.
func (s Scope) Sort() (c Clauses, err error) {
	once := func(word string, isTaken bool) {
		if isTaken {
			err = Errorf("%s is typed twice, and every clause must hold; TABLE and CSN take lists, with commas", word)
		}
	}
	for _, clause := range s.Clauses {
		if clause.To != nil {
			clause.Until = &clause.To.Point
		}
		if clause.Until != nil {
			once("UNTIL", c.Until != nil)
			c.Until = clause.Until
		}
		switch {
		case clause.From != nil:
			once("FROM", c.From != nil)
			c.From = clause.From
		case clause.Tables != nil:
			once("TABLE", c.Tables != nil)
			c.Tables = clause.Tables.tables
		case clause.CSNs != nil:
			once("CSN", c.CSNs != nil)
			c.CSNs = clause.CSNs.csns
		case clause.Transaction != nil:
			once("TRANSACTION", c.Transaction != nil)
			c.Transaction = clause.Transaction
		case clause.Where != nil:
			c.Conditions = append(c.Conditions, clause.Where.text)
		case clause.Last != nil:
			once("LAST", c.Last != nil)
			c.Last = clause.Last
		}
	}
	return c, err
}

// Point is one end of a stretch. One of its fields is set.
type Point struct {
	First    bool
	Time     *Time
	CSN      format.CSN
	Position *Position
}

var (
	// positionShape tells the positions 10:3, 10:1530 and 1:24,834 from the time 10:30.
	positionShape = text.LazyRegexp(`^\d+:(?:\d|[\d,]{3,})$`)
	timeStart     = text.LazyRegexp(`(?i)^(?:\d|(?:NOW|TODAY|YESTERDAY)\b)`)
	xidShape      = text.LazyRegexp(`^\d+\.\d+\.\d+$`)
	numberShape   = text.LazyRegexp(`^[\d,]+$`)
)

// Parse implements participle.Parseable.
func (p *Point) Parse(tokens *lexer.PeekingLexer) error {
	before, first := tokens.MakeCheckpoint(), tokens.Peek()
	if first.EOF() {
		return participle.NextMatch
	}
	typed := unquote(first)
	if first.Type == word {
		typed = withThousands(tokens)
	}
	switch strings.ToUpper(typed) {
	case "FIRST":
		p.First = first.Type == word
	case "CSN", "SCN":
		var csns csnList
		if err := csns.parseOne(tokens); err != nil {
			return err
		}
		if len(csns.csns) > 1 {
			return Errorf("a stretch ends at one CSN, not at a list")
		}
		p.CSN = csns.csns[0]
	}
	if *p != (Point{}) {
		return nil
	}
	tokens.LoadCheckpoint(before)
	return p.parseTimeOrPosition(tokens, typed)
}

func (p *Point) parseTimeOrPosition(tokens *lexer.PeekingLexer, first string) error {
	before := tokens.MakeCheckpoint()
	isNumber := numberShape().MatchString(first) && len(first) != exportedPosDigits && takeAgo(tokens) == ""
	tokens.LoadCheckpoint(before)
	if isNumber {
		return Errorf("%s could be a CSN or an RBA; type CSN %s, a position with its file such as 1:5432, or a time such as 09:30", Excerpt(first), first)
	}
	if xidShape().MatchString(first) {
		return Errorf("%s looks like a transaction's id, which WHERE @XID = '%s' selects", Excerpt(first), first)
	}
	isPosition := positionShape().MatchString(first) || fileOf(first) != "" || namesFile(tokens)
	isExported := isDigits(first) && len(first) == exportedPosDigits
	if !isPosition && !isExported && timeStart().MatchString(first) {
		return p.parseTime(tokens)
	}
	p.Position = new(Position)
	if err := p.Position.Parse(tokens); err != nil {
		tokens.LoadCheckpoint(before)
		return Errorf("%s is not a time such as 09:30, a position such as 1:5432, CSN and a number, HERE or FIRST", Excerpt(first))
	}
	if !p.Position.HasFile() {
		return Errorf("the position %s needs its file, as in 1:%[1]s", p.Position.Typed)
	}
	return nil
}

// parseTime leaves a bare number after a date to the command, as LIST's n, unless it could be the hour.
func (p *Point) parseTime(tokens *lexer.PeekingLexer) error {
	p.Time = new(Time)
	if err := p.Time.parse(tokens, false); err != nil {
		return err
	}
	if hour, err := strconv.Atoi(tokens.Peek().Value); err == nil && !p.Time.HasClock && hour < 24 {
		return Errorf("%d after a date could be an hour or a count; type %02d:00, or put the count before the clause", hour, hour)
	}
	return nil
}

// PositionPoint writes a position so that it is not read as a time: 10:030, not 10:30.
func PositionPoint(p trail.Position) string {
	if 10 <= p.RBA && p.RBA < 100 {
		return fmt.Sprintf("%d:%03d", p.Seqno, p.RBA)
	}
	return p.String()
}

// namesFile reports whether a trail file's name comes next, with RBA after it.
func namesFile(tokens *lexer.PeekingLexer) bool {
	before := tokens.MakeCheckpoint()
	defer tokens.LoadCheckpoint(before)
	_, ok := fileBeforeRBA(tokens)
	return ok
}

// toPoint is TO in the sense of UNTIL, which it has only where a point follows. What is in quotes is a path.
type toPoint struct{ Point }

func (t *toPoint) Parse(tokens *lexer.PeekingLexer) error {
	before := tokens.MakeCheckpoint()
	if strings.EqualFold(tokens.Next().Value, "TO") && tokens.Peek().Type != quoted && t.Point.Parse(tokens) == nil {
		return nil
	}
	tokens.LoadCheckpoint(before)
	return participle.NextMatch
}

// takeListComma takes a comma that continues a list: not one that the end, a clause or an option follows.
func takeListComma(tokens *lexer.PeekingLexer) bool {
	before := tokens.MakeCheckpoint()
	if tokens.Next().Value == "," && !tokens.Peek().EOF() {
		next := strings.ToUpper(tokens.Peek().Value)
		if !slices.Contains(ClauseWords, next) && !slices.Contains([]string{"AS", "TO", "WHOLE"}, next) {
			return true
		}
	}
	tokens.LoadCheckpoint(before)
	return false
}

type tableList struct{ tables []Table }

func (l *tableList) Parse(tokens *lexer.PeekingLexer) error {
	for more := true; more; more = takeListComma(tokens) {
		var table Table
		if err := table.Parse(tokens); err != nil {
			return err
		}
		l.tables = append(l.tables, table)
	}
	return nil
}

type csnList struct{ csns []format.CSN }

func (l *csnList) Parse(tokens *lexer.PeekingLexer) error {
	for more := true; more; more = takeListComma(tokens) {
		if err := l.parseOne(tokens); err != nil {
			return err
		}
	}
	return nil
}

// parseOne takes one word. Commas in it that do not stand between thousands separate CSNs.
func (l *csnList) parseOne(tokens *lexer.PeekingLexer) error {
	var typed string
	switch tokens.Peek().Type {
	case quoted:
		typed = unquote(tokens.Next())
	case word:
		typed = withThousands(tokens)
	default:
		return Errorf("a CSN is missing; a range of them is FROM CSN a UNTIL CSN b")
	}
	for one := range strings.SplitSeq(text.Ungroup(typed), ",") {
		csn, err := Text{Value: one}.CSN()
		if err != nil {
			return err
		}
		l.csns = append(l.csns, csn)
	}
	return nil
}

// condition is the text of a WHERE, which has a grammar of its own.
type condition struct{ text string }

// Parse asks WHERE's grammar how much of the rest is the condition, and takes the tokens that lie within that.
func (c *condition) Parse(tokens *lexer.PeekingLexer) error {
	before, start := tokens.MakeCheckpoint(), tokens.Peek().Pos.Offset
	var rest Rest
	if err := rest.Parse(tokens); err != nil {
		return err
	}
	c.text = rest.Typed[:where.Extent(rest.Typed)]
	tokens.LoadCheckpoint(before)
	for !tokens.Peek().EOF() && tokens.Peek().Pos.Offset < start+len(c.text) {
		tokens.Next()
	}
	return nil
}

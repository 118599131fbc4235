package commands

import (
	"encoding/hex"
	"fmt"
	"strings"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
)

type criterion struct {
	Tables  []syntax.Table    `parser:"  ('FILENAME' | 'FILE' | 'ANSINAME') @@ (',' @@)*"`
	Types   []syntax.Types    `parser:"| ('RECTYPE' | 'IOTYPE' | 'TYPE') @@ (',' @@)*"`
	String  *stringCriterion  `parser:"| 'STRING' @@"`
	Hex     *hexCriterion     `parser:"| 'HEX' @@"`
	Integer *integerCriterion `parser:"| @@"`
	Start   *syntax.Time      `parser:"| 'STARTTIME' @@"`
	End     *syntax.Time      `parser:"| 'ENDTIME' @@"`
	Field   *fieldCriterion   `parser:"| @@"`
	CSN     *comparedText     `parser:"| ('CSN' | 'LOGCSN') @@"`
	TransID *comparedText     `parser:"| 'TRANSID' @@"`
	Token   *tokenCriterion   `parser:"| @@"`
	Column  *columnCriterion  `parser:"| 'COLUMN' @@"`
	NonStop syntax.Keyword    `parser:"| @('PROCESS' | 'SYSKEY')"`
	Ignored *syntax.Rest      `parser:"  @@?"`
}

func (c *criterion) build(s *Session) ([]filter.Criterion, error) {
	var one filter.Criterion
	var err error
	switch {
	case c.Tables != nil:
		var all []filter.Criterion
		for _, table := range c.Tables {
			all = append(all, filter.Table(table.TablePattern))
		}
		return all, nil
	case c.Types != nil:
		var types []trail.IOType
		for _, typed := range c.Types {
			types = append(types, typed.Values...)
		}
		one = filter.Types(types...)
	case c.String != nil:
		one, err = c.String.build(s.ebcdic)
	case c.Hex != nil:
		one, err = c.Hex.build()
	case c.Integer != nil:
		one, err = filter.Integer(filter.Kind(c.Integer.Kind), c.Integer.N.Value)
	case c.Start != nil:
		one, err = s.startTime(c.Start)
	case c.End != nil:
		one, err = s.endTime(c.End)
	case c.Field != nil:
		one, err = c.Field.build()
	case c.CSN != nil:
		one, err = c.CSN.commitNumber()
	case c.TransID != nil:
		one, err = c.TransID.transactionID()
	case c.Token != nil:
		one, err = c.Token.build()
	case c.Column != nil:
		one, err = c.Column.build()
	default:
		err = fmt.Errorf("FILTER %s %s", c.NonStop, nonStopOnly)
	}
	return []filter.Criterion{one}, err
}

type stringCriterion struct {
	Both   bool            `parser:"@'BOTH'?"`
	Text   syntax.Text     `parser:"@@ ','?"`
	Within *syntax.Offsets `parser:"@@?"`
}

func (c *stringCriterion) build(ebcdic bool) (filter.Criterion, error) {
	if c.Text.Value == "" {
		return filter.Criterion{}, syntax.Errorf("%s is empty, and every record contains that", c.Text.Typed)
	}
	return filter.TextSearch{Text: c.Text.Value, IgnoreCase: c.Both, EBCDIC: ebcdic, Within: c.Within.Range()}.Criterion()
}

// hexCriterion takes the digits in groups too, as they are copied from a dump.
type hexCriterion struct {
	Within *syntax.Offsets `parser:"( ',' | @@"`
	Groups []syntax.Name   `parser:"| @@ )+"`
}

func (c *hexCriterion) build() (filter.Criterion, error) {
	var digits string
	for _, group := range c.Groups {
		digits += strings.Join(strings.Fields(group.Value), "")
	}
	needle, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(digits), "0x"))
	if err != nil || len(needle) == 0 {
		return filter.Criterion{}, syntax.Errorf("%s is not pairs of hex digits", syntax.Excerpt(digits))
	}
	return filter.Bytes(needle, c.Within.Range()), nil
}

type integerCriterion struct {
	Kind syntax.Keyword `parser:"@('INT16' | 'INT32' | 'INT64')"`
	N    syntax.Integer `parser:"@@"`
}

type fieldCriterion struct {
	Kind   syntax.Keyword     `parser:"@('RECLEN' | 'AUDITRBA' | 'RBA' | 'TRANSIND' | 'UNDOFLAG' | 'SYSKEYLEN')"`
	Before *syntax.Comparison `parser:"@@?"`
	N      syntax.Number      `parser:"@@"`
	After  *syntax.Comparison `parser:"@@?"`
}

func (c *fieldCriterion) build() (filter.Criterion, error) {
	comparison, err := syntax.Either(c.Before, c.After)
	return filter.Field(filter.Kind(c.Kind), comparison, c.N.Value), err
}

type comparedText struct {
	Before *syntax.Comparison `parser:"@@?"`
	Value  syntax.Operand     `parser:"@@"`
	After  *syntax.Comparison `parser:"@@?"`
}

func (c *comparedText) commitNumber() (filter.Criterion, error) {
	comparison, err := syntax.Either(c.Before, c.After)
	if err != nil {
		return filter.Criterion{}, err
	}
	csn, err := c.Value.CSN()
	return filter.CommitNumber(comparison, csn), err
}

func (c *comparedText) transactionID() (filter.Criterion, error) {
	comparison, err := syntax.Either(c.Before, c.After)
	if err == nil && comparison != filter.Equal && comparison != filter.NotEqual {
		err = syntax.Errorf("%q does not apply: transaction ids have no order", comparison)
	}
	return filter.TransactionID(c.Value.Value, comparison == filter.Equal), err
}

type tokenCriterion struct {
	Kind  syntax.Keyword `parser:"@('GGSTOKEN' | 'USERTOKEN')"`
	Name  syntax.Name    `parser:"@@"`
	Value *comparedText  `parser:"@@?"`
}

func (c *tokenCriterion) build() (_ filter.Criterion, err error) {
	test := filter.TokenTest{Name: c.Name.Value}
	if c.Value != nil {
		test.Value = c.Value.Value.Value
		if test.Comparison, err = syntax.Either(c.Value.Before, c.Value.After); err != nil {
			return filter.Criterion{}, err
		}
	}
	if filter.Kind(c.Kind) == filter.UserToken {
		return test.UserToken(), nil
	}
	return test.GGSToken()
}

type columnCriterion struct {
	Name   syntax.Name        `parser:"@@"`
	Not    bool               `parser:"( 'IS' @'NOT'?"`
	Null   bool               `parser:"  @'NULL'"`
	Before *syntax.Comparison `parser:"| @@?"`
	Value  *syntax.Operand    `parser:"  @@"`
	Clock  *syntax.Time       `parser:"  @@?"` // the second word of a date and time without quotes
	After  *syntax.Comparison `parser:"  @@? )"`
}

func (c *columnCriterion) build() (filter.Criterion, error) {
	name := filter.ColumnName{Text: c.Name.Value, Exact: c.Name.Quoted}
	if c.Null {
		return filter.ColumnIsNull(name, !c.Not), nil
	}
	value := c.Value.Value
	if c.Clock != nil {
		value += " " + c.Clock.Typed
	}
	if strings.EqualFold(c.Value.Typed, "NULL") {
		return filter.Criterion{}, syntax.Errorf(`no value compares with "NULL": use IS NULL, or quotes for the text`)
	}
	comparison, err := syntax.Either(c.Before, c.After)
	return filter.ColumnValue(name, comparison, value), err
}

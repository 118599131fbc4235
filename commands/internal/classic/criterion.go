package classic

import (
	"encoding/hex"
	"fmt"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

type criterion struct {
	Tables  []syntax.Table    `parser:"  ('FILENAME' | 'FILE' | 'ANSINAME' | 'TABLE') @@ (',' @@)*"`
	Types   []syntax.Types    `parser:"| ('RECTYPE' | 'IOTYPE' | 'TYPE') @@ (',' @@)*"`
	String  *stringCriterion  `parser:"| 'STRING' @@"`
	Hex     *hexCriterion     `parser:"| 'HEX' @@"`
	Integer *integerCriterion `parser:"| @@"`
	Start   *syntax.Time      `parser:"| 'STARTTIME' @@"`
	End     *syntax.Time      `parser:"| 'ENDTIME' @@"`
	Field   *fieldCriterion   `parser:"| @@"`
	CSN     *comparedList     `parser:"| ('CSN' | 'LOGCSN' | 'SCN') @@"`
	TransID *comparedList     `parser:"| ('TRANSID' | 'XID') @@"`
	Token   *tokenCriterion   `parser:"| @@"`
	Column  *columnCriterion  `parser:"| 'COLUMN' @@"`
	NonStop syntax.Keyword    `parser:"| @('PROCESS' | 'SYSKEY')"`
	Ignored *syntax.Rest      `parser:"  @@?"` // the value of a NonStop criterion
}

func (typed *criterion) build(c *call.Browser) ([]filter.Criterion, error) {
	var one filter.Criterion
	var err error
	switch {
	case typed.Tables != nil:
		var all []filter.Criterion
		for _, table := range typed.Tables {
			all = append(all, filter.Table(table.Text))
		}
		return all, nil
	case typed.Types != nil:
		var types []trail.IOType
		for _, typed := range typed.Types {
			types = append(types, typed.Values...)
		}
		one = filter.Types(types...)
	case typed.String != nil:
		return typed.String.build(c.EBCDICData)
	case typed.Hex != nil:
		one, err = typed.Hex.build()
	case typed.Integer != nil:
		one, err = filter.Integer(filter.Kind(typed.Integer.Kind), typed.Integer.N.Value)
	case typed.Start != nil:
		one, err = c.TimeBound(typed.Start, filter.From)
	case typed.End != nil:
		one, err = c.TimeBound(typed.End, filter.Until)
	case typed.Field != nil:
		one, err = typed.Field.build()
	case typed.CSN != nil:
		one, err = typed.CSN.commitNumber()
	case typed.TransID != nil:
		one, err = typed.TransID.transactionID()
	case typed.Token != nil:
		one, err = typed.Token.build()
	case typed.Column != nil:
		one, err = typed.Column.build()
	default:
		err = fmt.Errorf("FILTER %s %s", typed.NonStop, call.NonStopOnly)
	}
	return []filter.Criterion{one}, err
}

type stringCriterion struct {
	First soughtText `parser:"@@"`
	More  []struct {
		Within *syntax.Offsets `parser:"',' ( @@"` // of the text before the comma
		Next   *soughtText     `parser:"    | @@ )?"`
	} `parser:"@@*"`
}

type soughtText struct {
	Both   bool            `parser:"@'BOTH'?"`
	Text   syntax.Text     `parser:"@@"`
	Within *syntax.Offsets `parser:"@@?"`
}

func (c *stringCriterion) build(ebcdic bool) (criteria []filter.Criterion, err error) {
	texts := []soughtText{c.First}
	for _, more := range c.More {
		switch last := &texts[len(texts)-1]; {
		case more.Next != nil:
			texts = append(texts, *more.Next)
		case more.Within != nil && last.Within != nil:
			return nil, syntax.Errorf("%s has two ranges of offsets", last.Text.Typed)
		case more.Within != nil:
			last.Within = more.Within
		}
	}
	for _, t := range texts {
		if t.Text.Value == "" {
			return nil, syntax.Errorf("%s is empty, and every record contains that", t.Text.Typed)
		}
		search := filter.TextSearch{Text: t.Text.Value, IgnoreCase: t.Both || c.First.Both, EBCDIC: ebcdic, Within: t.Within.Range(), Listed: len(texts) > 1}
		one, err := search.Criterion()
		if err != nil {
			return nil, err
		}
		criteria = append(criteria, one)
	}
	return criteria, nil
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
	N      []syntax.Number    `parser:"@@ (',' @@)*"`
	After  *syntax.Comparison `parser:"@@?"`
}

func (c *fieldCriterion) build() (filter.Criterion, error) {
	var numbers []int64
	for _, n := range c.N {
		numbers = append(numbers, n.Value)
	}
	comparison, err := listComparison(c.Before, c.After, len(numbers))
	return filter.Field(filter.Kind(c.Kind), comparison, numbers...), err
}

// listComparison returns the comparison typed before or after n values.
func listComparison(before, after *syntax.Comparison, n int) (filter.Comparison, error) {
	comparison, err := syntax.OneComparison(before, after)
	if n > 1 && comparison.Orders() {
		err = syntax.Errorf("%q takes one value, not a list", comparison)
	}
	return comparison, err
}

type comparedList struct {
	Before *syntax.Comparison `parser:"@@?"`
	Values syntax.Operands    `parser:"@@"`
	After  *syntax.Comparison `parser:"@@?"`
}

func (c *comparedList) commitNumber() (filter.Criterion, error) {
	comparison, err := listComparison(c.Before, c.After, len(c.Values.Texts))
	csns := make([]format.CSN, len(c.Values.Texts))
	for i, typed := range c.Values.Texts {
		if err == nil {
			csns[i], err = typed.CSN()
		}
	}
	return filter.CommitNumber(comparison, csns...), err
}

func (c *comparedList) transactionID() (filter.Criterion, error) {
	comparison, err := syntax.OneComparison(c.Before, c.After)
	if comparison.Orders() {
		err = syntax.Errorf("%q does not apply: transaction ids have no order", comparison)
	}
	var ids []string
	for _, typed := range c.Values.Texts {
		ids = append(ids, typed.Value)
	}
	return filter.TransactionID(comparison, ids...), err
}

type comparedText struct {
	Before *syntax.Comparison `parser:"@@?"`
	Value  syntax.Operand     `parser:"@@"`
	After  *syntax.Comparison `parser:"@@?"`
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
		if test.Comparison, err = syntax.OneComparison(c.Value.Before, c.Value.After); err != nil {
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
	In     *syntax.Rest       `parser:"| (?= 'IN' '(') @@"`
	Before *syntax.Comparison `parser:"| @@?"`
	Values *syntax.Operands   `parser:"  @@"`
	Clock  *syntax.Time       `parser:"  @@?"` // the second word of a date and time without quotes
	After  *syntax.Comparison `parser:"  @@? )"`
}

// isList reports whether several values were typed. PAID,NEW counts, as taken for one value it would silently match nothing.
func (c *columnCriterion) isList() bool {
	if c.In != nil || len(c.Values.Texts) > 1 {
		return true
	}
	value := c.Values.Texts[0]
	return !value.Quoted && strings.Contains(text.Ungroup(value.Value), ",")
}

func (c *columnCriterion) build() (filter.Criterion, error) {
	name := filter.ColumnName{Text: c.Name.Value, Exact: c.Name.Quoted}
	if c.Null {
		return filter.ColumnIsNull(name, !c.Not), nil
	}
	if c.isList() {
		return filter.Criterion{}, fmt.Errorf("FILTER COLUMN takes one value, in quotes if it has a comma; for several, use WHERE %s IN (a, b)", c.Name.Typed)
	}
	typed := c.Values.Texts[0]
	value := typed.Value
	if c.Clock != nil {
		value += " " + c.Clock.Typed
	}
	if strings.EqualFold(typed.Typed, "NULL") {
		return filter.Criterion{}, syntax.Errorf(`no value compares with "NULL": use IS NULL, or quotes for the text`)
	}
	comparison, err := syntax.OneComparison(c.Before, c.After)
	return filter.ColumnValue(name, comparison, value), err
}

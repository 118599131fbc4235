package where

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"logdump/filter"
	"logdump/trail/row"
)

// Environment is what a condition's text is read in.
type Environment struct {
	// Zone is that of @TIME. Time reads a time in it, and Stretch the two ends of a BETWEEN.
	// IsEnd is false for >= and <, which divide at the start of the time that was typed, and true for the others.
	Zone    *time.Location
	Time    func(typed string, isEnd bool) (filter.Time, error)
	Stretch func(from, until string) (filter.Time, filter.Time, error)
	// Values reads the file of an IN FILE.
	Values func(path string) (filter.Values, error)
}

// Compile reads a condition. An error in its text is a *filter.Mistake.
func Compile(text string, env Environment) (*filter.Where, error) {
	tree, err := parse(conditionParser, text)
	if err != nil {
		return nil, err
	}
	c := compiler{Environment: env, text: text}
	condition := c.disjunction(tree, true)
	return &filter.Where{Text: text, Condition: condition}, c.err
}

// Operand is an operand with its text.
type Operand struct {
	filter.Operand
	Text string
}

// Operands reads a list of columns, or of other things that a condition can test.
func Operands(text string, env Environment) ([]Operand, error) {
	tree, err := parse(operandsParser, text)
	if err != nil {
		return nil, err
	}
	c := compiler{Environment: env, text: text}
	operands, end := make([]Operand, len(tree.Operands)), len(text)
	for i, o := range slices.Backward(tree.Operands) {
		if o.Value != nil || o.Null {
			c.fail(o.Pos, "this is a value, where a column is needed")
		}
		operands[i] = Operand{c.operand(&o), strings.TrimRight(text[o.Pos.Offset:end], ", \t")}
		end = o.Pos.Offset
	}
	return operands, c.err
}

// compiler turns a tree into a condition. Each method takes the outcome that is
// wanted, so that NOT reaches the comparisons, where NULL fails either way.
type compiler struct {
	Environment
	text  string
	tests int
	// values and valueBytes add up all the condition's IN FILEs.
	values, valueBytes int
	err                error // the first
}

func (c *compiler) fail(at place, format string, args ...any) {
	if c.err == nil {
		c.err = errorAt(c.text, at, format, args...)
	}
}

// allOrAny serves De Morgan's laws: an AND holds if all its parts do and fails if any fails, and an OR the other way round.
func allOrAny(all bool, parts ...filter.Condition) filter.Condition {
	if all {
		return filter.All(parts...)
	}
	return filter.Any(parts...)
}

func (c *compiler) disjunction(d *disjunction, holds bool) filter.Condition {
	var terms []filter.Condition
	for _, term := range d.Terms {
		var factors []filter.Condition
		for _, f := range term.Factors {
			isNegated := len(f.Nots)%2 == 1
			factors = append(factors, c.factor(&f, holds != isNegated))
		}
		terms = append(terms, allOrAny(holds, factors...))
	}
	return allOrAny(!holds, terms...)
}

func (c *compiler) factor(f *factor, holds bool) filter.Condition {
	switch p := f.Test; {
	case f.Group != nil:
		return c.disjunction(f.Group, holds)
	case f.Changed != nil:
		c.count(f.Changed.Token.Pos)
		return filter.Changed(c.name(f.Changed), holds)
	case p.Comparison != nil:
		return c.comparison(&p.Left, comparisonOf(p.Comparison.Value), p.Right, holds)
	case p.Is:
		return c.is(&p.Left, filter.IsNull(holds != p.IsNot), p.Left.Pos)
	case p.Low != nil:
		return c.between(p, holds != p.Not)
	case p.Pattern != nil:
		return c.like(p, holds != p.Not)
	case p.File != nil:
		return c.inFile(p, holds != p.Not)
	default:
		return c.inList(p, holds != p.Not)
	}
}

func (c *compiler) count(at place) {
	c.tests++
	if c.tests > MaxTests {
		c.fail(at, "a condition has %d comparisons at most; IN takes a list of values as one", MaxTests)
	}
}

func comparisonOf(typed string) filter.Comparison {
	return filter.Comparison(strings.NewReplacer("==", "=", "!=", "<>").Replace(typed))
}

func (c *compiler) comparison(left *operand, comparison filter.Comparison, right *operand, holds bool) filter.Condition {
	if !holds {
		comparison = comparison.Opposite()
	}
	left, right = asTime(left, right), asTime(right, left)
	if left.Value != nil && right.Value == nil || left.Null { // the cases below expect a value or NULL on the right
		left, right = right, left
		comparison = comparison.Mirrored()
	}
	switch {
	case right.Null:
		c.fail(right.Pos, "no value compares with NULL; use IS NULL or IS NOT NULL")
	case left.Fact != nil && right.Column != nil && left.fact() != factTime:
		c.fail(right.Pos, "%s is compared with 'text' in single quotes", left.fact())
	case right.Value == nil:
		c.count(left.Pos)
		return c.operand(left).Against(comparison, c.operand(right))
	case left.Fact != nil && left.fact() != factToken:
		return c.factIs(left, comparison, filter.ValuesOf(c.value(left, right)), right.Pos)
	default:
		return c.is(left, filter.Compared(comparison, c.value(left, right)), right.Pos)
	}
	return filter.Condition{}
}

func (c *compiler) between(p *predicate, holds bool) filter.Condition {
	low, high := asTime(p.Low, &p.Left), asTime(p.High, &p.Left)
	if p.Left.fact() != factTime || low.Value == nil || high.Value == nil {
		return allOrAny(holds, c.comparison(&p.Left, filter.GreaterEqual, low, holds), c.comparison(&p.Left, filter.LessEqual, high, holds))
	}
	c.count(p.Left.Pos)
	from, until, err := c.Stretch(unquote(*low.Value), unquote(*high.Value))
	if err != nil {
		c.fail(low.Pos, "%v", err)
	}
	if holds {
		return filter.All(filter.TimeIs(filter.GreaterEqual, from), filter.TimeIs(filter.LessEqual, until))
	}
	return filter.Any(filter.TimeIs(filter.Less, from), filter.TimeIs(filter.Greater, until))
}

// asTime makes a value of NOW, TODAY or YESTERDAY where that is compared with @TIME. Elsewhere it names a column.
func asTime(o, other *operand) *operand {
	if other.fact() != factTime || o.Column == nil || !is(o.Column.Name.Token, "Name") {
		return o
	}
	if word := o.Column.Name.Token; slices.Contains([]string{"NOW", "TODAY", "YESTERDAY"}, strings.ToUpper(word.Value)) {
		return &operand{Pos: o.Pos, Value: &word}
	}
	return o
}

func (c *compiler) like(p *predicate, holds bool) filter.Condition {
	var escape rune
	if p.Escape != nil {
		typed := unquote(*p.Escape)
		escape, _ = utf8.DecodeRuneInString(typed)
		if utf8.RuneCountInString(typed) != 1 {
			c.fail(p.Escape.Pos, "ESCAPE takes one character")
		}
	}
	like, err := filter.Like(unquote(*p.Pattern), escape, holds)
	if err != nil {
		c.fail(p.Pattern.Pos, "%v", err)
	}
	if p.Left.fact() == factTable {
		return c.tableLike(p, escape, holds)
	}
	return c.is(&p.Left, like, p.Left.Pos)
}

func (c *compiler) inList(p *predicate, holds bool) filter.Condition {
	var parts []filter.Condition
	var values []string
	for _, item := range p.List {
		switch {
		case item.Value != nil:
			values = append(values, c.value(&p.Left, &item))
		case item.Null:
			parts = append(parts, filter.Any()) // never holds, as a comparison with NULL fails under NOT too
		default:
			parts = append(parts, c.comparison(&p.Left, filter.Equal, &item, holds))
		}
	}
	if values != nil {
		parts = append(parts, c.in(&p.Left, filter.ValuesOf(values...), holds, p.List[0].Pos))
	}
	return allOrAny(!holds, parts...)
}

func (c *compiler) inFile(p *predicate, holds bool) filter.Condition {
	if c.err != nil {
		return filter.Condition{}
	}
	values, err := c.Values(unquote(*p.File))
	if err != nil {
		c.fail(p.File.Pos, "%v", err)
		return filter.Condition{}
	}
	c.values += values.Len()
	c.valueBytes += len(values)
	if c.values > MaxValues || c.valueBytes > MaxFileBytes {
		c.fail(p.File.Pos, "%v", errTooMany)
	}
	return c.in(&p.Left, values, holds, p.File.Pos)
}

func (c *compiler) in(left *operand, values filter.Values, holds bool, at place) filter.Condition {
	switch {
	case left.Fact == nil || left.fact() == factToken:
		return c.is(left, filter.In(values, holds), at)
	case holds:
		return c.factIs(left, filter.Equal, values, at)
	}
	return c.factIs(left, filter.NotEqual, values, at)
}

// is applies a predicate. If that cannot test the operand, the mistake is at that place.
func (c *compiler) is(o *operand, p filter.Predicate, at place) filter.Condition {
	c.count(o.Pos)
	compiled := c.operand(o)
	if compiled.Kind != row.Absent {
		if err := p.Accepts(compiled.Kind); err != nil {
			c.fail(at, "%v", err)
		}
	}
	return compiled.Is(p)
}

// value returns the text of a value that left is compared with.
func (c *compiler) value(left, o *operand) string {
	typed := unquote(*o.Value)
	// A CSN or an id may look like anything, but 2026-03-02 is a subtraction in SQL.
	if is(*o.Value, "Number") && left.Fact == nil && !strings.HasPrefix(strings.ToLower(typed), "0x") {
		if _, ok := row.Parse(row.Number, typed); !ok {
			c.fail(o.Pos, "%.60s is not a number; a date or other text needs single quotes", typed)
		}
	}
	return typed
}

func (c *compiler) operand(o *operand) filter.Operand {
	switch {
	case o.Column != nil:
		return filter.ColumnOperand(c.name(&o.Column.Name), o.Column.side())
	case o.Length != nil:
		return filter.Length(c.name(&o.Length.Name), o.Length.side())
	case o.Fact != nil:
		return c.factOperand(o)
	case o.Null:
		return filter.Constant(row.Value{Kind: row.Null})
	}
	if number, ok := row.Parse(row.Number, o.Value.Value); ok {
		return filter.Constant(number)
	}
	return filter.Constant(row.Value{Kind: row.Text, Bytes: []byte(unquote(*o.Value))})
}

func (c *compiler) name(n *columnName) filter.ColumnName {
	return filter.ColumnName{Text: unquote(n.Token), Exact: is(n.Token, "QuotedName"), In: c.text, At: n.Token.Pos.Offset}
}

func (c *column) side() filter.Side {
	return map[string]filter.Side{"": filter.Latest, "BEFORE.": filter.Before, "AFTER.": filter.After}[strings.ToUpper(c.Side)]
}

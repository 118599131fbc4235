package syntax

import (
	"errors"
	"math"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/tablename"
)

// Offsets is a:b, two byte offsets.
type Offsets struct{ filter.Offsets }

// Parse implements participle.Parseable.
func (o *Offsets) Parse(tokens *lexer.PeekingLexer) error {
	before := tokens.MakeCheckpoint()
	typed, err := numeral(tokens)
	from, to, both := strings.Cut(typed, ":")
	if err != nil || !both {
		tokens.LoadCheckpoint(before)
		return participle.NextMatch
	}
	first, errFirst := parseNatural(from)
	last, errLast := parseNatural(to)
	if errors.Join(errFirst, errLast) != nil || first > last || last > math.MaxInt32 {
		return Errorf("%s is not a range of offsets such as 0:20", Excerpt(typed))
	}
	o.First, o.Last = int(first), int(last)
	return nil
}

// Range returns the offsets, or nil if none were typed.
func (o *Offsets) Range() *filter.Offsets {
	if o == nil {
		return nil
	}
	return &o.Offsets
}

// Comparison is an operator in any of its spellings.
type Comparison struct{ Value filter.Comparison }

// Parse implements participle.Parseable.
func (c *Comparison) Parse(tokens *lexer.PeekingLexer) error {
	switch strings.ToUpper(tokens.Peek().Value) {
	case "=", "==", "EQ":
		c.Value = filter.Equal
	case "<>", "!=", "NE":
		c.Value = filter.NotEqual
	case "<", "LT":
		c.Value = filter.Less
	case "<=", "LE":
		c.Value = filter.LessEqual
	case ">", "GT":
		c.Value = filter.Greater
	case ">=", "GE":
		c.Value = filter.GreaterEqual
	default:
		return participle.NextMatch
	}
	tokens.Next()
	return nil
}

// OneComparison returns the comparison typed before or after a value, or Equal.
func OneComparison(before, after *Comparison) (filter.Comparison, error) {
	switch {
	case before != nil && after != nil:
		return "", Errorf("%q is a second comparison", after.Value)
	case before != nil:
		return before.Value, nil
	case after != nil:
		return after.Value, nil
	}
	return filter.Equal, nil
}

// Types is a record type by name or number. UPDATE stands for every kind of update, and PKUPDATE for those of a key.
type Types struct{ Values []trail.IOType }

// Parse implements participle.Parseable.
func (t *Types) Parse(tokens *lexer.PeekingLexer) error {
	var name Name
	if err := name.Parse(tokens); err != nil {
		return err
	}
	one, known := trail.ParseIOType(name.Value)
	switch strings.ToUpper(name.Value) {
	case "UPDATE", "PKUPDATE":
		for candidate := range trail.NamedTypes() {
			if candidate.IsKeyUpdate() || candidate.IsUpdate() && strings.EqualFold(name.Value, "UPDATE") {
				t.Values = append(t.Values, candidate)
			}
		}
		return nil
	case "DDL":
		one, known = trail.DDL, true
	case "TRUNCATE":
		one, known = trail.Truncate, true
	}
	t.Values = []trail.IOType{one}
	if !known {
		return Errorf("%s is not a record type (SHOW RECTYPE lists them)", Excerpt(name.Value))
	}
	return nil
}

// Table is a table's name or a pattern for names.
type Table struct {
	Text string
	Name tablename.Name
}

// Parse implements participle.Parseable.
func (t *Table) Parse(tokens *lexer.PeekingLexer) error {
	var name Name
	err := name.Parse(tokens)
	if err != nil {
		return err
	}
	if t.Text, err = filter.CleanTableName(name.Typed); err != nil {
		return Errorf("%v", err)
	}
	t.Name = tablename.Parse(t.Text)
	return nil
}

// Operands is a list of operands. A comma with no blank after it is part of one, as in 7,400,383.
type Operands struct{ Texts []Text }

// Parse implements participle.Parseable.
func (l *Operands) Parse(tokens *lexer.PeekingLexer) error {
	for more := true; more; {
		var o Operand
		if err := o.Parse(tokens); err != nil && l.Texts != nil {
			return Errorf("something is missing after the last comma")
		} else if err != nil {
			return err
		}
		// A comma that touches a bare operand has been taken as its end. Any other is still to come.
		if !o.Quoted {
			o.Value, more = strings.CutSuffix(o.Value, ",")
		}
		if o.Quoted || !more {
			if more = tokens.Peek().Value == ","; more {
				tokens.Next()
			}
		}
		l.Texts = append(l.Texts, o.Text)
	}
	return nil
}

// Columns is a list of what WHERE can test, kept as text for its grammar.
type Columns struct{ Text string }

// Parse takes words, each with any parentheses after it, as long as commas join them.
func (c *Columns) Parse(tokens *lexer.PeekingLexer) error {
	const longest = 1000 // bytes
	for {
		var name Name
		if err := name.Parse(tokens); err != nil {
			return Errorf("a column is missing")
		}
		c.Text += name.Typed
		inParentheses := tokens.Peek().Value == "("
		for inParentheses && !tokens.Peek().EOF() {
			c.Text += tokens.Next().Value
			inParentheses = !strings.HasSuffix(c.Text, ")")
		}
		before := tokens.MakeCheckpoint()
		if tokens.Next().Value != "," {
			tokens.LoadCheckpoint(before)
			return nil
		}
		if len(c.Text) > longest {
			return Errorf("there are too many columns")
		}
		c.Text += ", "
	}
}

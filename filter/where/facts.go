package where

import (
	"fmt"
	"slices"
	"strings"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// fact is something about a change that is not in its row.
type fact string

const (
	factTable fact = "@TABLE"
	factOp    fact = "@OP"
	factTime  fact = "@TIME"
	factCSN   fact = "@CSN"
	factXID   fact = "@XID"
	factToken fact = "@TOKEN"
)

// maxTables bounds a list of table names, each of which is a pattern to try on every table.
const maxTables = 10_000

func (o *operand) fact() fact {
	if o.Fact == nil {
		return ""
	}
	return fact(strings.ToUpper(o.Fact.Value))
}

func (c *compiler) factOperand(o *operand) filter.Operand {
	if (o.fact() == factToken) != (o.Argument != nil) {
		c.fail(o.Pos, "@TOKEN, and nothing else, takes a name in parentheses, as in @TOKEN('TKN-USER')")
		return filter.Constant(row.Value{Kind: row.Null})
	}
	switch o.fact() {
	case factToken:
		return filter.UserTokenValue(unquote(*o.Argument))
	case factTable:
		return filter.TableName()
	case factOp:
		return filter.Operation(true)
	case factTime:
		return filter.CommitTime(c.Zone)
	case factCSN:
		return filter.OfTransaction((*trail.Transaction).CSN)
	case factXID:
		return filter.OfTransaction((*trail.Transaction).ID)
	}
	c.fail(o.Pos, "unknown %.60s; there are @TABLE, @OP, @TIME, @CSN, @XID and @TOKEN", o.Fact.Value)
	return filter.Constant(row.Value{Kind: row.Null})
}

// factIs compares a fact with one value, or looks among several with = or <>.
func (c *compiler) factIs(left *operand, comparison filter.Comparison, values filter.Values, at place) filter.Condition {
	c.count(left.Pos)
	subject := left.fact()
	switch {
	case subject == factTime:
		isEnd := comparison != filter.GreaterEqual && comparison != filter.Less
		readTime := func(typed string) (filter.Time, error) { return c.Time(typed, isEnd) }
		return filter.TimeIs(comparison, readAll(c, values, at, readTime)...)
	case subject == factCSN:
		return filter.CSNIs(comparison, readAll(c, values, at, readCSN)...)
	case comparison.Orders() && slices.Contains([]fact{factTable, factOp, factXID}, subject):
		c.fail(left.Pos, "%s has no order; use =, <>, IN or LIKE", subject)
	case subject == factXID:
		return filter.TransactionIDIs(comparison, slices.Collect(values.All())...)
	case subject == factTable && values.Len() > maxTables:
		c.fail(at, "a list has %d tables at most", maxTables)
	case subject == factTable:
		named := filter.TableIs(readAll(c, values, at, filter.CleanTableName)...)
		if comparison == filter.NotEqual {
			return filter.Not(named)
		}
		return named
	case subject == factOp:
		ops := readAll(c, values, at, readOperation)
		return filter.Operation(slices.Contains(ops, string(row.Raw))).Is(filter.In(filter.ValuesOf(ops...), comparison == filter.Equal))
	default:
		return c.factOperand(left).Is(filter.In(values, comparison == filter.Equal))
	}
	return filter.Condition{}
}

// tableLike spells a pattern of LIKE as FILENAME takes it, so that a table is named in one way everywhere.
func (c *compiler) tableLike(p *predicate, escape rune, holds bool) filter.Condition {
	pairs := []string{"%", "*", "_", "?"}
	if escape != 0 {
		e := string(escape)
		pairs = append([]string{e + "%", "%", e + "_", "_", e + e, e, e, ""}, pairs...)
	}
	pattern := strings.NewReplacer(pairs...).Replace(unquote(*p.Pattern))
	return c.in(&p.Left, filter.ValuesOf(pattern), holds, p.Pattern.Pos)
}

func readAll[T any](c *compiler, values filter.Values, at place, read func(string) (T, error)) (all []T) {
	for typed := range values.All() {
		value, err := read(typed)
		if err != nil {
			c.fail(at, "%v", err)
			return nil
		}
		all = append(all, value)
	}
	return all
}

func readCSN(typed string) (format.CSN, error) {
	if !format.CSN(typed).Valid() || strings.Contains(typed, ",") {
		return "", fmt.Errorf("%.60q is not a CSN", typed)
	}
	return format.CSN(typed), nil
}

func readOperation(typed string) (string, error) {
	for op, word := range map[row.Operation]string{
		row.Insert: "INSERT", row.Update: "UPDATE", row.Delete: "DELETE", row.Truncate: "TRUNCATE", row.DDL: "DDL", row.Raw: "RAW",
	} {
		if strings.EqualFold(typed, string(op)) || strings.EqualFold(typed, word) {
			return string(op), nil
		}
	}
	return "", fmt.Errorf("%.60q is not an operation; @OP is 'I', 'U', 'D', 'T', 'DDL' or 'RAW'", typed)
}

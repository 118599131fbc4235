package filter

import (
	"bytes"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

const noStart Doubt = "the start of the transaction is missing"

// CommitNumber compares the CSN of a change's transaction.
func CommitNumber(comparison Comparison, csn trail.CSN) Criterion {
	accepted := comparison.accepted()
	c := ofTransaction(CSN, func(m *Matcher, tx *trail.Transaction) verdict {
		if order, ok := tx.CSN().Compare(csn); ok {
			return accepted.of(order)
		}
		return m.doubts("the transaction has no CSN of that form")
	})
	c.Text, c.bound = fmt.Sprintf("%s %s", comparison, csn), comparison.bound(string(CSN), string(csn), compareCSNs)
	return c
}

// TransactionID holds for every change of that transaction or, with equal false, of all others.
func TransactionID(id string, equal bool) Criterion {
	c := ofTransaction(TransID, func(m *Matcher, tx *trail.Transaction) verdict {
		if tx.ID() == "" {
			return m.doubts("the transaction has no id")
		}
		return verdictOf(strings.EqualFold(tx.ID(), id) == equal)
	})
	c.Text = id
	if !equal {
		c.Text = "<> " + id
	}
	return c
}

func ofTransaction(kind Kind, judge func(*Matcher, *trail.Transaction) verdict) Criterion {
	return Criterion{Kind: kind, compile: func(m *Matcher) test {
		return func(rec *trail.Record) verdict {
			if !rec.Type.IsChange() {
				return no
			}
			tx := rec.Transaction()
			if !tx.HasStart {
				return m.doubts(noStart)
			}
			return judge(m, tx)
		}
	}}
}

// TokenTest describes a test of a GoldenGate token or a user token.
type TokenTest struct {
	Name string
	// Comparison is empty to ask only whether the record has the token.
	Comparison Comparison
	Value      string
}

// GGSToken returns the test for a GoldenGate token, known by its name or its one-letter id.
func (t TokenTest) GGSToken() (Criterion, error) {
	id := -1
	for candidate := range 256 {
		if strings.EqualFold(trail.TokenName(byte(candidate)), t.Name) || t.Name == string(rune(candidate)) {
			id = candidate
		}
	}
	if id < 0 || t.Name == "" {
		return Criterion{}, fmt.Errorf("unknown GoldenGate token %q", t.Name)
	}
	holds := t.valueTest()
	return t.criterion(GGSToken, func(rec *trail.Record) verdict {
		for token := range rec.Tokens().All() {
			// A row id is followed by a NUL and a flag, which nobody types.
			if value, _, _ := bytes.Cut(token.Value, []byte{0}); token.ID == byte(id) && holds(value) {
				return yes
			}
		}
		return no
	}), nil
}

// UserToken returns the test for a user token.
func (t TokenTest) UserToken() Criterion {
	holds := t.valueTest()
	c := t.criterion(UserToken, nil)
	c.compile = func(m *Matcher) test {
		return func(rec *trail.Record) verdict {
			tokens := rec.UserTokens()
			if !tokens.WellFormed() {
				return m.doubts("the user tokens cannot be read")
			}
			for name, value := range tokens.All() {
				if bytes.EqualFold(name, []byte(t.Name)) && holds(value) {
					return yes
				}
			}
			return no
		}
	}
	return c
}

func (t TokenTest) criterion(kind Kind, holds test) Criterion {
	c := Criterion{Kind: kind, Text: t.Name, compile: func(*Matcher) test { return holds }}
	if t.Comparison != "" {
		c.Text += fmt.Sprintf(" %s %q", t.Comparison, t.Value)
		c.bound = t.Comparison.bound(string(kind)+strings.ToUpper(t.Name), t.Value, compareLiterals)
	}
	return c
}

// valueTest compares numbers and CSNs as such, and anything else as text.
func (t TokenTest) valueTest() func([]byte) bool {
	accepted := t.Comparison.accepted()
	number, isNumber := row.AppendNumber(nil, []byte(text.Ungroup(t.Value)))
	return func(value []byte) bool {
		order, ok := 0, false
		if isNumber {
			var stored []byte
			stored, ok = row.AppendNumber(nil, value)
			order = row.CompareNumbers(stored, number)
		} else if strings.ContainsAny(t.Value, ":/") {
			order, ok = compareCSNs(string(value), t.Value)
		}
		if !ok {
			order = strings.Compare(string(value), t.Value)
		}
		return t.Comparison == "" || accepted.of(order) == yes
	}
}

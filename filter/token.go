package filter

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// TokenTest describes a test of a GoldenGate token or a user token.
type TokenTest struct {
	Name string
	// Comparison is empty to ask only whether the record has the token.
	Comparison Comparison
	Value      string
}

// GGSToken returns the test for a GoldenGate token, known by its name or its one-letter id.
func (t TokenTest) GGSToken() (Criterion, error) {
	id, err := tokenID(t.Name)
	if err != nil {
		return Criterion{}, err
	}
	alternative, holds := byDefault, t.valueTest(id == format.TokenCSN)
	if id == format.TokenCSN || id == format.TokenTransactionID {
		alternative = inInclude // a record has one of these at most, while other tokens may repeat
	}
	return t.criterion(GGSToken, string(id), alternative, func(m *matcher, rec *trail.Record) verdict {
		for token := range rec.Tokens().All() {
			if token.ID != id {
				continue
			}
			// A row id is followed by a NUL and a flag, which nobody types.
			value, _, _ := bytes.Cut(token.Value, []byte{0})
			if v := holds(m, value); v != no {
				return v
			}
		}
		return no
	}), nil
}

func tokenID(name string) (byte, error) {
	for id := range 256 {
		title := format.TokenName(byte(id))
		if name == string(rune(id)) || title != "" && strings.EqualFold(title, name) {
			return byte(id), nil
		}
	}
	return 0, fmt.Errorf("the id of the token %q is not known; type a name or a letter that GGSTOKEN DETAIL shows", name)
}

// UserToken returns the test for a user token.
func (t TokenTest) UserToken() Criterion {
	holds, wanted := t.valueTest(false), []byte(t.Name)
	return t.criterion(UserToken, strings.ToUpper(t.Name), inInclude, func(m *matcher, rec *trail.Record) verdict {
		tokens, result := m.userTokens(rec)
		if result != yes {
			return result
		}
		for name, value := range tokens.All() {
			if bytes.EqualFold(name, wanted) && holds(m, value) == yes {
				return yes
			}
		}
		return no
	})
}

// userTokens returns those of a record, in UTF-8.
func (m *matcher) userTokens(rec *trail.Record) (format.UserTokens, verdict) {
	tokens := rec.UserTokens()
	if !tokens.WellFormed() {
		return nil, m.doubts("the user tokens cannot be read")
	}
	if utf8.Valid(tokens) {
		return tokens, yes
	}
	m.decoder.Decode(trail.Change{Record: rec}, &m.change)
	return m.change.UserTokens, yes
}

// UserTokenValue is a user token of either record of a change, whatever the case of its name. It is NULL where there is none.
func UserTokenValue(name string) Operand {
	wanted := []byte(name)
	o := fact(row.Text, func(m *matcher, rec *trail.Record, dst []byte) ([]byte, verdict) {
		change := rec.Change()
		for _, half := range [...]*trail.Record{change.Record, change.Last()} {
			tokens, result := m.userTokens(half)
			if result != yes {
				return dst, result
			}
			for name, value := range tokens.All() {
				if bytes.EqualFold(name, wanted) {
					return append(dst, value...), yes
				}
			}
		}
		return dst, yes
	})
	o.tokens = []string{name}
	return o
}

func (t TokenTest) criterion(kind Kind, name string, a alternative, judge func(*matcher, *trail.Record) verdict) Criterion {
	c := Criterion{
		Kind: kind, Text: t.Name, ofRecord: true, name: name, comparison: t.Comparison,
		alternative: a.ifEqual(t.Comparison), bound: t.Value,
		condition: newCondition(trail.NeedRecords, func(m *matcher) test {
			return func(rec *trail.Record) verdict { return judge(m, rec) }
		}),
	}
	if t.Comparison != "" {
		c.Text += fmt.Sprintf(" %s %q", t.Comparison, t.Value)
	}
	return c
}

// valueTest compares CSNs and numbers as such, and anything else as text. With holdsCSN, a CSN of another form is a failure.
func (t TokenTest) valueTest(holdsCSN bool) func(*matcher, []byte) verdict {
	accepted, csn := t.Comparison.accepted(), format.ParseCSN(text.Ungroup(t.Value))
	number, isNumber := row.AppendNumber(nil, []byte(text.Ungroup(t.Value)))
	asCSN := csn.Valid() && (holdsCSN || strings.ContainsAny(t.Value, ":/"))
	return func(m *matcher, value []byte) verdict {
		order, ok := 0, false
		switch {
		case t.Comparison == "":
			return yes
		case asCSN:
			order, ok = format.ParseCSN(value).Compare(csn)
		case isNumber:
			m.scratch, ok = row.AppendNumber(m.scratch[:0], value)
			order = row.CompareNumbers(m.scratch, number)
		}
		switch {
		case ok:
			return accepted.of(order)
		case asCSN && holdsCSN:
			return m.fails(otherForm(format.CSN(t.Value), format.CSN(value)))
		}
		return accepted.of(strings.Compare(string(value), t.Value))
	}
}

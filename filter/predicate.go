package filter

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// Predicate is a test of one value that is present. Only IsNull holds for NULL.
type Predicate struct {
	accepts func(row.Kind) error // nil accepts all
	judge   func(*matcher, *value) verdict
}

// Accepts says why the predicate cannot test values of that kind.
func (p Predicate) Accepts(kind row.Kind) error {
	if p.accepts == nil || kind == row.Opaque {
		return nil
	}
	return p.accepts(kind)
}

// IsNull holds for NULL or, with null false, for all else.
func IsNull(null bool) Predicate {
	return Predicate{judge: func(_ *matcher, v *value) verdict { return verdictOf((v.Kind == row.Null) == null) }}
}

// literal is what a person typed as a value, read before the type of its column is known.
type literal struct {
	typed string
	// as has the value for each kind. It is Absent where it cannot be one.
	as [row.Opaque + 1]row.Value
	// lastInstant, if set, makes all times up to it equal to the literal, as those of a day are to its date.
	lastInstant *row.Value
}

// howToType has each kind that can be compared, with the words that an error uses for it.
var howToType = map[row.Kind]string{
	row.Text: "text", row.Number: "a number", row.Float: "a number",
	row.Time: "a time such as 2026-03-02 09:30:00", row.Binary: "binary data in hex",
}

func notOfKind(typed string, kind row.Kind) error {
	return fmt.Errorf("%.60q is not %s", typed, howToType[kind])
}

func newLiteral(typed string) *literal {
	l := &literal{typed: typed}
	for kind := range howToType {
		if v, ok := row.Parse(kind, typed); ok {
			l.as[kind] = v
		}
	}
	return l
}

// LaterInDay is no failure to test. As in SQL, a date is its first instant. People often mean the whole day, so a later time on that day counts as a doubt.
const LaterInDay trail.Doubt = "the value lies later on the day that was typed, and a date alone is its midnight; use >= that day and < the next"

// Compared compares a value with what was typed, read as the value's type.
func Compared(comparison Comparison, typed string) Predicate {
	l := newLiteral(typed)
	p := l.compared(comparison)
	isDate := l.as[row.Time].Kind == row.Time && !strings.Contains(typed, ":")
	if !isDate || comparison != Equal && comparison != LessEqual {
		return p
	}
	return Predicate{p.accepts, func(m *matcher, v *value) verdict {
		result := p.judge(m, v)
		if result == no && v.Kind == row.Time && bytes.HasPrefix(v.Bytes, l.as[row.Time].Bytes) {
			return m.doubts(LaterInDay)
		}
		return result
	}}
}

func (l *literal) compared(comparison Comparison) Predicate {
	accepted := comparison.accepted()
	accepts := func(kind row.Kind) error {
		if l.as[kind].Kind == row.Absent {
			return notOfKind(l.typed, kind)
		}
		return nil
	}
	return Predicate{accepts, func(m *matcher, v *value) verdict {
		if v.Kind == row.Null {
			return no
		}
		order, err := row.Compare(v.Value, l.as[v.Kind], v.padded())
		if err != nil {
			return m.incomparable(err, v)
		}
		if l.lastInstant != nil && v.Kind == row.Time && order > 0 {
			order, _ = row.Compare(v.Value, *l.lastInstant, false) // it is in the same zone
			order = max(order, 0)
		}
		return accepted.of(order)
	}}
}

// Like holds for values that match a pattern of SQL's or, with matches false,
// for those that do not. Escape is 0 for none. Padding counts, as in SQL.
func Like(pattern string, escape rune, matches bool) (Predicate, error) {
	g, err := text.NewLike(pattern, escape)
	return matching(g, matches, false), err
}

// matching tests a value against a pattern. With trimmed, a CHAR's padding does not count.
func matching(g text.Glob, matches, trimmed bool) Predicate {
	accepts := func(kind row.Kind) error {
		if kind == row.Binary {
			return errors.New("a pattern does not apply to binary data; FILTER HEX searches it")
		}
		return nil
	}
	return Predicate{accepts, func(m *matcher, v *value) verdict {
		switch {
		case v.Kind == row.Null:
			return no
		case v.IsBytes():
			return m.incomparable(row.ErrOtherType, v)
		case trimmed && v.Kind == row.Text:
			return verdictOf(g.Match(v.Trimmed(v.padded()).Bytes) == matches)
		}
		return verdictOf(g.Match(v.Bytes) == matches)
	}}
}

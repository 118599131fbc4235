package filter

import (
	"errors"
	"fmt"

	"logdump/trail/row"
	"logdump/trail/text"
)

// judge tests a value that is present.
type judge = func(*Value) verdict

// Predicate is a test of one value. Only IsNull holds for NULL.
type Predicate struct {
	// accepts says why it cannot test values of a kind. Nil accepts all.
	accepts func(row.Kind) error
	bind    func(*matcher) judge
}

// Accepts says why the predicate cannot test values of that kind.
func (p Predicate) Accepts(kind row.Kind) error {
	if p.accepts == nil {
		return nil
	}
	return p.accepts(kind)
}

// IsNull holds for NULL or, with null false, for all else.
func IsNull(null bool) Predicate {
	return Predicate{bind: func(*matcher) judge {
		return func(v *Value) verdict { return verdictOf((v.Kind == row.Null) == null) }
	}}
}

// literal is what a person typed as a value, read before the type of its column is known.
type literal struct {
	typed string
	// as has the value for each kind. It is Absent where it cannot be one.
	as [row.Opaque + 1]row.Value
	// lastInstant, if set, makes all times up to it equal to the literal, as those of a day are to its date.
	lastInstant *row.Value
}

var comparableKinds = [...]row.Kind{row.Text, row.Number, row.Float, row.Time, row.Binary}

func newLiteral(typed string) *literal {
	l := &literal{typed: typed}
	for _, kind := range comparableKinds {
		if v, ok := row.Parse(kind, typed); ok {
			l.as[kind] = v
		}
	}
	return l
}

// notOfKind is the error for a typed value that cannot be read as a column's kind.
type notOfKind struct {
	value string
	kind  row.Kind
}

func (e notOfKind) Error() string { return e.of("that type") }

func (e notOfKind) of(column string) string {
	advice := map[row.Kind]string{row.Time: "write times as 2026-03-02 09:30:00", row.Binary: "write binary data in hex"}[e.kind]
	if advice == "" {
		advice = "write numbers in digits"
	}
	return fmt.Sprintf("%s is not a value of %s: %s", e.value, column, advice)
}

// Compared compares a value with what was typed, read as the value's type.
func Compared(comparison Comparison, typed string) Predicate {
	return newLiteral(typed).compared(comparison)
}

func (l *literal) compared(comparison Comparison) Predicate {
	accepted := comparison.accepted()
	return Predicate{
		accepts: func(kind row.Kind) error {
			if kind != row.Opaque && l.as[kind].Kind == row.Absent {
				return notOfKind{fmt.Sprintf("%q", l.typed), kind}
			}
			return nil
		},
		bind: func(m *matcher) judge {
			return func(v *Value) verdict {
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
			}
		},
	}
}

// joinPredicates is All or Any for predicates: the first to give the decisive verdict decides.
func joinPredicates(decisive verdict, predicates ...Predicate) Predicate {
	return Predicate{
		accepts: func(kind row.Kind) error {
			for _, p := range predicates {
				if err := p.Accepts(kind); err != nil {
					return err
				}
			}
			return nil
		},
		bind: func(m *matcher) judge {
			judges := make([]judge, len(predicates))
			for i, p := range predicates {
				judges[i] = p.bind(m)
			}
			return combine(m, judges, decisive)
		},
	}
}

// Like holds for values that match a pattern of SQL's or, with matches false,
// for those that do not. Escape is 0 for none. Padding counts, as in SQL.
func Like(pattern string, escape rune, matches bool) (Predicate, error) {
	g, err := text.NewLike(pattern, escape)
	return matching(g, matches, false), err
}

// matching tests a value against a pattern. With trimmed, a CHAR's padding does not count.
func matching(g text.Glob, matches, trimmed bool) Predicate {
	return Predicate{
		accepts: func(kind row.Kind) error {
			if kind == row.Binary {
				return errors.New("a pattern does not apply to binary data; FILTER HEX searches it")
			}
			return nil
		},
		bind: func(m *matcher) judge {
			return func(v *Value) verdict {
				switch {
				case v.Kind == row.Null:
					return no
				case v.IsBytes():
					return m.incomparable(row.ErrOtherType, v)
				case trimmed && v.Kind == row.Text:
					return verdictOf(g.Match(v.Trimmed(v.padded()).Bytes) == matches)
				}
				return verdictOf(g.Match(v.Bytes) == matches)
			}
		},
	}
}

package filter

import (
	"iter"
	"strings"
	"sync"
	"time"

	"logdump/trail/row"
)

// Values is a list of typed values, each after a NUL. As a million strings it would take several times the memory.
type Values string

// ValuesOf returns a list of those, which must be at least one.
func ValuesOf(typed ...string) Values { return Values("\x00" + strings.Join(typed, "\x00")) }

// Len returns the number of values.
func (l Values) Len() int { return strings.Count(string(l), "\x00") }

// All yields the values.
func (l Values) All() iter.Seq[string] {
	if l == "" {
		return func(func(string) bool) {}
	}
	return strings.SplitSeq(string(l[1:]), "\x00")
}

// keySet is the values of a list as one kind.
type keySet struct {
	keys row.KeySet
	// times are compared one by one. They are those with a zone, which have no key, and
	// the list's first, so that a comparison shows if the values cannot be compared at all.
	times    []row.Value
	hasDates bool  // some time was typed as a date alone
	err      error // about the first value that is not of the kind
}

func newKeySet(values Values, kind row.Kind, padded bool) *keySet {
	s := new(keySet)
	s.keys.Reserve(values.Len(), len(values))
	var key []byte
	for typed := range values.All() {
		v, ok := row.Parse(kind, typed)
		if !ok {
			if s.err == nil {
				s.err = notOfKind(typed, kind)
			}
			continue
		}
		if v.HasZone() || kind == row.Time && s.times == nil {
			s.times = append(s.times, v)
		}
		if !v.HasZone() {
			key = row.AppendKey(key[:0], v, padded)
			s.keys.Add(key)
		}
		s.hasDates = s.hasDates || kind == row.Time && !strings.Contains(typed, ":")
	}
	return s
}

func (s *keySet) has(m *matcher, v row.Value, padded bool) bool {
	m.scratch = row.AppendKey(m.scratch[:0], v, padded)
	return s.keys.Has(m.scratch)
}

func (s *keySet) holds(m *matcher, v *value) verdict {
	if s.has(m, v.Value, v.padded()) {
		return yes
	}
	result := no
	if s.err != nil {
		result = m.incomparable(row.ErrOtherType)
	}
	for _, other := range s.times {
		if order, err := row.Compare(v.Value, other, false); err != nil {
			result = m.incomparable(err, v)
		} else if order == 0 {
			return yes
		}
	}
	return result
}

func dayOf(v *value) row.Value {
	return row.Value{Kind: row.Time, Bytes: v.Bytes[:min(len(v.Bytes), len(time.DateOnly))]}
}

// In holds for a value that equals one of the list or, with in false, for one that equals none.
func In(values Values, in bool) Predicate {
	// The list is read as a kind once a column of that kind is met.
	var byKind [row.Opaque + 1]func() *keySet
	for kind := range howToType {
		byKind[kind] = sync.OnceValue(func() *keySet { return newKeySet(values, kind, false) })
	}
	padded := sync.OnceValue(func() *keySet { return newKeySet(values, row.Text, true) })
	accepts := func(kind row.Kind) error {
		if kind == row.Text || byKind[kind] == nil {
			return nil
		}
		return byKind[kind]().err
	}
	return Predicate{accepts, func(m *matcher, v *value) verdict {
		read := byKind[v.Kind]
		switch {
		case v.Kind == row.Null:
			return no
		case read == nil:
			return m.incomparable(row.ErrOtherType, v)
		case v.Kind == row.Text && v.padded():
			read = padded
		}
		set := read()
		result := set.holds(m, v)
		if !in {
			return result.not()
		}
		if result == no && set.hasDates && set.has(m, dayOf(v), false) {
			return m.doubts(LaterInDay)
		}
		return result
	}}
}

package filter

import (
	"encoding/binary"
	"fmt"
	"iter"
	"sync"

	"logdump/trail/row"
)

// Values is a list of typed values, compact enough for a million.
type Values struct {
	// Source names the file that they come from, if any.
	Source string

	packed []byte // each value after its length
	n      int
}

// Add appends a value. An empty one stands for a blank line in a file, and is left out.
func (l *Values) Add(typed string) {
	l.packed = append(binary.AppendUvarint(l.packed, uint64(len(typed))), typed...)
	if typed != "" || l.Source == "" {
		l.n++
	}
}

// Len returns the number of values.
func (l *Values) Len() int { return l.n }

// Size returns the memory that they take.
func (l *Values) Size() int { return len(l.packed) }

// All yields each value with its line.
func (l *Values) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for line, rest := 1, l.packed; len(rest) > 0; line++ {
			length, size := binary.Uvarint(rest)
			if (length > 0 || l.Source == "") && !yield(line, string(rest[size:][:length])) {
				return
			}
			rest = rest[size:][length:]
		}
	}
}

// describe names one of the values for a message.
func (l *Values) describe(line int, typed string) string {
	if l.Source == "" {
		return fmt.Sprintf("%.60q", typed)
	}
	return fmt.Sprintf("%.60q, on line %d of %s,", typed, line, l.Source)
}

// keySet is the values of a list as one kind.
type keySet struct {
	keys row.KeySet
	// times are compared one by one: those with a zone, which have no key, and the first, which may lack a date.
	times []row.Value
	err   error // about the first value that is not of the kind
}

func newKeySet(values *Values, kind row.Kind, padded bool) *keySet {
	s := new(keySet)
	s.keys.Reserve(values.n, len(values.packed))
	var key []byte
	for line, typed := range values.All() {
		v, ok := row.Parse(kind, typed)
		switch {
		case !ok && s.err == nil:
			s.err = notOfKind{values.describe(line, typed), kind}
		case !ok:
		case v.HasZone(), kind == row.Time && s.times == nil:
			s.times = append(s.times, v)
		default:
			key = row.AppendKey(key[:0], v, padded)
			s.keys.Add(key)
		}
	}
	return s
}

func (s *keySet) holds(m *matcher, v *Value) verdict {
	m.scratch = row.AppendKey(m.scratch[:0], v.Value, v.padded())
	if s.keys.Has(m.scratch) {
		return yes
	}
	result := no
	if s.err != nil {
		result = m.doubts(otherType)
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

// In holds for a value that equals one of the list or, with in false, for one that equals none.
func In(values *Values, in bool) Predicate {
	// The list is read as a kind once a column of that kind is met.
	var byKind [row.Opaque + 1]func() *keySet
	for _, kind := range comparableKinds {
		byKind[kind] = sync.OnceValue(func() *keySet { return newKeySet(values, kind, false) })
	}
	padded := sync.OnceValue(func() *keySet { return newKeySet(values, row.Text, true) })
	return Predicate{
		accepts: func(kind row.Kind) error {
			if kind == row.Text || byKind[kind] == nil {
				return nil
			}
			return byKind[kind]().err
		},
		bind: func(m *matcher) judge {
			return func(v *Value) verdict {
				set := byKind[v.Kind]
				switch {
				case v.Kind == row.Null:
					return no
				case set == nil:
					return m.incomparable(row.ErrOtherType, v)
				case v.Kind == row.Text && v.padded():
					set = padded
				}
				if in {
					return set().holds(m, v)
				}
				return yes - set().holds(m, v)
			}
		},
	}
}

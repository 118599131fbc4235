// Package mask rewrites records so that a trail can be shared.
//
// A masked record starts as zeros. Only what is on the list of [Kept] things is
// copied into it, so whatever this package does not know stays out. Values are
// replaced by a keyed permutation of all the values of their type and length, or if long
// by a keyed hash: equal ones stay equal and different ones different, with no table of those seen.
package mask

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
)

// Kept lists, for the user, all that is not masked.
var Kept = []string{
	"the format's own structure, with each record's type and log position",
	"the names and types of tables and columns, and the kind of each DDL",
	"the times of records, the time zone, CSNs and transaction ids",
	"lengths, and which values are NULL",
	"of a number or a time, its sign and how many digits it has",
	"character sets and releases",
}

// Mask is a key, and what to do with it. All goroutines can share it.
type Mask struct {
	secret   *secret
	settings row.Settings
	keep     []string
}

// New returns a mask with a fresh key, which lives in memory alone. The
// columns named in keep, as COLUMN or TABLE.COLUMN, are not masked.
func New(settings row.Settings, keep []string) *Mask {
	return &Mask{secret: newSecret(), settings: settings, keep: keep}
}

// Outcome is what masking did to one record.
type Outcome struct {
	// Zeroed says that some of it could not be taken apart, and became zeros.
	Zeroed bool
	// Untyped says that no definition describes some of its values, which were masked as bytes.
	Untyped bool

	kept []string // the names in Mask.keep that its table has
}

// Tally sums up the outcomes of the records that were written.
type Tally struct {
	Zeroed, Untyped int64

	kept []string
}

// Add counts one record.
func (t *Tally) Add(o Outcome) {
	if o.Zeroed {
		t.Zeroed++
	}
	if o.Untyped {
		t.Untyped++
	}
	for _, name := range o.kept {
		if !slices.Contains(t.kept, name) {
			t.kept = append(t.kept, name)
		}
	}
}

// CheckKept fails if a column that was to be kept is in none of the tables written.
func (m *Mask) CheckKept(t *Tally) error {
	missing := slices.DeleteFunc(slices.Clone(m.keep), func(name string) bool { return slices.Contains(t.kept, name) })
	if len(missing) > 0 {
		return fmt.Errorf("nothing was saved: KEEP names %s, and no table to be saved is known to have such a column", strings.Join(missing, ", "))
	}
	return nil
}

// Masker masks records. It belongs to one goroutine.
type Masker struct {
	mask      *Mask
	scrambler *scrambler
	decoder   *row.Decoder
	kept      trail.TableCache[keptColumns]
	recent    *recent
	buffer    []byte

	// source is what is being masked, and out its counterpart.
	source, out []byte
	outcome     Outcome

	// These are scratch space.
	digits      []digit
	runes       []rune
	classes     []*class
	charsets    charset.Decoder
	text, arena []byte
}

// NewMasker returns a masker for one more goroutine.
func (m *Mask) NewMasker() *Masker {
	return &Masker{mask: m, scrambler: m.secret.newScrambler(), recent: new(recent), decoder: row.NewDecoder(m.settings)}
}

// start appends zeros to dst, as many as source has bytes.
func (m *Masker) start(dst, source []byte) []byte {
	dst = slices.Grow(dst, len(source))[:len(dst)+len(source)]
	m.source = source
	m.out = dst[len(dst)-len(source):]
	m.outcome = Outcome{}
	clear(m.out)
	return dst
}

// offset returns where a slice of the source starts in it. That shows in their capacities, which end at the same byte.
func (m *Masker) offset(part []byte) int { return cap(m.source) - cap(part) }

// at returns the counterpart of a slice of the source.
func (m *Masker) at(part []byte) []byte { return m.out[m.offset(part):][:len(part)] }

// keep is the one way in which the source's own bytes reach the result.
func (m *Masker) keep(part []byte) { copy(m.at(part), part) }

// keepFirst keeps a field of known size, and nothing that may follow it.
func (m *Masker) keepFirst(part []byte, size int) { m.keep(part[:min(size, len(part))]) }

// replace puts letters and digits in the place of text that has no type.
func (m *Masker) replace(part []byte) { m.scrambler.hashToLetters(m.at(part), part) }

// giveUp leaves a part as zeros.
func (m *Masker) giveUp(part []byte) { m.outcome.Zeroed = m.outcome.Zeroed || len(part) > 0 }

// tokens keeps the id and the length of each token, and leaves its value to
// visit. Where they do not fill their run, even those might be data.
func (m *Masker) tokens(run format.Tokens, visit func(format.Token)) {
	at := m.offset(run.Bytes)
	end := at
	for token := range run.All() {
		end = m.offset(token.Value) + len(token.Value)
	}
	if end != at+len(run.Bytes) {
		m.giveUp(run.Bytes)
		return
	}
	for token := range run.All() {
		m.keep(m.source[at:m.offset(token.Value)])
		visit(token)
		at = m.offset(token.Value) + len(token.Value)
	}
}

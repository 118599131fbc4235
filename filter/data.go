package filter

import (
	"encoding/binary"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/charset"
)

// Offsets limits a search to those bytes of the data, both included.
type Offsets struct{ First, Last int }

func (o *Offsets) of(data []byte) []byte {
	if o == nil {
		return data
	}
	return data[min(o.First, len(data)):min(o.Last+1, len(data))]
}

func (o *Offsets) String() string {
	if o == nil {
		return ""
	}
	return fmt.Sprintf(", Col %d:%d", o.First, o.Last)
}

// Bytes holds when the data contains those bytes.
func Bytes(bytes []byte, within *Offsets) Criterion {
	return Criterion{
		Kind: Hex, Text: fmt.Sprintf("(%2d)%s", len(bytes), within), Bytes: bytes, ofRecord: true,
		condition: newCondition(trail.NeedRecords, func(m *matcher) test {
			f := &finder{needle: needle{{bytes}}, within: within}
			return func(rec *trail.Record) verdict { return m.searched(rec, f.in(rec)) }
		}),
	}
}

// Integer holds when the data contains n as a big-endian integer. The kind is
// Int16, Int32 or Int64.
func Integer(kind Kind, n int64) (Criterion, error) {
	size := map[Kind]int{Int16: 2, Int32: 4, Int64: 8}[kind]
	if bits := 8 * size; size < 8 && (n < -1<<(bits-1) || n >= 1<<bits) {
		return Criterion{}, fmt.Errorf("%d does not fit in %d bits", n, bits)
	}
	c := Bytes(binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:], nil)
	c.Kind, c.Text = kind, fmt.Sprint(n)
	c.Bytes = nil // only HEX shows them
	return c, nil
}

// TextSearch describes a search of the data for text.
type TextSearch struct {
	Text       string
	IgnoreCase bool
	EBCDIC     bool
	Within     *Offsets
	// Listed says that it is one of several in one command, which are alternatives.
	Listed bool
}

// Criterion returns the search as a criterion. It looks for the text as typed,
// and in each character set in which the record's table stores text.
func (s TextSearch) Criterion() (Criterion, error) {
	typed := charset.UTF8
	if s.EBCDIC {
		typed = charset.ByName("IBM037")
	}
	asTyped := newNeedle(s.Text, typed, s.IgnoreCase)
	if asTyped == nil {
		return Criterion{}, fmt.Errorf("%q cannot be written in EBCDIC", s.Text)
	}
	c := Criterion{Kind: String, Text: fmt.Sprintf("%q%s", s.Text, s.Within), ofRecord: true}
	if s.IgnoreCase {
		c.Text += ", in any case"
	}
	if s.Listed {
		c.alternative = byDefault
	}
	c.condition = newCondition(trail.NeedRecords, func(m *matcher) test {
		t := &textTest{TextSearch: s, matcher: m, finders: map[string]*finder{}}
		t.asTyped = &textForms{finders: []*finder{t.finderOf(asTyped)}}
		return t.test
	})
	return c, nil
}

type textTest struct {
	TextSearch
	matcher *matcher
	asTyped *textForms
	finders map[string]*finder // by needle, so that tables which store the text alike share one search
	byTable trail.CharsetCache[*textForms]
}

// textForms is the ways in which a table may store the text.
type textForms struct {
	finders []*finder
	unknown bool // the table also uses a character set with no decoder, in which the text cannot be spelt
}

func (t *textTest) test(rec *trail.Record) verdict {
	forms := t.asTyped
	if rec.Table != nil {
		var known bool
		if forms, known = t.byTable.Get(rec); !known {
			forms = t.formsIn(rec)
			t.byTable.Put(rec, forms)
		}
	} else if rec.Type == trail.DDL {
		forms = t.formsIn(rec)
	}
	for _, f := range forms.finders {
		if f.in(rec) {
			return t.matcher.searched(rec, true)
		}
	}
	if forms.unknown && rec.HasColumns() {
		return t.matcher.doubts("the text cannot be written in the table's character set, which is not known; name it with CHARSET")
	}
	return t.matcher.searched(rec, false)
}

func (t *textTest) formsIn(rec *trail.Record) *textForms {
	if t.EBCDIC {
		return t.asTyped // the user has said how text is stored
	}
	sets := []*charset.Charset{t.matcher.decoder.DatabaseCharset(rec)}
	if schema, err := t.matcher.decoder.Schema(rec); err == nil {
		sets = schema.Charsets()
	}
	forms := &textForms{finders: slices.Clone(t.asTyped.finders)}
	for _, set := range sets {
		n := newNeedle(t.Text, set, t.IgnoreCase)
		if n == nil {
			forms.unknown = forms.unknown || !set.HasDecoder()
		} else if f := t.finderOf(n); !slices.Contains(forms.finders, f) {
			forms.finders = append(forms.finders, f)
		}
	}
	return forms
}

func (t *textTest) finderOf(n needle) *finder {
	key := fmt.Sprint(n)
	if t.finders[key] == nil {
		t.finders[key] = &finder{needle: n, within: t.Within}
	}
	return t.finders[key]
}

// searched judges a search of the data. In cipher text, neither outcome means anything.
func (m *matcher) searched(rec *trail.Record, found bool) verdict {
	if rec.File().SeemsEncrypted() && rec.IsChange() {
		return m.doubts("the data seems to be encrypted")
	}
	return verdictOf(found)
}

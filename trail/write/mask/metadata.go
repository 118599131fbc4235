package mask

import (
	"strings"
	"time"

	"logdump/trail/format"
	"logdump/trail/text"
)

// layout says what to do with each token of a run. Any other stays zeros.
type layout map[byte]rule

// rule is either the tokens that a token holds, or how its value is treated.
type rule struct {
	holds layout
	treat func(m *Masker, value []byte, order format.ByteOrder)
}

var (
	maskedText = rule{treat: func(m *Masker, value []byte, order format.ByteOrder) { m.replace(m.counted(&value, order)) }}
	markedText = rule{treat: func(m *Masker, value []byte, order format.ByteOrder) {
		text := m.counted(&value, order)
		m.replace(text)
		copy(m.at(text), mark)
	}}
	keptText = rule{treat: func(m *Masker, value []byte, order format.ByteOrder) { m.keep(m.counted(&value, order)) }}
	timeZone = rule{treat: (*Masker).timeZone}
	keptCSN  = rule{treat: func(m *Masker, value []byte, _ format.ByteOrder) {
		if len(value) > 0 {
			m.keepFirst(value, 1+int(value[0]))
		}
	}}
	caseRules = keptBytes(4 + 16) // their length, and the rules
)

func keptBytes(size int) rule {
	return rule{treat: func(m *Masker, value []byte, _ format.ByteOrder) { m.keepFirst(value, size) }}
}

var databaseLayout = layout{0x30: {holds: layout{
	1: keptBytes(2), // version
	2: {holds: layout{
		1: keptBytes(4), 2: keptBytes(4), // character sets
		3: maskedText, // locale
		4: timeZone, 5: caseRules,
	}},
	3: maskedText, // name
}}}

var tableLayout = layout{0x30: {holds: layout{
	1: keptBytes(2),                                         // version
	2: {holds: layout{1: {holds: layout{1: keptBytes(2)}}}}, // number of key columns
	3: {treat: (*Masker).columnDefinitions},
}}}

var headerLayout = layout{
	0x30: {holds: layout{
		0x30: keptBytes(8), 0x31: keptBytes(2), 0x32: keptBytes(4), 0x33: keptBytes(8), // Signature to CreationTime
		0x34: markedText, 0x36: maskedText, // URI, Filename
		0x37: keptBytes(1), 0x38: keptBytes(4), // MultiPart, Seqno; the writer sets the next five
		0x3e: keptCSN, 0x3f: keptBytes(8), // LOGBSN, BITFLAGS
	}},
	0x31: {holds: layout{0x30: maskedText, 0x31: maskedText, 0x32: maskedText, 0x33: maskedText, 0x34: maskedText}}, // the machine
	0x32: {holds: layout{
		0x30: keptBytes(2),                 // Vendor
		0x31: maskedText, 0x32: maskedText, // Name, Instance
		0x34: keptBytes(2), 0x35: keptBytes(2), 0x36: keptText, 0x38: keptText, // releases
		0x33: keptBytes(4), 0x37: keptBytes(4), 0x39: keptBytes(4), 0x3b: keptBytes(4), // character sets
		0x3a: maskedText, // DbLocale
		0x3c: caseRules, 0x3d: timeZone,
	}},
	0x33: {holds: layout{
		0x30: maskedText,   // the group's name
		0x31: keptBytes(2), // DataSource
		0x37: keptText,     // the release, and below its numbers

		0x32: keptBytes(2), 0x33: keptBytes(2), 0x34: keptBytes(2), 0x35: keptBytes(2), 0x36: keptBytes(2),
	}},
	0x34: {holds: layout{0x30: keptBytes(4)}}, // RecoveryMode
}

// mark starts the URI of a masked header.
const mark = "masked:"

// IsMasked reports whether a header, which may be nil, is marked as that of a masked trail.
func IsMasked(h *format.Header) bool {
	uri, _ := h.Field(format.KeyURI).Text()
	return strings.HasPrefix(uri, mark)
}

// Header returns a masked file header, which is valid until the next call.
func (m *Masker) Header(h *format.Header) []byte {
	m.buffer = m.start(m.buffer[:0], h.Bytes())
	m.keepMarkers()
	m.metadata(h.Tokens(), headerLayout, h.Order())
	return m.buffer
}

func (m *Masker) metadata(run format.Tokens, known layout, order format.ByteOrder) {
	const unset = 0xff
	m.tokens(run, func(token format.Token) {
		rule := known[token.ID]
		switch {
		case rule.holds != nil:
			m.metadata(run.Of(token), rule.holds, order)
		case rule.treat != nil && token.Info != unset:
			rule.treat(m, token.Value, order)
		}
	})
}

// counted takes a 2-byte length, which it keeps, and that many bytes from the
// start of *b. If they are not there, it takes all of *b and returns none of it.
func (m *Masker) counted(b *[]byte, order format.ByteOrder) []byte {
	all := *b
	if len(all) < 2 || int(order.Uint16(all)) > len(all)-2 {
		m.giveUp(all)
		*b = all[len(all):]
		return *b
	}
	m.keep(all[:2])
	end := 2 + int(order.Uint16(all))
	*b = all[end:]
	return all[2:end]
}

var offsetZone = text.LazyRegexp(`^(GMT|UTC)?([+-]\d\d?(:?\d\d)?)?$`)

// timeZone keeps the name of a real zone, since it is needed to read the times. Other text is replaced.
func (m *Masker) timeZone(value []byte, order format.ByteOrder) {
	name := m.counted(&value, order)
	if _, err := time.LoadLocation(string(name)); err == nil || offsetZone().Match(name) {
		m.keep(name)
	} else {
		m.replace(name)
	}
}

// columnDefinitions keeps each column's name and type. Of any further parts of its entry, it keeps only the lengths.
func (m *Masker) columnDefinitions(list []byte, order format.ByteOrder) {
	const typeSize = 2 + 7*4 + 5*2 + 4 // the fields of a format.Column after its name, as stored
	m.keepFirst(list, 2)               // their number
	list = list[min(2, len(list)):]
	for len(list) > 0 {
		entry := m.counted(&list, order)
		column := m.counted(&entry, order)
		name := m.counted(&column, order)
		if len(column) >= typeSize {
			m.keep(name)
			m.keep(column[:typeSize])
		} else {
			m.outcome.Zeroed = true
		}
		for len(entry) >= 2 && int(order.Uint16(entry)) <= len(entry)-2 {
			m.counted(&entry, order)
		}
	}
}

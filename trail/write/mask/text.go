package mask

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail/charset"
	"logdump/trail/text"
)

// maxPermutedText is the most characters that are permuted. Longer text is hashed, mostly to letters and digits.
const maxPermutedText = 16

// padding stays at the end of text, so that a CHAR and a VARCHAR are replaced alike.
const padding = " \x00"

// maskText replaces characters by others that take as many bytes, in this set and in the database's.
func (m *Masker) maskText(value []byte, set, database *charset.Charset) {
	decoded, valid := m.decode(set, value)
	if !valid { // the result must be invalid too, or it could equal the replacement of some valid text
		m.maskBytes(value, func(b []byte) bool {
			_, valid := m.decode(set, b)
			return !valid
		})
		return
	}
	legacy := set
	if set.IsUnicode() {
		legacy = database
	}
	content := bytes.TrimRight(decoded, padding)
	m.text = m.text[:0]
	if len(content) > maxPermutedText && text.IsASCII(content) {
		m.text = append(m.text, content...)
		m.scrambler.hashToLetters(m.text, content)
	} else if len(content) > 0 {
		m.maskRunes(content, legacy)
	}
	m.text = append(m.text, decoded[len(content):]...)
	encoded := m.text
	if set != charset.UTF8 && (!set.ExtendsASCII() || !text.IsASCII(encoded)) {
		encoded, valid = set.Encode(string(encoded))
	}
	if valid && len(encoded) == len(value) {
		copy(m.at(value), encoded)
	} else { // a set with shift codes, or with two spellings of a character
		m.replace(value)
	}
}

func (m *Masker) decode(set *charset.Charset, b []byte) ([]byte, bool) {
	m.arena = m.arena[:0]
	return m.charsets.Decode(set, b, &m.arena)
}

// maskRunes appends the replacement of UTF-8 text to m.text. The characters' classes
// are shuffled, as their old order would show the lengths of words.
func (m *Masker) maskRunes(content []byte, legacy *charset.Charset) {
	m.digits, m.classes = m.digits[:0], m.classes[:0]
	letters := asciiAlphabet
	if !text.IsASCII(content) {
		letters = alphabetOf(legacy)
	}
	mixed := false
	for _, r := range string(content) {
		c, place := letters.find(r)
		m.digits = append(m.digits, digit{place, c.size})
		m.classes = append(m.classes, c)
		mixed = mixed || c != m.classes[0]
	}
	if len(m.digits) > maxPermutedText {
		m.hashRunes(content)
		return
	}
	for last := len(m.digits) - 1; ; { // until the result does not end in padding
		m.scrambler.permute(m.digits, ofText)
		if mixed {
			m.shuffle()
		}
		if !strings.ContainsRune(padding, m.classes[last].at(m.digits[last].value)) {
			break
		}
	}
	for i, c := range m.classes {
		m.text = utf8.AppendRune(m.text, c.at(m.digits[i].value))
	}
}

// shuffle reorders the characters. Its seed is the sorted characters, which it does not change. So it could be undone, and is one to one.
func (m *Masker) shuffle() {
	m.runes = m.runes[:0]
	for i, c := range m.classes {
		m.runes = append(m.runes, c.at(m.digits[i].value))
	}
	slices.Sort(m.runes)
	m.scrambler.seed(ofOrder, []byte(string(m.runes)))
	m.scrambler.random.Shuffle(len(m.digits), func(i, j int) {
		m.digits[i], m.digits[j] = m.digits[j], m.digits[i]
		m.classes[i], m.classes[j] = m.classes[j], m.classes[i]
	})
}

// hashRunes puts letters and digits for the ASCII characters first, and then the others, class by class.
func (m *Masker) hashRunes(content []byte) {
	m.scrambler.seed(ofText, content)
	others := slices.DeleteFunc(m.classes, func(c *class) bool { return c.first < utf8.RuneSelf })
	m.text = append(m.text, make([]byte, len(m.digits)-len(others))...)
	m.scrambler.fillWithLetters(m.text)
	slices.SortFunc(others, func(a, b *class) int { return cmp.Compare(a.first, b.first) })
	for _, c := range others {
		m.text = utf8.AppendRune(m.text, c.at(m.scrambler.random.Uint32N(c.size)))
	}
}

var guid = text.LazyRegexp(`^\{?[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}\}? *$`)

// maskGUID fails for text that is not a GUID.
func (m *Masker) maskGUID(value []byte) bool {
	if !guid().Match(value) {
		return false
	}
	var random [16]byte
	m.scrambler.hashToBytes(random[:], ofGUID, bytes.ToLower(bytes.Trim(value, "{} ")))
	digits, out := hex.EncodeToString(random[:]), m.at(value)
	for i, c := range value {
		if strings.IndexByte("{-} ", c) >= 0 {
			m.keep(value[i : i+1])
		} else {
			out[i] = digits[0]
			digits = digits[1:]
		}
	}
	return true
}

// maskXML replaces a document by a single element of the same length, and fails where there is no room for one.
func (m *Masker) maskXML(value []byte, set *charset.Charset) bool {
	const longestName = 20
	bracket, ok := set.Encode("<")
	if !ok || len(value)%len(bracket) != 0 || len(value) < len(bracket)*len("<x/>") {
		return false
	}
	m.text = append(m.text[:0], make([]byte, len(value)/len(bracket))...)
	m.scrambler.seed(ofText, value)
	for {
		m.scrambler.fillWithLetters(m.text)
		start, end := "<x>", "</x>"
		if len(m.text) <= longestName {
			start, end = "<"+string('a'+m.scrambler.random.Int32N(26)), "/>"
		}
		copy(m.text, start)
		copy(m.text[len(m.text)-len(end):], end)
		encoded, ok := set.Encode(string(m.text))
		if !ok || len(encoded) != len(value) {
			return false
		}
		if !bytes.Equal(encoded, value) {
			copy(m.at(value), encoded)
			return true
		}
	}
}

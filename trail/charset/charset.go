// Package charset knows character sets by GoldenGate's numbers and by their
// IANA and Oracle names, and converts their text to and from UTF-8.
package charset

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"logdump/trail/format"
)

// Charset is a character set. It is immutable. A nil *Charset is one that
// nobody has stated, of which only printable ASCII is taken for text.
type Charset struct {
	Name string

	encoding     encoding.Encoding // nil where there is no decoder
	extendsASCII bool
	surrogates   bool  // CESU-8
	noDecoder    error // made once, as it may be asked for with every value
}

// The sets that data types imply.
var (
	UTF8    = &Charset{Name: "UTF-8", encoding: unicode.UTF8, extendsASCII: true}
	UTF16BE = &Charset{Name: "UTF-16BE", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	UTF16LE = &Charset{Name: "UTF-16LE", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}

	// cesu8 is Oracle's "UTF8": UTF-8, but with a surrogate pair for what lies beyond U+FFFF.
	cesu8 = &Charset{Name: "CESU-8", encoding: unicode.UTF8, extendsASCII: true, surrogates: true}
)

// unstated has the numbers that name no set.
var unstated = map[format.Charset]string{
	format.DatabaseCharset: "-1", 0x20000000: "unknown", 0x40000000: "default", -0x40000000: "default, escaped",
}

// Name returns the name of the set with that number, or the number if it has none.
func Name(code format.Charset) string {
	if name, ok := unstated[code]; ok {
		return name
	}
	return entryOf(code).name
}

func entryOf(code format.Charset) entry {
	for _, run := range known {
		if i := int(code) - run.first; 0 <= i && i < len(run.entries) {
			return run.entries[i]
		}
	}
	return entry{name: strconv.Itoa(int(code))}
}

// ByCode returns the set with that number, or nil if the number names none.
// The same number gives the same pointer.
func ByCode(code format.Charset) *Charset {
	if _, ok := unstated[code]; ok {
		return nil
	}
	return entryOf(code).charset()
}

// made maps an entry to its *Charset, so that sets can be compared as pointers.
var made sync.Map

func (e entry) charset() *Charset {
	for _, c := range [...]*Charset{UTF8, UTF16BE, UTF16LE, cesu8} {
		if c.Name == e.name {
			return c
		}
	}
	c, ok := made.Load(e)
	if !ok {
		c, _ = made.LoadOrStore(e, e.newCharset())
	}
	return c.(*Charset)
}

func (e entry) newCharset() *Charset {
	c := &Charset{Name: e.name, extendsASCII: e.decoder == asciiOnly}
	c.encoding, _ = ianaindex.IANA.Encoding(e.decoder) // nil if it has none
	if c.encoding == nil {
		c.noDecoder = NoDecoderError("character set " + e.name + " has no decoder")
		return c
	}
	ascii := make([]byte, utf8.RuneSelf)
	for i := range ascii {
		ascii[i] = byte(i)
	}
	decoded, _ := c.encoding.NewDecoder().Bytes(ascii) // a failure leaves them unequal
	c.extendsASCII = string(decoded) == string(ascii)
	return c
}

// aliases are Oracle's names for sets that GoldenGate numbers under another.
var aliases = map[string]string{
	"AL32UTF8": "UTF-8", "UTF8": "CESU-8", "AL16UTF16": "UTF-16BE", "UTF-16": "UTF-16BE", "ZHS32GB18030": "GB18030",
	"CP1250": "windows-1250", "CP1251": "windows-1251", "CP1252": "windows-1252",
}

// ByName finds a set by its IANA or its Oracle name. A name that is not known
// gives a set with no decoder.
func ByName(name string) *Charset {
	wanted := name
	if alias, ok := aliases[strings.ToUpper(name)]; ok {
		wanted = alias
	}
	for _, run := range known {
		for _, e := range run.entries {
			if strings.EqualFold(e.name, wanted) {
				return e.charset()
			}
		}
	}
	// A name that happens to be "?" must not pass for the marker asciiOnly.
	return entry{name: name, decoder: strings.TrimPrefix(wanted, asciiOnly)}.charset()
}

// Lookup is ByName for a set that the user names, which must have a decoder. It keeps that name.
func Lookup(name string) (*Charset, error) {
	c := *ByName(name)
	c.Name = name
	if !c.HasDecoder() {
		return nil, fmt.Errorf("cannot decode character set %q: give an IANA or Oracle name, such as windows-1252 or ZHS16GBK", name)
	}
	return &c, nil
}

// HasDecoder reports whether all of the set's text can be read.
func (c *Charset) HasDecoder() bool { return c != nil && c.encoding != nil }

// ExtendsASCII reports whether bytes that are all ASCII are known to be just that text.
func (c *Charset) ExtendsASCII() bool { return c != nil && c.extendsASCII }

// IsUnicode reports whether the set is UTF-8 or UTF-16.
func (c *Charset) IsUnicode() bool {
	if c == nil {
		return false
	}
	return c.encoding == UTF8.encoding || c.encoding == UTF16BE.encoding || c.encoding == UTF16LE.encoding
}

// NoDecoderError is the Problem of a set that is not known, or whose text cannot be converted.
type NoDecoderError string

func (e NoDecoderError) Error() string { return string(e) }

// Problem says why some bytes could not be read as text in this set.
func (c *Charset) Problem() error {
	switch {
	case c == nil:
		return NoDecoderError("the character set is not known")
	case c.encoding == nil:
		return c.noDecoder
	}
	return errors.New("not valid " + c.Name)
}

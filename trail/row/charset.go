package row

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"logdump/trail/text"
)

// Charset is a character set that text can be decoded from.
type Charset struct {
	Name string

	encoding   encoding.Encoding // nil for UTF-8
	keepsASCII bool
}

// oracleCharsets pairs Oracle's names with IANA's. The ISO 8859 and Windows
// families follow a pattern instead.
var oracleCharsets = [...][2]string{
	{"AL32UTF8", "UTF-8"}, {"UTF8", "UTF-8"}, {"CESU-8", "UTF-8"}, {"AL16UTF16", "UTF-16BE"}, {"UTF-16", "UTF-16BE"},
	{"US7ASCII", "US-ASCII"}, {"ZHS16GBK", "GBK"}, {"ZHS16CGB231280", "GBK"}, {"ZHS32GB18030", "GB18030"},
	{"ZHT16BIG5", "Big5"}, {"ZHT16MSWIN950", "Big5"}, {"ZHT16HKSCS", "Big5"}, {"JA16SJIS", "Shift_JIS"},
	{"JA16SJISTILDE", "Shift_JIS"}, {"JA16EUC", "EUC-JP"}, {"JA16EUCTILDE", "EUC-JP"}, {"KO16MSWIN949", "EUC-KR"},
	{"KO16KSC5601", "EUC-KR"}, {"TH8TISASCII", "windows-874"}, {"CL8KOI8R", "KOI8-R"}, {"CL8KOI8U", "KOI8-U"},
	{"US8PC437", "IBM437"}, {"WE8PC850", "IBM850"}, {"RU8PC866", "IBM866"}, {"WE8EBCDIC37", "IBM037"},
	{"WE8EBCDIC1047", "IBM1047"},
}

// LookupCharset finds a character set by its IANA or its Oracle name.
func LookupCharset(name string) (*Charset, error) {
	found, err := ianaindex.IANA.Encoding(ianaName(strings.ToUpper(name)))
	if err != nil || found == nil {
		return nil, fmt.Errorf("unknown character set %q", name)
	}
	if found == unicode.UTF8 {
		return &Charset{Name: name, keepsASCII: true}, nil
	}
	const sample = ` 09AZaz\~`
	decoded, _ := found.NewDecoder().String(sample)
	return &Charset{Name: name, encoding: found, keepsASCII: decoded == sample}, nil
}

func ianaName(name string) string {
	for _, pair := range oracleCharsets {
		if name == pair[0] {
			return pair[1]
		}
	}
	if _, part, ok := strings.Cut(name, "8ISO8859P"); ok {
		return "ISO-8859-" + part
	}
	if _, page, ok := strings.Cut(name, "8MSWIN"); ok {
		return "windows-" + page
	}
	return name
}

// The character sets that a trail's codes name.
var (
	utf8Charset  = &Charset{Name: "UTF-8", keepsASCII: true}
	utf16Charset = &Charset{Name: "UTF-16BE", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
)

// decode returns b as UTF-8. An unknown (nil) character set allows only
// printable ASCII, which all that a database can use for CHAR data agree on.
func (c *Charset) decode(b []byte) ([]byte, bool) {
	switch {
	case c == nil:
		return b, text.IsPlain(b)
	case c.encoding == nil:
		return b, text.IsPlain(b) || utf8.Valid(b)
	case c.keepsASCII && text.IsPlain(b):
		return b, true
	}
	decoded, err := c.encoding.NewDecoder().Bytes(b)
	if err != nil || !bytes.ContainsRune(decoded, utf8.RuneError) {
		return decoded, err == nil
	}
	// Decoders put U+FFFD for bad bytes, so it must have been in the source.
	again, err := c.encoding.NewEncoder().Bytes(decoded)
	return decoded, err == nil && bytes.Equal(again, b)
}

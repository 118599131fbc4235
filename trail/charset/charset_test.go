package charset_test

import (
	"encoding/hex"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"

	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func TestTextInEachKindOfSet(t *testing.T) {
	const none = "(bytes)"
	for _, c := range []struct {
		code               format.Charset
		name, stored, text string
	}{
		{0, "UTF-8", "c3a9", "é"}, {0, "UTF-8", "e9", none},
		{1, "UTF-16", "4e2d", none}, {2, "UTF-16BE", "4e2d6548", "中效"}, {3, "UTF-16LE", "2d4e", "中"}, {2, "UTF-16BE", "d83d", none},
		{8, "CESU-8", "41eda0bdedb880c3a9", "A😀é"}, {8, "CESU-8", "eda0bd41", none},
		{1000, "US-ASCII", "e9", none}, {1003, "windows-1252", "4dfc80", "Mü€"}, {1047, "IBM037", "c1", "A"},
		{1013, "CP737", "410a", "A\n"}, {1013, "CP737", "4180", none}, {1049, "EBCDIC-273", "4b", none}, {10055, "d7dec", "5b", none},
		{5027, "GBK", "d6d0", "中"}, {5000, "windows-932", "93fa", "日"}, {10126, "ja16sjis", "93", none},
		{10203, "we8iso8859p1", "e980", "é\u0080"}, {10229, "zht32tris", "41", none},
		{42, "42", "41", none}, {0x20000000, "unknown", "41", "A"}, {0x40000000, "default", "c3a9", none},
	} {
		stored, _ := hex.DecodeString(c.stored)
		set := charset.ByCode(c.code)
		got, ok := set.Decode(stored)
		if name := charset.Name(c.code); name != c.name || ok != (c.text != none) || ok && string(got) != c.text {
			t.Errorf("%d is %s, and %s is %q, %v", c.code, name, c.stored, got, ok)
		}
		if again, encodes := set.Encode(c.text); ok && (!encodes || string(again) != string(stored)) {
			t.Errorf("%s stores %q as %x, %v", c.name, c.text, again, encodes)
		}
	}
	if _, ok := charset.ByCode(1003).Encode("中"); ok {
		t.Error("windows-1252 can store Chinese")
	}
}

func TestLookup(t *testing.T) {
	for name, stored := range map[string]string{
		"AL32UTF8": "é", "utf8": "é", "WE8MSWIN1252": "\xe9", "latin1": "\xe9", "AL16UTF16": "\x00\xe9", "UTF-16": "\x00\xe9",
		"WE8PC850": "\x82", "ZHS32GB18030": "\xa8\xa6", "csUTF8": "é",
	} {
		set, err := charset.Lookup(name)
		if got, _ := set.Decode([]byte(stored)); err != nil || string(got) != "é" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"KLINGON", "D7DEC", "CP737", "?", ""} {
		if _, err := charset.Lookup(name); err == nil {
			t.Errorf("%q has a decoder", name)
		}
	}
}

func TestTableAgreesWithOraclesNumbers(t *testing.T) {
	lines := strings.Split(string(trailtest.ReadFile(t, trailtest.Shared(t, "charsets.tsv"))), "\n")
	for _, line := range lines[1 : len(lines)-1] {
		fields := append(strings.Split(line, "\t"), "")
		code, _ := strconv.Atoi(fields[0])
		set, decoder := charset.ByCode(format.Charset(code)), strings.TrimSuffix(fields[2], "~")
		if set.HasDecoder() != (decoder != "") || code >= 10000 && set != nil && !strings.EqualFold(set.Name, fields[1]) {
			t.Errorf("%s: got %+v", line, set)
		}
		if decoder == "" {
			continue
		}
		want, _ := ianaindex.IANA.Encoding(decoder)
		for b := range 255 {
			stored := []byte{byte(b), byte(b + 1)}
			text, _ := want.NewDecoder().Bytes(stored)
			if got, ok := set.Decode(stored); !strings.Contains(string(text), "\ufffd") && len(text) > 0 && (!ok || string(got) != string(text)) {
				t.Fatalf("%s: %x is %q, want %q", line, stored, got, text)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, code := range []int16{0, 2, 8, 1003, 5025, 5028} {
		f.Add(code, []byte("a\xed\xa0\xbd\xed\xb8\x80~{"))
	}
	f.Fuzz(func(t *testing.T, code int16, stored []byte) {
		if text, ok := charset.ByCode(format.Charset(code)).Decode(stored); ok && !utf8.Valid(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}

package ogg

import (
	"bytes"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"logdump/trail"
	"logdump/trail/text"
)

// Pasted is output as people copy it from terminals and web pages: with any blanks,
// with commas in numbers, and with lines cut at the terminal's width, even inside a word.
//
// It has one character for each run of white space: a blank, or a line end
// if the run held one. A line end may stand for a blank, or for nothing.
type Pasted string

var colorCode = text.LazyRegexp("\x1b\\[[0-9;]*[mK]")

// Plain returns b without the colours of a recorded terminal and the no-break blanks of a web page.
func Plain(b []byte) []byte {
	if bytes.IndexByte(b, '\x1b') >= 0 {
		b = colorCode().ReplaceAll(b, nil)
	}
	if noBreak := []byte("\u00a0"); bytes.Contains(b, noBreak) {
		b = bytes.ReplaceAll(b, noBreak, []byte(" "))
	}
	return b
}

// Normalize makes a Pasted.
func Normalize(s string) Pasted {
	var lines []string
	for line := range strings.FieldsFuncSeq(string(Plain([]byte(s))), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == 0 }); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return Pasted(strings.ToValidUTF8(strings.Join(lines, "\n"), "\ufffd"))
}

// Joined returns a field without the line ends at which a terminal cut it.
func (t Pasted) Joined() string { return strings.ReplaceAll(string(t), "\n", "") }

// Upper is Joined in capitals.
func (t Pasted) Upper() string { return strings.ToUpper(t.Joined()) }

// Number returns the value of a <number> field.
func (t Pasted) Number() int64 {
	n, _ := strconv.ParseInt(strings.ReplaceAll(t.Joined(), ",", ""), 10, 64) // the pattern admits 18 digits at most
	return n
}

// Path returns a field as a path with forward slashes, whatever system wrote it.
func (t Pasted) Path() string { return strings.ReplaceAll(t.Joined(), `\`, "/") }

// TrailFile splits the path of a trail's file into the trail, as in
// ./dirdat/aa, and the sequence number.
func (t Pasted) TrailFile() (prefix string, seqno int, ok bool) {
	file := t.Path()
	if seqno, ok = trail.SeqnoOf(path.Base(file)); !ok {
		return "", 0, false
	}
	// The number has nine digits or, in older releases, six. The prefix before it has two characters, which may be digits too.
	digits := 9
	if len(path.Base(file)) < 2+digits || strings.Trim(file[len(file)-digits:], "0123456789") != "" {
		digits = 6
	}
	return file[:len(file)-digits], seqno, true
}

// Position returns the position that two <number> fields give.
func Position(seqno, rba Pasted) trail.Position {
	return trail.Position{Seqno: int(seqno.Number()), RBA: rba.Number()}
}

// The fields of a pattern. Each but <end> and <...> is returned by Find.
var fields = map[string]string{
	"<number>": `(\d(?:\n?\d){0,2}(?:\n?,(?:\n?\d){3}){1,5}|\d(?:\n?\d){0,17})`,
	"<word>":   `([^ ]+)`,
	"<table>":  `((?:"[^"]*"|[^ ",'()])+)`,
	"<path>":   `((?s:.{1,512}?))`,
	"<date>":   `((?:\d\n?){4}[-/]\n?(?:\d\n?){2}[-/]\n?(?:\d\n?){2}[ \nT][\d:.\n]*\d)`,
	// Nothing marks the end of a trail's path but that its name has two characters.
	"<trail>": `((?:[^ ]*[/\\]\n?|\b)\w\n?\w)\b`,
	// A trail's file has a folder before it, and its name ends in six digits or more.
	"<file>": `((?:[\w.:-]*|\.\n|\w\n?:\n?)[/\\](?:[^ '"]*?[/\\])??\n?[\w-][\w\n-]*(?:\d\n?){5}\d)(?:$|[^\w./\\-]|\.(?:$|[ \n]))`,
	"<...>":  `(?s:.*?)`,
	// A number that ends its line must not take in the date that starts the next.
	"<end>": `(?:$|[ \n.);:\]]|,[^\d])`,
}

var patternPart = text.LazyRegexp(`<[a-z.]+>|.`)

// Pattern is a form of output. Its words match in any case. {a|b} is a choice,
// {a|} is optional, and ^ is the text's start.
type Pattern struct{ compiled func() *regexp.Regexp }

// NewPattern returns a pattern, which is compiled when it is first used.
func NewPattern(form string) Pattern {
	return Pattern{sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)" + patternPart().ReplaceAllStringFunc(form, expression))
	})}
}

// expression translates a field, or one character, of a pattern. It allows for a cut
// before any letter, and for a blank or a cut on either side of any other character.
func expression(part string) string {
	switch part {
	case " ":
		return `[ \n]`
	case "{":
		return "(?:"
	case "}":
		return ")"
	case "|", "^":
		return part
	}
	if field, ok := fields[part]; ok {
		return field
	}
	if unicode.IsLetter(rune(part[0])) {
		return `\n?` + part
	}
	return `[ \n]?` + regexp.QuoteMeta(part) + `[ \n]?`
}

// Match is a place where a pattern fits.
type Match struct {
	// Fields has an empty Pasted for each field of a choice that was not taken.
	Fields        []Pasted
	Before, After Pasted
	Whole         Pasted
}

// Find returns the first match, or nil.
func (p Pattern) Find(t Pasted) *Match {
	at := p.compiled().FindStringSubmatchIndex(string(t))
	if at == nil {
		return nil
	}
	m := &Match{Before: t[:at[0]], Whole: t[at[0]:at[1]], After: t[at[1]:], Fields: make([]Pasted, len(at)/2-1)}
	for i := range m.Fields {
		if start := at[2*i+2]; start >= 0 {
			m.Fields[i] = t[start:at[2*i+3]]
		}
	}
	return m
}

// In reports whether the pattern occurs in t.
func (p Pattern) In(t Pasted) bool { return p.compiled().MatchString(string(t)) }

// Sections cuts t at each match. A section's After ends where the next begins,
// and head is what comes before the first.
func (p Pattern) Sections(t Pasted) (head Pasted, sections []*Match) {
	head = t
	for rest := &head; ; {
		m := p.Find(*rest)
		if m == nil {
			return head, sections
		}
		sections = append(sections, m)
		*rest = m.Before
		rest = &m.After
	}
}

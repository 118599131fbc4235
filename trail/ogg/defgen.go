package ogg

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

const (
	minColumnFields = 19
	maxColumnFields = 24 // remarks may follow
)

// ReadDefinitions reads the file in which DEFGEN describes the tables of a trail without metadata.
// An error names its line.
func ReadDefinitions(r io.Reader) (row.Definitions, error) {
	p := defgenParser{}
	lines := text.NewLines(r)
	for line, err := lines.Next(); err != io.EOF; line, err = lines.Next() {
		if err == nil {
			err = p.line([]byte(line))
		}
		if err != nil {
			return row.Definitions{}, fmt.Errorf("line %d: %w", lines.Number, err)
		}
	}
	switch {
	case p.name != "":
		return row.Definitions{}, fmt.Errorf("line %d: the file ends inside the definition of %s", lines.Number, p.name)
	case len(p.tables.All()) == 0:
		return row.Definitions{}, errors.New(`no "Definition for table" line: not a DEFGEN file`)
	}
	return p.tables, nil
}

type defgenParser struct {
	tables   row.Definitions
	encoding *charset.Charset // of the file itself
	charset  *charset.Charset // of the data

	name    string // of the table being read, if any
	columns []format.Column
	count   int // as its "Columns:" line declares, or -1 before that line
}

func (p *defgenParser) line(raw []byte) error {
	// An editor may have saved the file as UTF-8 and left the first line as it was.
	if decoded, ok := p.encoding.Decode(raw); ok && !utf8.Valid(raw) {
		raw = decoded
	}
	line := strings.TrimSpace(strings.Trim(string(raw), "\x1a\ufeff")) // DOS's end of file, and a byte-order mark
	words := strings.Join(strings.Fields(line), " ")
	if strings.HasPrefix(words, "*+-") { // the first line, which has DEFGEN's version and the file's encoding
		if _, name, ok := strings.Cut(words, "Encoding "); ok {
			p.encoding = charset.ByName(name) // an unknown one matters only for lines beyond ASCII
		}
	}
	switch name, starts := cutPrefixFold(words, "Definition for table "); {
	case line == "" || line[0] == '*':
	case !utf8.ValidString(line):
		return errors.New("it is neither UTF-8 nor in an encoding that the first line names")
	case starts && p.name != "":
		return fmt.Errorf(`the definition of %s has no "End of definition"`, p.name)
	case starts:
		p.name = name
		p.columns, p.count = p.columns[:0], -1
	case p.name != "":
		return p.tableLine(line, words)
	case !strings.Contains(line, ":"):
		return fmt.Errorf("%.40q stands outside any definition", line)
	default:
		if name, ok := cutPrefixFold(words, "Character set ID:"); ok {
			p.charset = charset.ByName(strings.TrimSpace(name))
		}
	}
	return nil
}

func (p *defgenParser) tableLine(line, words string) (err error) {
	count, counts := cutPrefixFold(words, "Columns:")
	switch {
	case strings.EqualFold(words, "End of definition"):
		if p.count != len(p.columns) {
			return fmt.Errorf(`%s has %d column lines, which its "Columns:" line does not say`, p.name, len(p.columns))
		}
		if p.tables.Add(row.Describe(p.name, p.charset, p.columns)) {
			return fmt.Errorf("%s is defined twice, in different ways", p.name)
		}
		p.name = ""
	case p.count >= 0:
		column, err := parseColumn(line)
		p.columns = append(p.columns, column)
		return err
	case counts:
		if p.count, err = strconv.Atoi(strings.TrimSpace(count)); err != nil || p.count < 0 {
			return fmt.Errorf("%q is not a number of columns", strings.TrimSpace(count))
		}
	case !strings.Contains(line, ":"):
		return fmt.Errorf(`%s has no "Columns:" line before its columns`, p.name)
	}
	return nil
}

func parseColumn(line string) (format.Column, error) {
	fields := strings.Fields(line)
	if name, rest, closed := strings.Cut(line[1:], `"`); closed && line[0] == '"' {
		fields = append([]string{name}, strings.Fields(rest)...)
	}
	if len(fields) < minColumnFields {
		return format.Column{}, fmt.Errorf("a column line has at least %d fields, and this has %d", minColumnFields, len(fields))
	}
	// The fields are numbered from 1, as in the file's own legend. A short line lacks the character set, which is field 21.
	n := [maxColumnFields + 1]int{21: int(format.DatabaseCharset)}
	for i := 2; i <= min(len(fields), maxColumnFields); i++ {
		value, err := strconv.ParseInt(fields[i-1], 10, 32)
		if err != nil {
			return format.Column{}, fmt.Errorf("field %d of column %s, %q, is not a number", i, fields[0], fields[i-1])
		}
		n[i] = int(value)
	}
	return format.Column{
		Name: fields[0], Type: n[2], ExternalLength: n[3], FetchOffset: n[4], Scale: n[5], Nullable: n[7] != 0,
		InternalLength: n[9], BinaryLength: n[10], TableLength: n[11], MostSignificant: n[12], LeastSignificant: n[13],
		Elementary: n[16] != 0, Key: n[18] != 0, SubType: n[19], NativeType: n[20], Charset: format.Charset(n[21]), CharLength: n[22],
	}, nil
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return "", false
	}
	return s[len(prefix):], true
}

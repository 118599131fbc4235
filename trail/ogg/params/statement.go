package params

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail/tablename"
	"logdump/trail/text"
)

// Statement is a MAP, a TABLE or a SEQUENCE.
type Statement struct {
	Place
	// Number is its index in File.Statements.
	Number  int
	Keyword string
	// Source has the catalog of SOURCECATALOG. Target is nil where an Extract renames nothing.
	Source, Target tablename.Name
	// Clauses has all that follows, but for TARGET and the FILTER that is the Range.
	Clauses []Clause
	Range   Range
	// OnlyEvents says that it triggers an action, and passes no row on.
	OnlyEvents bool
	// Switches is those in force, in alphabetical order.
	Switches []Switch
	// Trail is the number, from 1, of the EXTTRAIL or RMTTRAIL before it, or 0.
	Trail int
}

// Clause is a keyword in upper case, and the text that belongs to it.
type Clause struct{ Keyword, Value string }

func (c Clause) String() string { return strings.TrimSuffix(c.Keyword+" "+c.Value, " ") }

// Range is the Number-th of Of parts of a table's rows. The zero value is all rows.
type Range struct {
	Number, Of int
	// Columns is spelt as in a parameter file.
	Columns []string
}

// Clause returns the FILTER that picks the range.
func (r Range) Clause() Clause {
	return Clause{"FILTER", fmt.Sprintf("(@RANGE (%s))", strings.Join(append([]string{fmt.Sprintf("%d, %d", r.Number, r.Of)}, r.Columns...), ", "))}
}

type statementGrammar struct {
	Words []string `parser:"@Word ( ',' | @BeforeWord @Word | @BeforeList @List | @Alone )*"`
}

type filterGrammar struct {
	Range string `parser:"'@RANGE' @List ','*"`
}

type itemsGrammar struct {
	Items []string `parser:"( @Word | ',' )*"`
}

type rangeGrammar struct {
	Number  int      `parser:"@Word ','"`
	Of      int      `parser:"@Word"`
	Columns []string `parser:"( ',' | @Word )*"`
}

var (
	parseClauses = grammar[statementGrammar]()
	parseFilter  = grammar[filterGrammar]()
	parseItems   = grammar[itemsGrammar]()
	parseRange   = grammar[rangeGrammar]()

	ignoringEvent = text.LazyRegexp(`(?i)[(,\s](IGNORE|DISCARD)\b`)
)

// maxRanges bounds the ranges of one set.
const maxRanges = 10_000

// statementParser remembers the sequences of kinds of token that the grammar has accepted. Thousands
// of statements have a handful of those, and parsing each would take as long as reading the trail.
type statementParser struct {
	accepted map[string]bool
	words    []string
}

// split returns a statement's tokens without the commas, until the next call, or nil if the grammar refuses them.
func (p *statementParser) split(value string) []string {
	shape, stream := make([]byte, 0, 32), tokens{rest: value, clauses: true}
	p.words = p.words[:0]
	for token, _ := stream.Next(); !token.EOF(); token, _ = stream.Next() {
		if token.Value == "," {
			shape = append(shape, ',')
		} else {
			shape, p.words = append(shape, byte(token.Type)), append(p.words, token.Value)
		}
	}
	if !p.accepted[string(shape)] {
		if parseClauses(&tokens{rest: value, clauses: true}) == nil {
			return nil
		}
		p.accepted[string(shape)] = true
	}
	return p.words
}

func (p *statementParser) parse(at Place, keyword, value string) (*Statement, error) {
	words := p.split(value)
	if words == nil {
		return nil, at.Errorf("this %s is not understood: look for a missing ; or parenthesis, or a misspelt clause", keyword)
	}
	s := &Statement{Place: at, Keyword: keyword, Source: parseName(words[0])}
	if s.Source == nil {
		return nil, nameError(at, keyword, words[0])
	}
	for words = words[1:]; len(words) > 0; words = words[1:] {
		clause := Clause{Keyword: strings.ToUpper(words[0])}
		if clauseKinds[clause.Keyword] != alone {
			clause.Value, words = words[1], words[1:]
		}
		if err := s.add(clause); err != nil {
			return nil, err
		}
	}
	if keyword == "MAP" && s.Target == nil && !s.OnlyEvents {
		return nil, at.Errorf("this MAP has no TARGET")
	}
	return s, nil
}

func (s *Statement) add(c Clause) error {
	switch {
	case c.Keyword == "TARGET":
		if s.Target != nil {
			return s.Errorf("it has a second TARGET")
		} else if s.Target = parseName(c.Value); s.Target == nil {
			return nameError(s.Place, c.Keyword, c.Value)
		}
		return nil
	case (c.Keyword == "FILTER" || c.Keyword == "WHERE") && strings.Contains(strings.ToUpper(c.Value), "@RANGE"):
		return s.setRange(c)
	case c.Keyword == "EVENTACTIONS":
		s.OnlyEvents = s.OnlyEvents || ignoringEvent().MatchString(quotedText().ReplaceAllString(c.Value, ""))
	}
	s.Clauses = append(s.Clauses, c)
	return nil
}

func (s *Statement) setRange(c Clause) error {
	var r *rangeGrammar
	if filter := parseFilter(inside(c.Value)); filter != nil && c.Keyword == "FILTER" && s.Range.Of == 0 {
		r = parseRange(inside(filter.Range))
	}
	switch {
	case r == nil:
		return s.Errorf("its @RANGE is not understood: a statement can have one, in a FILTER of its own, as in FILTER (@RANGE (1, 2, ID))")
	case r.Number < 1 || r.Number > r.Of || r.Of > maxRanges:
		return s.Errorf("there is no range %d of %d", r.Number, r.Of)
	}
	s.Range = Range(*r)
	return nil
}

// Has reports whether the statement has a clause with one of those keywords.
func (s *Statement) Has(keywords ...string) bool {
	return slices.ContainsFunc(s.Clauses, func(c Clause) bool { return slices.Contains(keywords, c.Keyword) })
}

// KeyColumns returns the columns of KEYCOLS, as a database that ignores case stores them.
func (s *Statement) KeyColumns() (columns []string) {
	for _, c := range s.Clauses {
		if c.Keyword != "KEYCOLS" {
			continue
		}
		if parsed := parseItems(inside(c.Value)); parsed != nil {
			for _, item := range parsed.Items {
				columns = append(columns, parseName(item).Key())
			}
		}
	}
	return columns
}

// secret finds a login inside a clause: in a shell command, in SQL, or on a line that a missing parenthesis took in.
var secret = text.LazyRegexp(`(?im)IDENTIFIED\s+BY|\bSHELL\b.*(\w/\S+@|sqlplus|\s-p\S|passw|pwd)|^(USERID|SOURCEDB|TARGETDB)\s+\w|` +
	`['"][^'"]*(passw\w*|pwd)\s*=\s*[^\s:?'"]|PASSWORD\s+["'\w][^\s,]*\s*($|,|\)|ENCRYPTKEY|AES|BLOWFISH)`)

// Text returns the statement for a parameter file. It fails for one that is not safe to print.
func (s *Statement) Text() (string, error) {
	var b strings.Builder
	b.Grow(128)
	b.WriteString(s.Keyword + " " + s.Source.String())
	if s.Target != nil {
		b.WriteString(", TARGET " + s.Target.String())
	}
	clauses := s.Clauses
	if s.Range.Of > 0 {
		clauses = append(slices.Clip(clauses), s.Range.Clause())
	}
	for _, c := range clauses {
		switch {
		case mayHoldLogin(c):
			return "", s.Errorf("its %s seems to hold a password, so it cannot be printed: move that into a script or a wallet", c.Keyword)
		case !utf8.ValidString(c.Value) || strings.ContainsFunc(c.Value, isControl):
			return "", s.Errorf("its %s has control characters, or is not in UTF-8, so it cannot be printed", c.Keyword)
		}
		b.WriteString(", " + c.String())
	}
	return b.String() + ";", nil
}

func isControl(r rune) bool { return r != '\n' && r != '\t' && text.IsControl(r) }

func mayHoldLogin(c Clause) bool {
	// The plain search spares most clauses the slow one.
	upper := strings.ToUpper(c.Value)
	return slices.ContainsFunc(loginWords, func(w string) bool { return strings.Contains(upper, w) }) && secret().MatchString(c.Value)
}

var loginWords = slices.Concat(logins, []string{"IDENTIFIED", "SHELL", "PASSW", "PWD"})

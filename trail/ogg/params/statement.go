package params

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

// Canonical is the same for clauses that differ only in their blanks, and in case outside strings.
func (c Clause) Canonical() string { return c.Keyword + canonical(c.Value) }

func canonical(value string) string {
	var b strings.Builder
	var quote rune
	for _, r := range value {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'', r == '"':
			quote = r
		case r == ' ', r == '\n':
			continue
		default:
			r = unicode.ToUpper(r)
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Range is the Number-th of Of parts of a table's rows. The zero value is all rows.
type Range struct {
	Number, Of int
	// Columns is spelt as in a parameter file.
	Columns []string
}

// Clause returns the FILTER that picks the range.
func (r Range) Clause() Clause {
	items := append([]string{fmt.Sprintf("%d, %d", r.Number, r.Of)}, r.Columns...)
	return Clause{"FILTER", "(@RANGE (" + strings.Join(items, ", ") + "))"}
}

// Threads returns the clause that gives a table to one thread of a coordinated Replicat, or to several from the first on.
func Threads(first, count int, columns []string) Clause {
	if count <= 1 {
		return Clause{"THREAD", fmt.Sprintf("(%d)", first)}
	}
	items := append([]string{fmt.Sprintf("%d-%d", first, first+count-1)}, columns...)
	return Clause{"THREADRANGE", "(" + strings.Join(items, ", ") + ")"}
}

// clauseForm says what follows the keyword of a clause.
type clauseForm int

const (
	notAClause clauseForm = iota
	alone
	beforeList
	beforeWord
)

var clauseForms = func() map[string]clauseForm {
	forms := map[string]clauseForm{}
	for form, keywords := range map[clauseForm]string{
		alone: `EXCEPTIONSONLY COORDINATED FETCHBEFOREFILTER INSERTALLRECORDS HANDLECOLLISIONS NOHANDLECOLLISIONS INSERTAPPEND NOINSERTAPPEND
			TRIMSPACES NOTRIMSPACES TRIMVARSPACES NOTRIMVARSPACES MAPINVISIBLECOLUMNS NOMAPINVISIBLECOLUMNS MAPALLCOLUMNS NOMAPALLCOLUMNS`,
		beforeList: `COLMAP KEYCOLS WHERE FILTER TOKENS SQLEXEC THREAD THREADRANGE COLS COLSEXCEPT FETCHCOLS FETCHCOLSEXCEPT FETCHMODCOLS
			FETCHMODCOLSEXCEPT GETBEFORECOLS COMPARECOLS RESOLVECONFLICT REPERROR MAPEXCEPTION EVENTACTIONS COLCHARSET ATTRCHARSET`,
		beforeWord: "TARGET DEF TARGETDEF CHARSET EXITPARAM SQLPREDICATE",
	} {
		for _, keyword := range strings.Fields(keywords) {
			forms[keyword] = form
		}
	}
	return forms
}()

// cutClauses cuts a statement into its name and its clauses, or returns no name.
func cutClauses(value string) (name string, clauses []Clause) {
	words, _ := tokens(value)
	if len(words) == 0 || !isWord(words[0]) {
		return "", nil
	}
	for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
		keyword := strings.ToUpper(rest[0])
		switch form := clauseForms[keyword]; {
		case isComma(keyword):
		case form == alone:
			clauses = append(clauses, Clause{Keyword: keyword})
		case len(rest) == 1:
			return "", nil
		case form == beforeList && isList(rest[1]), form == beforeWord && isWord(rest[1]):
			rest = rest[1:]
			clauses = append(clauses, Clause{keyword, rest[0]})
		default:
			return "", nil
		}
	}
	return words[0], clauses
}

func parseStatement(at Place, keyword, value string) (*Statement, error) {
	name, clauses := cutClauses(value)
	if name == "" {
		return nil, at.Errorf("this %s is not understood: look for a missing ; or parenthesis, or a misspelt clause", keyword)
	}
	s := &Statement{Place: at, Keyword: keyword, Source: parseName(name)}
	if s.Source == nil {
		return nil, nameError(at, keyword)
	}
	for _, clause := range clauses {
		if err := s.add(clause); err != nil {
			return nil, err
		}
	}
	if keyword == "MAP" && s.Target == nil && !s.OnlyEvents {
		return nil, at.Errorf("this MAP has no TARGET")
	}
	return s, nil
}

var ignoringEvent = text.LazyRegexp(`(?i)[(,\s](IGNORE|DISCARD)\b`)

func (s *Statement) add(c Clause) error {
	switch {
	case c.Keyword == "TARGET":
		isSecond := s.Target != nil
		s.Target = parseName(c.Value)
		if s.Target == nil || isSecond {
			return nameError(s.Place, c.Keyword)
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

// maxRanges bounds the ranges of one set.
const maxRanges = 10_000

// setRange reads "FILTER (@RANGE (number, of, column, ...))".
func (s *Statement) setRange(c Clause) error {
	var items []string
	if call := itemsOf(c.Value); len(call) == 2 && strings.EqualFold(call[0], "@RANGE") && isList(call[1]) {
		items = itemsOf(call[1])
	}
	isAlone := c.Keyword == "FILTER" && s.Range.Of == 0
	if !isAlone || len(items) < 2 || slices.ContainsFunc(items, isList) {
		return s.Errorf("its @RANGE is not understood: a statement can have one, in a FILTER of its own, as in FILTER (@RANGE (1, 2, ID))")
	}
	number, _ := strconv.Atoi(items[0]) // 0 if it is no number
	of, _ := strconv.Atoi(items[1])
	if number < 1 || number > of || of > maxRanges {
		return s.Errorf("there is no range %d of %d", number, of)
	}
	s.Range = Range{number, of, items[2:]}
	return nil
}

// Has reports whether the statement has a clause with one of those keywords.
func (s *Statement) Has(keywords ...string) bool {
	return slices.ContainsFunc(s.Clauses, func(c Clause) bool { return slices.Contains(keywords, c.Keyword) })
}

// KeyColumns returns the columns of KEYCOLS, as a database that ignores case stores them.
func (s *Statement) KeyColumns() (columns []string) {
	for _, item := range s.items("KEYCOLS") {
		columns = append(columns, parseName(item).Key())
	}
	return columns
}

// RangeColumns returns the columns by which @RANGE or THREADRANGE divides the rows, as written, and
// whether either does. With no columns they go by the key.
func (s *Statement) RangeColumns() (columns []string, divides bool) {
	if s.Range.Of > 1 {
		return s.Range.Columns, true
	}
	for _, item := range s.items("THREADRANGE") {
		if strings.Trim(item, "0123456789-") != "" { // not the threads, such as 1-4
			columns = append(columns, item)
		}
	}
	return columns, s.Has("THREADRANGE")
}

// items returns what stands in the parentheses of a clause.
func (s *Statement) items(keyword string) (items []string) {
	for _, c := range s.Clauses {
		if c.Keyword == keyword {
			items = append(items, itemsOf(c.Value)...)
		}
	}
	return items
}

// IsUnder reports whether a switch is in force for the statement.
func (s *Statement) IsUnder(word string) bool {
	return slices.ContainsFunc(s.Switches, func(on Switch) bool { return on.Set == word })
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
		if mayHoldLogin(c.Value) || !utf8.ValidString(c.Value) || strings.ContainsFunc(c.Value, isControl) {
			return "", s.Errorf("its %s cannot be printed: it seems to hold a password, or has control characters, or is not in UTF-8", c.Keyword)
		}
		b.WriteString(", " + c.String())
	}
	return b.String() + ";", nil
}

func isControl(r rune) bool { return r != '\n' && r != '\t' && text.IsControl(r) }

func mayHoldLogin(value string) bool {
	// The search for plain words spares most clauses the slow regular expression.
	upper := strings.ToUpper(value)
	return slices.ContainsFunc(loginWords, func(w string) bool { return strings.Contains(upper, w) }) && secret().MatchString(value)
}

var loginWords = slices.Concat(logins, []string{"IDENTIFIED", "SHELL", "PASSW", "PWD"})

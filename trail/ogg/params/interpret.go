package params

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/tablename"

	"github.com/agnivade/levenshtein"

	"logdump/trail/text"
)

// interpreter builds a File from one parameter after another.
type interpreter struct {
	file   *File
	parser statementParser
	// What holds for the statements that follow.
	catalog  tablename.Name
	switches []Switch
	colmatch Switch
}

func newInterpreter(path string) *interpreter {
	return &interpreter{file: &File{Paths: []string{path}}, parser: statementParser{accepted: map[string]bool{}}}
}

func (in *interpreter) interpret(at Place, keyword, value string) error {
	f := in.file
	switch keyword {
	case "MAP", "TABLE", "SEQUENCE":
		return in.statement(at, keyword, value)
	case "MAPEXCLUDE", "TABLEEXCLUDE", "SCHEMAEXCLUDE", "CATALOGEXCLUDE":
		return in.exclusion(at, keyword, value)
	case "DDL":
		return f.DDL.read(at, value)
	case "COLMATCH":
		return in.columnRule(at, value)
	case string(ogg.Replicat), string(ogg.Extract):
		if variable().MatchString(value) {
			return nameError(at, keyword, value)
		} else if f.Group != "" || !ogg.IsGroupName(value) {
			return at.Errorf("a file must name one group, once, on a line of its own")
		}
		f.Group = strings.ToUpper(value)
		return in.onlyIn(ogg.Kind(keyword), at, keyword)
	case "SOURCECATALOG":
		if in.catalog = parseName(value); in.catalog == nil {
			return nameError(at, keyword, value)
		} else if len(in.catalog) != 1 {
			return at.Errorf("SOURCECATALOG takes one name")
		}
		return nil
	case "EXTTRAIL", "RMTTRAIL", "EXTFILE", "RMTFILE":
		f.Trails++
	case "DEFSFILE":
		f.purpose = forDefgen
	case "SPECIALRUN", "SOURCEISTABLE", "SOURCEISFILE", "RMTTASK":
		f.purpose = forInitialLoad
	}
	if s, ok := switches[keyword]; ok {
		if value != "" {
			return at.Errorf("what follows %s on its line is not understood", keyword)
		}
		in.setSwitch(s, keyword == s.Set)
		return nil
	}
	return in.other(at, keyword, value)
}

// other takes a parameter that maps nothing.
func (in *interpreter) other(at Place, keyword, value string) error {
	changesRows := slices.Contains(rowSettings, keyword)
	switch {
	case holdsStatement(value):
		return at.Errorf("this parameter seems to hold a statement: look for a misspelt MAP, or for a stray & or ;")
	case changesRows || slices.Contains(otherSettings, keyword):
		value = strings.ToUpper(strings.Join(strings.FieldsFunc(value, isSeparator), ""))
		in.file.Settings = append(in.file.Settings, Setting{at, keyword, changesRows, value})
	case slices.Contains(harmless, keyword):
	case clauseKinds[keyword] != 0 && keyword != "CHARSET":
		return at.Errorf("%s stands outside a statement: look for a stray ; before it", keyword)
	case keyword == "MACROCHAR", keyword == "EXCLUDEWILDCARDOBJECTSONLY":
		return at.Errorf("%s changes how the mapping is read, and cannot be followed", keyword)
	case !isPrintable(keyword):
		return at.Errorf("the line starts with a control character, such as a terminal's colour code, or with text that is not UTF-8")
	case suspectKeyword().MatchString(keyword), restOfName().MatchString(value), isMisspeltStatement(keyword, value):
		return at.Errorf("this parameter is not known, and may bear on mapping")
	}
	return nil
}

func isSeparator(r rune) bool { return r == ' ' || r == '\n' || r == ',' }

// isMisspeltStatement recognises "TABEL HR.EMP" and the like, which have no TARGET to give them away.
func isMisspeltStatement(keyword, value string) bool {
	return strings.Contains(value, ".") && slices.ContainsFunc([]string{"MAP", "TABLE", "SEQUENCE", "MAPEXCLUDE", "TABLEEXCLUDE"},
		func(known string) bool { return len(keyword) < 16 && levenshtein.ComputeDistance(keyword, known) <= 2 })
}

func (in *interpreter) onlyIn(kind ogg.Kind, at Place, keyword string) error {
	if in.file.Kind = cmp.Or(in.file.Kind, kind); in.file.Kind != kind {
		return at.Errorf("%s is not understood in a file for %s", keyword, in.file.Kind)
	}
	return nil
}

// setSwitch replaces the list, which earlier statements share.
func (in *interpreter) setSwitch(s Switch, on bool) {
	in.switches = slices.DeleteFunc(slices.Clone(in.switches), func(other Switch) bool { return other.Reset == s.Reset })
	if on {
		in.switches = append(in.switches, s)
		slices.SortFunc(in.switches, func(a, b Switch) int { return cmp.Compare(a.Set, b.Set) })
	}
}

var columnRule = text.LazyRegexp(`(?i)^(NAMES\s+[^\s=]+\s*=\s*\S+|(PREFIX|SUFFIX)\s+\S+|RESET)$`)

// columnRule takes a COLMATCH. The rules add up until RESET, and count as one switch.
func (in *interpreter) columnRule(at Place, rule string) error {
	switch {
	case !columnRule().MatchString(rule) || !isPrintable(rule):
		return at.Errorf("COLMATCH takes NAMES a = b, PREFIX, SUFFIX or RESET")
	case len(in.colmatch.Set) > 64<<10:
		return at.Errorf("the COLMATCH rules pass the limit of 64 kB")
	case strings.EqualFold(rule, "RESET"):
		in.colmatch.Set = ""
	default:
		in.colmatch = Switch{strings.TrimSpace(in.colmatch.Set + "\nCOLMATCH " + rule), "COLMATCH RESET"}
	}
	in.setSwitch(in.colmatch, in.colmatch.Set != "")
	return nil
}

func (in *interpreter) inCatalog(name tablename.Name) tablename.Name {
	if len(name) == 2 && in.catalog != nil {
		return slices.Concat(in.catalog, name)
	}
	return name
}

func (in *interpreter) statement(at Place, keyword, value string) error {
	s, err := in.parser.parse(at, keyword, value)
	if err != nil {
		return err
	}
	f := in.file
	s.Number, s.Source, s.Trail, s.Switches = len(f.Statements), in.inCatalog(s.Source), f.Trails, in.switches
	f.Statements = append(f.Statements, s)
	f.statements.Add(s.Source, s)
	switch {
	case keyword == "MAP":
		return in.onlyIn(ogg.Replicat, at, keyword)
	case s.Has("EVENTACTIONS") && f.Kind != ogg.Extract: // a Replicat takes such a TABLE too
		s.OnlyEvents = true
		return nil
	}
	return in.onlyIn(ogg.Extract, at, keyword)
}

func (in *interpreter) exclusion(at Place, keyword, value string) (err error) {
	if cut := len(value) - len(" NORENAME"); cut > 0 && strings.EqualFold(value[cut:], " NORENAME") {
		value = value[:cut]
	}
	name, all := parseName(strings.TrimRight(value, ", ")), tablename.Part{Text: "*"}
	switch {
	case name == nil:
		return nameError(at, keyword, value)
	case keyword == "MAPEXCLUDE":
		err = in.onlyIn(ogg.Replicat, at, keyword)
	case keyword == "TABLEEXCLUDE":
		err = in.onlyIn(ogg.Extract, at, keyword)
	case keyword == "SCHEMAEXCLUDE" && (len(name) == 1 || len(name) == 2):
		name = append(name, all)
	case keyword == "CATALOGEXCLUDE" && len(name) == 1:
		name = append(name, all, all)
	default:
		return at.Errorf("%s takes one name", keyword)
	}
	f := in.file
	e := &Exclusion{at, in.inCatalog(name), f.Trails}
	f.exclusions.Add(e.Tables, e)
	f.Exclusions = append(f.Exclusions, e)
	return err
}

func (in *interpreter) finish() error {
	f := in.file
	if len(f.Statements) == 0 {
		f.purpose = cmp.Or(f.purpose, forNothing)
		return nil
	}
	base := filepath.Base(f.Paths[0])
	f.Group = cmp.Or(f.Group, strings.ToUpper(strings.TrimSuffix(base, filepath.Ext(base))))
	if !ogg.IsGroupName(f.Group) {
		return fmt.Errorf("%s: no REPLICAT or EXTRACT line names its group, and the file's name is not that of a group", f.Paths[0])
	}
	f.Kind = cmp.Or(f.Kind, ogg.Replicat)
	if !f.DDL.Given() && f.Kind == ogg.Replicat {
		f.DDL.includeAll()
	}
	return nil
}

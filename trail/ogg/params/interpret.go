package params

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"logdump/trail/ogg"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// interpreter builds a File from one parameter after another.
type interpreter struct {
	file *File
	// afterPassword says that the last setting held a password.
	afterPassword bool

	// What holds for the statements that follow.
	catalog  tablename.Name
	switches []Switch
}

func read(ctx context.Context, path string) *File {
	f := &File{}
	in := &interpreter{file: f}
	f.Paths, f.err = readParameters(ctx, path, in.interpret)
	if f.err == nil {
		f.err = f.finish()
	}
	f.readGlobals(ctx)
	return f
}

func (in *interpreter) interpret(at Place, keyword, value string) error {
	switch keyword {
	case "MAP", "TABLE", "SEQUENCE":
		return in.statement(at, keyword, value)
	case "MAPEXCLUDE", "TABLEEXCLUDE", "SCHEMAEXCLUDE", "CATALOGEXCLUDE":
		return in.exclusion(at, keyword, value)
	case "DDL":
		return in.file.DDL.read(at, value)
	case "COLMATCH", "REPERROR":
		return in.rule(at, keyword, value)
	case string(ogg.Replicat), string(ogg.Extract):
		return in.group(at, keyword, value)
	case "SOURCECATALOG":
		in.catalog = parseName(value)
		if len(in.catalog) != 1 {
			return nameError(at, keyword)
		}
		return nil
	}
	if s, ok := switches[keyword]; ok {
		if value != "" {
			return at.Errorf("what follows %s on its line is not understood", keyword)
		}
		in.setSwitch(s, keyword == s.Set)
		return nil
	}
	return in.setting(at, keyword, value)
}

func (in *interpreter) group(at Place, keyword, name string) error {
	if in.file.Group != "" || !ogg.IsGroupName(name) {
		return at.Errorf("a file must name one group, once, on a line of its own, and not by a variable")
	}
	in.file.Group = strings.ToUpper(name)
	return in.onlyIn(ogg.Kind(keyword), at, keyword)
}

// onlyIn takes note of a parameter that only one kind of group can have.
func (in *interpreter) onlyIn(kind ogg.Kind, at Place, keyword string) error {
	if in.file.Kind == "" {
		in.file.Kind = kind
	}
	if in.file.Kind != kind {
		return at.Errorf("%s is not understood in a file for %s", keyword, in.file.Kind)
	}
	return nil
}

func (in *interpreter) inCatalog(name tablename.Name) tablename.Name {
	if len(name) == 2 && in.catalog != nil {
		return slices.Concat(in.catalog, name)
	}
	return name
}

func (in *interpreter) statement(at Place, keyword, value string) error {
	s, err := parseStatement(at, keyword, value)
	if err != nil {
		return err
	}
	f := in.file
	s.Number = len(f.Statements)
	s.Source = in.inCatalog(s.Source)
	s.Trail = f.Trails
	s.Switches = in.switches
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

var exclusionEnd = text.LazyRegexp(`(?i)[, ]*( NORENAME)?$`)

func (in *interpreter) exclusion(at Place, keyword, value string) (err error) {
	name := parseName(exclusionEnd().ReplaceAllString(value, ""))
	all := tablename.Part{Text: "*"}
	switch {
	case name == nil:
		return nameError(at, keyword)
	case keyword == "MAPEXCLUDE":
		err = in.onlyIn(ogg.Replicat, at, keyword)
	case keyword == "TABLEEXCLUDE":
		err = in.onlyIn(ogg.Extract, at, keyword)
	case keyword == "SCHEMAEXCLUDE" && len(name) <= 2:
		name = append(name, all)
	case keyword == "CATALOGEXCLUDE" && len(name) == 1:
		name = append(name, all, all)
	default:
		return nameError(at, keyword)
	}
	f := in.file
	e := &Exclusion{Place: at, Tables: in.inCatalog(name), Trail: f.Trails}
	f.Exclusions = append(f.Exclusions, e)
	f.exclusions.Add(e.Tables, e)
	return err
}

// setSwitch makes a new list, as earlier statements share the old one.
func (in *interpreter) setSwitch(s Switch, on bool) {
	in.switches = slices.DeleteFunc(slices.Clone(in.switches), func(other Switch) bool { return other.Reset == s.Reset })
	if on {
		in.switches = append(in.switches, s)
		slices.SortFunc(in.switches, func(a, b Switch) int { return cmp.Compare(a.Set, b.Set) })
	}
}

var ruleForm = text.LazyRegexp(`(?i)^(COLMATCH (NAMES [^\s=]+ ?= ?\S+|(PREFIX|SUFFIX) \S+)|REPERROR [^.]+)$`)

const (
	maxRules      = 500 // of one kind, in force together
	maxRuleLength = 300
)

// rule takes a COLMATCH or a REPERROR. The rules of each add up until RESET, and count as one switch.
func (in *interpreter) rule(at Place, keyword, value string) error {
	s := Switch{Reset: keyword + " RESET"}
	words := strings.Fields(value)
	rule := keyword + " " + strings.Join(words, " ")
	if strings.EqualFold(rule, s.Reset) {
		in.setSwitch(s, false)
		return nil
	}
	if !ruleForm().MatchString(rule) || !isSafeToPrint(words) || len(rule) > maxRuleLength {
		return at.Errorf("what follows %s on its line is not understood", keyword)
	}
	var rules []string
	if i := slices.IndexFunc(in.switches, func(other Switch) bool { return other.Reset == s.Reset }); i >= 0 {
		rules = strings.Split(in.switches[i].Set, "\n")
	}
	// A rule that comes again overrules what came between.
	rules = slices.DeleteFunc(rules, func(earlier string) bool { return earlier == rule })
	if len(rules) == maxRules {
		return at.Errorf("more than %d %s rules are in force", maxRules, keyword)
	}
	s.Set = strings.Join(append(rules, rule), "\n")
	in.setSwitch(s, true)
	return nil
}

var loaderName = text.LazyRegexp(`(?i)\bGROUP\s+([\w$#-]+)`)

// setting takes any other parameter.
func (in *interpreter) setting(at Place, keyword, value string) error {
	f := in.file
	s := newSetting(at, keyword, value, in.afterPassword)
	s.statementsBefore = len(f.Statements)
	f.Settings = append(f.Settings, s)
	in.afterPassword = strings.Contains(keyword+s.value, "PASSWORD")

	switch keyword {
	case "EXTTRAIL", "RMTTRAIL", "EXTFILE", "RMTFILE":
		f.Trails++
	case "DEFSFILE":
		f.LeftOut = "for DEFGEN"
	case "SPECIALRUN", "SOURCEISTABLE", "SOURCEISFILE", "RMTTASK":
		f.LeftOut = forInitialLoad
		if name := loaderName().FindStringSubmatch(value); name != nil {
			f.loaders = append(f.loaders, strings.ToUpper(name[1]))
		}
	}
	return checkMapsNothing(s, keyword, value)
}

var (
	statementText  = text.LazyRegexp(`(?i)(^|[\s,])(TARGET\s+\S+\.|(MAP|TABLE|SEQUENCE|MAPEXCLUDE|TABLEEXCLUDE)\s+\S+\.\S+\s*(,|$))`)
	quotedText     = text.LazyRegexp(`'[^'\n]*'|"[^"\n]*"`)
	mappingKeyword = text.LazyRegexp(`^(NO)?(MAP|TABLE|SEQUENCE|MACRO)|EXCLUDE|INCLUDE|CATALOG|^[^A-Z_]`)
	// restOfName finds a line that starts with a table, as after a stray semicolon.
	restOfName = text.LazyRegexp(`^\.[\w"*]`)
)

// checkMapsNothing refuses a parameter that may change which tables the file maps.
func checkMapsNothing(s Setting, keyword, value string) error {
	isStray := clauseForms[keyword] != notAClause || restOfName().MatchString(value) || !isPrintable(keyword)
	seemsToMap := isStray || mappingKeyword().MatchString(keyword) || isMisspeltStatement(keyword, value)
	if holdsStatement(value) || !s.Known && seemsToMap {
		return s.Errorf("this parameter cannot be followed, and may bear on mapping: look for a misspelt keyword, or a stray &, ; or control character")
	}
	return nil
}

// holdsStatement finds a statement in the line of another parameter, as after a stray & or a misspelt MAP.
func holdsStatement(value string) bool {
	return statementText().MatchString(quotedText().ReplaceAllString(value, "x"))
}

// isMisspeltStatement recognises "TABEL HR.EMP" and the like, which have no TARGET to give them away.
func isMisspeltStatement(keyword, value string) bool {
	const longest = 15 // no longer word is near any of the keywords
	if !strings.Contains(value, ".") || len(keyword) > longest {
		return false
	}
	isNear := func(known string) bool { return levenshtein.ComputeDistance(keyword, known) <= 2 }
	return slices.ContainsFunc([]string{"TABLE", "SEQUENCE", "MAPEXCLUDE", "TABLEEXCLUDE"}, isNear)
}

// finish fills in what the file has not said.
func (f *File) finish() error {
	if len(f.Statements) == 0 && f.LeftOut == "" {
		f.LeftOut = "with no MAP, TABLE or SEQUENCE statement"
	}
	if f.LeftOut != "" {
		return nil
	}
	if f.Group == "" {
		base := filepath.Base(f.Paths[0])
		f.Group = strings.ToUpper(strings.TrimSuffix(base, filepath.Ext(base)))
	}
	if !ogg.IsGroupName(f.Group) {
		return fmt.Errorf("%s: no REPLICAT or EXTRACT line names its group, and the file's name is not that of a group", f.Paths[0])
	}
	f.Kind = cmp.Or(f.Kind, ogg.Replicat)
	if !f.DDL.Given() && f.Kind == ogg.Replicat {
		f.DDL.include(nil)
	}
	return nil
}

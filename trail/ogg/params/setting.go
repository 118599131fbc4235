package params

import (
	"slices"
	"strings"

	"logdump/trail/text"
)

// Switch is a parameter that holds for the statements after it, and can go with them to another file.
type Switch struct {
	// Set turns it on, and Reset brings back the default. For COLMATCH and REPERROR, Set has a line for each rule.
	Set, Reset string
}

// switches finds a switch by either of its words.
var switches = func() map[string]Switch {
	all := []Switch{{"NOTRIMSPACES", "TRIMSPACES"}, {"NOCOMPRESSUPDATES", "COMPRESSUPDATES"}, {"NOCOMPRESSDELETES", "COMPRESSDELETES"}}
	for what := range strings.FieldsSeq("INSERTS UPDATES DELETES UPDATEAFTERS APPLOPS") {
		all = append(all, Switch{"IGNORE" + what, "GET" + what})
	}
	for what := range strings.FieldsSeq("UPDATEBEFORES TRUNCATES REPLICATES") {
		all = append(all, Switch{"GET" + what, "IGNORE" + what})
	}
	for word := range strings.FieldsSeq(`INSERTUPDATES INSERTDELETES UPDATEDELETES UPDATEINSERTS INSERTALLRECORDS INSERTMISSINGUPDATES
		INSERTAPPEND HANDLECOLLISIONS ALLOWNOOPUPDATES APPLYNOOPUPDATES ALLOWDUPTARGETMAP OVERRIDEDUPS FILTERDUPS TRIMVARSPACES
		SPACESTONULL MAPINVISIBLECOLUMNS PASSTHRU`) {
		all = append(all, Switch{word, "NO" + word})
	}
	byWord := map[string]Switch{}
	for _, s := range all {
		byWord[s.Set] = s
		byWord[s.Reset] = s
	}
	return byWord
}()

// Setting is a parameter that stays in its file when a statement leaves.
type Setting struct {
	Place
	// Name is its keyword, with the variable of a SETENV. It is "" for a word that may be the rest of a password.
	Name string
	Traits

	keyword, value   string // for comparing only
	statementsBefore int
}

// String keeps the value out of every message.
func (s Setting) String() string {
	if s.Name == "" {
		return "the parameter at " + s.Place.String()
	}
	return s.Name + " at " + s.Place.String()
}

// Traits is what is known of a parameter. The zero value is that of an unknown one, and the most careful:
// it may hold only for the statements after it, may change what they do, and may not suit a second group.
type Traits struct {
	Known bool
	// WholeFile says that it holds for every statement, wherever it stands.
	WholeFile bool
	// Harmless says that a statement does the same with it and without.
	Harmless bool
	// OneGroup says that a second group must not copy it unchanged, as with the name of a file to write.
	OneGroup bool
}

const loginKeywords = "USERID USERIDALIAS SOURCEDB TARGETDB PASSWORD"

var knownSettings = func() map[string]Traits {
	known := map[string]Traits{}
	add := func(traits Traits, keywords string) {
		traits.Known = true
		for keyword := range strings.FieldsSeq(keywords) {
			known[keyword] = traits
		}
	}
	// These tune a group, or say what it reports.
	add(Traits{WholeFile: true, Harmless: true}, `APPLY_PARALLELISM BATCHSQL BR CACHEMGR CHECKPOINTSECS CHUNK_SIZE COMMENT
		DISCARDROLLOVER DYNAMICRESOLUTION NODYNAMICRESOLUTION EOFDELAY EOFDELAYCSECS FLUSHCSECS FLUSHSECS FUNCTIONSTACKSIZE GETENV
		GROUPTRANSOPS LOOK_AHEAD_TRANSACTIONS MAP_PARALLELISM MAX_APPLY_PARALLELISM MIN_APPLY_PARALLELISM MAXDISCARDRECS
		MAXSQLSTATEMENTS NODISCARDFILE NUMFILES ALLOCFILES REPORT REPORTCOUNT REPORTROLLOVER RETRYDELAY STATOPTIONS WARNLONGTRANS WARNRATE`)
	add(Traits{WholeFile: true, Harmless: true, OneGroup: true}, "DISCARDFILE TRACE TRACE2")
	add(Traits{Harmless: true, OneGroup: true}, "EXTTRAIL RMTTRAIL EXTFILE RMTFILE")
	add(Traits{WholeFile: true, OneGroup: true}, "SQLEXEC CUSEREXIT VAM")
	add(Traits{WholeFile: true}, loginKeywords+` SETENV ASSUMETARGETDEFS SOURCEDEFS TARGETDEFS CHARSET DBOPTIONS DDLOPTIONS DDLERROR DDLSUBST
		TRANLOGOPTIONS THREADOPTIONS MAXTRANSOPS`)
	add(Traits{}, `CHARMAP SOURCECHARSET SOURCETIMEZONE PRESERVETARGETTIMEZONE REPLACEBADCHAR REPLACEBADNUM NOCHARSETCONVERSION
		EXCLUDETAG INCLUDETAG EXCLUDEHIDDENCOLUMNS MAPALLCOLUMNS NOMAPALLCOLUMNS NAMEMATCHEXACT NAMEMATCHIGNORECASE NAMEMATCHNOWARNING
		USEDATEPREFIX USETIMEPREFIX USETIMESTAMPPREFIX FETCHOPTIONS UPDATERECORDFORMAT LOGALLSUPCOLS NOLOGALLSUPCOLS
		ENCRYPTTRAIL NOENCRYPTTRAIL DECRYPTTRAIL RMTHOST WILDCARDRESOLVE`)
	return known
}()

var logins = strings.Fields(loginKeywords)

func isLogin(keyword string) bool { return slices.Contains(logins, keyword) }

var (
	plainKeyword        = text.LazyRegexp(`^[A-Z_]{1,40}$`)
	environmentVariable = text.LazyRegexp(`^\(?\s*(\w{1,40})\s*=`)
)

// newSetting makes a Setting. After a line with a password, an unknown word may be the rest of it.
func newSetting(at Place, keyword, value string, afterPassword bool) Setting {
	s := Setting{Place: at, Traits: knownSettings[keyword], keyword: keyword, value: canonical(value)}
	if s.Known || plainKeyword().MatchString(keyword) && !afterPassword {
		s.Name = keyword
	}
	switch keyword {
	case "SETENV":
		s.value = strings.Join(strings.Fields(value), "") // case counts, also outside quotes
		if variable := environmentVariable().FindStringSubmatch(value); variable != nil {
			s.Name += " (" + variable[1] + ")"
			s.keyword = s.Name
		}
	case "TARGETDB":
		// A Java handler's properties name the files or topics that it writes.
		s.OneGroup = strings.HasPrefix(s.value, "LIBFILE")
	}
	return s
}

// Has reports whether the file has a setting with one of those keywords.
func (f *File) Has(keywords ...string) bool {
	return slices.ContainsFunc(f.Settings, func(s Setting) bool { return slices.Contains(keywords, s.keyword) })
}

// Source is what an Extract reads. ADD EXTRACT sets that, so its file need not tell.
type Source int

// The sources. An Extract that reads a trail is a pump.
const (
	FromEither Source = iota
	FromLog
	FromTrail
)

// Source goes by the parameters that only a pump can have, or only a reader of a database's log.
func (f *File) Source() Source {
	switch {
	case slices.ContainsFunc(f.Statements, func(s *Statement) bool { return s.IsUnder("PASSTHRU") }):
		return FromTrail
	case f.Has("TRANLOGOPTIONS", "LOGALLSUPCOLS", "VAM"):
		return FromLog
	}
	return FromEither
}

// Between returns the first setting that may hold for some of the file's statements and not for others, or nil.
func (f *File) Between() *Setting {
	for i, s := range f.Settings {
		if !s.WholeFile && s.statementsBefore > 0 && s.statementsBefore < len(f.Statements) {
			return &f.Settings[i]
		}
	}
	return nil
}

// Differences returns the settings, one for each keyword, in which two files differ and which are not known to be harmless.
func Differences(a, b *File) []Setting {
	inA, inB := a.settingValues(), b.settingValues()
	var differences []Setting
	for _, s := range slices.Concat(a.Settings, b.Settings) {
		if !slices.Equal(inA[s.keyword], inB[s.keyword]) {
			differences = append(differences, s)
			delete(inA, s.keyword)
			delete(inB, s.keyword)
		}
	}
	return differences
}

// settingValues lists each keyword's values in order, as a later one may overrule an earlier.
func (f *File) settingValues() map[string][]string {
	values := map[string][]string{}
	for _, s := range f.Settings {
		if s.Harmless {
			continue
		}
		if !s.WholeFile && s.statementsBefore > 0 {
			s.value = "after statements: " + s.value
		}
		values[s.keyword] = append(values[s.keyword], s.value)
	}
	return values
}

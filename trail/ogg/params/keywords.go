package params

import (
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/text"
)

// Switch is a parameter that holds for the statements after it, and is not at its default.
type Switch struct {
	// Set turns it on, and Reset brings back the default.
	Set, Reset string
}

// switches finds a switch by either of its words.
var switches = func() map[string]Switch {
	all := []Switch{{"NOTRIMSPACES", "TRIMSPACES"}, {"NOCOMPRESSUPDATES", "COMPRESSUPDATES"}, {"NOCOMPRESSDELETES", "COMPRESSDELETES"}}
	for _, what := range strings.Fields("INSERTS UPDATES DELETES UPDATEAFTERS APPLOPS") {
		all = append(all, Switch{"IGNORE" + what, "GET" + what})
	}
	for _, what := range strings.Fields("UPDATEBEFORES TRUNCATES REPLICATES") {
		all = append(all, Switch{"GET" + what, "IGNORE" + what})
	}
	for _, word := range strings.Fields(`INSERTUPDATES INSERTDELETES UPDATEDELETES UPDATEINSERTS INSERTALLRECORDS INSERTMISSINGUPDATES
		INSERTAPPEND HANDLECOLLISIONS ALLOWNOOPUPDATES APPLYNOOPUPDATES ALLOWDUPTARGETMAP OVERRIDEDUPS FILTERDUPS TRIMVARSPACES
		SPACESTONULL MAPINVISIBLECOLUMNS PASSTHRU`) {
		all = append(all, Switch{word, "NO" + word})
	}
	byWord := map[string]Switch{}
	for _, s := range all {
		byWord[s.Set], byWord[s.Reset] = s, s
	}
	return byWord
}()

// Setting is a parameter that holds for all of a file's tables, so that a table which moves leaves it behind.
type Setting struct {
	Place
	Keyword string
	// ChangesRows says that it decides which rows or values arrive, and not only how.
	ChangesRows bool

	value string // for comparing only: it may hold a password
}

// Same reports whether two settings say the same.
func (s Setting) Same(other Setting) bool {
	return s.Keyword == other.Keyword && s.value == other.value
}

// IsLogin reports whether it says which database the group connects to, or as whom.
func (s Setting) IsLogin() bool { return isLogin(s.Keyword) }

// String keeps the value out of every message.
func (s Setting) String() string { return s.Keyword + " at " + s.Place.String() }

var (
	logins = strings.Fields("USERID USERIDALIAS SOURCEDB TARGETDB PASSWORD")

	rowSettings = strings.Fields(`CHARMAP SOURCECHARSET SOURCETIMEZONE PRESERVETARGETTIMEZONE REPLACEBADCHAR REPLACEBADNUM NOCHARSETCONVERSION
		EXCLUDETAG INCLUDETAG EXCLUDEHIDDENCOLUMNS MAPALLCOLUMNS NOMAPALLCOLUMNS NAMEMATCHEXACT NAMEMATCHIGNORECASE NAMEMATCHNOWARNING
		USEDATEPREFIX USETIMEPREFIX USETIMESTAMPPREFIX CUSEREXIT DDLSUBST`)
	otherSettings = slices.Concat(logins, strings.Fields(`REPERROR SOURCEDEFS TARGETDEFS ASSUMETARGETDEFS DBOPTIONS DDLOPTIONS DDLERROR
		SQLEXEC RMTHOST TRANLOGOPTIONS FETCHOPTIONS UPDATERECORDFORMAT LOGALLSUPCOLS NOLOGALLSUPCOLS`))

	// harmless lists the parameters that look as if they bore on mapping.
	harmless = strings.Fields("COMMENT GETENV MAP_PARALLELISM")

	suspectKeyword = text.LazyRegexp(`^(NO)?(MAP|TABLE|SEQUENCE|GET|IGNORE|INSERT|UPDATE|MACRO)|EXCLUDE|INCLUDE|CATALOG|^[^A-Z_]`)
	statementText  = text.LazyRegexp(`(?i)(^|[\s,])(TARGET\s+\S+\.|(MAP|TABLE|SEQUENCE|MAPEXCLUDE|TABLEEXCLUDE)\s+\S+\.\S+\s*(,|$))`)
	quotedText     = text.LazyRegexp(`'[^'\n]*'|"[^"\n]*"`)
	// restOfName finds a line that starts with a table, as after a stray semicolon.
	restOfName = text.LazyRegexp(`^\.[\w"*]`)
)

// holdsStatement finds a statement in the line of another parameter, as after a stray & or a misspelt MAP.
func holdsStatement(value string) bool {
	return statementText().MatchString(quotedText().ReplaceAllString(value, "x"))
}

func isLogin(keyword string) bool { return slices.Contains(logins, keyword) }

// bearsOnMapping reports whether the parameter's text is read, and not passed over.
func bearsOnMapping(keyword string) bool {
	switch keyword {
	case "MAP", "TABLE", "SEQUENCE", "SOURCECATALOG", "DDL", "COLMATCH", "INCLUDE", "OBEY", string(ogg.Replicat), string(ogg.Extract):
		return true
	}
	return strings.HasSuffix(keyword, "EXCLUDE")
}

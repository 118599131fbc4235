package format

// FieldKind says how a header token's value is stored.
type FieldKind uint8

// The kinds of header value.
const (
	BytesField FieldKind = iota
	NumberField
	TextField
	TimeField
	CSNField
)

const firstHeaderID = 0x30 // groups, and the tokens in each, are numbered from here

type headerToken struct {
	name string
	kind FieldKind
}

var headerGroups = [...]struct {
	name   string
	tokens []headerToken
}{
	{"TrailInfo", []headerToken{
		{"Signature", BytesField}, {"Compatibility", NumberField}, {"Charset", NumberField},
		{"CreationTime", TimeField}, {"URI", TextField}, {"URIHistory", BytesField}, {"Filename", TextField},
		{"MultiPart", NumberField}, {"Seqno", NumberField}, {"FileSize", NumberField}, {"FirstCSN", CSNField},
		{"LastCSN", CSNField}, {"FirstIOTime", TimeField}, {"LastIOTime", TimeField}, {"LOGBSN", CSNField},
		{"BITFLAGS", BytesField},
	}},
	{"MachineInfo", []headerToken{
		{"Sysname", TextField}, {"Nodename", TextField}, {"Release", TextField}, {"Version", TextField},
		{"Hardware", TextField},
	}},
	{"DatabaseInfo", []headerToken{
		{"Vendor", NumberField}, {"Name", TextField}, {"Instance", TextField}, {"Charset", NumberField},
		{"MajorVersion", NumberField}, {"MinorVersion", NumberField}, {"VerString", TextField},
		{"ClientCharset", NumberField}, {"ClientVerString", TextField}, {"ClientNCharset", NumberField},
		{"DbLocale", TextField}, {"DbNCharset", NumberField}, {"DbObjMetadata", BytesField}, {"DbTimeZone", TextField},
	}},
	{"ProducerInfo", []headerToken{
		{"Name", TextField}, {"DataSource", NumberField}, {"MajorVersion", NumberField}, {"MinorVersion", NumberField},
		{"MaintLevel", NumberField}, {"BugFixLevel", NumberField}, {"BuildNumber", NumberField}, {"VerString", TextField},
	}},
	{"ContinunityInfo", []headerToken{{"RecoveryMode", NumberField}}}, // Oracle's spelling
}

// Name returns Oracle's name for the group, or "".
func (g HeaderGroup) Name() string {
	if i := int(g.ID - firstHeaderID); i < len(headerGroups) {
		return headerGroups[i].name
	}
	return ""
}

// Name returns Oracle's name for the token, or "".
func (f HeaderField) Name() string { return f.Key.token().name }

// Kind says how the value is stored.
func (f HeaderField) Kind() FieldKind { return f.Key.token().kind }

func (k HeaderKey) token() headerToken {
	group, token := int(byte(k>>8)-firstHeaderID), int(byte(k)-firstHeaderID)
	if group < len(headerGroups) && token < len(headerGroups[group].tokens) {
		return headerGroups[group].tokens[token]
	}
	return headerToken{}
}

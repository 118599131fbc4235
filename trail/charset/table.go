package charset

// entry is one of GoldenGate's character sets.
type entry struct {
	name string
	// decoder is the IANA name of the set, or of the nearest one that x/text has.
	decoder string
}

// What stands in place of a decoder.
const (
	asciiOnly = "?" // the set is known to extend ASCII
	noDecoder = ""  // bytes that look like ASCII may be something else
)

// known has the sets in runs of consecutive numbers. Those are the numbers of
// Oracle's C header for user exits. From 10000 on, the names are Oracle Database's.
var known = []struct {
	first   int
	entries []entry
}{
	{0, []entry{
		{"UTF-8", "UTF-8"}, {"UTF-16", noDecoder}, {"UTF-16BE", "UTF-16BE"}, // 0
		{"UTF-16LE", "UTF-16LE"}, {"UTF-32", noDecoder}, {"UTF-32BE", noDecoder}, // 3
		{"UTF-32LE", noDecoder}, {"UTF-EBCDIC", noDecoder}, {"CESU-8", "UTF-8"}, // 6
		{"UTF-7", noDecoder}, {"SCSU", noDecoder}, {"BOCU-1", noDecoder}, // 9
	}},
	{1000, []entry{
		{"US-ASCII", "US-ASCII"}, {"windows-1250", "windows-1250"}, {"windows-1251", "windows-1251"}, // 1000
		{"windows-1252", "windows-1252"}, {"windows-1253", "windows-1253"}, {"windows-1254", "windows-1254"}, // 1003
		{"windows-1255", "windows-1255"}, {"windows-1256", "windows-1256"}, {"windows-1257", "windows-1257"}, // 1006
		{"windows-1258", "windows-1258"}, {"windows-874", "windows-874"}, {"IBM437", "IBM437"}, // 1009
		{"CP720", asciiOnly}, {"CP737", asciiOnly}, {"CP775", asciiOnly}, // 1012
		{"IBM850", "IBM850"}, {"CP851", asciiOnly}, {"IBM852", "IBM852"}, // 1015
		{"IBM855", "IBM855"}, {"CP856", asciiOnly}, {"CP857", asciiOnly}, // 1018
		{"IBM00858", "IBM00858"}, {"IBM860", "IBM860"}, {"CP861", asciiOnly}, // 1021
		{"IBM862", "IBM862"}, {"IBM863", "IBM863"}, {"CP864", noDecoder}, // 1024
		{"IBM865", "IBM865"}, {"IBM866", "IBM866"}, {"CP867", asciiOnly}, // 1027
		{"CP868", asciiOnly}, {"CP869", asciiOnly}, {"ISO-8859-1", "ISO-8859-1"}, // 1030
		{"ISO-8859-2", "ISO-8859-2"}, {"ISO-8859-3", "ISO-8859-3"}, {"ISO-8859-4", "ISO-8859-4"}, // 1033
		{"ISO-8859-5", "ISO-8859-5"}, {"ISO-8859-6", "ISO-8859-6"}, {"ISO-8859-7", "ISO-8859-7"}, // 1036
		{"ISO-8859-8", "ISO-8859-8"}, {"ISO-8859-9", "ISO-8859-9"}, {"ISO-8859-10", "ISO-8859-10"}, // 1039
		{"ISO-8859-11", "windows-874"}, {"ISO-8859-13", "ISO-8859-13"}, {"ISO-8859-14", "ISO-8859-14"}, // 1042
		{"ISO-8859-15", "ISO-8859-15"}, {"ISO-8859-16", "ISO-8859-16"}, {"IBM037", "IBM037"}, // 1045
		{"IBM01140", "IBM01140"}, {"EBCDIC-273", noDecoder}, {"EBCDIC-1141", noDecoder}, // 1048
		{"EBCDIC-277", noDecoder}, {"EBCDIC-1142", noDecoder}, {"EBCDIC-278", noDecoder}, // 1051
		{"EBCDIC-1143", noDecoder}, {"EBCDIC-280", noDecoder}, {"EBCDIC-1144", noDecoder}, // 1054
		{"EBCDIC-284", noDecoder}, {"EBCDIC-1145", noDecoder}, {"EBCDIC-285", noDecoder}, // 1057
		{"EBCDIC-1146", noDecoder}, {"EBCDIC-290", noDecoder}, {"EBCDIC-297", noDecoder}, // 1060
		{"EBCDIC-1147", noDecoder}, {"EBCDIC-420", noDecoder}, {"EBCDIC-424", noDecoder}, // 1063
		{"EBCDIC-500", noDecoder}, {"EBCDIC-1148", noDecoder}, {"EBCDIC-870", noDecoder}, // 1066
		{"EBCDIC-871", noDecoder}, {"EBCDIC-918", noDecoder}, {"EBCDIC-1149", noDecoder}, // 1069
		{"IBM1047", "IBM1047"}, {"EBCDIC-803", noDecoder}, {"EBCDIC-875", noDecoder}, // 1072
		{"EBCDIC-924", noDecoder}, {"EBCDIC-1153", noDecoder}, {"EBCDIC-1122", noDecoder}, // 1075
		{"EBCDIC-1157", noDecoder}, {"EBCDIC-1112", noDecoder}, {"EBCDIC-1156", noDecoder}, // 1078
		{"EBCDIC-4899", noDecoder}, {"EBCDIC-12712", noDecoder}, {"EBCDIC-1097", noDecoder}, // 1081
		{"EBCDIC-1018", noDecoder}, {"EBCDIC-1132", noDecoder}, {"EBCDIC-1137", noDecoder}, // 1084
		{"EBCDIC-1025", noDecoder}, {"EBCDIC-1154", noDecoder}, {"EBCDIC-1026", noDecoder}, // 1087
		{"EBCDIC-1155", noDecoder}, {"EBCDIC-1123", noDecoder}, {"EBCDIC-1158", noDecoder}, // 1090
		{"EBCDIC-838", noDecoder}, {"EBCDIC-1160", noDecoder}, {"EBCDIC-1130", noDecoder}, // 1093
		{"EBCDIC-1164", noDecoder}, {"EBCDIC-4517", noDecoder}, {"EBCDIC-4971", noDecoder}, // 1096
		{"EBCDIC-9067", noDecoder}, {"EBCDIC-16804", noDecoder}, {"KOI8-R", "KOI8-R"}, // 1099
		{"KOI8-U", "KOI8-U"}, {"EUC-TH", "windows-874"}, {"IBM1162", "windows-874"}, // 1102
		{"DECMCS", asciiOnly}, {"HP-ROMAN8", asciiOnly}, {"IBM901", asciiOnly}, // 1105
		{"IBM902", asciiOnly}, {"IBM916", asciiOnly}, {"IBM922", asciiOnly}, // 1108
		{"IBM1006", asciiOnly}, {"IBM1098", asciiOnly}, {"IBM1124", asciiOnly}, // 1111
		{"IBM1125", asciiOnly}, {"IBM1129", asciiOnly}, {"IBM1131", asciiOnly}, // 1114
		{"IBM1133", asciiOnly}, {"IBM4909", asciiOnly}, {"JISX201", noDecoder}, // 1117
		{"KOI8RU", asciiOnly}, {"IBM1046", asciiOnly}, {"IBM274", noDecoder}, // 1120
		{"IBM425", noDecoder}, {"IBM5233", noDecoder}, // 1123
	}},
	{5000, []entry{
		{"windows-932", "Shift_JIS"}, {"windows-936", "GBK"}, {"IBM942", noDecoder}, // 5000
		{"windows-949", "EUC-KR"}, {"windows-950", "Big5"}, {"EUC-JP", "EUC-JP"}, // 5003
		{"IBM-EUC-JP", "EUC-JP"}, {"EUC-CN", "GBK"}, {"EUC-KR", "EUC-KR"}, // 5006
		{"EUC-TW", asciiOnly}, {"CCSID-930", noDecoder}, {"CCSID-933", noDecoder}, // 5009
		{"CCSID-935", noDecoder}, {"CCSID-937", noDecoder}, {"CCSID-939", noDecoder}, // 5012
		{"CCSID-1364", noDecoder}, {"CCSID-1371", noDecoder}, {"CCSID-1388", noDecoder}, // 5015
		{"CCSID-1390", noDecoder}, {"CCSID-1399", noDecoder}, {"CCSID-5123", noDecoder}, // 5018
		{"CCSID-8482", noDecoder}, {"CCSID-13218", noDecoder}, {"CCSID-16684", noDecoder}, // 5021
		{"Shift_JIS", "Shift_JIS"}, {"GB18030", "GB18030"}, {"GB2312-80", noDecoder}, // 5024
		{"GBK", "GBK"}, {"HZ-GB-2312", "HZ-GB-2312"}, {"CCSID-1381", asciiOnly}, // 5027
		{"Big5", "Big5"}, {"Big5-HKSCS", "Big5"}, {"Big5-HKSCS2001", "Big5"}, // 5030
		{"IBM-BIG5", asciiOnly}, {"CCSID-949", noDecoder}, {"CCSID-949C", noDecoder}, // 5033
		{"IBM-KSC5601", noDecoder}, {"CCSID-1363", noDecoder}, {"CCSID-1350", asciiOnly}, // 5036
		{"IBM-837", noDecoder}, {"EUC-JP-2007", "EUC-JP"}, {"EUC-TW-2014", asciiOnly}, // 5039
	}},
	{10000, []entry{
		{"ar8ados710t", noDecoder}, {"ar8ados710", noDecoder}, {"ar8ados720t", noDecoder}, // 10000
		{"ar8ados720", noDecoder}, {"ar8aptec715t", noDecoder}, {"ar8aptec715", noDecoder}, // 10003
		{"ar8arabicmacs", noDecoder}, {"ar8arabicmact", noDecoder}, {"ar8arabicmac", noDecoder}, // 10006
		{"ar8asmo708plus", noDecoder}, {"ar8asmo8x", noDecoder}, {"ar8ebcdic420s", noDecoder}, // 10009
		{"ar8ebcdicx", noDecoder}, {"ar8hparabic8t", noDecoder}, {"ar8iso8859p6", "ISO-8859-6"}, // 10012
		{"ar8mswin1256", "windows-1256"}, {"ar8mussad768t", noDecoder}, {"ar8mussad768", noDecoder}, // 10015
		{"ar8nafitha711t", noDecoder}, {"ar8nafitha711", noDecoder}, {"ar8nafitha721t", noDecoder}, // 10018
		{"ar8nafitha721", noDecoder}, {"ar8sakhr706", noDecoder}, {"ar8sakhr707t", noDecoder}, // 10021
		{"ar8sakhr707", noDecoder}, {"ar8xbasic", noDecoder}, {"az8iso8859p9e", asciiOnly}, // 10024
		{"bg8mswin", asciiOnly}, {"bg8pc437s", asciiOnly}, {"blt8cp921", asciiOnly}, // 10027
		{"blt8ebcdic1112s", noDecoder}, {"blt8ebcdic1112", noDecoder}, {"blt8iso8859p13", "ISO-8859-13"}, // 10030
		{"blt8mswin1257", "windows-1257"}, {"blt8pc775", asciiOnly}, {"bn8bscii", noDecoder}, // 10033
		{"cdn8pc863", "IBM863"}, {"ce8bs2000", noDecoder}, {"cel8iso8859p14", "ISO-8859-14"}, // 10036
		{"ch7dec", noDecoder}, {"cl8bs2000", noDecoder}, {"cl8ebcdic1025c", noDecoder}, // 10039
		{"cl8ebcdic1025r", noDecoder}, {"cl8ebcdic1025s", noDecoder}, {"cl8ebcdic1025", noDecoder}, // 10042
		{"cl8ebcdic1025x", noDecoder}, {"cl8ebcdic1158r", noDecoder}, {"cl8ebcdic1158", noDecoder}, // 10045
		{"cl8iso8859p5", "ISO-8859-5"}, {"cl8isoir111", asciiOnly}, {"cl8koi8r", "KOI8-R"}, // 10048
		{"cl8koi8u", "KOI8-U"}, {"cl8maccyrillics", asciiOnly}, {"cl8maccyrillic", asciiOnly}, // 10051
		{"cl8mswin1251", "windows-1251"}, {"d7dec", noDecoder}, {"d7siemens9780x", noDecoder}, // 10054
		{"d8bs2000", noDecoder}, {"d8ebcdic1141", noDecoder}, {"d8ebcdic273", noDecoder}, // 10057
		{"dk7siemens9780x", noDecoder}, {"dk8bs2000", noDecoder}, {"dk8ebcdic1142", noDecoder}, // 10060
		{"dk8ebcdic277", noDecoder}, {"e7dec", noDecoder}, {"e7siemens9780x", noDecoder}, // 10063
		{"e8bs2000", noDecoder}, {"ee8bs2000", noDecoder}, {"ee8ebcdic870c", noDecoder}, // 10066
		{"ee8ebcdic870s", noDecoder}, {"ee8ebcdic870", noDecoder}, {"ee8iso8859p2", "ISO-8859-2"}, // 10069
		{"ee8macces", asciiOnly}, {"ee8macce", asciiOnly}, {"ee8maccroatians", asciiOnly}, // 10072
		{"ee8maccroatian", asciiOnly}, {"ee8mswin1250", "windows-1250"}, {"ee8pc852", "IBM852"}, // 10075
		{"eec8euroasci", noDecoder}, {"eec8europa3", noDecoder}, {"el8dec", asciiOnly}, // 10078
		{"el8ebcdic423r", noDecoder}, {"el8ebcdic875r", noDecoder}, {"el8ebcdic875s", noDecoder}, // 10081
		{"el8ebcdic875", noDecoder}, {"el8gcos7", noDecoder}, {"el8iso8859p7", "ISO-8859-7"}, // 10084
		{"el8macgreeks", asciiOnly}, {"el8macgreek", asciiOnly}, {"el8mswin1253", "windows-1253"}, // 10087
		{"el8pc437s", asciiOnly}, {"el8pc737", asciiOnly}, {"el8pc851", asciiOnly}, // 10090
		{"el8pc869", asciiOnly}, {"et8mswin923", asciiOnly}, {"f7dec", noDecoder}, // 10093
		{"f7siemens9780x", noDecoder}, {"f8bs2000", noDecoder}, {"f8ebcdic1147", noDecoder}, // 10096
		{"f8ebcdic297", noDecoder}, {"hu8abmod", noDecoder}, {"hu8cwi2", noDecoder}, // 10099
		{"i7dec", noDecoder}, {"i7siemens9780x", noDecoder}, {"i8ebcdic1144", noDecoder}, // 10102
		{"i8ebcdic280", noDecoder}, {"in8iscii", asciiOnly}, {"is8macicelandics", asciiOnly}, // 10105
		{"is8macicelandic", asciiOnly}, {"is8pc861", asciiOnly}, {"iw7is960", noDecoder}, // 10108
		{"iw8ebcdic1086", noDecoder}, {"iw8ebcdic424s", noDecoder}, {"iw8ebcdic424", noDecoder}, // 10111
		{"iw8iso8859p8", "ISO-8859-8"}, {"iw8machebrews", noDecoder}, {"iw8machebrew", noDecoder}, // 10114
		{"iw8mswin1255", "windows-1255"}, {"iw8pc1507", "IBM862"}, {"ja16dbcs", noDecoder}, // 10117
		{"ja16ebcdic930", noDecoder}, {"ja16euctilde", "EUC-JP"}, {"ja16euc", "EUC-JP"}, // 10120
		{"ja16eucyen", noDecoder}, {"ja16macsjis", noDecoder}, {"ja16sjistilde", "Shift_JIS"}, // 10123
		{"ja16sjis", "Shift_JIS"}, {"ja16sjisyen", noDecoder}, {"ja16vms", asciiOnly}, // 10126
		{"ko16dbcs", noDecoder}, {"ko16ksc5601", "EUC-KR"}, {"ko16ksccs", noDecoder}, // 10129
		{"ko16mswin949", "EUC-KR"}, {"la8iso6937", noDecoder}, {"la8passport", noDecoder}, // 10132
		{"lt8mswin921", asciiOnly}, {"lt8pc772", asciiOnly}, {"lt8pc774", asciiOnly}, // 10135
		{"lv8pc1117", asciiOnly}, {"lv8pc8lr", asciiOnly}, {"lv8rst104090", noDecoder}, // 10138
		{"n7siemens9780x", noDecoder}, {"n8pc865", "IBM865"}, {"ndk7dec", noDecoder}, // 10141
		{"ne8iso8859p10", "ISO-8859-10"}, {"nee8iso8859p4", "ISO-8859-4"}, {"nl7dec", noDecoder}, // 10144
		{"ru8besta", noDecoder}, {"ru8pc855", "IBM855"}, {"ru8pc866", "IBM866"}, // 10147
		{"s7dec", noDecoder}, {"s7siemens9780x", noDecoder}, {"s8bs2000", noDecoder}, // 10150
		{"s8ebcdic1143", noDecoder}, {"s8ebcdic278", noDecoder}, {"se8iso8859p3", "ISO-8859-3"}, // 10153
		{"sf7ascii", noDecoder}, {"sf7dec", noDecoder}, {"th8macthais", asciiOnly}, // 10156
		{"th8macthai", asciiOnly}, {"th8tisascii", "windows-874"}, {"th8tisebcdics", noDecoder}, // 10159
		{"th8tisebcdic", noDecoder}, {"timesten8", noDecoder}, {"tr7dec", noDecoder}, // 10162
		{"tr8dec", asciiOnly}, {"tr8ebcdic1026s", noDecoder}, {"tr8ebcdic1026", noDecoder}, // 10165
		{"tr8macturkishs", asciiOnly}, {"tr8macturkish", asciiOnly}, {"tr8mswin1254", "windows-1254"}, // 10168
		{"tr8pc857", asciiOnly}, {"us7ascii", "US-ASCII"}, {"us8bs2000", noDecoder}, // 10171
		{"us8icl", noDecoder}, {"us8pc437", "IBM437"}, {"vn8mswin1258", "windows-1258"}, // 10174
		{"vn8vn3", noDecoder}, {"we8bs2000e", noDecoder}, {"we8bs2000l5", noDecoder}, // 10177
		{"we8bs2000", noDecoder}, {"we8dec", asciiOnly}, {"we8dg", noDecoder}, // 10180
		{"we8ebcdic1047e", noDecoder}, {"we8ebcdic1047", "IBM1047"}, {"we8ebcdic1140c", noDecoder}, // 10183
		{"we8ebcdic1140", "IBM01140"}, {"we8ebcdic1145", noDecoder}, {"we8ebcdic1146", noDecoder}, // 10186
		{"we8ebcdic1148c", noDecoder}, {"we8ebcdic1148", noDecoder}, {"we8ebcdic284", noDecoder}, // 10189
		{"we8ebcdic285", noDecoder}, {"we8ebcdic37c", noDecoder}, {"we8ebcdic37", "IBM037"}, // 10192
		{"we8ebcdic500c", noDecoder}, {"we8ebcdic500", noDecoder}, {"we8ebcdic871", noDecoder}, // 10195
		{"we8ebcdic924", noDecoder}, {"we8gcos7", noDecoder}, {"we8hp", noDecoder}, // 10198
		{"we8icl", noDecoder}, {"we8iso8859p15", "ISO-8859-15"}, {"we8iso8859p1", "ISO-8859-1"}, // 10201
		{"we8iso8859p9", "ISO-8859-9"}, {"we8isoicluk", noDecoder}, {"we8macroman8s", "macintosh"}, // 10204
		{"we8macroman8", "macintosh"}, {"we8mswin1252", "windows-1252"}, {"we8ncr4970", noDecoder}, // 10207
		{"we8nextstep", asciiOnly}, {"we8pc850", "IBM850"}, {"we8pc858", "IBM00858"}, // 10210
		{"we8pc860", "IBM860"}, {"we8roman8", asciiOnly}, {"yug7ascii", noDecoder}, // 10213
		{"zhs16cgb231280", "GBK"}, {"zhs16dbcs", noDecoder}, {"zhs16gbk", "GBK"}, // 10216
		{"zhs16maccgb231280", noDecoder}, {"zht16big5", "Big5"}, {"zht16ccdc", noDecoder}, // 10219
		{"zht16dbcs", noDecoder}, {"zht16dbt", noDecoder}, {"zht16hkscs31", "Big5"}, // 10222
		{"zht16hkscs", "Big5"}, {"zht16mswin950", "Big5"}, {"zht32euc", asciiOnly}, // 10225
		{"zht32sops", noDecoder}, {"zht32tris", noDecoder}, // 10228
	}},
}

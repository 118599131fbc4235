package commands

import (
	"math"
	"strings"

	"logdump/commands/render"
)

// commandGroups is the table of commands, in the order of HELP and of the reference.
// In a usage, capitals are keywords. The first line is the one that an error shows.
func commandGroups() []group {
	names, usage := strings.Fields, func(lines ...string) []string { return lines }
	const report = "[AS JSON|CSV] [TO path [!]]"
	charset := func(name, what string, ebcdic bool, field func(*Session) *bool) command {
		return command{
			names: []string{name}, usage: usage(name + " [ON|OFF]"), run: flagSwitch(name, ebcdic, field), example: name + " ON",
			summary: "reads " + what + " as " + map[bool]string{false: "ASCII, which is the default", true: "EBCDIC, in code page 37"}[ebcdic],
		}
	}
	data := func(s *Session) *bool { return &s.ebcdic }
	dump := func(s *Session) *bool { return &s.display.EBCDICDump }
	header := func(s *Session) *bool { return &s.display.EBCDICHeader }

	return []group{{"Move", []command{{
		names: names("OPEN FROM LOGTRAIL"), usage: usage("OPEN [path]"), run: openCommand(), takes: paths,
		summary: "opens a trail at RBA 0, reading forward", example: "OPEN dirdat/aa",
		help: "A prefix such as dirdat/aa, or a wildcard, opens the whole series as one trail. One file stays one file. Alone, it shows what is open.",
	}, {
		names: names("NEXTTRAIL NT"), usage: usage("NEXTTRAIL"), run: alone((*Session).nextTrail),
		summary: "goes to the file with the next sequence number", example: "NT",
	}, {
		names: names("POSITION POS"), usage: usage("POSITION [rba | seqno:rba | FIRST | LAST | EOF] [REVERSE | FORWARD]"),
		run: with((*Session).position), role: steers, summary: "sets the cursor or the direction", example: "POS 0:3,828",
		help: "0 and FIRST also set the direction to forward. After LAST, NEXT shows the last record. The 20 digits of an exported pos are a position too. REV and FOR are enough.",
	}, {
		names: names("BEGIN"), usage: usage("BEGIN time"), run: with((*Session).begin), role: steers,
		summary: "stands before the trail's first change at or after a time, reading forward", example: "BEGIN 2026-03-02 09:30",
	}, {
		names: names("SKIP"), usage: usage("SKIP [n] [FILTER]"), run: with((*Session).skip), role: steers,
		summary: "passes over n records, or with FILTER, n that pass it", example: "SKIP 100",
	}}}, {"Read", []command{{
		names: names("NEXT N RECORD REC"), usage: usage("NEXT [n]"), run: with((*Session).next), role: steers,
		summary: "shows the next n records that pass the filter", example: "N 3",
		help: "It stops in front of damage, and names the good records on either side. It sees records written since OPEN.",
	}, {
		names: names("LIST"), usage: usage("LIST [n | ALL]"), run: with((*Session).list), role: steers,
		summary: "is NEXT with one line a record, 20 by default", example: "LIST ALL",
		help: "A line has the position, the time, the place in the transaction (begin, middle, end or single), the operation, the table, the length and the key.",
	}, {
		names: names("FOLLOW"), usage: usage("FOLLOW [AS JSON]"), run: with((*Session).follow),
		summary: "is LIST that waits for new records and new files until Ctrl-C", example: "POS EOF; FOLLOW",
		help: "AS JSON gives the objects of EXPORT JSON, when their transaction has committed.",
	}, {
		names: names("DUMP"), usage: usage("DUMP [bytes]"), run: with((*Session).dump),
		summary: "shows raw bytes from the cursor on, 256 by default", example: "DUMP 64",
	}, {
		names: names("FILTER"), run: with((*Session).setFilter), role: steers, takes: tables | types,
		usage: usage("FILTER [INCLUDE|EXCLUDE] criterion", "FILTER [INCLUDE|EXCLUDE] MATCH ANY|ALL", "FILTER [SHOW | ON | OFF | CLEAR [kind]]",
			"  FILENAME table [, table]        RECTYPE type [, type]",
			`  STRING [BOTH] "text" [a:b] [, "text"]      HEX "digits" [a:b]`,
			"  STARTTIME time      ENDTIME time           INT16|INT32|INT64 n",
			"  RECLEN|AUDITRBA|RBA|TRANSIND|UNDOFLAG|SYSKEYLEN [op] n [, n]",
			"  CSN [op] value [, value]        TRANSID value [, value]",
			"  GGSTOKEN|USERTOKEN name [op] [value]",
			"  COLUMN name op value            COLUMN name IS [NOT] NULL"),
		summary: "chooses the records for NEXT, LIST, FOLLOW, COUNT, SAVE, EXPORT, TRANSACTIONS and BALANCE",
		example: "FILTER INCLUDE FILENAME SALES.ORDERS; FILTER COLUMN ORDER_ID = 1007",
		help: "A record passes if the INCLUDE criteria hold for it, or there are none, and the EXCLUDE criteria do not. The filter lasts until FILTER CLEAR, also through OPEN.\n" +
			"Until MATCH is typed, INCLUDE goes by this rule. Equalities on one subject, such as two tables, two CSNs or two values of a column, are alternatives. " +
			"COLUMN always narrows. Other subjects must all hold if they share a line; on separate lines any one is enough, and EXPORT and BALANCE ask you to type MATCH. " +
			"A lower and an upper bound are one range, and are refused if they enclose nothing. Of the EXCLUDE criteria any one is enough.\n" +
			"An op is =, <>, <, <=, > or >=. Other words work too: INC, EXC, TABLE, FILE, ANSINAME, IOTYPE, TYPE, SCN, LOGCSN, XID, RESET, ENABLE and DISABLE.\n" +
			"Names take * and ?, and ignore case unless quoted. The type UPDATE is every kind of update. BOTH ignores case, and a:b limits a search to those bytes of the data. " +
			"CSN and TRANSID hold for every change of the transaction. COLUMN compares by type, in either image; #3 is a column by its index.\n" +
			"A criterion that cannot be tested on a record does not hold for it, and a note counts such records.",
	}, {
		names: names("WHERE"), run: (*Session).setWhere, role: steers, takes: condition,
		usage: usage("WHERE [condition | OFF]",
			"  a = b (also <> < <= > >=)       a IS [NOT] NULL      CHANGED(column)",
			"  a [NOT] IN (b, ...)             a [NOT] IN FILE 'path'",
			"  a [NOT] BETWEEN b AND c         a [NOT] LIKE 'pattern' [ESCAPE 'c']"),
		summary: "narrows what FILTER selects, by a condition in SQL",
		example: "WHERE STATUS IN ('PAID', 'SENT') AND CHANGED(STATUS)",
		help: "Tests join with AND, OR, NOT and parentheses. A new condition replaces the last, and WHERE OFF or FILTER CLEAR drops it.\n" +
			"A column is read after the change, or before it where the after image lacks it. BEFORE.column and AFTER.column name the image, and LENGTH(column) is its bytes. " +
			"@TABLE, @OP, @TIME, @CSN and @XID are as in EXPORT JSON, with times in the TIMEOFFSET zone; @TABLE matches as FILENAME does. IN FILE reads a value a line, up to a million.\n" +
			"Text and times stand in 'single quotes', and a name in \"double quotes\" keeps its case. A column that a change leaves out is unknown, and a note counts such changes.",
	}}}, {"Scan", []command{{
		names: names("SCANFORHEADER SFH"), usage: usage("SCANFORHEADER [PREV]"), run: with((*Session).scanForHeader), role: steers,
		summary: "shows the next good record, from any byte, or the one before", example: "POS 3000; SFH",
		help: "Like every scan, it goes in the reading direction and ignores the filter. One that finds nothing leaves the cursor where it was.",
	}, {
		names: names("SCANFORENDTRANS SFET"), usage: usage("SCANFORENDTRANS"), run: alone((*Session).scanForEndOfTransaction), role: steers,
		summary: "shows the next change that ends a transaction", example: "N; SFET; N", help: "If NEXT has just shown one, that is the one.",
	}, {
		names: names("SCANFORNEXTTRANS SFNT"), usage: usage("SCANFORNEXTTRANS"), run: alone((*Session).scanForNextTransaction), role: steers,
		summary: "shows the next change that begins a transaction", example: "SFNT",
	}, {
		names: names("SCANFORTYPE SFT"), usage: usage("SCANFORTYPE type [, table]"), run: with((*Session).scanForType), role: steers, takes: tables | types,
		summary: "shows the next record of a type, by name or number", example: "SFT DELETE, APP.SESSIONS",
	}, {
		names: names("SCANFORTIME SFTS"), usage: usage("SCANFORTIME time [, table]"), run: with((*Session).scanForTime), role: steers, takes: tables,
		summary: "shows the next change at or after a time", example: "SFTS 2026-03-02 09:30",
	}, {
		names: names("SCANFORRBA SFR"), usage: usage("SCANFORRBA n [, table]"), run: with((*Session).scanForRBA), role: steers, takes: tables,
		summary: "shows the next record whose AuditRBA is n", example: "SFR 74",
	}, {
		names: names("SCANFORMETADATA SFMD"), usage: usage("SCANFORMETADATA [DDR|TDR] [index | NEXT]"), run: with((*Session).scanForMetadata), role: steers,
		summary: "shows the next definition of a database (DDR) or a table (TDR)", example: "SFMD TDR 2",
	}, {
		names: names("SCANFORCSN SFCSN"), usage: usage("SCANFORCSN csn"), run: with((*Session).scanForCSN), role: steers,
		summary: "shows the first change of the trail's first transaction at or after a CSN", example: "SFCSN 7400500",
		help: "Like BEGIN, it searches from the start and then stands before that change, reading forward.",
	}}}, {"Transactions", []command{{
		names: names("TRANSACTION TX"), usage: usage("TRANSACTION [position] [CHECKPOINT position] [REPLICAT name]", "  "+report),
		run: with((*Session).transaction), role: answers, summary: "describes the transaction of the change at a position, or at the cursor",
		example: "SFNT; TRANSACTION",
		help: "It looks into neighbouring files too. Given Replicat's checkpoint, it prints the ALTER REPLICAT command that skips the transaction, " +
			"but only if that loses nothing else. Otherwise it lists the transactions between.",
	}, {
		names: names("TRANSACTIONS"), usage: usage("TRANSACTIONS [TOP n [BY BYTES|RECORDS]] " + report), run: with((*Session).transactions),
		summary: "lists, from the cursor on, the transactions with a change that passes the filter", example: "TRANSACTIONS TOP 10",
		help: "TOP takes 10000 at most.",
	}, {
		names: names("PENDING"), usage: usage("PENDING [position] " + report), run: with((*Session).pending), role: answers,
		summary: "counts what is left from a checkpoint or the cursor on, in this file and all later ones", example: "PENDING 2:0",
		help: "It ignores the filter. The exit status is 3 if a change is left. Where it cannot be sure that none is, it fails.",
	}}}, {"Reports", []command{{
		names: names("COUNT"), run: with((*Session).count), takes: paths | tables,
		usage: usage("COUNT [DETAIL] [START time] [END time] [INTERVAL minutes] [path ...]", "  [FILE table] "+report,
			"COUNT BY column [, column] [TOP n] [path ...] "+report),
		summary: "counts records from the cursor to the end, or in the files named", example: "COUNT DETAIL dirdat/aa*",
		help: "DETAIL adds a block for each table; as CSV, that is the sheet for load balancing. Intervals start at START, or at midnight. " +
			"If it meets damage, it reports that, counts the rest, and fails.\n" +
			"BY gives the commonest values, 20 by default, of columns or of anything else that WHERE can read, such as @TABLE. Past 2 million different values it refuses.",
	}, {
		names: names("BALANCE"), run: with((*Session).balance), role: answers, takes: paths | tables,
		usage: usage("BALANCE {n | LIMIT size} [option ...] [path ...]", "  [BY BYTES|RECORDS] [TOGETHER (table, ...)]... [SCHEMAS] [UNCOUPLED] [NORANGE]",
			"  [AS JSON|CSV|REPLICAT|COORDINATED|EXTRACT] [TO path [!]]"),
		summary: "divides the tables among n processes, or among the fewest that each stay within a size, such as 10GB, in every hour", example: "BALANCE 3 AS REPLICAT",
		help: "Tables that change in one transaction stay together unless UNCOUPLED is given, and so do those named by TOGETHER and, with SCHEMAS, those of one schema. " +
			"A hot table is spread by ranges unless NORANGE is given.",
	}, {
		names: names("VERIFY"), usage: usage("VERIFY [path ...] " + report), run: with((*Session).verify), takes: paths,
		summary: "checks the whole open trail, or the files named, and locates each fault", example: "VERIFY dirdat/aa",
		help: "The exit status is 3 if it finds one.",
	}, {
		names: names("TRANSHIST"), usage: usage("TRANSHIST [n]"), run: numberSetting("TransHist", maxLargest, func(s *Session) *int64 { return &s.largest.n }),
		summary: "makes COUNT end with the n largest transactions that reach one of the two limits", example: "TRANSHIST 5", help: "The default is 0, for none.",
	}, {
		names: names("TRANSRECLIMIT"), usage: usage("TRANSRECLIMIT [n]"),
		run:     numberSetting("TransRecLimit", math.MaxInt64, func(s *Session) *int64 { return &s.largest.records }),
		summary: "sets the records that TRANSHIST asks for, 100 by default", example: "TRANSRECLIMIT 10",
	}, {
		names: names("TRANSBYTELIMIT"), usage: usage("TRANSBYTELIMIT [n]"),
		run:     numberSetting("TransByteLimit", math.MaxInt64, func(s *Session) *int64 { return &s.largest.bytes }),
		summary: "sets the bytes that TRANSHIST asks for, 100000 by default", example: "TRANSBYTELIMIT 2000",
	}}}, {"Write", []command{{
		names: names("EXPORT"),
		usage: usage("EXPORT JSON|CSV|SQL|UNDO [FOR ORACLE|POSTGRES|MYSQL] [WHOLE] [OVERWRITE]", "  [RENAME from TO to [, from TO to]...] [n RECORDS] [TO path [!]]"),
		run:   with((*Session).export), role: answers, summary: "writes the changes that pass the filter, from the cursor on", example: "EXPORT JSON RENAME SALES.* TO DW.* 2 RECORDS",
		help: "CSV takes one table, or writes a file for each TO folder/. SQL replays the changes and UNDO reverts them, last first. Both refuse where they would have to guess, " +
			"and their scripts stop unless each change finds one row. UNDO also stops at a row that was changed later, unless OVERWRITE is typed. " +
			"WHOLE takes every change of each transaction that has a match. RENAME gives tables other names, as MAP does.",
	}, {
		names: names("SAVE"), run: with((*Session).save), role: answers, takes: paths,
		usage:   usage("SAVE path [! | TRUNCATE | APPEND] [n RECORDS | n BYTES]", "  [TRANSIND FIRST|MIDDLE|END|ONLY|n] [COMMITTS n]"),
		summary: "copies the records that pass the filter, from the cursor on, to a trail that opens on its own", example: "SAVE zz000000 10 RECORDS",
		help: "It adds the file header and the definitions that they need. Those that it adds do not count as records, and those that it meets do. An existing file is refused unless it is to be replaced or extended; " +
			"a script's later SAVEs extend the file that its first one made. TRANSIND and COMMITTS overwrite that field in every change.",
	}, {
		names: names("SALVAGE"), usage: usage("SALVAGE path [!]"), run: with((*Session).salvage), role: answers, takes: paths,
		summary: "copies every whole transaction of the open trail to a new one, and lists what it leaves out", example: "SALVAGE whole",
		help: "RBAs shift, so it gives the old and the new position of each stretch that it keeps.",
	}}}, {"Display", []command{{
		names: names("DETAIL DET"), usage: usage("DETAIL [ON | OFF | DATA | VALUES]"), example: "DETAIL VALUES",
		run:     levelSwitch[detailArgs]("Detail", func(d *render.Display) *render.Level { return &d.Detail }),
		summary: "shows a record's columns: their lengths, also their bytes (DATA), or their names and values",
		help:    "Under VALUES, * marks a key and > a value that changes. Any level but OFF also makes COUNT detailed.",
	}, {
		names: names("GHDR"), usage: usage("GHDR [ON|OFF]"), summary: "shows each record's header", example: "GHDR ON",
		run: levelSwitch[onOffArgs]("Ghdr", func(d *render.Display) *render.Level { return &d.Ghdr }),
	}, {
		names: names("FILEHEADER"), usage: usage("FILEHEADER [ON|OFF|DETAIL]"), example: "FILEHEADER DETAIL; POS 0; N",
		run:     levelSwitch[tokenLevelArgs]("FileHeader", func(d *render.Display) *render.Level { return &d.FileHeader }),
		summary: "shows the file header's tokens, and with DETAIL their values",
	}, {
		names: names("HEADERTOKEN"), usage: usage("HEADERTOKEN [ON|OFF|DETAIL]"), summary: "shows the parts that a record is made of", example: "HEADERTOKEN ON",
		run: levelSwitch[tokenLevelArgs]("HeaderToken", func(d *render.Display) *render.Level { return &d.HeaderTokens }),
	}, {
		names: names("GGSTOKEN"), usage: usage("GGSTOKEN [ON|OFF|DETAIL]"), summary: "shows GoldenGate's tokens, such as the CSN", example: "GGSTOKEN DETAIL",
		run: levelSwitch[tokenLevelArgs]("GGSToken", func(d *render.Display) *render.Level { return &d.GGSTokens }),
	}, {
		names: names("USERTOKEN"), usage: usage("USERTOKEN [ON|OFF|DETAIL]"), summary: "shows user tokens", example: "USERTOKEN DETAIL",
		run: levelSwitch[tokenLevelArgs]("UserToken", func(d *render.Display) *render.Level { return &d.UserTokens }),
	}, {
		names: names("RECLEN"), usage: usage("RECLEN [n]"), run: with((*Session).recLen),
		summary: "limits each dump of data to n bytes, 140 by default", example: "RECLEN 1000",
	}, {
		names: names("TIMEOFFSET"), usage: usage("TIMEOFFSET [LOCAL | GMT [+hh[:mm]] | zone]"), run: with((*Session).timeOffset), role: steers,
		summary: "sets the zone in which times are shown and typed", example: "TIMEOFFSET Asia/Seoul",
	}, {
		names: names("NOTIFY NOTIFYINTERVAL"), usage: usage("NOTIFY [n]"), summary: "prints a line for every n records of a scan", example: "NOTIFY 100000",
		run: numberSetting("Notify", math.MaxInt64, func(s *Session) *int64 { return &s.notify.every }),
	}, {
		names: names("SCANSCROLLING"), usage: usage("SCANSCROLLING [ON|OFF]"), summary: "makes NOTIFY rewrite one line", example: "SCANSCROLLING ON",
		run: flagSwitch("ScanScrolling", true, func(s *Session) *bool { return &s.notify.scrolling }),
	}}}, {"Decoding", []command{
		{
			names: names("SOURCEDEFS"), usage: usage("SOURCEDEFS path"), run: with((*Session).sourceDefs), role: steers, takes: paths,
			summary: "loads a DEFGEN file, for tables that the trail does not define", example: "SOURCEDEFS 1a.def", help: "Several files add up.",
		}, {
			names: names("CHARSET"), usage: usage("CHARSET [name]"), run: with((*Session).charset), role: steers, example: "CHARSET WE8MSWIN1252",
			summary: "names the character set of text whose code in the trail is not known, by its IANA or Oracle name",
		},
		charset("ASCIIDATA", "the text of later STRING criteria", false, data), charset("EBCDICDATA", "the text of later STRING criteria", true, data),
		charset("ASCIIDUMP", "the text column of dumps", false, dump), charset("EBCDICDUMP", "the text column of dumps", true, dump),
		charset("ASCIIHEADER", "the names that NEXT shows", false, header), charset("EBCDICHEADER", "the names that NEXT shows", true, header),
	}}, {"Session", []command{{
		names: names("HELP ?"), usage: usage("HELP [command]"), run: with((*Session).help), takes: commandNames,
		summary: "lists the commands, or explains one", example: "HELP FILTER",
	}, {
		names: names("SHOW SH SHO"), usage: usage("SHOW [ENV | FILTER | RECTYPE | TIME | OPEN]"), run: with((*Session).showState),
		summary: "shows the settings, the filter, the record types, the time or the open trail", example: "SHOW RECTYPE",
	}, {
		names: names("ENV"), usage: usage("ENV"), run: alone((*Session).showEnvironment), summary: "shows the settings and the cursor", example: "ENV",
	}, {
		names: names("LOG OUT"), usage: usage("LOG [TO] path | STOP"), run: with((*Session).log), takes: paths,
		summary: "appends prompts, commands, output and errors to a file", example: "LOG TO session.log", help: "Only its owner can read a new log.",
	}, {
		names: names("WRITELOG"), usage: usage("WRITELOG text"), run: writeLog, summary: "adds a line to the log", example: "LOG session.log; WRITELOG checked",
	}, {
		names: names("OBEY O SOURCE"), usage: usage("OBEY path"), run: with((*Session).obey), role: nests, takes: paths,
		summary: "runs a file of commands as a script", example: "OBEY demo.obey", help: "Such files nest 16 deep at most, and never in a loop.",
	}, {
		names: names("HISTORY HIST"), usage: usage("HISTORY [n] [CLEAR]"), run: with((*Session).listHistory),
		summary: "lists this session's last n lines", example: "HISTORY 10", help: "On a terminal, CLEAR also empties the history file.",
	}, {
		names: names("FC"), usage: usage("FC [n | -n | prefix]"), run: with((*Session).recall), role: nests,
		summary: "puts an earlier line, by default the last, up for editing; in a script, runs it", example: "FC -1",
	}, {
		names: names("CD VOLUME VOL V"), usage: usage("CD [directory]"), run: with((*Session).changeDirectory), role: steers, takes: paths,
		summary: "changes the working directory", example: "CD dirdat",
	}, {
		names: names("FILES FI DIR FILEINFO"), usage: usage("FILES [pattern]"), run: with((*Session).files), takes: paths,
		summary: "lists files with their size and time, and for a trail what its header says", example: "FILES dirdat",
	}, {
		names: names("X"), usage: usage("X program [argument ...]"), run: verbatim((*Session).runProgram), takes: paths,
		summary: "runs a program, with no shell", example: "X ls -l dirdat",
	}, {
		names: names("EXIT QUIT"), usage: usage("EXIT"), run: alone(func(*Session) error { return errExit }),
		summary: "ends the session, as Ctrl-D does", example: "EXIT",
	}}}, {"Calculators", []command{{
		names: names("TIME"), usage: usage("TIME"), run: alone((*Session).showTime), summary: "shows the time in GMT and in the TIMEOFFSET zone", example: "TIME",
	}, {
		names: names("COMPUTETIMESTAMP"), usage: usage("COMPUTETIMESTAMP time"), run: with((*Session).computeTimestamp),
		summary: "turns a time into a Julian timestamp", example: "COMPUTETIMESTAMP 2005-01-01 12:00:00",
	}, {
		names: names("INTERPRETTIMESTAMP"), usage: usage("INTERPRETTIMESTAMP n"), run: with((*Session).interpretTimestamp),
		summary: "turns a Julian timestamp into a time", example: "INTERPRETTIMESTAMP 211976584185800569",
	}, {
		names: names("INTERPRETINTERVAL"), usage: usage("INTERPRETINTERVAL n"), run: with((*Session).interpretInterval),
		summary: "turns microseconds into days and time", example: "INTERPRETINTERVAL 1234567",
	}, {
		names: names("CTIME"), usage: usage("CTIME n"), run: with((*Session).ctime), summary: "turns Unix seconds into a time", example: "CTIME 1109823330",
	}, {
		names: names("FLOAT"), usage: usage("FLOAT value [F32|F64] [FORMAT spec]"), run: with((*Session).float),
		summary: "shows a float with its bits; 0x and hex digits give the bits", example: "FLOAT 2.1",
	}}}}
}

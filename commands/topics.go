package commands

// questions is what HELP leads with.
var questions = []struct{ asked, typed string }{
	{"What is in this trail?", "OPEN dirdat/aa; INFO; TABLES; LIST"},
	{"Why did Replicat abend?", "DIAGNOSE dirrpt/RSALES.rpt"},
	{"What is at this position?", "POSITION 1:5432; TRANSACTION; NEXT"},
	{"Where are the changes that I want?", "BEGIN 09:30; WHERE ORDER_ID = 1004; LIST"},
	{"What happened to this row?", "DESCRIBE ORDERS; ROW ORDERS 1004"},
	{"Where does the load come from?", "TIMELINE; COUNT DETAIL; TRANSACTIONS TOP 10"},
	{"Is the trail damaged?", "VERIFY; SALVAGE whole"},
	{"Did the pump lose anything?", "COMPARE remote/rt; LOCATE 2:0 IN remote/rt"},
	{"Has everything been applied?", "PENDING 2:0; CUTOVER FROM info.txt"},
	{"How do I split the load?", "BALANCE 3"},
	{"How do I get changes out, or back?", "EXPORT JSON; EXPORT UNDO; SAVE piece MASK"},
}

// topics is what holds for many commands. Each line is a paragraph.
var topics = map[string]string{
	"POSITIONS": "A position is seqno:rba, as in 1:5432, or a plain RBA in the current file. These work too: aa000000001:5432, aa000000001 RBA 5432, " +
		"SEQNO 1 RBA 5,432, EXTSEQNO 1, EXTRBA 5432, and the 20 digits of an exported pos.\n" +
		"After OPEN or POS the cursor is a point between bytes. Otherwise it stands on the record last shown. " +
		"POS FIRST goes to the start of the trail, and POS 0 to that of the current file.\n" +
		"COUNT, SAVE and LIST ALL start after that record, and EXPORT and the other reports with it. They leave the cursor where it is, and so does a search that finds nothing. " +
		"NEXT stops in front of damage, and SFH crosses it.",
	"TIMES": "A time is like 2026-03-02 09:30:00.5, and parts may be left off its end. These work too: 2026/03/02 09:30, 02-MAR-26 09.30.00 AM, and 2026-03-02T09:30:00Z or +09:00.\n" +
		"A date alone is its first instant. With no date, the day is that of the change at the cursor.\n" +
		"Times are typed and shown in the zone that TIMEOFFSET sets, at first that of TZ or of this host, which need not be the database's. JSON and CSV have UTC. " +
		"A change carries the time of its commit.",
	"FILTERS": "FILTER and WHERE choose the records for NEXT, LIST, FOLLOW, COUNT, SAVE, EXPORT and the reports. They last until FILTER CLEAR, also through OPEN, " +
		"and the prompt shows \"filter\" meanwhile. The SCANFOR commands, BEGIN, VERIFY, SALVAGE, PENDING, CUTOVER, DIAGNOSE, INFO, DESCRIBE and ROW ignore them.\n" +
		"WHERE takes a condition in SQL, and a new one replaces the last: WHERE @TABLE = 'SALES.ORDERS' AND (STATUS = 'PAID' OR CHANGED(AMOUNT))\n" +
		"FILTER is the original's, and its criteria add up: FILTER FILENAME SALES.ORDERS; FILTER RECTYPE DELETE. On one line they must all hold. " +
		"On separate lines any one is enough, until FILTER MATCH ALL.\n" +
		"FILTER alone shows what is in force. HELP WHERE and HELP FILTER have the rest.",
	"SCRIPTS": "logdump dirdat/aa -c 'pos 1:5432; transaction as json' prints only results. A pipe or a heredoc also gets the original's prompts and replies. OBEY runs a file.\n" +
		"A script goes on after a failure. But once a command was not understood, or one that sets the position, the filter or the decoding has failed, " +
		"only the original's NEXT, scans and COUNT go on showing records: EXPORT, SAVE, LIST and the reports refuse. After a search that found nothing, those that act on the cursor refuse until it moves.\n" +
		"The exit status is 0; 1 if a command failed; 2 for a bad flag; 3 for a finding, such as a fault or pending changes; 130 after a signal; 141 if stdout was closed.",
}

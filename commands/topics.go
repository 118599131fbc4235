package commands

// questions is what HELP leads with.
var questions = []struct{ asked, typed string }{
	{"What is in this trail?", "OPEN dirdat/aa; INFO; TABLES; TAIL"},
	{"Why did Replicat abend?", "DIAGNOSE dirrpt/RSALES.rpt"},
	{"Which changes came then?", "LIST TABLE ORDERS FROM 09:10 UNTIL 09:30"},
	{"How do I take them back?", "EXPORT UNDO TRANSACTION 1:5432 TO undo.sql"},
	{"How do I get them out?", "EXPORT JSON WHERE TOTAL > 500"},
	{"What happened to this row?", "DESCRIBE ORDERS; ROW ORDERS 1004"},
	{"What is at this position?", "POSITION 1:5432; TRANSACTION; NEXT"},
	{"Where does the load come from?", "TIMELINE; TRANSACTIONS TOP 10; BALANCE 3"},
	{"Is the trail damaged?", "VERIFY; SALVAGE whole"},
	{"Did the pump lose anything?", "COMPARE remote/rt; LOCATE 2:0 IN remote/rt"},
	{"Has everything been applied?", "PENDING 2:0; CUTOVER FROM info.txt"},
}

// topics is what holds for many commands. Each line is a paragraph.
var topics = map[string]string{
	"CLAUSES": "LIST, COUNT, EXPORT, SAVE, TABLES, TIMELINE, TRANSACTIONS, BALANCE and COMPARE take clauses, in any order. All that are typed must hold.\n" +
		"FROM point and UNTIL point; TABLE name, name; CSN n, n; TRANSACTION 1:5432 or HERE; WHERE condition; LAST n.\n" +
		"A point is a time (09:30, 2 HOURS AGO), CSN n, a position with its file, HERE or FIRST. Both ends are included, but for the position after UNTIL.\n" +
		"The filter always applies. A line with a clause ignores the cursor. One with none starts where POS, BEGIN or SFCSN put the cursor, while the prompt shows \"from\". " +
		"Once the cursor has moved on, a report on a terminal covers the whole trail; EXPORT and scripts ask where to start.\n" +
		"A narrowed question says on stderr what it covered.",
	"POSITIONS": "A position is seqno:rba, as in 1:5432, or a plain RBA in the current file. These work too: aa000000001:5432, aa000000001 RBA 5432, " +
		"SEQNO 1 RBA 5,432, EXTSEQNO 1, EXTRBA 5432, and the 20 digits of an exported pos.\n" +
		"After OPEN or POS the cursor is a point between bytes. Otherwise it stands on the record last shown, and the original's COUNT and SAVE start after that. " +
		"POS FIRST goes to the start of the trail, and POS 0 to that of the current file.\n" +
		"A search that finds nothing leaves the cursor where it is. NEXT stops in front of damage, and SFH crosses it.",
	"TIMES": "A time is like 2026-03-02 09:30:00.5, and parts may be left off its end. These work too: 2026/03/02 09:30, 02-MAR-26 09.30.00 AM, 2026-03-02T09:30:00Z or +09:00, " +
		"and by the clock NOW, 2 HOURS AGO, 30m AGO, TODAY 09:00 and YESTERDAY.\n" +
		"A date alone is its first instant. With no date, a time in a clause or a WHERE is on the one day on which it meets the trail; elsewhere, on that of the change at the cursor.\n" +
		"Times are typed and shown in the zone that TIMEOFFSET sets, at first that of TZ or of this host, which need not be the database's. JSON and CSV have UTC. " +
		"A change carries the time of its commit.",
	"FILTERS": "A clause narrows one question: see HELP CLAUSES. The commands FILTER and WHERE narrow all that follow, and NEXT, LIST, FOLLOW, COUNT and SAVE. They last until FILTER CLEAR, also through OPEN, " +
		"and the prompt shows \"filter\" meanwhile.\n" +
		"WHERE takes a condition in SQL. A new one replaces the last, and AND narrows it: WHERE @TABLE = 'ORDERS'; AND STATUS = 'PAID' OR CHANGED(TOTAL)\n" +
		"FILTER is the original's, and its criteria add up: FILTER FILENAME SALES.ORDERS; FILTER RECTYPE DELETE. On one line they must all hold. " +
		"On separate lines any one is enough, until FILTER MATCH ALL.\n" +
		"FILTER alone shows what is in force. HELP WHERE and HELP FILTER have the rest.",
	"SCRIPTS": "From a shell, logdump dirdat/aa list last 5 answers one question, and prints only its result. So does -c, for several commands. A pipe or a heredoc also gets the original's prompts and replies. OBEY runs a file.\n" +
		"A script goes on after a failure. But once a command was not understood, or one that sets the position, the filter or the decoding has failed, " +
		"only the original's NEXT, scans and COUNT go on showing records: the others refuse. After a search that found nothing, those that go by the cursor refuse until it moves.\n" +
		"The exit status is 0; 1 if a command failed; 2 for a bad flag; 3 for a finding, such as a fault or pending changes; 130 after a signal; 141 if stdout was closed.",
}

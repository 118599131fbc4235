package main

import (
	"fmt"
	"strings"

	"logdump/trail/trailtest"
)

// benchTrails are the trails that jobs read, each as aa in a folder of that name.
var benchTrails = map[string]trailtest.Options{
	"narrow":          {Form: trailtest.Release12, Shape: trailtest.Narrow},
	"mixed":           {Form: trailtest.Release19, Shape: trailtest.Mixed},
	"10000-tables":    {Form: trailtest.Release19, Shape: trailtest.Mixed, Tables: 10_000, Columns: 30},
	"one-transaction": {Form: trailtest.Release19, Shape: trailtest.Mixed, OneTransaction: true},
	"windows-1252":    {Form: trailtest.Release19.In(trailtest.Windows1252), Shape: trailtest.Mixed},
	"gbk":             {Form: trailtest.Release19.In(trailtest.GBK), Shape: trailtest.Mixed},
	"eight-files":     {Form: trailtest.Release12, Shape: trailtest.Narrow},
	"two-weeks":       {Form: trailtest.Release19, Shape: trailtest.Mixed},
	"release-11.2":    {Form: trailtest.Release11, Shape: trailtest.Shop},
}

// shapeWords name each shape's busiest table, and a column with one of its values.
var shapeWords = map[trailtest.Shape][]string{
	trailtest.Narrow: {"{table}", "SHOWROOM.PURCHASE", "{column}", "PRODUCT_CODE", "{value}", "TRUCK"},
	trailtest.Mixed:  {"{table}", "MIX.T00001", "{column}", "STATUS", "{value}", "PAID"},
}

// benchInputs are other files that jobs read, with the shell command that writes each to $@.
var benchInputs = map[string]string{
	"mixed-gz": "mkdir $@; for f in mixed/*; do gzip -c $f > $@/${f#*/}.gz; done",
	"eight-gz": "mkdir $@; for f in eight-files/*; do gzip -c $f > $@/${f#*/}.gz; done",
	"long.log": `yes "2026-03-01 10:00:00  INFO    OGG-02232  Oracle GoldenGate Delivery for Oracle, rapp.prm:  Switching to next trail file." |
		head -n $(({bytes} / 120)) > $@; cat {testdata}/dirrpt/ggserr.log >> $@`,
	"maps.prm": `echo "REPLICAT RMIX" > $@; seq -f "MAP MIX.T%05g, TARGET DW.*;" 10000 >> $@`,
	"twin":     "cp -R mixed/ $@",
	"ids.txt":  "seq 1 7 7000000 > $@",
}

// targets has, for each trail that a job runs on, the most that it should take as a multiple of its yardstick.
type targets map[string]float64

const (
	noTarget     = 0  // the job runs on this trail to show its memory
	memoryTarget = 64 // MB, for every job

	lines = "wc -l {trail}/*"
	count = "./logdump {trail}/aa -c count"
)

func bothShapes(target float64) targets { return targets{"narrow": target, "mixed": target} }

// andMemory adds the trails that take the most memory.
func (t targets) andMemory() targets {
	t["10000-tables"], t["one-transaction"] = noTarget, noTarget
	return t
}

func typed(commands string) string { return "./logdump {trail}/aa -c " + quoted(commands) }

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func fiftyReaders() string {
	readers := "R0 0:0"
	for i := 1; i < 50; i++ {
		readers += fmt.Sprintf(", R%d {last-position}", i)
	}
	return readers
}

// loading is, for a job whose target leaves that out, a command that only loads.
var loading = map[string]string{"where-in-file": typed(`where ID in file 'ids.txt'; next`)}

// jobs are shell commands, in which words in braces are filled in from the trail.
var jobs = []struct {
	name, command, yardstick string
	targets                  targets
}{
	{"count", typed("count detail"), lines, targets{"narrow": 0.8, "mixed": 0.8, "eight-files": 0.8, "release-11.2": 1.2}.andMemory()},
	{"transactions-top", typed("transactions top 10"), lines, bothShapes(1.5)},
	{"pending", typed("pending 0:0"), lines, bothShapes(1.5)},
	{"filter-string", typed(`filter string "no such customer"; count`), lines, bothShapes(1.5)},
	{"filter-string-next", typed("filter string zzzq; n"), lines, bothShapes(1.5)},
	{"verify", typed("verify"), lines, bothShapes(2.5).andMemory()},
	{"balance", typed("balance 4"), lines, bothShapes(2.5).andMemory()},
	{"filter-column", typed("filter column {column} = {value}; count"), lines, bothShapes(2.5)},
	{"transactions-json", typed("transactions as json"), lines, bothShapes(4)},
	{"list", typed("list all"), lines, targets{"narrow": 5, "mixed": 3}.andMemory()},
	{"export-json", typed("export json"), lines, bothShapes(8).andMemory()},
	{"export-csv", typed("export csv table {table}"), lines, bothShapes(9)},
	{"export-sql", typed("export sql"), lines, bothShapes(15).andMemory()},
	{"export-undo", typed("export undo all"), lines, bothShapes(20).andMemory()},
	{"export-audit", typed("export audit"), typed("export json"), targets{"mixed": noTarget}},
	{"export-charset", typed("export json"), "./logdump mixed/aa -c 'export json'", targets{"windows-1252": 1.5, "gbk": 1.5}},
	{"export-folder", typed("export csv to copy/tables/"), lines, targets{"mixed": 25}},
	{"where", typed(`where (STATUS = 'PAID' or AMOUNT > 800) and ID > 2000; count`), lines, targets{"mixed": 2.5}},
	{"where-in-file", typed(`where ID in file 'ids.txt'; count`), lines, targets{"mixed": 3}},
	{"count-by", typed("count by STATUS"), lines, targets{"mixed": 5}},
	{"tables", typed("tables"), lines, targets{"mixed": 1.5}.andMemory()},
	{"timeline", typed("timeline"), lines, targets{"mixed": 1.5}.andMemory()},
	{"row", typed("row MIX.T00001 2000"), lines, targets{"mixed": 5}.andMemory()},
	{"diagnose", "./logdump {testdata}/dirdat/aa -c 'diagnose long.log'", "wc -l long.log", targets{"narrow": 5}},
	{"compare", typed("compare twin/aa"), lines, targets{"mixed": 6}},
	{"locate", typed("locate {last-position} in twin/aa"), typed("count; open twin/aa; count"), targets{"mixed": 1}},
	{"cutover", typed("cutover " + fiftyReaders()), typed("pending 0:0"), targets{"mixed": 1.5}}, // one pass, not two
	{"balance-using", typed("balance 4 using maps.prm"), typed("balance 4"), targets{"10000-tables": 1.5}},
	{"gzip", "./logdump mixed-gz/aa -c 'count detail'", "gzip -t mixed-gz/*", targets{"mixed": 0.6}},
	{"gzip-files", "./logdump eight-gz/aa -c 'count detail'", "gzip -t eight-gz/*", targets{"eight-files": 0.6}},

	{"twenty-minutes", typed("list from 2026-03-09 12:00 until 2026-03-09 12:20"), count, targets{"two-weeks": 0.1}},
	{"one-csn", typed("list csn {middle-csn}"), count, targets{"two-weeks": 0.1}},
	{"begin-in-weeks", typed("begin 2026-03-09 12:00"), count, targets{"two-weeks": 0.1}},
	{"last-20", typed("list last 20"), count, targets{"two-weeks": 0.1}},

	{"sfcsn", typed("sfcsn {last-csn}"), count, bothShapes(1)},
	{"begin", typed("begin {last-time}"), count, bothShapes(1)},
	{"pos-last", typed("pos last; n"), count, bothShapes(1)},
	{"pos-last-1000-times", "./logdump {trail}/aa < jumps", count, targets{"narrow": 1}},
	{"piped-next", "./logdump {trail}/aa < nexts", typed("next 200000"), targets{"narrow": 2}},
	{"save", typed("save copy/saved"), "sh -c 'cp {trail}/* copy && sync'", targets{"narrow": 2}},
	{"start-up", "./logdump -c exit", "./empty", targets{"narrow": 3}},
}

package reports

import (
	"fmt"
	"time"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/overview"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// recordOverhead is what the original adds to each record's data in Bytes/Trans.
const recordOverhead = 48

// printFileCount writes the line from which scripts take a number of records.
func printFileCount(p *render.Printer, name string, records int64) {
	p.Linef("LogTrail %s has %d records ", name, records)
}

// printCounts writes COUNT's report. Nothing may be added to it: one known parser
// adds up every line of a block that it does not recognise.
func printCounts(p *render.Printer, c *overview.Counts, detail, filtered bool) {
	for _, interval := range c.Intervals {
		p.Putf("Interval from %s to %s, \n", toTheMillisecond(p, interval.From), toTheMillisecond(p, interval.To))
		printNumber(p, "Recs", interval.Records)
		printTally(p, &interval.Tally, false)
		p.Put("\n")
		p.Flush()
	}
	printTally(p, &c.Tally, false)
	if filtered {
		p.Putf("Filtering matched %d records \n          suppressed %d records \n", c.Records, c.Suppressed)
	}
	if n := c.Starts; n > 0 {
		p.Putf("\nAverage of %d Transactions \n", n)
		printPerTransaction(p, "    ", (c.Bytes+recordOverhead*c.Records)/n, c.Records/n, c.TablesTouched/n)
	}
	p.Flush()
	if !detail {
		return
	}
	for _, block := range c.Blocks {
		partition := "0" // as the original prints them
		if block.IsTable {
			partition = "4"
		}
		p.Put("\n")
		p.PutCell(p.Colors.Table, text.Safe(block.Name), 50)
		p.Put(" Partition ", partition, " \n")
		printTally(p, block.Tally, block.IsTable)
		p.Flush()
	}
}

func toTheMillisecond(p *render.Printer, t trail.Timestamp) string {
	whole := p.Clock.Format(t)
	return whole[:len(whole)-len(".000")]
}

// printTally leaves out zeros, except the first and last line of a table's block,
// by which load-balancing scripts find their way.
func printTally(p *render.Printer, t *overview.Tally, ofTable bool) {
	optional := func(label string, n int64, needed bool) {
		if n > 0 || needed {
			printNumber(p, label, n)
		}
	}
	optional("Total Data Bytes", t.Bytes, ofTable)
	optional("  Avg Bytes/Record", t.Bytes/max(t.Records, 1), false)
	for _, count := range t.Types {
		if count.Type != trail.Metadata && count.Type != trail.FileHeader {
			printNumber(p, count.Type.String(), count.Records)
		}
	}
	optional("Metadata Records", t.Of(trail.Metadata).Records, false)
	optional("Others", t.Of(trail.FileHeader).Records, false)
	optional("Before Images", t.BeforeImages, false)
	optional("After Images", t.AfterImages, ofTable)
}

func printNumber(p *render.Printer, label string, n int64) { p.Putf("%-24s%10d \n", label, n) }

func printPerTransaction(p *render.Printer, indent string, bytes, records, tables int64) {
	p.Putf("%sBytes/Trans ..... %10d \n", indent, bytes)
	p.Putf("%sRecords/Trans ... %10d \n", indent, records)
	p.Putf("%sFiles/Trans ..... %10d \n", indent, tables)
}

// printTransactionHistory writes the end of COUNT's report after TRANSHIST.
func printTransactionHistory(p *render.Printer, largest []transactions.Summary, records, bytes int64) {
	p.Putf("\nTransactions with at least %d records or %d bytes \n", records, bytes)
	for _, tx := range largest {
		p.Putf("%s    %s, Seq %d, RBA %d \n", p.Clock.Format(tx.Time), clockDuration(tx.LastTime-tx.Time), tx.Start.Seqno, tx.Start.RBA)
		printPerTransaction(p, "   ", tx.Bytes, tx.Records, int64(len(tx.Tables)))
	}
	p.Flush()
}

func clockDuration(micros trail.Timestamp) string {
	d := time.Duration(max(micros, -micros)) * time.Microsecond
	return fmt.Sprintf("%02d:%02d:%02d.%03d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d/time.Millisecond%1000)
}

package render

import (
	"fmt"
	"time"

	"logdump/trail"
	"logdump/trail/query/count"
	"logdump/trail/query/transactions"
	"logdump/trail/text"
)

// RecordOverhead is what the original adds to each record's data in Bytes/Trans.
const RecordOverhead = 48

// FileCount writes the line from which scripts take a number of records.
func (p *Printer) FileCount(name string, records int64) {
	p.Linef("LogTrail %s has %d records ", name, records)
}

// Counts writes COUNT's report. Nothing may be added to it: one known parser
// adds up every line of a block that it does not recognise.
func (p *Printer) Counts(c *count.Counts, detail, filtered bool) {
	for _, slice := range c.Slices {
		p.putf("Interval from %s to %s, \n", p.milliseconds(slice.From), p.milliseconds(slice.To))
		p.counter("Recs", slice.Total.Records)
		p.tally(&slice.Total, false)
		p.put("\n")
		p.flush()
	}
	p.tally(&c.Total, false)
	if filtered {
		p.putf("Filtering matched %d records \n          suppressed %d records \n", c.Total.Records, c.Suppressed)
	}
	if n := c.Starts; n > 0 {
		p.putf("\nAverage of %d Transactions \n", n)
		p.perTransaction("    ", (c.Total.Bytes+RecordOverhead*c.Total.Records)/n, c.Total.Records/n, c.TablesTouched/n)
	}
	p.flush()
	if !detail {
		return
	}
	for _, block := range c.Blocks {
		partition := "0"
		if block.Changes {
			partition = "4"
		}
		p.put("\n")
		p.putCell(p.colors.table, text.Safe(block.Name), 50)
		p.put(" Partition ", partition, " \n")
		p.tally(block.Tally, block.Changes)
		p.flush()
	}
}

func (p *Printer) milliseconds(t trail.Timestamp) string {
	whole := p.Clock.Format(t)
	return whole[:len(whole)-len(".000")]
}

// tally leaves out zeros, except the first and last line of a table's block,
// by which load-balancing scripts find their way.
func (p *Printer) tally(t *count.Tally, ofTable bool) {
	optional := func(label string, n int64, needed bool) {
		if n > 0 || needed {
			p.counter(label, n)
		}
	}
	optional("Total Data Bytes", t.Bytes, ofTable)
	optional("  Avg Bytes/Record", t.Bytes/max(t.Records, 1), false)
	for _, count := range t.Types {
		if count.Type != trail.Metadata && count.Type != trail.FileHeader {
			p.counter(count.Type.String(), count.Records)
		}
	}
	optional("Metadata Records", t.Of(trail.Metadata), false)
	optional("Others", t.Of(trail.FileHeader), false)
	optional("Before Images", t.BeforeImages, false)
	optional("After Images", t.AfterImages, ofTable)
}

func (p *Printer) counter(label string, n int64) { p.putf("%-24s%10d \n", label, n) }

func (p *Printer) perTransaction(indent string, bytes, records, tables int64) {
	p.putf("%sBytes/Trans ..... %10d \n%[1]sRecords/Trans ... %10[3]d \n%[1]sFiles/Trans ..... %10[4]d \n", indent, bytes, records, tables)
}

// TransactionHistory writes the end of COUNT's report after TRANSHIST.
func (p *Printer) TransactionHistory(largest []transactions.Summary, records, bytes int64) {
	p.putf("\nTransactions with at least %d records or %d bytes \n", records, bytes)
	for _, tx := range largest {
		p.putf("%s    %s, Seq %d, RBA %d \n", p.Clock.Format(tx.Time), duration(tx.LastTime-tx.Time), tx.Start.Seqno, tx.Start.RBA)
		p.perTransaction("   ", tx.Bytes, tx.Records, int64(len(tx.Tables)))
	}
	p.flush()
}

func duration(micros trail.Timestamp) string {
	d := time.Duration(max(micros, -micros)) * time.Microsecond
	return fmt.Sprintf("%02d:%02d:%02d.%03d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d/time.Millisecond%1000)
}

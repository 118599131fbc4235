package trailtest

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
)

// Demo is Oracle's demo trail, or its twin. The twin is built here, so a fresh clone has it. It has
// the real trail's tables, positions, lengths, times and CSNs, with invented rows and an invented host.
type Demo struct {
	Path  string
	words *strings.Replacer
}

// twinWords pairs what tests quote from the real trail with what stands in its place in the twin.
var twinWords = strings.NewReplacer(
	"WILL", "BELL", "JANE", "RUTH", "4a414e45", "52555448", "DAVE", "HUGO", "BILL", "JILL", "ANN", "IDA",
	"BG SOFTWARE", "QX HARDWARE", "ROCKY FLYER", "SUNNY BAKER", "NEW YORK", "NEW CITY", "new york", "new city",
	"1,752,000", "2,184,000", "2500000", "3100000", "14,000", "19,000", "]*600", "]*820",
	"1994-09-30 15:33:00", "2004-06-17 11:20:00", "1996/1/1", "2006/4/1",
	"AAKifQAAKAAAFDH", "AABcdeAAFAAAGhi", "ora1120i", "showroom", "ETEST", "EDEMO",
)

// Reword turns a test's command or expected text, which quotes the real trail, into that for this one.
func (d Demo) Reword(text string) string { return d.words.Replace(text) }

// OnDemoTrails runs a test on the twin, and on the real trail, which holds the twin to the truth.
func OnDemoTrails(t *testing.T, test func(*testing.T, Demo)) {
	t.Run("twin", func(t *testing.T) { test(t, Demo{twin().Save(t, t.TempDir()), twinWords}) })
	t.Run("real", func(t *testing.T) { test(t, Demo{RealTrail(t), strings.NewReplacer()}) })
}

// twinTime returns a time in the minute in which the demo trail was written.
func twinTime(second, microsecond int) time.Time {
	return time.Date(2015, time.November, 5, 18, 45, second, 1000*microsecond, time.UTC)
}

// twin builds the twin of Oracle's demo trail: see [Demo].
func twin() *Builder {
	customers, orders := demoTables("QASOURCE.TCUSTMER", "QASOURCE.TCUSTORD")
	b := NewBuilder(Release12, 0)
	b.Bytes = twinHeader()
	b.lastTime, b.lastCSN = twinTime(36, 0), "7824137832" // the header already has its first time and CSN
	b.metadata("", databaseKind, 0, twinTime(38, 198361), b.database("SHOWROOM"))

	// Extract gives a definition the TransInd of its place, and parts that the reader passes over.
	define := func(t *Table, at time.Time, place trail.TransInd, length int) {
		const marker, wideMarker = 4, 6
		data := b.definition(t)[wideMarker:] // what the root token holds, to be padded to length with an unknown token
		data = b.wideToken(nil, 0x30, b.token(data, 9, make([]byte, length-len(data)-marker-wideMarker)))
		b.defined++
		b.indexes[t] = b.defined
		b.frame(recordHeader{
			Record:   Record{Type: trail.Metadata, TransInd: place, Time: at, Data: data, Table: &Table{Name: t.Name}},
			origNode: tableKind, name: append([]byte(t.Name), 0), indexes: []byte{0, 1, 0, byte(b.defined)},
		})
	}
	define(customers, twinTime(38, 198362), trail.Only, 340)
	for i, rec := range twinChanges(customers, orders) {
		if rec.Table == orders && b.indexes[orders] == 0 {
			define(orders, twinTime(38, 320442), trail.Middle, 596)
		}
		rec.Time = twinTime(39, 0)
		rec.AuditRBA = 108466
		rec.EmptyTag = i == 0
		if i < 4 { // the first transaction
			rec.Time = twinTime(36, 0)
		}
		b.Add(rec)
	}
	return b
}

func twinChanges(customers, orders *Table) []Record {
	people := []Row{
		Values("BELL", "QX HARDWARE CO.", "SPOKANE", "WA"),
		Values("RUTH", "SUNNY BAKER INC.", "PUEBLO", "CO"),
		Values("HUGO", "HUGO'S CANOES INC.", "GAINESVILLE", "FL"),
		Values("JILL", "JILL'S FINE TEAS", "PUEBLO", "CO"),
		Values("IDA", "IDA'S BOOKS", "SPOKANE", "WA"),
	}
	placed := []Row{
		Values("BELL", "2004-06-17 11:20:00", "VAN", "171", "21840.00", "4", "310"),
		Values("RUTH", "2005-02-08 09:14:00", "CRANE", "238", "98700.00", "2", "310"),
		Values("JILL", "2005-10-23 16:45:00", "VAN", "509", "20500.00", "5", "310"),
		Values("JILL", "2006-04-01 00:00:00", "WAGON", "417", "32000.00", "11", "310"),
		Values("HUGO", "2003-08-12 06:30:49", "CRANE", "820", "99100.00", "1", "420"),
	}
	customer := func(i int) Record {
		return Record{Type: trail.Insert, Table: customers, After: people[i], RowID: "AABcdeAAFAAAGhiAA" + string(rune('A'+i)) + "\x00\x01"}
	}
	order := func(i int) Record {
		return Record{Type: trail.Insert, Table: orders, After: placed[i], RowID: "AABcdfAAFAAAGjkAA" + string(rune('A'+i)) + "\x00\x01"}
	}
	updated := func(rec Record, after Row) Record {
		rec.Type = trail.UnifiedUpdate
		rec.Before, rec.After = rec.After, after
		return rec
	}
	repriced := func(i int, price string) Record {
		return updated(order(i), append(slices.Clone(placed[i][:4]), V(price)))
	}
	deleted := func(rec Record) Record {
		rec.Type = trail.Delete
		rec.Before, rec.After = rec.After, nil
		return rec
	}
	transaction := func(csn, id string, changes ...Record) []Record {
		for i := range changes {
			changes[i].TransInd = trail.Middle
		}
		changes[0].TransInd = trail.First
		changes[0].CSN, changes[0].ID = csn, id
		changes[len(changes)-1].TransInd = trail.Last
		return changes
	}
	return slices.Concat(
		transaction("7824137832", "2.3.228025", customer(0), customer(1), order(0), order(1)),
		transaction("7824137914", "11.20.3000001", customer(2), customer(3), customer(4)),
		transaction("7824137917", "4.12.300002", order(2), order(3), order(4)),
		transaction("7824137919", "12.21.3000003", repriced(2, "19000.00"), repriced(3, "31000.00"), repriced(0, "20840.00"),
			updated(customer(4), Row{V("IDA"), {}, V("NEW CITY"), V("NY")})),
		transaction("7824137921", "9.9.479055", deleted(order(4)), deleted(order(1))),
	)
}

// demoTables returns tables with the columns of those in Oracle's demo trail.
func demoTables(customersName, ordersName string) (customers, orders *Table) {
	customers = &Table{Name: customersName, Columns: []format.Column{
		Key(Varchar("CUST_CODE", 4)), Varchar("NAME", 30), Varchar("CITY", 20), Char("STATE", 2),
	}}
	orders = &Table{Name: ordersName, Columns: []format.Column{
		Key(Varchar("CUST_CODE", 4)), Key(Date("ORDER_DATE")), Key(Varchar("PRODUCT_CODE", 8)), Key(Number("ORDER_ID")),
		Integer("PRODUCT_PRICE", 2), Integer("PRODUCT_AMOUNT", 0), Number("TRANSACTION_ID"),
	}}
	return customers, orders
}

// twinHeader has every token that Extract 12.2 writes, also those whose meaning is not known.
func twinHeader() []byte {
	const length = 1414
	be := binary.BigEndian
	token := func(id, info byte, value []byte) []byte {
		return append(be.AppendUint16([]byte{id, info}, uint16(len(value))), value...)
	}
	number := func(id byte, size int, n uint64) []byte { return token(id, 0, be.AppendUint64(nil, n)[8-size:]) }
	words := func(id byte, s string) []byte { return token(id, 0, withLength(be, s)) }
	unset := func(id byte, size int) []byte { return token(id, 0xff, make([]byte, size)) }
	group := func(id byte, tokens ...[]byte) []byte { return token(id, 0, slices.Concat(tokens...)) }
	groups := func(padding int) []byte {
		return slices.Concat(
			group(0x30, token(0x30, 0, []byte("GG\r\nTL\n\r")), number(0x31, 2, 5), number(0x32, 4, 1<<29), number(0x33, 8, julian(twinTime(18, 173484))),
				words(0x34, "uri:example::ogg:EDEMO"), words(0x36, "dirdat/aa000000000"), number(0x37, 1, 1), number(0x38, 4, 0), unset(0x39, 8),
				token(0x3a, 0, append([]byte("\x0a7824137832"), make([]byte, csnSize-11)...)), unset(0x3b, csnSize),
				number(0x3c, 8, julian(twinTime(36, 0))), unset(0x3d, 8), unset(0x3e, csnSize), number(0x3f, 8, 4),
				unset(0x40, csnSize), number(0x41, 8, 1<<64-1), token(0x42, 0, make([]byte, 51))),
			group(0x31, words(0x30, "Linux"), words(0x31, "example"), words(0x32, "3.10.0"), words(0x33, "#1 SMP"), words(0x34, "x86_64")),
			group(0x32, number(0x30, 2, 7), words(0x31, "SHOWROOM"), words(0x32, "showroom"), number(0x33, 4, 0), number(0x34, 2, 11), number(0x35, 2, 2),
				words(0x36, "An invented database\nof two lines"+strings.Repeat(".", padding)), number(0x37, 4, 0), words(0x38, "11.2"), number(0x39, 4, 1),
				words(0x3a, ""), number(0x3b, 4, 1), token(0x3c, 0, []byte("\x00\x00\x00\x10"+strings.Repeat("\x14", 16))), words(0x3d, "GMT")),
			group(0x33, words(0x30, "EDEMO"), number(0x31, 2, 3), number(0x32, 2, 12), number(0x33, 2, 2), number(0x34, 2, 0), number(0x35, 2, 1),
				number(0x36, 2, 0), words(0x37, "trailtest, in the form of release 12.2")),
			group(0x34, number(0x30, 4, 1)),
		)
	}
	return slices.Concat(be.AppendUint16([]byte{'F', 0}, length), groups(length-8-len(groups(0))), be.AppendUint16([]byte{'Z', 0}, length))
}

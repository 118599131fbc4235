package trailtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"logdump/trail"
)

// Shape is a kind of workload.
type Shape string

// The shapes.
const (
	// Shop has eight believable tables, with every kind of change and some DDL.
	Shop Shape = "shop"
	// Narrow repeats the pattern of Oracle's demo trail: two tables, and 190 bytes a record.
	Narrow Shape = "narrow"
	// Mixed has many tables of many columns, unified updates, NULLs, text that
	// is not ASCII, and lengths that differ from one record to the next.
	Mixed Shape = "mixed"
)

// Options describe a generated series. The same options give the same bytes.
type Options struct {
	Form Form
	Seed uint64
	// Shape is Shop if empty.
	Shape Shape
	// Size is the least number of bytes in all, and FileSize where a file rolls over.
	Size, FileSize int64
	FirstSeqno     int
	// ExtraTables adds that many tables to the shop's eight.
	ExtraTables int
	// Tables and Columns size the Mixed shape: 60 tables, and 4 to 45 columns, if zero.
	Tables, Columns int
	// OneTransaction makes the whole series a single transaction.
	OneTransaction bool
	// Pace is the average time between transactions: a second if zero.
	Pace time.Duration
	// Abends makes the writer crash now and then in the middle of a transaction.
	Abends bool
	// LostCSN, if set, is that of a transaction which is left out, as by a faulty pump.
	LostCSN string
	// Written, if set, is told of every record.
	Written func(Entry)
}

// Series is what Generate wrote.
type Series struct {
	Paths []string
	// Defgen describes the tables, for a form without metadata.
	Defgen string
}

// Generate writes a series of files whose names start with prefix.
// Transactions cross files, and the newest file is left as if still in use.
func Generate(prefix string, o Options) (Series, error) {
	o.FileSize, o.Pace = cmp.Or(o.FileSize, 2000<<20), cmp.Or(o.Pace, time.Second)
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return Series{}, err
	}
	source := newSource(o)
	w, err := newWorkload(o, source)
	if err != nil {
		return Series{}, err
	}
	g := generator{Options: o, prefix: prefix, series: Series{Defgen: defgen(o.Form, w.tables())}}
	g.open(o.FirstSeqno, make([]byte, 0, min(o.Size, o.FileSize)+1<<20))
	for g.err == nil && g.written+int64(len(g.file.Bytes)) < o.Size {
		records := source.transaction(w)
		if o.LostCSN != "" && records[0].CSN == o.LostCSN {
			continue
		}
		if o.Abends && len(records) > 1 && source.random.IntN(25) == 0 {
			g.add(records[:len(records)/2]...)
			g.roll()
			g.add(Record{Type: trail.RestartAbend, TransInd: trail.Only, Time: source.now})
		}
		g.add(records...)
	}
	if source.endless { // commit the one transaction
		source.endless = false
		g.add(source.transaction(w)...)
	}
	g.save()
	return g.series, g.err
}

type generator struct {
	Options
	prefix  string
	file    *Builder
	written int64
	series  Series
	err     error
}

func (g *generator) open(seqno int, buffer []byte) {
	g.file = NewBuilder(g.Form, seqno)
	g.file.Bytes, g.file.Written = append(buffer[:0], g.file.Bytes...), g.Written
}

func (g *generator) add(records ...Record) {
	for _, rec := range records {
		if int64(len(g.file.Bytes)) >= g.FileSize {
			g.roll()
		}
		g.file.Add(rec)
	}
}

func (g *generator) roll() {
	g.file.Roll()
	g.save()
	next := g.file.Seqno + 1
	if g.Form.Digits == 6 {
		next %= 1_000_000
	}
	g.open(next, g.file.Bytes)
}

func (g *generator) save() {
	path := g.file.Path(g.prefix)
	g.written += int64(len(g.file.Bytes))
	g.series.Paths = append(g.series.Paths, path)
	g.err = cmp.Or(g.err, os.WriteFile(path, g.file.Bytes, 0o644))
}

// Path returns the file's name in the series with that prefix.
func (b *Builder) Path(prefix string) string {
	return fmt.Sprintf("%s%0*d", prefix, b.Form.Digits, b.Seqno)
}

// WriteSamples writes the trails that the documentation and the tests use.
func WriteSamples(dir string) error {
	for prefix, o := range map[string]Options{
		"dirdat/aa": {Form: Release12, Seed: 1, Size: 120 << 10, FileSize: 44 << 10, Pace: 75 * time.Second},
		"dirdat/1a": {Form: Release11, Seed: 2, Size: 30 << 10, FileSize: 16 << 10},
		// What a pump on another machine has made of aa so far.
		"remote/rt": {Form: Release19, Seed: 1, Size: 110 << 10, FileSize: 60 << 10, Pace: 75 * time.Second, FirstSeqno: 7, LostCSN: "7401047"},
		"dirdat/le": {Form: Release19, Seed: 3, Size: 24 << 10, ExtraTables: 4},
	} {
		series, err := Generate(filepath.Join(dir, prefix), o)
		if err == nil && !o.Form.Metadata {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(prefix)+".def"), []byte(series.Defgen), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return writeIncident(filepath.Join(dir, "bank/bk"))
}

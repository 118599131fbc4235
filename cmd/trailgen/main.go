// Trailgen writes seeded, believable trails of any size.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"logdump/trail/trailtest"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "trailgen:", err)
		os.Exit(1)
	}
}

func run() error {
	var o trailtest.Options
	shape := pflag.String("shape", string(trailtest.Shop), "the workload: shop, narrow or mixed")
	release := pflag.String("release", "", "the form to write: 11.2, 12.2 or 19 (little-endian); by default 19 for the mixed shape, else 12.2")
	charset := pflag.String("charset", "UTF-8", "the mixed shape's character set: UTF-8, windows-1252 or GBK")
	tables := pflag.Int("tables", 0, "the tables to add to the shop's eight, or the mixed shape's tables in place of 60")
	size := pflag.String("size", "1MB", "bytes in all")
	fileSize := pflag.String("file-size", "500MB", "bytes at which a file rolls over")
	defs := pflag.String("defs", "", "also write a DEFGEN file to this `path`")
	samples := pflag.String("samples", "", "write the project's samples into this `folder`, and nothing else")
	pflag.Uint64Var(&o.Seed, "seed", 1, "the same seed gives the same bytes")
	pflag.IntVar(&o.FirstSeqno, "seqno", 0, "the first sequence number")
	pflag.IntVar(&o.Columns, "columns", 0, "the columns of each table of the mixed shape, in place of 4 to 45")
	pflag.BoolVar(&o.OneTransaction, "one-transaction", false, "make all of it one transaction")
	pflag.DurationVar(&o.Pace, "pace", 50*time.Millisecond, "average time between transactions")
	pflag.BoolVar(&o.Abends, "abends", false, "let the writer crash now and then")
	pflag.Usage = func() {
		const switchValues = "[=true|false]"
		flags := strings.ReplaceAll(pflag.CommandLine.FlagUsages(), switchValues, strings.Repeat(" ", len(switchValues)))
		fmt.Print("Usage: trailgen [flags] prefix\n", flags)
	}
	pflag.Parse()
	if *samples != "" {
		return trailtest.WriteSamples(*samples)
	}
	if pflag.NArg() != 1 {
		return errors.New("give one prefix, as in: trailgen --size 1GB dirdat/aa")
	}
	o.Shape = trailtest.Shape(*shape)
	if o.Shape == trailtest.Mixed {
		*release, o.Tables = cmp.Or(*release, "19"), *tables
	} else {
		*release, o.ExtraTables = cmp.Or(*release, "12.2"), *tables
	}
	forms := trailtest.Forms()
	form := slices.IndexFunc(forms, func(f trailtest.Form) bool { return f.Release == *release })
	if form < 0 {
		return fmt.Errorf("unknown release %q", *release)
	}
	total, errTotal := humanize.ParseBytes(*size)
	each, errEach := humanize.ParseBytes(*fileSize)
	if err := errors.Join(errTotal, errEach); err != nil {
		return err
	}
	o.Form = forms[form]
	o.Size, o.FileSize = int64(total), int64(each)
	var known bool
	if o.Form.Charset, known = trailtest.FindCharset(*charset); !known {
		return fmt.Errorf("cannot write the character set %q", *charset)
	}
	series, err := trailtest.Generate(pflag.Arg(0), o)
	if err != nil || *defs == "" {
		return err
	}
	return os.WriteFile(*defs, []byte(series.Defgen), 0o644)
}

package call

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"logdump/commands/internal/outfile"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/write/tabular"
)

// ReportUsage is Destination in a command's usage.
const ReportUsage = "[AS JSON|CSV] [TO path [!]]"

// Destination is the options that every report takes. It opens a group of alternatives,
// so a grammar embeds it before its own options, the last of which closes the group with )*.
type Destination struct {
	As      syntax.Keyword `parser:"( 'AS' @Word"`
	To      *syntax.Target `parser:"| 'TO' @@"`
	Replace bool           `parser:"| @'!'"`
}

// format returns JSON or CSV, as AS or else the file's name says, or "" for text.
func (d Destination) format() (tabular.Format, error) {
	if d.As == "" && d.To != nil {
		return FormatByName(d.To.Value), nil
	}
	if format := tabular.Format(d.As); format == "" || format == tabular.JSON || format == tabular.CSV {
		return format, nil
	}
	return "", syntax.Errorf("%s is neither JSON nor CSV", syntax.Excerpt(string(d.As)))
}

// FormatByName returns the form that a file's name chooses, or "".
func FormatByName(path string) tabular.Format {
	return map[string]tabular.Format{".csv": tabular.CSV, ".json": tabular.JSON}[strings.ToLower(filepath.Ext(path))]
}

// Report is where a command writes its result.
type Report struct {
	*render.Printer
	Writer io.Writer
	// Format is "" for text.
	Format tabular.Format
}

// Report calls write with stdout or, after TO, with a file that is kept only if write succeeds.
func (c *Call) Report(d Destination, sources []string, write func(Report) error) error {
	format, err := d.format()
	switch {
	case err != nil:
		return err
	case d.To == nil && d.Replace:
		return syntax.Errorf(`unexpected "!"`)
	case d.To == nil:
		return write(Report{c.Out, c.Stdout(), format})
	}
	if err := outfile.CheckTextName(d.To.Value); err != nil {
		return err
	}
	err = outfile.Write(c.Ctx, c.Target(d.To.Value, d.Replace, sources), func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 256<<10)
		printer := render.NewPrinter(buffered, render.Medium{}, c.Zone)
		if err := cmp.Or(write(Report{printer, buffered, format}), printer.Err()); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if trail.AsDamage(err) != nil {
		c.PrintError(err)
		err = ErrReported
	}
	if errors.Is(err, ErrReported) {
		return fmt.Errorf("%s was not written, as the result is incomplete", d.To.Value)
	}
	if err == nil {
		c.Reply("Wrote %s ", d.To.Value)
	}
	return err
}

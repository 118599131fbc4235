package commands

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail/export"
)

// destination is the options that every report takes. It is a run of
// alternatives, to be embedded in the grammar's own.
type destination struct {
	As      syntax.Keyword `parser:"| 'AS' @Word"`
	To      *syntax.Path   `parser:"| 'TO' @@"`
	Replace bool           `parser:"| @'!'"`
}

// format returns the form that programs read, or "" for text.
func (d destination) format() (export.Format, error) {
	if format := export.Format(d.As); format == "" || format == export.AsJSON || format == export.AsCSV {
		return format, nil
	}
	return "", syntax.Errorf("%s is neither JSON nor CSV", syntax.Excerpt(string(d.As)))
}

// report is where a command writes its result.
type report struct {
	*render.Printer
	out    io.Writer
	format export.Format
}

func (r report) sheet(columns ...string) *export.Sheet {
	return export.NewSheet(r.out, r.format, columns...)
}

// report calls write with stdout or, after TO, with a file that is kept only if write succeeds.
func (s *Session) report(d destination, sources []string, write func(report) error) error {
	format, err := d.format()
	switch {
	case err != nil:
		return err
	case d.To == nil && d.Replace:
		return syntax.Errorf(`unexpected "!"`)
	case d.To == nil:
		return write(report{s.out, s.streams.stdout(), format})
	}
	if err := refuseTrail(d.To.Value); err != nil {
		return err
	}
	err = s.write(outputFile{d.To.Value, d.Replace, sources}, func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 256<<10)
		if err := write(report{render.NewPrinter(buffered, render.Medium{}, s.zone), buffered, format}); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if errors.Is(err, errReported) {
		return fmt.Errorf("%s was not written, as the result is incomplete", d.To.Value)
	} else if err == nil {
		s.reply("Wrote %s ", d.To.Value)
	}
	return err
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/ogg/report"
	"logdump/trail/row"
)

// lengthFinder measures the column that is too long, as it is stored. It belongs to one goroutine.
type lengthFinder struct {
	*report.Abend
	decoder *row.Decoder
	columns trail.TableCache[storedColumn]
}

type storedColumn struct {
	index, prefix int
	err           error
}

func (j *job) newLengthFinder() *lengthFinder {
	return &lengthFinder{Abend: j.Abend, decoder: row.NewDecoder(j.settings)}
}

// find returns the length of a value over the limit, or 0.
func (f *lengthFinder) find(change trail.Change) (length int, err error) {
	if f.Cause != report.ColumnLength || change.Table == nil || !change.HasColumns() {
		return 0, nil
	}
	column := f.column(change.Record)
	for _, rec := range [...]*trail.Record{change.Record, change.Second} {
		if rec == nil || column.err != nil || rec.Len() <= f.Limit {
			continue
		}
		before, after, _ := rec.Images() // what cannot be split has no fields
		for _, image := range [...]format.Image{before, after} {
			for field := range image.Fields() {
				if n := len(field.Value) - column.prefix; field.Index == column.index && n > f.Limit && field.Value[0] == 0 && !f.isReported(length) {
					length = n
				}
			}
		}
	}
	return length, column.err
}

// isReported allows for the message's length to include the column's 2 or 4 bytes of prefix.
func (f *lengthFinder) isReported(length int) bool {
	return length > 0 && (f.Found == length || f.Found == length+2 || f.Found == length+4)
}

func (f *lengthFinder) column(rec *trail.Record) storedColumn {
	column, known := f.columns.Get(rec.Table)
	if known {
		return column
	}
	schema, err := f.decoder.Schema(rec)
	if column.err = err; err == nil {
		column.index = slices.IndexFunc(schema.Columns, func(c row.Column) bool { return strings.EqualFold(c.Name, f.Column) })
		if column.prefix = 2; column.index < 0 {
			column.err = fmt.Errorf("%s has no column %s here", rec.Name(), f.Column)
		} else if (format.Column{Type: schema.Columns[column.index].Type}).HasOwnLength() {
			column.prefix = 4
		}
	}
	f.columns.Put(rec.Table, column)
	return column
}

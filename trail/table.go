package trail

import (
	"errors"
	"strings"
	"sync/atomic"

	"logdump/trail/format"
)

// ErrUndefined is returned for a table whose columns the trail does not give.
var ErrUndefined = errors.New("the trail does not define the table")

// Table is a table as defined at some point of a trail. It never changes, and
// stays valid after its record. An altered table is a new *Table with the same ID; an unchanged
// one keeps its *Table from file to file.
type Table struct {
	// ID numbers the names of one Trail from 0, for use as a slice index.
	ID   int
	Name string
	// Database is nil where the trail does not describe it.
	Database *format.Database
	// Compiled is where package row keeps the table's schema, for all workers to share.
	Compiled atomic.Value

	data  []byte
	order format.ByteOrder
}

// Definition returns the table's columns. It decodes them at each call, as
// thousands of wide tables would otherwise take much memory.
func (t *Table) Definition() (*format.Definition, error) {
	if t.data == nil {
		return nil, ErrUndefined
	}
	return format.ParseDefinition(t.data, t.order)
}

// SplitName cuts a table's name into catalog, schema and table, or as many
// of them as it has. A part in double quotes may hold dots.
func SplitName(name string) []string {
	var parts []string
	for more := true; more; {
		var part string
		if quoted, rest, closed := strings.Cut(name[min(1, len(name)):], `"`); closed && name[0] == '"' && (rest == "" || rest[0] == '.') {
			part = quoted
			_, name, more = strings.Cut(rest, ".")
		} else {
			part, name, more = strings.Cut(name, ".")
		}
		parts = append(parts, part)
	}
	return parts
}

// WithoutCatalog returns a table's name as DDL gives it: schema.table, with no quotes.
func WithoutCatalog(name string) string {
	parts := SplitName(name)
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}

package balance

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"logdump/internal/osfile"
	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// maxTogetherFile bounds the size of a file of tables that stay together.
const maxTogetherFile = 16 << 20

// TogetherFile is a CSV file in which each row names tables that must stay together, such as the two ends of a foreign key.
type TogetherFile struct {
	Path string
	rows [][]string
}

var (
	// The separators of spreadsheets in other countries, and of psql, count as commas.
	separators = text.LazyRegexp(` *[,;|\t]`)
	quotes     = strings.NewReplacer(`"`, "", "`", "")
	twoNames   = text.LazyRegexp(`\S\.\S+\s+\S+\.\S`)
)

// ReadTogether reads such a file.
func ReadTogether(path string) (*TogetherFile, error) {
	source, err := osfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // it was only read
	f := &TogetherFile{Path: path}
	size := 0
	lines := text.NewLines(source)
	for {
		line, err := lines.Next()
		if err == io.EOF {
			return f, nil
		}
		if lines.Number == 0 { // it could not be read at all
			return nil, err
		}
		size += len(line) + 1
		if err == nil && size > maxTogetherFile {
			err = fmt.Errorf("the file passes the limit of %d MB", maxTogetherFile>>20)
		}
		if err == nil {
			err = f.add(line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, lines.Number, err)
		}
	}
}

func (f *TogetherFile) add(line string) error {
	cells := csv.NewReader(strings.NewReader(separators().ReplaceAllString(line, ",")))
	cells.LazyQuotes = true
	cells.TrimLeadingSpace = true
	row, err := cells.Read()
	if err == io.EOF {
		return nil
	}
	var names []string
	for _, cell := range row {
		// A cell's quotes only guard blanks and commas, as a name here ignores case.
		cell = strings.Trim(quotes.Replace(strings.TrimSpace(cell)), " '")
		if twoNames().MatchString(cell) {
			return fmt.Errorf("cannot tell whether %q is one name or two: put commas between the tables", cell)
		}
		if cell != "" {
			names = append(names, cell)
		}
	}
	if names != nil {
		f.rows = append(f.rows, names)
	}
	return err
}

// fileTies is what a TogetherFile says of some tables.
type fileTies struct {
	// Sets has the tables that must stay together, also through tables that are not among them.
	Sets [][]*Table
	// Unseen is those in the sets that are new: the file names them, in a schema of the others.
	Unseen []*Table
	// Unknown lists the names, with a dot, that match no table.
	Unknown []string
}

// tie finds the file's names among the tables. A table that a row names twice refers to itself, so it gets no ranges.
func (f *TogetherFile) tie(tables []*Table) (fileTies, error) {
	x := &nameIndex{numbers: map[string]int{}, byLastPart: map[string][]int{}, schemas: map[string][]string{}, tables: slices.Clone(tables)}
	for i, table := range tables {
		last := len(table.Parts) - 1
		own := strings.ToUpper(table.Parts[last])
		x.byLastPart[own] = append(x.byLastPart[own], i)
		if last > 0 {
			x.schemas[table.Parts[last-1]] = table.Parts[:last]
		}
	}
	x.known = len(tables)
	for _, row := range f.rows {
		row = slices.DeleteFunc(slices.Clone(row), func(name string) bool { return x.number(name) == noName })
		for i, name := range row {
			number := x.number(name)
			x.sets.join(x.number(row[0]), number)
			twice := slices.ContainsFunc(row[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) })
			if table := x.tables[number]; table != nil && table.NoRanges == "" && twice {
				table.NoRanges = fmt.Sprintf("%s ties its rows to each other", f.Path)
			}
		}
	}
	if !x.found && (len(f.rows) > 1 || len(x.Unknown) > 0) {
		return fileTies{}, fmt.Errorf("no name in %s matches a table in the trail: each row must be like SALES.ORDERS,SALES.ORDER_LINES", f.Path)
	}
	members := make([][]*Table, len(x.tables))
	for i, table := range x.tables {
		// The lowest number stands for a set, so this leaves out the sets of new tables alone.
		if set := x.sets.find(i); table != nil && set < x.known {
			members[set] = append(members[set], table)
			if i >= x.known {
				x.Unseen = append(x.Unseen, table)
			}
		}
	}
	x.Sets = slices.DeleteFunc(members, func(set []*Table) bool { return len(set) < 2 })
	return x.fileTies, nil
}

// noName is the number of a cell that is not a table's name, such as a heading or a remark.
const noName = -1

// nameIndex numbers the names of a file. The tables that were given come first.
type nameIndex struct {
	fileTies
	tables     []*Table // by number; nil for a name that only passes a tie on
	known      int      // how many of them were given
	sets       sets
	numbers    map[string]int
	byLastPart map[string][]int
	schemas    map[string][]string // the parts before a table's own, by the last of them
	found      bool
}

func (x *nameIndex) number(name string) int {
	key := strings.ToUpper(name)
	if _, ok := x.numbers[key]; !ok {
		x.numbers[key] = x.lookUp(name)
	}
	return x.numbers[key]
}

func (x *nameIndex) lookUp(name string) int {
	parts := tablename.Split(name)
	last := len(parts) - 1
	pattern := params.AnyCase(parts)
	candidates := x.byLastPart[strings.ToUpper(parts[last])]
	if pattern[last].IsPattern() {
		candidates = slices.Concat(slices.Collect(maps.Values(x.byLastPart))...)
	}
	first := -1
	for _, i := range candidates {
		if pattern.MatchEnd(x.tables[i].Parts) {
			if first < 0 {
				first = i
				x.found = true
			}
			x.sets.join(first, i)
		}
	}
	if first >= 0 {
		return first
	}
	if last == 0 || parts[last] == "" {
		return noName
	}
	x.Unknown = append(x.Unknown, name)
	x.tables = append(x.tables, x.unseen(pattern))
	return len(x.tables) - 1
}

// unseen returns a new table for a name in a known schema, or nil. The file may come from a
// database that folds names the other way, so the table takes the case in which its schema is found.
func (x *nameIndex) unseen(name tablename.Name) *Table {
	schema, table := name[len(name)-2].Text, name[len(name)-1].Text
	for _, fold := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
		if known := x.schemas[fold(schema)]; known != nil && !name.IsPattern() {
			if parts := append(slices.Clone(known), fold(table)); name.MatchEnd(parts) {
				return &Table{Name: strings.Join(parts, "."), Parts: parts, Unseen: true}
			}
		}
	}
	return nil
}

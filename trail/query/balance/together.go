package balance

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// togetherFile is a CSV file in which each row names tables that must stay together, such as the two ends of a foreign key.
type togetherFile struct {
	path string
	rows [][]string

	// unknown is the file's dotted names that match no table. Each that is in a known
	// schema gets a new Table, which stays in unseen if it is tied to a known table.
	unknown []string
	unseen  []*Table

	byLastPart map[string][]*Table // the known tables, by their own names in upper case
	schemas    map[string][]string // the catalog, if any, and the schema, by the schema's name
	anyMatched bool
}

var (
	// The separators of spreadsheets in other countries, and of psql, count as commas.
	separators = text.LazyRegexp(` *[,;|\t]`)
	quotes     = strings.NewReplacer(`"`, "", "`", "")
	twoNames   = text.LazyRegexp(`\S\.\S+\s+\S+\.\S`)
)

func readTogetherFiles(paths []string) (files []*togetherFile, err error) {
	for _, path := range paths {
		lines, err := params.ReadLines(path)
		if err != nil {
			return nil, err
		}
		f := &togetherFile{path: path}
		for i, line := range lines {
			if err := f.add(line); err != nil && err != io.EOF {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
		}
		files = append(files, f)
	}
	return files, nil
}

func (f *togetherFile) add(line string) error {
	cells := csv.NewReader(strings.NewReader(separators().ReplaceAllString(line, ",")))
	cells.LazyQuotes = true
	cells.TrimLeadingSpace = true
	row, err := cells.Read()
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

// tie returns the sets of tables that must stay together, also through tables that are not among them.
// A table that a row names twice refers to itself, so it gets no ranges.
func (f *togetherFile) tie(all []*Table) (sets [][]*Table, err error) {
	known := only(all, func(t *Table) bool { return !t.isWildcard() })
	f.byLastPart, f.schemas = map[string][]*Table{}, map[string][]string{}
	for _, t := range known {
		last := len(t.parts) - 1
		own := strings.ToUpper(t.parts[last])
		f.byLastPart[own] = append(f.byLastPart[own], t)
		if last > 0 {
			f.schemas[t.parts[last-1]] = t.parts[:last]
		}
	}
	tied := ties{}
	found := map[string][]*Table{} // by name in upper case
	for _, row := range f.rows {
		var set []*Table
		for _, name := range row {
			tables, ok := found[strings.ToUpper(name)]
			if !ok {
				tables = f.lookUp(name, known)
				found[strings.ToUpper(name)] = tables
				tied.join(tables...)
			}
			if len(tables) == 0 {
				continue
			}
			if slices.Contains(set, tables[0]) && tables[0].NoRanges == "" {
				tables[0].NoRanges = f.path + " ties its rows to each other"
			}
			set = append(set, tables[0])
		}
		tied.join(set...)
	}
	// One row with no dotted name may be the heading of an empty list.
	if !f.anyMatched && (len(f.rows) > 1 || len(f.unknown) > 0) {
		return nil, fmt.Errorf("no name in %s matches a table in the trail: each row must be like SALES.ORDERS,SALES.ORDER_LINES", f.path)
	}
	isTied := map[*Table]bool{}
	for _, t := range known {
		isTied[tied.find(t)] = true
	}
	f.unseen = only(f.unseen, func(t *Table) bool { return isTied[tied.find(t)] })
	return only(groupBy(slices.Concat(known, f.unseen), tied.find), func(set []*Table) bool { return len(set) > 1 }), nil
}

// lookUp returns nil for a cell that is not a table's name, such as a heading or a remark.
func (f *togetherFile) lookUp(name string, known []*Table) []*Table {
	pattern := params.AnyCase(tablename.Split(name))
	own := pattern[len(pattern)-1]
	if !own.IsPattern() {
		known = f.byLastPart[strings.ToUpper(own.Text)]
	}
	if matched := only(known, func(t *Table) bool { return pattern.MatchEnd(t.parts) }); len(matched) > 0 {
		f.anyMatched = true
		return matched
	}
	if len(pattern) == 1 || own.Text == "" {
		return nil
	}
	f.unknown = append(f.unknown, name)
	// The file may come from a database that folds names the other way, so a new table takes the case in which its schema is found.
	for _, fold := range []func(string) string{strings.Clone, strings.ToUpper, strings.ToLower} {
		parts := append(slices.Clone(f.schemas[fold(pattern[len(pattern)-2].Text)]), fold(own.Text))
		if len(parts) > 1 && !pattern.IsPattern() && pattern.MatchEnd(parts) {
			t := &Table{Name: strings.Join(parts, "."), parts: parts, unseen: true}
			f.unseen = append(f.unseen, t)
			return []*Table{t}
		}
	}
	return []*Table{{}} // a placeholder, through which rows that share the name are tied
}

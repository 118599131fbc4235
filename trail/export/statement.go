package export

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// longLine is where a statement goes on in the next line. SQL*Plus drops
// lines of more than 2499 characters.
const longLine = 800

// statements spells changes as SQL.
type statements struct {
	Script
	text []byte
	err  error // the first, in the current statement

	change  *row.Change
	names   trail.TableCache[*sqlNames]
	table   *sqlNames
	catalog *string
	found   row.Row
	set     row.Row
}

type sqlNames struct {
	table   string
	columns []string
}

func (s *statements) put(parts ...string) {
	for _, part := range parts {
		s.text = append(s.text, part...)
	}
}

func (s *statements) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *statements) comment(tx *trail.Transaction) {
	s.put("\n-- ", tx.Start.String(), " at ", text.DataClock().Format(tx.Time), " UTC")
	// Only what is known to be digits: a client may run text that it finds in a comment.
	if csn := tx.CSN(); csn.Valid() {
		s.put(", CSN ", strings.TrimRight(string(csn), "-"))
	}
	s.put("\n")
}

func (s *statements) statement(c *row.Change) error {
	s.change, s.err = c, nil
	switch {
	case c.Fault != nil:
		return c.Fault
	case c.Doubtful:
		return fmt.Errorf("%w; if it was not altered, export from what SALVAGE writes", row.ErrDoubtful)
	case s.Undo && (c.Op == row.DDL || c.Op == row.Truncate):
		return errors.New("it cannot be undone")
	case c.Type == trail.Upsert:
		return errors.New("it is an upsert, whose row may or may not have existed")
	case c.Op == row.DDL:
		return s.ddl(c.DDL)
	case c.Table == nil:
		return errors.New("the definition that names its table is missing")
	}
	s.table = s.namesOf(c)
	if s.err != nil {
		return s.err
	}
	switch {
	case c.Op == row.Truncate:
		s.put("TRUNCATE TABLE ", s.table.table)
	case c.Op == row.Update:
		s.update(c)
	case c.Op == row.Insert && !s.Undo:
		s.insert(c.After)
	case c.Op == row.Insert:
		s.delete(c.After)
	case s.Undo:
		s.needAll(c.Before, "the delete does not hold the old value of")
		s.insert(c.Before)
	default:
		s.delete(c.Before)
	}
	s.put(";\n")
	return s.err
}

func (s *statements) ddl(tags trail.DDLTags) error {
	statement := bytes.TrimSpace(tags.Get(trail.TagStatement))
	if len(statement) == 0 || !utf8.Valid(statement) {
		return errors.New("its statement is missing, or is not UTF-8")
	}
	if schema := string(tags.Get(trail.TagSchema)); schema != "" && len(tags.Get(trail.TagObject)) > 0 {
		s.put(s.Dialect.useSchema(), s.identifier(schema), ";\n") // the statement may leave it out
	}
	var err error
	s.text, err = s.Dialect.appendDDL(s.text, string(statement))
	return cmp.Or(s.err, err)
}

func (s *statements) namesOf(c *row.Change) *sqlNames {
	names, ok := s.names.Get(c.Table)
	if ok && (c.Schema == nil || names.columns != nil) {
		return names
	}
	parts, catalog := trail.SplitName(c.Name), ""
	if len(parts) > 2 {
		catalog, parts = parts[0], parts[1:]
	}
	s.catalog = cmp.Or(s.catalog, &catalog)
	if *s.catalog != catalog {
		s.fail(fmt.Errorf("a script runs in one database, and the selection has tables of %q and %q", *s.catalog, catalog))
	}
	for i, part := range parts {
		parts[i] = s.identifier(part)
	}
	names = &sqlNames{table: strings.Join(parts, ".")}
	if c.Schema != nil {
		for _, column := range c.Schema.Columns {
			names.columns = append(names.columns, s.identifier(column.Name))
		}
	}
	s.names.Put(c.Table, names)
	return names
}

func (s *statements) identifier(name string) string {
	quoted, ok := s.Dialect.identifier(name)
	if !ok || name == "" || text.Safe(name) != name {
		s.fail(fmt.Errorf("the name %q cannot be written safely in this dialect", name))
	}
	return quoted
}

func (s *statements) insert(values row.Row) {
	if len(values) == 0 {
		s.fail(errors.New("it has no columns"))
	}
	s.put("INSERT INTO ", s.table.table, " (")
	s.list(values, ", ", func(cell row.Cell) { s.put(s.table.columns[cell.Index]) })
	s.put(") VALUES (")
	s.list(values, ", ", s.value)
	s.put(")")
}

func (s *statements) delete(old row.Row) {
	s.put("DELETE FROM ", s.table.table)
	s.where(old)
}

func (s *statements) update(c *row.Change) {
	if c.After == nil {
		s.fail(errors.New("it is a before image with no after image"))
	}
	// An ordinary update may carry its key in the after image alone.
	old := c.Key(nil).Over(c.Before, nil)
	old = slices.DeleteFunc(old, func(cell row.Cell) bool { return cell.Kind == row.Absent })
	s.set = s.set[:0]
	for _, cell := range c.After {
		was := old.Get(cell.Index)
		if c.Schema.Columns[cell.Index].Key && was.Equal(cell.Value) {
			continue
		}
		if s.Undo && was.Kind == row.Absent {
			s.fail(fmt.Errorf("the update does not hold the old value of %s", c.Schema.Name(cell.Index)))
		} else if s.Undo {
			cell.Value = was
		}
		s.set = append(s.set, cell)
	}
	if len(s.set) == 0 {
		s.set = append(s.set, c.After...) // it changes nothing but its own key, to the same value
	}
	s.put("UPDATE ", s.table.table, " SET ")
	s.list(s.set, ", ", func(cell row.Cell) {
		s.put(s.table.columns[cell.Index], " = ")
		s.value(cell)
	})
	if s.Undo {
		old = c.After.Over(old, nil)
	}
	s.where(old)
}

// where finds a row by its key, or else by all its columns, and never more than one.
func (s *statements) where(values row.Row) {
	schema := s.change.Schema
	// GoldenGate marks every column as a key where the table has none.
	unique := len(schema.Keys) > 0 && len(schema.Keys) < len(schema.Columns)
	s.found = s.found[:0]
	if len(schema.Keys) == 0 {
		s.needAll(values, "the table has no key, and the change does not hold")
		s.found = append(s.found, values...)
	}
	for _, index := range schema.Keys {
		v := values.Get(index)
		if v.Kind == row.Absent {
			s.fail(fmt.Errorf("the change does not hold the key column %s", schema.Name(index)))
		}
		s.found, unique = append(s.found, row.Cell{Index: index, Value: v}), unique && v.Kind != row.Null
	}
	before, after := "", ""
	if !unique {
		before, after = s.Dialect.oneRow(s.table.table)
	}
	s.put(" WHERE ", before)
	s.list(s.found, " AND ", func(cell row.Cell) { s.condition(cell, unique) })
	s.put(after)
}

func (s *statements) condition(cell row.Cell, unique bool) {
	name, column := s.table.columns[cell.Index], &s.change.Schema.Columns[cell.Index]
	switch {
	case cell.Kind == row.Null, s.Dialect == Oracle && len(cell.Bytes) == 0:
		s.put(name, " IS NULL")
		return
	case s.Dialect == MySQL && cell.Kind == row.Text && column.Padded:
		cell.Bytes = bytes.TrimRight(cell.Bytes, " ") // MySQL gives CHAR values without it
	}
	if s.Dialect == MySQL && cell.Kind == row.Text && !unique {
		// Its usual collations take 'a' and 'A ' for the same, and so would find another row.
		name = "CAST(CONVERT(" + name + " USING utf8mb4) AS BINARY)"
	}
	s.put(name, " = ")
	s.value(cell)
}

func (s *statements) needAll(values row.Row, lack string) {
	for i, column := range s.change.Schema.Columns {
		if values.Get(i).Kind == row.Absent {
			s.fail(fmt.Errorf("%s %s", lack, column.Name))
		}
	}
}

func (s *statements) list(cells row.Row, separator string, put func(row.Cell)) {
	for i, cell := range cells {
		if i > 0 {
			s.put(separator)
		}
		if len(s.text) > longLine && bytes.IndexByte(s.text[len(s.text)-longLine:], '\n') < 0 {
			s.put("\n  ")
		}
		put(cell)
	}
}

func (s *statements) value(cell row.Cell) {
	column := &s.change.Schema.Columns[cell.Index]
	var err error
	if why := column.WhyBytes(cell.Value); why != "" {
		err = errors.New(why)
	} else {
		s.text, err = s.Dialect.appendValue(s.text, cell.Value, column)
	}
	if err != nil {
		s.fail(fmt.Errorf("the value of %s: %w", column.Name, err))
	}
}

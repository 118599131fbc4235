package rowlife

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/text"
)

// ErrNoTable is returned where no table of the trail matches.
var ErrNoTable = errors.New("no such table")

// chunkNote is a chunk that may hold a change of the table.
type chunkNote struct {
	mark trail.Mark
	// matters says that it does even if no row changes its key.
	matters, movesIn bool
}

// Find makes the first pass. It fails unless there is one table, whose key the values fit.
func (q Question) Find(ctx context.Context) (*Search, error) {
	s := &Search{Question: q, lossy: map[int]bool{}}
	tables := map[string]bool{}
	var fitting, other *shape // the last of each
	afterOurs := false        // pieces of a large value may follow in the next chunk
	err := s.scan(ctx, nil, func(c *trail.Chunk, found *touches) error {
		q.Read(c)
		note := chunkNote{matters: c.Damage != nil || afterOurs || found.matters, movesIn: found.movesIn}
		if c.Damage != nil && c.Damage.Kind == trail.WrongSize {
			s.lossy[c.Damage.Seqno] = true
		}
		for _, sh := range found.shapes {
			if tables[sh.table] = true; sh.misfit != nil {
				other = sh
				continue
			}
			s.mixed = s.mixed || fitting != nil && !slices.Equal(fitting.names, sh.names)
			fitting = sh
		}
		if found.hasRows {
			afterOurs = found.endsInOurs
		}
		if s.moves = s.moves || found.moves; note.matters || found.hasRows {
			note.mark = c.Mark()
			s.chunks = append(s.chunks, note)
		}
		return nil
	})
	names := slices.Sorted(maps.Keys(tables))
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, ErrNoTable
	case len(names) > 1:
		return nil, fmt.Errorf("a row has one table, and the name stands for %d: %s; type one in full", len(names), text.FirstFew(names, 5))
	case fitting == nil:
		return nil, other.misfit
	}
	s.Table, s.Key, s.names = fitting.table, fitting.key, fitting.names
	s.twin = slices.ContainsFunc(q.Trail.Tables(), func(t *trail.Table) bool {
		return t.Name != s.Table && trail.WithoutCatalog(t.Name) == trail.WithoutCatalog(s.Table)
	})
	return s, nil
}

// shape is how the question reads under one definition of a table.
type shape struct {
	table  string
	schema *row.Schema
	// misfit says why the row cannot be looked for under it, or is nil.
	misfit error
	names  []string
	key    []Value
	spelt  []byte
}

func (s *Search) newShape(table string, schema *row.Schema, undefined error) *shape {
	sh := &shape{table: table, schema: schema, misfit: undefined}
	if schema == nil {
		return sh
	}
	for _, index := range schema.Keys {
		sh.names = append(sh.names, schema.Name(index))
	}
	switch names := strings.Join(sh.names, ", "); {
	case len(sh.names) == 0:
		sh.misfit = fmt.Errorf("the definition of %s marks no key; WHERE finds changes by any column", table)
	case s.names != nil && !slices.Equal(s.names, sh.names):
		sh.misfit = fmt.Errorf("the table has another key there: %s", names)
	case len(sh.names) != len(s.Question.Key):
		sh.misfit = fmt.Errorf("the key of %s is (%s); type %s, not %d", table, names, text.Count(len(sh.names), "value"), len(s.Question.Key))
	default:
		sh.misfit = sh.readKey(s.Question.Key)
	}
	return sh
}

func (sh *shape) readKey(typed []Typed) error {
	typed, err := sh.inKeyOrder(typed)
	if err != nil {
		return err
	}
	var key row.Row
	for i, index := range sh.schema.Keys {
		kind := sh.schema.Columns[index].Kind
		value, ok := row.Value{Kind: row.Null}, true
		if kind == row.Opaque {
			kind = row.Binary
		}
		if !typed[i].Null {
			value, ok = row.Parse(kind, typed[i].Text)
		}
		if !ok {
			wanted := map[row.Kind]string{row.Number: "a number", row.Float: "a number", row.Time: "a time such as '2026-03-02 09:30:00'", row.Binary: "bytes in hex"}
			return fmt.Errorf("column %s of the key takes %s, not %.60q", sh.names[i], wanted[kind], typed[i].Text)
		}
		key, sh.key = append(key, row.Cell{Index: index, Value: value}), append(sh.key, Value{sh.names[i], value})
	}
	sh.spelt = sh.schema.AppendKey(nil, key)
	return nil
}

// inKeyOrder sorts values that are named. There are as many as the key has columns.
func (sh *shape) inKeyOrder(typed []Typed) ([]Typed, error) {
	if !slices.ContainsFunc(typed, func(t Typed) bool { return t.Column != "" }) {
		return typed, nil
	}
	var sorted []Typed
	typed = slices.Clone(typed)
	for _, name := range sh.names {
		i := slices.IndexFunc(typed, func(t Typed) bool { return t.Column == name })
		if i < 0 {
			i = slices.IndexFunc(typed, func(t Typed) bool { return strings.EqualFold(t.Column, name) })
		}
		if i < 0 {
			return nil, fmt.Errorf("the key of %s is (%s); name each of those columns, or none; WHERE finds changes by any other", sh.table, strings.Join(sh.names, ", "))
		}
		sorted = append(sorted, typed[i])
		typed = slices.Delete(typed, i, i+1)
	}
	return sorted, nil
}

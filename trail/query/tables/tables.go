// Package tables lists the tables that a trail changes: how much, when, and with what key.
package tables

import (
	"context"
	"slices"

	"logdump/trail"
	"logdump/trail/query/count"
	"logdump/trail/query/describe"
	"logdump/trail/row"
)

// Question is the changes to sum up.
type Question struct {
	trail.Selection
	Definitions row.Definitions
	// Match picks the tables.
	Match func(table string) bool
	// Read is given each chunk, in order, for its damage.
	Read func(*trail.Chunk)
}

// Table is the changes of one table.
type Table struct {
	count.Table
	// First and Last are the earliest and the latest time.
	First, Last trail.Timestamp
	// Key is that of the last change's definition.
	Key []string
	// Definitions counts the different ones. It is 0 where the columns are not known.
	Definitions int
}

// List is the answer.
type List struct {
	// Tables is in the order of their names.
	Tables []Table
	// Nameless counts the changes whose table cannot be told, as its definition is lost.
	Nameless int64
}

// use is the changes under one definition.
type use struct {
	table       *trail.Table
	first, last trail.Timestamp
	end         trail.Position
}

// worker keeps its totals, which need no order.
type worker struct {
	selector trail.Selector
	counts   count.ByTable
	current  []*use // by the table's ID
	uses     map[*trail.Table]*use
	nameless int64
}

// Answer reads the selection.
func (q Question) Answer(ctx context.Context) (*List, error) {
	var workers []*worker
	err := trail.Run(ctx, q.Scan(trail.NeedRecords), func() trail.Work[struct{}] {
		w := &worker{selector: q.Selector(), uses: map[*trail.Table]*use{}}
		workers = append(workers, w)
		return w.count
	}, func(c *trail.Chunk, _ *struct{}) error { q.Read(c); return nil })
	if err != nil {
		return nil, err
	}
	list, uses := &List{}, map[string][]*use{}
	var counts []*count.ByTable
	for _, w := range workers {
		counts, list.Nameless = append(counts, &w.counts), list.Nameless+w.nameless
		for table, u := range w.uses {
			uses[table.Name] = append(uses[table.Name], u)
		}
	}
	for _, counted := range count.Tables(counts...) {
		if q.Match(counted.Name) {
			list.Tables = append(list.Tables, q.sumUp(counted, uses[counted.Name]))
		}
	}
	return list, nil
}

func (w *worker) count(c *trail.Chunk, _ *struct{}) error {
	for i := range c.Records {
		rec := &c.Records[i]
		if taken, err := w.selector.TakesChange(rec); err != nil {
			return err
		} else if !taken {
			continue
		}
		if rec.Table == nil {
			if rec.LostName() {
				w.nameless++
			}
			continue
		}
		w.counts.Add(rec)
		id, time := rec.Table.ID, rec.Time()
		if id >= len(w.current) || w.current[id] == nil || w.current[id].table != rec.Table {
			w.enter(rec.Table, time)
		}
		u := w.current[id]
		u.first, u.last, u.end = min(u.first, time), max(u.last, time), rec.Position
	}
	return nil
}

func (w *worker) enter(table *trail.Table, time trail.Timestamp) {
	for table.ID >= len(w.current) {
		w.current = append(w.current, nil)
	}
	if w.uses[table] == nil {
		w.uses[table] = &use{table: table, first: time, last: time}
	}
	w.current[table.ID] = w.uses[table]
}

func (q Question) sumUp(counted count.Table, uses []*use) Table {
	slices.SortFunc(uses, func(a, b *use) int { return q.Trail.Compare(a.end, b.end) })
	t := Table{Table: counted, First: uses[0].first, Last: uses[0].last}
	var different []describe.Columns
	var columns describe.Columns
	for i, u := range uses {
		if t.First, t.Last = min(t.First, u.first), max(t.Last, u.last); i > 0 && u.table == uses[i-1].table {
			continue
		}
		columns = describe.ColumnsOf(u.table, q.Definitions)
		if columns != nil && !slices.ContainsFunc(different, func(other describe.Columns) bool { return slices.Equal(other, columns) }) {
			different = append(different, columns)
		}
	}
	t.Key, t.Definitions = columns.Key(), len(different)
	return t
}

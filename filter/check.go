package filter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// This file is the one check of names before a scan. A misspelt name selects
// nothing, and that would read as "this never reached the trail".
//
// So each column, each @TOKEN and each table of a clause must be somewhere in the trail, or in
// SOURCEDEFS. No file lists its names, so the check reads until it has met them all: first the files
// that the question reads, and then the others, as a real table may be quiet for a stretch. Most names
// are in the first chunk. Only one that the stretch lacks costs more, and a misspelt one costs a whole pass.
//
// The tables of the session's filter need not exist, as in the original. See [Program.Unmatched].

// ErrNoTable is in the error about a table that must exist.
var ErrNoTable = errors.New("found no table")

// Mistake is an error at one place of a condition.
type Mistake struct {
	Text string
	// Offset counts bytes from the start of the text.
	Offset int
	Reason string
}

func (m *Mistake) Error() string { return m.Reason }

// columnUse is a column that a program reads, with its test if it has one.
type columnUse struct {
	name      ColumnName
	predicate Predicate
	refusal   error // why the predicate cannot test the first column of that name that the check met
}

// Check fails if the program has a name that none of the trails has.
func (p *Program) Check(ctx context.Context, selections ...trail.Selection) error {
	c := p.newCheck()
	for _, described := range p.options.Decoding.Definitions.All() {
		c.meetTable(described.Name)
		c.meetColumns(described.Definition().Columns)
	}
	passes := slices.Clone(selections)
	for _, s := range selections {
		c.meet(&names{tables: s.Trail.Tables()})
		all := s.Trail
		if len(c.required)+len(c.tokens) > 0 {
			whole, err := all.Whole() // one file of a series may well lack a table
			if err != nil {
				return err
			}
			all = whole
		}
		if all != s.Trail || s.Reach != trail.Everything || !s.IsFromStart() {
			passes = append(passes, trail.All(all))
		}
	}
	for _, s := range passes {
		if c.isDone() {
			return nil
		}
		if err := p.readNames(ctx, s, c.meet); err != nil {
			return err
		}
	}
	return cmp.Or(c.tableFailure(), c.tokenFailure(), c.columnFailure())
}

// check is the names that have not been met yet, and those that have.
type check struct {
	required []tableUse
	// noSchema is the names that need a schema and were typed without. One is refused only if a schema would make it match.
	noSchema []tableUse
	columns  []columnUse
	tokens   []string

	metTables, metColumns, metTokens map[string]bool
}

func (p *Program) newCheck() *check {
	noSchema, _ := partition(p.whole.tables, func(use tableUse) bool { return !use.isBare && !strings.Contains(use.typed, ".") })
	return &check{
		required: slices.Clone(p.required), noSchema: noSchema, columns: slices.Clone(p.whole.columns), tokens: slices.Clone(p.whole.tokens),
		metTables: map[string]bool{}, metColumns: map[string]bool{}, metTokens: map[string]bool{},
	}
}

func (c *check) isDone() bool {
	return len(c.required)+len(c.noSchema)+len(c.columns)+len(c.tokens) == 0
}

// meet ticks off the names that were found, and reports whether more are sought.
func (c *check) meet(found *names) bool {
	for _, table := range found.tables {
		c.meetTable(table.Name)
		if len(c.columns) == 0 {
			continue
		}
		if def, err := table.Definition(); err == nil {
			c.meetColumns(def.Columns)
		}
	}
	for _, object := range found.objects {
		c.meetTable(object)
	}
	for _, token := range found.tokens {
		c.metTokens[token] = true
		c.tokens = slices.DeleteFunc(c.tokens, func(sought string) bool { return strings.EqualFold(sought, token) })
	}
	return !c.isDone()
}

func (c *check) meetTable(name string) {
	c.metTables[name] = true
	matches := func(use tableUse) bool { return use.matches(name) }
	c.required = slices.DeleteFunc(c.required, matches)
	c.noSchema = slices.DeleteFunc(c.noSchema, matches)
}

// meetColumns ticks off each use for which a table has a column of that name, and of a type that its predicate can test.
func (c *check) meetColumns(columns []format.Column) {
	left := c.columns[:0]
	for _, use := range c.columns {
		if index := use.name.find(len(columns), func(i int) string { return columns[i].Name }); index >= 0 {
			err := use.predicate.Accepts(row.TypeOf(columns[index]).Kind)
			if err == nil {
				continue
			}
			use.refusal = cmp.Or(use.refusal, err)
		}
		left = append(left, use)
	}
	c.columns = left
	for _, column := range columns {
		c.metColumns[column.Name] = true
	}
}

func (c *check) tableFailure() error {
	if len(c.noSchema)+len(c.required) == 0 {
		return nil
	}
	met := slices.Sorted(maps.Keys(c.metTables))
	for _, use := range c.noSchema {
		if i := slices.IndexFunc(met, use.inAnySchema.Match); i >= 0 {
			return fmt.Errorf("the table name %s has no schema, and so matches nothing; type %s, or *.%[1]s for any schema", use.typed, met[i])
		}
	}
	if len(c.required) == 0 {
		return nil
	}
	typed := c.required[0].typed
	return fmt.Errorf("%w %s in the trail%s", ErrNoTable, typed, didYouMean(NearestTable(typed, met)))
}

func (c *check) tokenFailure() error {
	if len(c.tokens) == 0 {
		return nil
	}
	nearest := text.Nearest(c.tokens[0], slices.Sorted(maps.Keys(c.metTokens)), text.Loosely)
	return fmt.Errorf("found no user token %.60q in the trail%s", c.tokens[0], didYouMean(nearest))
}

func (c *check) columnFailure() error {
	if len(c.columns) == 0 {
		return nil
	}
	name, refusal := c.columns[0].name, c.columns[0].refusal
	nearest := text.Nearest(name.Text, slices.Sorted(maps.Keys(c.metColumns)), text.Loosely)
	reason := fmt.Sprintf("no table has a column %q%s", name.Text, didYouMean(nearest))
	switch {
	case refusal != nil:
		reason = fmt.Sprintf("column %s: %v", name.Text, refusal)
	case len(c.metColumns) == 0:
		reason = fmt.Sprintf("cannot look for column %q: the trail defines no table; load a DEFGEN file with SOURCEDEFS first", name.Text)
	case name.In != "" && strings.HasSuffix(strings.TrimSpace(name.In[:name.At]), "="):
		reason += fmt.Sprintf(" (text needs single quotes: '%s')", name.Text)
	}
	if name.In == "" {
		return errors.New(reason)
	}
	return &Mistake{name.In, name.At, reason}
}

func didYouMean(nearest string) string {
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}

// Resolve returns the program with each name that has no schema replaced by the one table of
// that name in the files which the selections read. It fails if there are several.
//
// That takes a whole pass. With Options.OnlyShown, Resolve stops at the first table of each name,
// and the question's own scan fails if it meets a second.
func (p *Program) Resolve(ctx context.Context, selections ...trail.Selection) (*Program, error) {
	bare, _ := partition(p.whole.tables, func(use tableUse) bool { return use.isBare })
	if len(bare) == 0 {
		return p, nil
	}
	met, unmet := map[string]bool{}, slices.Clone(bare)
	for _, s := range selections {
		err := p.readNames(ctx, s, func(found *names) bool {
			for _, table := range found.tables {
				met[table.Name] = true
				unmet = slices.DeleteFunc(unmet, func(use tableUse) bool { return use.matches(table.Name) })
			}
			return len(unmet) > 0 || !p.options.OnlyShown
		})
		if err != nil {
			return nil, err
		}
	}
	resolved := *p
	resolved.tables = map[string]string{}
	sorted := slices.Sorted(maps.Keys(met))
	for _, use := range bare {
		found, _ := partition(sorted, use.matches)
		if len(found) > 1 {
			return nil, ambiguous(use.typed, found...)
		}
		if len(found) == 1 {
			resolved.tables[use.typed] = found[0]
		}
	}
	return &resolved, nil
}

// names is what a worker has found in one chunk, and had not met before.
type names struct {
	tables  []*trail.Table
	objects []string // of DDL
	tokens  []string
}

// readNames visits the names in the files that the selection reads under this program, until visit returns false.
func (p *Program) readNames(ctx context.Context, s trail.Selection, visit func(*names) bool) error {
	s.Filter = nil
	boundsMatter := !p.MayTake(trail.Bounds{})
	if s.Reach != trail.Everything && boundsMatter {
		boundsOnly := All() // skips the same files as the program, and tests no record
		boundsOnly.predict = p.include.predict
		s.Filter = boundsOnly.Program()
	}
	_, err := trail.Read(trail.WithoutProgress(ctx), s.Scan(trail.NeedRecords), p.newNameReader, func(_ *trail.Chunk, found *names) error {
		if !visit(found) {
			return trail.ErrStop
		}
		return nil
	})
	if trail.AsDamage(err) != nil {
		return nil // it is for the command to report
	}
	return err
}

// newNameReader returns a worker that passes on each table and token once.
func (p *Program) newNameReader() trail.Work[names] {
	const mostTokens = 1000 // bounds what is kept of tokens that are noise
	m := p.newMatcher()
	var metTables trail.TableCache[bool]
	metTokens := map[string]bool{}
	return func(chunk *trail.Chunk, found *names) error {
		*found = names{}
		for i := range chunk.Records {
			rec := &chunk.Records[i]
			if rec.Type == trail.DDL {
				object, _ := m.tableOf(rec)
				found.objects = append(found.objects, object)
			}
			if rec.Table != nil {
				if _, met := metTables.Get(rec.Table); !met {
					metTables.Put(rec.Table, true)
					found.tables = append(found.tables, rec.Table)
				}
			}
			if p.whole.tokens == nil {
				continue
			}
			tokens, _ := m.userTokens(rec)
			for name := range tokens.All() {
				if !metTokens[string(name)] && len(metTokens) < mostTokens {
					metTokens[string(name)] = true
					found.tokens = append(found.tokens, string(name))
				}
			}
		}
		return nil
	}
}

// Unmatched has a remark on each name that matches none of the tables which walks have met so far.
// That is no fault, as a table may have had no change.
func (p *Program) Unmatched(trails ...*trail.Trail) (remarks []string) {
	const typedByHand = 50 // each name is tried on every table
	uses := p.whole.tables
	if len(uses) == 0 || len(uses) > typedByHand {
		return nil
	}
	var names []string
	for _, t := range trails {
		for _, table := range t.Tables() {
			names = append(names, table.Name)
		}
	}
	slices.Sort(names)
	for _, use := range uses {
		if !slices.ContainsFunc(names, use.matches) {
			remark := "no table that was read matches " + use.typed
			if nearest := NearestTable(use.typed, names); nearest != "" {
				remark += " (" + nearest + "?)"
			}
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// NearestTable returns the table that a misspelt name may stand for, or "". The result has a schema only if typed has one.
func NearestTable(typed string, tables []string) string {
	names := slices.Clone(tables)
	if !strings.Contains(typed, ".") {
		for i, name := range names {
			parts := tablename.Split(name)
			names[i] = parts[len(parts)-1]
		}
	}
	return text.Nearest(typed, names, text.Loosely)
}

package filter_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/filter"
	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// change is what the model knows of one change.
type change struct {
	table  string
	ioType trail.IOType
	csn    int64
	rbas   []int64
	images []map[string]int64 // null for NULL
	texts  []string
}

const null = -1

func randomTrail(t *testing.T, r *rand.Rand) (*trail.Trail, []change) {
	tables := []*tt.Table{
		{Name: "S.A", Columns: []format.Column{tt.Key(tt.Integer("ID", 0)), tt.Integer("N", 0), tt.Varchar("V", 9)}},
		{Name: "S.B", Columns: []format.Column{tt.Key(tt.Number("ID")), tt.Number("M"), tt.Varchar("V", 9)}},
	}
	b := tt.NewBuilder(tt.Forms()[1+r.IntN(2)], 0)
	var changes []change
	for csn := range int64(8) {
		var records []tt.Record
		var owners []int
		for range 1 + r.IntN(8) {
			table, id := tables[r.IntN(2)], r.Int64N(5)
			c := change{table: table.Name, csn: csn}
			image := func() tt.Row {
				word := []string{"ant", "bee", "cat"}[r.IntN(3)]
				row, values := tt.Row{tt.V(fmt.Sprint(id)), {}, tt.V(word)}, map[string]int64{"ID": id}
				if n := r.Int64N(7) - 2; n == null {
					row[1], values[table.Columns[1].Name] = tt.Null, null
				} else if n >= 0 {
					row[1], values[table.Columns[1].Name] = tt.V(fmt.Sprint(n)), n
				}
				c.images, c.texts = append(c.images, values), append(c.texts, word)
				return row
			}
			var made []tt.Record
			switch c.ioType = []trail.IOType{trail.Insert, trail.Delete, trail.UnifiedUpdate, trail.FieldComp}[r.IntN(4)]; c.ioType {
			case trail.Insert:
				made = []tt.Record{{After: image()}}
			case trail.Delete:
				made = []tt.Record{{Before: image()}}
			case trail.UnifiedUpdate:
				made = []tt.Record{{Before: image(), After: image()}}
			default:
				made = []tt.Record{{Before: image()}, {After: image()}}
			}
			for _, rec := range made {
				rec.Type, rec.Table, rec.TransInd = c.ioType, table, trail.Middle
				records, owners = append(records, rec), append(owners, len(changes))
			}
			changes = append(changes, c)
		}
		records[0].TransInd, records[0].CSN, records[len(records)-1].TransInd = trail.First, fmt.Sprint(csn), trail.Last
		if len(records) == 1 {
			records[0].TransInd = trail.Only
		}
		for i, rec := range records {
			changes[owners[i]].rbas = append(changes[owners[i]].rbas, b.Add(rec))
		}
	}
	return tt.Open(t, b.Save(t, t.TempDir())), changes
}

// typed is a criterion as the model sees it.
type typed struct {
	line    int
	subject string // FILENAME, RECTYPE, STRING, CSN, RBA, or a column
	op      filter.Comparison
	n       int64
	text    string
}

func (c typed) isColumn() bool { return len(c.subject) <= 2 }

func (c typed) criterion() filter.Criterion {
	switch name := (filter.ColumnName{Text: c.subject}); {
	case c.subject == "FILENAME":
		return filter.Table(c.text)
	case c.subject == "RECTYPE":
		return filter.Types(trail.IOType(c.n))
	case c.subject == "STRING":
		criterion, _ := filter.TextSearch{Text: c.text}.Criterion()
		return criterion
	case c.subject == "CSN":
		return filter.CommitNumber(c.op, format.CSN(fmt.Sprint(c.n)))
	case c.subject == "RBA":
		return filter.Field(filter.RBA, c.op, c.n)
	case c.n == null:
		return filter.ColumnIsNull(name, true)
	default:
		return filter.ColumnValue(name, c.op, strconv.FormatInt(c.n, 10))
	}
}

func (c typed) accepts(n int64) bool {
	if n == null || c.n == null {
		return n == c.n
	}
	return map[filter.Comparison]bool{"=": n == c.n, "<>": n != c.n, ">=": n >= c.n, "<=": n <= c.n}[c.op]
}

func (c typed) holdsIn(image map[string]int64) bool {
	n, present := image[c.subject]
	return present && c.accepts(n)
}

func (c typed) holds(ch change) bool {
	switch c.subject {
	case "FILENAME":
		return ch.table == c.text
	case "RECTYPE":
		return int64(ch.ioType) == c.n
	case "STRING":
		return slices.Contains(ch.texts, c.text)
	case "CSN":
		return c.accepts(ch.csn)
	case "RBA":
		return slices.Contains(ch.rbas, c.n)
	}
	return slices.ContainsFunc(ch.images, c.holdsIn)
}

// randomCriteria gives a subject one lower and one upper bound at most.
func randomCriteria(r *rand.Rand, changes []change, most int) (criteria []typed) {
	line := 1
	for range r.IntN(most + 1) {
		line += r.IntN(2)
		sample := changes[r.IntN(len(changes))]
		c := typed{line: line, op: "=", subject: []string{"FILENAME", "RECTYPE", "STRING", "CSN", "CSN", "RBA", "ID", "N", "N"}[r.IntN(9)]}
		switch c.subject {
		case "FILENAME":
			c.text = sample.table
		case "RECTYPE":
			c.n = int64(sample.ioType)
		case "STRING":
			c.text, c.op = sample.texts[0], ""
		case "RBA":
			c.n = sample.rbas[r.IntN(len(sample.rbas))]
		default:
			c.op, c.n = []filter.Comparison{"=", "=", "<>", ">=", "<="}[r.IntN(5)], r.Int64N(6)
			if c.subject == "N" && c.op == "=" {
				c.n--
			}
		}
		if !c.op.Orders() || !slices.ContainsFunc(criteria, func(other typed) bool { return other.subject == c.subject && other.op == c.op }) {
			criteria = append(criteria, c)
		}
	}
	return criteria
}

func about(criteria []typed, subject string) []typed {
	return slices.DeleteFunc(slices.Clone(criteria), func(c typed) bool { return c.subject != subject })
}

// otherEnd returns the opposite bound on a bound's subject, and whether the two enclose anything.
func otherEnd(criteria []typed, c typed) (other typed, found, enclose bool) {
	for _, other := range about(criteria, c.subject) {
		if c.op.Orders() && other.op == c.op.Mirrored() {
			return other, true, c.accepts(other.n)
		}
	}
	return other, false, false
}

func anyOne(criteria []typed, ch change) bool {
	return slices.ContainsFunc(criteria, func(c typed) bool {
		other, _, enclose := otherEnd(criteria, c)
		return c.holds(ch) && (!enclose || other.holds(ch))
	})
}

// every demands each criterion, or for an equality on those subjects, one on its subject.
func every(criteria []typed, holds func(typed) bool, alternatives ...string) bool {
	return !slices.ContainsFunc(criteria, func(c typed) bool {
		if c.op == "=" && slices.Contains(alternatives, c.subject) {
			return !slices.ContainsFunc(about(criteria, c.subject), func(other typed) bool { return other.op == "=" && holds(other) })
		}
		return !holds(c)
	})
}

// narrowing reports whether two criteria on one line, or on any, are meant to hold together.
func narrowing(criteria []typed, oneLine bool) bool {
	for i, a := range criteria {
		for _, b := range criteria[:i] {
			if (a.line == b.line || !oneLine) && (!a.isColumn() || !b.isColumn()) && (a.subject != b.subject || a.op == "<>" || b.op == "<>") {
				return true
			}
		}
	}
	return false
}

func withoutColumns(criteria []typed) []typed {
	return slices.DeleteFunc(slices.Clone(criteria), typed.isColumn)
}

func included(criteria []typed, match filter.Mode, ch change) bool {
	holds := func(c typed) bool { return c.holds(ch) }
	switch {
	case len(criteria) == 0:
		return true
	case match == filter.MatchAny:
		return anyOne(criteria, ch)
	case match == filter.MatchAll:
		return every(criteria, holds, "FILENAME", "RECTYPE", "CSN", "RBA")
	}
	for _, column := range []string{"ID", "N"} {
		if !slices.ContainsFunc(ch.images, func(image map[string]int64) bool {
			return every(about(criteria, column), func(c typed) bool { return c.holdsIn(image) }, column)
		}) {
			return false
		}
	}
	others := withoutColumns(criteria)
	if narrowing(criteria, true) || len(others) == 0 {
		return every(others, holds, "FILENAME", "RECTYPE", "CSN", "RBA")
	}
	return anyOne(others, ch)
}

func excluded(criteria []typed, match filter.Mode, ch change) bool {
	if match == filter.MatchAll && len(criteria) > 0 {
		return every(criteria, func(c typed) bool { return c.holds(ch) }, "FILENAME", "RECTYPE")
	}
	return anyOne(criteria, ch)
}

func refused(criteria []typed, match filter.Mode) bool {
	return slices.ContainsFunc(criteria, func(c typed) bool {
		_, found, enclose := otherEnd(criteria, c)
		return found && !enclose && (match == "" || match == filter.MatchAll && !c.isColumn())
	})
}

// passed returns the RBAs of the changes' records that a filter passes.
func passed(ctx context.Context, opened *trail.Trail, f filter.Filter, options filter.Options) (rbas []int64, err error) {
	p, err := filter.Compile(options, f)
	if err == nil {
		err = p.Check(ctx, trail.All(opened))
	}
	if err != nil {
		return nil, err
	}
	s := trail.Selection{Trail: opened, From: opened.Start(), Filter: p}
	err = trail.Walk(ctx, s.Scan(trail.NeedRecords), func(c *trail.Chunk) error {
		for i := range c.Records {
			if rec := &c.Records[i]; rec.Selected() && rec.IsChange() {
				rbas = append(rbas, rec.RBA)
			}
		}
		return nil
	})
	return rbas, err
}

func TestCriteriaCombineAsTheModelSays(t *testing.T) {
	var partial, refusals, mixes int
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 1))
		opened, changes := randomTrail(t, r)
		for range 200 {
			include, exclude := randomCriteria(r, changes, 5), randomCriteria(r, changes, r.IntN(3))
			var f filter.Filter
			f.Include.Match, f.Exclude.Match = []filter.Mode{"", "", "", "ANY", "ALL"}[r.IntN(5)], []filter.Mode{"", "ANY", "ALL"}[r.IntN(3)]
			for list, criteria := range map[*filter.List][]typed{&f.Include: include, &f.Exclude: exclude} {
				for _, c := range criteria {
					f.Add(list, c.line, c.criterion())
				}
			}
			var want []int64
			for _, ch := range changes {
				if included(include, f.Include.Match, ch) && !excluded(exclude, f.Exclude.Match, ch) {
					want = append(want, ch.rbas...)
				}
			}
			name := fmt.Sprintf("seed %d: include %s %v, exclude %s %v", seed, f.Include.Match, include, f.Exclude.Match, exclude)
			got, err := passed(trail.WithChunks(t.Context(), 200+r.IntN(3000), 1+r.IntN(3)), opened, f, filter.Options{})
			switch mixed := f.Include.Match == "" && !narrowing(include, true) && narrowing(withoutColumns(include), false); {
			case refused(include, f.Include.Match):
				refusals++
				if !strings.Contains(fmt.Sprint(err), "enclose nothing") {
					t.Fatalf("%s: got %v, want a refusal", name, err)
				}
			case err != nil || !slices.Equal(got, want):
				t.Fatalf("%s:\n got %v, %v\nwant %v", name, got, err, want)
			case mixed != (f.Unambiguous() != nil):
				t.Fatalf("%s: mixed is %t, but got %v", name, mixed, f.Unambiguous())
			case mixed:
				mixes++
			default:
				partial += cmp.Compare(len(want), 0)
			}
		}
	}
	if partial < 500 || refusals < 10 || mixes < 50 {
		t.Errorf("the cases are too dull: %d select something, %d are refused, %d are mixed", partial, refusals, mixes)
	}
}

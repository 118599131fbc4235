package rowlife_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/query/rowlife"
	"logdump/trail/row"
	"logdump/trail/trailtest"
)

// The model is a database that knows each row by its identity, and writes a trail of what is done to it.

type key struct{ id, part string }

type modelRow struct {
	values, shown map[string]string // all, and those that the trail has shown
	keys          map[key]bool
	steps         []trail.Position
}

type model struct {
	*rand.Rand
	t       *testing.T
	dir     string
	file    *trailtest.Builder
	table   *trailtest.Table
	other   *trailtest.Table
	live    map[key]*modelRow
	all     []*modelRow
	keys    []key
	counter int
	csn     int
	first   bool
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, dir: t.TempDir(), live: map[key]*modelRow{}}
	m.file = trailtest.NewBuilder([]trailtest.Form{trailtest.Release12, trailtest.Release19}[seed%2], 0)
	columns := []format.Column{trailtest.Varchar("V", 20), trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Number("W"), trailtest.Key(trailtest.Char("PART", 3))}
	m.table, m.other = &trailtest.Table{Name: "S.T", Columns: columns}, &trailtest.Table{Name: "S.OTHER", Columns: columns}
	for id := range 2 + m.IntN(4) {
		m.keys = append(m.keys, key{strconv.Itoa(id), "a"}, key{strconv.Itoa(id), "bb"})
	}
	for _, k := range m.keys[:len(m.keys)/2] { // these are older than the trail
		m.newRow(k)
	}
	for range 60 {
		m.transaction()
	}
	m.file.Save(t, m.dir)
	return m
}

func (m *model) fresh() string { m.counter++; return strconv.Itoa(m.counter) }

func (m *model) newRow(k key) *modelRow {
	r := &modelRow{values: map[string]string{}, shown: map[string]string{}, keys: map[key]bool{k: true}}
	for _, c := range m.table.Columns {
		r.values[c.Name] = m.fresh()
	}
	r.values["ID"], r.values["PART"], m.live[k], m.all = k.id, k.part, r, append(m.all, r)
	return r
}

// image gives the key and the columns named or, with none, all.
func (m *model) image(r *modelRow, names ...string) (image trailtest.Row) {
	for _, c := range m.table.Columns {
		if image = append(image, trailtest.Value{}); c.Key || names == nil || slices.Contains(names, c.Name) {
			image[len(image)-1], r.shown[c.Name] = trailtest.V(r.values[c.Name]), r.values[c.Name]
		}
	}
	return image
}

func (m *model) write(rec trailtest.Record) trail.Position {
	if m.IntN(25) == 0 {
		m.file.Roll()
		m.file.Save(m.t, m.dir)
		m.file = trailtest.NewBuilder(m.file.Form, m.file.Seqno+1)
	}
	if rec.TransInd == trail.First && rec.Type.IsChange() {
		rec.TransInd = trail.Middle
		if m.first {
			m.csn++
			rec.TransInd, rec.CSN = trail.First, strconv.Itoa(m.csn)
		}
		m.first = false
	}
	rba := m.file.Add(rec)
	return trail.Position{Seqno: m.file.Seqno, RBA: rba}
}

func (m *model) transaction() {
	if m.IntN(8) == 0 { // the writer abends, and none of this is applied
		m.first = true
		ghost := &modelRow{values: map[string]string{"ID": "0", "PART": "a"}, shown: map[string]string{}}
		m.write(trailtest.Record{Type: trail.Delete, Table: m.table, Before: m.image(ghost, "ID")})
		m.write(trailtest.Record{Type: trail.RestartAbend})
		m.csn-- // the next stands for its second sending
	}
	if m.IntN(12) == 0 {
		m.alter()
	}
	m.first = true
	for range 1 + m.IntN(4) {
		m.change()
	}
	m.write(trailtest.Record{Type: trail.Insert, TransInd: trail.Last, Table: m.other, After: trailtest.Values("x", "0", "1", "a")})
}

// alter drops the first column that is no key, or adds one in front, which moves the key.
func (m *model) alter() {
	columns := slices.Clone(m.table.Columns)
	if i := slices.IndexFunc(columns, func(c format.Column) bool { return !c.Key }); len(columns) > 3 && m.IntN(2) == 0 {
		for _, r := range m.live {
			delete(r.shown, columns[i].Name)
		}
		columns = slices.Delete(columns, i, i+1)
	} else {
		name := "C" + m.fresh()
		if !slices.ContainsFunc(columns, func(c format.Column) bool { return c.Name == "V" }) {
			name = "V" // what the old V held is gone
		}
		columns = slices.Insert(columns, 0, trailtest.Varchar(name, 20))
		for _, r := range m.live {
			r.values[name] = "default"
		}
	}
	m.table = &trailtest.Table{Name: "S.T", Columns: columns}
	m.file.Define(m.table, trailtest.Epoch)
}

func (m *model) change() {
	k, target := m.keys[m.IntN(len(m.keys))], m.keys[m.IntN(len(m.keys))]
	r, rec := m.live[k], trailtest.Record{Table: m.table}
	switch choice := m.IntN(60); {
	case choice == 0:
		rec.Type, rec.Data = trail.Truncate, []byte{}
		at := m.write(rec)
		for _, r := range m.live {
			if r.steps != nil {
				r.steps = append(r.steps, at)
			}
		}
		clear(m.live)
		return
	case r == nil:
		r = m.newRow(k)
		rec.Type, rec.After = trail.Insert, m.image(r)
	case choice < 12:
		rec.Type, rec.Before = trail.Delete, m.image(r, "ID")
		delete(m.live, k)
	case choice < 40 && m.live[target] == nil:
		rec.Type, rec.Before = []trail.IOType{trail.PKUpdate, trail.UnifiedPKUpdate, trail.PKUpdate32}[m.IntN(3)], m.image(r, "ID")
		if rec.Type == trail.PKUpdate && m.IntN(2) == 0 {
			r.steps = append(r.steps, m.write(trailtest.Record{Type: trail.FieldComp, Table: m.table, Before: m.image(r)}))
			defer func() { r.steps = r.steps[:len(r.steps)-1] }() // the two records are one change
		}
		delete(m.live, k)
		r.values["ID"], r.values["PART"], r.keys[target], m.live[target] = target.id, target.part, true, r
		rec.After = m.image(r, "ID")
	default:
		name := m.table.Columns[slices.IndexFunc(m.table.Columns, func(c format.Column) bool { return !c.Key })].Name
		switch rec.Type = trail.FieldComp; m.IntN(3) {
		case 0:
			rec.Type, rec.Before = trail.UnifiedUpdate, m.image(r)
		case 1:
			r.steps = append(r.steps, m.write(trailtest.Record{Type: trail.FieldComp, Table: m.table, Before: m.image(r, name)}))
			defer func() { r.steps = r.steps[:len(r.steps)-1] }()
		}
		r.values[name] = m.fresh()
		rec.After = m.image(r, name)
	}
	r.steps = append(r.steps, m.write(rec))
}

// expected returns the changes of the rows that have had a key, and what is known of those that are left.
func (m *model) expected(k key, opened *trail.Trail) (steps []trail.Position, left []string) {
	alive := slices.Collect(maps.Values(m.live))
	for _, r := range m.all {
		if r.keys[k] && r.steps != nil {
			if steps = append(steps, r.steps...); slices.Contains(alive, r) {
				left = append(left, fmt.Sprint(r.shown))
			}
		}
	}
	slices.SortFunc(steps, opened.Compare)
	return slices.Compact(steps), slices.Sorted(slices.Values(left))
}

func TestRowsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(40) {
		m := newModel(t, seed)
		opened := trailtest.Open(t, filepath.Join(m.dir, "aa"))
		for i, k := range m.keys {
			ctx := trail.WithChunks(t.Context(), []int{200, 700, 1 << 20}[i%3], 1+i%4)
			search, err := rowlife.Question{
				Trail: opened, Match: func(name string) bool { return name == "S.T" },
				Key: []rowlife.Typed{{Text: "0" + k.id + ".0"}, {Text: k.part}},
			}.Find(ctx)
			if err != nil {
				t.Fatal(err)
			}
			var steps []trail.Position
			outcome, err := search.Follow(ctx, func(step *rowlife.Step) error {
				for _, a := range step.Altered {
					if a.Before.Equal(a.After) {
						t.Errorf("seed %d: %s alters nothing in %s", seed, step.Position, a.Column)
					}
				}
				steps = append(steps, step.Position)
				return nil
			})
			if err != nil || outcome.Conflicts+outcome.Unreadable > 0 || outcome.Doubt != "" {
				t.Fatalf("seed %d, key %v: %v, %+v", seed, k, err, outcome)
			}
			wantSteps, wantLeft := m.expected(k, opened)
			if left := existing(t, outcome); !slices.Equal(steps, wantSteps) || !slices.Equal(left, wantLeft) {
				t.Fatalf("seed %d, key %v:\n got %v %v\nwant %v %v", seed, k, steps, left, wantSteps, wantLeft)
			}
			if holder := m.live[k]; outcome.Last.LeavesRow() != (holder != nil && holder.steps != nil) {
				t.Fatalf("seed %d, key %v: it ends with %v", seed, k, outcome.Last)
			}
		}
	}
}

func existing(t *testing.T, outcome *rowlife.Outcome) (rows []string) {
	for _, r := range outcome.Rows {
		known := map[string]string{}
		for _, cell := range r.Cells {
			if cell.Stale || r.Doubt != "" || r.Contradicted {
				t.Errorf("doubts %+v in a sound trail", r)
			}
			if cell.Kind != row.Absent {
				known[cell.Column] = strings.TrimRight(string(cell.Bytes), " ")
			}
		}
		if r.Last.LeavesRow() {
			rows = append(rows, fmt.Sprint(known))
		}
	}
	return slices.Sorted(slices.Values(rows))
}

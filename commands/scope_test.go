package commands

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

// modelChange is a change that stands. Its ID is its place in the trail, from 1, and names its row.
type modelChange struct {
	id, csn, value int
	table          string
	at, start      trail.Position // of its first record, and of its transaction
	last           trail.Position // of its last record
	time           time.Time
}

func before(a, b trail.Position) bool {
	return a.Seqno < b.Seqno || a.Seqno == b.Seqno && a.RBA < b.RBA
}

// writeModelTrail writes two days in some twenty files, with updates of two records, and restarts that send a transaction again.
func writeModelTrail(t *testing.T, random *rand.Rand) (changes []modelChange) {
	columns := []format.Column{trailtest.Key(trailtest.Integer("ID", 0)), trailtest.Integer("V", 0)}
	tables := []*trailtest.Table{{Name: "S.A", Columns: columns}, {Name: "S.B", Columns: columns}, {Name: "T.C", Columns: columns}}
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	roll := func() {
		b.Roll()
		b.Save(t, ".")
		b = trailtest.NewBuilder(b.Form, b.Seqno+1)
	}
	for csn := 100; csn < 160; csn++ {
		var records []trailtest.Record
		var added []modelChange
		for range 1 + random.IntN(4) {
			table := tables[random.IntN(3)]
			c := modelChange{id: len(changes) + len(added) + 1, csn: csn, value: random.IntN(3), table: table.Name}
			c.time = trailtest.Epoch.Add(time.Duration(csn-100) * 45 * time.Minute)
			row := trailtest.Values(strconv.Itoa(c.id), strconv.Itoa(c.value))
			rec := trailtest.Record{Type: trail.Insert, TransInd: trail.Middle, Table: table, Time: c.time, After: row}
			if random.IntN(3) == 0 {
				rec.Type = trail.FieldComp
				records = append(records, rec)
				records[len(records)-1].Before, records[len(records)-1].After = trailtest.Values(strconv.Itoa(c.id), "9"), nil
			}
			records, added = append(records, rec), append(added, c)
		}
		records[len(records)-1].TransInd = trail.Last
		records[0].TransInd = map[trail.TransInd]trail.TransInd{trail.Middle: trail.First, trail.Last: trail.Only}[records[0].TransInd]
		records[0].CSN, records[0].ID = strconv.Itoa(csn), fmt.Sprint("1.1.", csn)
		if len(records) > 1 && random.IntN(8) == 0 {
			b.Add(records[0])
			roll()
			b.Add(trailtest.Record{Type: trail.RestartAbend})
		}
		next, first := 0, trail.Position{}
		for i, rec := range records {
			if random.IntN(10) == 0 {
				roll()
			}
			rba := b.Add(rec)
			at := trail.Position{Seqno: b.Seqno, RBA: rba}
			if i == 0 {
				first = at
			}
			c := &added[next]
			if c.at == (trail.Position{}) {
				c.at, c.start = at, first
			}
			if rec.After != nil {
				c.last = at
				next++
			}
		}
		changes = append(changes, added...)
	}
	b.Save(t, ".")
	return changes
}

type changeTest func(modelChange) bool

// sessionModel is the manual's rules for the session, beside a session that it checks.
type sessionModel struct {
	*testing.T
	random     *rand.Rand
	all        []modelChange
	session    *Session
	out        *strings.Builder
	onTerminal bool
	lines      []string

	start          *trail.Position
	read, moved    bool // since the last start
	filter, where  changeTest
	asked, refused int
}

func (m *sessionModel) run(line string) string {
	m.lines = append(m.lines, line)
	m.out.Reset()
	m.session.runLine(line)
	m.session.Flush()
	return m.out.String()
}

func (m *sessionModel) cursor() (at trail.Position) {
	words := m.session.state.PromptWords()
	if _, err := fmt.Sscanf(words[len(words)-1], "%d:%d", &at.Seqno, &at.RBA); err != nil {
		m.Fatal(words, err)
	}
	return at
}

func (m *sessionModel) pick() modelChange { return m.all[m.random.IntN(len(m.all))] }

func (m *sessionModel) startAt(line string) {
	m.run(line)
	m.start, m.read, m.moved = new(m.cursor()), false, false
	if *m.start == (trail.Position{}) {
		m.start = nil
	}
}

func (m *sessionModel) browse() {
	c := m.all[m.random.IntN(len(m.all)/2)]
	switch m.random.IntN(12) {
	case 0, 1:
		m.startAt("pos first")
	case 2:
		m.startAt(fmt.Sprint("pos ", c.start))
	case 3:
		m.startAt("begin " + c.time.Format(time.DateTime))
	case 4:
		m.startAt(fmt.Sprint("sfcsn ", c.csn))
	case 5, 6:
		m.run([]string{"n", "n 3", "list 2"}[m.random.IntN(3)])
		m.read = true
	case 7:
		m.run([]string{"sfnt", "skip 2", "sfet"}[m.random.IntN(3)])
		m.moved = true
	case 8:
		m.run("filter clear")
		m.filter, m.where = nil, nil
	case 9:
		m.run("filter clear filename; filter filename S.*")
		m.filter = func(c modelChange) bool { return c.table != "T.C" }
	case 10:
		m.run(fmt.Sprint("where V <> ", c.value))
		m.where = func(other modelChange) bool { return other.value != c.value }
	case 11:
		m.run(fmt.Sprint("transaction ", c.at, "; info; row ", c.table, " ", c.id)) // none of which moves the cursor
	}
}

// modelClauses is a line's clauses, and what they mean.
type modelClauses struct {
	words         []string
	tests         []changeTest
	last          int
	picks, placed bool // it has TABLE, CSN, TRANSACTION or WHERE; it has FROM, CSN or TRANSACTION
}

func (m *sessionModel) clauses(takesLast bool) (k modelClauses) {
	add := func(test changeTest, format string, args ...any) {
		k.words, k.tests = append(k.words, fmt.Sprintf(format, args...)), append(k.tests, test)
	}
	sometimes := func() bool { return m.random.IntN(6) == 0 }
	a, b := m.pick(), m.pick()
	if a.id > b.id {
		a, b = b, a
	}
	switch m.random.IntN(12) {
	case 0:
		add(func(c modelChange) bool { return !c.time.Before(a.time) }, "from %s", a.time.Format(time.DateTime))
	case 1:
		add(func(c modelChange) bool { return c.csn >= a.csn }, "since csn %d", a.csn)
	case 2:
		add(func(c modelChange) bool { return !before(c.at, a.start) }, "from %s", a.start)
	case 3:
		add(func(c modelChange) bool { return c.csn == a.csn || c.csn == b.csn }, "csn %d, %d", a.csn, b.csn)
		k.picks = true
	case 4:
		add(func(c modelChange) bool { return c.csn == a.csn }, "transaction %s", a.last)
		k.picks = true
	}
	k.placed = k.words != nil
	switch m.random.IntN(12) {
	case 0:
		add(func(c modelChange) bool { return !c.time.After(b.time) }, "until %s", b.time.Format(time.DateTime))
	case 1:
		add(func(c modelChange) bool { return c.csn <= b.csn }, "until csn %d", b.csn)
	case 2:
		add(func(c modelChange) bool { return before(c.at, b.start) }, "until %s", b.start)
	}
	if sometimes() {
		add(func(c modelChange) bool { return c.table == a.table }, "table %s", a.table[m.random.IntN(2)*2:])
		k.picks = true
	}
	if sometimes() {
		add(func(c modelChange) bool { return c.value == a.value || c.id == b.id }, "where V = %d or ID = %d", a.value, b.id)
		k.picks = true
	}
	if takesLast && sometimes() {
		k.last = 1 + m.random.IntN(30)
		k.words = append(k.words, fmt.Sprint("last ", k.last))
	}
	m.random.Shuffle(len(k.words), func(i, j int) { k.words[i], k.words[j] = k.words[j], k.words[i] })
	return k
}

func (m *sessionModel) selected(k modelClauses, from trail.Position) (ids []int) {
	for _, c := range m.all {
		fails := func(test changeTest) bool { return test != nil && !test(c) }
		if !before(c.last, from) && !slices.ContainsFunc(k.tests, fails) && !fails(m.filter) && !fails(m.where) {
			ids = append(ids, c.id)
		}
	}
	if k.last > 0 {
		return ids[max(len(ids)-k.last, 0):]
	}
	return ids
}

// modelQuestion is a question whose answer shows the ID of each change.
type modelQuestion struct {
	line               string
	id                 *regexp.Regexp
	isReport, isScript bool
}

var modelQuestions = []modelQuestion{
	{line: "export json", id: regexp.MustCompile(`"after":\{"ID":(\d+)`)},
	{line: "export sql for postgres", id: regexp.MustCompile(`(?:VALUES \(|WHERE "ID" = )(\d+)`), isScript: true},
	{line: "export undo for postgres", id: regexp.MustCompile(`WHERE "ID" = (\d+)`), isScript: true},
	{line: "list all", id: regexp.MustCompile(`(?m)^\d+:\d+ .* (?:Insert|Update) .* (\d+)$`), isReport: true},
	{line: "count by ID top 999 as csv", id: regexp.MustCompile(`(?m)^(\d+),\d+,\d+,1\r$`), isReport: true},
}

// answer returns where the model starts the question, unless it refuses it.
func (m *sessionModel) answer(q modelQuestion, k modelClauses) (from trail.Position, refuses bool) {
	isFiltered := m.filter != nil || m.where != nil
	switch {
	case k.words == nil && !isFiltered && strings.Contains(q.line, "undo"):
		return from, true
	case k.words != nil:
		return from, q.isScript && (isFiltered && k.picks || m.start != nil && !k.placed)
	case !m.read && !m.moved:
		return m.cursor(), false
	}
	onlyRead := !m.moved && m.start == nil
	return from, !m.onTerminal || !q.isReport && !onlyRead
}

func (m *sessionModel) ask() {
	q := modelQuestions[m.random.IntN(len(modelQuestions))]
	k := m.clauses(!q.isScript && !strings.HasPrefix(q.line, "count"))
	from, refuses := m.answer(q, k)
	cursor := m.session.promptState()
	out := m.run(strings.Join(append([]string{q.line}, k.words...), " "))
	m.asked++
	if m.session.promptState() != cursor {
		m.fail("the cursor has moved", out)
	}
	if !refuses {
		m.check(q, out, m.selected(k, from))
		return
	}
	m.refused++
	if !strings.HasPrefix(out, "Error: ") {
		m.fail("it should be refused", out)
	}
	for _, offer := range regexp.MustCompile(`(?m)^  (.*)$`).FindAllStringSubmatch(out, -1) {
		line, from := offer[1], trail.Position{}
		if strings.HasPrefix(line, "FILTER CLEAR;") {
			m.filter, m.where = nil, nil
		}
		k := k
		if strings.HasSuffix(line, "TRANSACTION HERE") {
			here := m.all[slices.IndexFunc(m.all, func(c modelChange) bool { return !before(c.last, m.cursor()) })]
			k.tests = []changeTest{func(c modelChange) bool { return c.csn == here.csn }}
		}
		switch _, point, _ := strings.Cut(line, " FROM "); point {
		case "", "FIRST":
		case "HERE":
			from = m.cursor()
		default:
			_, _ = fmt.Sscanf(point, "%d:%d", &from.Seqno, &from.RBA) // the answer shows if this fails
		}
		m.check(q, m.run(line), m.selected(k, from))
	}
}

func (m *sessionModel) check(q modelQuestion, out string, want []int) {
	var got []int
	for _, match := range q.id.FindAllStringSubmatch(out, -1) {
		id, _ := strconv.Atoi(match[1])
		got = append(got, id)
	}
	slices.Sort(got)
	if m.lines[len(m.lines)-1] == "list all" && m.filter == nil && m.where == nil {
		got = slices.Compact(got) // it lists every record, and so what a restart abandoned too
	}
	if !slices.Equal(got, want) || strings.Contains(out, "Error: ") {
		m.fail(fmt.Sprintf("got %v, want %v", got, want), out)
	}
	if len(want) < len(m.all) && strings.Count(out, "Covered: ")-strings.Count(out, "-- Covered: ") != 1 {
		m.fail("a narrowed question must say so once", out)
	}
}

func (m *sessionModel) fail(why, out string) {
	m.Fatalf("on a terminal %v, after\n%s\n%s:\n%.1500s", m.onTerminal, strings.Join(m.lines[max(len(m.lines)-15, 0):], "\n"), why, out)
}

func TestQuestionsAgreeWithAModelOfTheSession(t *testing.T) {
	asked, refused := 0, 0
	for seed := range uint64(8) {
		t.Chdir(t.TempDir())
		random, out := rand.New(rand.NewPCG(seed, 20)), new(strings.Builder)
		m := &sessionModel{T: t, random: random, all: writeModelTrail(t, random), out: out, onTerminal: seed%2 == 0}
		m.session = newTestSession(trail.WithChunks(t.Context(), 500<<(seed%4*3), 2), out)
		if !m.onTerminal {
			m.session.RunLines(nil)
		}
		m.run("open aa")
		for range 150 {
			if random.IntN(2) == 0 {
				m.ask()
			} else {
				m.browse()
			}
			if m.cursor().Seqno > m.all[len(m.all)*3/4].at.Seqno { // where a search might find nothing
				m.startAt("pos first")
			}
		}
		m.session.Close()
		asked, refused = asked+m.asked, refused+m.refused
	}
	if refused == 0 || refused > asked/2 {
		t.Errorf("%d of %d questions were refused", refused, asked)
	}
}

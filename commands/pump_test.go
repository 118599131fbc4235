package commands

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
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

// This file has a model of a database, a writer and a pump, both of which fail in the ways that
// real ones do. It knows what became of each transaction, and every command must tell that story.

// sourceTx is a transaction of the database. It inserts the rows with the keys 10 × id and the next.
type sourceTx struct{ csn, id int }

func (tx sourceTx) keys() []int { return []int{10 * tx.id, 10*tx.id + 1} }

// sentTx is a transaction as a process has written it.
type sentTx struct {
	sourceTx
	abandoned  bool // after its first change
	start, end trail.Position
}

// sentTrail is all that a process has written.
type sentTrail struct {
	path     string
	isPurged bool
	sent     []sentTx
}

// sendWithMishaps returns what a process writes of its input. The first and the last two go well.
func sendWithMishaps(random *rand.Rand, input []sourceTx) (sent []sentTx) {
	const resend, moved, again, late, reordered = 0, 1, 2, 3, 4
	allowed := random.Perm(8)[:random.IntN(5)]
	input = slices.Clone(input)
	for i := 0; i < len(input); i++ {
		mishap := random.IntN(24)
		if !slices.Contains(allowed, mishap) || i < 2 || i > len(input)-7 {
			mishap = -1
		}
		switch mishap {
		case resend, moved:
			sent = append(sent, sentTx{sourceTx: input[i], abandoned: true})
			if mishap == moved {
				i += 1 + random.IntN(2)
			} else if random.IntN(2) == 0 {
				i -= random.IntN(3) // its checkpoint lay further back
			}
		case again:
			i -= 1 + random.IntN(2)
		case late:
			held := input[i]
			input = slices.Insert(slices.Delete(input, i, i+1), i+1+random.IntN(3), held)
		}
		if slices.Contains(allowed, reordered) && i >= 2 && i < len(input)-4 && input[i].csn == input[i+1].csn {
			input[i], input[i+1] = input[i+1], input[i]
		}
		sent = append(sent, sentTx{sourceTx: input[i]})
	}
	return sent
}

var pumpedTable = &trailtest.Table{Name: "S.A", Columns: []format.Column{trailtest.Key(trailtest.Integer("ID", 0))}}

// writeSent begins a new file at a restart, and now and then. It completes the headers that can bound their files.
func writeSent(t *testing.T, random *rand.Rand, dir string, seqno int, sent []sentTx) *sentTrail {
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	b := trailtest.NewBuilder(trailtest.Forms()[1+random.IntN(2)], seqno)
	var csns []int
	nextFile := func(closed bool) {
		if closed {
			b.Roll()
		}
		header := format.ParseHeader(b.Bytes)
		written := trail.TimestampOf(trailtest.Epoch.AddDate(1, 0, 0)) // the writer's clock does not go back with what it sends again
		header.Order().Put(header.Set(format.KeyCreationTime), uint64(written))
		if !slices.IsSorted(csns) { // its first and last are no bounds
			header.Unset(format.KeyLastCSN)
		}
		copy(b.Bytes, header.Bytes())
		b.Save(t, dir)
		b, csns = trailtest.NewBuilder(b.Form, b.Seqno+1), nil
	}
	insert := func(tx sourceTx, nth int) trail.Position {
		rec := trailtest.Record{Type: trail.Insert, Table: pumpedTable, TransInd: trail.Last, After: trailtest.Values(strconv.Itoa(tx.keys()[nth]))}
		rec.Time = trailtest.Epoch.Add(time.Duration(tx.csn) * time.Hour)
		if random.IntN(12) == 0 {
			nextFile(true)
		}
		if nth == 0 {
			rec.TransInd, rec.CSN, rec.ID = trail.First, strconv.Itoa(tx.csn), strconv.Itoa(tx.id)
			csns = append(csns, tx.csn)
		}
		return trail.Position{Seqno: b.Seqno, RBA: b.Add(rec)}
	}
	for i := range sent {
		tx := &sent[i]
		tx.start = insert(tx.sourceTx, 0)
		if tx.abandoned {
			nextFile(false)
			b.Add(trailtest.Record{Type: trail.RestartAbend})
			continue
		}
		insert(tx.sourceTx, 1)
		tx.end = trail.Position{Seqno: b.Seqno, RBA: int64(len(b.Bytes))}
	}
	b.Save(t, dir)
	return &sentTrail{dir + "/aa", seqno > 0, sent}
}

func commitsIn(sent []sentTx) (commits []sourceTx) {
	for _, tx := range sent {
		if !tx.abandoned {
			commits = append(commits, tx.sourceTx)
		}
	}
	return commits
}

func (s *sentTrail) isCopy(i int) bool {
	return !s.sent[i].abandoned && slices.Contains(commitsIn(s.sent[:i]), s.sent[i].sourceTx)
}

func (s *sentTrail) goesBack(i int) bool {
	isHigher := func(tx sourceTx) bool { return tx.csn > s.sent[i].csn }
	return s.isCopy(i) || !s.sent[i].abandoned && slices.ContainsFunc(commitsIn(s.sent[:i]), isHigher)
}

// isLost needs no look at the CSNs that follow, as the last transaction always commits.
func (s *sentTrail) isLost(i int) bool {
	return !slices.Contains(commitsIn(s.sent), s.sent[i].sourceTx)
}

// where returns the places from one on for which a test holds.
func (s *sentTrail) where(from int, holds func(int) bool) (places []int) {
	for i := from; i < len(s.sent); i++ {
		if holds(i) {
			places = append(places, i)
		}
	}
	return places
}

// placeOf returns how many transactions start before a position.
func (s *sentTrail) placeOf(p trail.Position) int {
	return len(s.where(0, func(i int) bool { return before(s.sent[i].start, p) }))
}

func keysOf(commits []sourceTx) (keys []int) {
	for _, tx := range commits {
		keys = append(keys, tx.keys()...)
	}
	return keys
}

// pumpedAnswer has the fields of all the reports that the model looks at.
type pumpedAnswer struct {
	Seqno                 int
	RBA                   int64
	Kind, XID             string
	Exact                 bool
	Changes, Transactions int
	Abandoned             int
	After                 struct{ ID int }
	Merge                 *trail.Position
}

func (a pumpedAnswer) position() trail.Position { return trail.Position{Seqno: a.Seqno, RBA: a.RBA} }

// pumpedRun is one line, typed on one of the trails.
type pumpedRun struct {
	t       *testing.T
	line    string
	output  string // with single blanks between its words
	status  Status
	answers []pumpedAnswer
}

func (s *sentTrail) run(t *testing.T, format string, args ...any) *pumpedRun {
	r := &pumpedRun{t: t, line: "open " + s.path + "; " + fmt.Sprintf(format, args...)}
	var out strings.Builder
	session := newTestSession(trail.WithChunks(t.Context(), []int{300, 1 << 20}[len(r.line)%2], 2), &out)
	session.RunLines([]string{r.line})
	r.status = session.Close()
	r.output = strings.Join(strings.Fields(out.String()), " ")
	for line := range strings.Lines(out.String()) {
		var answer pumpedAnswer
		if json.Unmarshal([]byte(line), &answer) == nil {
			r.answers = append(r.answers, answer)
		}
	}
	return r
}

func (r *pumpedRun) want(what string, got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("%s: %s is %v, want %v\n…%s", r.line, what, got, want, r.output[max(len(r.output)-600, 0):])
	}
}

func (r *pumpedRun) says(pattern string, want bool) {
	r.t.Helper()
	r.want("that it says "+pattern, regexp.MustCompile(pattern).MatchString(r.output), want)
}

func (r *pumpedRun) keys() (keys []int) {
	for _, answer := range r.answers {
		keys = append(keys, answer.After.ID)
	}
	return keys
}

// The words in which commands tell of a loss, and of a second copy.
const saysLost, saysTwice = `\blost\b|never (sent|gets)`, `twice|second (copy|time)|repeat`

func TestEveryCommandTellsTheStoryOfAWriterAndAPump(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			random := rand.New(rand.NewPCG(seed, 21))
			var database []sourceTx
			for id, csn := 1, 100; id <= 30; id++ {
				if id < 4 || id > 27 || random.IntN(3) > 0 {
					csn++
				}
				database = append(database, sourceTx{csn, id})
			}
			local := writeSent(t, random, "local", 0, sendWithMishaps(random, database))
			input := commitsIn(local.sent)
			startsLate, isBehind := seed%3 == 1, seed%4 == 1
			if startsLate {
				input = slices.DeleteFunc(input, func(tx sourceTx) bool { return tx == database[0] })
			}
			if isBehind {
				input = input[:len(input)-1]
			}
			remote := writeSent(t, random, "remote", int(seed%2)*7, sendWithMishaps(random, input))

			for _, s := range []*sentTrail{local, remote} {
				checkVerifyOf(t, s)
				checkSalvageOf(t, s)
				for _, from := range slices.Concat([]int{0, random.IntN(len(s.sent))}, s.where(0, s.goesBack), s.where(0, s.isLost)) {
					checkExportOf(t, s, from)
					checkRowOf(t, s, from)
					checkCheckpointIn(t, s, from)
				}
			}
			checkCompareOf(t, local, remote, startsLate && seed%2 == 0)
			for range 6 {
				checkLocateOf(t, local, random.IntN(len(local.sent)), remote)
				checkLocateOf(t, remote, random.IntN(len(remote.sent)), local)
			}
		})
	}
}

func checkVerifyOf(t *testing.T, s *sentTrail) {
	var want []pumpedAnswer
	stretch := -1 // the fault of the transactions that are going back
	for i, tx := range s.sent {
		fault := pumpedAnswer{Seqno: tx.start.Seqno, RBA: tx.start.RBA}
		switch {
		case s.isLost(i):
			fault.Kind = "not_resent"
			want = append(want, fault)
		case tx.abandoned:
		case !s.goesBack(i):
			stretch = -1
		default:
			if stretch < 0 {
				stretch, fault.Kind = len(want), "repeated"
				want = append(want, fault)
			}
			if !s.isCopy(i) {
				want[stretch].Kind = "out_of_order"
			}
		}
	}
	r := s.run(t, "verify as json")
	r.want("the faults", r.answers, want)
	r.want("the status", r.status, min(len(want), 1)*3)
	r.says("sent those again", len(s.where(0, func(i int) bool { return s.sent[i].abandoned && !s.isLost(i) })) > 0)
}

func checkSalvageOf(t *testing.T, s *sentTrail) {
	r := s.run(t, "salvage new !")
	r.says(saysLost, s.where(0, s.isLost) != nil)
	r.says("Kept, though", s.where(0, s.goesBack) != nil)
	r.want("the number said to come again", strings.Count(r.output, "holds it again"), len(s.sent)-len(commitsIn(s.sent))-len(s.where(0, s.isLost)))
	r = s.run(t, "open new; export json")
	r.want("the rows", r.keys(), keysOf(commitsIn(s.sent)))
}

func checkExportOf(t *testing.T, s *sentTrail, from int) {
	hasLost := s.where(from, s.isLost) != nil
	// A late transaction does no harm to an export that starts after those which it should have preceded.
	rest := &sentTrail{sent: s.sent[from:]}
	goesBack := s.where(from, s.isCopy) != nil || rest.where(0, rest.goesBack) != nil
	r := s.run(t, "export json from %s", positionPoint(s.sent[from].start))
	r.want("the rows", r.keys(), keysOf(commitsIn(s.sent[from:])))
	r.says(saysLost, hasLost)
	r.says(saysTwice+"|late|goes back", goesBack)

	// A report looks back only a little from its start, so it need not notice a repeat that began in an earlier file.
	before := commitsIn(s.sent[:from])
	startsLower := len(before) > 0 && s.sent[from].csn < before[len(before)-1].csn
	mustSay := startsLower || rest.where(0, rest.goesBack) != nil
	if mustSay || s.where(from, s.goesBack) == nil {
		for _, question := range []string{"tables", "timeline", "count", "count by @op", "count detail as json", "list"} {
			s.run(t, "%s from %s", question, positionPoint(s.sent[from].start)).says(saysTwice, mustSay)
		}
	}

	for _, line := range []string{"pos %s; export sql for postgres", "export undo for postgres from %s"} {
		r = s.run(t, line, s.sent[from].start)
		r.want("that it is refused", r.status == 1, hasLost || goesBack)
		r.says("COMMIT", !hasLost && !goesBack)
	}
}

// positionPoint cannot be taken for a time.
func positionPoint(p trail.Position) string { return fmt.Sprintf("%d:%04d", p.Seqno, p.RBA) }

func checkRowOf(t *testing.T, s *sentTrail, i int) {
	copies := s.where(0, func(j int) bool { return s.isCopy(j) && s.sent[j].sourceTx == s.sent[i].sourceTx })
	r := s.run(t, "row S.A %d", s.sent[i].keys()[0])
	r.says(saysLost, s.isLost(i))
	r.says(saysTwice, copies != nil)
	r.says("would abend", false)
	r.says("the row exists", !s.isLost(i))
}

// checkCheckpointIn has a reader that has applied all before a transaction.
func checkCheckpointIn(t *testing.T, s *sentTrail, from int) {
	checkpoint, rest := s.sent[from].start, commitsIn(s.sent[from:])
	r := s.run(t, "pending %s as json", checkpoint)
	r.want("the answer", r.answers, []pumpedAnswer{{Changes: 2 * len(rest), Transactions: len(rest), Abandoned: len(s.sent[from:]) - len(rest)}})
	r.says(saysLost, s.where(from, s.isLost) != nil)

	applied := commitsIn(s.sent[:from])
	wouldRepeat := slices.ContainsFunc(rest, func(tx sourceTx) bool { return slices.Contains(applied, tx) })
	r = s.run(t, "cutover RA %s, RB %[1]s as json", checkpoint)
	if len(r.answers) != 1 {
		t.Fatalf("%s: got %s", r.line, r.output)
	}
	merge := r.answers[0].Merge
	isLate := func(i int) bool { return s.goesBack(i) && !s.isCopy(i) }
	mayRepeat := s.isPurged && s.where(from, isLate) != nil // its first copy may be purged
	r.want("that there is no merge", merge == nil, wouldRepeat || mayRepeat)
	if merge != nil {
		r.want("the place of the merge", s.placeOf(*merge), from)
		r = s.run(t, "cutover RA %s, RB %[1]s", checkpoint)
		r.says(saysTwice, s.where(from, s.isCopy) != nil)
		r.says(saysLost, s.where(from, s.isLost) != nil)
	}
}

func checkCompareOf(t *testing.T, local, remote *sentTrail, startsLate bool) {
	count := func(s *sentTrail, tx sourceTx) int {
		return len(s.where(0, func(i int) bool { return !s.sent[i].abandoned && s.sent[i].sourceTx == tx }))
	}
	var want, mayBe []string
	if startsLate {
		want = append(want, "starts_late 1")
	}
	for i, tx := range local.sent {
		if tx.abandoned || local.isCopy(i) || tx.id == 1 && count(remote, tx.sourceTx) == 0 {
			continue
		}
		sent, arrived := count(local, tx.sourceTx), count(remote, tx.sourceTx)
		repeated := fmt.Sprint("repeated ", tx.id)
		switch {
		case arrived == 0 && i < len(local.sent)-1:
			want = append(want, fmt.Sprint("missing ", tx.id))
		case arrived > sent:
			want = append(want, slices.Repeat([]string{repeated}, arrived-sent)...)
		case arrived < sent:
			mayBe = append(mayBe, repeated) // unless the copy has taken the place of a first that was lost
		}
	}
	r := local.run(t, "compare %s as json", remote.path)
	certain := func(r *pumpedRun, fromCSN, untilCSN int) (differences []string) {
		for _, answer := range r.answers {
			tx := local.sent[slices.IndexFunc(local.sent, func(tx sentTx) bool { return strconv.Itoa(tx.id) == answer.XID })]
			difference := answer.Kind + " " + answer.XID
			if fromCSN <= tx.csn && tx.csn <= untilCSN && !slices.Contains(mayBe, difference) {
				differences = append(differences, difference)
			}
		}
		return slices.Sorted(slices.Values(differences))
	}
	r.want("the differences", certain(r, 0, 999), slices.Sorted(slices.Values(want)))
	r.want("the status", r.status, min(len(r.answers), 1)*3)

	// Though files are passed over, clauses give just the differences that they select.
	for csn := 103; csn < 120; csn += 2 {
		narrowed := local.run(t, "compare %s from csn %d until csn %d as json", remote.path, csn, csn+1)
		narrowed.want("the differences", certain(narrowed, 0, 999), certain(r, csn, csn+1))
	}
}

// checkLocateOf moves a reader that has applied all before a transaction to the other trail.
func checkLocateOf(t *testing.T, s *sentTrail, from int, other *sentTrail) {
	applied := commitsIn(s.sent[:from])
	due := slices.DeleteFunc(commitsIn(s.sent[from:]), func(tx sourceTx) bool { return slices.Contains(applied, tx) })
	isRight := func(place int) bool {
		skips := slices.ContainsFunc(commitsIn(other.sent[:place]), func(tx sourceTx) bool { return slices.Contains(due, tx) })
		repeats := slices.ContainsFunc(commitsIn(other.sent[place:]), func(tx sourceTx) bool { return slices.Contains(applied, tx) })
		return !skips && !repeats
	}
	r := s.run(t, "locate %s in %s as json", s.sent[from].start, other.path)
	if r.status != 0 {
		isAtAnEnd := due[0].id == 1 || due[0].id == 30
		r.want("that a right position is refused", !isAtAnEnd && other.where(0, isRight) != nil, false)
		return
	}
	place := other.placeOf(r.answers[0].position())
	r.want("that the position is right", isRight(place), true)
	r.want("that it is exact", r.answers[0].Exact, slices.Contains(commitsIn(other.sent), due[0]))
	r.says("comes twice", other.where(place, other.isCopy) != nil)
	for _, i := range other.where(0, other.isLost) {
		if i >= place && !slices.Contains(applied, other.sent[i].sourceTx) || slices.Contains(due, other.sent[i].sourceTx) {
			r.says(saysLost, true)
		}
	}
}

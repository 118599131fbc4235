package site_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/query/balance"
	"logdump/trail/query/cutover"
	"logdump/trail/trailtest"
)

// change is a row's change or DDL, in a model that shares no code with the parser or the planner.
type change struct {
	at    int64
	table string
	key   int
	ddl   bool
}

var (
	mapLine  = regexp.MustCompile(`^MAP (\S+), TARGET ([^,;]+)(.*?)(?:, FILTER \(@RANGE \((\d+), (\d+), ID\)\))?(?:, THREAD\w* \(.*\))?;$`)
	opposite = map[string]string{"NOINSERTUPDATES": "INSERTUPDATES", "GETDELETES": "IGNOREDELETES"}
)

// apply does what a Replicat does with the changes: each MAP that matches applies, unless an exclusion anywhere in the file matches too.
func apply(t *testing.T, file string, changes []change, applied map[string]int) {
	t.Helper()
	ddl, switches, excluded := "DDL INCLUDE MAPPED INCLUDE UNMAPPED", map[string]bool{}, []string{}
	var statements [][]string
	for line := range strings.SplitSeq(strings.ReplaceAll(file, "&\n ", ""), "\n") {
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == "", word == "--", word == "USERID":
		case word == "DDL":
			ddl = line
		case word == "MAPEXCLUDE":
			excluded = append(excluded, rest)
		case opposite[word] != "":
			delete(switches, opposite[word])
		case word == "INSERTUPDATES", word == "IGNOREDELETES":
			switches[word] = true
		case mapLine.MatchString(line):
			statements = append(statements, append(mapLine.FindStringSubmatch(line), fmt.Sprint(slices.Sorted(maps.Keys(switches)))))
		default:
			t.Fatalf("the model does not know %q", line)
		}
	}
	for _, c := range changes {
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, c.table); return ok }
		for _, m := range statements {
			n, _ := strconv.Atoi(cmp.Or(m[4], "1"))
			of, _ := strconv.Atoi(cmp.Or(m[5], "1"))
			switch target := strings.Replace(m[2], "*", c.table[2:], 1); {
			case !matches(m[1]) || slices.ContainsFunc(excluded, matches):
			case c.ddl && !strings.Contains(ddl+" ", "EXCLUDE OBJNAME "+c.table+" "):
				applied[fmt.Sprint(c, " to ", target)]++
			case !c.ddl && c.key%of == n-1:
				applied[fmt.Sprint(c, " to ", target, m[3], m[6])]++
			}
		}
	}
}

// tableNames has, last in each schema, those that the sample never sees.
var tableNames = strings.Fields("S.A S.B S.C S.X1 T.A T.B T.C U.A S.NEW S.X2 T.NEW U.NEW")

const sampled = 8

// randomFiles gives each table to some groups, by name, by wildcard or in ranges, or to none.
func randomFiles(random *rand.Rand) (names, files []string) {
	groups := 1 + random.IntN(3)
	lines, ddl := make([][]string, groups), slices.Repeat([]string{"DDL INCLUDE MAPPED"}, groups)
	clauses := func() string {
		return []string{"", "", ", COLMAP (USEDEFAULTS, V = 'a;b')", ", KEYCOLS (ID)", ", KEYCOLS (V)", ", WHERE (V = 'x'), FILTER (ID > 0)"}[random.IntN(6)]
	}
	add := func(group int, statement string) {
		on := random.IntN(8)
		lines[group] = append(lines[group], []string{"INSERTUPDATES\n", "IGNOREDELETES\n", ""}[min(on, 2)]+statement+[]string{"\nNOINSERTUPDATES", "\nGETDELETES", ""}[min(on, 2)])
	}
	for _, schema := range []string{"S", "T", "U"} {
		catcher, withoutX := random.IntN(groups+1), random.IntN(3) == 0
		if catcher < groups {
			add(catcher, fmt.Sprintf("MAP %s.*, TARGET D%s.*%s;", schema, schema, clauses()))
			if withoutX {
				lines[catcher] = append(lines[catcher], "MAPEXCLUDE "+schema+".X*")
			}
			if other := random.IntN(groups); withoutX && other != catcher {
				add(other, fmt.Sprintf("MAP %s.X*, TARGET DX.*;", schema))
			}
		}
		for _, name := range tableNames {
			group, statement := random.IntN(groups), fmt.Sprintf("MAP %s, TARGET R.%s_%s%s", name, schema, name[2:], clauses())
			switch next := (group + 1) % groups; {
			case name[:1] != schema || name[2] == 'X' || random.IntN(3) == 0:
				continue
			case group == catcher: // to a second target
				add(group, statement+";")
				continue
			case next != group && next != catcher && random.IntN(3) == 0:
				lines[group], lines[next] = append(lines[group], statement+", FILTER (@RANGE (1, 2, ID));"), append(lines[next], statement+", FILTER (@RANGE (2, 2, ID));")
				ddl[next] += " EXCLUDE OBJNAME " + name
			case random.IntN(6) > 0:
				add(group, statement+";")
			}
			if catcher < groups && random.IntN(8) > 0 {
				lines[catcher] = append(lines[catcher], "MAPEXCLUDE "+name)
			}
		}
	}
	for group, own := range lines {
		own = append(own, fmt.Sprintf("MAP V.OWN%d, TARGET V.OWN%d;", group, group))
		random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		names, files = append(names, "R"+string(rune('A'+group))), append(files, "USERID u, PASSWORD s3cret\n"+ddl[group]+"\n"+strings.Join(own, "\n"))
	}
	return names, files
}

// randomTrail returns a sample, the changes of the whole trail, which goes on to other tables, and where its transactions start.
func randomTrail(t *testing.T, random *rand.Rand) (sample, whole string, changes []change, starts []int64) {
	b, tables, hot := trailtest.NewBuilder(trailtest.Release12, 0), map[string]*trailtest.Table{}, random.IntN(sampled)
	for i := range 160 {
		if i == 100 {
			sample = b.Save(t, t.TempDir())
		}
		starts = append(starts, int64(len(b.Bytes)))
		for _, place := range [][]trail.TransInd{{trail.Only}, {trail.First, trail.Last}}[random.IntN(50)/49] {
			c := change{table: tableNames[[]int{hot, random.IntN(sampled + i/100*4)}[random.IntN(2)]], key: random.IntN(1000)}
			tables[c.table] = cmp.Or(tables[c.table], newTable(c.table))
			rec := trailtest.Record{Type: trail.Insert, Table: tables[c.table], TransInd: place, After: trailtest.Values(strconv.Itoa(c.key), "x")}
			if c.ddl = random.IntN(40) == 0; c.ddl {
				rec = trailtest.Record{Type: trail.DDL, TransInd: place, Data: trailtest.DDL(c.table[:1], c.table[2:], "ALTER", "alter")}
			}
			c.at = b.Add(rec)
			changes = append(changes, c)
		}
	}
	return sample, b.Save(t, t.TempDir()), changes, starts
}

func TestEveryMappedChangeArrivesOnceThroughTheSameClauses(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(250) {
		random := rand.New(rand.NewPCG(seed, 0))
		sample, whole, changes, starts := randomTrail(t, random)
		names, old := randomFiles(random)
		s := newSite(t, names, old)
		request := balance.Request{Processes: 1 + random.IntN(4), Uncoupled: random.IntN(3) == 0}
		if random.IntN(6) == 0 {
			request.Target = balance.Coordinated
		}
		proposal, err := replan(t, s, sample, request)
		if err != nil {
			// Only a merge can leave a wildcard no place.
			noPlace := strings.Contains(err.Error(), "needs a group of its own") && request.Processes < len(names)
			if seen["refusal"]++; !noPlace && !strings.Contains(err.Error(), "no changes to balance") {
				t.Fatalf("seed %d: %v", seed, err)
			}
			continue
		}
		text, err := proposal.Parameters()
		if err != nil {
			t.Fatal(err)
		}

		// The groups stop near one another, and CUTOVER says whether the new ones can take over.
		var readers []cutover.Reader
		for _, name := range names {
			readers = append(readers, cutover.Reader{Name: name, Checkpoint: trail.Position{RBA: starts[110+random.IntN(3)]}})
		}
		readers, others, err := cutover.Site{Typed: readers, Files: s.Files}.Select(trailtest.Open(t, whole))
		if err != nil {
			t.Fatal(err)
		}
		check := func() *trail.Position {
			result, err := cutover.Check(t.Context(), trailtest.Open(t, whole), readers, others)
			if err != nil {
				t.Fatal(err)
			}
			return result.Merge()
		}
		from := check()
		if from == nil {
			for i := range readers {
				readers[i].Checkpoint.RBA = starts[113]
			}
			seen["wait"]++
			from = check()
		} else if slices.ContainsFunc(readers, func(r cutover.Reader) bool { return r.Checkpoint != *from }) {
			seen["uneven stop"]++
		}

		split := func(at int64) int { return slices.IndexFunc(changes, func(c change) bool { return c.at >= at }) }
		want, got := map[string]int{}, map[string]int{}
		for i, file := range old {
			apply(t, file, changes, want)
			apply(t, file, changes[:split(readers[i].Checkpoint.RBA)], got)
		}
		blocks := strings.Split(text, "-- Process")[1:]
		if len(blocks) > request.Processes {
			t.Fatalf("seed %d: %d processes were asked for:\n%s", seed, request.Processes, text)
		}
		for _, block := range blocks {
			apply(t, "--"+block, changes[split(from.RBA):], got)
		}
		for what := range maps.Keys(maps.Collect(func(yield func(string, int) bool) { maps.All(want)(yield); maps.All(got)(yield) })) {
			if got[what] != 1 || want[what] != 1 {
				t.Fatalf("seed %d: %s is applied %d times, and was %d times.\n%s\n\n%s", seed, what, got[what], want[what], strings.Join(old, "\n\n"), text)
			}
		}
		for what, happened := range map[string]bool{
			"range": strings.Contains(text, "@RANGE"), "threads": strings.Contains(text, "THREADRANGE"), "split": len(proposal.Added) > 0,
			"merge": len(proposal.Retired) > 0, "room for a wildcard": proposal.Caps != nil,
		} {
			if happened {
				seen[what]++
			}
		}
	}
	if t.Log(seen); len(seen) < 7 || seen["refusal"] > 50 {
		t.Errorf("the model has only met %v", seen)
	}
}

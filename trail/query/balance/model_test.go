package balance

import (
	"cmp"
	"errors"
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
	"logdump/trail/trailtest"
)

// modelChange is a row's change or DDL, in a model that shares no code with the parser or the planner.
type modelChange struct {
	number int
	table  string
	key    int
	ddl    bool
}

var (
	mapLine  = regexp.MustCompile(`^MAP (\S+), TARGET ([^,;]+)(.*?)(?:, FILTER \(@RANGE \((\d+), (\d+), ID\)\))?(?:, THREAD\w* \(.*\))?;$`)
	opposite = map[string]string{"NOINSERTUPDATES": "INSERTUPDATES", "GETDELETES": "IGNOREDELETES"}
)

// apply does what a Replicat does with the changes. Each MAP that matches applies, under every parameter before it,
// unless an exclusion anywhere in the file matches too. With sparesNamed, that holds only against wildcards.
func apply(t *testing.T, file string, sparesNamed bool, changes []modelChange, applied map[string]int) {
	t.Helper()
	ddl := "DDL INCLUDE MAPPED INCLUDE UNMAPPED"
	inForce := map[string]bool{}
	var excluded []string
	var statements [][]string
	for line := range strings.SplitSeq(strings.ReplaceAll(file, "&\n ", ""), "\n") {
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == "", word == "--", word == "REPORTCOUNT":
		case word == "DDL":
			ddl = line
		case word == "MAPEXCLUDE":
			excluded = append(excluded, rest)
		case opposite[word] != "":
			delete(inForce, opposite[word])
		case line == "REPERROR RESET":
			maps.DeleteFunc(inForce, func(line string, _ bool) bool { return strings.HasPrefix(line, word) })
		case mapLine.MatchString(line):
			statements = append(statements, append(mapLine.FindStringSubmatch(line), fmt.Sprint(slices.Sorted(maps.Keys(inForce)))))
		case word == "MAP":
			t.Fatalf("the model does not know %q", line)
		default:
			inForce[line] = true
		}
	}
	for _, c := range changes {
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, c.table); return ok }
		for _, m := range statements {
			n, _ := strconv.Atoi(cmp.Or(m[4], "1"))
			of, _ := strconv.Atoi(cmp.Or(m[5], "1"))
			spared := sparesNamed && m[1] == c.table
			switch target := strings.Replace(m[2], "*", c.table[2:], 1); {
			case !matches(m[1]) || slices.ContainsFunc(excluded, matches) && !spared:
			case c.ddl && !strings.Contains(ddl+" ", "EXCLUDE OBJNAME "+c.table+" "):
				applied[fmt.Sprint(c, " to ", target)]++
			case !c.ddl && c.key%of == n-1:
				applied[fmt.Sprint(c, " to ", target, m[3], m[6])]++
			}
		}
	}
}

// edited follows the steps: the block stands in place of the first statement, and of all that it replaces.
func edited(file, block string) string {
	replaced := regexp.MustCompile(`^(MAP|MAPEXCLUDE|DDL|REPERROR|(NO)?INSERTUPDATES|(GET|IGNORE)DELETES)\b`)
	var lines []string
	for line := range strings.SplitSeq(file, "\n") {
		if strings.HasPrefix(line, "MAP ") {
			lines = append(lines, block)
			block = ""
		} else if !replaced.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// tableNames has, last, those that the sample never sees.
var tableNames = strings.Fields("S.A S.B S.C S.X1 T.A T.B T.C U.A S.NEW S.X2 T.NEW U.NEW")

const sampled = 8

// randomFiles gives each table to some groups, by name, by wildcard or in ranges, or to none.
func randomFiles(random *rand.Rand, sparesNamed bool) (names, files []string) {
	groups := 1 + random.IntN(3)
	lines := make([][]string, groups)
	ddl := slices.Repeat([]string{"DDL INCLUDE MAPPED"}, groups)
	clauses := func() string {
		return []string{"", "", ", COLMAP (USEDEFAULTS, V = 'a;b')", ", KEYCOLS (ID)", ", KEYCOLS (V)", ", WHERE (V = 'x'), FILTER (ID > 0)"}[random.IntN(6)]
	}
	add := func(group int, statement string) {
		form := []string{"INSERTUPDATES\n%s\nNOINSERTUPDATES", "IGNOREDELETES\n%s\nGETDELETES", "%s"}[min(random.IntN(8), 2)]
		lines[group] = append(lines[group], fmt.Sprintf(form, statement))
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
			case group == catcher && !sparesNamed: // to a second target
				add(group, statement+";")
				continue
			case next != group && next != catcher && group != catcher && random.IntN(3) == 0:
				lines[group] = append(lines[group], statement+", FILTER (@RANGE (1, 2, ID));")
				lines[next] = append(lines[next], statement+", FILTER (@RANGE (2, 2, ID));")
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
		names = append(names, "R"+string(rune('A'+group)))
		files = append(files, "USERID u, PASSWORD s3cret\n"+ddl[group]+"\n"+strings.Join(own, "\n"))
	}
	return names, files
}

// randomTrail returns a sample, and the changes of the whole trail, which goes on to other tables.
func randomTrail(t *testing.T, random *rand.Rand) (sample string, changes []modelChange) {
	b := trailtest.NewBuilder(trailtest.Release12, 0)
	tables := map[string]*trailtest.Table{}
	for _, name := range tableNames {
		tables[name] = newTable(name, 0)
	}
	hot := random.IntN(sampled)
	for i := range 160 {
		if i == 100 {
			sample = b.Save(t, t.TempDir())
		}
		for _, place := range [][]trail.TransInd{{trail.Only}, {trail.First, trail.Last}}[random.IntN(50)/49] {
			table := tableNames[[]int{hot, random.IntN(sampled + i/100*4)}[random.IntN(2)]]
			c := modelChange{number: len(changes), table: table, key: random.IntN(1000), ddl: random.IntN(40) == 0}
			rec := trailtest.Record{Type: trail.Insert, Table: tables[table], TransInd: place, After: trailtest.Values(strconv.Itoa(c.key), "x")}
			if c.ddl {
				rec = trailtest.Record{Type: trail.DDL, TransInd: place, Data: trailtest.DDL(table[:1], table[2:], "ALTER", "alter")}
			}
			b.Add(rec)
			changes = append(changes, c)
		}
	}
	return sample, changes
}

// followPlan plans for a random site, with change made to its files, and follows the steps. It fails the test unless
// each change is then applied as often as before, through the same clauses and under the same parameters.
func followPlan(t *testing.T, seed uint64, change func(random *rand.Rand, files []string)) (p *Proposal, parameters string, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	sample, changes := randomTrail(t, random)
	globals := []string{"", "", "EXCLUDEWILDCARDOBJECTSONLY"}[random.IntN(3)]
	names, old := randomFiles(random, globals != "")
	change(random, old)
	request := Request{Count: 1 + random.IntN(4), Uncoupled: random.IntN(3) == 0}
	if random.IntN(6) == 0 {
		request.Target = Coordinated
	}
	result, err := ask(t, newSite(t, globals, names, old), sample, request)
	if err != nil {
		return nil, "", err
	}
	p = result.Proposal
	if parameters, err = p.Parameters(); err != nil {
		t.Fatal(err)
	}

	want, got := map[string]int{}, map[string]int{}
	files := map[string]string{}
	for i, name := range names {
		files[name] = old[i]
		apply(t, old[i], globals != "", changes, want)
		if !slices.Contains(p.Kept, name) && !slices.Contains(p.Retired, name) {
			apply(t, old[i], globals != "", changes, got)
		}
	}
	for _, group := range p.Added {
		files[group.Name] = files[group.Parent.Group]
	}
	blocks := strings.Split(parameters, "-- Process")[1:]
	for _, block := range blocks {
		name := regexp.MustCompile(`REPLICAT (\w+)`).FindStringSubmatch(block)[1]
		apply(t, edited(files[name], "--"+block), globals != "", changes, got)
	}
	if !maps.Equal(got, want) || len(blocks) > request.Count {
		maps.DeleteFunc(want, func(what string, n int) bool { return got[what] == n })
		t.Fatalf("seed %d, %d processes: these differ: %v\n%s\n\n%s", seed, request.Count, want, strings.Join(old, "\n\n"), parameters)
	}
	return p, parameters, nil
}

func TestEveryMappedChangeArrivesOnceThroughTheSameClauses(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(300) {
		p, text, err := followPlan(t, seed, func(*rand.Rand, []string) {})
		if err != nil {
			seen["refusal"]++
			if !regexp.MustCompile("needs a group of its own|no changes to balance|less even than today").MatchString(err.Error()) {
				t.Fatalf("seed %d: %v", seed, err)
			}
			continue
		}
		for what, happened := range map[string]bool{
			"range": strings.Contains(text, "@RANGE"), "threads": strings.Contains(text, "THREADRANGE"), "split": len(p.Added) > 0,
			"merge": len(p.Retired) > 0, "room for a wildcard": p.caps != nil, "a group left out": len(p.Site.leftOut) > 0,
		} {
			if happened {
				seen[what]++
			}
		}
	}
	t.Log(seen)
	if len(seen) < 7 || seen["refusal"] > 60 {
		t.Errorf("the model has only met %v", seen)
	}
}

// The model takes any line that it does not know to change what the statements after it do.
func TestAParameterAnywhereIsCarriedOrThePlanIsRefused(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(400) {
		var line string
		_, _, err := followPlan(t, seed, func(random *rand.Rand, files []string) {
			madeUp := []string{"", "NO", "GET", "IGNORE", "USE"}[random.IntN(5)] + "Q" + string(rune('A'+random.IntN(26))) + []string{"", " 5", " (A, 'b')"}[random.IntN(3)]
			line = []string{madeUp, madeUp, "SOURCETIMEZONE UTC", "REPERROR (1403, DISCARD)", "REPORTCOUNT EVERY 1 HOURS"}[random.IntN(5)]
			inAll := random.IntN(2) == 0
			for i := range files {
				lines := strings.Split(files[i], "\n")
				at := []int{0, 2, len(lines), random.IntN(len(lines))}[random.IntN(4)]
				if i == 0 || inAll {
					files[i] = strings.Join(slices.Insert(lines, at, line), "\n")
				}
			}
		})
		kind := "unknown"
		if strings.HasPrefix(line, "REP") {
			kind = strings.Fields(line)[0]
		}
		_, isRisk := errors.AsType[RiskError](err)
		switch {
		case err == nil:
			seen[kind+" planned"]++
		case strings.Contains(err.Error(), "stands between"):
			seen[kind+" between"]++
		case isRisk && strings.Contains(err.Error(), "differ in"):
			seen[kind+" differs"]++
		}
	}
	want := []string{"REPERROR planned", "REPORTCOUNT planned", "unknown between", "unknown differs", "unknown planned"}
	if !slices.Equal(slices.Sorted(maps.Keys(seen)), want) {
		t.Errorf("the model has met %v", seen)
	}
}

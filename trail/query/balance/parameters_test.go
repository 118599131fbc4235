package balance

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var statement = regexp.MustCompile(`^(?:MAP (\S+), TARGET \S+?(?:, FILTER \(@RANGE \((\d+), (\d+), ID\)\)|, THREAD \(\d+\)|, THREADRANGE \((\d+)-(\d+), ID\))?;|TABLE (\S+);|MAPEXCLUDE (\S+))$`)

// takers is a model of GoldenGate: it lists the parts of a table that are mapped, as "1/1" for the whole.
// In a block, MAPEXCLUDE cancels every MAP, and each MAP that matches applies.
func takers(t *testing.T, parameters, table string) (parts []string) {
	for block := range strings.SplitSeq(parameters, "-- Process") {
		var taken []string
		excluded := false
		for line := range strings.Lines(block) {
			line = strings.TrimSpace(line)
			if line == "" || strings.HasPrefix(line, "--") || line[0] <= '9' {
				continue
			}
			m := statement.FindStringSubmatch(line)
			if m == nil {
				t.Fatalf("the model does not know %q", line)
			}
			first, _ := strconv.Atoi(m[4])
			last, _ := strconv.Atoi(m[5])
			switch matches, _ := path.Match(m[1]+m[6]+m[7], table); {
			case !matches:
			case m[7] != "":
				excluded = true
			case m[2] != "":
				taken = append(taken, m[2]+"/"+m[3])
			default:
				for thread := first; thread <= last; thread++ {
					taken = append(taken, fmt.Sprint(thread-first+1, "/", last-first+1))
				}
			}
		}
		if !excluded {
			parts = append(parts, taken...)
		}
	}
	return parts
}

func TestParametersGiveEveryTableToExactlyOneProcess(t *testing.T) {
	ranged, uncovered := 0, 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 3))
		load := randomLoad(random, 1+random.IntN(15), skewed(random))
		for _, target := range []Target{Replicat, Coordinated, Extract} {
			plan := mustMake(t, load, Request{Count: 1 + random.IntN(6), Target: target})
			parameters, note, err := plan.Parameters()
			if err != nil {
				t.Fatal(err)
			}
			if blocks := strings.Count(parameters, "-- Process"); blocks > plan.Count {
				t.Fatalf("seed %d: %d processes were asked for:\n%s", seed, plan.Count, parameters)
			}
			for _, table := range load.Tables {
				got, want := takers(t, parameters, table.Name), []string{}
				for i := range got {
					want = append(want, fmt.Sprint(i+1, "/", len(got)))
				}
				ranged += len(got) - 1
				if len(got) == 0 || !slices.Equal(got, want) {
					t.Fatalf("seed %d: %s goes to %q in\n%s", seed, table.Name, got, parameters)
				}
				unseen := takers(t, parameters, table.parts[0]+".NEW")
				warned := strings.HasPrefix(parameters, "-- Tables") &&
					(target == Extract || strings.Contains(note, table.parts[0]))
				if warned {
					uncovered++
				} else if !slices.Equal(unseen, []string{"1/1"}) {
					t.Fatalf("seed %d: a new table of %s goes to %q in\n%s", seed, table.parts[0], unseen, parameters)
				}
			}
		}
	}
	if ranged == 0 || uncovered == 0 {
		t.Errorf("the workloads had %d ranges and %d uncovered schemas", ranged, uncovered)
	}
}

func TestNamesInParameters(t *testing.T) {
	for name, want := range map[string]string{
		"PDB.HR.EMP$1": "TABLE PDB.HR.EMP$1;", "hr.My Table": `TABLE "hr"."My Table";`,
		"HR.A;\nSHELL rm": "", `HR.A"`: "", "HR.*": "",
	} {
		table := &Table{Name: name, parts: strings.Split(name, "."), Volume: Volume{Records: 1}, hours: []HourLoad{{}}}
		got, _, err := mustMake(t, Load{Tables: []*Table{table}}, Request{Count: 1, Target: Extract}).Parameters()
		if (err != nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %v and\n%s", name, err, got)
		}
	}
}

func TestTablesWithNoWeightAreMappedToo(t *testing.T) {
	table := func(name string, records int64) *Table {
		return &Table{Name: name, parts: strings.Split(name, "."), Volume: Volume{Records: records}, hours: []HourLoad{{}}}
	}
	load := Load{Tables: []*Table{table("S.A", 1), table("T.TIED", 0), table("S.QUIET", 0), table("U.OTHER", 0)}}
	load.Coupled = [][]*Table{load.Tables[:2]}
	parameters, _, err := mustMake(t, load, Request{Count: 2, Target: Replicat}).Parameters()
	for _, table := range load.Tables {
		if got := takers(t, parameters, table.Name); err != nil || len(got) != 1 {
			t.Errorf("%s goes to %q in\n%s", table.Name, got, parameters)
		}
	}
}

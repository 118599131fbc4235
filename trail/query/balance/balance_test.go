package balance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func sized(bytes int64) Volume { return Volume{Bytes: bytes, Records: 1, Weight: bytes} }

func randomLoad(random *rand.Rand, tables int, weight func() int64) Load {
	load := Load{Coupled: make([][]*Table, 1+tables/3)}
	for i := range tables {
		parts := []string{fmt.Sprint("S", random.IntN(3)), fmt.Sprint("T", i)}
		t := &Table{Name: strings.Join(parts, "."), parts: parts, Volume: sized(weight()), maxRanges: 100, keys: []string{"ID"}}
		early := random.Int64N(t.Bytes + 1)
		t.hours = []HourLoad{{Start: 7, Bytes: early}, {Start: 9, Bytes: t.Bytes - early}}
		if random.IntN(4) == 0 {
			set := &load.Coupled[random.IntN(len(load.Coupled))]
			*set = append(*set, t)
		}
		load.Tables = append(load.Tables, t)
	}
	return load
}

func skewed(random *rand.Rand) func() int64 {
	return func() int64 { return int64(math.Exp(random.Float64() * 16)) }
}

func mustMake(t testing.TB, load Load, request Request) *Plan {
	t.Helper()
	plan, err := makePlan(load, request)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// coupling returns the number of a table's set, or -1.
func coupling(load Load, t *Table) int {
	return slices.IndexFunc(load.Coupled, func(set []*Table) bool { return slices.Contains(set, t) })
}

func groupWeights(load Load) (weights []int64) {
	places := map[int]int{}
	for _, t := range load.Tables {
		if i, ok := places[coupling(load, t)]; ok && coupling(load, t) >= 0 {
			weights[i] += t.Bytes
		} else {
			places[coupling(load, t)], weights = len(weights), append(weights, t.Bytes)
		}
	}
	return weights
}

// bruteForce tries every partition into at most n sets.
func bruteForce(weights, sets []int64, n int) int64 {
	if len(weights) == 0 {
		return slices.Max(sets)
	}
	best := int64(math.MaxInt64)
	for i := range sets {
		sets[i] += weights[0]
		best = min(best, bruteForce(weights[1:], sets, n))
		sets[i] -= weights[0]
	}
	if len(sets) < n {
		best = min(best, bruteForce(weights[1:], append(slices.Clip(sets), weights[0]), n))
	}
	return best
}

func TestSmallPlansAreOptimalAndKeepCoupledTablesTogether(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		load := randomLoad(random, 1+random.IntN(12), func() int64 { return 1 + random.Int64N(1000) })
		request := Request{Count: 1 + random.IntN(5), NoRange: true}
		plan := mustMake(t, load, request)
		if want := bruteForce(groupWeights(load), nil, request.Count); plan.Heaviest != want || plan.LowerBound > want {
			t.Fatalf("seed %d: heaviest %d, bound %d; the optimum is %d", seed, plan.Heaviest, plan.LowerBound, want)
		}
		homes := map[int]*Process{}
		for _, process := range plan.Processes {
			for _, share := range process.Shares {
				set := coupling(load, share.Table)
				if home := homes[set]; set >= 0 && home != nil && home != process {
					t.Fatalf("seed %d: %s is parted from its group", seed, share.Name)
				}
				homes[set] = process
			}
		}
		random.Shuffle(len(load.Tables), reflect.Swapper(load.Tables))
		if !reflect.DeepEqual(mustMake(t, load, request), plan) {
			t.Fatalf("seed %d: the order of the tables changes the plan", seed)
		}
	}
}

func TestLargePlansAreWithinOnePercentOfTheBound(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		weight := []func() int64{skewed(random), func() int64 { return int64(1e9 / (1 + 5000*random.Float64())) }}[seed%2]
		load := randomLoad(random, 5000, weight)
		weights, total := groupWeights(load), int64(0)
		for _, w := range weights {
			total += w
		}
		bound := max(total/32, slices.Max(weights))
		if plan := mustMake(t, load, Request{Count: 32, NoRange: true}); plan.Heaviest > bound+bound/100 {
			t.Errorf("seed %d: heaviest %d, bound %d", seed, plan.Heaviest, bound)
		}
	}
}

func BenchmarkPlan5000Tables32Processes(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	load := randomLoad(random, 5000, skewed(random))
	for b.Loop() {
		mustMake(b, load, Request{Count: 32})
	}
}

func TestEveryProcessStaysWithinTheLimit(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		load := randomLoad(random, 2+random.IntN(30), func() int64 { return 1 + random.Int64N(1000) })
		limit := 500 + random.Int64N(3000)
		plan, err := makePlan(load, Request{Limit: limit})
		if err != nil {
			if !strings.Contains(err.Error(), "the cluster of") || slices.Max(groupWeights(load)) <= limit {
				t.Fatalf("seed %d: %v", seed, err)
			}
			continue
		}
		for _, process := range plan.Processes {
			var hours [2]int64
			for _, share := range process.Shares {
				hours[0] += share.Of(share.hours[0].Bytes)
				hours[1] += share.Of(share.hours[1].Bytes)
			}
			if peak := max(hours[0], hours[1]); peak > limit || peak != process.Peak.Bytes {
				t.Fatalf("seed %d: hours %v, limit %d, %+v", seed, hours, limit, process)
			}
		}
	}
}

func TestHotTableIsSpreadUnlessItMustNotBe(t *testing.T) {
	for want, hot := range map[int]Table{3: {maxRanges: 99}, 2: {maxRanges: 2}, 1: {maxRanges: 99, NoRanges: "its key is updated"}} {
		hot.Name, hot.parts, hot.Volume, hot.hours = "S.HOT", []string{"S", "HOT"}, sized(900), []HourLoad{{Bytes: 900}}
		cold := &Table{Name: "S.COLD", parts: []string{"S", "COLD"}, Volume: sized(300)}
		plan := mustMake(t, Load{Tables: []*Table{&hot, cold}}, Request{Count: 4})
		if got := plan.Processes[0].Shares[0]; got.Ranges != want || plan.Heaviest != 900/int64(want) || len(plan.Processes) != want+1 {
			t.Errorf("got %d ranges and %d bytes, want %d ranges", got.Ranges, plan.Heaviest, want)
		}
	}
}

func TestFewerRangesCanBeMoreEven(t *testing.T) {
	table := func(name string, bytes int64) *Table {
		return &Table{Name: name, parts: []string{name}, Volume: sized(bytes), maxRanges: 9, hours: []HourLoad{{Bytes: bytes}}}
	}
	// Three ranges would put 25 + 26 into one process.
	if plan := mustMake(t, Load{Tables: []*Table{table("A", 74), table("B", 26)}}, Request{Count: 3}); plan.Heaviest != 37 {
		t.Errorf("the heaviest has %d", plan.Heaviest)
	}
}

// fewestMoves tries every placing on today's groups and n new ones.
func fewestMoves(tables []*Table, loads []int64, n int, ceiling int64) int64 {
	if used := len(slices.DeleteFunc(slices.Clone(loads), func(l int64) bool { return l == 0 })); used > n || slices.Max(loads) > ceiling {
		return math.MaxInt32
	}
	if len(tables) == 0 {
		return 0
	}
	best := int64(math.MaxInt32)
	for i := range loads {
		loads[i] += tables[0].Bytes
		moved := fewestMoves(tables[1:], loads, n, ceiling)
		if loads[i] -= tables[0].Bytes; i != tables[0].today[0].group {
			moved += tables[0].Bytes
		}
		best = min(best, moved)
	}
	return best
}

func movedBy(plan *Plan) (moved int64) {
	for _, process := range plan.Processes {
		for _, share := range process.Shares {
			if share.today[0].group != process.number {
				moved += share.Bytes
			}
		}
	}
	return moved
}

func placedLoad(random *rand.Rand, tables, groups int) Load {
	load := randomLoad(random, tables, func() int64 { return 1 + random.Int64N(100) })
	load.Coupled = nil
	for _, table := range load.Tables {
		table.today = []holder{{random.IntN(1 + random.IntN(groups)), allRows}}
	}
	return load
}

func TestPlansFromTodayMoveTheLeastWithinTwoPercent(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 4))
		request := Request{Count: 1 + random.IntN(3), groups: 1 + random.IntN(3), NoRange: true}
		load := placedLoad(random, 1+random.IntN(8), request.groups)
		best, plan := bruteForce(groupWeights(load), nil, request.Count), mustMake(t, load, request)
		want := fewestMoves(load.Tables, make([]int64, max(request.groups, request.Count)), request.Count, best*102/100)
		if movedBy(plan) != want || plan.Heaviest > best*102/100 || len(plan.Processes) > request.Count {
			t.Fatalf("seed %d: moves %d, want %d; heaviest %d, best %d", seed, movedBy(plan), want, plan.Heaviest, best)
		}
	}
}

func TestLargePlansMoveLittleMoreThanTheyMust(t *testing.T) {
	for _, processes := range []int{3, 8, 12} {
		load := placedLoad(rand.New(rand.NewPCG(1, 5)), 3000, 8)
		plan, today := mustMake(t, load, Request{Count: processes, groups: 8}), make([]int64, 8)
		for _, table := range load.Tables {
			today[table.today[0].group] += table.Bytes
		}
		slices.Sort(today)
		must := plan.Total
		for _, weight := range today[max(8-processes, 0):] {
			must -= min(weight, plan.LowerBound*102/100)
		}
		if movedBy(plan) > must+plan.Total/100 || plan.Heaviest > plan.LowerBound*103/100 {
			t.Errorf("%d processes: moves %d where %d must; heaviest %d, bound %d", processes, movedBy(plan), must, plan.Heaviest, plan.LowerBound)
		}
	}
}

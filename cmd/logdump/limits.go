package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// memoryGoal is what the program tries to stay under, as a database runs on the same host.
const memoryGoal = 56 << 20

// limitMemory makes the collector work harder near the goal, where it would
// otherwise let the heap grow to twice what is in use. A job that needs more
// gets it: the limit follows what was in use after each collection.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const leastRoom = 12 << 20 // for garbage, and the runtime's own needs
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var adjust func()
	adjust = func() {
		metrics.Read(sample)
		live := int64(sample[0].Value.Uint64())
		limit := max(memoryGoal, live+leastRoom)
		if live > memoryGoal {
			limit = 3 * live // the goal is out of reach, so collect seldom
		}
		debug.SetMemoryLimit(limit)
		afterNextCollection(adjust)
	}
	adjust()
}

// afterNextCollection runs f as the cleanup of an object that is garbage at once.
// The object is too large for the allocator to pack it with others, which would keep it alive.
func afterNextCollection(f func()) {
	runtime.AddCleanup(new([64]byte), func(f func()) { f() }, f)
}

// delayFirstCollection lets the heap reach 12 MB, not 4, before it is first collected. A short question is
// done by then, and would spend a fifth of its time on collecting.
func delayFirstCollection() {
	usual := debug.SetGCPercent(300)
	afterNextCollection(func() { debug.SetGCPercent(usual) })
}

// limitCores leaves most of a large host to the database that runs there. Memory grows with the cores in use, too.
func limitCores() {
	const most = 8
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) > most {
		runtime.GOMAXPROCS(most)
	}
}

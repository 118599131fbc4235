package balance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
)

// Parameters returns the plan as parameters for its Target, and what its user must know of the tables that the sample never saw.
func (p *Plan) Parameters() (text string, notes []string, err error) {
	w := &writer{Plan: p, blocks: make([][]Share, len(p.Processes)), bySchema: map[string][]Share{}, homes: map[*Table]int{}}
	for i, process := range p.Processes {
		w.blocks[i] = slices.Clone(process.Shares)
	}
	unmapped := w.placeUnweighed()
	for i, block := range w.blocks {
		for _, share := range block {
			if w.homes[share.Table] = i; share.Range <= 1 {
				w.bySchema[share.schema()] = append(w.bySchema[share.schema()], share)
			}
		}
	}
	w.placeWildcards()
	w.warnOfUnseen()
	if p.Target == Extract {
		w.line("-- Assumes that every table in the trail is to be captured.")
	} else {
		w.line("-- Assumes that each target has the name of its source, and that every table in the trail is replicated.")
	}
	for _, table := range unmapped {
		w.line("-- Left out by the filter, and not mapped: %s", w.name(table.Parts))
	}
	if p.Target == Coordinated {
		w.coordinated()
	} else {
		w.separate()
	}
	return w.out.String(), w.notes, w.err
}

// writer writes a block of parameters for each process.
type writer struct {
	*Plan
	blocks   [][]Share
	bySchema map[string][]Share
	homes    map[*Table]int
	// wildcardBlocks gives, for each schema of the plan, the block that takes its unseen tables by a wildcard.
	// Where none can it is len(blocks).
	wildcardBlocks map[string]int
	out            strings.Builder
	notes          []string
	err            error
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

// placeUnweighed maps the tables that have only DDL, and those that the filter left
// out if their schema has a place in the plan or a transaction ties them to it. It returns the others.
func (w *writer) placeUnweighed() (unmapped []*Table) {
	homes, placed := map[string]int{}, map[*Table]bool{}
	for i, process := range w.Processes {
		for _, share := range process.Shares {
			homes[share.schema()] = i
		}
		for _, table := range process.Followers {
			if !table.Unseen || w.Target != Extract {
				w.blocks[i], placed[table] = append(w.blocks[i], Share{Table: table}), true
			}
		}
	}
	couplings := map[int]int{} // left-out tables that are tied to each other stay together too
	for _, table := range w.LeftOut {
		if home, ok := homes[table.schema()]; ok && table.Coupling != 0 {
			couplings[table.Coupling] = home
		}
	}
	for _, table := range w.LeftOut {
		home, ok := couplings[table.Coupling]
		if !ok {
			home, ok = homes[table.schema()]
		}
		if !placed[table] && ok {
			w.blocks[home] = append(w.blocks[home], Share{Table: table})
		} else if !placed[table] {
			unmapped = append(unmapped, table)
		}
	}
	for _, table := range w.Load.Tables {
		if home := homes[table.schema()]; table.OnlyDDL && !placed[table] {
			w.blocks[home] = append(w.blocks[home], Share{Table: table})
		}
	}
	return unmapped
}

// placeWildcards gives each schema to the block with most of its tables. A block with a range on one of them cannot
// have it: the wildcard would map that table twice, and MAPEXCLUDE would cancel the range. Threads share one file,
// so there a block must have them all. An Extract gets no wildcard, which would capture tables that nobody asked for.
func (w *writer) placeWildcards() {
	scores := map[string][]int{}
	for i, block := range w.blocks {
		for _, share := range block {
			schema := share.schema()
			if !share.Weighed() || schema == "" || w.Target == Extract {
				continue // a schema that the filter left out gets no wildcard
			}
			if scores[schema] == nil {
				scores[schema] = make([]int, len(w.blocks))
			}
			if score := &scores[schema][i]; share.Spread() {
				*score = -1
			} else if *score >= 0 {
				*score++
			}
		}
	}
	w.wildcardBlocks = map[string]int{}
	for schema, score := range scores {
		best := slices.Index(score, slices.Max(score))
		elsewhere := func(s Share) bool { return s.Spread() || w.homes[s.Table] != best }
		if score[best] < 0 || w.Target == Coordinated && slices.ContainsFunc(w.bySchema[schema], elsewhere) {
			best = len(w.blocks)
		}
		w.wildcardBlocks[schema] = best
	}
}

func (w *writer) wildcardSchemas(block int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.wildcardBlocks)), func(schema string) bool { return w.wildcardBlocks[schema] != block })
}

func (w *writer) warnOfUnseen() {
	switch {
	case w.Target == Extract:
		w.line("-- Tables that the sample never saw are NOT covered: no block here can take a wildcard. Add them by hand.")
		w.notes = append(w.notes, "tables that the sample never saw are not captured; USING today's parameter files keeps them")
		return
	case w.bySchema[""] != nil:
		w.line("-- Tables without a schema that the sample never saw are NOT covered. Add them by hand.")
	}
	for _, schema := range w.wildcardSchemas(len(w.blocks)) {
		name := w.schemaName(schema)
		if w.Target == Coordinated {
			w.line("-- Tables of %s that the sample never saw are NOT covered by these threads: see the end.", name)
		} else {
			w.line("-- Tables of %s that the sample never saw are NOT covered: every process has a range on one of its tables,", name)
			w.line("-- so none can take a wildcard. Add them by hand, or use NORANGE.")
		}
		w.notes = append(w.notes, fmt.Sprintf("the tables of %s that the sample never saw are not mapped; the comment at the top says what to do", name))
	}
}

func (w *writer) separate() {
	for i, block := range w.blocks {
		process := w.Processes[i]
		w.line("\n-- Process %d of %d: %d bytes, %d records", i+1, len(w.blocks), process.Bytes, process.Records)
		w.ddl(block, i == 0)
		w.truncates(block)
		for _, share := range block {
			switch {
			case w.Target == Extract && share.Sequence:
				w.line("SEQUENCE %s;", w.name(share.Parts))
			case w.Target == Extract:
				w.line("TABLE %s;", w.name(share.Parts))
			case share.Spread():
				filter := params.Range{Number: share.Range, Of: share.Ranges, Columns: w.keys(share)}.Clause()
				w.mapLine(share.Parts, ", "+filter.String())
			case !w.isUnderWildcard(share, i):
				w.mapLine(share.Parts, "")
			}
		}
		w.wildcards(i, "", "")
	}
}

func (w *writer) coordinated() {
	w.line("-- Add the Replicat with: COORDINATED MAXTHREADS %d\n", len(w.blocks))
	w.ddl(nil, true)
	w.truncates(slices.Concat(w.blocks...))
	for i, block := range w.blocks {
		thread := ", " + Threads(i+1, 1, nil).String()
		for _, share := range block {
			if share.Range <= 1 && !w.isUnderWildcard(share, i) {
				w.mapLine(share.Parts, ", "+Threads(i+1, share.Ranges, w.keys(share)).String())
			}
		}
		w.wildcards(i, "", thread)
	}
	if none := len(w.blocks); len(w.wildcardSchemas(none)) > 0 {
		w.line("\n-- For the tables that the sample never saw, add a second Replicat with these lines. In this file they would cancel the others.")
		if w.Load.HasDDL {
			w.line("-- DDL INCLUDE MAPPED")
		}
		w.wildcards(none, "-- ", "")
	}
}

// Threads returns the clause that gives a table to one thread of a coordinated Replicat, or to several from the first on.
func Threads(first, count int, keys []string) params.Clause {
	if count <= 1 {
		return params.Clause{Keyword: "THREAD", Value: fmt.Sprintf("(%d)", first)}
	}
	return params.Clause{Keyword: "THREADRANGE", Value: fmt.Sprintf("(%d-%d, %s)", first, first+count-1, strings.Join(keys, ", "))}
}

// ddl makes each statement run once. With no DDL parameter, every Replicat would apply all of them.
func (w *writer) ddl(block []Share, first bool) {
	if !w.Load.HasDDL {
		return
	}
	line := "DDL INCLUDE MAPPED"
	if first {
		line += " INCLUDE OTHER"
	}
	for _, share := range block {
		if share.Range > 1 {
			line += " &\n  EXCLUDE OBJNAME " + w.name(share.Parts)
		}
	}
	w.line("%s", line)
}

// truncates turns on what GoldenGate ignores by default.
func (w *writer) truncates(block []Share) {
	if slices.ContainsFunc(block, func(s Share) bool { return s.Truncated }) {
		w.line("GETTRUNCATES")
	}
}

func (w *writer) isUnderWildcard(share Share, block int) bool {
	home, ok := w.wildcardBlocks[share.schema()]
	return ok && home == block
}

func (w *writer) wildcards(block int, prefix, options string) {
	for _, schema := range w.wildcardSchemas(block) {
		for _, share := range w.bySchema[schema] {
			if w.homes[share.Table] != block {
				w.line("%sMAPEXCLUDE %s", prefix, w.name(share.Parts))
			}
		}
		parts := strings.Split(schema, "\x00")
		w.line("%sMAP %s.*, TARGET %s.*%s;", prefix, w.name(parts), w.name(parts[len(parts)-1:]), options)
	}
}

func (w *writer) mapLine(parts []string, options string) {
	w.line("MAP %s, TARGET %s%s;", w.name(parts), w.name(parts[max(len(parts)-2, 0):]), options)
}

func (w *writer) keys(share Share) []string {
	if !share.Spread() {
		return nil
	}
	keys, err := share.KeyNames()
	w.err = cmp.Or(w.err, err)
	return keys
}

func (w *writer) schemaName(schema string) string { return w.name(strings.Split(schema, "\x00")) }

func (w *writer) name(parts []string) string {
	name, err := params.NameOf(parts...)
	w.err = cmp.Or(w.err, err)
	return name.String()
}

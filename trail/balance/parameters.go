package balance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Target is a kind of parameter file.
type Target string

// The kinds of parameters.
const (
	Replicat    Target = "REPLICAT"
	Coordinated Target = "COORDINATED"
	Extract     Target = "EXTRACT"
)

// Parameters returns the plan as GoldenGate parameters. A plan for Extract must have no ranges.
func (p *Plan) Parameters(target Target) (string, error) {
	w := &parameters{Plan: p, blocks: make([][]Share, len(p.Processes))}
	for i, process := range p.Processes {
		w.blocks[i] = slices.Clone(process.Shares)
	}
	unmapped := w.placeLeftOut()
	var catchers map[string]int
	if target == Replicat {
		catchers = w.catchers()
	}
	w.warnOfUnseen(target, catchers)
	if target == Extract {
		w.line("-- Assumes that every table in the trail is to be captured.")
	} else {
		w.line("-- Assumes that each target has the name of its source, and that every table in the trail is replicated.")
	}
	for _, table := range unmapped {
		w.line("-- Left out by the filter, and not mapped: %s", w.name(table.Parts))
	}
	if target == Coordinated {
		w.coordinated()
	} else {
		w.separate(target, catchers)
	}
	return w.out.String(), w.err
}

type parameters struct {
	*Plan
	blocks [][]Share
	out    strings.Builder
	err    error
}

func (w *parameters) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

// placeLeftOut maps the tables that the filter left out, if their schema has
// a place in the plan or a transaction ties them to it. It returns the others.
func (w *parameters) placeLeftOut() (unmapped []*Table) {
	homes, placed := map[string]int{}, map[*Table]bool{}
	for i, process := range w.Processes {
		for _, share := range process.Shares {
			homes[share.schema()] = i
		}
		for _, table := range process.Followers {
			w.blocks[i], placed[table] = append(w.blocks[i], Share{Table: table}), true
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
	return unmapped
}

// catchers picks, for each schema of the plan, the block that takes its unseen
// tables by a wildcard, or -1. A block with a range on one of the schema's
// tables cannot: the wildcard would map that table twice, and MAPEXCLUDE would
// cancel the range.
func (w *parameters) catchers() map[string]int {
	scores := map[string][]int{}
	for i, block := range w.blocks {
		for _, share := range block {
			schema := share.schema()
			if !share.Weighed() {
				continue // a schema that the filter left out gets no wildcard
			}
			if scores[schema] == nil {
				scores[schema] = make([]int, len(w.blocks))
			}
			if score := &scores[schema][i]; share.Spread() || schema == "" {
				*score = -1
			} else if *score >= 0 {
				*score++
			}
		}
	}
	catchers := map[string]int{}
	for schema, score := range scores {
		catchers[schema] = slices.Index(score, slices.Max(score))
		if slices.Max(score) < 0 || schema == "" {
			catchers[schema] = -1
		}
	}
	return catchers
}

func (w *parameters) warnOfUnseen(target Target, catchers map[string]int) {
	if target != Replicat {
		w.line("-- Tables that the sample never saw are NOT covered: no block here can take a wildcard. Add them by hand.")
	}
	for _, schema := range slices.Sorted(maps.Keys(catchers)) {
		switch {
		case schema == "":
			w.line("-- Tables without a schema that the sample never saw are NOT covered. Add them by hand.")
		case catchers[schema] < 0:
			w.line("-- Tables of %s that the sample never saw are NOT covered: every process has a range on one of its tables,", w.schemaName(schema))
			w.line("-- so none can take a wildcard. Add them by hand, or use NORANGE.")
		}
	}
}

func (w *parameters) separate(target Target, catchers map[string]int) {
	bySchema := map[string][]Share{}
	homes := map[*Table]int{}
	for i, block := range w.blocks {
		for _, share := range block {
			homes[share.Table] = i
			if share.Range <= 1 {
				bySchema[share.schema()] = append(bySchema[share.schema()], share)
			}
		}
	}
	schemas := slices.Sorted(maps.Keys(catchers))
	for i, block := range w.blocks {
		process := w.Processes[i]
		w.line("\n-- Process %d of %d: %d bytes, %d records", i+1, len(w.blocks), process.Bytes, process.Records)
		for _, share := range block {
			switch catcher, caught := catchers[share.schema()]; {
			case target == Extract:
				w.line("TABLE %s;", w.name(share.Parts))
			case share.Spread():
				w.mapLine(share.Parts, fmt.Sprintf(", FILTER (@RANGE (%d, %d%s))", share.Range, share.Ranges, w.keys(share)))
			case !caught || catcher != i:
				w.mapLine(share.Parts, "")
			}
		}
		for _, schema := range schemas {
			if catchers[schema] != i {
				continue
			}
			for _, share := range bySchema[schema] {
				if homes[share.Table] != i {
					w.line("MAPEXCLUDE %s", w.name(share.Parts))
				}
			}
			parts := strings.Split(schema, "\x00")
			w.line("MAP %s.*, TARGET %s.*;", w.name(parts), w.name(parts[len(parts)-1:]))
		}
	}
}

func (w *parameters) coordinated() {
	w.line("-- Add the Replicat with: COORDINATED MAXTHREADS %d\n", len(w.blocks))
	for i, block := range w.blocks {
		for _, share := range block {
			if !share.Spread() {
				w.mapLine(share.Parts, fmt.Sprintf(", THREAD (%d)", i+1))
			} else if share.Range == 1 {
				w.mapLine(share.Parts, fmt.Sprintf(", THREADRANGE (%d-%d%s)", i+1, i+share.Ranges, w.keys(share)))
			}
		}
	}
}

func (w *parameters) mapLine(parts []string, options string) {
	w.line("MAP %s, TARGET %s%s;", w.name(parts), w.name(parts[max(len(parts)-2, 0):]), options)
}

func (w *parameters) keys(share Share) (list string) {
	for _, key := range share.Keys {
		list += ", " + w.name([]string{key})
	}
	return list
}

func (w *parameters) schemaName(schema string) string { return w.name(strings.Split(schema, "\x00")) }

// name quotes the parts that GoldenGate would otherwise fold to upper case or misread.
func (w *parameters) name(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		// Quotes do not protect against wildcards, and comments are stripped before them.
		if part == "" || !utf8.ValidString(part) || strings.ContainsAny(part, `"*?\`) || strings.Contains(part, "--") ||
			strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsPrint(r) }) {
			w.err = cmp.Or(w.err, fmt.Errorf("the name %q cannot be written safely in a parameter file", part))
		}
		quoted[i] = part
		if part == "" || part[0] < 'A' || part[0] > 'Z' || strings.Trim(part, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#") != "" {
			quoted[i] = `"` + part + `"`
		}
	}
	return strings.Join(quoted, ".")
}

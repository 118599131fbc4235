package balance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"logdump/trail/ogg/params"
)

// The longest names that GoldenGate takes.
const maxName, maxCoordinatedName = 8, 5

// block is what one group's file is to map.
type block struct {
	name string
	// parent is the index in Site.Files of the group's own file or, for a new group, of the file that it copies.
	parent         int
	isNew          bool
	bytes, changes int64
	tables         map[*Table]slot

	// wildcards is those that it holds, indexed by wildcard.reach.
	wildcards params.Index[heldWildcard]
	// covered gives the known tables that those wildcards would take, and through which statements.
	covered map[*Table][]mapping
}

// slot is a table's place in a block.
type slot struct {
	Portion
	thread int // the first, in a coordinated Replicat
}

func (b *block) has(t *Table) bool {
	_, here := b.tables[t]
	return here
}

// sources lists the other groups from which statements come.
func (b *block) sources() (groups []int) {
	for t := range b.tables {
		// A table that only triggers actions does not come from elsewhere if the parent has it too: see placeIdleTables.
		own := slices.ContainsFunc(t.mappings, func(m mapping) bool { return m.group == b.parent })
		if own && !t.isMapped() {
			continue
		}
		for _, m := range t.mappings {
			groups = append(groups, m.group)
		}
	}
	for _, w := range b.wildcards.All {
		groups = append(groups, w.statements[0].group)
	}
	slices.Sort(groups)
	return only(slices.Compact(groups), func(group int) bool { return group != b.parent })
}

// arrange plans, turns the processes into groups, and finds a place for all that has no load.
func (p *Proposal) arrange(ctx context.Context, load Load, request Request) (err error) {
	if p.Plan, err = makePlan(load, request); err != nil {
		return err
	}
	if p.taken, err = p.Site.takenNames(); err != nil {
		return err
	}
	for i, process := range p.Processes {
		b := p.blockFor(process)
		process.Group = b.name
		b.bytes += process.Bytes
		b.changes += process.Changes
		for _, share := range slices.Concat(process.Shares, process.followers) {
			// The threads of a spread table share one statement, which names the first.
			if !b.has(share.Table) {
				b.tables[share.Table] = slot{share.Portion, p.thread(i)}
			}
		}
	}
	// A group that has no load in this sample stays, if there is room for it.
	for group := range p.Site.Files {
		if p.Target != Coordinated && p.blockOf(group) == nil && len(p.blocks) < p.Count {
			p.addBlock(group, false)
		}
	}
	p.placeIdleTables()
	for _, w := range p.wildcards {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.placeWildcard(w)
	}
	p.blocks = only(p.blocks, func(b *block) bool { return len(b.tables)+len(b.wildcards.All) > 0 })
	return ctx.Err()
}

// thread returns the number of a process as a thread, or 0 if it is a group.
func (p *Proposal) thread(process int) int {
	if p.Target == Coordinated {
		return process + 1
	}
	return 0
}

func (p *Proposal) blockFor(process *Process) *block {
	parent := process.Shares[0].today[0].group
	switch {
	case p.Target == Coordinated && len(p.blocks) > 0:
		return p.blocks[0]
	case p.Target == Coordinated:
		return p.addBlock(parent, !hasThreads(p.Site.Files[parent]))
	case process.number < len(p.Site.Files):
		return p.addBlock(process.number, false)
	}
	return p.addBlock(parent, true)
}

// addBlock gives a new group the first free name that is its parent's with another number.
func (p *Proposal) addBlock(parent int, isNew bool) *block {
	b := &block{name: p.Site.Files[parent].Group, parent: parent, isNew: isNew, tables: map[*Table]slot{}, covered: map[*Table][]mapping{}}
	length := maxName
	if p.Target == Coordinated && len(p.blocks) == 0 {
		length = maxCoordinatedName
	}
	stem := strings.TrimRight(b.name, "0123456789")
	for n := 2; isNew && p.taken[b.name]; n++ {
		number := strconv.Itoa(n)
		b.name = stem[:min(len(stem), length-len(number))] + number
	}
	p.taken[b.name] = true
	p.blocks = append(p.blocks, b)
	return b
}

// blockOf returns nil for a group that the plan does without.
func (p *Proposal) blockOf(group int) *block {
	if i := slices.IndexFunc(p.blocks, func(b *block) bool { return b.parent == group && !b.isNew }); i >= 0 {
		return p.blocks[i]
	}
	return nil
}

func hasThreads(f *params.File) bool {
	return slices.ContainsFunc(f.Statements, func(s *params.Statement) bool { return s.Has("THREAD", "THREADRANGE") })
}

// takenNames returns, in upper case, the names that a new group cannot have: those of
// the groups that were read, and of all files in their folders, which its file would overwrite.
func (s *Site) takenNames() (map[string]bool, error) {
	names := map[string]bool{}
	for _, files := range groupBy(slices.Concat(s.Files, s.leftOut), func(f *params.File) string { return filepath.Dir(f.Paths[0]) }) {
		for _, f := range files {
			names[f.Group] = true
		}
		entries, err := os.ReadDir(filepath.Dir(files[0].Paths[0]))
		if err != nil {
			return nil, fmt.Errorf("cannot tell which names are free for new groups: %w", err)
		}
		for _, entry := range entries {
			stem, _, _ := strings.Cut(entry.Name(), ".")
			names[strings.ToUpper(stem)] = true
		}
	}
	return names, nil
}

// successors returns a block for each of today's groups: its own, or else the last that gets some of its load, or else the first.
func (p *Proposal) successors() []*block {
	successors := slices.Repeat(p.blocks[:1], len(p.Site.Files))
	for _, b := range p.blocks {
		for t := range b.tables {
			successors[t.today[0].group] = b
		}
	}
	for _, b := range p.blocks {
		if !b.isNew {
			successors[b.parent] = b
		}
	}
	return successors
}

// placeIdleTables leaves the tables with no load where they are, with those that they must stay with.
// A table that only triggers actions, such as a marker to stop on, goes to the new groups as well.
func (p *Proposal) placeIdleTables() {
	successors := p.successors()
	idle := slot{allRows, p.thread(0)}
	for _, set := range p.idle {
		for _, t := range set {
			successors[set[0].today[0].group].tables[t] = idle
		}
	}
	for _, t := range only(p.tables, func(t *Table) bool { return !t.isMapped() && !t.isWildcard() }) {
		for _, b := range p.blocks {
			if slices.ContainsFunc(t.mappings, func(m mapping) bool { return successors[m.group] == b || m.group == b.parent }) {
				b.tables[t] = idle
			}
		}
	}
}

// Move is a table, or some of its ranges, going to other groups.
type Move struct {
	Table    string
	From, To []string
}

// listMoves compares the blocks with today's groups.
func (p *Proposal) listMoves() {
	files := p.Site.Files
	describe := func(group string, at slot) string {
		if at.Spread() && at.thread == 0 {
			return fmt.Sprintf("%s (range %d of %d)", group, at.Range, at.Ranges)
		}
		return group
	}
	goesTo := make(map[*Table][]string, len(p.tables))
	for _, b := range p.blocks {
		for t, at := range b.tables {
			goesTo[t] = append(goesTo[t], describe(b.name, at))
		}
	}
	for _, t := range p.tables {
		var from []string
		for _, h := range t.today {
			from = append(from, describe(files[h.group].Group, slot{Portion: h.Portion}))
		}
		if t.isPlanned() && !slices.Equal(from, goesTo[t]) {
			p.Moves = append(p.Moves, Move{t.Name, from, goesTo[t]})
		}
	}
	for _, b := range p.blocks {
		for _, w := range b.wildcards.All {
			m := w.statements[0]
			if from := describe(files[m.group].Group, slot{Portion: m.portion()}); from != b.name {
				p.Moves = append(p.Moves, Move{"the rest of " + m.Source.String(), []string{from}, []string{b.name}})
			}
		}
		if b.isNew {
			p.Added = append(p.Added, NewGroup{b.name, files[b.parent]})
		}
	}
	for group, f := range files {
		if p.blockOf(group) == nil {
			p.Retired = append(p.Retired, f.Group)
		} else {
			p.Kept = append(p.Kept, f.Group)
		}
	}
}

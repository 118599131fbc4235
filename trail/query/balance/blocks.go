package balance

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"logdump/trail/ogg/params"
)

// The longest names that GoldenGate takes.
const maxName, maxCoordinatedName = 8, 5

// isNew stands for a group that does not exist today.
const isNew = -1

// block is what one group's file is to map.
type block struct {
	name string
	// today is the group's number among the site's files, or isNew.
	today int
	// parent is the group whose settings it has: itself, or the one whose file is copied.
	parent         int
	bytes, changes int64
	tables         map[*Table]slot

	// The wildcards that it holds, and the thread of each.
	wildcards params.Index[*wildcard]
	threads   map[*wildcard]int
	// exclusions is those of all its wildcards, and excludes has the same as a set.
	exclusions params.Index[*exclusion]
	excludes   map[*exclusion]bool
	// covered is the covers of all its wildcards.
	covered map[*Table][]mapping
}

func (b *block) has(t *Table) bool {
	_, here := b.tables[t]
	return here
}

// slot is a table's place in a block.
type slot struct {
	Share
	thread int // the first, in a coordinated Replicat
}

// sources lists the other groups from which statements come.
func (b *block) sources() []int {
	groups := map[int]bool{}
	for t := range b.tables {
		// A marker goes to each group that has it or is copied, and needs no check there.
		own := slices.ContainsFunc(t.mappings, func(m mapping) bool { return m.group == b.parent })
		if own && !t.isMapped() {
			continue
		}
		for _, m := range t.mappings {
			groups[m.group] = true
		}
	}
	for _, w := range b.wildcards.All {
		groups[w.statements.All[0].group] = true
	}
	delete(groups, b.parent)
	return slices.Sorted(maps.Keys(groups))
}

// arrange plans, turns the processes into groups, and finds a place for all that has no load.
func (p *Proposal) arrange(ctx context.Context, load Load, request Request) (err error) {
	if p.Plan, err = Make(load, request); err != nil {
		return err
	}
	names, err := p.Site.takenNames()
	if err != nil {
		return err
	}
	for i, process := range p.Processes {
		b := p.blockFor(process, names)
		process.Group = b.name
		b.bytes += process.Bytes
		b.changes += process.Changes
		for _, share := range slices.Concat(process.Shares, process.followers) {
			// The threads of a spread table share one statement, which names the first.
			if !b.has(share.Table) {
				b.tables[share.Table] = slot{share, p.thread(i)}
			}
		}
	}
	// A group that has no load in this sample stays, if there is room for it.
	for group, f := range p.Site.Files {
		if p.Target != Coordinated && p.blockOf(group) == nil && len(p.blocks) < p.Request.Processes {
			p.addBlock(f.Group, group, group)
		}
	}
	p.placeIdleTables()
	for _, w := range p.wildcards {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.placeWildcard(w, names)
	}
	p.blocks = slices.DeleteFunc(p.blocks, func(b *block) bool { return len(b.tables)+len(b.wildcards.All) == 0 })
	return ctx.Err()
}

// thread returns the number of a process as a thread, or 0 if it is a group.
func (p *Proposal) thread(process int) int {
	if p.Target == Coordinated {
		return process + 1
	}
	return 0
}

func (p *Proposal) addBlock(name string, today, parent int) *block {
	b := &block{
		name: name, today: today, parent: parent,
		tables: map[*Table]slot{}, threads: map[*wildcard]int{}, excludes: map[*exclusion]bool{}, covered: map[*Table][]mapping{},
	}
	p.blocks = append(p.blocks, b)
	return b
}

func (p *Proposal) blockOf(group int) *block {
	if i := slices.IndexFunc(p.blocks, func(b *block) bool { return b.today == group }); i >= 0 {
		return p.blocks[i]
	}
	return nil
}

func (p *Proposal) blockFor(process *Process, names groupNames) *block {
	files := p.Site.Files
	parent := process.Shares[0].Today[0].Group
	switch {
	case p.Target == Coordinated && len(p.blocks) > 0:
		return p.blocks[0]
	case p.Target == Coordinated && hasThreads(files[parent]):
		return p.addBlock(files[parent].Group, parent, parent)
	case p.Target == Coordinated:
		return p.addBlock(names.after(files[parent].Group, maxCoordinatedName), isNew, parent)
	case process.Number < len(files):
		return p.addBlock(files[process.Number].Group, process.Number, process.Number)
	}
	return p.addBlock(names.after(files[parent].Group, maxName), isNew, parent)
}

func hasThreads(f *params.File) bool {
	return slices.ContainsFunc(f.Statements, func(s *params.Statement) bool { return s.Has("THREAD", "THREADRANGE") })
}

// groupNames is the names that a new group cannot have, in upper case.
type groupNames map[string]bool

// takenNames finds those of the groups that were read, and of all files beside theirs, which a new file would overwrite.
func (s *Site) takenNames() (groupNames, error) {
	names := groupNames{}
	for _, f := range s.LeftOut {
		names[f.Group] = true
	}
	folders := map[string]bool{}
	for _, f := range s.Files {
		names[f.Group] = true
		folders[filepath.Dir(f.Paths[0])] = true
	}
	for folder := range folders {
		entries, err := os.ReadDir(folder)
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

// after takes the first free name that is the parent's with another number.
func (names groupNames) after(parent string, length int) string {
	stem := strings.TrimRight(parent, "0123456789")
	for n := 2; ; n++ {
		number := strconv.Itoa(n)
		name := stem[:min(len(stem), length-len(number))] + number
		if !names[name] {
			names[name] = true
			return name
		}
	}
}

// successors returns, for each of today's groups, itself or else the block that gets most of its load.
func (p *Proposal) successors() []*block {
	successors := slices.Repeat(p.blocks[:1], len(p.Site.Files))
	most := make([]int64, len(successors))
	for _, b := range p.blocks {
		gets := make([]int64, len(successors))
		for t, slot := range b.tables {
			for _, h := range t.Today {
				gets[h.Group] += slot.Weight(p.By)
			}
		}
		for group, weight := range gets {
			if weight > most[group] {
				successors[group], most[group] = b, weight
			}
		}
	}
	for _, b := range p.blocks {
		if b.today != isNew {
			successors[b.today] = b
		}
	}
	return successors
}

// placeIdleTables leaves the tables with no load where they are, with those that they must stay with.
// A table that only triggers actions, such as a marker to stop on, goes to the new groups as well.
func (p *Proposal) placeIdleTables() {
	successors := p.successors()
	homes := map[*Table]*block{}
	for _, set := range p.idle {
		for _, t := range set {
			homes[t] = successors[set[0].Today[0].Group]
		}
	}
	for _, t := range p.tables {
		idle := slot{Share{Table: t}, p.thread(0)}
		if home := homes[t]; home != nil {
			home.tables[t] = idle
		}
		if t.isMapped() || t.written.IsPattern() {
			continue
		}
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
	Weight   int64
}

func withRange(group string, n, of int) string {
	if of <= 1 {
		return group
	}
	return fmt.Sprintf("%s (range %d of %d)", group, n, of)
}

// listMoves compares the blocks with today's groups.
func (p *Proposal) listMoves() {
	files := p.Site.Files
	blocksOf := make(map[*Table][]*block, len(p.tables))
	for _, b := range p.blocks {
		for t := range b.tables {
			blocksOf[t] = append(blocksOf[t], b)
		}
	}
	for _, t := range p.tables {
		if move := p.moveOf(t, blocksOf[t]); move != nil {
			p.Moves = append(p.Moves, *move)
			p.Moved += move.Weight
		}
	}
	for _, b := range p.blocks {
		for _, w := range b.wildcards.All {
			for _, m := range w.statements.All {
				if m.group != b.today || m.Range.Of > 1 {
					from := withRange(files[m.group].Group, m.Range.Number, m.Range.Of)
					p.Moves = append(p.Moves, Move{Table: "the rest of " + m.Source.String(), From: []string{from}, To: []string{b.name}})
				}
			}
		}
		if b.today == isNew {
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
	slices.SortStableFunc(p.Moves, func(a, b Move) int { return cmp.Compare(b.Weight, a.Weight) })
}

// moveOf returns nil for a table that stays where it is.
func (p *Proposal) moveOf(t *Table, blocks []*block) *Move {
	move := &Move{Table: t.Name}
	for _, h := range t.Today {
		move.From = append(move.From, withRange(p.Site.Files[h.Group].Group, h.Range, h.Ranges))
	}
	for _, b := range blocks {
		share := b.tables[t].Share
		if b.tables[t].thread > 0 || !share.Spread() {
			share = Share{t, 1, 1}
		}
		moving := share.Weight(p.By)
		for _, h := range t.Today {
			if h.Group == b.today {
				moving -= min(h.has(share, p.By), moving)
			}
		}
		move.To = append(move.To, withRange(b.name, share.Range, share.Ranges))
		move.Weight += moving
	}
	if !t.isPlanned() || slices.Equal(move.From, move.To) {
		return nil
	}
	return move
}

package site

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
)

// The longest names that GoldenGate takes.
const maxName, maxCoordinatedName = 8, 5

// block is what one group's file is to map.
type block struct {
	name string
	// today is the group's number among the site's files, or -1 for a new one.
	today int
	// parent is the group whose other parameters a new one should start from.
	parent         int
	bytes, records int64
	tables         map[*table]slot
	wildcards      []*wildcard
}

// slot is a table's place in a block.
type slot struct {
	balance.Share
	thread int // the first, in a coordinated Replicat
}

// arrange turns the plan's processes into groups, and finds a place for all that has no load.
func (p *Proposal) arrange() {
	known := make(map[*balance.Table]*table, len(p.tables))
	for _, t := range p.tables {
		known[t.Table] = t
	}
	for i, process := range p.Processes {
		b, thread := p.blockFor(process), 0
		if p.Target == balance.Coordinated {
			thread = i + 1
		}
		process.Group, b.bytes, b.records = b.name, b.bytes+process.Bytes, b.records+process.Records
		for _, share := range process.Shares {
			if _, placed := b.tables[known[share.Table]]; !placed {
				b.tables[known[share.Table]] = slot{share, thread}
			}
		}
		for _, follower := range process.Followers {
			b.tables[known[follower]] = slot{balance.Share{Table: follower}, thread}
		}
	}
	// A group that has no load in this sample stays, if there is room for it.
	for group, f := range p.Site.Files {
		if p.Target != balance.Coordinated && p.blockOf(group) == nil && len(p.blocks) < p.Request.Processes {
			p.addBlock(f.Group, group, group)
		}
	}
	p.placeIdleTables()
	for _, w := range p.findWildcards() {
		p.placeWildcard(w)
	}
	p.blocks = slices.DeleteFunc(p.blocks, func(b *block) bool { return len(b.tables)+len(b.wildcards) == 0 })
}

func (p *Proposal) addBlock(name string, today, parent int) *block {
	b := &block{name: name, today: today, parent: parent, tables: map[*table]slot{}}
	p.blocks = append(p.blocks, b)
	return b
}

func (p *Proposal) blockOf(group int) *block {
	if i := slices.IndexFunc(p.blocks, func(b *block) bool { return b.today == group }); i >= 0 {
		return p.blocks[i]
	}
	return nil
}

func (p *Proposal) blockFor(process *balance.Process) *block {
	files, parent := p.Site.Files, process.Shares[0].Today[0].Group
	switch {
	case p.Target == balance.Coordinated && len(p.blocks) > 0:
		return p.blocks[0]
	case p.Target == balance.Coordinated && hasThreads(files[parent]):
		return p.addBlock(files[parent].Group, parent, parent)
	case p.Target == balance.Coordinated:
		return p.addBlock(p.newName(parent, maxCoordinatedName), -1, parent)
	case process.Number < len(files):
		return p.addBlock(files[process.Number].Group, process.Number, process.Number)
	}
	return p.addBlock(p.newName(parent, maxName), -1, parent)
}

func hasThreads(f *params.File) bool {
	return slices.ContainsFunc(f.Statements, func(s *params.Statement) bool { return s.Has("THREAD", "THREADRANGE") })
}

// newName numbers a group after its parent.
func (p *Proposal) newName(parent, length int) string {
	taken := map[string]bool{}
	for _, f := range p.Site.Files {
		taken[f.Group] = true
	}
	for _, b := range p.blocks {
		taken[b.name] = true
	}
	stem := strings.TrimRight(p.Site.Files[parent].Group, "0123456789")
	for n := 2; ; n++ {
		number := strconv.Itoa(n)
		if name := stem[:min(len(stem), length-len(number))] + number; !taken[name] {
			return name
		}
	}
}

// successors returns, for each of today's groups, itself or else the block that gets most of its load.
func (p *Proposal) successors() []*block {
	successors, most := slices.Repeat(p.blocks[:1], len(p.Site.Files)), make([]int64, len(p.Site.Files))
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
	for group := range successors {
		successors[group] = cmp.Or(p.blockOf(group), successors[group])
	}
	return successors
}

// placeIdleTables leaves the tables with no load where they are, with those that they must stay with.
// A table that only triggers actions, such as a marker to stop on, goes to the new groups as well.
func (p *Proposal) placeIdleTables() {
	successors, placed, thread := p.successors(), map[*table]bool{}, 0
	if p.Target == balance.Coordinated {
		thread = 1
	}
	for _, b := range p.blocks {
		for t := range b.tables {
			placed[t] = true
		}
	}
	homes := map[*balance.Table]*block{}
	for _, set := range p.Idle {
		for _, t := range set {
			homes[t] = successors[set[0].Today[0].Group]
		}
	}
	for _, t := range p.tables {
		idle := slot{balance.Share{Table: t.Table}, thread}
		if home := homes[t.Table]; home != nil {
			home.tables[t] = idle
		} else if !placed[t] && !t.name.IsPattern() {
			for _, b := range p.blocks {
				if slices.ContainsFunc(t.mappings, func(m mapping) bool { return successors[m.group] == b || m.group == b.parent }) {
					b.tables[t] = idle
				}
			}
		}
	}
}

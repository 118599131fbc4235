package balance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// planForEmptySite gives no Replicat the tables of two catalogs.
func planForEmptySite(load Load, request Request) (*Plan, error) {
	plan, err := makePlan(load, request)
	if err != nil || plan.checkCatalogs() == nil {
		return plan, err
	}
	request.together = slices.Concat(request.together, groupBy(load.Tables, (*Table).catalog))
	if plan, err = makePlan(load, request); err != nil {
		return nil, err
	}
	return plan, plan.checkCatalogs()
}

func (p *Plan) checkCatalogs() error {
	var replicats [][]Share
	switch p.Target {
	case Replicat:
		replicats = p.sharesByProcess()
	case Coordinated:
		replicats = append(replicats, slices.Concat(p.sharesByProcess()...))
	}
	for _, shares := range replicats {
		if catalogs := groupBy(only(shares, func(s Share) bool { return s.catalog() != "" }), Share.catalog); len(catalogs) > 1 {
			return fmt.Errorf("a Replicat applies to one pluggable database, and one would get both %s and %s: ask for one for each, or plan for each alone",
				catalogs[0][0].Name, catalogs[1][0].Name)
		}
	}
	return nil
}

// sharesByProcess gives every table a place. Those with no weight go where their schema is, or else their catalog.
func (p *Plan) sharesByProcess() (shares [][]Share) {
	schemas, catalogs := map[string]int{}, map[string]int{}
	for i, process := range p.Processes {
		shares = append(shares, slices.Concat(process.Shares, process.followers))
		for _, share := range process.Shares {
			schemas[share.schema()] = i
			if _, ok := catalogs[share.catalog()]; !ok {
				catalogs[share.catalog()] = i
			}
		}
	}
	for _, set := range p.idle {
		home, ok := schemas[set[0].schema()]
		if !ok {
			home = catalogs[set[0].catalog()]
		}
		shares[home] = append(shares[home], sharesOf(set, allRows)...)
	}
	return shares
}

// output is the text of parameters. It keeps the first error, so that its users need not check each line.
type output struct {
	text strings.Builder
	err  error
}

func (o *output) line(format string, args ...any) { fmt.Fprintf(&o.text, format+"\n", args...) }

func (o *output) check(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *output) name(parts ...string) tablename.Name {
	name, err := params.NameOf(parts...)
	o.check(err)
	return name
}

// keys returns the columns for a share's range, or nil if it is not spread.
func (o *output) keys(share Share) (columns []string) {
	if share.Spread() {
		for _, key := range share.keys {
			columns = append(columns, o.name(key).String())
		}
	}
	return columns
}

// writer writes a block of parameters for each process of an empty site.
type writer struct {
	*Plan
	output
	blocks [][]Share
	// homes has each table's last block, and bySchema each table once.
	homes    map[*Table]int
	bySchema map[string][]Share
	// wildcardHomes gives, for each schema, the block that takes its unseen tables by a wildcard, or noBlock.
	wildcardHomes map[string]int
}

const noBlock = -1

// Parameters returns the plan as parameters for an empty site, and a sentence on the unseen tables that those do not map, if any.
func (p *Plan) Parameters() (parameters, uncovered string, err error) {
	w := &writer{Plan: p, blocks: p.sharesByProcess(), homes: map[*Table]int{}, bySchema: map[string][]Share{}, wildcardHomes: map[string]int{}}
	for i, block := range w.blocks {
		for _, share := range block {
			w.homes[share.Table] = i
			if share.Range == 1 {
				w.bySchema[share.schema()] = append(w.bySchema[share.schema()], share)
			}
		}
	}
	// In an Extract, or a plan for some tables, a wildcard would take what nobody asked for.
	if p.Target == Extract || p.Only != nil {
		uncovered = "Tables that the sample never saw are NOT covered"
	} else {
		uncovered = w.placeWildcards()
	}
	if uncovered != "" {
		w.line("-- %s.", uncovered)
	}
	if p.Target == Extract {
		w.line("-- Assumes that each of these tables is to be captured.")
	} else {
		w.line("-- Assumes that each of these tables is to be replicated, to a target of its own name.")
	}
	if p.Target == Coordinated {
		w.coordinated()
	} else {
		w.separate()
	}
	return w.text.String(), uncovered, w.err
}

// placeWildcards gives each schema to the block with most of its tables. A block with a range on one of them cannot
// have it: the wildcard would map that table twice, and MAPEXCLUDE would cancel the range. Threads share one file,
// so in a coordinated Replicat one block must have all the schema's tables.
func (w *writer) placeWildcards() (uncovered string) {
	scores := map[string][]int{}
	for i, block := range w.blocks {
		for _, share := range only(block, func(s Share) bool { return !s.onlyDDL && !s.unseen }) {
			schema := share.schema()
			if scores[schema] == nil {
				scores[schema] = make([]int, len(w.blocks))
			}
			scores[schema][i]++
			if share.Spread() {
				scores[schema][i] -= len(w.homes) + 1 // negative, however many tables the block has
			}
		}
	}
	var names []string
	for _, schema := range slices.Sorted(maps.Keys(scores)) {
		best := slices.Index(scores[schema], slices.Max(scores[schema]))
		elsewhere := func(s Share) bool { return s.Spread() || w.homes[s.Table] != best }
		switch {
		case schema == "":
			names = append(names, "no schema")
		case scores[schema][best] < 0, w.Target == Coordinated && slices.ContainsFunc(w.bySchema[schema], elsewhere):
			names = append(names, w.name(strings.Split(schema, "\x00")...).String())
			w.wildcardHomes[schema] = noBlock
		default:
			w.wildcardHomes[schema] = best
		}
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("Tables of %s that the sample never saw are NOT covered, as no process can take a wildcard for them", strings.Join(names, ", "))
}

func (w *writer) separate() {
	for i, block := range w.blocks {
		process := w.Processes[i]
		w.line("\n-- Process %d of %d: %d bytes, %s", i+1, len(w.blocks), process.Bytes, text.Count(process.Changes, "change"))
		w.ddlOrTruncates(block, i == 0)
		for _, share := range block {
			switch {
			case w.Target == Extract && share.unseen: // it may be left out on purpose
			case w.Target == Extract && share.isSequence:
				w.line("SEQUENCE %s;", w.name(share.parts...))
			case w.Target == Extract:
				w.line("TABLE %s;", w.name(share.parts...))
			case share.Spread():
				w.mapLine(share, ", "+params.Range{Number: share.Range, Of: share.Ranges, Columns: w.keys(share)}.Clause().String())
			case !w.hasWildcard(i, share.schema()):
				w.mapLine(share, "")
			}
		}
		w.wildcards(i, "", "")
	}
}

func (w *writer) coordinated() {
	w.line("-- Add the Replicat with: COORDINATED MAXTHREADS %d\n", len(w.blocks))
	w.ddlOrTruncates(slices.Concat(w.blocks...), true)
	for i, block := range w.blocks {
		for _, share := range block {
			if share.Range == 1 && !w.hasWildcard(i, share.schema()) {
				w.mapLine(share, ", "+params.Threads(i+1, share.Ranges, w.keys(share)).String())
			}
		}
		w.wildcards(i, "", ", "+params.Threads(i+1, 1, nil).String())
	}
	if slices.Contains(slices.Collect(maps.Values(w.wildcardHomes)), noBlock) {
		w.line("\n-- For the tables that the sample never saw, add a second Replicat with these lines. In this file they would cancel the others.")
		if w.load.HasDDL {
			w.line("-- DDL INCLUDE MAPPED")
		}
		w.wildcards(noBlock, "-- ", "")
	}
}

// ddlOrTruncates makes each DDL statement run once: with no DDL parameter, every Replicat would apply all of them.
// Truncate records are ignored by default. GoldenGate forbids GETTRUNCATES beside DDL, which carries truncates too.
func (w *writer) ddlOrTruncates(block []Share, first bool) {
	if !w.load.HasDDL {
		if slices.ContainsFunc(block, func(s Share) bool { return s.isTruncated }) {
			w.line("GETTRUNCATES")
		}
		return
	}
	line := "DDL INCLUDE MAPPED"
	if first && w.Only == nil {
		line += " INCLUDE OTHER"
	}
	for _, share := range block {
		if share.Range > 1 && w.Target != Coordinated {
			line += " &\n  EXCLUDE OBJNAME " + w.name(share.parts...).String()
		}
	}
	w.line("%s", line)
}

func (w *writer) hasWildcard(block int, schema string) bool {
	home, ok := w.wildcardHomes[schema]
	return ok && home == block
}

// wildcards writes those of a block, with an exclusion for each table that is elsewhere. Prefix starts each line.
func (w *writer) wildcards(block int, prefix, options string) {
	for _, schema := range only(slices.Sorted(maps.Keys(w.wildcardHomes)), func(schema string) bool { return w.hasWildcard(block, schema) }) {
		for _, share := range w.bySchema[schema] {
			if w.homes[share.Table] != block {
				w.line("%sMAPEXCLUDE %s", prefix, w.name(share.parts...))
			}
		}
		parts := strings.Split(schema, "\x00")
		w.line("%sMAP %s.*, TARGET %s.*%s;", prefix, w.name(parts...), w.name(parts[len(parts)-1]), options)
	}
}

func (w *writer) mapLine(share Share, options string) {
	w.line("MAP %s, TARGET %s%s;", w.name(share.parts...), w.name(withoutCatalog(share.parts)...), options)
}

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

// CatalogsError refuses a plan in which one Replicat would get the tables of two pluggable databases.
type CatalogsError struct{ First, Second string }

func (e *CatalogsError) Error() string {
	return fmt.Sprintf("a Replicat applies to one pluggable database, and one would get tables of both %s and %s", e.First, e.Second)
}

// planForEmptySite is Make, with no Replicat that has tables of two catalogs.
func planForEmptySite(load Load, request Request) (*Plan, error) {
	plan, err := Make(load, request)
	if err != nil || plan.checkCatalogs() == nil {
		return plan, err
	}
	byCatalog := map[string][]*Table{}
	for _, t := range load.Tables {
		byCatalog[t.catalog()] = append(byCatalog[t.catalog()], t)
	}
	request.Together = slices.AppendSeq(slices.Clip(request.Together), maps.Values(byCatalog))
	if plan, err = Make(load, request); err != nil {
		return nil, err
	}
	return plan, plan.checkCatalogs()
}

func (p *Plan) checkCatalogs() error {
	var groups [][]Share
	switch p.Target {
	case Replicat:
		groups = p.sharesByProcess()
	case Coordinated:
		groups = append(groups, slices.Concat(p.sharesByProcess()...))
	}
	for _, shares := range groups {
		first := ""
		for _, share := range shares {
			if first == "" {
				first = share.catalog()
			}
			if share.catalog() != "" && share.catalog() != first {
				return &CatalogsError{first, share.catalog()}
			}
		}
	}
	return nil
}

// sharesByProcess gives every table a place. Those with no weight go where their schema is, or else their catalog.
func (p *Plan) sharesByProcess() [][]Share {
	shares := make([][]Share, len(p.Processes))
	schemas := map[string]int{}
	catalogs := map[string]int{}
	for i, process := range p.Processes {
		shares[i] = slices.Concat(process.Shares, process.followers)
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
		for _, table := range set {
			shares[home] = append(shares[home], Share{Table: table})
		}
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

func (o *output) name(parts []string) tablename.Name {
	name, err := params.NameOf(parts...)
	o.check(err)
	return name
}

// keys returns the columns for a share's range, or nil if it is not spread.
func (o *output) keys(share Share) (columns []string) {
	if !share.Spread() {
		return nil
	}
	for _, key := range share.Keys {
		columns = append(columns, o.name([]string{key}).String())
	}
	return columns
}

// Parameters returns the plan as parameters for an empty site, and the schemas whose unseen tables those do not map.
func (p *Plan) Parameters() (parameters string, uncovered []string, err error) {
	w := &writer{Plan: p, blocks: p.sharesByProcess(), bySchema: map[string][]Share{}, homes: map[*Table]int{}}
	for i, block := range w.blocks {
		for _, share := range block {
			w.homes[share.Table] = i
			if share.Range <= 1 {
				w.bySchema[share.schema()] = append(w.bySchema[share.schema()], share)
			}
		}
	}
	w.placeWildcards()
	uncovered = w.head()
	if p.Target == Coordinated {
		w.coordinated()
	} else {
		w.separate()
	}
	return w.text.String(), uncovered, w.err
}

// writer writes a block of parameters for each process of an empty site.
type writer struct {
	*Plan
	output
	blocks   [][]Share
	bySchema map[string][]Share
	homes    map[*Table]int
	// wildcardBlocks gives, for each schema of the plan, the block that takes its unseen tables by a wildcard.
	// Where none can it is len(blocks).
	wildcardBlocks map[string]int
}

// placeWildcards gives each schema to the block with most of its tables. A block with a range on one of them cannot
// have it: the wildcard would map that table twice, and MAPEXCLUDE would cancel the range. Threads share one file,
// so there a block must have them all. In an Extract, or a plan for some tables, it would take what nobody asked for.
func (w *writer) placeWildcards() {
	if w.Target == Extract || w.Only != nil {
		return
	}
	const hasRange = -1
	scores := map[string][]int{}
	for i, block := range w.blocks {
		for _, share := range block {
			schema := share.schema()
			if share.OnlyDDL || share.Unseen || schema == "" {
				continue
			}
			if scores[schema] == nil {
				scores[schema] = make([]int, len(w.blocks))
			}
			if share.Spread() {
				scores[schema][i] = hasRange
			} else if scores[schema][i] != hasRange {
				scores[schema][i]++
			}
		}
	}
	w.wildcardBlocks = map[string]int{}
	for schema, score := range scores {
		best := slices.Index(score, slices.Max(score))
		elsewhere := func(s Share) bool { return s.Spread() || w.homes[s.Table] != best }
		if score[best] == hasRange || w.Target == Coordinated && slices.ContainsFunc(w.bySchema[schema], elsewhere) {
			best = len(w.blocks)
		}
		w.wildcardBlocks[schema] = best
	}
}

func (w *writer) wildcardSchemas(block int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.wildcardBlocks)), func(schema string) bool { return w.wildcardBlocks[schema] != block })
}

// head says what the parameters assume and leave out. It returns the schemas that no wildcard covers.
func (w *writer) head() (uncovered []string) {
	switch {
	case w.Only != nil:
		w.line("-- Only the tables that were asked for are covered, as far as the sample saw them.")
	case w.Target == Extract:
		w.line("-- Tables that the sample never saw are NOT covered: no block here can take a wildcard. Add them by hand.")
	case w.bySchema[""] != nil:
		w.line("-- Tables without a schema that the sample never saw are NOT covered. Add them by hand.")
	}
	for _, schema := range w.wildcardSchemas(len(w.blocks)) {
		name := w.name(strings.Split(schema, "\x00"))
		uncovered = append(uncovered, name.String())
		if w.Target == Coordinated {
			w.line("-- Tables of %s that the sample never saw are NOT covered by these threads: see the end.", name)
		} else {
			w.line("-- Tables of %s that the sample never saw are NOT covered: every process has a range on one of its tables,", name)
			w.line("-- so none can take a wildcard. Add them by hand, or use NORANGE.")
		}
	}
	switch {
	case w.Only != nil && w.Target == Extract:
	case w.Only != nil:
		w.line("-- Assumes that each target has the name of its source.")
	case w.Target == Extract:
		w.line("-- Assumes that every table in the trail is to be captured.")
	default:
		w.line("-- Assumes that each target has the name of its source, and that every table in the trail is replicated.")
	}
	return uncovered
}

func (w *writer) separate() {
	for i, block := range w.blocks {
		process := w.Processes[i]
		w.line("\n-- Process %d of %d: %d bytes, %s", i+1, len(w.blocks), process.Bytes, text.Count(process.Changes, "change"))
		w.ddlOrTruncates(block, i == 0)
		for _, share := range block {
			switch {
			case w.Target == Extract && share.Unseen: // it may be left out on purpose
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
	w.ddlOrTruncates(slices.Concat(w.blocks...), true)
	for i, block := range w.blocks {
		for _, share := range block {
			if share.Range <= 1 && !w.isUnderWildcard(share, i) {
				w.mapLine(share.Parts, ", "+params.Threads(i+1, share.Ranges, w.keys(share)).String())
			}
		}
		w.wildcards(i, "", ", "+params.Threads(i+1, 1, nil).String())
	}
	if none := len(w.blocks); len(w.wildcardSchemas(none)) > 0 {
		w.line("\n-- For the tables that the sample never saw, add a second Replicat with these lines. In this file they would cancel the others.")
		if w.Load.HasDDL {
			w.line("-- DDL INCLUDE MAPPED")
		}
		w.wildcards(none, "-- ", "")
	}
}

// ddlOrTruncates makes each DDL statement run once: with no DDL parameter, every Replicat would apply all of them.
// Truncate records are ignored by default. GoldenGate forbids GETTRUNCATES beside DDL, which carries truncates too.
func (w *writer) ddlOrTruncates(block []Share, first bool) {
	if !w.Load.HasDDL {
		if slices.ContainsFunc(block, func(s Share) bool { return s.Truncated }) {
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
			line += " &\n  EXCLUDE OBJNAME " + w.name(share.Parts).String()
		}
	}
	w.line("%s", line)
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

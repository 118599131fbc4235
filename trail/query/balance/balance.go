// Package balance weighs the tables of a trail, and divides them among processes.
//
// [Answer] takes these steps, each of which has its files:
//
//   - Weigh the tables, and find which of them must stay together: weigh, keys, ddl, together.
//   - Plan, by numbers alone: plan, divide, search.
//   - For an empty site, write parameters: parameters.
//   - For groups that exist, look their statements up (site, mapping) and check them (survey). Then
//     give the plan's processes their names and statements: replan, blocks, wildcard, rewrite.
package balance

import (
	"context"
	"fmt"
	"slices"

	"logdump/trail"
	"logdump/trail/row"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// Question is what is asked.
type Question struct {
	Request
	// Selections says what is weighed. All of each trail is read, for its tables, their ties and its DDL.
	Selections []trail.Selection
	Decoding   row.Settings
	// Site is the groups that exist, or nil.
	Site *Site
	// Together and TogetherFiles name tables that must stay together.
	Together      [][]tablename.Name
	TogetherFiles []string
}

// Result has a Survey or a Plan.
type Result struct {
	*Sample
	Survey *Survey
	Plan   *Plan
	// Proposal is the plan as a change to the site, if there is one.
	Proposal *Proposal
	// Notes is what the user must know of the files that were read.
	Notes []string
}

// Processes returns those of the plan, or today's groups.
func (r *Result) Processes() []*Process {
	if r.Survey != nil {
		return r.Survey.Groups
	}
	return r.Plan.Processes
}

// Answer reads the trails once, and for an uncoupled plan twice.
func Answer(ctx context.Context, q Question) (r *Result, err error) {
	r = &Result{}
	files, err := readTogetherFiles(q.TogetherFiles)
	if err != nil {
		return nil, err
	}
	if r.Sample, err = weigh(ctx, q, q.homeOf); err != nil {
		return nil, err
	}
	load := r.Load
	if q.Site != nil {
		if q.Plans() && !q.Anyway {
			q.Site = q.Site.withoutOtherTrails(load.Tables)
		}
		if len(q.Site.leftOut) > 0 {
			r.Notes = append(r.Notes, "Left out: "+firstFew(q.Site.leftOut, 25))
		}
		load.Tables = q.Site.withNamed(load.Tables)
	}
	if q.together, err = r.together(q.Together, files, &load); err != nil {
		return nil, err
	}
	load.Tables = only(load.Tables, q.isAskedFor)

	if q.Site == nil {
		r.Plan, err = planForEmptySite(load, q.Request)
	} else {
		err = r.answerForSite(ctx, q, load)
	}
	if err != nil {
		return nil, err
	}
	// Only a second pass can count the transactions that the plan splits.
	if q.Uncoupled && r.Plan != nil {
		q.NoRange = true // so no key is read again
		again, err := weigh(ctx, q, r.Plan.homes())
		if err != nil {
			return nil, err
		}
		r.Splits = again.Splits
	}
	return r, nil
}

func (r *Result) answerForSite(ctx context.Context, q Question, load Load) error {
	today, err := q.Site.survey(ctx, load, q.together)
	if err != nil || !q.Plans() {
		r.Survey = today
		return err
	}
	if r.Proposal, err = replan(ctx, q, load, today); err != nil {
		return err
	}
	r.Plan = r.Proposal.Plan
	r.Notes = append(r.Notes, r.Proposal.notes...)
	return nil
}

func (r Request) isAskedFor(t *Table) bool { return r.Only == nil || r.Only(t.Name) }

// homeOf says where a table's changes go before there is a plan.
func (q Question) homeOf(t *Table) (home, error) {
	switch {
	case q.Site != nil:
		return q.Site.homeOf(t)
	case q.isAskedFor(t):
		return "one", nil // any name will do, as all tables share it
	}
	return nowhere, nil
}

// homes returns a function that finds tables in the plan by name.
func (p *Plan) homes() func(*Table) (home, error) {
	homes := map[string]home{}
	for i, process := range p.Processes {
		for _, share := range process.Shares {
			homes[share.Name] = home(fmt.Sprint(i))
			if share.Spread() {
				homes[share.Name] = several
			}
		}
	}
	return func(t *Table) (home, error) { return homes[t.Name], nil }
}

// together finds the sets that were asked for, and adds to the load those of their tables that the trail does not have.
func (r *Result) together(lists [][]tablename.Name, files []*togetherFile, load *Load) (sets [][]*Table, err error) {
	for _, patterns := range lists {
		var set []*Table
		for _, pattern := range patterns {
			matched := only(load.Tables, func(t *Table) bool { return !t.isWildcard() && pattern.Match(t.Name) })
			if len(matched) == 0 {
				return nil, fmt.Errorf("%q, which is to stay together with others, matches no table of the plan", pattern.String())
			}
			set = append(set, matched...)
		}
		sets = append(sets, set)
	}
	for _, f := range files {
		tied, err := f.tie(load.Tables)
		if err != nil {
			return nil, err
		}
		sets = append(sets, tied...)
		load.Tables = slices.Concat(load.Tables, f.unseen)
		if len(tied) == 0 {
			r.Notes = append(r.Notes, f.path+" ties none of these tables to another")
		} else if len(f.unknown) > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s names %s that the sample never saw, such as %s",
				f.path, text.Count(len(f.unknown), "table"), text.FirstFew(f.unknown, 3)))
		}
	}
	return sets, nil
}

func firstFew[T fmt.Stringer](values []T, n int) string {
	var names []string
	for _, value := range values {
		names = append(names, value.String())
	}
	return text.FirstFew(names, n)
}
